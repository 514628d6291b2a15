//! Pages a query whose rows follow the order of its documents. A page reads on from the position
//! of the one before, so paging is linear.

use std::collections::BTreeSet;

use cosmolite_model::Value;

use super::Work;
use super::cursor::{Cursor, fingerprint};
use super::page::Run;
use crate::datum::Datum;
use crate::error::{QueryError, Result};
use crate::eval::{Matches, write_datum};
use crate::memory::{heap_bytes, set_entry_bytes};
use crate::position::{Containers, Position};
use crate::program::Select;
use crate::request::ResumeFilter;
use crate::{Predicate, Row};

/// A point that the next page could start after.
#[derive(Clone, Copy)]
struct Mark<'a> {
    row: Row<'a>,
    matches: u64,
    work: Work,
}

struct Stream<'a> {
    select: &'a Select,
    start: Option<Cursor>,
    /// For `DISTINCT`, which has to read earlier documents again to know what it has returned.
    seen: BTreeSet<Value>,
    /// In the order of numbers, the page is charged for the documents from this one on.
    first_charged: u64,
    last_offered: Option<Mark<'a>>,
    last_done: Option<Mark<'a>>,
}

enum Ending {
    /// No document after the one with this number had to be read.
    Finished(u64),
    PageFull,
}

impl<'a> Run<'a> {
    pub(super) fn streamed(
        &mut self,
        select: &'a Select,
        cursor: Option<Cursor>,
    ) -> Result<Option<Cursor>> {
        if let Some(ranking) = &self.query.program.ranking {
            self.rank(ranking, select)?;
        }
        let start = self.start(cursor)?;
        let seen = BTreeSet::new();
        let first_charged = start.as_ref().map_or(0, |it| it.position.number.saturating_add(1));
        let (last_offered, last_done) = (None, None);
        let mut stream = Stream { select, start, seen, first_charged, last_offered, last_done };
        let mark = match self.stream(&mut stream) {
            Ok(Ending::Finished(last)) => {
                self.count_as_scanned(stream.first_charged..=last);
                return Ok(None);
            }
            Ok(Ending::PageFull) => stream.last_offered,
            Err(QueryError::Stopped) => stream.last_done,
            Err(error) => return Err(error),
        };
        let Mark { row, matches, work } = mark.ok_or(QueryError::Stopped)?;
        // What was read only to see that more rows follow is the next page's work.
        self.work = work;
        self.count_as_scanned(stream.first_charged..=row.number);
        self.evaluator.never_stop();
        let position = self.evaluator.position(row, self.query.order(), Containers::Hashed)?;
        Ok(Some(Cursor { position, matches, ..Cursor::default() }))
    }

    fn stream(&mut self, stream: &mut Stream<'a>) -> Result<Ending> {
        let order = self.query.order();
        let from = match &stream.start {
            Some(start) if !stream.select.distinct => Some(start.position.clone()),
            Some(start) if self.query.access.row_order.duplicates_tie => {
                Some(start.first_alike(order))
            }
            _ => None,
        };
        let mut documents = self.documents(order, from.as_ref(), Containers::Hashed)?;
        while let Some(row) = self.next_document(&mut documents)? {
            if let Some(ending) = self.stream_document(row, stream)? {
                return Ok(ending);
            }
        }
        Ok(Ending::Finished(u64::MAX))
    }

    fn stream_document(&mut self, row: Row<'a>, stream: &mut Stream<'a>) -> Result<Option<Ending>> {
        let done_before = self.matches_done_before(row, stream)?;
        self.enter(row)?;
        let mut matches = Matches::new(stream.select);
        let mut count = 0;
        while matches.advance(&mut self.evaluator)? {
            count += 1;
            let is_due = done_before.is_none_or(|done| count > done);
            if !self.offer_match(stream, is_due)? {
                return Ok(Some(Ending::PageFull));
            }
            if is_due {
                stream.first_charged = stream.first_charged.min(row.number);
                let mark = Mark { row, matches: count, work: self.work_with(row, true) };
                (stream.last_offered, stream.last_done) = (Some(mark), Some(mark));
            }
            if self.pager.is_satisfied() {
                self.work = self.work_with(row, true);
                return Ok(Some(Ending::Finished(row.number)));
            }
        }
        if done_before.is_none_or(|done| count > done) {
            self.work = self.work_with(row, count > 0);
            stream.last_done = Some(Mark { row, matches: count, work: self.work });
        }
        Ok(None)
    }

    /// Gives `false` if the match belongs to the next page.
    fn offer_match(&mut self, stream: &mut Stream<'a>, is_due: bool) -> Result<bool> {
        let projection = &stream.select.projection;
        if !stream.select.distinct {
            return Ok(!is_due || self.pager.offer(|out| self.evaluator.write(projection, out))?);
        }
        let value = self.evaluator.scoped(|evaluator| evaluator.value(projection))?;
        if !stream.seen.insert(value.clone()) {
            return Ok(true);
        }
        let entry_bytes = set_entry_bytes::<Value>(stream.seen.len());
        self.evaluator.budget.take(heap_bytes(&value) + entry_bytes)?;
        let value = Datum::Value(value);
        Ok(!is_due || self.pager.offer(|out| write_datum(&value, out))?)
    }

    /// How many of the document's matches earlier pages dealt with; `None` if they never reached it.
    fn matches_done_before(
        &mut self,
        row: Row<'a>,
        stream: &mut Stream<'a>,
    ) -> Result<Option<u64>> {
        let Some(start) = &stream.start else { return Ok(None) };
        let order = self.query.order();
        let place = self
            .evaluator
            .position(row, order, Containers::Hashed)?
            .compare(&start.position, order);
        let done = if place.is_lt() { u64::MAX } else { start.matches };
        if place.is_ge() {
            stream.start = None;
        }
        Ok(place.is_le().then_some(done))
    }

    /// The later of the token and the resume filter.
    fn start(&mut self, cursor: Option<Cursor>) -> Result<Option<Cursor>> {
        let cursor = cursor.map(|cursor| self.restored(cursor)).transpose()?;
        let filter = self.query.resume_filter.as_ref().map(|filter| self.resumed(filter));
        let starts = filter.transpose()?.into_iter().chain(cursor);
        Ok(starts.max_by(|left, right| left.position.compare(&right.position, self.query.order())))
    }

    fn resumed(&self, filter: &ResumeFilter) -> Result<Cursor> {
        let order = self.query.order();
        if order.is_empty() || filter.keys.len() != order.len() {
            return Err(ResumeFilter::invalid());
        }
        let mut position = Position::at_edge(filter.keys.clone(), filter.exclude, order);
        position.number = filter.number.unwrap_or(position.number);
        Ok(Cursor {
            position,
            matches: if filter.exclude { u64::MAX } else { 0 },
            ..Cursor::default()
        })
    }

    /// Takes keys that were too long for the token from their document. If that has changed, the
    /// page starts at the first document whose keys begin alike: rows may repeat, but none is lost.
    fn restored(&mut self, mut cursor: Cursor) -> Result<Cursor> {
        let order = self.query.order();
        let Some(wanted) = cursor.fingerprint else {
            let fits = cursor.position.keys.len() == order.len();
            return fits.then_some(cursor).ok_or_else(Cursor::invalid);
        };
        let number = cursor.position.number;
        if let Some(row) = self.source.rows(&Predicate::EVERYTHING, number).next() {
            let position = self.evaluator.position(row?, order, Containers::Hashed)?;
            if position.number == number && fingerprint(&position.keys) == wanted {
                return Ok(Cursor { position, ..cursor });
            }
        }
        cursor.position = cursor.first_alike(order);
        Ok(cursor)
    }
}
