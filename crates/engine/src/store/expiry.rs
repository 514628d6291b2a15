use std::iter;
use std::sync::Arc;

use super::Item;
use crate::schema::{Lifetime, TtlPolicy};
use crate::support::snapshot_map::SnapshotMap;

/// A second, and the number of an item.
type Entry = (u64, u64);
type Order = SnapshotMap<Entry, Arc<Item>>;

/// The items of a physical partition in the order in which they expire.
///
/// Neither half depends on `defaultTtl`, so changing that sorts nothing, and finding the expired
/// items takes time in their number rather than in the size of the container.
#[derive(Clone, Debug, Default)]
pub(crate) struct ExpiryOrder {
    /// Items that follow the container's default, by the time of their last write.
    inheriting: Order,
    /// Items with a `ttl` of their own, by their deadline.
    overriding: Order,
}

impl ExpiryOrder {
    pub(crate) fn of<'a>(items: impl Iterator<Item = &'a Arc<Item>>, ttl: &TtlPolicy) -> Self {
        let mut order = Self::default();
        items.for_each(|item| order.add(item, ttl));
        order
    }

    pub(crate) fn add(&mut self, item: &Arc<Item>, ttl: &TtlPolicy) {
        if let Some((half, entry)) = self.place(item, ttl) {
            half.insert(entry, Arc::clone(item));
        }
    }

    pub(crate) fn remove(&mut self, item: &Item, ttl: &TtlPolicy) {
        if let Some((half, entry)) = self.place(item, ttl) {
            half.remove(&entry);
        }
    }

    /// Each item that has expired by `second`, after its deadline, oldest first.
    pub(crate) fn expired(
        &self,
        ttl: &TtlPolicy,
        second: u64,
    ) -> impl Iterator<Item = (u64, &Arc<Item>)> + use<'_> {
        let [mut left, mut right] = self.halves(ttl, second).map(|(half, added_secs, end)| {
            half.range(..end)
                .map(move |((base, number), item)| ((base + added_secs, *number), item))
                .peekable()
        });
        let merged = iter::from_fn(move || match (left.peek(), right.peek()) {
            (Some((from_left, _)), Some((from_right, _))) if from_right < from_left => right.next(),
            (Some(_), _) => left.next(),
            (None, _) => right.next(),
        });
        merged.map(|((deadline, _), item)| (deadline, item))
    }

    pub(crate) fn count_expired(&self, ttl: &TtlPolicy, second: u64) -> usize {
        self.halves(ttl, second).into_iter().map(|(half, _, end)| half.range(..end).len()).sum()
    }

    /// Each half, what to add to its times to get deadlines, and where its expired entries end.
    fn halves(&self, ttl: &TtlPolicy, second: u64) -> [(&Order, u64, Entry); 2] {
        let default_secs =
            if let Lifetime::Secs(secs) = ttl.default { Some(secs.into()) } else { None };
        [(&self.inheriting, default_secs), (&self.overriding, ttl.is_on().then_some(0))].map(
            |(half, added_secs)| {
                let end = added_secs.map_or(0, |secs| (second + 1).saturating_sub(secs));
                (half, added_secs.unwrap_or(0), (end, 0))
            },
        )
    }

    fn place(&mut self, item: &Item, ttl: &TtlPolicy) -> Option<(&mut Order, Entry)> {
        let (half, added_secs) = match item.lifetime {
            Lifetime::Forever => return None,
            Lifetime::Unset => (&mut self.inheriting, 0),
            Lifetime::Secs(secs) => (&mut self.overriding, secs),
        };
        Some((half, (item.lifetime_start(ttl) + u64::from(added_secs), item.number)))
    }
}
