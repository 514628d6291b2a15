//! The query language of Azure Cosmos DB for NoSQL. It knows no storage and no JavaScript: it
//! reads documents from a [`Source`], and calls user-defined functions through [`Udfs`].
//!
//! # The lifecycle of a query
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
//!
//! # The modules
//!
//! A module imports only those in the rows above it.
//!
//! | Module | Job |
//! |---|---|
//! | `limits`, `error` | Our own bounds on a query; why one fails, in the service's codes and words |
//! | `syntax`, `like` | From text to a tree and back; the patterns of `LIKE` |
//! | `sort_hash` | The order among arrays, and among objects |
//! | `request`, `datum` | The body of a request; values that stay text for as long as they can |
//! | `path`, `memory` | Paths into an item; the count of the memory that a query holds |
//! | `search` | The mathematics of vectors, full text and shapes |
//! | `index` | What a filter asks of indexes |
//! | `mask` | What a reader sees in place of masked values |
//! | `functions` | The table of built-in functions |
//! | `program` | A query with its names resolved |
//! | `position`, `origin` | Places in the order of documents; the place in a document that a value comes from |
//! | `schema` | What the compiler asks of a container |
//! | `access` | What indexes can do for a program |
//! | `host` | The traits that a caller implements to run a query |
//! | `eval` | Expressions, joins and groups |
//! | `bind` | From a tree to a program, with constants folded |
//! | `query` | The compiled [`Query`] |
//! | `exec`, `plan` | Pages and continuations; the [`Plan`] by which SDKs query many partitions |
//! | `condition`, `computed` | The condition of a patch; the rules for computed properties |
//! | `projection` | The definition of a global secondary index |
//! | `shape`, `advice` | A query without its values; how it could be written to cost less |

mod access;
mod advice;
mod bind;
mod computed;
mod condition;
mod datum;
mod error;
mod eval;
mod exec;
pub mod functions;
mod host;
mod index;
mod like;
mod limits;
mod mask;
mod memory;
mod origin;
mod path;
mod plan;
mod position;
mod program;
mod projection;
mod query;
mod request;
mod schema;
mod search;
mod shape;
mod sort_hash;
mod syntax;

pub use access::Access;
pub use advice::Advice;
pub use computed::{check_computed_property, check_stored_computed_property};
pub use condition::Condition;
pub use error::{Fault, QueryError, Span};
pub use exec::{Page, PageRequest, Work};
pub use host::{Environment, Hit, Row, Rows, Source, Udfs};
pub use index::{Cut, Interval, KeySet, Predicate, Search};
pub use mask::{Mask, MaskStrategy};
pub use path::{ItemPath, Step};
pub use plan::{Features, GatewayOptions, GatewayRefusal, Plan};
pub use position::Position;
pub use program::OrderKey;
pub use projection::picked_properties;
pub use query::Query;
pub use request::QuerySpec;
pub use schema::{Schema, Schemaless};
pub use search::{
    Bounds, Language, Metric, Quantized, SearchPolicy, ShapePath, Term, TextPath,
    VECTOR_DATA_TYPES, Vector, Words,
};
