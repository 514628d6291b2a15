//! Reads the body and the parameters of a control request.

use std::fmt::Display;
use std::str::FromStr;

use cosmolite_engine::{Error, Result};
use serde::de::DeserializeOwned;

use crate::protocol::query_string;

/// An absent parameter has its type's default.
pub(super) fn parameter<T: FromStr + Default>(query: &str, name: &str) -> Result<T> {
    let Some(text) = query_string::parameter(query, name) else { return Ok(T::default()) };
    text.parse()
        .map_err(|_| Error::plain_bad_request(format!("The parameter '{name}' is invalid.")))
}

/// No body counts as `{}`.
pub(super) fn parse<Body: DeserializeOwned>(body: &[u8]) -> Result<Body> {
    match body.trim_ascii() {
        [] => serde_json::from_slice(b"{}"),
        object @ [b'{', ..] => serde_json::from_slice(object),
        _ => return Err(invalid_body("it must be a JSON object")),
    }
    .map_err(invalid_body)
}

pub(super) fn invalid_body(cause: impl Display) -> Error {
    Error::plain_bad_request(format!("The body is invalid: {cause}."))
}
