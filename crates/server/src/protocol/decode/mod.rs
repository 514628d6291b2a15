//! From a verb, a route and headers to a typed operation. Bodies pass through as JSON text, for
//! the engine to check.

mod data;
mod metadata;

use bytes::Bytes;
use cosmolite_engine::{
    Conditions, Consistency, Context, Error, MetadataFeed, Operation, PageSize, Paging, Principal,
    Request, Result, ScriptKind,
};
use http::Method;
use serde_json::json;

use super::headers::{is_true, parse_optional};
use super::{Call, Route};
use crate::AccountKey;
use crate::codec::binary_json;
use crate::codec::binary_json::BinaryJsonError;

/// The versions of the REST API, with those that SDKs send today first.
#[rustfmt::skip]
const API_VERSIONS: [&str; 19] = [
    "2020-07-15", "2020-11-05", "2019-10-14", "2018-12-31", "2018-09-17", "2018-08-31",
    "2018-06-18", "2017-11-15", "2017-05-03", "2017-02-22", "2017-01-19", "2016-11-14",
    "2016-07-11", "2016-05-30", "2015-12-16", "2015-08-06", "2015-06-03", "2015-04-08",
    "2014-08-21",
];

/// `key` signs the resource tokens that the reply may hold.
pub(crate) fn decode(
    call: &Call<'_>,
    route: Route,
    principal: Principal,
    key: &AccountKey,
) -> Result<Request> {
    let context = call.context(principal)?;
    let operation = match (call.method, route) {
        (_, Route::Items { container, name: Some(name) }) => {
            Operation::Data { container, call: data::on_item(call, name)? }
        }
        (_, Route::Items { container, name: None }) => {
            Operation::Data { container, call: data::on_feed(call)? }
        }
        (&Method::POST, Route::DeleteByKey { container }) => {
            Operation::Data { container, call: data::delete_by_key(call)? }
        }
        (
            &Method::POST,
            Route::Metadata {
                feed: MetadataFeed::Scripts { container, kind: ScriptKind::StoredProcedure },
                name: Some(procedure),
            },
        ) => Operation::Data { container, call: data::execute(call, procedure)? },
        (_, Route::Metadata { feed, name }) => {
            Operation::Metadata(metadata::decode(call, feed, name, key)?)
        }
        (&Method::GET, Route::KeyRanges { container }) => {
            Operation::KeyRanges { container, if_none_match: owned(call.headers.if_none_match) }
        }
        _ => return Err(Error::method_not_allowed()),
    };
    Ok(Request { operation, context })
}

/// The parts that many operations share.
impl Call<'_> {
    fn context(&self, principal: Principal) -> Result<Context> {
        let headers = self.headers;
        if !headers.version.is_some_and(|version| API_VERSIONS.contains(&version)) {
            let text = "Invalid API version. Ensure a valid x-ms-version header value is passed.";
            return Err(Error::bad_request(text).bare());
        }
        let level = headers.consistency;
        Ok(Context {
            principal,
            consistency: parse_optional("x-ms-consistency-level", level, Consistency::parse)?,
            session_token: owned(headers.session_token),
            intended_container: owned(headers.intended_container),
            client_encrypted: is_true(headers.client_encrypted),
            direct: self.direct,
            ..Context::default()
        })
    }

    fn conditions(&self) -> Conditions {
        let headers = self.headers;
        Conditions {
            if_match: owned(headers.if_match),
            if_none_match: owned(headers.if_none_match),
        }
    }

    fn paging(&self) -> Result<Paging> {
        let headers = self.headers;
        Ok(Paging {
            size: headers.page_size.map(PageSize::parse).transpose()?.unwrap_or_default(),
            continuation: owned(headers.continuation),
        })
    }

    /// SDKs differ in which of these marks they send.
    fn is_query(&self) -> bool {
        let is_type = |media_type| self.headers.has_media_type(media_type);
        is_true(self.headers.is_query) || is_type("application/query+json") || self.is_bare_sql()
    }

    fn is_bare_sql(&self) -> bool {
        self.headers.has_media_type("application/sql")
    }

    fn query_body(&self) -> Result<Bytes> {
        if !self.is_bare_sql() {
            return self.json_body();
        }
        let text = str::from_utf8(&self.body).map_err(Error::invalid_input)?;
        Ok(json!({ "query": text }).to_string().into())
    }

    pub(super) fn json_body(&self) -> Result<Bytes> {
        json_text(self.body.clone())
    }
}

/// Binary JSON comes with the same content type as text, and is told by its first byte.
pub(super) fn json_text(body: Bytes) -> Result<Bytes> {
    if !binary_json::is_binary(&body) {
        return Ok(body);
    }
    binary_json::to_text(&body).map(Bytes::from).map_err(|error| match error {
        BinaryJsonError::TooLarge => Error::too_large(),
        _ => Error::invalid_input(error),
    })
}

fn owned(header: Option<&str>) -> Option<String> {
    header.map(str::to_owned)
}
