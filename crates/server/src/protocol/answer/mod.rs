//! What comes of a call. Each front end encodes it for its own transport.

mod content;

use cosmolite_engine::{Error, Receipt, Status};
use http::StatusCode;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, PercentEncode, utf8_percent_encode};

pub(crate) use self::content::Content;

/// What JavaScript's `encodeURIComponent` escapes, and a little more.
const COMPONENT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
const OVERLOAD_RETRY_MS: u64 = 1000;

pub(crate) struct Answer {
    pub(crate) result: Result<Content, Error>,
    pub(crate) receipt: Receipt,
    /// A fault rule may give a status that the service has no use for, as a proxy before it might.
    /// It stands in for the error's.
    pub(crate) foreign_status: Option<StatusCode>,
}

/// The client gets no answer: the transport closes the connection instead.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("the connection was dropped in place of a reply")]
pub(crate) struct DropConnection;

impl Answer {
    pub(crate) fn new(result: Result<Content, Error>, receipt: Receipt) -> Self {
        Self { result, receipt, foreign_status: None }
    }

    pub(crate) fn status_code(&self) -> u16 {
        let status =
            self.result.as_ref().map_or_else(|error| error.status, |content| content.status);
        self.foreign_status.map_or(status.code(), u16::from)
    }

    pub(crate) fn substatus(&self) -> Option<u32> {
        self.result.as_ref().map_or_else(|error| error.substatus, |content| content.substatus)
    }

    /// The service names the owner's rid only when something has succeeded.
    pub(crate) fn names_owner_rid(&self) -> bool {
        self.result.as_ref().is_ok_and(|content| !content.is_failed_batch)
    }
}

/// A refusal that never reached the engine has nothing on its receipt.
impl From<Error> for Answer {
    fn from(error: Error) -> Self {
        Self::new(Err(error), Receipt::default())
    }
}

/// A refusal that SDKs retry. `what` is the kind of work that there is too much of.
pub(crate) fn overloaded(what: &str) -> Error {
    let text = format!("Cosmolite has too many {what} in hand, and made no changes. Retry later.");
    let mut error = Error::new(Status::TooManyRequests, text);
    error.retry_after_ms = Some(OVERLOAD_RETRY_MS);
    error
}

pub(crate) fn escape_component(text: &str) -> PercentEncode<'_> {
    utf8_percent_encode(text, COMPONENT)
}

/// Escapes each segment, and leaves the slashes between them.
pub(crate) fn escape_path(path: &str) -> PercentEncode<'_> {
    const PATH: &AsciiSet = &COMPONENT.remove(b'/');
    utf8_percent_encode(path, PATH)
}
