//! The order in which documents are read, and places in it.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use cosmolite_model::{Object, Value};

use super::Evaluator;
use crate::datum::Datum;
use crate::error::Result;
use crate::program::OrderKey;
use crate::{Row, Rows};

/// A place in the order of documents: by the `ORDER BY` keys, if there are any, then by number.
/// Numbers fall when the first key descends, which SDKs rely on to skip the rows they have seen.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Position {
    pub keys: Vec<Value>,
    pub number: u64,
}

impl Position {
    /// Before, or `after`, every document whose keys start with these.
    pub(super) fn at_edge(mut keys: Vec<Value>, after: bool, order: &[OrderKey]) -> Self {
        let edge = |key: &OrderKey| (key.descending != after).then(Object::default).into();
        keys.extend(order.iter().skip(keys.len()).map(edge));
        Self { keys, number: if numbers_fall(order) == after { 0 } else { u64::MAX } }
    }

    pub(super) fn compare(&self, other: &Self, order: &[OrderKey]) -> Ordering {
        let directed = |ordering: Ordering, down| if down { ordering.reverse() } else { ordering };
        (self.keys.iter().zip(&other.keys).zip(order))
            .map(|((left, right), key)| directed(left.cmp(right), key.descending))
            .find(|ordering| ordering.is_ne())
            .unwrap_or_else(|| directed(self.number.cmp(&other.number), numbers_fall(order)))
    }
}

fn numbers_fall(order: &[OrderKey]) -> bool {
    order.first().is_some_and(|key| key.descending)
}

impl<'a> Evaluator<'a> {
    pub(super) fn position(&mut self, row: Row<'a>, order: &[OrderKey]) -> Result<Position> {
        self.take_up(row);
        let keys = order.iter().map(|key| self.evaluate(&key.expr).map(Datum::into_key));
        Ok(Position { keys: keys.collect::<Result<_>>()?, number: row.number })
    }

    /// Orders the rows at or after `from`. They come off a heap, so those never asked for are never
    /// sorted.
    pub(super) fn sort(
        &mut self,
        rows: Rows<'a>,
        order: &'a [OrderKey],
        from: Option<&Position>,
    ) -> Result<Rows<'a>> {
        let mut ranked = Vec::new();
        for row in rows {
            let row = row?;
            let position = self.position(row, order)?;
            if from.is_none_or(|from| position.compare(from, order).is_ge()) {
                ranked.push(Ranked { position, order, row });
            }
        }
        let mut heap = BinaryHeap::from(ranked);
        Ok(Box::new(std::iter::from_fn(move || heap.pop().map(|ranked| Ok(ranked.row)))))
    }
}

/// The first in the order is the greatest.
struct Ranked<'a> {
    position: Position,
    order: &'a [OrderKey],
    row: Row<'a>,
}

impl Ord for Ranked<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        other.position.compare(&self.position, self.order)
    }
}

impl PartialOrd for Ranked<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Ranked<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.position == other.position
    }
}

impl Eq for Ranked<'_> {}
