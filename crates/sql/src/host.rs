//! What a running query needs from outside: documents, UDFs and the time.

use std::ops::RangeInclusive;

use cosmolite_model::{Document, Value};

use crate::error::Result;
use crate::functions::FunctionError;
use crate::search::text::Frequencies;
use crate::{Access, ItemPath, OrderKey, Position, Predicate, Quantized, Term, TextPath, Vector};

/// A document, with a number that is its own for as long as it exists.
#[derive(Clone, Copy, Debug)]
pub struct Row<'a> {
    pub number: u64,
    pub document: &'a Document,
}

/// An error ends the rows; a source gives [`Stopped`](crate::QueryError::Stopped) to end the page.
pub type Rows<'a> = Box<dyn Iterator<Item = Result<Row<'a>>> + 'a>;

/// A document whose text has a term.
#[derive(Clone, Copy, Debug)]
pub struct Hit {
    pub number: u64,
    pub occurrences: usize,
    /// The length of the text.
    pub words: usize,
}

impl Hit {
    /// Looks for the term in the document itself.
    pub fn in_row(row: Row<'_>, text: &TextPath, term: &Term) -> Result<Option<Self>> {
        let Some(words) = text.words_in(row.document.view()) else { return Ok(None) };
        let found =
            Frequencies::of(&words, std::slice::from_ref(term)).map_err(FunctionError::from)?;
        let hit =
            Self { number: row.number, occurrences: found.occurrences[0], words: found.words };
        Ok(Some(hit).filter(|hit| hit.occurrences > 0))
    }
}

/// The documents that a query reads. A source may ignore a predicate, since the query tests every
/// row itself, but it must not leave out a document for which the predicate holds.
///
/// Only [`Self::rows`] is needed. The other methods let a source with indexes spare the query work.
pub trait Source {
    /// Documents in the order of their numbers, starting at `first_number`.
    fn rows<'a>(&'a self, predicate: &Predicate, first_number: u64) -> Rows<'a>;

    /// Documents in the given order, starting at `from`. `None` leaves the sorting to the query.
    fn sorted_rows<'a>(
        &'a self,
        _predicate: &Predicate,
        _order: &[OrderKey],
        _from: Option<&Position>,
    ) -> Option<Rows<'a>> {
        None
    }

    /// As [`Self::rows`], for a source that can also use [`Access::search`].
    fn candidates<'a>(&'a self, access: &Access, first_number: u64) -> Rows<'a> {
        self.rows(&access.predicate, first_number)
    }

    /// As [`Self::candidates`], from `last_number` down.
    fn candidates_backwards<'a>(&'a self, access: &Access, last_number: u64) -> Rows<'a> {
        let is_due = |row: &Result<Row<'_>>| !row.as_ref().is_ok_and(|it| it.number > last_number);
        Box::new(Vec::from_iter(self.candidates(access, 0).take_while(is_due)).into_iter().rev())
    }

    /// As [`Self::sorted_rows`], for a source that can also use [`Access::search`].
    fn sorted_candidates<'a>(
        &'a self,
        access: &Access,
        order: &[OrderKey],
        from: Option<&Position>,
    ) -> Option<Rows<'a>> {
        self.sorted_rows(&access.predicate, order, from)
    }

    /// The document with that number.
    fn row(&self, number: u64) -> Result<Option<Row<'_>>> {
        let next = self.rows(&Predicate::EVERYTHING, number).next().transpose()?;
        Ok(next.filter(|row| row.number == number))
    }

    /// How many documents have these numbers, and their size in bytes. A source that uses
    /// [`Access::search`] must say, since the query is charged for those that the search spared it.
    fn measure(&self, _numbers: RangeInclusive<u64>) -> Option<(u64, u64)> {
        None
    }

    /// Whether a key of the order may be an array or an object in some document. If not, the query
    /// need not look for them among the sorted rows.
    fn may_sort_containers(&self, _order: &[OrderKey]) -> bool {
        true
    }

    /// For exactly how many documents the predicate holds. `None` leaves that to the query.
    fn count(&self, _predicate: &Predicate) -> Option<Result<u64>> {
        None
    }

    /// The vector that a document has at a path. `None` leaves it to the query to read the text.
    fn vector(&self, _path: &ItemPath, _number: u64) -> Option<&Vector> {
        None
    }

    /// Visits the number and the quantized vector of each candidate, even of one that has no vector.
    /// A source that does so must also give each [`Self::vector`].
    fn visit_vectors(
        &self,
        _path: &ItemPath,
        _access: &Access,
        _visit: &mut dyn FnMut(u64, &Quantized, &[i8]),
    ) -> Option<Result<()>> {
        None
    }

    /// The documents that have the term, by number. With `among`, only the candidates are needed.
    fn hits(
        &self,
        _text: &TextPath,
        _term: &Term,
        _among: Option<&Access>,
    ) -> Option<Result<Vec<Hit>>> {
        None
    }

    /// How many words all documents have at a path.
    fn count_words(&self, _text: &TextPath) -> Option<Result<u64>> {
        None
    }
}

/// A plain list of documents, which must be in the order of their numbers.
impl Source for &[(u64, Document)] {
    fn rows<'a>(&'a self, _: &Predicate, first_number: u64) -> Rows<'a> {
        let rest = &self[self.partition_point(|(number, _)| *number < first_number)..];
        Box::new(rest.iter().map(|(number, document)| Ok(Row { number: *number, document })))
    }
}

/// Runs the user-defined functions of a container.
pub trait Udfs {
    fn call(&self, name: &str, arguments: &[Value]) -> Result<Value>;
}

/// The world around one page of a query.
#[derive(Clone, Copy)]
pub struct Environment<'a> {
    /// The emulator's time, since 1970.
    pub now_micros: i64,
    pub udfs: Option<&'a dyn Udfs>,
    /// Asked after every few microseconds of work. If it says yes, the page ends with a
    /// continuation, or with [`Stopped`](crate::QueryError::Stopped) if it has made no progress.
    pub should_stop: &'a dyn Fn() -> bool,
}

impl Environment<'_> {
    /// With no UDFs and no deadline.
    pub fn at(now_micros: i64) -> Self {
        Self { now_micros, udfs: None, should_stop: &|| false }
    }
}
