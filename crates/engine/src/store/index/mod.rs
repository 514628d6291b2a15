//! The indexes that exist in memory.
//!
//! The service indexes every path at every write. Here an index is built when a query first wants
//! it, and only then does commit start to maintain it. Indexes change how fast a query runs and
//! nothing else: rows, continuations and charges are the same without them.

mod build;
mod key;
mod vectors;

use std::ops::Range;
use std::sync::Arc;

use cosmolite_model::Value;
use cosmolite_sql::{Interval, ItemPath, OrderKey};
use smallvec::{SmallVec, smallvec};

pub(crate) use self::build::build;
use self::build::{Buildable, Items};
use self::key::IndexKey;
pub(crate) use self::vectors::{VECTOR_COLUMNS_MAX, VectorColumn};
use super::{Item, SnapshotMap};

/// Each costs memory and slows writes, so a new one past this many displaces the oldest.
const INDEXES_MAX: usize = 32;

/// A key, and the number of an item that has it.
pub(crate) type Entry = (IndexKey, u64);

/// What an index is on: paths, each with whether it descends. The first never does, and only an
/// index of one path may lead through arrays.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Columns(Arc<[(ItemPath, bool)]>);

impl Columns {
    pub(crate) fn of_path(path: &ItemPath) -> Self {
        Self([(path.clone(), false)].into())
    }

    /// The index that gives this order, read backwards if the first key descends.
    pub(crate) fn of_order(order: &[OrderKey]) -> Option<Self> {
        let backwards = order.first()?.descending;
        let column =
            |key: &OrderKey| Some((key.stored_path()?.clone(), key.descending != backwards));
        order.iter().map(column).collect::<Option<_>>().map(Self)
    }

    pub(crate) fn entry(&self, values: &[Value], number: u64) -> Entry {
        let mut key = IndexKey::default();
        values.iter().zip(&*self.0).for_each(|(value, (_, down))| key.push(value, *down));
        (key, number)
    }

    fn entries(&self, item: &Item) -> SmallVec<[Entry; 1]> {
        let mut entries = smallvec![];
        let mut key = IndexKey::default();
        for (column, (path, descending)) in self.0.iter().enumerate() {
            path.for_each_key(item.document.view(), &mut |value| {
                key.push(&value, *descending);
                if column + 1 == self.0.len() {
                    entries.push((std::mem::take(&mut key), item.number));
                }
            });
        }
        entries
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Index {
    pub(crate) columns: Columns,
    /// Expired items are here until they are purged.
    pub(crate) entries: SnapshotMap<Entry, Arc<Item>>,
}

impl Index {
    /// The entries whose first column lies in the interval.
    pub(crate) fn bounds(interval: &Interval) -> Range<Entry> {
        (IndexKey::of_cut(&interval.start), 0)..(IndexKey::of_cut(&interval.end), 0)
    }
}

impl Buildable for Index {
    type Subject = Columns;

    fn is_among(indexes: &Indexes, columns: &Columns) -> bool {
        indexes.get(columns).is_some()
    }

    fn of_items(columns: &Columns, items: &Items) -> Self {
        let mut entries = Vec::with_capacity(items.len());
        for (_, item) in items.iter() {
            entries
                .extend(columns.entries(item).into_iter().map(|entry| (entry, Arc::clone(item))));
        }
        entries.sort_unstable_by(|(left, _), (right, _)| left.cmp(right));
        Self { columns: columns.clone(), entries: entries.into_iter().collect() }
    }

    fn update(&mut self, old: Option<&Arc<Item>>, new: Option<&Arc<Item>>) {
        let entries = |item: Option<&Arc<Item>>| item.map(|it| self.columns.entries(it));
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

    fn add_to(self, indexes: &mut Indexes) -> Option<Self> {
        add_within(&mut indexes.sorted, self, INDEXES_MAX)
    }
}

/// The indexes of one container, oldest first.
#[derive(Clone, Debug, Default)]
pub(crate) struct Indexes {
    sorted: Vec<Index>,
    vectors: Vec<VectorColumn>,
}

impl Indexes {
    pub(crate) fn get(&self, columns: &Columns) -> Option<&Index> {
        self.sorted.iter().find(|index| index.columns == *columns)
    }

    pub(crate) fn on_path(&self, path: &ItemPath) -> Option<&Index> {
        self.sorted.iter().find(|index| matches!(&*index.columns.0, [(only, _)] if only == path))
    }

    pub(crate) fn vectors_at(&self, path: &ItemPath) -> Option<&VectorColumn> {
        self.vectors.iter().find(|column| column.path == *path)
    }

    /// Follows one item from one version to the next. `None` is its absence.
    pub(crate) fn update(&mut self, old: Option<&Arc<Item>>, new: Option<&Arc<Item>>) {
        self.sorted.iter_mut().for_each(|index| index.update(old, new));
        self.vectors.iter_mut().for_each(|column| column.update(old, new));
    }
}

/// Gives back the oldest if there are then too many.
fn add_within<I>(indexes: &mut Vec<I>, index: I, count_max: usize) -> Option<I> {
    indexes.push(index);
    (indexes.len() > count_max).then(|| indexes.remove(0))
}
