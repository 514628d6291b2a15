//! What one request sees of a container.

use std::sync::Arc;

use cosmolite_model::{Epk, EpkRange};
use itertools::Itertools;

use super::index::Columns;
use super::{Contents, Item, Observed, Partition, SharedPartition};

/// Up to this many items of several keys are sorted by number for each page.
const SORTED_SCOPE_ITEMS_MAX: usize = 1024;

/// Each level of a hierarchical key adds this much to the hash.
const LEVEL_HASH_BYTES: usize = 16;

/// Items in the order of their numbers. The number stands beside each, so a merge reads no item.
pub(crate) type Numbered<'a> = Box<dyn Iterator<Item = (u64, &'a Arc<Item>)> + 'a>;

/// A snapshot, cut down to a scope, at an instant.
#[derive(Clone, Debug)]
pub(crate) struct View {
    pub(crate) contents: Arc<Contents>,
    pub(crate) keys: EpkRange,
    /// Unix seconds on the emulator's clock.
    pub(crate) now: u32,
    /// The service's indexes have the items of a key until its delete has got to them.
    pub(crate) shows_keys_being_deleted: bool,
}

impl View {
    pub(crate) fn new(contents: Arc<Contents>, keys: EpkRange, now: u32) -> Self {
        Self { contents, keys, now, shows_keys_being_deleted: false }
    }

    pub(crate) fn partitions(&self) -> &[SharedPartition] {
        &self.contents.partitions[self.contents.partitions_over(&self.keys)]
    }

    pub(crate) fn observe(&self) -> Observed {
        self.contents.observe(self.contents.partitions_over(&self.keys))
    }

    pub(crate) fn shows(&self, item: &Item) -> bool {
        self.keys.contains(&item.key) && !self.hides(item)
    }

    fn hides(&self, item: &Item) -> bool {
        match self.shows_keys_being_deleted {
            true => item.is_expired(&self.contents.definition.ttl, self.now),
            false => item.is_hidden(&self.contents.definition, self.now),
        }
    }

    /// As [`Self::shows`], for the items of the view's own partitions. Where it has those whole, no
    /// key needs a look.
    pub(crate) fn shows_own(&self) -> impl Fn(&Item) -> bool {
        let is_whole = self.partitions().iter().all(|it| self.keys.covers(&it.range.keys));
        move |item| match is_whole {
            true => !self.hides(item),
            false => self.shows(item),
        }
    }

    /// The visible items from number `first` on, by number.
    pub(crate) fn scan(&self, first: u64) -> impl Iterator<Item = &Arc<Item>> {
        self.candidates(first).map(|(_, item)| item).filter(|item| self.shows(item))
    }

    /// As [`Self::scan`], but perhaps with items that the view does not show.
    pub(crate) fn candidates(&self, first: u64) -> Numbered<'_> {
        merge_by_number(self.partitions().iter().map(|it| self.candidates_in(it, first)).collect())
    }

    /// How many items the scope has, counting the expired.
    pub(crate) fn len_with_expired(&self) -> usize {
        self.partitions().iter().map(|partition| self.len_in(partition)).sum()
    }

    /// How many expired items a read of the scope may have to pass over.
    pub(crate) fn expired_max(&self) -> usize {
        let ttl = &self.contents.definition.ttl;
        let count = |it: &SharedPartition| it.expiry.count_expired(ttl, self.now.into());
        self.partitions().iter().map(count).sum()
    }

    /// How many items a scan may have to pass over: the expired, and those of other keys.
    pub(crate) fn hidden_max(&self) -> usize {
        let others = |it: &SharedPartition| match self.len_in(it) {
            ..=SORTED_SCOPE_ITEMS_MAX => 0,
            _ if self.only_key_in(it).is_some() || !self.prefix().is_empty() => 0,
            in_scope => it.by_number.len() - in_scope,
        };
        let being_deleted = self.contents.definition.keys_being_deleted.keys();
        let being_deleted =
            being_deleted.map(|key| self.contents.partition_of(key).items_of(key, 0).len());
        self.expired_max()
            + being_deleted.sum::<usize>()
            + self.partitions().iter().map(others).sum::<usize>()
    }

    /// The hash of the first levels of a hierarchical key, if the scope is all that lies under
    /// them. Otherwise it is empty. Indexes are grouped by it, so that they give only those items.
    pub(crate) fn prefix(&self) -> &[u8] {
        let start = self.keys.start.as_bytes();
        let levels = 1..self.contents.definition.key.schema.paths.len();
        let is_prefix = levels.into_iter().any(|level| start.len() == level * LEVEL_HASH_BYTES)
            && self.keys.end.as_bytes().strip_suffix(&[0xFF]) == Some(start);
        if is_prefix { start } else { &[] }
    }

    /// The index that a scan of the scope should have, if it is missing.
    pub(crate) fn missing_scan_order(&self) -> Option<Columns> {
        let [partition] = self.partitions() else { return None };
        let is_large = || {
            (SORTED_SCOPE_ITEMS_MAX + 1..partition.by_number.len())
                .contains(&self.len_in(partition))
        };
        let order = (!self.prefix().is_empty() && is_large()).then(|| Columns::none(self.prefix()));
        order.filter(|order| partition.indexes.get(order).is_none())
    }

    fn len_in(&self, partition: &Partition) -> usize {
        if self.keys.covers(&partition.range.keys) {
            return partition.by_number.len();
        }
        partition.items_in(&self.keys).len()
    }

    fn only_key_in<'a>(&self, partition: &'a Partition) -> Option<&'a Epk> {
        let mut keys = partition.items_in(&self.keys).map(|((key, _), _)| key);
        keys.next().filter(|lowest| keys.next_back().is_none_or(|highest| highest == *lowest))
    }

    fn candidates_in<'a>(&'a self, partition: &'a Partition, first: u64) -> Numbered<'a> {
        let all =
            || Box::new(partition.by_number.range(first..).map(|(number, item)| (*number, item)));
        if self.len_in(partition) == partition.by_number.len() {
            return all();
        }
        let numbered = |((_, number), item): &'a ((_, u64), _)| (*number, item);
        if let Some(key) = self.only_key_in(partition) {
            return Box::new(partition.items_of(key, first).map(numbered));
        }
        let in_scope = partition.items_in(&self.keys);
        if in_scope.len() <= SORTED_SCOPE_ITEMS_MAX {
            let rest = in_scope.map(numbered).filter(|(number, _)| *number >= first);
            return Box::new(rest.sorted_unstable_by_key(|(number, _)| *number));
        }
        match partition.indexes.get(&Columns::none(self.prefix())) {
            Some(order) => Box::new(order.group(self.prefix(), first)),
            None => all(),
        }
    }
}

pub(crate) fn merge_by_number(mut runs: Vec<Numbered<'_>>) -> Numbered<'_> {
    match runs.len() {
        1 => runs.remove(0),
        _ => Box::new(runs.into_iter().kmerge_by(|left, right| left.0 < right.0)),
    }
}
