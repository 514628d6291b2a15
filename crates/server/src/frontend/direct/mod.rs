//! RNTBD, the binary protocol of Direct mode. A request says what an HTTP one would, with numbered
//! tokens for the path and the headers, so this module only translates:
//!
//! ```text
//! bytes -> Decoder -> Request -> Call -> (the service) -> Response -> bytes
//! ```
//!
//! The public part is the framing, which does no I/O.

mod exchange;
mod headers;
mod operation;
mod reply;
#[cfg(test)]
mod tests;

pub(crate) use self::exchange::{answer, greet, is_opening};
