//! Reads a query's candidate documents, and sorts them if the source cannot.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use super::page::Run;
use crate::datum::is_container;
use crate::error::Result;
use crate::limits::SORTED_BYTES_MAX;
use crate::memory::{block_bytes, heap_bytes, list_entry_bytes};
use crate::position::{Containers, Position};
use crate::program::OrderKey;
use crate::{Row, Rows};

pub(super) struct Documents<'a> {
    rows: Rows<'a>,
    order: &'a [OrderKey],
    containers: Containers,
    /// The rows come from an index, whose order holds only up to the first array or object.
    hashes_are_lacking: bool,
    /// The first document that a sort had no room for.
    rest: Option<Position>,
    /// What the sort takes of the budget.
    bytes: usize,
}

impl<'a> Run<'a> {
    /// The candidate documents at or after `from`.
    pub(super) fn documents(
        &mut self,
        order: &'a [OrderKey],
        from: Option<&Position>,
        containers: Containers,
    ) -> Result<Documents<'a>> {
        let hashed = containers == Containers::Hashed && order.iter().any(|key| key.path.is_some());
        let access = &self.query.access;
        let rows = match order {
            [] => Some(self.source.candidates(access, from.map_or(0, |from| from.number))),
            [score] if score.path.is_none() => self.scored_rows(score, from).transpose()?,
            _ if hashed && from.is_some_and(|from| from.keys.iter().any(is_container)) => None,
            _ => self.source.sorted_candidates(access, order, from),
        };
        let Some(rows) = rows else { return self.sort(order, from, containers) };
        let hashes_are_lacking = hashed && self.source.may_sort_containers(order);
        Ok(Documents { rows, order, containers, hashes_are_lacking, rest: None, bytes: 0 })
    }

    pub(super) fn next_document(&mut self, all: &mut Documents<'a>) -> Result<Option<Row<'a>>> {
        loop {
            if let Some(row) = all.rows.next().transpose()? {
                if !all.hashes_are_lacking {
                    return Ok(Some(row));
                }
                let position = self.evaluator.position(row, all.order, Containers::Tied)?;
                all.rest = position.before_containers(all.order);
                if all.rest.is_none() {
                    return Ok(Some(row));
                }
            }
            let Some(rest) = all.rest.take() else { return Ok(None) };
            self.evaluator.budget.give_back(all.bytes);
            *all = self.sort(all.order, Some(&rest), all.containers)?;
        }
    }

    /// Orders the first documents at or after `from`, as many as there is room for. They come off
    /// a heap, so those never asked for are never sorted.
    fn sort(
        &mut self,
        order: &'a [OrderKey],
        from: Option<&Position>,
        containers: Containers,
    ) -> Result<Documents<'a>> {
        let (mut kept, mut bytes, mut rest) = (Vec::new(), 0, None);
        for row in self.source.candidates(&self.query.access, 0) {
            let row = row?;
            let position = self.evaluator.position(row, order, containers)?;
            if from.is_some_and(|from| position.compare(from, order).is_lt())
                || rest.as_ref().is_some_and(|rest| position.compare(rest, order).is_ge())
            {
                continue;
            }
            let entry = SortEntry { position, order, row };
            bytes += entry.size_bytes();
            kept.push(entry);
            while bytes > SORTED_BYTES_MAX && kept.len() > 1 {
                let half = kept.len() / 2;
                kept.select_nth_unstable_by(half, |left, right| right.cmp(left));
                rest = kept.drain(half..).next().map(|first| first.position);
                bytes = kept.iter().map(SortEntry::size_bytes).sum();
            }
        }
        self.evaluator.budget.take(bytes)?;
        let mut heap = BinaryHeap::from(kept);
        let rows = Box::new(std::iter::from_fn(move || heap.pop().map(|entry| Ok(entry.row))));
        Ok(Documents { rows, order, containers, hashes_are_lacking: false, rest, bytes })
    }
}

/// The first in the order is the greatest.
struct SortEntry<'a> {
    position: Position,
    order: &'a [OrderKey],
    row: Row<'a>,
}

impl SortEntry<'_> {
    fn size_bytes(&self) -> usize {
        let keys = &self.position.keys[..];
        let own_bytes = list_entry_bytes::<Self>(1) + block_bytes(size_of_val(keys));
        own_bytes + keys.iter().map(heap_bytes).sum::<usize>()
    }
}

impl Ord for SortEntry<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        other.position.compare(&self.position, self.order)
    }
}

impl PartialOrd for SortEntry<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for SortEntry<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.position == other.position
    }
}

impl Eq for SortEntry<'_> {}
