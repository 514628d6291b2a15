//! Bodies as Resource Manager's clients write them.

use std::fmt::Display;

use cosmolite_engine::Status;
use cosmolite_template::member;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::error::{Error, Result};

/// An empty body is an empty object.
pub(crate) fn parse(body: &[u8]) -> Result<Value> {
    let text = str::from_utf8(body).map_err(invalid_content)?;
    match cosmolite_template::parse(text).map_err(invalid_content)? {
        Value::Null => Ok(json!({})),
        object @ Value::Object(_) => Ok(object),
        _ => Err(invalid_content("it must be a JSON object")),
    }
}

/// The member of that name in any case, unless it is null or missing.
pub(crate) fn optional<T: DeserializeOwned>(object: &Value, name: &str) -> Result<Option<T>> {
    let value = member(object, name);
    // The service reads a number or a Boolean from a string too, and the Azure CLI relies on that.
    let unquoted = || serde_json::from_str(&value.as_str()?.to_lowercase()).ok();
    let parsed = serde_json::from_value(value.clone()).or_else(|error| unquoted().ok_or(error));
    parsed.map_err(|error| invalid_content(format_args!("'{name}' has an {error}")))
}

pub(crate) fn required<T: DeserializeOwned>(object: &Value, name: &str) -> Result<T> {
    optional(object, name)?.ok_or_else(|| invalid_content(format_args!("it needs '{name}'")))
}

pub(crate) fn required_object<'a>(parent: &'a Value, name: &str) -> Result<&'a Value> {
    let object = Some(member(parent, name)).filter(|it| it.is_object());
    object.ok_or_else(|| invalid_content(format_args!("it needs the object '{name}'")))
}

/// Templates and Terraform send null for whatever is not set.
pub(crate) fn without_nulls(value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(without_nulls).collect(),
        Value::Object(members) => {
            let set = members.iter().filter(|(_, value)| !value.is_null());
            set.map(|(name, value)| (name.as_str(), without_nulls(value))).collect()
        }
        other => other.clone(),
    }
}

/// Gives the object `target` every member of `members`, in place of any of that name in any case.
pub(crate) fn overlay(target: &mut Value, members: &Value) {
    let Some((target, members)) = target.as_object_mut().zip(members.as_object()) else { return };
    let names: std::collections::HashSet<_> = members.keys().map(|it| it.to_lowercase()).collect();
    target.retain(|name, _| !names.contains(&name.to_lowercase()));
    target.extend(members.clone());
}

fn invalid_content(cause: impl Display) -> Error {
    let message = format!("The request content is invalid: {cause}.");
    Error::new(Status::BadRequest, "InvalidRequestContent", message)
}
