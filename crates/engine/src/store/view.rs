//! What one request sees of a container.

use std::sync::Arc;

use cosmolite_model::{Epk, EpkRange};
use itertools::Itertools;

use super::index::{Buildable, Columns, Group, SortedIndex};
use super::{Contents, Item, Numbered, Observed, Partition, SharedPartition};
use crate::support::postings::Postings;

/// Up to this many items of several keys are sorted by number for each page.
const SORTED_SCOPE_ITEMS_MAX: usize = 1024;

/// Each level of a hierarchical key adds this much to the hash.
const LEVEL_HASH_BYTES: usize = 16;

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

    /// Whether every item of the partition is visible, as long as its key is in the scope.
    pub(crate) fn hides_nothing_of(&self, partition: &Partition) -> bool {
        let definition = &self.contents.definition;
        (self.shows_keys_being_deleted || definition.keys_being_deleted.is_empty())
            && partition.expiry.count_expired(&definition.ttl, self.now.into()) == 0
    }

    /// Each partition with its index on the subject. `None` if one lacks it.
    pub(crate) fn indexes<I: Buildable>(
        &self,
        subject: &I::Subject,
    ) -> Option<Vec<(&Partition, &I)>> {
        self.partitions().iter().map(|it| Some((&**it, it.indexes.get(subject)?))).collect()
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
        let runs = self.partitions().iter().map(|it| self.candidates_in(it, first));
        merge_by_number(runs.collect()).map(|(_, item)| item).filter(|item| self.shows(item))
    }

    /// How many items the scope has, counting the expired.
    pub(crate) fn len_with_expired(&self) -> usize {
        self.partitions().iter().map(|partition| self.len_in(partition)).sum()
    }

    /// How many expired items a read of the scope may have to pass over.
    fn expired_max(&self) -> usize {
        let ttl = &self.contents.definition.ttl;
        let count = |it: &SharedPartition| it.expiry.count_expired(ttl, self.now.into());
        self.partitions().iter().map(count).sum()
    }

    /// How many items a scan may have to pass over: the expired, and those of other keys.
    pub(crate) fn hidden_max(&self) -> usize {
        let others = |it: &SharedPartition| match self.len_in(it) {
            ..=SORTED_SCOPE_ITEMS_MAX => 0,
            _ if self.only_key_in(it).is_some() || self.group() != Group::ALL => 0,
            in_scope => it.by_number.len() - in_scope,
        };
        let being_deleted = self.contents.definition.keys_being_deleted.keys();
        let being_deleted =
            being_deleted.map(|key| self.contents.partition_of(key).items_of(key).len());
        self.expired_max()
            + being_deleted.sum::<usize>()
            + self.partitions().iter().map(others).sum::<usize>()
    }

    /// The group that the scope is, if it is one key or all that lies under the first levels of a
    /// hierarchical key. Its indexes give only those items.
    pub(crate) fn group(&self) -> Group {
        let EpkRange { start, end } = &self.keys;
        let (len, levels) =
            (start.as_bytes().len(), self.contents.definition.key.schema.paths.len());
        match end.as_bytes().strip_prefix(start.as_bytes()) {
            Some([0x00]) => Group::of_key(start),
            Some([0xFF]) if (1..levels).any(|it| len == it * LEVEL_HASH_BYTES) => {
                Group::with(start, len)
            }
            _ => Group::ALL,
        }
    }

    /// The index that a scan of the scope should have, if it is missing.
    pub(crate) fn missing_scan_order(&self) -> Option<Columns> {
        let [partition] = self.partitions() else { return None };
        let is_large = || {
            (SORTED_SCOPE_ITEMS_MAX + 1..partition.by_number.len())
                .contains(&self.len_in(partition))
        };
        let group = self.group();
        let is_prefix = group != Group::ALL && !group.is_one_key();
        let order = (is_prefix && is_large()).then(|| Columns::none(group));
        order.filter(|order| partition.indexes.get::<SortedIndex>(order).is_none())
    }

    pub(crate) fn len_in(&self, partition: &Partition) -> usize {
        if self.keys.covers(&partition.range.keys) {
            return partition.by_number.len();
        }
        partition.items_in(&self.keys).len()
    }

    fn only_key_in<'a>(&self, partition: &'a Partition) -> Option<&'a Epk> {
        let mut keys = partition.items_in(&self.keys).map(|((key, _), _)| key);
        keys.next().filter(|lowest| keys.next_back().is_none_or(|highest| highest == *lowest))
    }

    /// The scope's items from number `first` on, perhaps with some that the view does not show.
    pub(crate) fn candidates_in<'a>(&self, partition: &'a Partition, first: u64) -> Numbered<'a> {
        let in_scope = self.len_in(partition);
        let small = || (in_scope <= SORTED_SCOPE_ITEMS_MAX).then(|| self.sort_numbers(partition));
        let own = || self.kept_numbers(partition).or_else(small);
        match (in_scope < partition.by_number.len()).then(own).flatten() {
            Some(numbers) => partition.numbered(numbers.starting_at(first)),
            None => Box::new(partition.by_number.range(first..).map(|(number, it)| (*number, it))),
        }
    }

    /// The numbers of the scope's items, expired or not.
    pub(crate) fn numbers_in<'a>(&self, partition: &'a Partition) -> Postings<'a> {
        self.kept_numbers(partition).unwrap_or_else(|| self.sort_numbers(partition))
    }

    /// The same, if some order has them by number already.
    fn kept_numbers<'a>(&self, partition: &'a Partition) -> Option<Postings<'a>> {
        if let Some(key) = self.only_key_in(partition) {
            return Some(Postings::of_entries(partition.items_of(key), |(_, number)| *number));
        }
        let order = partition.indexes.get::<SortedIndex>(&Columns::none(self.group()))?;
        Some(Postings::of_entries(order.group(self.group()), |(_, number)| *number))
    }

    fn sort_numbers<'a>(&self, partition: &Partition) -> Postings<'a> {
        Postings::of_unsorted(partition.items_in(&self.keys).map(|((_, it), ())| *it).collect())
    }
}

pub(crate) fn merge_by_number(mut runs: Vec<Numbered<'_>>) -> Numbered<'_> {
    match runs.len() {
        1 => runs.remove(0),
        _ => Box::new(runs.into_iter().kmerge_by(|left, right| left.0 < right.0)),
    }
}
