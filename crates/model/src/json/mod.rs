//! JSON text: checked once on the way in, then read in place.
//!
//! Stored text is *canonical*: no white space, no repeated member, and one spelling for each
//! string and number. Equal scalars therefore have equal bytes, and [`JsonView`] can skip through
//! a document without checking anything.

mod canonical;
mod outline;
mod parse;
mod skip;
mod view;
mod write;

pub(crate) use canonical::{Canonical, canonicalize};
pub(crate) use outline::Outline;
pub use parse::parse;
pub use skip::Census;
pub(crate) use skip::census;
pub use view::{Elements, JsonKind, JsonView, Member, Members};
pub use write::{write_string, write_value, write_value_with};

use crate::limits::NESTING_LEVELS_MAX;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum JsonError {
    #[error("{cause} at byte {offset}")]
    Malformed { cause: String, offset: usize },
    #[error("more than {NESTING_LEVELS_MAX} levels of nesting")]
    TooDeep,
    #[error("the value is not an object")]
    NotAnObject,
}

impl From<jiter::JiterError> for JsonError {
    fn from(error: jiter::JiterError) -> Self {
        Self::Malformed { cause: error.error_type.to_string(), offset: error.index }
    }
}
