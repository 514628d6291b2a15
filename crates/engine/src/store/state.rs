//! What a container's latch guards, and the commit that every change of an item goes through.

use std::sync::Arc;

use cosmolite_model::limits::PAGE_BYTES_MAX;
use cosmolite_model::{Epk, Rid};

use super::log::LoggedCommit;
use super::unique_index::UniqueIndex;
use super::unsynced::Unsynced;
use super::{
    Contents, ExpiryOrder, History, Item, Log, LogEntry, Observed, Partition, SharedPartition,
    Stamp, Version,
};
use crate::schema::Definition;
use crate::support::recorder::Recorder;
use crate::{Error, Event, RangePosition, Record, Result, Status, VersionState};

/// A page of the change feed cannot end inside an LSN, so a larger transaction takes several.
const LSN_BYTES_MAX: usize = PAGE_BYTES_MAX * 3 / 4;
/// About what the change feed adds to an item, besides its id.
const FEED_ROW_OVERHEAD_BYTES: usize = 256;

/// One step of a transaction.
#[derive(Clone, Debug)]
pub(crate) struct Change {
    pub(crate) event: Event,
    /// The new version, or the one that goes.
    pub(crate) item: Arc<Item>,
    /// The version that its writer saw. The hub holds a satellite's change against that.
    pub(crate) replaces: Option<Arc<Item>>,
}

impl Change {
    pub(crate) fn new(event: Event, item: Arc<Item>) -> Self {
        Self { event, item, replaces: None }
    }

    pub(crate) fn removal(event: Event, item: Arc<Item>) -> Self {
        Self { event, replaces: Some(Arc::clone(&item)), item }
    }
}

/// It rises when the items are swapped wholesale, which voids the transactions in progress.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Generation(u64);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Phase {
    Open,
    /// A [`Fork`](super::Fork) is about to take its place, so it serves reads only.
    Forked,
    /// The container has been deleted, though a request may still hold it.
    Deleted,
}

/// A clone shares everything with the original until one of them is written to.
#[derive(Clone)]
pub(crate) struct State {
    pub(super) container: Rid,
    pub(super) contents: Arc<Contents>,
    /// It is not part of the contents, since a snapshot of it would make writers copy far more.
    pub(crate) unique: UniqueIndex,
    /// One for each partition.
    unsynced: Vec<Unsynced>,
    /// Only the hub keeps one, and only while it has followers.
    pub(crate) log: Option<Log>,
    /// It is above the number of every item that was ever committed.
    pub(crate) next_number: u64,
    pub(super) generation: Generation,
    pub(super) phase: Phase,
}

impl State {
    pub(crate) fn new(container: Rid, contents: Contents, next_number: u64) -> Self {
        let unsynced = vec![Unsynced::default(); contents.partitions.len()];
        let (unique, generation) = Default::default();
        let contents = Arc::new(contents);
        Self {
            container,
            contents,
            unique,
            unsynced,
            log: None,
            next_number,
            generation,
            phase: Phase::Open,
        }
    }

    pub(crate) fn log_end(&self) -> u64 {
        self.log.as_ref().map_or(0, Log::end)
    }

    pub(crate) fn contents(&self) -> &Contents {
        &self.contents
    }

    /// While a snapshot is held, writers copy what they change. So a point read takes none.
    pub(crate) fn snapshot(&self) -> Arc<Contents> {
        Arc::clone(&self.contents)
    }

    /// Refuses a request that found the container just before it was deleted.
    pub(crate) fn check_exists(&self) -> Result<()> {
        if self.phase == Phase::Deleted { Err(Error::owner_not_found()) } else { Ok(()) }
    }

    /// The generation that a writer starts in, if writers may start.
    pub(crate) fn generation(&self) -> Result<Generation> {
        self.check_exists()?;
        if self.phase == Phase::Open { Ok(self.generation) } else { Err(swapped()) }
    }

    pub(crate) fn check_generation(&self, started_in: Generation) -> Result<()> {
        if self.generation()? == started_in { Ok(()) } else { Err(swapped()) }
    }

    pub(super) fn enter(&mut self, phase: Phase) {
        self.generation.0 += 1;
        self.phase = phase;
    }

    /// What a read of one item depends on, given the version that it `found`, expired or not.
    pub(crate) fn observe_item(
        &self,
        key: &Epk,
        found: Option<&Item>,
        recorder: &Recorder,
    ) -> Observed {
        let index = self.contents.partition_index(key);
        let unsynced = &self.unsynced[index];
        let seen = found.map_or_else(|| unsynced.last_removal(key), |item| item.lsn);
        let (position, lsn) = unsynced.covering(seen, recorder.durable());
        let RangePosition { id, lsn: newest } = self.contents.partitions[index].position();
        Observed {
            range: RangePosition { id, lsn: lsn.unwrap_or(newest) },
            local_lsns: self.contents.local_lsns.clone(),
            usage: self.contents.usage,
            journal_position: position.max(self.contents.layout_position),
        }
    }

    /// Applies one transaction on the logical partition `key`.
    ///
    /// Every write, batch, script, purge and restore ends here. It cannot fail: the caller has made
    /// its checks while it kept other writers off the key.
    pub(super) fn commit(
        &mut self,
        key: &Epk,
        changes: impl IntoIterator<Item = Change>,
        stamp: Stamp,
        recorder: &Recorder,
    ) {
        let index = self.contents.partition_index(key);
        let previous_lsn = self.contents.partitions[index].lsn;
        let (mut lsn, mut lsn_bytes, mut removes_id) = (previous_lsn + 1, 0, false);
        let (mut recorded, mut logged) = (Vec::new(), Vec::new());
        for (mut change, position) in changes.into_iter().zip(0..) {
            if lsn_bytes > LSN_BYTES_MAX {
                (lsn, lsn_bytes) = (lsn + 1, 0);
            }
            if change.event == Event::Written {
                let item = Arc::make_mut(&mut change.item);
                item.lsn = lsn;
                item.confirmed_at = stamp.origin.map_or(item.confirmed_at, |_| stamp.second());
            }
            let (version, previous) = self.apply((lsn, position), &change, stamp.second());
            let item = &change.item;
            removes_id |=
                change.event == Event::Deleted || previous.is_some_and(|it| it.id != item.id);
            lsn_bytes += item.document.size_bytes() + item.id.len() + FEED_ROW_OVERHEAD_BYTES;
            recorded.extend(recorder.is_on().then(|| version.state((lsn, position))));
            logged.extend(self.log.is_some().then_some(((lsn, position), change)));
        }
        let keeps_history = self.contents.definition.history_secs.is_some();
        let partition = Arc::make_mut(&mut self.contents).partition_mut(index);
        let (container, range_id) = (self.container, partition.range.id);
        recorder.record(|| Record::Commit {
            container,
            range_id,
            changes: recorded,
            keeps_history,
        });
        let journal_position = recorder.appended();
        (partition.lsn, partition.journal_position) = (lsn, journal_position);
        if let Some(log) = &mut self.log {
            let commit =
                Some(LoggedCommit { range: Arc::clone(&partition.range), changes: logged });
            log.push(LogEntry { stamp, journal_position, commit });
        }
        // Without a journal that counts its records, there is nothing to tell apart.
        if (1..u64::MAX).contains(&journal_position) {
            self.unsynced[index].add(previous_lsn, journal_position, recorder.durable());
            if removes_id {
                self.unsynced[index].add_removal(key, lsn);
            }
        }
    }

    /// Makes one change of a commit, at its `place` in the history. Returns it as the change feed
    /// has it, and the version that it replaced.
    pub(super) fn apply(
        &mut self,
        place: (u64, u32),
        change: &Change,
        at: u32,
    ) -> (Version, Option<Arc<Item>>) {
        let previous = self.change_item(change);
        let (item, previous_lsn) = (Arc::clone(&change.item), previous.as_ref().map(|old| old.lsn));
        let version = Version { event: change.event, item, previous_lsn, at };
        if self.contents.definition.history_secs.is_some() {
            let contents = Arc::make_mut(&mut self.contents);
            let index = contents.partition_index(&change.item.key);
            contents.partition_mut(index).history.push(place, version.clone());
        }
        (version, previous)
    }

    /// Returns the version that the change replaces or removes.
    pub(super) fn change_item(&mut self, change: &Change) -> Option<Arc<Item>> {
        let previous = Arc::make_mut(&mut self.contents).apply(change);
        let unique_keys = &self.contents.definition.unique_keys;
        let written = (change.event == Event::Written).then_some(&change.item);
        self.unique.update(previous.as_ref(), written, unique_keys);
        if written.is_some() {
            self.next_number = self.next_number.max(change.item.number + 1);
        }
        previous
    }

    /// A copy that keeps no log, for a replica that follows this one.
    pub(crate) fn to_follower(&self) -> Self {
        let unsynced = vec![Unsynced::default(); self.unsynced.len()];
        let (contents, unique) = (self.snapshot(), self.unique.clone());
        Self { contents, unique, unsynced, log: None, ..*self }
    }

    /// A change of `ttlPropertyPath` sorts every item again. Any other takes constant time.
    pub(super) fn redefine(&mut self, definition: Arc<Definition>, recorder: &Recorder) {
        let contents = Arc::make_mut(&mut self.contents);
        let old = std::mem::replace(&mut contents.definition, Arc::clone(&definition));
        for index in 0..contents.partitions.len() {
            let partition = contents.partition_mut(index);
            if old.ttl.base_path != definition.ttl.base_path {
                partition.expiry =
                    ExpiryOrder::of(partition.items().map(|it| &**it), &definition.ttl);
            }
            if old.history_secs.is_some() != definition.history_secs.is_some() {
                partition.history = History::starting_after(partition.lsn);
            }
        }
        self.record_layout(recorder);
    }

    /// Puts two new partitions in the place of the one at `index`.
    pub(super) fn split(&mut self, index: usize, halves: [Partition; 2], recorder: &Recorder) {
        let contents = Arc::make_mut(&mut self.contents);
        contents.partitions.splice(index..=index, halves.map(SharedPartition::new));
        // Every read now waits for the new layout, and that follows all earlier commits.
        self.unsynced.splice(index..=index, [Unsynced::default(), Unsynced::default()]);
        self.record_layout(recorder);
    }

    /// Drops up to `limit` versions that were made before `second`, and says whether any went.
    pub(super) fn forget_history(
        &mut self,
        second: u32,
        limit: usize,
        recorder: &Recorder,
    ) -> bool {
        let is_stale = |partition: &SharedPartition| partition.history.has_any_before(second);
        let Some(index) = self.contents.partitions.iter().position(is_stale) else { return false };
        let history = &mut Arc::make_mut(&mut self.contents).partition_mut(index).history;
        let forgotten = std::iter::from_fn(|| history.forget_one_before(second));
        let versions: Vec<VersionState> = forgotten.take(limit).collect();
        // The ranges come first, since they say from where history is complete.
        self.record_ranges(recorder);
        recorder.record(|| Record::VersionsForgotten { container: self.container, versions });
        true
    }

    /// The same key ranges and LSNs, with no items.
    pub(super) fn emptied(&self) -> Self {
        let Contents { definition, partitions, .. } = &*self.contents;
        let partitions =
            partitions.iter().map(|old| Partition::empty(Arc::clone(&old.range), old.lsn));
        let local_lsns = self.contents.local_lsns.clone();
        let contents = Contents { local_lsns, ..Contents::new(Arc::clone(definition), partitions) };
        Self {
            generation: self.generation,
            ..Self::new(self.container, contents, self.next_number)
        }
    }

    /// Records the key ranges, as something that every later read depends on.
    pub(super) fn record_layout(&mut self, recorder: &Recorder) {
        self.record_ranges(recorder);
        Arc::make_mut(&mut self.contents).layout_position = recorder.appended();
    }

    fn record_ranges(&self, recorder: &Recorder) {
        let keeps_history = self.contents.definition.history_secs.is_some();
        recorder.record(|| Record::Ranges {
            container: self.container,
            ranges: self.contents.partitions.iter().map(|it| it.state(keeps_history)).collect(),
            next_number: self.next_number,
        });
    }
}

fn swapped() -> Error {
    Error::new(Status::RetryWith, "The container was restored or rebuilt during the request.")
}
