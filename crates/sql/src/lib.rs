//! The query language of Azure Cosmos DB for NoSQL. It knows no storage and no JavaScript: it
//! reads documents from a [`Source`], and calls user-defined functions through [`Udfs`].
//!
//! # A query's way
//!
//! Take `SELECT c.name FROM c WHERE c.age >= @adult AND LENGTH(c.name) < 5 ORDER BY c.age`.
//!
//! 1. `request` reads the body into a [`QuerySpec`]: the text, and `@adult = 18`.
//! 2. `syntax` parses the text into a tree, with a span on each node for error messages.
//! 3. `bind` turns the tree into a `program`. `c` becomes slot 0, which will hold each document;
//!    `@adult` becomes the constant 18; the select list becomes the object `{"name": c.name}`.
//! 4. `access` finds what the [`Schema`]'s indexes can do. The first condition becomes the
//!    [`Predicate`] "`/age` is a number from 18 up". The second needs the document.
//! 5. `exec` asks the source for candidates in the order of `/age`, tests each, and copies the
//!    names into the [`Page`]. Documents stay text throughout. The continuation holds the age and
//!    the number of the last document, and the next page starts after those.
//!
//! Apart from that, `plan` gives SDKs the [`Plan`] by which they run a query over many partitions,
//! and `search` has the mathematics of vectors, full text and shapes.
//!
//! ```
//! use cosmolite_model::Document;
//! use cosmolite_sql::{Environment, PageRequest, Query, QuerySpec, Schemaless};
//!
//! let documents = [
//!     (1, Document::parse(br#"{"name": "Ada", "age": 36}"#)?),
//!     (2, Document::parse(br#"{"name": "Bo", "age": 9}"#)?),
//!     (3, Document::parse(br#"{"name": "Cy", "age": 20}"#)?),
//! ];
//! let spec = QuerySpec::parse(br#"{
//!     "query": "SELECT c.name FROM c WHERE c.age >= @adult AND LENGTH(c.name) < 5 ORDER BY c.age",
//!     "parameters": [{"name": "@adult", "value": 18}]
//! }"#)?;
//! let query = Query::compile(&spec, &Schemaless)?;
//! let page = |continuation| {
//!     let request = PageRequest { rows_max: 1, continuation };
//!     query.run_page(&documents.as_slice(), request, Environment::at(0))
//! };
//!
//! let first = page(None)?;
//! assert_eq!(first.rows, r#"{"name":"Cy"}"#);
//! let second = page(first.continuation.as_deref())?;
//! assert_eq!((second.rows.as_str(), second.continuation), (r#"{"name":"Ada"}"#, None));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod access;
mod bind;
mod datum;
mod error;
mod exec;
pub mod functions;
mod host;
mod like;
mod limits;
mod memory;
mod path;
mod plan;
mod program;
mod query;
mod request;
mod search;
mod syntax;

pub use access::{Access, Cut, Interval, KeySet, Predicate};
pub use error::{Fault, QueryError};
pub use exec::{Page, PageRequest, Position, Work};
pub use host::{Environment, Row, Rows, Schema, Schemaless, Source, Udfs};
pub use path::{ItemPath, Step};
pub use plan::{Features, GatewayOptions, GatewayRefusal, Plan};
pub use program::OrderKey;
pub use query::{Condition, Query, check_computed_property, check_stored_computed_property};
pub use request::QuerySpec;
pub use search::{Language, Metric, SearchPolicy, VECTOR_DATA_TYPES, Vector};
pub use syntax::Span;
