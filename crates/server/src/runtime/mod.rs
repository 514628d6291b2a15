//! What happens between a typed request and its reply.

pub(crate) mod executor;
pub(crate) mod faults;
pub(crate) mod lanes;
pub(crate) mod request_log;
pub(crate) mod scheduler;
pub(crate) mod summary;
pub(crate) mod work;
