//! The id by which a client, a reply and the log refer to one request.

use std::fmt;

use cosmolite_model::Guid;

/// This is the client's GUID, or else a new one.
#[derive(Clone, Copy)]
pub(crate) enum ActivityId<'a> {
    Text(&'a str),
    Guid(Guid),
}

impl<'a> ActivityId<'a> {
    pub(crate) fn new(sent: Option<&'a str>) -> Self {
        sent.map_or_else(|| Self::Guid(Guid::of_random_bits(fastrand::u128(..))), Self::Text)
    }
}

impl fmt::Display for ActivityId<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => f.write_str(text),
            Self::Guid(guid) => guid.fmt(f),
        }
    }
}
