//! Finds the documents that a query may match, by the cheapest way that a snapshot offers.

use std::ops::Range;
use std::sync::Arc;

use cosmolite_sql::{
    ItemPath, KeySet, OrderKey, Position, Predicate, Query, QueryError, Row, Rows, Source, Vector,
};

use crate::ops::txn::allowance::Allowance;
use crate::store::index::{Columns, Entry, Index, VECTOR_COLUMNS_MAX};
use crate::store::{Item, View, fetched_ahead};

/// A scope of no more items is scanned, and is no reason to build an index.
const SMALL_SCOPE_ITEMS: usize = 64;
/// How many indexes one query may have built.
const WANTED_INDEXES_MAX: usize = 6;
/// About how many index entries can be sorted in the time that it takes to test one document.
const ENTRIES_PER_DOCUMENT: usize = 16;
const ENTRIES_PER_CHECK: usize = 1024;

/// The indexes that would help the query, and that the snapshot lacks.
pub(super) fn missing_indexes(query: &Query, view: &View) -> Vec<Columns> {
    if view.len_with_expired() <= SMALL_SCOPE_ITEMS {
        return Vec::new();
    }
    let indexes = &view.contents.indexes;
    let order = Columns::of_order(query.reading_order());
    let mut missing = Vec::from_iter(order.filter(|columns| indexes.get(columns).is_none()));
    let paths = query.access().predicate.paths().into_iter().take(WANTED_INDEXES_MAX);
    missing.extend(paths.filter(|path| indexes.on_path(path).is_none()).map(Columns::of_path));
    missing
}

/// Likewise, the paths whose vectors it would help to have parsed.
pub(super) fn missing_vectors<'q>(query: &'q Query, view: &View) -> Vec<&'q ItemPath> {
    let is_missing = |path: &&ItemPath| {
        view.contents.indexes.vectors_at(path).is_none()
            && view.len_with_expired() > SMALL_SCOPE_ITEMS
    };
    query.vector_paths().take(VECTOR_COLUMNS_MAX).filter(is_missing).collect()
}

pub(super) struct ViewSource<'a> {
    pub(super) view: &'a View,
    pub(super) allowance: &'a Allowance,
    /// About how many matching documents the page will read.
    pub(super) wanted: usize,
}

/// Stretches of indexes that between them hold every document for which a predicate holds.
#[derive(Default)]
struct Candidates<'a> {
    stretches: Vec<(&'a Index, Range<Entry>)>,
    entries: usize,
    /// It is one key of one index, whose entries are in the order of their numbers.
    is_one_key: bool,
}

impl<'a> Candidates<'a> {
    fn of_keys(index: &'a Index, keys: &KeySet) -> Self {
        let stretches: Vec<_> =
            keys.intervals().iter().map(|it| (index, Index::bounds(it))).collect();
        let count =
            |(_, bounds): &(_, Range<Entry>)| index.entries.range(&bounds.start..&bounds.end).len();
        Self {
            entries: stretches.iter().map(count).sum(),
            is_one_key: matches!(keys.intervals(), [only] if only.as_point().is_some()),
            stretches,
        }
    }

    fn union(mut self, other: Self) -> Self {
        self.stretches.extend(other.stretches);
        Self { entries: self.entries + other.entries, is_one_key: false, ..self }
    }

    fn into_entries(self) -> impl DoubleEndedIterator<Item = &'a (Entry, Arc<Item>)> {
        self.stretches.into_iter().flat_map(|(index, bounds)| index.entries.range(bounds))
    }

    fn into_items(self) -> impl DoubleEndedIterator<Item = &'a Arc<Item>> {
        self.into_entries().map(|(_, item)| item)
    }
}

impl<'a> ViewSource<'a> {
    /// The fewest that the existing indexes allow; `None` if they do not narrow the predicate.
    fn candidates(&self, predicate: &Predicate) -> Option<Candidates<'a>> {
        match predicate {
            Predicate::Lookup(path, keys) => {
                Some(Candidates::of_keys(self.view.contents.indexes.on_path(path)?, keys))
            }
            Predicate::All(parts) => {
                parts.iter().filter_map(|part| self.candidates(part)).min_by_key(|it| it.entries)
            }
            Predicate::Any(parts) => parts.iter().try_fold(Candidates::default(), |all, part| {
                Some(all.union(self.candidates(part)?))
            }),
        }
    }

    /// Whether to sort all `matches` for each page, or to look for a page of them among `total`
    /// items that are in order already. Where the two cost the same, either takes about `total`
    /// steps over all pages, so paging stays linear.
    fn prefers_sorting(&self, matches: usize, total: usize) -> bool {
        matches.saturating_mul(matches) <= self.wanted.saturating_mul(total)
    }

    /// Hides what the view does not show, and watches the time while it passes over that.
    fn shown(
        &'a self,
        items: impl Iterator<Item = &'a Arc<Item>> + 'a,
    ) -> impl Iterator<Item = Result<Row<'a>, QueryError>> + 'a {
        (1..).zip(fetched_ahead(items)).filter_map(|(seen, item): (usize, _)| {
            if seen % ENTRIES_PER_CHECK == 0 && self.allowance.is_spent() {
                return Some(Err(QueryError::Stopped));
            }
            self.view
                .shows(item)
                .then_some(Ok(Row { number: item.number, document: &item.document }))
        })
    }

    fn by_number(&'a self, mut candidates: Candidates<'a>, first: u64) -> Rows<'a> {
        if candidates.is_one_key {
            candidates.stretches[0].1.start.1 = first;
            return Box::new(self.shown(candidates.into_items()));
        }
        let mut found = Vec::with_capacity(candidates.entries);
        for (seen, ((_, number), item)) in (1..).zip(candidates.into_entries()) {
            if seen % ENTRIES_PER_CHECK == 0 && self.allowance.is_spent() {
                return Box::new(std::iter::once(Err(QueryError::Stopped)));
            }
            found.extend((*number >= first).then_some((*number, item)));
        }
        found.sort_unstable_by_key(|(number, _)| *number);
        found.dedup_by_key(|(number, _)| *number);
        Box::new(self.shown(found.into_iter().map(|(_, item)| item)))
    }

    fn count_shown(
        &'a self,
        items: impl Iterator<Item = &'a Arc<Item>> + 'a,
    ) -> Result<u64, QueryError> {
        self.shown(items).try_fold(0, |count, row| row.map(|_| count + 1))
    }
}

impl Source for ViewSource<'_> {
    fn rows<'a>(&'a self, predicate: &Predicate, first_number: u64) -> Rows<'a> {
        let in_scope = self.view.len_with_expired();
        let pays = |found: &Candidates<'_>| {
            found.entries < in_scope
                && (found.is_one_key
                    || self.prefers_sorting(found.entries, in_scope * ENTRIES_PER_DOCUMENT))
        };
        match self.candidates(predicate).filter(pays) {
            Some(candidates) => self.by_number(candidates, first_number),
            None => Box::new(self.shown(self.view.candidates(first_number))),
        }
    }

    fn sorted_rows<'a>(
        &'a self,
        predicate: &Predicate,
        order: &[OrderKey],
        from: Option<&Position>,
    ) -> Option<Rows<'a>> {
        let index = self.view.contents.indexes.get(&Columns::of_order(order)?)?;
        let keys = predicate.keys_at(order[0].stored_path()?).unwrap_or_else(KeySet::all);
        let mut walk = Candidates::of_keys(index, &keys);
        let matches = self.candidates(predicate).map_or(usize::MAX, |found| found.entries);
        if self.prefers_sorting(matches.min(self.view.len_with_expired()), walk.entries / 2) {
            return None;
        }
        let backwards = order[0].descending;
        if let Some(Position { keys, number }) = from {
            let from = index.columns.entry(keys, number.saturating_add(backwards.into()));
            for (_, Range { start, end }) in &mut walk.stretches {
                match backwards {
                    true if from < *end => end.clone_from(&from),
                    false if from > *start => start.clone_from(&from),
                    _ => {}
                }
            }
        }
        let items = walk.into_items();
        Some(if backwards {
            Box::new(self.shown(items.rev()))
        } else {
            Box::new(self.shown(items))
        })
    }

    fn vector(&self, path: &ItemPath, number: u64) -> Option<&Vector> {
        self.view.contents.indexes.vectors_at(path)?.get(number)
    }

    fn count(&self, predicate: &Predicate) -> Option<Result<u64, QueryError>> {
        let view = self.view;
        let none_expired = view.contents.count_expired(view.now) == 0;
        match predicate {
            _ if *predicate == Predicate::EVERYTHING => Some(match none_expired {
                true => Ok(view.len_with_expired() as u64),
                false => self.count_shown(view.candidates(0)),
            }),
            Predicate::Lookup(path, _) => {
                let found = self.candidates(predicate)?;
                // Through an array, an item has an entry for each of its keys.
                let each_once = found.is_one_key || path.is_single_valued();
                let shows_all =
                    none_expired && view.len_with_expired() == view.contents.by_number.len();
                let pays = found.entries <= view.len_with_expired() * ENTRIES_PER_DOCUMENT;
                (each_once && pays).then(|| match shows_all {
                    true => Ok(found.entries as u64),
                    false => self.count_shown(found.into_items()),
                })
            }
            _ => None,
        }
    }
}
