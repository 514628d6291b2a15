//! The order in which documents are read, and places in it.

use std::cmp::Ordering;

use cosmolite_model::{Object, Value};

use crate::datum::is_container;
use crate::program::OrderKey;

/// A place in the order of documents: by the `ORDER BY` keys, if there are any, then by number.
/// Numbers fall when the first key descends, which SDKs rely on to skip the rows they have seen.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Position {
    pub keys: Vec<Value>,
    pub number: u64,
}

/// How documents are ordered whose keys are both arrays, or both objects.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Containers {
    /// They tie, as they do in an index. This is enough to bring groups together.
    Tied,
    /// By `sort_hash`.
    Hashed,
}

impl Position {
    /// Before every document that an index ties with this one up to its first array or object.
    pub(crate) fn before_containers(&self, order: &[OrderKey]) -> Option<Self> {
        let at = self.keys.iter().position(is_container)?;
        let bound = if order[at].descending { Object::default().into() } else { Vec::new().into() };
        Some(Self::at_edge([&self.keys[..at], &[bound]].concat(), false, order))
    }
    /// Before, or `after`, every document whose keys start with these.
    pub(crate) fn at_edge(mut keys: Vec<Value>, after: bool, order: &[OrderKey]) -> Self {
        let edge = |key: &OrderKey| (key.descending != after).then(Object::default).into();
        keys.extend(order.iter().skip(keys.len()).map(edge));
        Self { keys, number: if numbers_fall(order) == after { 0 } else { u64::MAX } }
    }

    pub(crate) fn compare(&self, other: &Self, order: &[OrderKey]) -> Ordering {
        (self.keys.iter().zip(&other.keys).zip(order))
            .map(|((left, right), key)| directed(left.cmp(right), key.descending))
            .find(|ordering| ordering.is_ne())
            .unwrap_or_else(|| directed(self.number.cmp(&other.number), numbers_fall(order)))
    }
}

/// Compares the keys of two rows as far as `order` goes, and as it compares their documents: all
/// arrays tie, and so do all objects.
pub(crate) fn compare_leading(left: &[Value], right: &[Value], order: &[OrderKey]) -> Ordering {
    let shallow = |left: &Value, right: &Value| match is_container(left) {
        true => left.type_rank().cmp(&right.type_rank()),
        false => left.cmp(right),
    };
    (left.iter().zip(right).zip(order))
        .map(|((left, right), key)| directed(shallow(left, right), key.descending))
        .find(|ordering| ordering.is_ne())
        .unwrap_or(Ordering::Equal)
}

/// The order of groups and distinct rows, by their keys.
pub(crate) fn compare_rows(left: &[Value], right: &[Value], order: &[OrderKey]) -> Ordering {
    compare_leading(left, right, order).then_with(|| left.cmp(right))
}

fn directed(ordering: Ordering, descending: bool) -> Ordering {
    if descending { ordering.reverse() } else { ordering }
}

fn numbers_fall(order: &[OrderKey]) -> bool {
    order.first().is_some_and(|key| key.descending)
}
