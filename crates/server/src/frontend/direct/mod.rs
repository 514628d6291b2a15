//! Direct mode. A request says what an HTTP one would, with numbered tokens for the path and the
//! headers, so this module only translates:
//!
//! ```text
//! Head and body -> Call -> (the pipeline) -> Answer -> Frame
//! ```

mod encode;
mod exchange;
mod headers;
mod operation;
#[cfg(test)]
mod tests;

pub(crate) use self::encode::Frame;
pub(crate) use self::exchange::{Session, is_opening};
