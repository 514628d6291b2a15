//! The operations that clients ask for.

pub(crate) mod items;
pub(crate) mod metadata;
pub(crate) mod query;
pub(crate) mod scripts;
pub(crate) mod txn;
