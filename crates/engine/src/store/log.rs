//! How changes travel between the replicas of a container.
//!
//! The hub's replica keeps a [`Log`] of its commits, which the others replay in order. A satellite
//! also takes [`Tentative`] writes. It shows them on top of what it has replayed, until the hub's
//! verdict on them comes back through the log. All replicas share the same items.

use std::sync::Arc;

use cosmolite_model::Epk;

use super::{Change, Item, KeyRange, State};
use crate::support::recorder::Recorder;
use crate::support::snapshot_map::SnapshotMap;
use crate::{Charge, Event, Record, RegionId, VersionState};

/// When a transaction was committed, what it cost, and where it came from.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stamp {
    /// This is on the emulator's clock.
    pub(crate) millis: u64,
    /// Each region that receives the transaction spends this much.
    pub(crate) charge: Charge,
    /// The satellite that took it first, and its local LSN there.
    pub(crate) origin: Option<(RegionId, u64)>,
}

impl Stamp {
    /// For a change that no request pays for.
    pub(crate) fn free_at(second: u32) -> Self {
        Self { millis: u64::from(second) * 1000, charge: Charge::ZERO, origin: None }
    }

    pub(crate) fn second(self) -> u32 {
        (self.millis / 1000) as u32
    }
}

pub(crate) struct LogEntry {
    pub(crate) stamp: Stamp,
    pub(super) journal_position: u64,
    /// `None` says that the hub has finished with the stamp's tentative write, whatever came of it.
    pub(crate) commit: Option<LoggedCommit>,
}

pub(crate) struct LoggedCommit {
    /// If it has been split since, both halves go on from this commit's LSN.
    pub(crate) range: Arc<KeyRange>,
    /// Each change, after its LSN and its position in the transaction.
    pub(crate) changes: Vec<((u64, u32), Change)>,
}

/// The entries that some replica has yet to replay, numbered in order.
#[derive(Clone, Default)]
pub(crate) struct Log {
    entries: SnapshotMap<u64, Arc<LogEntry>>,
    end: u64,
    last_millis: u64,
}

impl Log {
    /// The number that the next entry will have.
    pub(crate) fn end(&self) -> u64 {
        self.end
    }

    pub(crate) fn from(&self, first: u64) -> impl ExactSizeIterator<Item = &Arc<LogEntry>> {
        self.entries.range(first..).map(|(_, entry)| entry)
    }

    pub(super) fn push(&mut self, mut entry: LogEntry) {
        // A slow transaction commits after quicker ones that began later, and cannot arrive first.
        self.last_millis = self.last_millis.max(entry.stamp.millis);
        entry.stamp.millis = self.last_millis;
        self.entries.insert(self.end, Arc::new(entry));
        self.end += 1;
    }

    /// Drops up to `limit` of the entries before number `first`, and says whether more are left.
    pub(super) fn trim(&mut self, first: u64, limit: usize) -> bool {
        let oldest = self.end - self.entries.len() as u64;
        let last = first.min(oldest + limit as u64);
        (oldest..last).for_each(|number| drop(self.entries.remove(&number)));
        last < first
    }
}

/// A transaction that a region has taken, and the hub has not confirmed.
pub(crate) struct Tentative {
    /// Its origin says where it was taken.
    pub(crate) stamp: Stamp,
    pub(crate) changes: Vec<Change>,
    /// A forced failover took it from the old hub.
    pub(crate) was_lost: bool,
    pub(crate) journal_position: u64,
}

impl Tentative {
    pub(crate) fn key(&self) -> &Epk {
        &self.changes[0].item.key
    }

    pub(crate) fn local_lsn(&self) -> u64 {
        self.stamp.origin.map_or(0, |(_, lsn)| lsn)
    }
}

impl State {
    pub(super) fn replay(&mut self, entry: &LogEntry) {
        let Some(LoggedCommit { range, changes }) = &entry.commit else {
            return self.note_confirmed(entry.stamp.origin);
        };
        let mut lsn = 0;
        for (place, change) in changes {
            self.apply(*place, change, entry.stamp.second());
            lsn = place.0;
        }
        let contents = Arc::make_mut(&mut self.contents);
        for index in contents.partitions_over(&range.keys) {
            let partition = contents.partition_mut(index);
            (partition.lsn, partition.journal_position) = (lsn, entry.journal_position);
        }
    }

    /// Shows a tentative write. Whatever has come to hold its ids or unique keys gives way to it.
    pub(super) fn overlay(&mut self, tentative: &Tentative) {
        for change in &tentative.changes {
            let rivals = (change.event == Event::Written).then(|| self.rivals_of(&change.item));
            for rival in rivals.into_iter().flatten() {
                self.change_item(&Change::new(Event::Deleted, rival));
            }
            self.change_item(change);
        }
        self.note_confirmed(tentative.stamp.origin);
        let contents = Arc::make_mut(&mut self.contents);
        let partition = contents.partition_mut(contents.partition_index(tentative.key()));
        partition.journal_position = partition.journal_position.max(tentative.journal_position);
    }

    /// Raises the local LSN up to which a satellite's writes are here.
    pub(crate) fn note_confirmed(&mut self, origin: Option<(RegionId, u64)>) {
        if let Some((region, lsn)) = origin {
            Arc::make_mut(&mut self.contents).local_lsns.raise(region, lsn);
        }
    }

    /// Takes the place of the hub's state, which had also committed `lost`. The journal is told to
    /// undo those, and LSNs go on from the highest that was ever given out.
    pub(super) fn take_over_from(
        &mut self,
        old_hub: &Self,
        lost: &[Arc<LogEntry>],
        recorder: &Recorder,
    ) {
        let container = self.container;
        let keeps_history = self.contents.definition.history_secs.is_some();
        for entry in lost {
            let Some(LoggedCommit { range, changes }) = &entry.commit else { continue };
            let state = |(lsn, position), event, item: &Item| VersionState {
                lsn,
                position,
                event,
                item: item.state(),
                previous_lsn: None,
                at: 0,
            };
            let undo = |(place, Change { item, .. }): &(_, Change)| match self
                .contents
                .item(&item.key, item.number)
            {
                Some(kept) => state(*place, Event::Written, kept),
                None => state(*place, Event::Deleted, item),
            };
            let undone = || changes.iter().map(undo).collect();
            recorder.record(|| Record::Commit {
                container,
                range_id: range.id,
                changes: undone(),
                keeps_history: false,
            });
            if keeps_history {
                recorder.record(|| Record::VersionsForgotten { container, versions: undone() });
            }
        }
        self.next_number = old_hub.next_number;
        let contents = Arc::make_mut(&mut self.contents);
        for (index, old) in old_hub.contents.partitions.iter().enumerate() {
            let partition = contents.partition_mut(index);
            partition.lsn = old.lsn;
            partition.history.complete_after =
                partition.history.complete_after.max(old.history.complete_after);
        }
        self.record_layout(recorder);
    }

    /// The other items that have this one's id or one of its unique values.
    fn rivals_of(&self, item: &Item) -> Vec<Arc<Item>> {
        let values = self.contents.definition.unique_keys.values(item.document.view());
        let by_value = values.filter_map(|value| self.unique.item_with_value(&item.key, &value));
        let holders = by_value.chain(self.unique.item_with_id(&item.key, &item.id));
        holders.filter(|holder| holder.number != item.number).cloned().collect()
    }
}

/// For each region that has taken tentative writes, the local LSN up to which a replica has them.
#[derive(Clone, Debug, Default)]
pub(crate) struct LocalLsns(Option<Arc<[(RegionId, u64)]>>);

impl LocalLsns {
    pub(crate) fn of(&self, region: RegionId) -> u64 {
        self.all().iter().find(|(id, _)| *id == region).map_or(0, |(_, lsn)| *lsn)
    }

    pub(crate) fn all(&self) -> &[(RegionId, u64)] {
        self.0.as_deref().unwrap_or_default()
    }

    fn raise(&mut self, region: RegionId, lsn: u64) {
        let others = self.all().iter().copied().filter(|(id, _)| *id != region);
        self.0 = Some(others.chain([(region, lsn.max(self.of(region)))]).collect());
    }
}
