//! What all operations on items share: admission, scopes, transactions and paging.

mod call;
mod deadline;
mod lease;
pub(crate) mod paging;
mod patch;
pub(crate) mod routing;
pub(crate) mod scope;
pub(crate) mod transaction;

pub(crate) use call::{Call, LogicalKey};
pub(crate) use deadline::Deadline;
pub(crate) use lease::Lease;
pub(crate) use routing::Route;
pub use transaction::PreparedImport;
pub(crate) use transaction::{ItemOutcome, Transaction, finish_import, import, prepare_import};
