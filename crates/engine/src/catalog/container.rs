use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use cosmolite_model::{ChildKind, Epk, Etag, Rid};
use parking_lot::{Mutex, RwLock};

use super::KeyLocks;
use crate::metering::{Meter, Tally};
use crate::schema::{Definition, KeyDefinition};
use crate::store::{Contents, Item, KeyRange, Partition, Store};
use crate::support::recorder::Recorder;
use crate::{Charge, ContainerImage, Error, Name, Owner, Record, Result};

/// Far more than the highest throughput needs. It bounds splits on demand.
const PARTITIONS_MAX: usize = 1000;

pub(crate) struct Container {
    pub(crate) owner: Arc<Owner>,
    /// Here as well as in the definition, since it never changes and so needs no latch.
    pub(crate) key: KeyDefinition,
    /// Its own, or its database's.
    pub(crate) meter: Arc<Meter>,
    pub(crate) tally: Mutex<Tally>,
    pub(crate) store: RwLock<Store>,
    pub(crate) key_locks: KeyLocks,
    /// Held while an index is built, so that two queries do not both build it.
    pub(crate) index_builder: Mutex<()>,
    next_number: AtomicU64,
}

impl Container {
    /// On the service, containers that share throughput share physical partitions, so a new one goes
    /// on from the LSN of its `siblings`. The Python SDK relies on that: it mixes their session tokens.
    pub(crate) fn new(
        owner: Owner,
        definition: Definition,
        meter: Arc<Meter>,
        siblings: &[Arc<Self>],
        etag: Etag,
    ) -> Self {
        let reached = siblings.iter().map(|sibling| sibling.highest_lsn());
        // Never 0, which Direct-mode clients take for a replica that lags.
        let lsn = reached.fold(meter.retired_lsn.load(Ordering::Relaxed).max(1), u64::max);
        let ranges =
            KeyRange::evenly(meter.partitions() as u32, definition.key.schema.version, etag);
        let partitions = ranges.map(|range| Partition::empty(Arc::new(range), lsn)).collect();
        let store = Store::new(owner.rid, Contents::new(Arc::new(definition), partitions));
        Self::around(store, owner, meter, 1)
    }

    pub(crate) fn load(
        owner: Owner,
        definition: Definition,
        meter: Arc<Meter>,
        image: ContainerImage,
    ) -> Self {
        let next_number = image.next_number;
        Self::around(Store::load(definition, image), owner, meter, next_number)
    }

    fn around(store: Store, owner: Owner, meter: Arc<Meter>, next_number: u64) -> Self {
        Self {
            owner: Arc::new(owner),
            key: store.contents().definition.key.clone(),
            meter,
            tally: Mutex::default(),
            store: RwLock::new(store),
            key_locks: KeyLocks::default(),
            index_builder: Mutex::default(),
            next_number: AtomicU64::new(next_number),
        }
    }

    pub(crate) fn rid(&self) -> Rid {
        self.owner.rid
    }

    pub(crate) fn has_rid(&self, text: &str) -> bool {
        Rid::parse(text) == Some(self.rid())
    }

    /// The number in an item's rid, if the rid is one of this container's.
    pub(crate) fn item_number(&self, rid: Rid) -> Option<u64> {
        (rid == Rid::child(self.rid(), ChildKind::Item, rid.number())).then(|| rid.number())
    }

    /// The live item of that name in the logical partition `key`.
    pub(crate) fn find(&self, key: &Epk, name: &Name, now: u32) -> Option<Arc<Item>> {
        let store = self.store.read();
        let item = match name {
            Name::Id(id) => store.claims.item_with_id(key, id)?,
            Name::Rid(rid) => store.contents().by_number.get(&self.item_number(*rid)?)?,
        };
        let is_live = item.key == *key && !store.contents().definition.ttl.is_expired(item, now);
        is_live.then(|| Arc::clone(item))
    }

    /// While it is held, writers copy what they change; so a point read uses the latch instead.
    pub(crate) fn snapshot(&self) -> Arc<Contents> {
        Arc::clone(self.store.read().contents())
    }

    pub(crate) fn definition(&self) -> Arc<Definition> {
        Arc::clone(&self.store.read().contents().definition)
    }

    pub(crate) fn partition_count(&self) -> usize {
        self.store.read().contents().partitions.len()
    }

    fn highest_lsn(&self) -> u64 {
        self.store
            .read()
            .contents()
            .partitions
            .iter()
            .map(|partition| partition.lsn)
            .max()
            .unwrap_or(0)
    }

    pub(crate) fn take_number(&self) -> u64 {
        self.next_number.fetch_add(1, Ordering::Relaxed)
    }

    /// Accounts for purged items, each with the cost of deleting it.
    pub(crate) fn record_purge(&self, costs: &[Charge]) {
        let total = costs.iter().copied().sum();
        self.meter.record_purge(total);
        let mut tally = self.tally.lock();
        tally.purged += costs.len() as u64;
        tally.expiry += total;
    }

    /// Empties a container that has been deleted, and fails the writes still under way. Returns
    /// what it held, since freeing that takes a while.
    pub(crate) fn retire(&self) -> Store {
        self.meter.retired_lsn.fetch_max(self.highest_lsn(), Ordering::Relaxed);
        self.store.write().retire()
    }

    pub(crate) fn redefine(&self, definition: Arc<Definition>, recorder: &Recorder) {
        let mut store = self.store.write();
        store.redefine(definition);
        self.record_ranges(&store, recorder);
    }

    /// Brings back the settings and items of a snapshot, even after a delete. Key ranges stay.
    pub(crate) fn restore(&self, saved: &Contents, now: u32, recorder: &Recorder) {
        self.redefine(Arc::clone(&saved.definition), recorder);
        self.store.write().restore(saved, now, recorder);
        *self.tally.lock() = Tally::default();
    }

    /// Drops some of the versions that were made before `second`, and says whether any went.
    pub(crate) fn forget_history(&self, second: u32, limit: usize, recorder: &Recorder) -> bool {
        let mut store = self.store.write();
        let versions = store.forget_history(second, limit);
        if versions.is_empty() {
            return false;
        }
        // The ranges first: they say from where history is complete.
        self.record_ranges(&store, recorder);
        recorder.record(|| Record::VersionsForgotten { container: self.rid(), versions });
        true
    }

    /// The caller holds the latch, which keeps the record in order with the commits around it.
    pub(crate) fn record_ranges(&self, store: &Store, recorder: &Recorder) {
        let Contents { definition, partitions, .. } = &**store.contents();
        recorder.record(|| Record::Ranges {
            container: self.rid(),
            ranges: partitions
                .iter()
                .map(|partition| partition.state(definition.history_secs.is_some()))
                .collect(),
            next_number: self.next_number.load(Ordering::Relaxed),
        });
    }

    /// Halves the range with that id, or else the widest. Returns the ids of the halves.
    pub(crate) fn split(
        &self,
        range_id: Option<u32>,
        etag: Etag,
        recorder: &Recorder,
    ) -> Result<Vec<u32>> {
        let mut store = self.store.write();
        let ranges = store.contents().partitions.iter().map(|partition| &partition.range);
        let numbered = ranges.clone().enumerate();
        let named = numbered.filter(|(_, range)| range_id.is_none_or(|id| id == range.id));
        // The low bits of a width are rounding, and would make the last range always the widest.
        let widest = named.rev().max_by_key(|(_, range)| (range.width() as f32).to_bits());
        let Some((index, range)) = widest else {
            let ids: Vec<_> = ranges.map(|range| range.id).collect();
            let text = format!("No such key range; the ranges are {ids:?}.");
            return Err(Error::bad_request(text).bare());
        };
        if range.width() < 2 || ranges.len() >= PARTITIONS_MAX {
            return Err(Error::bad_request("The key range cannot be split any further.").bare());
        }
        store.split(index, etag);
        self.record_ranges(&store, recorder);
        let partitions = &store.contents().partitions;
        self.meter.follow_split(index, partitions.len());
        Ok(partitions[index..index + 2].iter().map(|half| half.range.id).collect())
    }
}
