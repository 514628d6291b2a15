use itertools::Itertools;

use super::Item;
use crate::schema::{Lifetime, TtlPolicy};
use crate::support::snapshot_map::SnapshotMap;

/// A second, and the number of an item.
type Entry = (u64, u64);
type Order = SnapshotMap<Entry, ()>;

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
    pub(crate) fn of<'a>(items: impl Iterator<Item = &'a Item>, ttl: &TtlPolicy) -> Self {
        let (mut inheriting, mut overriding) = (Vec::new(), Vec::new());
        for (inherits, entry) in items.filter_map(|item| place(item, ttl)) {
            if inherits { &mut inheriting } else { &mut overriding }.push(entry);
        }
        Self { inheriting: Order::of_keys(inheriting), overriding: Order::of_keys(overriding) }
    }

    /// Follows one item from one version to the next. `None` is its absence.
    pub(crate) fn update(&mut self, old: Option<&Item>, new: Option<&Item>, ttl: &TtlPolicy) {
        let [old, new] = [old, new].map(|item| place(item?, ttl));
        if let Some((inherits, entry)) = old.filter(|_| old != new) {
            self.half(inherits).remove(&entry);
        }
        if let Some((inherits, entry)) = new.filter(|_| old != new) {
            self.half(inherits).insert(entry, ());
        }
    }

    /// The deadline and the number of each item that has expired by `second`, oldest first.
    pub(crate) fn expired(
        &self,
        ttl: &TtlPolicy,
        second: u64,
    ) -> impl Iterator<Item = Entry> + use<'_> {
        let [left, right] = self.halves(ttl, second).map(|(half, added_secs, end)| {
            half.range(..end).map(move |((base, number), ())| (base + added_secs, *number))
        });
        left.merge(right)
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

    fn half(&mut self, inherits: bool) -> &mut Order {
        if inherits { &mut self.inheriting } else { &mut self.overriding }
    }
}

/// Whether the item follows the default, and its entry in that half.
fn place(item: &Item, ttl: &TtlPolicy) -> Option<(bool, Entry)> {
    let (inherits, added_secs) = match item.lifetime {
        Lifetime::Forever => return None,
        Lifetime::Unset => (true, 0),
        Lifetime::Secs(secs) => (false, secs),
    };
    Some((inherits, (item.lifetime_start(ttl) + u64::from(added_secs), item.number)))
}
