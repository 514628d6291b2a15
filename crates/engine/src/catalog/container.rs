//! A container: its identity, its meter, its writers' locks and its items.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use cosmolite_model::{ChildKind, Etag, Rid};
use parking_lot::Mutex;

use super::index_feed::IndexFeed;
use super::{Followers, KeyLocks, Replicating, Tombstones, notes};
use crate::metering::{Counters, Meter};
use crate::schema::{Definition, KeyDefinition};
use crate::store::{Contents, Garbage, KeyRange, Partition, Replica, State};
use crate::support::recorder::Recorder;
use crate::{Charge, ContainerImage, Owner, Topology};

pub(crate) struct Container {
    pub(crate) owner: Arc<Owner>,
    /// The key is here as well as in the definition, since it never changes and so needs no latch.
    pub(crate) key: KeyDefinition,
    /// The meter is the container's own, or its database's.
    pub(crate) meter: Arc<Meter>,
    /// The hub's replica, which the journal records.
    pub(crate) replica: Replica,
    pub(crate) followers: Followers,
    /// The locks hold across all regions.
    pub(crate) key_locks: KeyLocks,
    pub(crate) tombstones: Tombstones,
    /// Only a global secondary index uses it.
    pub(crate) index_feed: Mutex<IndexFeed>,
    counters: Mutex<Counters>,
    next_number: AtomicU64,
}

impl Container {
    /// On the service, containers that share throughput share physical partitions, so a new one goes
    /// on from the LSN of its `siblings`. The Python SDK relies on that: it mixes their session tokens.
    pub(crate) fn new(
        owner: Owner,
        definition: Arc<Definition>,
        meter: Arc<Meter>,
        siblings: &[Arc<Self>],
        etag: Etag,
    ) -> Self {
        let reached = siblings.iter().map(|sibling| sibling.highest_lsn());
        // The LSN is never 0, which Direct-mode clients take for a replica that lags.
        let lsn = reached.fold(meter.retired_lsn().max(1), u64::max);
        let ranges =
            KeyRange::evenly(meter.partitions() as u32, definition.key.schema.version, etag);
        let partitions = ranges.map(|range| Partition::empty(Arc::new(range), lsn));
        let state = State::new(owner.rid, Contents::new(definition, partitions), 1);
        Self::with_state(state, owner, meter, 1)
    }

    pub(crate) fn load(
        owner: Owner,
        definition: Arc<Definition>,
        meter: Arc<Meter>,
        image: ContainerImage,
    ) -> Self {
        let next_number = image.next_number;
        Self::with_state(State::load(definition, image), owner, meter, next_number)
    }

    fn with_state(state: State, owner: Owner, meter: Arc<Meter>, next_number: u64) -> Self {
        Self {
            owner: Arc::new(owner),
            key: state.contents().definition.key.clone(),
            meter,
            replica: Replica::new(state),
            followers: Followers::default(),
            key_locks: KeyLocks::default(),
            tombstones: Tombstones::default(),
            index_feed: Mutex::default(),
            counters: Mutex::default(),
            next_number: AtomicU64::new(next_number),
        }
    }

    pub(crate) fn rid(&self) -> Rid {
        self.owner.rid
    }

    /// The number in an item's rid, if the rid is one of this container's.
    pub(crate) fn item_number(&self, rid: Rid) -> Option<u64> {
        (rid == Rid::child(self.rid(), ChildKind::Item, rid.number())).then(|| rid.number())
    }

    pub(crate) fn take_number(&self) -> u64 {
        self.next_number.fetch_add(1, Ordering::Relaxed)
    }

    /// Keeps new items from taking a number that a region has given out.
    pub(crate) fn reserve_number(&self, number: u64) {
        self.next_number.fetch_max(number + 1, Ordering::Relaxed);
    }

    /// Reads or changes the running totals.
    pub(crate) fn count<T>(&self, change: impl FnOnce(&mut Counters) -> T) -> T {
        change(&mut self.counters.lock())
    }

    /// Accounts for purged items, each with the cost of deleting it.
    pub(crate) fn record_purge(&self, costs: &[Charge]) {
        let total = costs.iter().copied().sum();
        self.meter.record_purge(total);
        self.count(|counters| {
            counters.purged += costs.len() as u64;
            counters.expiry += total;
        });
    }

    /// Gives every replica the definition at once, since only items lag.
    pub(super) fn redefine(
        &self,
        definition: &Arc<Definition>,
        recorder: &Recorder,
    ) -> Vec<Garbage> {
        // With a new path every item takes a new place in the order of expiry, which is too long
        // for the latch.
        let reorders = self.replica.definition().ttl.base_path != definition.ttl.base_path;
        let replicating = (!self.followers.list().is_empty()).then(|| self.followers.lock());
        let _writers_wait = reorders.then(|| self.key_locks.close());
        let redefine = |replica: &Replica, recorder: &Recorder| {
            if !reorders {
                return replica.redefine(Arc::clone(definition), recorder);
            }
            let mut fork = replica.fork();
            fork.redefine(Arc::clone(definition), recorder);
            fork.install()
        };
        let mut garbage = vec![redefine(&self.replica, recorder)];
        if let Some(replicating) = replicating {
            replicating.each(|replica| garbage.push(redefine(replica, &Recorder::default())));
        }
        garbage
    }

    /// Empties a container that has been deleted, and fails the writes still under way.
    pub(crate) fn retire(&self, recorder: &Recorder) -> Vec<Garbage> {
        let mut garbage = vec![self.replica.retire()];
        let source_states = self.index_feed.try_lock().map(|mut feed| std::mem::take(&mut *feed));
        garbage.push(self.replica.garbage(source_states));
        garbage.extend(self.followers.retire(self.rid(), recorder));
        let local_lsns = self.replica.read(|state| state.contents().local_lsns.clone());
        notes::remove_local_lsns(recorder, self.rid(), &local_lsns);
        self.meter.retire_lsn(self.highest_lsn());
        garbage
    }

    /// Gives a new, loaded or restored container the followers that the topology has, each with
    /// all that the hub holds.
    pub(crate) fn start_followers(
        &self,
        replicating: &Replicating<'_>,
        topology: &Topology,
        recorder: &Recorder,
    ) -> Garbage {
        replicating.align((self.rid(), &self.replica), topology, |_| false, recorder)
    }

    fn highest_lsn(&self) -> u64 {
        self.replica.read(|state| state.contents().highest_lsn())
    }
}
