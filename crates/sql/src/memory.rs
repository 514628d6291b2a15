//! Counts the memory that a query holds. A value counts as the tree that it is, which can be forty
//! times the size of its JSON. A part that two values share counts for each.

use cosmolite_model::json::JsonKind;
use cosmolite_model::{Object, Text, Value};

use crate::datum::Datum;
use crate::error::{QueryError, Result};
use crate::limits::{COUNTED_BYTES_MAX, QUERY_BYTES_MAX};

/// The most that one byte of text becomes when it is parsed or split, as in `[[[0]]]`.
pub(crate) const TREE_BYTES_PER_TEXT_BYTE: usize = 80;
/// A text of up to this size counts as the most that it can become, which saves walking its tree.
const UNMEASURED_BYTES_MAX: usize = 256;
/// The two reference counts before a shared value.
const COUNTS_BYTES: usize = 2 * size_of::<usize>();
/// A node of a B-tree has room for this many entries.
const NODE_ENTRIES: usize = 11;

/// The bytes that are in use. A copy is a mark to return to.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Budget(usize);

impl Budget {
    pub(crate) fn holding(bytes: usize) -> Self {
        Self(bytes)
    }

    /// Fails unless that many more bytes would fit.
    pub(crate) fn check(self, bytes: usize) -> Result<()> {
        if self.0.saturating_add(bytes) > COUNTED_BYTES_MAX { Err(exceeded()) } else { Ok(()) }
    }

    pub(crate) fn take(&mut self, bytes: usize) -> Result<()> {
        self.check(bytes).map(|()| self.0 += bytes)
    }

    pub(crate) fn give_back(&mut self, bytes: usize) {
        self.0 = self.0.saturating_sub(bytes);
    }

    pub(crate) fn taken_since(self, mark: Self) -> usize {
        self.0.saturating_sub(mark.0)
    }

    /// Makes a value of a datum, and counts what that adds.
    pub(crate) fn parse(&mut self, datum: Datum<'_>) -> Result<Value> {
        let Datum::Text(text) = datum else { return Ok(datum.into_value()) };
        let value = self.parse_uncounted(datum)?;
        self.0 += match (text.kind(), text.text().len()) {
            (JsonKind::Array | JsonKind::Object, length @ ..=UNMEASURED_BYTES_MAX) => {
                length * TREE_BYTES_PER_TEXT_BYTE
            }
            _ => heap_bytes(&value),
        };
        Ok(value)
    }

    /// Makes a value of a datum, if its tree is sure to fit.
    pub(crate) fn parse_uncounted(self, datum: Datum<'_>) -> Result<Value> {
        if let Datum::Text(text) = &datum
            && self.check(text.text().len() * TREE_BYTES_PER_TEXT_BYTE).is_err()
        {
            let census = text.census();
            let containers = (census.containers as usize + 1) * small_object_bytes();
            let scalars = census.scalars as usize * 2 * (MEMBER_BYTES + COUNTS_BYTES);
            self.check(text.text().len() + containers + scalars)?;
        }
        Ok(datum.into_value())
    }
}

#[cold]
fn exceeded() -> QueryError {
    QueryError::refused(format!(
        "The query holds more than {} MB of values, groups, distinct values or subquery rows.",
        QUERY_BYTES_MAX >> 20
    ))
}

impl Datum<'_> {
    /// Text is only borrowed, and takes none.
    pub(crate) fn heap_bytes(&self) -> usize {
        if let Self::Value(value) = self { heap_bytes(value) } else { 0 }
    }
}

/// The memory that a value and its parts point to.
#[inline]
pub(crate) fn heap_bytes(value: &Value) -> usize {
    match value {
        Value::String(text) => text_bytes(text),
        Value::Array(_) | Value::Object(_) => tree_bytes(value),
        _ => 0,
    }
}

fn tree_bytes(value: &Value) -> usize {
    let member = |(name, value)| text_bytes(name) + heap_bytes(value);
    own_bytes(value)
        + match value {
            Value::Array(elements) => elements.iter().map(heap_bytes).sum(),
            Value::Object(members) => members.iter().map(member).sum(),
            _ => 0,
        }
}

/// The memory that a value points to, without that of its parts.
pub(crate) fn own_bytes(value: &Value) -> usize {
    match value {
        Value::String(text) => text_bytes(text),
        Value::Array(elements) => {
            block_bytes(COUNTS_BYTES + size_of::<Vec<Value>>())
                + block_bytes(elements.capacity() * size_of::<Value>())
        }
        Value::Object(members) => object_bytes(members.capacity()),
        _ => 0,
    }
}

/// A member has its hash beside it.
const MEMBER_BYTES: usize = size_of::<(usize, Text, Value)>();

fn object_bytes(capacity: usize) -> usize {
    let hash_table = (capacity + capacity / 4 + 3) * (size_of::<usize>() + 1);
    [COUNTS_BYTES + size_of::<Object>(), capacity * MEMBER_BYTES, hash_table]
        .map(block_bytes)
        .iter()
        .sum()
}

fn small_object_bytes() -> usize {
    object_bytes(4)
}

fn text_bytes(text: &Text) -> usize {
    if text.is_heap_allocated() { block_bytes(COUNTS_BYTES + text.len()) } else { 0 }
}

/// An allocator rounds a block up to one of its sizes, which lie up to a quarter apart.
pub(crate) fn block_bytes(requested: usize) -> usize {
    (requested + requested / 8).next_multiple_of(16)
}

/// The memory for one more entry of a list that has `len`. A list doubles as it grows, and the
/// allocator may keep the block that it leaves.
pub(crate) fn list_entry_bytes<T>(len: usize) -> usize {
    size_of::<T>() * if len == 0 { 4 } else { 3 }
}

/// The memory for one more entry of a B-tree that has `len`, whose nodes may be half empty.
pub(crate) fn set_entry_bytes<T>(len: usize) -> usize {
    block_bytes(size_of::<T>() * if len == 0 { NODE_ENTRIES } else { 2 })
}
