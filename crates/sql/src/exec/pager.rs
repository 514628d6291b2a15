//! Decides which rows go into a page: applies `TOP`, `OFFSET` and `LIMIT`, and the page's limits.

use std::ops::Range;

use cosmolite_model::limits::PAGE_BYTES_MAX;

use crate::error::Result;
use crate::eval::row_too_large;
use crate::program::Program;

/// When a page runs out of room, it expects at most this many more rows for each that it has.
const GROWTH_MAX: usize = 16;

pub(super) struct Pager {
    /// The rows that the query returns, over all of its pages.
    window: Range<u64>,
    /// How many rows, of this page and those before, have been offered.
    pub produced: u64,
    rows_max: usize,
    pub rows: usize,
    /// The rows, joined by commas.
    pub json: String,
}

impl Pager {
    pub(super) fn new(program: &Program, produced: u64, rows_max: usize) -> Self {
        let (offset, limit) = program.offset_limit.unwrap_or((0, u64::MAX));
        let window = offset..offset.saturating_add(limit.min(program.top.unwrap_or(u64::MAX)));
        Self { window, produced, rows_max: rows_max.max(1), rows: 0, json: String::new() }
    }

    /// Whether the query has all the rows that it asks for.
    pub(super) fn is_satisfied(&self) -> bool {
        self.produced >= self.window.end || self.window.is_empty()
    }

    /// How many more rows would fill the page.
    pub(super) fn room(&self) -> usize {
        let skipped = self.window.start.saturating_sub(self.produced);
        let wanted = self.window.end.saturating_sub(self.produced);
        let room = wanted.min(skipped.saturating_add(self.rows_max as u64));
        room.try_into().unwrap_or(usize::MAX)
    }

    /// Offers the row that `write` appends, which is no row if it appends nothing. Gives `false`
    /// if the row belongs to the next page.
    pub(super) fn offer(&mut self, write: impl FnOnce(&mut String) -> Result<()>) -> Result<bool> {
        self.make_room();
        let before = self.json.len();
        self.json.push_str(if self.rows > 0 { "," } else { "" });
        let start = self.json.len();
        let outcome = write(&mut self.json);
        let is_row = outcome.is_ok() && self.json.len() > start;
        let wanted = is_row && self.produced >= self.window.start;
        // As on the service, a page ends after the row that takes it past its size.
        let fits = self.rows < self.rows_max
            && before <= PAGE_BYTES_MAX
            && self.json.len() - start <= PAGE_BYTES_MAX;
        if wanted && fits {
            self.rows += 1;
        } else {
            self.json.truncate(before);
        }
        if wanted && !fits {
            return if self.rows == 0 { Err(row_too_large()) } else { Ok(false) };
        }
        self.produced += u64::from(is_row);
        outcome.map(|()| true)
    }

    /// More rows like the earlier ones are likely, and doubling would copy them again and again.
    fn make_room(&mut self) {
        let row_bytes = self.json.len().checked_div(self.rows).unwrap_or(0);
        if self.json.capacity() - self.json.len() < row_bytes {
            let expected = (row_bytes + 1) * self.room().min(self.rows * GROWTH_MAX);
            self.json.reserve(expected.min(PAGE_BYTES_MAX.saturating_sub(self.json.len())));
        }
    }
}
