use std::sync::Arc;

use cosmolite_model::{EpkRange, Etag, HashVersion};

use super::{ExpiryOrder, History, Item, SnapshotMap};
use crate::schema::TtlPolicy;
use crate::{RangePosition, RangeState};

/// The keys that a physical partition serves, as clients see it in `pkranges`.
#[derive(Debug)]
pub(crate) struct KeyRange {
    pub(crate) id: u32,
    pub(crate) etag: Etag,
    pub(crate) keys: EpkRange,
    /// The ranges that it was split from, oldest first.
    pub(crate) parents: Vec<u32>,
    /// The same bounds as numbers, which can be halved.
    hash_start: u128,
    hash_end: u128,
}

impl KeyRange {
    /// Ranges of equal width, with the boundaries that the service picks.
    pub(crate) fn evenly(
        count: u32,
        version: HashVersion,
        etag: Etag,
    ) -> impl Iterator<Item = Self> {
        let width = version.hash_max() / u128::from(count);
        (0..count).map(move |id| {
            let start = width * u128::from(id);
            let end = if id + 1 == count { version.hash_max() } else { start + width };
            Self::new(id, etag, Vec::new(), [start, end], version)
        })
    }

    fn new(
        id: u32,
        etag: Etag,
        parents: Vec<u32>,
        hashes: [u128; 2],
        version: HashVersion,
    ) -> Self {
        let [hash_start, hash_end] = hashes;
        let mut keys = EpkRange { start: version.boundary(hash_start), ..EpkRange::full() };
        if hash_end < version.hash_max() {
            keys.end = version.boundary(hash_end);
        }
        Self { id, etag, keys, parents, hash_start, hash_end }
    }

    /// The range that these, in key order, are all that became of. It is the last of their first
    /// `generations` parents.
    pub(crate) fn ancestor(family: &[&Self], generations: usize) -> Option<Self> {
        let (first, last) = (family.first()?, family.last()?);
        let (&id, parents) = first.parents[..generations].split_last()?;
        Some(Self {
            id,
            etag: first.etag,
            keys: EpkRange { start: first.keys.start.clone(), end: last.keys.end.clone() },
            parents: parents.to_vec(),
            hash_start: first.hash_start,
            hash_end: last.hash_end,
        })
    }

    pub(crate) fn width(&self) -> u128 {
        self.hash_end - self.hash_start
    }

    fn halves(&self, first_id: u32, etag: Etag, version: HashVersion) -> [Self; 2] {
        let middle = self.hash_start + self.width() / 2;
        let parents = [&self.parents[..], &[self.id]].concat();
        [
            Self::new(first_id, etag, parents.clone(), [self.hash_start, middle], version),
            Self::new(first_id + 1, etag, parents, [middle, self.hash_end], version),
        ]
    }
}

/// A physical partition: a key range with its own LSN, and the orders that are read by range.
#[derive(Clone, Debug)]
pub(crate) struct Partition {
    pub(crate) range: Arc<KeyRange>,
    /// Of the last transaction.
    pub(crate) lsn: u64,
    /// Every item by the LSN of its last write and its number: the latest-version change feed.
    pub(crate) by_lsn: SnapshotMap<(u64, u64), Arc<Item>>,
    pub(crate) expiry: ExpiryOrder,
    pub(crate) history: History,
}

impl Partition {
    pub(crate) fn empty(range: Arc<KeyRange>, lsn: u64) -> Self {
        let (by_lsn, expiry) = Default::default();
        Self { range, lsn, by_lsn, expiry, history: History::starting_after(lsn) }
    }

    pub(crate) fn load(state: &RangeState, version: HashVersion) -> Self {
        let range =
            KeyRange::new(state.id, state.etag, state.parents.clone(), state.hashes, version);
        let history = History::starting_after(state.history_after.unwrap_or(state.lsn));
        Self { history, ..Self::empty(Arc::new(range), state.lsn) }
    }

    pub(crate) fn state(&self, keeps_history: bool) -> RangeState {
        let KeyRange { id, etag, hash_start, hash_end, ref parents, .. } = *self.range;
        let history_after = keeps_history.then_some(self.history.complete_after);
        RangeState {
            id,
            etag,
            parents: parents.clone(),
            hashes: [hash_start, hash_end],
            lsn: self.lsn,
            history_after,
        }
    }

    pub(crate) fn position(&self) -> RangePosition {
        RangePosition { id: self.range.id, lsn: self.lsn }
    }

    pub(crate) fn items(&self) -> impl Iterator<Item = &Arc<Item>> {
        self.by_lsn.iter().map(|(_, item)| item)
    }

    pub(crate) fn add(&mut self, item: &Arc<Item>, ttl: &TtlPolicy) {
        self.by_lsn.insert((item.lsn, item.number), Arc::clone(item));
        self.expiry.add(item, ttl);
    }

    pub(crate) fn remove(&mut self, item: &Item, ttl: &TtlPolicy) {
        self.by_lsn.remove(&(item.lsn, item.number));
        self.expiry.remove(item, ttl);
    }

    /// Both halves go on from this LSN, so that a position in the change feed holds for each.
    pub(crate) fn split(
        &self,
        first_id: u32,
        etag: Etag,
        version: HashVersion,
        ttl: &TtlPolicy,
    ) -> [Self; 2] {
        self.range.halves(first_id, etag, version).map(|range| {
            let mut half = Self::empty(Arc::new(range), self.lsn);
            half.history = self.history.within(&half.range.keys);
            for item in self.items() {
                if half.range.keys.contains(&item.key) {
                    half.add(item, ttl);
                }
            }
            half
        })
    }
}
