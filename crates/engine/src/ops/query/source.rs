//! Finds the documents that a query may match, by the cheapest way that a snapshot offers.
//!
//! Each physical partition has indexes of its own, so a query costs what its scope holds. Where a
//! scope has several partitions, their rows are merged.

use std::ops::Range;
use std::sync::Arc;

use cosmolite_sql::{
    ItemPath, KeySet, OrderKey, Position, Predicate, Query, QueryError, Row, Rows, Source, Vector,
};
use itertools::{Either, Itertools};

use crate::ops::txn::Deadline;
use crate::store::index::{Columns, Entry, Index, Indexes, VECTOR_COLUMNS_MAX};
use crate::store::{Item, Numbered, SharedPartition, View, fetched_ahead, merge_by_number};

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
    let group = view.prefix();
    let order = Columns::of_order(group, query.reading_order());
    let mut missing = Vec::from_iter(order.filter(|columns| any_lacks(view, |it| it.get(columns))));
    let paths = query.access().predicate.paths().into_iter().take(WANTED_INDEXES_MAX);
    let unindexed = paths.filter(|path| any_lacks(view, |it| it.on_path(group, path)));
    missing.extend(
        unindexed.map(|path| Columns::of_path(group, path)).chain(view.missing_scan_order()),
    );
    missing
}

/// The paths whose vectors it would help the query to have parsed.
pub(super) fn missing_vectors<'q>(query: &'q Query, view: &View) -> Vec<&'q ItemPath> {
    let is_missing = |path: &&ItemPath| {
        any_lacks(view, |it| it.vectors_at(path)) && view.len_with_expired() > SMALL_SCOPE_ITEMS
    };
    query.vector_paths().take(VECTOR_COLUMNS_MAX).filter(is_missing).collect()
}

fn any_lacks<'a, T>(view: &'a View, find: impl Fn(&'a Indexes) -> Option<T>) -> bool {
    view.partitions().iter().any(|partition| find(&partition.indexes).is_none())
}

pub(super) struct ViewSource<'a> {
    view: &'a View,
    partitions: &'a [SharedPartition],
    deadline: &'a Deadline,
    /// About how many matching documents the page will read.
    wanted: usize,
}

/// Some stretches of one index, in order.
struct Walk<'a> {
    index: &'a Index,
    stretches: Vec<Range<Entry>>,
}

impl<'a> Walk<'a> {
    fn len(&self) -> usize {
        self.stretches.iter().map(|it| self.index.entries.range(&it.start..&it.end).len()).sum()
    }

    fn into_entries(self) -> impl DoubleEndedIterator<Item = &'a (Entry, Arc<Item>)> {
        self.stretches.into_iter().flat_map(|bounds| self.index.entries.range(bounds))
    }
}

/// Walks that between them pass every document for which a predicate holds.
#[derive(Default)]
struct Candidates<'a> {
    walks: Vec<Walk<'a>>,
    entries: usize,
    /// Each walk is over one key, and so is in the order of the items' numbers.
    is_one_key: bool,
}

impl<'a> Candidates<'a> {
    fn union(mut self, other: Self) -> Self {
        self.walks.extend(other.walks);
        Self { entries: self.entries + other.entries, is_one_key: false, ..self }
    }

    fn into_entries(self) -> impl Iterator<Item = &'a (Entry, Arc<Item>)> {
        self.walks.into_iter().flat_map(Walk::into_entries)
    }
}

impl<'a> ViewSource<'a> {
    pub(super) fn new(view: &'a View, deadline: &'a Deadline, wanted: usize) -> Self {
        Self { view, partitions: view.partitions(), deadline, wanted }
    }

    /// These keys of the index that `find` picks in each partition. `None` if one lacks it.
    fn look_up(
        &self,
        keys: &KeySet,
        find: impl Fn(&'a Indexes) -> Option<&'a Index>,
    ) -> Option<Candidates<'a>> {
        let stretches =
            || keys.intervals().iter().map(|it| Index::bounds(self.view.prefix(), it)).collect();
        let walk = |it: &'a SharedPartition| {
            Some(Walk { index: find(&it.indexes)?, stretches: stretches() })
        };
        let walks: Vec<_> = self.partitions.iter().map(walk).collect::<Option<_>>()?;
        let is_one_key = matches!(keys.intervals(), [only] if only.as_point().is_some());
        Some(Candidates { entries: walks.iter().map(Walk::len).sum(), is_one_key, walks })
    }

    /// The fewest that the existing indexes allow; `None` if they do not narrow the predicate.
    fn candidates(&self, predicate: &Predicate) -> Option<Candidates<'a>> {
        match predicate {
            Predicate::Lookup(path, keys) => {
                self.look_up(keys, |it| it.on_path(self.view.prefix(), path))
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
    fn shown(&'a self, items: impl Iterator<Item = &'a Arc<Item>> + 'a) -> Rows<'a> {
        let shows = self.view.shows_own();
        Box::new((1..).zip(fetched_ahead(items)).filter_map(move |(seen, item): (usize, _)| {
            if seen % ENTRIES_PER_CHECK == 0 && self.deadline.has_passed() {
                return Some(Err(QueryError::Stopped));
            }
            shows(item).then_some(Ok(Row { number: item.number, document: &item.document }))
        }))
    }

    fn by_number(
        &self,
        candidates: Candidates<'a>,
        first: u64,
    ) -> Result<Numbered<'a>, QueryError> {
        let numbered = |((_, number), item): &'a (Entry, _)| (*number, item);
        if candidates.is_one_key {
            let resume = |mut walk: Walk<'a>| -> Numbered<'a> {
                walk.stretches[0].start.1 = first;
                Box::new(walk.into_entries().map(numbered))
            };
            return Ok(merge_by_number(candidates.walks.into_iter().map(resume).collect()));
        }
        let mut found = Vec::with_capacity(candidates.entries);
        for (seen, (number, item)) in (1..).zip(candidates.into_entries().map(numbered)) {
            if seen % ENTRIES_PER_CHECK == 0 && self.deadline.has_passed() {
                return Err(QueryError::Stopped);
            }
            found.extend((number >= first).then_some((number, item)));
        }
        found.sort_unstable_by_key(|(number, _)| *number);
        found.dedup_by_key(|(number, _)| *number);
        Ok(Box::new(found.into_iter()))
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
        let items = match self.candidates(predicate).filter(pays) {
            Some(candidates) => self.by_number(candidates, first_number),
            None => Ok(self.view.candidates(first_number)),
        };
        match items {
            Ok(items) => self.shown(items.map(|(_, item)| item)),
            Err(stopped) => Box::new(std::iter::once(Err(stopped))),
        }
    }

    fn sorted_rows<'a>(
        &'a self,
        predicate: &Predicate,
        order: &[OrderKey],
        from: Option<&Position>,
    ) -> Option<Rows<'a>> {
        let group = self.view.prefix();
        let columns = Columns::of_order(group, order)?;
        let keys = predicate.keys_at(order[0].stored_path()?).unwrap_or_else(KeySet::all);
        let Candidates { mut walks, entries, .. } = self.look_up(&keys, |it| it.get(&columns))?;
        let matches = self.candidates(predicate).map_or(usize::MAX, |found| found.entries);
        if self.prefers_sorting(matches.min(self.view.len_with_expired()), entries / 2) {
            return None;
        }
        let backwards = order[0].descending;
        if let Some(Position { keys, number }) = from {
            let from = columns.entry(group, keys, number.saturating_add(backwards.into()));
            for Range { start, end } in walks.iter_mut().flat_map(|walk| &mut walk.stretches) {
                match backwards {
                    true if from < *end => end.clone_from(&from),
                    false if from > *start => start.clone_from(&from),
                    _ => {}
                }
            }
        }
        let directed = walks.into_iter().map(Walk::into_entries).map(|entries| match backwards {
            true => Either::Left(entries.rev()),
            false => Either::Right(entries),
        });
        let merged = directed.kmerge_by(move |left, right| (left.0 < right.0) != backwards);
        Some(self.shown(merged.map(|(_, item)| item)))
    }

    fn may_sort_containers(&self, order: &[OrderKey]) -> bool {
        Columns::of_order(self.view.prefix(), order).is_none_or(|columns| {
            any_lacks(self.view, |it| it.get(&columns).filter(|index| !index.has_had_containers))
        })
    }

    fn vector(&self, path: &ItemPath, number: u64) -> Option<&Vector> {
        self.partitions.iter().find_map(|partition| partition.indexes.vectors_at(path)?.get(number))
    }

    fn count(&self, predicate: &Predicate) -> Option<Result<u64, QueryError>> {
        let view = self.view;
        if !view.shows_keys_being_deleted && !view.contents.definition.keys_being_deleted.is_empty()
        {
            return None;
        }
        let (in_scope, none_expired) = (view.len_with_expired(), view.expired_max() == 0);
        match predicate {
            _ if *predicate == Predicate::EVERYTHING => Some(match none_expired {
                true => Ok(in_scope as u64),
                false => self.count_shown(view.candidates(0).map(|(_, item)| item)),
            }),
            Predicate::Lookup(path, _) => {
                let found = self.candidates(predicate)?;
                // Through an array, an item has an entry for each of its keys.
                let each_once = found.is_one_key || path.is_single_valued();
                let indexed: usize = self.partitions.iter().map(|it| it.by_number.len()).sum();
                let shows_all = none_expired && (in_scope == indexed || !view.prefix().is_empty());
                let pays = found.entries <= in_scope * ENTRIES_PER_DOCUMENT;
                (each_once && pays).then(|| match shows_all {
                    true => Ok(found.entries as u64),
                    false => self.count_shown(found.into_entries().map(|(_, item)| item)),
                })
            }
            _ => None,
        }
    }
}
