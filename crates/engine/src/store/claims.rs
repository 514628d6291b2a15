use std::collections::hash_map::Entry;
use std::hash::BuildHasher;
use std::sync::Arc;

use cosmolite_model::Epk;
use foldhash::HashMap;
use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::Item;
use crate::schema::{UniqueKeys, UniqueValue};

/// Which item holds each id and each unique key value within its logical partition.
#[derive(Default)]
pub(crate) struct Claims {
    /// The hash stands beside each item so that growing the table reads no item.
    ids: HashTable<(u64, Arc<Item>)>,
    unique_values: HashMap<(Epk, UniqueValue), u64>,
    hasher: RandomState,
}

impl Claims {
    pub(crate) fn item_with_id(&self, key: &Epk, id: &str) -> Option<&Arc<Item>> {
        let found =
            self.ids.find(self.hash(key, id), |(_, item)| item.id == id && item.key == *key);
        found.map(|(_, item)| item)
    }

    pub(crate) fn number_with_value(&self, key: &Epk, value: &UniqueValue) -> Option<u64> {
        self.unique_values.get(&(key.clone(), value.clone())).copied()
    }

    pub(crate) fn add(&mut self, item: &Arc<Item>, unique_keys: &UniqueKeys) {
        let hash = self.hash(&item.key, &item.id);
        self.ids.insert_unique(hash, (hash, Arc::clone(item)), |(hash, _)| *hash);
        for value in unique_keys.values(item.document.view()) {
            self.unique_values.insert((item.key.clone(), value), item.number);
        }
    }

    pub(crate) fn remove(&mut self, item: &Arc<Item>, unique_keys: &UniqueKeys) {
        let hash = self.hash(&item.key, &item.id);
        if let Ok(entry) = self.ids.find_entry(hash, |(_, found)| Arc::ptr_eq(found, item)) {
            entry.remove();
        }
        for value in unique_keys.values(item.document.view()) {
            // Halfway through a restore, another item may have taken the value already.
            if let Entry::Occupied(claim) = self.unique_values.entry((item.key.clone(), value))
                && *claim.get() == item.number
            {
                claim.remove();
            }
        }
    }

    fn hash(&self, key: &Epk, id: &str) -> u64 {
        self.hasher.hash_one((key, id))
    }
}
