//! The service's REST API, as translation: a [`Call`] becomes one typed operation, and the
//! engine's reply becomes a status, headers and a body.

pub(crate) mod activity;
pub(crate) mod batch;
mod decode;
pub(crate) mod headers;
mod path;
pub(crate) mod percent;
mod replica;

pub(crate) use self::replica::Replica;
use bytes::Bytes;
use http::Method;

use self::activity::ActivityId;
pub(crate) use self::decode::decode;
pub(crate) use self::headers::{RequestHeaders, parse_http_date};
pub(crate) use self::path::{ResourcePath, Route};
use crate::config::BaseUrl;

/// A request for a resource, whatever transport carried it.
pub(crate) struct Call<'a> {
    pub(crate) method: &'a Method,
    pub(crate) path: ResourcePath<'a>,
    pub(crate) headers: &'a RequestHeaders<'a>,
    pub(crate) body: Bytes,
    pub(crate) base_url: BaseUrl<'a>,
    pub(crate) activity_id: ActivityId<'a>,
    /// It was sent to a replica, past the gateway.
    pub(crate) direct: bool,
}
