//! Builds HTTP replies with few allocations.

use std::fmt::{Display, Write};
use std::iter;

use bytes::{Bytes, BytesMut};
use cosmolite_engine::{Error, Status, substatus};
use http::header::{CONTENT_TYPE, HeaderMap, HeaderValue};
use http::{Response, StatusCode};
use serde_json::json;

use super::ActivityId;
use super::account::ACCOUNT_ID;
use super::headers::reply::{self, ReplyHeader};

pub(crate) struct ResponseBuilder {
    headers: HeaderMap,
    /// All header values are slices of this one buffer.
    values: BytesMut,
    /// This stands in for the status of a refusal.
    pub(crate) foreign_status: Option<StatusCode>,
}

impl ResponseBuilder {
    /// It starts with room for the headers of a reply about an item.
    pub(crate) fn new() -> Self {
        let (headers, values) = (HeaderMap::with_capacity(16), BytesMut::with_capacity(640));
        Self { headers, values, foreign_status: None }
    }

    /// The caller escapes text that may have control characters.
    pub(crate) fn header(&mut self, header: ReplyHeader, value: impl Display) {
        write!(self.values, "{value}").expect("the buffer grows as needed");
        self.end_value(header);
    }

    /// The value is the pieces one after another. This is quicker than formatting them.
    pub(crate) fn joined<'a>(
        &mut self,
        header: ReplyHeader,
        pieces: impl Iterator<Item = &'a str>,
    ) {
        pieces.for_each(|piece| self.values.extend_from_slice(piece.as_bytes()));
        self.end_value(header);
    }

    pub(crate) fn number(&mut self, header: ReplyHeader, value: Option<impl itoa::Integer>) {
        if let Some(value) = value {
            self.joined(header, iter::once(itoa::Buffer::new().format(value)));
        }
    }

    fn end_value(&mut self, header: ReplyHeader) {
        let value = HeaderValue::from_maybe_shared(self.values.split().freeze());
        self.headers.insert(header.name, value.expect("a header value has no control character"));
    }

    pub(crate) fn optional(&mut self, header: ReplyHeader, value: Option<impl Display>) {
        if let Some(value) = value {
            self.header(header, value);
        }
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
        let own = || StatusCode::from_u16(status.code()).expect("three digits");
        *response.status_mut() = self.foreign_status.unwrap_or_else(own);
        response
    }

    /// Every error has a JSON body, since the JavaScript SDK throws on any other. The caller words
    /// the `message`.
    pub(crate) fn refuse(mut self, error: &Error, message: &str) -> Response<Bytes> {
        self.optional(reply::SUBSTATUS, error.substatus);
        self.optional(reply::RETRY_AFTER_MS, error.retry_after_ms);
        let name = self.foreign_status.map_or_else(|| error.status.name().to_owned(), name_of);
        let mut body = json!({ "code": name, "message": message });
        if let Some(info) = &error.additional_info {
            body["additionalErrorInfo"] = info.as_str().into();
        }
        // A removed region describes an account that is nowhere.
        if error.is(Status::Forbidden, substatus::ACCOUNT_NOT_FOUND) {
            body["id"] = ACCOUNT_ID.into();
            body["writableLocations"] = json!([]);
            body["readableLocations"] = json!([]);
        }
        self.finish(error.status, body.to_string().into())
    }
}

/// A status is named as the service names its own, such as `BadGateway`, or else by its number.
fn name_of(status: StatusCode) -> String {
    status.canonical_reason().unwrap_or(status.as_str()).replace(' ', "")
}

pub(crate) fn json_response(json: impl Into<Bytes>) -> Response<Bytes> {
    ResponseBuilder::new().finish(Status::Ok, json.into())
}

/// The envelope of Cosmolite's own routes, whose message is the bare sentence.
pub(crate) fn plain_refusal(error: &Error) -> Response<Bytes> {
    ResponseBuilder::new().refuse(error, &error.text)
}

/// Adds what every reply has, whether or not the request reached the engine.
pub(crate) fn stamp(response: &mut Response<Bytes>, activity_id: ActivityId<'_>) {
    let headers = response.headers_mut();
    headers.entry(reply::REQUEST_CHARGE.name).or_insert(const { HeaderValue::from_static("0") });
    let value = match activity_id {
        ActivityId::Text(text) => HeaderValue::from_str(text),
        ActivityId::Guid(guid) => HeaderValue::try_from(guid.to_string()),
    };
    if let Ok(value) = value {
        headers.insert(reply::ACTIVITY_ID.name, value);
    }
}
