//! The size of each logical partition. Only a physical partition that could hold a full one has it.

use std::sync::Arc;

use cosmolite_model::Epk;

use super::{Buildable, Indexes};
use crate::store::item::Item;
use crate::support::snapshot_map::SnapshotMap;

#[derive(Clone, Debug, Default)]
pub(crate) struct KeySizes(SnapshotMap<Epk, u64>);

impl KeySizes {
    /// Expired items count until they are purged.
    pub(crate) fn bytes_of(&self, key: &Epk) -> u64 {
        self.0.get(key).copied().unwrap_or(0)
    }

    fn add(&mut self, item: &Item, sign: i64) {
        let bytes = sign * item.document.size_bytes() as i64;
        match self.bytes_of(&item.key).saturating_add_signed(bytes) {
            0 => self.0.remove(&item.key),
            total => self.0.insert(item.key.clone(), total),
        };
    }
}

impl Buildable for KeySizes {
    type Subject = ();

    fn is_among(indexes: &Indexes, (): &()) -> bool {
        indexes.key_sizes.is_some()
    }

    fn of_items<'a>((): &(), items: impl Iterator<Item = &'a Arc<Item>>) -> Self {
        let mut sizes = Self::default();
        items.for_each(|item| sizes.add(item, 1));
        sizes
    }

    fn update(&mut self, old: Option<&Arc<Item>>, new: Option<&Arc<Item>>) {
        old.into_iter().for_each(|item| self.add(item, -1));
        new.into_iter().for_each(|item| self.add(item, 1));
    }

    fn add_to(self, indexes: &mut Indexes) {
        indexes.key_sizes = Some(self);
    }
}
