//! The binary formats. They do no I/O, and know nothing of what the bytes ask for.

pub(crate) mod binary_json;
pub mod hybridrow;
pub mod rntbd;
