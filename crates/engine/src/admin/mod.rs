//! What is done to an account as a whole, rather than asked of it by a client.

pub(crate) mod absence;
pub(crate) mod properties;
pub(crate) mod recovery;
pub(crate) mod regions;
pub(crate) mod report;
pub(crate) mod snapshots;
pub(crate) mod transfer;
