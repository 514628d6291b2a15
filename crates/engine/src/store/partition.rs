//! A physical partition: a key range with its own LSN, and its items in every order that is read.

use std::sync::Arc;

use cosmolite_model::{Epk, EpkRange, HashVersion};

use super::index::Indexes;
use super::{ExpiryOrder, History, Item, KeyRange};
use crate::schema::TtlPolicy;
use crate::support::snapshot_map::{Entries, SnapshotMap};
use crate::{RangePosition, RangeState};

/// A clone shares all its items. Expired items are here until they are purged.
#[derive(Clone, Debug)]
pub(crate) struct Partition {
    pub(crate) range: Arc<KeyRange>,
    /// The LSN of the last transaction.
    pub(crate) lsn: u64,
    /// The journal's position after the last transaction.
    pub(crate) journal_position: u64,
    pub(crate) item_bytes: u64,
    pub(crate) by_number: SnapshotMap<u64, Arc<Item>>,
    /// The items by logical partition, and by number within each.
    by_key: SnapshotMap<(Epk, u64), Arc<Item>>,
    /// The items by the LSN of their last write, and by number: the latest-version change feed.
    pub(crate) by_lsn: SnapshotMap<(u64, u64), Arc<Item>>,
    pub(crate) expiry: ExpiryOrder,
    pub(crate) history: History,
    pub(crate) indexes: Indexes,
}

impl Partition {
    pub(crate) fn empty(range: Arc<KeyRange>, lsn: u64) -> Self {
        let (by_number, by_key, by_lsn, expiry, indexes) = Default::default();
        let history = History::starting_after(lsn);
        let (journal_position, item_bytes) = (0, 0);
        Self {
            range,
            lsn,
            journal_position,
            item_bytes,
            by_number,
            by_key,
            by_lsn,
            expiry,
            history,
            indexes,
        }
    }

    pub(super) fn load(state: &RangeState, version: HashVersion) -> Self {
        let history = History::starting_after(state.history_after.unwrap_or(state.lsn));
        Self { history, ..Self::empty(Arc::new(KeyRange::load(state, version)), state.lsn) }
    }

    pub(super) fn state(&self, keeps_history: bool) -> RangeState {
        self.range.state(self.lsn, keeps_history.then_some(self.history.complete_after))
    }

    pub(crate) fn position(&self) -> RangePosition {
        RangePosition { id: self.range.id, lsn: self.lsn }
    }

    pub(crate) fn items(&self) -> impl Iterator<Item = &Arc<Item>> {
        self.by_number.iter().map(|(_, item)| item)
    }

    /// The items under these keys, by key and then by number.
    pub(crate) fn items_in(&self, keys: &EpkRange) -> Entries<'_, (Epk, u64), Arc<Item>> {
        self.by_key.range((keys.start.clone(), 0)..(keys.end.clone(), 0))
    }

    /// The items of one logical partition, from number `first` on.
    pub(crate) fn items_of(&self, key: &Epk, first: u64) -> Entries<'_, (Epk, u64), Arc<Item>> {
        self.by_key.range((key.clone(), first)..=(key.clone(), u64::MAX))
    }

    /// Adds an item or replaces the version with its number, which is returned.
    pub(super) fn put(&mut self, item: &Arc<Item>, ttl: &TtlPolicy) -> Option<Arc<Item>> {
        let previous = self.by_number.insert(item.number, Arc::clone(item));
        if let Some(previous) = &previous {
            self.forget_version(previous, ttl);
        }
        self.indexes.update(previous.as_ref(), Some(item));
        self.by_key.insert((item.key.clone(), item.number), Arc::clone(item));
        self.by_lsn.insert((item.lsn, item.number), Arc::clone(item));
        self.expiry.add(item, ttl);
        self.item_bytes += item.document.size_bytes() as u64;
        previous
    }

    pub(super) fn remove(&mut self, number: u64, ttl: &TtlPolicy) -> Option<Arc<Item>> {
        let item = self.by_number.remove(&number)?;
        self.indexes.update(Some(&item), None);
        self.by_key.remove(&(item.key.clone(), number));
        self.forget_version(&item, ttl);
        Some(item)
    }

    /// Undoes what differs from one version of an item to the next.
    fn forget_version(&mut self, item: &Item, ttl: &TtlPolicy) {
        self.by_lsn.remove(&(item.lsn, item.number));
        self.expiry.remove(item, ttl);
        self.item_bytes -= item.document.size_bytes() as u64;
    }

    /// The part of this partition that lies in `range`, with no indexes. It goes on from the same
    /// LSN, so that a position in the change feed holds across a split.
    pub(super) fn narrowed(&self, range: KeyRange, ttl: &TtlPolicy) -> Self {
        let mut part = Self::empty(Arc::new(range), self.lsn);
        let keys = &part.range.keys;
        // Each order is filled from its lowest entry up, which is quickest and leaves full nodes.
        part.by_key = self.items_in(keys).cloned().collect();
        let mut items: Vec<_> =
            self.items_in(keys).map(|((_, number), item)| (*number, item)).collect();
        items.sort_unstable_by_key(|(number, _)| *number);
        let mut by_lsn = Vec::with_capacity(items.len());
        for item in super::fetched_ahead(items.into_iter().map(|(_, item)| item)) {
            part.by_number.insert(item.number, Arc::clone(item));
            part.expiry.add(item, ttl);
            part.item_bytes += item.document.size_bytes() as u64;
            by_lsn.push(((item.lsn, item.number), Arc::clone(item)));
        }
        by_lsn.sort_unstable_by_key(|(place, _)| *place);
        part.by_lsn = by_lsn.into_iter().collect();
        part.history.copy_from(&self.history, keys, 0);
        part
    }

    /// Brings a part of `before` up to date with `after`, a later state of the same partition.
    pub(super) fn follow(&mut self, before: &Self, after: &Self, ttl: &TtlPolicy) {
        let range = Arc::clone(&self.range);
        let is_ours = |item: &&Arc<Item>| range.keys.contains(&item.key);
        for gone in before.by_number.missing_from(&after.by_number).filter(is_ours) {
            self.remove(gone.number, ttl);
        }
        for come in after.by_number.missing_from(&before.by_number).filter(is_ours) {
            self.put(come, ttl);
        }
        self.history.copy_from(&after.history, &range.keys, before.lsn + 1);
        (self.lsn, self.journal_position) = (after.lsn, after.journal_position);
    }
}
