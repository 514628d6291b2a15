//! Which item holds each id and each unique key value within its logical partition.

use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use cosmolite_model::Epk;
use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::Item;
use crate::schema::{UniqueKeys, UniqueValue};

const SHARDS: usize = 256;

#[derive(Clone, Default)]
pub(crate) struct UniqueIndex {
    ids: ShardedTable<Arc<Item>>,
    values: ShardedTable<(UniqueValue, Arc<Item>)>,
    hasher: RandomState,
}

impl UniqueIndex {
    pub(super) fn with_room_for(items: usize) -> Self {
        let shard = || triomphe::Arc::new(HashTable::with_capacity(items / SHARDS));
        let shards = (0..SHARDS).filter(|_| items >= SHARDS).map(|_| shard()).collect();
        Self { ids: ShardedTable { shards }, ..Self::default() }
    }

    pub(crate) fn item_with_id(&self, key: &Epk, id: &str) -> Option<&Arc<Item>> {
        self.ids.find(self.hash(key, id), |item| item.id == id && item.key == *key)
    }

    pub(crate) fn item_with_value(&self, key: &Epk, value: &UniqueValue) -> Option<&Arc<Item>> {
        let is_it = |(held, item): &(_, Arc<Item>)| held == value && item.key == *key;
        self.values.find(self.hash(key, value), is_it).map(|(_, item)| item)
    }

    /// Follows one item from one version to the next. `None` is its absence. Halfway through a
    /// restore two items may hold one value, until the other is removed.
    pub(super) fn update(
        &mut self,
        old: Option<&Arc<Item>>,
        new: Option<&Arc<Item>>,
        unique_keys: &UniqueKeys,
    ) {
        if let Some(item) = old {
            self.ids.remove(self.hash(&item.key, item.id.as_str()), |it| Arc::ptr_eq(it, item));
            for value in unique_keys.values(item.document.view()) {
                let is_it = |(held, found): &(_, _)| Arc::ptr_eq(found, item) && *held == value;
                self.values.remove(self.hash(&item.key, &value), is_it);
            }
        }
        if let Some(item) = new {
            self.ids.insert(self.hash(&item.key, item.id.as_str()), Arc::clone(item));
            for value in unique_keys.values(item.document.view()) {
                self.values.insert(self.hash(&item.key, &value), (value, Arc::clone(item)));
            }
        }
    }

    fn hash(&self, key: &Epk, value: impl Hash) -> u64 {
        self.hasher.hash_one((key, value))
    }
}

/// A hash table in many parts. Growing it, or writing to a clone, takes the time of one part.
#[derive(Clone)]
struct ShardedTable<T> {
    /// The hash stands beside each value, so that growing a shard reads no item.
    shards: Vec<triomphe::Arc<HashTable<(u64, T)>>>,
}

impl<T> Default for ShardedTable<T> {
    fn default() -> Self {
        Self { shards: Vec::new() }
    }
}

impl<T: Clone> ShardedTable<T> {
    fn find(&self, hash: u64, is_it: impl Fn(&T) -> bool) -> Option<&T> {
        let shard = self.shards.get(shard_of(hash))?;
        let found = shard.find(hash, |(own, value)| *own == hash && is_it(value));
        found.map(|(_, value)| value)
    }

    fn insert(&mut self, hash: u64, value: T) {
        self.shard_mut(hash).insert_unique(hash, (hash, value), |(hash, _)| *hash);
    }

    fn remove(&mut self, hash: u64, is_it: impl Fn(&T) -> bool) {
        if let Ok(entry) = self.shard_mut(hash).find_entry(hash, |(_, value)| is_it(value)) {
            entry.remove();
        }
    }

    fn shard_mut(&mut self, hash: u64) -> &mut HashTable<(u64, T)> {
        if self.shards.is_empty() {
            self.shards = vec![triomphe::Arc::default(); SHARDS];
        }
        triomphe::Arc::make_mut(&mut self.shards[shard_of(hash)])
    }
}

/// A table uses the lowest and the highest bits of a hash, so the shard follows others.
fn shard_of(hash: u64) -> usize {
    (hash >> 32) as usize % SHARDS
}
