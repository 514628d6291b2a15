//! An index of the values at some paths, for filters, `ORDER BY` and `COUNT`.

use std::ops::Range;
use std::sync::Arc;

use cosmolite_model::Value;
use cosmolite_sql::{Interval, ItemPath, OrderKey};
use smallvec::{SmallVec, smallvec};

use super::key::{Group, IndexKey, KeyWriter};
use super::{Buildable, Indexes};
use crate::store::Item;
use crate::support::snapshot_map::{Entries, SnapshotMap};

/// A key, and the number of an item that has it.
pub(crate) type Entry = (IndexKey, u64);

/// What an index is on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Columns {
    /// The entries are grouped by this many bytes of the item's key hash, which may be none.
    group_bytes: usize,
    /// Each path, with whether it descends. The first never does, and only an index of one path
    /// may lead through arrays.
    paths: Arc<[(ItemPath, bool)]>,
}

/// `group` is one of those that the index is wanted for.
impl Columns {
    /// The index that has the items of each group by number.
    pub(crate) fn none(group: Group) -> Self {
        Self { group_bytes: group.key_bytes, paths: Arc::default() }
    }

    pub(crate) fn of_path(group: Group, path: &ItemPath) -> Self {
        Self { group_bytes: group.key_bytes, paths: [(path.clone(), false)].into() }
    }

    /// The index that gives this order, read backwards if the first key descends.
    pub(crate) fn of_order(group: Group, order: &[OrderKey]) -> Option<Self> {
        let backwards = order.first()?.descending;
        let column =
            |key: &OrderKey| Some((key.stored_path()?.clone(), key.descending != backwards));
        let paths = order.iter().map(column).collect::<Option<_>>()?;
        Some(Self { group_bytes: group.key_bytes, paths })
    }

    pub(super) fn is_of_path(&self, group: Group, path: &ItemPath) -> bool {
        self.group_bytes == group.key_bytes && matches!(&*self.paths, [(only, _)] if only == path)
    }

    pub(crate) fn entry(&self, group: Group, values: &[Value], number: u64) -> Entry {
        let mut key = KeyWriter::in_group(group);
        values.iter().zip(&*self.paths).for_each(|(value, (_, down))| key.push(value, *down));
        (key.finish(), number)
    }

    /// Sets `has_container` if one of the item's keys is an array or an object.
    fn entries(&self, item: &Item, has_container: &mut bool) -> SmallVec<[Entry; 1]> {
        let group = Group::with(&item.key, self.group_bytes);
        let mut key = KeyWriter::in_group(group);
        let Some(((last, descending), others)) = self.paths.split_last() else {
            return smallvec![(key.finish(), item.number)];
        };
        let mut push = |key: &mut KeyWriter, value: Value, descending| {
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
            let whole = std::mem::replace(&mut key, KeyWriter::in_group(group));
            entries.push((whole.finish(), item.number));
        });
        entries
    }
}

#[derive(Clone, Debug)]
pub(crate) struct SortedIndex {
    /// Expired items are here until they are purged.
    entries: SnapshotMap<Entry, ()>,
    /// Some key is or was an array or an object, which the index does not put in order.
    pub(crate) has_had_containers: bool,
}

impl SortedIndex {
    /// The entries of a group whose first column lies in the interval.
    pub(crate) fn bounds(group: Group, interval: &Interval) -> Range<Entry> {
        (IndexKey::of_cut(group, &interval.start), 0)..(IndexKey::of_cut(group, &interval.end), 0)
    }

    pub(crate) fn within(&self, bounds: Range<Entry>) -> Entries<'_, Entry, ()> {
        self.entries.range(bounds)
    }

    /// The entries of a group, in an index with no columns.
    pub(crate) fn group(&self, group: Group) -> Entries<'_, Entry, ()> {
        let key = KeyWriter::in_group(group).finish();
        self.entries.range((key.clone(), 0)..=(key, u64::MAX))
    }
}

impl Buildable for SortedIndex {
    type Subject = Columns;

    fn built(indexes: &Indexes) -> &[(Columns, Self)] {
        &indexes.sorted
    }

    fn built_mut(indexes: &mut Indexes) -> &mut Vec<(Columns, Self)> {
        &mut indexes.sorted
    }

    fn of_items<'a>(columns: &Columns, items: impl Iterator<Item = &'a Item>) -> Self {
        let mut has_had_containers = false;
        let entries = items.flat_map(|item| columns.entries(item, &mut has_had_containers));
        let entries = SnapshotMap::of_keys(entries.collect());
        Self { entries, has_had_containers }
    }

    fn is_unchanged(columns: &Columns, old: &Item, new: &Item) -> bool {
        let (old, new) = (old.document.view(), new.document.view());
        columns.paths.iter().all(|(path, _)| path.is_unchanged(old, new))
    }

    fn add(&mut self, columns: &Columns, item: &Item) {
        for entry in columns.entries(item, &mut self.has_had_containers) {
            self.entries.insert(entry, ());
        }
    }

    fn remove(&mut self, columns: &Columns, item: &Item) {
        for entry in columns.entries(item, &mut self.has_had_containers) {
            self.entries.remove(&entry);
        }
    }
}

#[cfg(test)]
mod tests {
    use cosmolite_model::{Document, Etag};

    use super::*;
    use crate::ItemState;
    use crate::schema::Definition;

    #[test]
    fn a_write_touches_only_the_indexes_whose_values_it_changes() {
        let container = serde_json::json!({ "partitionKey": { "paths": ["/id"] } });
        let schema = Definition::parse(&container, None, false).unwrap().key.schema;
        let [old, new] = [1, 2].map(|moves| {
            let text = format!(r#"{{"id":"a","stays":[{{}}],"moves":{moves}}}"#);
            let (etag, document) = (Etag { nonce: 0, ts: 0 }, Document::from_stored(&text));
            Item::load(ItemState { number: 1, lsn: moves, etag, document }, &schema)
        });
        let mut before = Indexes::default();
        for name in ["stays", "moves"] {
            let columns = Columns::of_path(Group::ALL, &ItemPath::of_members(&[name.into()]));
            before.add(columns.clone(), SortedIndex::of_items(&columns, [&old].into_iter()), 1);
        }
        let mut after = before.clone();
        after.update(Some(&old), Some(&new));
        let copied = |at: usize| {
            after.sorted[at].1.entries.unshared_with(&before.sorted[at].1.entries).count()
        };
        assert_eq!([copied(0), copied(1)], [0, 1]);
    }
}
