//! The size of each logical partition. Only a physical partition that could hold a full one has it.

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

    fn count(&mut self, item: &Item, sign: i64) {
        let bytes = sign * item.document.size_bytes() as i64;
        match self.bytes_of(&item.key).saturating_add_signed(bytes) {
            0 => self.0.remove(&item.key),
            total => self.0.insert(item.key.clone(), total),
        };
    }
}

impl Buildable for KeySizes {
    type Subject = ();

    fn built(indexes: &Indexes) -> &[((), Self)] {
        &indexes.key_sizes
    }

    fn built_mut(indexes: &mut Indexes) -> &mut Vec<((), Self)> {
        &mut indexes.key_sizes
    }

    fn of_items<'a>((): &(), items: impl Iterator<Item = &'a Item>) -> Self {
        let mut sizes = Self::default();
        items.for_each(|item| sizes.count(item, 1));
        sizes
    }

    fn is_unchanged((): &(), old: &Item, new: &Item) -> bool {
        old.document.size_bytes() == new.document.size_bytes()
    }

    fn add(&mut self, (): &(), item: &Item) {
        self.count(item, 1);
    }

    fn remove(&mut self, (): &(), item: &Item) {
        self.count(item, -1);
    }
}
