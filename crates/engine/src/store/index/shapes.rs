//! An index of the shapes at one path, by the boxes around them.

use std::ops::ControlFlow;

use cosmolite_sql::{Bounds, ShapePath};

use super::{Buildable, Indexes};
use crate::store::Item;
use crate::support::rtree::RTree;

#[derive(Clone, Debug)]
pub(crate) struct SpatialIndex(RTree);

impl SpatialIndex {
    /// The items whose boxes meet this one, in no order. `None` if there are more than `count_max`.
    pub(crate) fn meeting(&self, bounds: &Bounds, count_max: usize) -> Option<Vec<u64>> {
        let mut found = Vec::new();
        let search = self.0.search(bounds, &mut |number| {
            found.push(number);
            if found.len() > count_max { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        search.is_continue().then_some(found)
    }
}

impl Buildable for SpatialIndex {
    type Subject = ShapePath;

    fn built(indexes: &Indexes) -> &[(ShapePath, Self)] {
        &indexes.shapes
    }

    fn built_mut(indexes: &mut Indexes) -> &mut Vec<(ShapePath, Self)> {
        &mut indexes.shapes
    }

    fn of_items<'a>(shapes: &ShapePath, items: impl Iterator<Item = &'a Item>) -> Self {
        let boxed = |item: &Item| Some((shapes.bounds_in(item.document.view())?, item.number));
        Self(RTree::of(items.filter_map(boxed)))
    }

    fn is_unchanged(shapes: &ShapePath, old: &Item, new: &Item) -> bool {
        shapes.path.is_unchanged(old.document.view(), new.document.view())
    }

    fn add(&mut self, shapes: &ShapePath, item: &Item) {
        if let Some(bounds) = shapes.bounds_in(item.document.view()) {
            self.0.insert(bounds, item.number);
        }
    }

    fn remove(&mut self, shapes: &ShapePath, item: &Item) {
        if let Some(bounds) = shapes.bounds_in(item.document.view()) {
            self.0.remove(&bounds, item.number);
        }
    }
}
