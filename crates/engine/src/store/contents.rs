use std::ops::Range;
use std::sync::Arc;

use cosmolite_model::{Epk, EpkRange};

use super::index::Indexes;
use super::{Item, Partition, SnapshotMap};
use crate::Usage;
use crate::schema::Definition;

/// All of a container that a query or a feed reads. A clone is a consistent snapshot, and takes
/// time in the number of physical partitions and indexes only.
///
/// Expired items are here until they are purged. [`super::View`] hides them.
#[derive(Clone, Debug)]
pub(crate) struct Contents {
    pub(crate) definition: Arc<Definition>,
    pub(crate) by_number: SnapshotMap<u64, Arc<Item>>,
    /// By logical partition, and by number within each.
    pub(crate) by_key: SnapshotMap<(Epk, u64), Arc<Item>>,
    pub(crate) indexes: Indexes,
    /// In key order, covering every key.
    pub(crate) partitions: Vec<Partition>,
    pub(crate) item_bytes: u64,
}

impl Contents {
    pub(crate) fn new(definition: Arc<Definition>, partitions: Vec<Partition>) -> Self {
        let (by_number, by_key, indexes) = Default::default();
        Self { definition, by_number, by_key, indexes, partitions, item_bytes: 0 }
    }

    pub(crate) fn partition_index(&self, key: &Epk) -> usize {
        self.partitions[1..].partition_point(|partition| partition.range.keys.start <= *key)
    }

    /// The partitions that serve these keys; at least one.
    pub(crate) fn partitions_over(&self, keys: &EpkRange) -> Range<usize> {
        let first = self.partition_index(&keys.start);
        let later = &self.partitions[first + 1..];
        first..first + 1 + later.partition_point(|partition| partition.range.keys.start < keys.end)
    }

    /// Range ids never fall, so this also tells one layout from the next.
    pub(crate) fn next_range_id(&self) -> u32 {
        self.partitions.iter().map(|partition| partition.range.id + 1).max().unwrap_or(0)
    }

    pub(crate) fn usage(&self) -> Usage {
        Usage { items: self.by_number.len() as u64, item_bytes: self.item_bytes, scripts: None }
    }

    /// The items that have expired by `second` and are not yet purged.
    pub(crate) fn count_expired(&self, second: u32) -> usize {
        let count =
            |part: &Partition| part.expiry.count_expired(&self.definition.ttl, second.into());
        self.partitions.iter().map(count).sum()
    }

    /// Adds an item or replaces the version with its number, which is returned.
    pub(crate) fn put(&mut self, item: &Arc<Item>) -> Option<Arc<Item>> {
        let previous = self.by_number.insert(item.number, Arc::clone(item));
        if let Some(previous) = &previous {
            self.forget_version(previous);
        }
        self.indexes.update(previous.as_ref(), Some(item));
        self.by_key.insert((item.key.clone(), item.number), Arc::clone(item));
        let index = self.partition_index(&item.key);
        self.partitions[index].add(item, &self.definition.ttl);
        self.item_bytes += item.document.size_bytes() as u64;
        previous
    }

    pub(crate) fn remove(&mut self, number: u64) -> Option<Arc<Item>> {
        let item = self.by_number.remove(&number)?;
        self.indexes.update(Some(&item), None);
        self.by_key.remove(&(item.key.clone(), number));
        self.forget_version(&item);
        Some(item)
    }

    /// Undoes what differs from one version of an item to the next.
    fn forget_version(&mut self, item: &Item) {
        let index = self.partition_index(&item.key);
        self.partitions[index].remove(item, &self.definition.ttl);
        self.item_bytes -= item.document.size_bytes() as u64;
    }
}
