//! The service's REST API, as translation: a [`Call`] becomes one typed operation, and the
//! engine's reply becomes a status, headers and a body.

mod account;
mod addresses;
mod batch;
mod decode;
mod encode;
mod headers;
mod path;
mod response;

use bytes::Bytes;
use http::Method;

pub(crate) use self::account::account_document;
pub(crate) use self::addresses::AddressRequest;
pub(crate) use self::decode::decode;
pub(crate) use self::encode::encode;
pub(crate) use self::headers::{RequestHeaders, parse_http_date};
pub(crate) use self::path::{ResourcePath, Route};
pub(crate) use self::response::{ResponseBuilder, charge_of, empty_response, json_response, stamp};
use crate::activity::ActivityId;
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
