//! The indexes that would help a query, and that its snapshot lacks.

use cosmolite_model::EpkRange;
use cosmolite_sql::{ItemPath, Query, Search, ShapePath, TextPath};

use crate::ops::txn::Call;
use crate::store::View;
use crate::store::index::{Buildable, Columns, SortedIndex, SpatialIndex, TextIndex, VectorIndex};

/// A scope of no more items is scanned, and is no reason to build an index.
const SMALL_SCOPE_ITEMS: usize = 64;
/// How many indexes of one kind a query may have built.
const WANTED_INDEXES_MAX: usize = 6;

#[derive(Default)]
pub(super) struct Wanted {
    sorted: Vec<Columns>,
    texts: Vec<TextPath>,
    shapes: Vec<ShapePath>,
    vectors: Vec<ItemPath>,
}

impl Wanted {
    pub(super) fn by(query: &Query, view: &View) -> Self {
        if view.len_with_expired() <= SMALL_SCOPE_ITEMS {
            return Self::default();
        }
        let (access, group) = (query.access(), view.group());
        let (mut paths, mut texts, mut shapes) =
            (access.predicate.paths(), query.scored_texts(), Vec::new());
        for leaf in access.search().into_iter().flat_map(Search::leaves) {
            match leaf {
                Search::Words(text, _) => texts.push(text.clone()),
                Search::Shapes(path, _) => shapes.push(path.clone()),
                Search::Keys(predicate) => paths.extend(predicate.paths()),
                _ => {}
            }
        }
        // Within one key, an index of the key itself could only count.
        if group.is_one_key() && !query.only_counts() {
            let key = &view.contents.definition.key.schema.paths;
            paths.retain(|path| !key.iter().any(|level| path.is_of_members(level.segments())));
        }
        let paths = paths.into_iter().take(WANTED_INDEXES_MAX);
        let partitions = view.partitions().iter();
        let is_missing = |path: &&ItemPath| {
            partitions.clone().any(|partition| partition.indexes.on_path(group, path).is_none())
        };
        let mut sorted: Vec<_> =
            paths.filter(is_missing).map(|it| Columns::of_path(group, it)).collect();
        sorted
            .extend(lacking::<SortedIndex>(view, Columns::of_order(group, query.reading_order())));
        sorted.extend(view.missing_scan_order());
        Self {
            sorted,
            texts: lacking::<TextIndex>(view, texts),
            shapes: lacking::<SpatialIndex>(view, shapes),
            vectors: lacking::<VectorIndex>(view, query.vector_paths().cloned()),
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        let Self { sorted, texts, shapes, vectors } = self;
        sorted.is_empty() && texts.is_empty() && shapes.is_empty() && vectors.is_empty()
    }

    pub(super) fn build(&self, call: &Call<'_>, keys: &EpkRange) {
        self.sorted.iter().for_each(|it| call.build_index::<SortedIndex>(it, keys));
        self.texts.iter().for_each(|it| call.build_index::<TextIndex>(it, keys));
        self.shapes.iter().for_each(|it| call.build_index::<SpatialIndex>(it, keys));
        self.vectors.iter().for_each(|it| call.build_index::<VectorIndex>(it, keys));
    }
}

/// Of the first few distinct subjects, those that some partition of the view has no index on.
fn lacking<I: Buildable>(
    view: &View,
    subjects: impl IntoIterator<Item = I::Subject>,
) -> Vec<I::Subject> {
    let mut distinct = Vec::new();
    for subject in subjects {
        if distinct.len() < WANTED_INDEXES_MAX && !distinct.contains(&subject) {
            distinct.push(subject);
        }
    }
    distinct.retain(|subject| view.indexes::<I>(subject).is_none());
    distinct
}
