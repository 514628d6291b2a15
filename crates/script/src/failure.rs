//! Exceptions, in the words of the service.

use std::fmt::Display;

use cosmolite_engine::{Error, Status};
use rquickjs::{CaughtError, Coerced, Value};

use crate::limits::{HEAP_BYTES_MAX, STACK_BYTES_MAX};

/// What stack traces call the script.
pub(crate) const FILE_NAME: &str = "script.js";
/// A script can throw a string as large as its heap.
const TEXT_BYTES_MAX: usize = 16 * 1024;

pub(crate) fn of_compiling(caught: CaughtError<'_>) -> Error {
    describe("compiling Javascript", caught)
}

pub(crate) fn of_running(caught: CaughtError<'_>) -> Error {
    describe("executing function", caught)
}

pub(crate) fn of_udf(caught: CaughtError<'_>) -> Error {
    describe("executing Javascript", caught)
}

/// The interpreter itself could not be had.
pub(crate) fn internal(cause: impl Display) -> Error {
    Error::new(Status::InternalServerError, format!("The script could not be run: {cause}"))
}

/// The limit that a script has run into, if that is why this was thrown.
pub(crate) fn exceeded_limit(thrown: &Value<'_>) -> Option<String> {
    let (what, bytes) = match member(thrown, "message").and_then(text).as_deref() {
        Some("Maximum call stack size exceeded") => ("stack", STACK_BYTES_MAX),
        Some("out of memory") => ("memory", HEAP_BYTES_MAX),
        // What QuickJS throws when it has no room left for an error.
        _ if thrown.is_null() => ("memory", HEAP_BYTES_MAX),
        _ => return None,
    };
    Some(format!("A script may use at most {} MB of {what}.", bytes >> 20))
}

fn describe(activity: &str, caught: CaughtError<'_>) -> Error {
    let opening = format!("Encountered exception while {activity}. Exception =");
    let thrown = match caught {
        CaughtError::Exception(exception) => exception.into_value(),
        CaughtError::Value(value) => value,
        CaughtError::Error(error) => return Error::bad_request(format!("{opening} {error}")),
    };
    let shown = show(&thrown).unwrap_or_else(|| thrown.type_name().to_owned());
    let mut lines = vec![format!("{opening} {shown}")];
    lines.extend(exceeded_limit(&thrown));
    lines.extend(own_frames(&thrown).map(|frames| format!("Stack trace: {shown}\n{frames}")));
    let mut error = Error::bad_request(lines.join("\r\n"));
    let number = member(&thrown, "number").and_then(|number| number.as_number());
    error.substatus = number.map(|number| number as u32).filter(|&number| number > 0);
    error
}

/// A plain object is shown as JSON, which says more than `[object Object]`.
fn show(thrown: &Value<'_>) -> Option<String> {
    if thrown.is_object() && !thrown.is_error() {
        return text(thrown.ctx().json_stringify(thrown).ok()??.into_value());
    }
    text(thrown.clone())
}

/// The stack without the frames of the prelude.
fn own_frames(thrown: &Value<'_>) -> Option<String> {
    let stack = text(member(thrown, "stack")?)?;
    Some(stack.lines().filter(|frame| frame.contains(FILE_NAME)).collect::<Vec<_>>().join("\n"))
}

fn member<'js>(value: &Value<'js>, name: &str) -> Option<Value<'js>> {
    value.as_object()?.get(name).ok().filter(|member: &Value<'js>| !member.is_undefined())
}

fn text(value: Value<'_>) -> Option<String> {
    let Coerced(string) = value.get::<Coerced<rquickjs::String<'_>>>().ok()?;
    let mut text = string.to_string_lossy().ok()?;
    text.truncate(text.floor_char_boundary(TEXT_BYTES_MAX));
    Some(text)
}
