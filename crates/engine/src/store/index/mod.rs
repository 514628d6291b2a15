//! The indexes that exist in memory.
//!
//! The service indexes every path at every write. Here an index is built when a query first wants
//! it, and only then does commit start to maintain it. Indexes change how fast a query runs and
//! nothing else: rows, continuations and charges are the same without them.
//!
//! An index names its items by number, so a write that leaves its values alone leaves it alone.

mod key;
mod key_sizes;
mod shapes;
mod sorted;
mod text;
mod vectors;

use cosmolite_sql::{ItemPath, ShapePath, TextPath};

pub(crate) use self::key::Group;
pub(crate) use self::key_sizes::KeySizes;
pub(crate) use self::shapes::SpatialIndex;
pub(crate) use self::sorted::{Columns, SortedIndex};
pub(crate) use self::text::{StemPostings, TextIndex};
pub(crate) use self::vectors::VectorIndex;
use super::Item;

/// Each index costs memory and slows writes. A partition keeps this many of one kind, or fewer if
/// they would have over [`ENTRIES_MAX`] entries, though never fewer than [`INDEXES_MIN`].
const INDEXES_MAX: usize = 256;
const INDEXES_MIN: usize = 32;
const ENTRIES_MAX: usize = 64_000_000;

/// A kind of index.
pub(crate) trait Buildable: Sized {
    /// What an index of this kind is on.
    type Subject: Clone + PartialEq;

    fn built(indexes: &Indexes) -> &[(Self::Subject, Self)];

    fn built_mut(indexes: &mut Indexes) -> &mut Vec<(Self::Subject, Self)>;

    /// The items come by number.
    fn of_items<'a>(subject: &Self::Subject, items: impl Iterator<Item = &'a Item>) -> Self;

    /// Whether two versions of an item surely have the same entries.
    fn is_unchanged(subject: &Self::Subject, old: &Item, new: &Item) -> bool;

    fn add(&mut self, subject: &Self::Subject, item: &Item);

    fn remove(&mut self, subject: &Self::Subject, item: &Item);
}

/// The indexes of one physical partition.
#[derive(Clone, Debug, Default)]
pub(crate) struct Indexes {
    sorted: Vec<(Columns, SortedIndex)>,
    texts: Vec<(TextPath, TextIndex)>,
    shapes: Vec<(ShapePath, SpatialIndex)>,
    vectors: Vec<(ItemPath, VectorIndex)>,
    key_sizes: Vec<((), KeySizes)>,
}

impl Indexes {
    pub(crate) fn get<I: Buildable>(&self, subject: &I::Subject) -> Option<&I> {
        I::built(self).iter().find(|(own, _)| own == subject).map(|(_, index)| index)
    }

    pub(crate) fn on_path(&self, group: Group, path: &ItemPath) -> Option<&SortedIndex> {
        self.sorted.iter().find(|(own, _)| own.is_of_path(group, path)).map(|(_, index)| index)
    }

    /// About how many times as long a commit takes with these as with none.
    pub(super) fn upkeep(&self) -> usize {
        1 + (self.sorted.len() + 4 * self.shapes.len() + 4 * self.vectors.len()) / 4
            + 32 * self.texts.len()
    }

    /// When there is no room, the index that makes way is chosen at random. Dropping the oldest
    /// would miss every time for queries that take turns on one path too many.
    pub(super) fn add<I: Buildable>(&mut self, subject: I::Subject, index: I, items: usize) {
        let built = I::built_mut(self);
        if built.len() >= (ENTRIES_MAX / items.max(1)).clamp(INDEXES_MIN, INDEXES_MAX) {
            built.swap_remove(fastrand::usize(..built.len()));
        }
        built.push((subject, index));
    }

    /// Follows one item from one version to the next. `None` is its absence.
    pub(super) fn update(&mut self, old: Option<&Item>, new: Option<&Item>) {
        let Self { sorted, texts, shapes, vectors, key_sizes } = self;
        update_each(sorted, old, new);
        update_each(texts, old, new);
        update_each(shapes, old, new);
        update_each(vectors, old, new);
        update_each(key_sizes, old, new);
    }
}

fn update_each<I: Buildable>(
    built: &mut [(I::Subject, I)],
    old: Option<&Item>,
    new: Option<&Item>,
) {
    for (subject, index) in built {
        if !old.zip(new).is_some_and(|(old, new)| I::is_unchanged(subject, old, new)) {
            old.into_iter().for_each(|old| index.remove(subject, old));
            new.into_iter().for_each(|new| index.add(subject, new));
        }
    }
}

#[cfg(test)]
mod tests {
    use cosmolite_sql::Step;

    use super::*;

    #[test]
    fn paths_that_take_turns_are_seldom_built_again_even_if_they_are_too_many() {
        fastrand::seed(1);
        let builds = |paths: usize| {
            let (mut indexes, mut builds) = (Indexes::default(), 0);
            for turn in 0..10 * paths {
                let path = ItemPath(vec![Step::Index(turn % paths)]);
                if indexes.on_path(Group::ALL, &path).is_none() {
                    let columns = Columns::of_path(Group::ALL, &path);
                    let index = SortedIndex::of_items(&columns, std::iter::empty());
                    indexes.add(columns, index, 100_000);
                    builds += 1;
                }
            }
            builds
        };
        assert_eq!(builds(INDEXES_MAX), INDEXES_MAX);
        assert!((INDEXES_MAX + 2..INDEXES_MAX + 50).contains(&builds(INDEXES_MAX + 1)));
    }
}
