//! Building replies with few allocations.

use std::fmt::{Display, Write};

use bytes::{Bytes, BytesMut};
use cosmolite_engine::{Error, Status};
use http::header::{CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};
use http::{Response, StatusCode};
use serde::Serialize;

use crate::protocol::activity::ActivityId;

const ACTIVITY_ID: HeaderName = HeaderName::from_static("x-ms-activity-id");
pub(super) const REQUEST_CHARGE: HeaderName = HeaderName::from_static("x-ms-request-charge");
const SUBSTATUS: HeaderName = HeaderName::from_static("x-ms-substatus");
const RETRY_AFTER_MS: HeaderName = HeaderName::from_static("x-ms-retry-after-ms");

pub(crate) struct ResponseBuilder {
    headers: HeaderMap,
    /// All header values are slices of this one buffer.
    values: BytesMut,
}

impl ResponseBuilder {
    /// Has room for the headers of a reply about an item.
    pub(crate) fn new() -> Self {
        Self { headers: HeaderMap::with_capacity(16), values: BytesMut::with_capacity(640) }
    }

    /// The caller escapes text that may have control characters.
    pub(crate) fn header(&mut self, name: HeaderName, value: impl Display) {
        write!(self.values, "{value}").expect("the buffer grows as needed");
        let value = HeaderValue::from_maybe_shared(self.values.split().freeze());
        self.headers.insert(name, value.expect("a header value has no control character"));
    }

    /// Spares the formatting and the copy.
    pub(crate) fn constant(&mut self, name: HeaderName, value: HeaderValue) {
        self.headers.insert(name, value);
    }

    pub(crate) fn optional(&mut self, name: HeaderName, value: Option<impl Display>) {
        if let Some(value) = value {
            self.header(name, value);
        }
    }

    pub(crate) fn substatus(&mut self, substatus: Option<u32>) {
        self.optional(SUBSTATUS, substatus);
    }

    /// `body` is JSON, unless it is empty or a header says otherwise.
    pub(crate) fn finish(mut self, status: Status, body: Bytes) -> Response<Bytes> {
        if !body.is_empty() {
            self.headers
                .entry(CONTENT_TYPE)
                .or_insert(const { HeaderValue::from_static("application/json") });
        }
        let mut response = Response::new(body);
        *response.headers_mut() = self.headers;
        *response.status_mut() = StatusCode::from_u16(status.code()).expect("three digits");
        response
    }

    /// Every error has a JSON body, since the JavaScript SDK throws on any other.
    pub(crate) fn refuse(mut self, error: &Error, activity_id: ActivityId<'_>) -> Response<Bytes> {
        self.substatus(error.substatus);
        self.optional(RETRY_AFTER_MS, error.retry_after_ms);
        self.finish(error.status, error.body(&activity_id.to_string()).into())
    }
}

pub(crate) fn empty_response(status: Status) -> Response<Bytes> {
    ResponseBuilder::new().finish(status, Bytes::new())
}

pub(crate) fn json_response(body: &impl Serialize) -> Response<Bytes> {
    let body = serde_json::to_vec(body).expect("our replies have only string keys");
    ResponseBuilder::new().finish(Status::Ok, body.into())
}

/// Adds what every reply has, whether or not the request reached the engine.
pub(crate) fn stamp(response: &mut Response<Bytes>, activity_id: ActivityId<'_>) {
    let headers = response.headers_mut();
    headers.entry(REQUEST_CHARGE).or_insert(const { HeaderValue::from_static("0") });
    let value = match activity_id {
        ActivityId::Text(text) => HeaderValue::from_str(text),
        ActivityId::Guid(guid) => HeaderValue::try_from(guid.to_string()),
    };
    if let Ok(value) = value {
        headers.insert(ACTIVITY_ID, value);
    }
}

pub(crate) fn charge_of(response: &Response<Bytes>) -> &str {
    response.headers().get(REQUEST_CHARGE).and_then(|value| value.to_str().ok()).unwrap_or_default()
}
