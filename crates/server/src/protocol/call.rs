//! A whole request, as a front end hands it to the pipeline.

use bytes::Bytes;
use cosmolite_engine::{Error, RegionId, Status};
use cosmolite_model::limits::REQUEST_BYTES_MAX;
use http::Method;

use super::{BaseUrl, Replica, RequestHeaders, ResourcePath, Viewpoint};

/// A request for a resource, whatever transport carried it.
pub(crate) struct Call<'a> {
    pub(crate) channel: Channel<'a>,
    /// `None` is the global endpoint.
    pub(crate) region: Option<RegionId>,
    pub(crate) method: &'a Method,
    pub(crate) path: ResourcePath<'a>,
    pub(crate) headers: &'a RequestHeaders<'a>,
    pub(crate) body: Bytes,
}

/// The part of the service that a call was sent to.
#[derive(Clone, Copy)]
pub(crate) enum Channel<'a> {
    Gateway(Viewpoint<'a>),
    /// The client asks the gateway where the replicas of the call's path are. It may list the key
    /// ranges that it wants, joined by commas.
    AddressLookup {
        base_url: BaseUrl<'a>,
        range_ids: Option<&'a str>,
    },
    /// The client is in Direct mode.
    Replica(Replica),
}

impl Call<'_> {
    pub(crate) fn is_direct(&self) -> bool {
        matches!(self.channel, Channel::Replica(_))
    }
}

/// Why a transport could not deliver a request's body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BodyError {
    TooLarge,
    TimedOut { secs: u64 },
    Broken,
    NoRoom,
}

impl From<BodyError> for Error {
    fn from(error: BodyError) -> Self {
        match error {
            BodyError::TooLarge => Self::new(
                Status::RequestEntityTooLarge,
                format!("Request size is too large. The limit is {REQUEST_BYTES_MAX} bytes."),
            ),
            BodyError::TimedOut { secs } => Self::new(
                Status::RequestTimeout,
                format!("The request body did not arrive within {secs} seconds."),
            ),
            BodyError::Broken => {
                Self::bad_request("The request body ended early or was badly framed.")
            }
            BodyError::NoRoom => super::overloaded("large requests"),
        }
    }
}
