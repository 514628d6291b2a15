//! What a query needs from outside: a schema to compile against, documents, UDFs and the time.

use cosmolite_model::{Document, Value};

use crate::error::Result;
use crate::mask::Mask;
use crate::{ItemPath, OrderKey, Position, Predicate, SearchPolicy, Vector};

/// What the compiler needs to know of a container.
pub trait Schema {
    /// The query that defines the computed property of that name.
    fn computed_property(&self, name: &str) -> Option<&str>;

    /// Whether the indexing policy includes a path, which starts at a stored or a `computed` member.
    fn is_indexed(&self, path: &ItemPath, computed: bool) -> bool;

    fn search_policy(&self) -> &SearchPolicy {
        SearchPolicy::DEFAULT
    }

    /// What the query's rows must hide of each document.
    fn mask(&self) -> Option<&Mask> {
        None
    }
}

/// The schema of plain documents, with no index and no computed property.
#[derive(Clone, Copy, Debug)]
pub struct Schemaless;

impl Schema for Schemaless {
    fn computed_property(&self, _: &str) -> Option<&str> {
        None
    }

    fn is_indexed(&self, _: &ItemPath, _: bool) -> bool {
        false
    }
}

/// A document, with a number that is its own for as long as it exists.
#[derive(Clone, Copy, Debug)]
pub struct Row<'a> {
    pub number: u64,
    pub document: &'a Document,
}

/// An error ends the rows; a source gives [`Stopped`](crate::QueryError::Stopped) to end the page.
pub type Rows<'a> = Box<dyn Iterator<Item = Result<Row<'a>>> + 'a>;

/// The documents that a query reads. A source may ignore a predicate, since the query tests every
/// row itself, but it must not leave out a document for which the predicate holds.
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
