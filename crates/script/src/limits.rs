//! The memory of one interpreter.

pub(crate) const HEAP_BYTES_MAX: usize = 128 * 1024 * 1024;
/// UDFs and the compile check run on the caller's thread, which must have this much to spare.
pub(crate) const STACK_BYTES_MAX: usize = 1024 * 1024;
