//! The vectors at one path, parsed once and kept for later queries.

use std::sync::Arc;

use cosmolite_sql::{ItemPath, Vector};

use super::{Buildable, Indexes, add_within};
use crate::store::Item;
use crate::support::snapshot_map::SnapshotMap;

/// Each takes four bytes for every number, so a new one past this many displaces the oldest.
pub(crate) const VECTOR_COLUMNS_MAX: usize = 8;

#[derive(Clone, Debug)]
pub(crate) struct VectorColumn {
    pub(super) path: ItemPath,
    /// By the number of the item. One with no vector at the path has no entry.
    vectors: SnapshotMap<u64, Arc<Vector>>,
}

impl VectorColumn {
    pub(crate) fn get(&self, number: u64) -> Option<&Vector> {
        self.vectors.get(&number).map(|vector| &**vector)
    }
}

impl Buildable for VectorColumn {
    type Subject = ItemPath;

    fn is_among(indexes: &Indexes, path: &ItemPath) -> bool {
        indexes.vectors_at(path).is_some()
    }

    fn of_items<'a>(path: &ItemPath, items: impl Iterator<Item = &'a Arc<Item>>) -> Self {
        let vectors = items.filter_map(|item| entry(path, item));
        Self { path: path.clone(), vectors: vectors.collect() }
    }

    fn update(&mut self, old: Option<&Arc<Item>>, new: Option<&Arc<Item>>) {
        if let Some(old) = old {
            self.vectors.remove(&old.number);
        }
        if let Some((number, vector)) = new.and_then(|new| entry(&self.path, new)) {
            self.vectors.insert(number, vector);
        }
    }

    fn add_to(self, indexes: &mut Indexes) {
        add_within(&mut indexes.vectors, self, VECTOR_COLUMNS_MAX);
    }
}

fn entry(path: &ItemPath, item: &Item) -> Option<(u64, Arc<Vector>)> {
    let vector = Vector::from_text(path.find(item.document.view())?)?;
    Some((item.number, Arc::new(vector)))
}
