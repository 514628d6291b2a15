//! The database: every rule of the service, behind typed operations.
//!
//! It is synchronous and is handed its time, so it knows no sockets, files or system clock. An
//! [`Account`] takes a [`Request`] and gives a [`Reply`]:
//!
//! ```text
//! find the container -> check the principal -> admit (budget) -> run -> commit -> charge
//! ```
//!
//! | Module | Job |
//! |---|---|
//! | `catalog`, `metadata` | Databases, containers, users, scripts and offers, and the operations on them |
//! | `definition` | A container's settings |
//! | `store` | A container's items, and the one commit path |
//! | `data`, `query` | The operations on items |
//! | `index` | The indexes that queries have asked for |
//! | `scripting` | Stored procedures, triggers and UDFs, on an interpreter that is handed in |
//! | `ttl` | Expiry, and the purge |
//! | `metering` | Charges, budgets and bills |
//! | `recorder`, `recovery` | What goes to a [`Journal`], and starting from one |
//! | `snapshots`, `transfer` | Reset and restore; seeds, import and export |
//! | `access` | What each kind of credential may do |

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
