//! The framing of RNTBD, the binary protocol of Direct mode.

pub(crate) mod decoder;
pub(crate) mod frame;
pub(crate) mod token_ids;

pub use self::decoder::{Decoder, Request};
pub use self::frame::{FrameError, Head, Kind, Token};
