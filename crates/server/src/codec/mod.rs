//! The binary formats. They do no I/O, and know nothing of what the bytes ask for.

pub(crate) mod binary_json;
pub mod hybridrow;
pub mod rntbd;

/// Most clients read no reply until they have sent the whole request, and closing on them shows
/// as a reset in place of our 413. So an oversized body is read and dropped, up to this size.
pub(crate) const DISCARDED_BYTES_MAX: usize = 256 * 1024 * 1024;
