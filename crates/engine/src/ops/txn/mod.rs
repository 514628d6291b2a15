//! What all operations on items share: admission, scopes, transactions and paging.

pub(crate) mod allowance;
pub(crate) mod call;
pub(crate) mod paging;
mod patch;
pub(crate) mod scope;
mod session;
pub(crate) mod transaction;

pub(crate) use call::{Call, LogicalKey};
pub(crate) use transaction::{ItemOutcome, Transaction, import};
