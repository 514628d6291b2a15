//! A container's items in memory, and the one path by which they change.
//!
//! Three things keep requests out of each other's way. A writer locks its logical partition
//! ([`KeyLocks`]) and stages changes in private. [`Store::commit`] applies them under the
//! container's latch, which is held for microseconds. Anything that reads more than one item takes
//! a snapshot of the [`Contents`] and holds nothing.

mod claims;
mod contents;
mod expiry;
mod history;
pub(crate) mod index;
mod item;
mod partition;
mod prefetch;
mod restore;
mod snapshot_map;
pub(crate) mod terms;
mod view;

pub(crate) use expiry::ExpiryOrder;
use std::sync::Arc;

use cosmolite_model::{Epk, Etag, Rid};

use claims::Claims;
pub(crate) use contents::Contents;
pub(crate) use history::{History, Version};
pub(crate) use item::{Draft, Item};
pub(crate) use partition::{KeyRange, Partition};
pub(crate) use prefetch::fetched_ahead;
pub(crate) use snapshot_map::SnapshotMap;
pub(crate) use view::View;

use self::index::Indexes;
use crate::schema::Definition;
use crate::support::recorder::Recorder;
use crate::{Event, Record, VersionState};

/// One step of a transaction.
#[derive(Clone, Debug)]
pub(crate) struct Change {
    pub(crate) event: Event,
    /// The new version, or the one that goes.
    pub(crate) item: Arc<Item>,
}

/// What a container's latch guards.
pub(crate) struct Store {
    container: Rid,
    contents: Arc<Contents>,
    pub(crate) claims: Claims,
    /// Rises when the items are swapped wholesale, which voids the transactions in progress.
    generation: u64,
    /// The container has been deleted, though a request may still hold it.
    retired: bool,
}

impl Store {
    pub(crate) fn new(container: Rid, contents: Contents) -> Self {
        Self {
            container,
            contents: Arc::new(contents),
            claims: Claims::default(),
            generation: 0,
            retired: false,
        }
    }

    pub(crate) fn contents(&self) -> &Arc<Contents> {
        &self.contents
    }

    /// `None` once the container has been deleted.
    pub(crate) fn generation(&self) -> Option<u64> {
        (!self.retired).then_some(self.generation)
    }

    /// Applies one transaction on the logical partition `key`, and returns its LSN.
    ///
    /// Every write, batch, script and purge ends here. It cannot fail: the caller has made its
    /// checks while it kept other writers off the key.
    pub(crate) fn commit(
        &mut self,
        key: &Epk,
        changes: impl IntoIterator<Item = Change>,
        at: u32,
        recorder: &Recorder,
    ) -> u64 {
        let contents = Arc::make_mut(&mut self.contents);
        let index = contents.partition_index(key);
        let lsn = contents.partitions[index].lsn + 1;
        contents.partitions[index].lsn = lsn;
        let keeps_history = contents.definition.history_secs.is_some();
        let mut recorded = Vec::new();
        for (Change { event, mut item }, position) in changes.into_iter().zip(0..) {
            let previous = if event == Event::Written {
                Arc::make_mut(&mut item).lsn = lsn;
                contents.put(&item)
            } else {
                contents.remove(item.number)
            };
            let definition = &contents.definition;
            if let Some(previous) = &previous {
                self.claims.remove(previous, &definition.unique_keys);
            }
            if event == Event::Written {
                self.claims.add(&item, &definition.unique_keys);
            }
            let version = Version { event, item, previous_lsn: previous.map(|old| old.lsn), at };
            recorded.extend(recorder.is_on().then(|| version.state((lsn, position))));
            if keeps_history {
                contents.partitions[index].history.push((lsn, position), version);
            }
        }
        let (container, range_id) = (self.container, contents.partitions[index].range.id);
        recorder.record(|| Record::Commit {
            container,
            range_id,
            changes: recorded,
            keeps_history,
        });
        lsn
    }

    /// Takes effect at once, and touches no item.
    pub(crate) fn redefine(&mut self, definition: Arc<Definition>) {
        let contents = Arc::make_mut(&mut self.contents);
        let old = std::mem::replace(&mut contents.definition, Arc::clone(&definition));
        for partition in &mut contents.partitions {
            if old.ttl.base_path != definition.ttl.base_path {
                partition.expiry = ExpiryOrder::of(partition.items(), &definition.ttl);
            }
            if old.history_secs.is_some() != definition.history_secs.is_some() {
                partition.history = History::starting_after(partition.lsn);
            }
        }
    }

    pub(crate) fn indexes_mut(&mut self) -> &mut Indexes {
        &mut Arc::make_mut(&mut self.contents).indexes
    }

    /// Puts two new ranges in the place of the partition at `index`.
    pub(crate) fn split(&mut self, index: usize, etag: Etag) {
        let contents = Arc::make_mut(&mut self.contents);
        let Definition { key, ttl, .. } = &*contents.definition;
        let halves = contents.partitions[index].split(
            contents.next_range_id(),
            etag,
            key.schema.version,
            ttl,
        );
        contents.partitions.splice(index..=index, halves);
    }

    /// Drops up to `limit` versions that were made before `second`, and returns them.
    pub(crate) fn forget_history(&mut self, second: u32, limit: usize) -> Vec<VersionState> {
        let is_stale = |partition: &Partition| partition.history.has_any_before(second);
        let Some(index) = self.contents.partitions.iter().position(is_stale) else {
            return Vec::new();
        };
        let history = &mut Arc::make_mut(&mut self.contents).partitions[index].history;
        std::iter::from_fn(|| history.forget_one_before(second)).take(limit).collect()
    }

    /// Empties the store but keeps its ranges and LSNs. Returns the rest, for the caller to drop
    /// where no lock is held.
    pub(crate) fn retire(&mut self) -> Self {
        let emptied = |old: &Partition| Partition::empty(Arc::clone(&old.range), old.lsn);
        let partitions = self.contents.partitions.iter().map(emptied).collect();
        let empty = Self::new(
            self.container,
            Contents::new(Arc::clone(&self.contents.definition), partitions),
        );
        std::mem::replace(self, Self { generation: self.generation + 1, retired: true, ..empty })
    }
}
