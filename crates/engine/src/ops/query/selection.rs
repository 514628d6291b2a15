//! Combines the indexes of one partition into the numbers of the items that a filter may match.

use std::cell::Cell;

use cosmolite_sql::{Access, ItemPath, KeySet, Predicate, Search, Term};

use crate::store::index::{Group, SortedIndex, SpatialIndex, TextIndex};
use crate::store::{Partition, View};
use crate::support::postings::Postings;
use crate::support::snapshot_map::Entries;

/// About how many index entries can be sorted in the time that it takes to test one document.
const ENTRIES_PER_DOCUMENT: usize = 16;
/// A union asks each of its lists for every number, so more lists than this are sorted together.
const UNION_LISTS_MAX: usize = 16;
/// An intersection cannot be interrupted between two numbers, so it leaves out any further lists.
const INTERSECTION_LISTS_MAX: usize = 32;
/// However small the scope, planning may look at this many shapes and words.
const PLANNING_STEPS_MIN: usize = 100_000;

/// Some items, whose numbers have been counted but not yet read.
pub(super) struct Selection<'a> {
    /// There are no more than this.
    pub(super) len: usize,
    /// How many entries must be sorted before the first number is known.
    pub(super) unsorted: usize,
    /// How many lists it reads side by side.
    lists: usize,
    /// No condition was left for the query to test.
    pub(super) is_whole: bool,
    open: Box<dyn FnOnce() -> Postings<'a> + 'a>,
}

impl<'a> Selection<'a> {
    pub(super) fn open(self) -> Postings<'a> {
        (self.open)()
    }

    fn new(len: usize, unsorted: usize, open: impl FnOnce() -> Postings<'a> + 'a) -> Self {
        Self { len, unsorted, lists: 1, is_whole: true, open: Box::new(open) }
    }

    /// Entries that all have one key, and so come by number.
    pub(super) fn of_one_key<K: Ord + Clone, V: Clone>(entries: Entries<'a, (K, u64), V>) -> Self {
        Self::new(entries.len(), 0, || Postings::of_entries(entries, |(_, number)| *number))
    }

    /// A part that is `None` holds for any item. One that would cost more to read than the
    /// documents that it rules out is left out too.
    pub(super) fn all(parts: impl IntoIterator<Item = Option<Self>>) -> Option<Self> {
        let mut is_whole = true;
        let parts =
            parts.into_iter().inspect(|it| is_whole &= it.as_ref().is_some_and(|it| it.is_whole));
        let mut parts: Vec<_> = parts.flatten().collect();
        parts.sort_by_key(|part| part.len);
        let (len, count) = (parts.first()?.len, parts.len());
        let (mut unsorted, mut lists) = (0, 0);
        parts.retain(|part| {
            let pays = lists == 0
                || (unsorted + part.unsorted
                    <= len.saturating_mul(ENTRIES_PER_DOCUMENT).max(unsorted)
                    && lists + part.lists <= INTERSECTION_LISTS_MAX);
            if pays {
                (unsorted, lists) = (unsorted + part.unsorted, lists + part.lists);
            }
            pays
        });
        is_whole &= parts.len() == count;
        let open = || Postings::intersection(parts.into_iter().map(Self::open).collect());
        Some(Self { is_whole, lists, ..Self::new(len, unsorted, open) })
    }

    fn any(parts: Vec<Self>) -> Self {
        let parts = match <[Self; 1]>::try_from(parts) {
            Ok([only]) => return only,
            Err(parts) => parts,
        };
        let sum = |of: fn(&Self) -> usize| parts.iter().map(of).sum::<usize>();
        let (len, unsorted, lists) = (sum(|it| it.len), sum(|it| it.unsorted), sum(|it| it.lists));
        let is_few = lists <= UNION_LISTS_MAX;
        let (unsorted, lists) =
            if is_few { (unsorted, lists.max(1)) } else { (unsorted.max(len), 1) };
        let is_whole = parts.iter().all(|part| part.is_whole);
        let open = move || match parts.into_iter().map(Self::open) {
            opened if is_few => Postings::union(opened.collect()),
            opened => Postings::of_unsorted(opened.flatten().collect()),
        };
        Self { is_whole, lists, ..Self::new(len, unsorted, open) }
    }
}

/// Each method gives `None` if no index that exists narrows the items down at a fair price.
pub(super) struct Planner<'a> {
    view: &'a View,
    partition: &'a Partition,
    group: Group,
    /// How many items of the scope the partition has.
    pub(super) in_scope: usize,
    unsorted_max: usize,
    /// Planning cannot be interrupted, so it may look at only this many more shapes and words.
    steps_left: Cell<usize>,
}

impl<'a> Planner<'a> {
    /// The page will read about `wanted` matching documents.
    pub(super) fn new(view: &'a View, partition: &'a Partition, wanted: usize) -> Self {
        let in_scope = view.len_in(partition);
        // Past this, finding a page by a scan is quicker than sorting all matches again for it.
        // Either then takes about `in_scope` steps over all pages, so paging stays linear.
        let unsorted_max = wanted.saturating_mul(in_scope * ENTRIES_PER_DOCUMENT).isqrt();
        let unsorted_max = unsorted_max.min(in_scope * ENTRIES_PER_DOCUMENT);
        let steps_left = Cell::new(PLANNING_STEPS_MIN + in_scope * ENTRIES_PER_DOCUMENT);
        Self { view, partition, group: view.group(), in_scope, unsorted_max, steps_left }
    }

    pub(super) fn matches(
        &self,
        predicate: &Predicate,
        search: Option<&Search>,
    ) -> Option<Selection<'a>> {
        match search.and_then(|search| self.search(search)) {
            Some(found) => Selection::all([Some(found), self.predicate(predicate), self.scope()]),
            None => self.predicate(predicate),
        }
    }

    /// Exactly the items of the scope, less some that cannot match `among`. `None` means all that
    /// the partition has.
    pub(super) fn scope_among(&self, among: Option<&Access>) -> Option<Postings<'a>> {
        let matches = among.and_then(|it| self.matches(&it.predicate, it.search()));
        let parts = Vec::from_iter(matches.into_iter().chain(self.scope()).map(Selection::open));
        (!parts.is_empty()).then(|| Postings::intersection(parts))
    }

    fn scope(&self) -> Option<Selection<'a>> {
        let Self { view, partition, in_scope, .. } = *self;
        let unsorted = if self.group == Group::ALL { in_scope } else { 0 };
        let open = move || view.numbers_in(partition);
        (in_scope < partition.by_number.len()).then(|| Selection::new(in_scope, unsorted, open))
    }

    pub(super) fn predicate(&self, predicate: &Predicate) -> Option<Selection<'a>> {
        match predicate {
            Predicate::Lookup(path, keys) => self.affordable(self.lookup(path, keys)?),
            Predicate::All(parts) => Selection::all(parts.iter().map(|it| self.predicate(it))),
            Predicate::Any(parts) => self.any(parts.iter().map(|it| self.predicate(it))),
        }
    }

    fn search(&self, search: &Search) -> Option<Selection<'a>> {
        let indexes = &self.partition.indexes;
        match search {
            Search::Words(text, term) => self.term(indexes.get(text)?, term),
            Search::Shapes(shapes, bounds) => {
                let count_max = self.unsorted_max.min(self.steps_left.get());
                let found = indexes.get::<SpatialIndex>(shapes)?.meeting(bounds, count_max);
                self.take_steps(found.as_ref().map_or(count_max, Vec::len))?;
                found.map(|it| Selection::new(it.len(), 0, || Postings::of_unsorted(it)))
            }
            Search::Keys(predicate) => self.predicate(predicate),
            Search::All(parts) => Selection::all(parts.iter().map(|it| self.search(it))),
            Search::Any(parts) => self.any(parts.iter().map(|it| self.search(it))),
            _ => None,
        }
    }

    /// The items that have every word of the term, wherever the words stand, and perhaps others.
    pub(super) fn term(&self, index: &'a TextIndex, term: &Term) -> Option<Selection<'a>> {
        self.take_steps(index.steps_to_find(term))?;
        let of_word =
            |stems: Vec<_>| self.any(stems.into_iter().map(|it| Some(Selection::of_one_key(it))));
        match index.postings_of(term) {
            // A term of nothing but stop words occurs nowhere.
            words if words.is_empty() => Some(Selection::any(Vec::new())),
            words => Selection::all(words.into_iter().map(of_word)),
        }
    }

    fn take_steps(&self, steps: usize) -> Option<()> {
        self.steps_left.get().checked_sub(steps).map(|left| self.steps_left.set(left))
    }

    /// Its length counts an item once for each of its keys.
    fn lookup(&self, path: &ItemPath, keys: &KeySet) -> Option<Selection<'a>> {
        let index = self.partition.indexes.on_path(self.group, path)?;
        let stretches = keys.intervals().iter().map(|interval| {
            let entries = index.within(SortedIndex::bounds(self.group, interval));
            match interval.as_point() {
                Some(_) => Selection::of_one_key(entries),
                None => Selection::new(entries.len(), entries.len(), || {
                    Postings::of_unsorted(entries.map(|((_, number), ())| *number).collect())
                }),
            }
        });
        Some(Selection::any(stretches.collect()))
    }

    fn any(&self, parts: impl Iterator<Item = Option<Selection<'a>>>) -> Option<Selection<'a>> {
        self.affordable(Selection::any(parts.collect::<Option<_>>()?))
    }

    fn affordable(&self, selection: Selection<'a>) -> Option<Selection<'a>> {
        (selection.unsorted <= self.unsorted_max).then_some(selection)
    }
}
