//! Gives a query its documents, by the cheapest way that a snapshot offers.
//!
//! Each physical partition has indexes of its own, so a query costs what its scope holds. Where a
//! scope has several partitions, their rows are merged.

use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use cosmolite_sql::{
    Access, Hit, ItemPath, KeySet, OrderKey, Position, Predicate, Quantized, QueryError, Row, Rows,
    Search, Source, Term, TextPath, Vector,
};
use itertools::{Either, Itertools};

use super::selection::Planner;
use super::texts::Texts;
use crate::ops::txn::Deadline;
use crate::store::index::{Columns, Group, SortedIndex, VectorIndex};
use crate::store::{Item, Numbered, Partition, View, fetched_ahead, merge_by_number};
use crate::support::postings::Postings;

const ENTRIES_PER_CHECK: usize = 1024;
/// An I/O thread leaves more than this to a pool at once, since it could not stop in the midst.
const INLINE_ENTRIES_MAX: usize = 50_000;

type Result<T> = std::result::Result<T, QueryError>;

pub(super) struct ViewSource<'a> {
    view: &'a View,
    deadline: &'a Deadline,
    /// About how many matching documents the page will read.
    wanted: usize,
}

impl<'a> ViewSource<'a> {
    pub(super) fn new(view: &'a View, deadline: &'a Deadline, wanted: usize) -> Self {
        Self { view, deadline, wanted }
    }

    fn planners(
        &self,
        wanted: usize,
    ) -> impl Iterator<Item = (&'a Partition, Planner<'a>)> + use<'a> {
        let view = self.view;
        view.partitions().iter().map(move |it| (&**it, Planner::new(view, it, wanted)))
    }

    /// Whether there is time to go through so many entries.
    fn allow(&self, entries: usize) -> Result<()> {
        let is_too_long = entries > INLINE_ENTRIES_MAX && self.deadline.give_up_if_inline();
        if is_too_long { Err(QueryError::Stopped) } else { Ok(()) }
    }

    /// Hides what the view does not show, and watches the time while it passes over that.
    fn shown(&self, items: impl Iterator<Item = &'a Arc<Item>> + 'a) -> Rows<'a> {
        let (shows, deadline) = (self.view.shows_own(), self.deadline);
        Box::new((1..).zip(fetched_ahead(items)).filter_map(move |(seen, item): (usize, _)| {
            if seen % ENTRIES_PER_CHECK == 0 && deadline.has_passed() {
                return Some(Err(QueryError::Stopped));
            }
            shows(item).then_some(Ok(Row { number: item.number, document: &item.document }))
        }))
    }

    fn select(&self, predicate: &Predicate, search: Option<&Search>, first: u64) -> Rows<'a> {
        let of_partition = |(partition, planner): (&'a Partition, Planner<'a>)| {
            let found = planner.matches(predicate, search);
            Ok(match found.filter(|found| found.len < planner.in_scope) {
                Some(found) => {
                    self.allow(found.unsorted)?;
                    partition.numbered(found.open().starting_at(first))
                }
                None => self.view.candidates_in(partition, first),
            })
        };
        match self.planners(self.wanted).map(of_partition).collect() {
            Ok(runs) => self.shown(merge_by_number(runs).map(|(_, item)| item)),
            Err(stopped) => Box::new(std::iter::once(Err(stopped))),
        }
    }

    /// Walks the index of the order, unless there are so few matches that sorting them is quicker.
    fn walk(
        &self,
        (predicate, search): (&Predicate, Option<&Search>),
        order: &[OrderKey],
        from: Option<&Position>,
    ) -> Option<Rows<'a>> {
        let (group, backwards) = (self.view.group(), order[0].descending);
        let columns = Columns::of_order(group, order)?;
        let indexes = self.view.indexes::<SortedIndex>(&columns)?;
        let keys = predicate.keys_at(order[0].stored_path()?).unwrap_or_else(KeySet::all);
        let mut stretches =
            Vec::from_iter(keys.intervals().iter().map(|it| SortedIndex::bounds(group, it)));
        let pairs = indexes.iter().cartesian_product(&stretches);
        let entries: usize = pairs.map(|((_, index), it)| index.within(it.clone()).len()).sum();
        let matches = self.planners(self.wanted).map(|(_, planner)| {
            planner.matches(predicate, search).map_or(usize::MAX, |it| it.len).min(planner.in_scope)
        });
        // Where the two cost the same, either takes about `entries` steps over all pages.
        if matches.sum::<usize>().saturating_pow(2) <= self.wanted.saturating_mul(entries / 2) {
            return None;
        }
        if let Some(Position { keys, number }) = from {
            let from = columns.entry(group, keys, number.saturating_add(backwards.into()));
            for Range { start, end } in &mut stretches {
                match backwards {
                    true if from < *end => end.clone_from(&from),
                    false if from > *start => start.clone_from(&from),
                    _ => {}
                }
            }
        }
        let walks = indexes.into_iter().map(|(partition, index)| {
            let entries = stretches.clone().into_iter().flat_map(|it| index.within(it));
            let entries = entries.map(move |(entry, ())| (entry, partition));
            if backwards { Either::Left(entries.rev()) } else { Either::Right(entries) }
        });
        let merged = walks.kmerge_by(move |left, right| (left.0 < right.0) != backwards);
        Some(self.shown(merged.map(|((_, number), partition)| partition.item(*number))))
    }

    fn count_in(
        &self,
        partition: &'a Partition,
        planner: &Planner<'a>,
        predicate: &Predicate,
    ) -> Option<Result<u64>> {
        let is_in_scope =
            planner.in_scope == partition.by_number.len() || self.view.group() != Group::ALL;
        let shows_all = is_in_scope && self.view.hides_nothing_of(partition);
        let items = match predicate {
            _ if *predicate != Predicate::EVERYTHING => {
                let found = planner.predicate(predicate).filter(|found| found.is_whole)?;
                if shows_all && has_one_entry_for_each_match(predicate) {
                    return Some(Ok(found.len as u64));
                }
                if let Err(stopped) = self.allow(found.len.max(found.unsorted)) {
                    return Some(Err(stopped));
                }
                if shows_all {
                    return Some(Ok(found.open().count() as u64));
                }
                partition.numbered(found.open())
            }
            _ if self.view.hides_nothing_of(partition) => return Some(Ok(planner.in_scope as u64)),
            _ => self.view.candidates_in(partition, 0),
        };
        Some(self.shown(items.map(|(_, item)| item)).fold_ok(0, |count, _| count + 1))
    }
}

/// Through an array, an item has an entry for each of its keys.
fn has_one_entry_for_each_match(predicate: &Predicate) -> bool {
    let Predicate::Lookup(path, keys) = predicate else { return false };
    path.is_single_valued() || matches!(keys.intervals(), [only] if only.as_point().is_some())
}

impl Source for ViewSource<'_> {
    fn rows<'a>(&'a self, predicate: &Predicate, first_number: u64) -> Rows<'a> {
        self.select(predicate, None, first_number)
    }

    fn candidates<'a>(&'a self, access: &Access, first_number: u64) -> Rows<'a> {
        self.select(&access.predicate, access.search(), first_number)
    }

    fn candidates_backwards<'a>(&'a self, access: &Access, last_number: u64) -> Rows<'a> {
        let runs = self.planners(usize::MAX).map(|(partition, planner)| -> Numbered<'_> {
            let Some(numbers) = planner.scope_among(Some(access)) else {
                let all = partition.by_number.range(..=last_number).rev();
                return Box::new(all.map(|(number, item)| (*number, item)));
            };
            let numbers = Vec::from_iter(numbers.take_while(|number| *number <= last_number));
            partition.numbered(numbers.into_iter().rev())
        });
        self.shown(runs.kmerge_by(|left, right| left.0 > right.0).map(|(_, item)| item))
    }

    fn sorted_candidates<'a>(
        &'a self,
        access: &Access,
        order: &[OrderKey],
        from: Option<&Position>,
    ) -> Option<Rows<'a>> {
        self.walk((&access.predicate, access.search()), order, from)
    }

    fn row(&self, number: u64) -> Result<Option<Row<'_>>> {
        let found = self.view.partitions().iter().find_map(|it| it.by_number.get(&number));
        match found.filter(|item| self.view.shows(item)) {
            Some(item) => Ok(Some(Row { number, document: &item.document })),
            None if self.deadline.has_passed() => Err(QueryError::Stopped),
            None => Ok(None),
        }
    }

    fn measure(&self, numbers: RangeInclusive<u64>) -> Option<(u64, u64)> {
        let (mut count, mut bytes) = (0, 0);
        for partition in self.view.partitions() {
            let len = partition.by_number.len();
            let covered =
                partition.by_number.range(numbers.clone()).len().min(self.view.len_in(partition));
            if covered == len && self.view.hides_nothing_of(partition) {
                (count, bytes) = (count + len as u64, bytes + partition.item_bytes);
                continue;
            }
            // An I/O thread discards the page in any case once it has given up.
            self.allow(covered).ok()?;
            let items = self.view.candidates_in(partition, *numbers.start());
            let items = items.take_while(|(number, _)| number <= numbers.end()).map(|(_, it)| it);
            for item in items.filter(|item| self.view.shows(item)) {
                (count, bytes) = (count + 1, bytes + item.document.size_bytes() as u64);
            }
        }
        Some((count, bytes))
    }

    fn may_sort_containers(&self, order: &[OrderKey]) -> bool {
        let columns = Columns::of_order(self.view.group(), order);
        let indexes = columns.and_then(|it| self.view.indexes::<SortedIndex>(&it));
        indexes.is_none_or(|all| all.iter().any(|(_, index)| index.has_had_containers))
    }

    fn count(&self, predicate: &Predicate) -> Option<Result<u64>> {
        self.planners(usize::MAX).map(|(it, planner)| self.count_in(it, &planner, predicate)).sum()
    }

    fn vector(&self, path: &ItemPath, number: u64) -> Option<&Vector> {
        let mut partitions = self.view.partitions().iter();
        partitions.find_map(|it| it.indexes.get::<VectorIndex>(path)?.get(number))
    }

    fn visit_vectors(
        &self,
        path: &ItemPath,
        access: &Access,
        visit: &mut dyn FnMut(u64, &Quantized, &[i8]),
    ) -> Option<Result<()>> {
        Some(self.view.indexes::<VectorIndex>(path)?.into_iter().try_for_each(
            |(partition, index)| {
                let planner = Planner::new(self.view, partition, usize::MAX);
                self.allow(planner.in_scope)?;
                let numbers = planner.scope_among(Some(access)).unwrap_or_else(Postings::unbounded);
                let is_done = index.visit(numbers, || self.deadline.has_passed(), visit);
                if is_done { Ok(()) } else { Err(QueryError::Stopped) }
            },
        ))
    }

    fn hits(
        &self,
        text: &TextPath,
        term: &Term,
        among: Option<&Access>,
    ) -> Option<Result<Vec<Hit>>> {
        Some(Texts::of(self.view, text, self.deadline)?.hits(term, among))
    }

    fn count_words(&self, text: &TextPath) -> Option<Result<u64>> {
        Some(Texts::of(self.view, text, self.deadline)?.count_words())
    }
}
