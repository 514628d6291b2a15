//! The database: every rule of the service, behind typed operations.
//!
//! It is synchronous and is handed its time, so it knows no sockets, files or system clock. An
//! [`Account`] takes a [`Request`] and gives a [`Reply`]:
//!
//! ```text
//! find the container -> check the principal -> admit (budget) -> run -> commit -> charge
//! ```
//!
//! A module imports only those above it in this table. `catalog/shared.rs` has the order of locks.
//!
//! | Module | Job |
//! |---|---|
//! | `api` | Requests, replies, errors, and the traits for a journal and an interpreter |
//! | `support` | The clock, ids, the journal's recorder, persistent trees, lists of item numbers, yielding a thread |
//! | `schema` | The settings of containers, scripts and permissions |
//! | `store` | A container's items and indexes, and the one commit path |
//! | `metering` | Charges, budgets, offers and bills |
//! | `catalog` | Databases, containers, users, scripts and offers, as one immutable value |
//! | `access` | What each kind of credential may do |
//! | `ops` | The operations on items and on resources |
//! | `background` | The purge, and all else that the clock sets off |
//! | `admin` | Opening a journal, snapshots, statistics, import and export |
//! | `account` | The public face |

mod access;
mod account;
mod admin;
mod api;
mod background;
mod catalog;
mod metering;
mod ops;
mod schema;
mod store;
mod support;

pub use account::Account;
pub use admin::recovery::OpenError;
pub use api::*;
pub use metering::{Bill, Sizing};
pub use ops::PreparedImport;
