//! A physical partition: a key range with its own LSN, and its items in every order that is read.

use std::sync::Arc;

use cosmolite_model::{Epk, EpkRange, HashVersion};

use itertools::Itertools;

use super::index::Indexes;
use super::{ExpiryOrder, History, Item, KeyRange};
use crate::schema::TtlPolicy;
use crate::support::snapshot_map::{Entries, SnapshotMap};
use crate::{RangePosition, RangeState};

/// Items in the order of their numbers. The number stands beside each, so a merge reads no item.
pub(crate) type Numbered<'a> = Box<dyn Iterator<Item = (u64, &'a Arc<Item>)> + 'a>;

/// A clone shares all its items. Expired items are here until they are purged.
#[derive(Clone, Debug)]
pub(crate) struct Partition {
    pub(crate) range: Arc<KeyRange>,
    /// The LSN of the last transaction.
    pub(crate) lsn: u64,
    /// The journal's position after the last transaction.
    pub(crate) journal_position: u64,
    pub(crate) item_bytes: u64,
    /// The other orders hold only numbers, so an update touches those alone in which it moves.
    pub(crate) by_number: SnapshotMap<u64, Arc<Item>>,
    /// The items by logical partition, and by number within each.
    by_key: SnapshotMap<(Epk, u64), ()>,
    /// The items by the LSN of their last write, and by number: the latest-version change feed.
    pub(crate) by_lsn: SnapshotMap<(u64, u64), ()>,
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

    /// The number must come from one of this partition's orders or indexes.
    pub(crate) fn item(&self, number: u64) -> &Arc<Item> {
        self.by_number.get(&number).expect("every order has the same items")
    }

    /// As [`Self::item`], for each of the numbers.
    pub(crate) fn numbered<'a>(&'a self, numbers: impl Iterator<Item = u64> + 'a) -> Numbered<'a> {
        Box::new(numbers.map(|number| (number, self.item(number))))
    }

    /// The items under these keys, by key and then by number.
    pub(crate) fn items_in(&self, keys: &EpkRange) -> Entries<'_, (Epk, u64), ()> {
        self.by_key.range((keys.start.clone(), 0)..(keys.end.clone(), 0))
    }

    /// The items of one logical partition, by number.
    pub(crate) fn items_of(&self, key: &Epk) -> Entries<'_, (Epk, u64), ()> {
        self.by_key.range((key.clone(), 0)..=(key.clone(), u64::MAX))
    }

    /// Adds an item or replaces the version with its number, which is returned.
    pub(super) fn put(&mut self, item: &Arc<Item>, ttl: &TtlPolicy) -> Option<Arc<Item>> {
        let previous = self.by_number.insert(item.number, Arc::clone(item));
        if previous.is_none() {
            self.by_key.insert((item.key.clone(), item.number), ());
        }
        self.follow_version(previous.as_deref(), Some(item), ttl);
        previous
    }

    pub(super) fn remove(&mut self, number: u64, ttl: &TtlPolicy) -> Option<Arc<Item>> {
        let item = self.by_number.remove(&number)?;
        self.by_key.remove(&(item.key.clone(), number));
        self.follow_version(Some(&item), None, ttl);
        Some(item)
    }

    /// Changes what differs from one version of an item to the next. `None` is its absence.
    fn follow_version(&mut self, old: Option<&Item>, new: Option<&Item>, ttl: &TtlPolicy) {
        if let Some(old) = old {
            self.by_lsn.remove(&(old.lsn, old.number));
            self.item_bytes -= old.document.size_bytes() as u64;
        }
        if let Some(new) = new {
            self.by_lsn.insert((new.lsn, new.number), ());
            self.item_bytes += new.document.size_bytes() as u64;
        }
        self.expiry.update(old, new, ttl);
        self.indexes.update(old, new);
    }

    /// Gives an empty partition its items, which come by number. Each order is built from its
    /// lowest entry up, which is quickest and leaves full nodes.
    pub(super) fn fill(&mut self, items: Vec<Arc<Item>>, ttl: &TtlPolicy) {
        let (mut by_key, mut by_lsn) =
            (Vec::with_capacity(items.len()), Vec::with_capacity(items.len()));
        let each = items.iter().map(|item| &**item).inspect(|item| {
            by_key.push((item.key.clone(), item.number));
            by_lsn.push((item.lsn, item.number));
            self.item_bytes += item.document.size_bytes() as u64;
        });
        self.expiry = ExpiryOrder::of(each, ttl);
        (self.by_key, self.by_lsn) = (SnapshotMap::of_keys(by_key), SnapshotMap::of_keys(by_lsn));
        self.by_number = SnapshotMap::from_sorted(items.into_iter().map(|it| (it.number, it)));
    }

    /// The part of this partition that lies in `range`, with no indexes. It goes on from the same
    /// LSN, so that a position in the change feed holds across a split.
    pub(super) fn narrowed(&self, range: KeyRange, ttl: &TtlPolicy) -> Self {
        let mut part = Self::empty(Arc::new(range), self.lsn);
        let numbers = self.items_in(&part.range.keys).map(|((_, number), ())| *number);
        part.fill(numbers.sorted_unstable().map(|it| Arc::clone(self.item(it))).collect(), ttl);
        part.history.copy_from(&self.history, &part.range.keys, 0);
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
