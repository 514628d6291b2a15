//! When the latest purged items expired, so that the request log can explain a 404 for one.

use std::collections::VecDeque;
use std::hash::BuildHasher;

use cosmolite_model::Epk;
use foldhash::quality::FixedState;
use parking_lot::Mutex;

/// Each takes 16 bytes.
const TOMBSTONES_MAX: usize = 1 << 17;

#[derive(Clone, Copy)]
pub(crate) struct Tombstone {
    pub(crate) item: ItemHash,
    /// The second at which the item expired.
    pub(crate) deadline: u32,
}

/// It stands for a key and an id.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct ItemHash(u64);

impl ItemHash {
    pub(crate) fn of(key: &Epk, id: &str) -> Self {
        Self(FixedState::default().hash_one((key, id)))
    }
}

#[derive(Default)]
pub(crate) struct Tombstones(Mutex<VecDeque<Tombstone>>);

impl Tombstones {
    pub(crate) fn add(&self, purged: Vec<Tombstone>) {
        let mut kept = self.0.lock();
        let excess = (kept.len() + purged.len()).saturating_sub(TOMBSTONES_MAX).min(kept.len());
        kept.drain(..excess);
        kept.extend(purged);
    }

    /// Oldest first.
    pub(crate) fn matching(&self, is_wanted: impl Fn(ItemHash) -> bool) -> Vec<Tombstone> {
        self.0.lock().iter().filter(|it| is_wanted(it.item)).copied().collect()
    }

    pub(crate) fn clear(&self) {
        self.0.lock().clear();
    }
}
