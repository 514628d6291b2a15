//! The unsigned requests with which scripts wait for Microsoft's container images. Azure refuses
//! them all, so only our own image answers them.

use bytes::Bytes;

use crate::protocol::response::json_response;
use http::header::{ACCEPT, AUTHORIZATION, HeaderValue, LOCATION};
use http::request::Parts;
use http::{Method, Response, StatusCode};
use serde_json::{Value, json};

pub(crate) fn answer(
    head: &Parts,
    account_document: impl FnOnce() -> Value,
) -> Option<Response<Bytes>> {
    if head.headers.contains_key(AUTHORIZATION)
        || !matches!(head.method, Method::GET | Method::HEAD)
    {
        return None;
    }
    match head.uri.path() {
        "/alive" | "/ready" | "/status" | "/health" => {
            Some(json_response(json!({ "alive": true, "ready": true }).to_string()))
        }
        "/" if wants_a_page(head) => Some(redirect_to_explorer()),
        "/" => Some(json_response(account_document().to_string())),
        _ => None,
    }
}

fn wants_a_page(head: &Parts) -> bool {
    // Java's `HttpURLConnection` also asks for HTML first, but only browsers ask for XHTML.
    let accepted = head.headers.get(ACCEPT).and_then(|value| value.to_str().ok());
    accepted.is_some_and(|types| types.contains("application/xhtml+xml"))
}

/// The target has no host, so that it holds behind a mapped port.
fn redirect_to_explorer() -> Response<Bytes> {
    let mut response = Response::default();
    *response.status_mut() = StatusCode::FOUND;
    response.headers_mut().insert(LOCATION, HeaderValue::from_static("/_explorer/"));
    response
}
