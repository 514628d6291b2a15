//! The indexes that exist in memory.
//!
//! The service indexes every path at every write. Here an index is built when a query first wants
//! it, and only then does commit start to maintain it. Indexes change how fast a query runs and
//! nothing else: rows, continuations and charges are the same without them.

mod key;
mod key_sizes;
mod vectors;

use std::ops::Range;
use std::sync::Arc;

use cosmolite_model::Value;
use cosmolite_sql::{Interval, ItemPath, OrderKey};
use smallvec::{SmallVec, smallvec};

use self::key::IndexKey;
pub(crate) use self::key_sizes::KeySizes;
pub(crate) use self::vectors::{VECTOR_COLUMNS_MAX, VectorColumn};
use super::Item;
use crate::support::snapshot_map::SnapshotMap;

/// Each costs memory and slows writes, so a new one past this many displaces the oldest.
const INDEXES_MAX: usize = 32;

/// A key, and the number of an item that has it.
pub(crate) type Entry = (IndexKey, u64);

/// A kind of index.
pub(crate) trait Buildable: Sized {
    /// What an index of this kind is on.
    type Subject;

    fn is_among(indexes: &Indexes, subject: &Self::Subject) -> bool;

    fn of_items<'a>(subject: &Self::Subject, items: impl Iterator<Item = &'a Arc<Item>>) -> Self;

    /// Follows one item from one version to the next. `None` is its absence.
    fn update(&mut self, old: Option<&Arc<Item>>, new: Option<&Arc<Item>>);

    fn add_to(self, indexes: &mut Indexes);
}

/// What an index is on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Columns {
    /// The entries are grouped by this many bytes of the item's key hash, which may be none.
    group_bytes: usize,
    /// Each path, with whether it descends. The first never does, and only an index of one path
    /// may lead through arrays.
    paths: Arc<[(ItemPath, bool)]>,
}

/// `group` is the [prefix](super::View::prefix) that the index is wanted for.
impl Columns {
    /// The index that has the items of each group by number.
    pub(crate) fn none(group: &[u8]) -> Self {
        Self { group_bytes: group.len(), paths: Arc::default() }
    }

    pub(crate) fn of_path(group: &[u8], path: &ItemPath) -> Self {
        Self { group_bytes: group.len(), paths: [(path.clone(), false)].into() }
    }

    /// The index that gives this order, read backwards if the first key descends.
    pub(crate) fn of_order(group: &[u8], order: &[OrderKey]) -> Option<Self> {
        let backwards = order.first()?.descending;
        let column =
            |key: &OrderKey| Some((key.stored_path()?.clone(), key.descending != backwards));
        let paths = order.iter().map(column).collect::<Option<_>>()?;
        Some(Self { group_bytes: group.len(), paths })
    }

    pub(crate) fn entry(&self, group: &[u8], values: &[Value], number: u64) -> Entry {
        let mut key = IndexKey::in_group(group);
        values.iter().zip(&*self.paths).for_each(|(value, (_, down))| key.push(value, *down));
        (key, number)
    }

    /// Sets `has_container` if one of the item's keys is an array or an object.
    fn entries(&self, item: &Item, has_container: &mut bool) -> SmallVec<[Entry; 1]> {
        let group = &item.key.as_bytes()[..self.group_bytes];
        let mut key = IndexKey::in_group(group);
        let Some(((last, descending), others)) = self.paths.split_last() else {
            return smallvec![(key, item.number)];
        };
        let mut push = |key: &mut IndexKey, value: Value, descending| {
            *has_container |= matches!(value, Value::Array(_) | Value::Object(_));
            key.push(&value, descending);
        };
        for (path, descending) in others {
            path.for_each_key(item.document.view(), &mut |value| {
                push(&mut key, value, *descending);
            });
        }
        let mut entries = smallvec![];
        last.for_each_key(item.document.view(), &mut |value| {
            push(&mut key, value, *descending);
            entries.push((std::mem::replace(&mut key, IndexKey::in_group(group)), item.number));
        });
        entries
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Index {
    pub(crate) columns: Columns,
    /// Expired items are here until they are purged.
    pub(crate) entries: SnapshotMap<Entry, Arc<Item>>,
    /// Some key is or was an array or an object, which the index does not put in order.
    pub(crate) has_had_containers: bool,
}

impl Index {
    /// The entries of a group whose first column lies in the interval.
    pub(crate) fn bounds(group: &[u8], interval: &Interval) -> Range<Entry> {
        (IndexKey::of_cut(group, &interval.start), 0)..(IndexKey::of_cut(group, &interval.end), 0)
    }

    /// The items of a group from number `first` on, in an index with no columns.
    pub(super) fn group(
        &self,
        group: &[u8],
        first: u64,
    ) -> impl Iterator<Item = (u64, &Arc<Item>)> + use<'_> {
        let key = IndexKey::in_group(group);
        let entries = self.entries.range((key.clone(), first)..=(key, u64::MAX));
        entries.map(|((_, number), item)| (*number, item))
    }
}

impl Buildable for Index {
    type Subject = Columns;

    fn is_among(indexes: &Indexes, columns: &Columns) -> bool {
        indexes.get(columns).is_some()
    }

    fn of_items<'a>(columns: &Columns, items: impl Iterator<Item = &'a Arc<Item>>) -> Self {
        let (mut entries, mut has_had_containers) =
            (Vec::with_capacity(items.size_hint().0), false);
        for item in items {
            let own = columns.entries(item, &mut has_had_containers);
            entries.extend(own.into_iter().map(|entry| (entry, Arc::clone(item))));
        }
        entries.sort_unstable_by(|(left, _), (right, _)| left.cmp(right));
        Self {
            columns: columns.clone(),
            entries: entries.into_iter().collect(),
            has_had_containers,
        }
    }

    fn update(&mut self, old: Option<&Arc<Item>>, new: Option<&Arc<Item>>) {
        let mut entries = |item: Option<&Arc<Item>>| {
            item.map(|it| self.columns.entries(it, &mut self.has_had_containers))
        };
        let (stale, fresh) = (entries(old), entries(new));
        if stale != fresh {
            for entry in stale.into_iter().flatten() {
                self.entries.remove(&entry);
            }
        }
        for (entry, item) in fresh.into_iter().flatten().zip(new.into_iter().cycle()) {
            self.entries.insert(entry, Arc::clone(item));
        }
    }

    fn add_to(self, indexes: &mut Indexes) {
        add_within(&mut indexes.sorted, self, INDEXES_MAX);
    }
}

/// The indexes of one physical partition, oldest first.
#[derive(Clone, Debug, Default)]
pub(crate) struct Indexes {
    sorted: Vec<Index>,
    vectors: Vec<VectorColumn>,
    pub(crate) key_sizes: Option<KeySizes>,
}

impl Indexes {
    pub(crate) fn get(&self, columns: &Columns) -> Option<&Index> {
        self.sorted.iter().find(|index| index.columns == *columns)
    }

    pub(crate) fn on_path(&self, group: &[u8], path: &ItemPath) -> Option<&Index> {
        self.sorted.iter().find(|Index { columns, .. }| {
            columns.group_bytes == group.len()
                && matches!(&*columns.paths, [(only, _)] if only == path)
        })
    }

    pub(crate) fn vectors_at(&self, path: &ItemPath) -> Option<&VectorColumn> {
        self.vectors.iter().find(|column| column.path == *path)
    }

    /// Follows one item from one version to the next. `None` is its absence.
    pub(crate) fn update(&mut self, old: Option<&Arc<Item>>, new: Option<&Arc<Item>>) {
        self.sorted.iter_mut().for_each(|index| index.update(old, new));
        self.vectors.iter_mut().for_each(|column| column.update(old, new));
        self.key_sizes.iter_mut().for_each(|sizes| sizes.update(old, new));
    }
}

/// Drops the oldest if there are then too many.
fn add_within<I>(indexes: &mut Vec<I>, index: I, count_max: usize) {
    indexes.push(index);
    indexes.drain(..indexes.len().saturating_sub(count_max));
}
