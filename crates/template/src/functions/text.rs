//! Strings and their encodings.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use regex::Regex;

use super::{ANY, Function, hashes};
use crate::error::{Error, Result, invalid};
use crate::json;
use crate::limits::check_value_bytes;
use crate::value::{Value, needs};

const URI_RESERVED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

pub(super) const ALL: &[Function] = &[
    ("string", 1..=1, |it| Ok(it[0].to_json().map_or_else(Value::Unknown, |it| show(it).into()))),
    ("json", 1..=1, |it| parse_json(it[0].as_text()?)),
    ("format", 1..=ANY, |it| format(it[0].as_text()?, &it[1..])),
    ("toLower", 1..=1, |it| Ok(it[0].as_text()?.to_lowercase().into())),
    ("toUpper", 1..=1, |it| Ok(it[0].as_text()?.to_uppercase().into())),
    ("trim", 1..=1, |it| Ok(it[0].as_text()?.trim().into())),
    ("startsWith", 2..=2, |it| Ok(lower(&it[0])?.starts_with(&lower(&it[1])?).into())),
    ("endsWith", 2..=2, |it| Ok(lower(&it[0])?.ends_with(&lower(&it[1])?).into())),
    ("substring", 2..=3, substring),
    ("replace", 3..=3, |it| replace(it[0].as_text()?, it[1].as_text()?, it[2].as_text()?)),
    ("padLeft", 2..=3, pad_left),
    ("split", 2..=2, |it| split(it[0].as_text()?, &it[1])),
    ("join", 2..=2, |it| join(it[0].as_array()?, it[1].as_text()?)),
    ("guid", 1..=ANY, |it| Ok(hashes::guid(&dashed(it)?).into())),
    ("uniqueString", 1..=ANY, |it| Ok(hashes::unique_string(&dashed(it)?).into())),
    ("base64", 1..=1, |it| Ok(STANDARD.encode(it[0].as_text()?).into())),
    ("base64ToString", 1..=1, |it| from_base64(&it[0]).map(Value::from)),
    ("base64ToJson", 1..=1, |it| parse_json(&from_base64(&it[0])?)),
    ("uri", 2..=2, |it| Ok(uri(it[0].as_text()?, it[1].as_text()?).into())),
    ("uriComponent", 1..=1, |it| {
        Ok(utf8_percent_encode(it[0].as_text()?, URI_RESERVED).to_string().into())
    }),
    ("uriComponentToString", 1..=1, |it| {
        Ok((*percent_decode_str(it[0].as_text()?).decode_utf8_lossy()).into())
    }),
    ("fail", 1..=1, |it| invalid(it[0].as_text()?)),
];

/// A value as it stands in a string.
pub(crate) fn display(value: &Value) -> Result<String> {
    value.to_json().map(show).map_err(|cause| needs(&cause))
}

fn show(json: serde_json::Value) -> String {
    match json {
        serde_json::Value::Null => String::new(),
        serde_json::Value::Bool(value) => if value { "True" } else { "False" }.to_owned(),
        serde_json::Value::String(text) => text,
        other => other.to_string(),
    }
}

pub(super) fn lower(value: &Value) -> Result<String> {
    Ok(value.as_text()?.to_lowercase())
}

fn parse_json(text: &str) -> Result<Value> {
    Value::from_json(&json::parse(text).map_err(|error| Error::Invalid(error.cause))?)
}

fn dashed(parts: &[Value]) -> Result<String> {
    Ok(parts.iter().map(Value::as_text).collect::<Result<Vec<_>>>()?.join("-"))
}

/// Fills in .NET's placeholders. Of its formats it has only `D`, which pads an integer with zeros.
fn format(pattern: &str, arguments: &[Value]) -> Result<Value> {
    let shown = arguments.iter().map(display).collect::<Result<Vec<_>>>()?;
    let (mut text, mut rest) = (String::new(), pattern);
    while let Some(place) = rest.find(['{', '}']) {
        let (brace, after) = (&rest[place..=place], &rest[place + 1..]);
        text.push_str(&rest[..place]);
        if let Some(after) = after.strip_prefix(brace) {
            text.push_str(brace);
            rest = after;
            continue;
        }
        let Some((placeholder, after)) = after.split_once('}').filter(|_| brace == "{") else {
            return invalid("a brace has no partner; write two for a plain one");
        };
        let (index, style) = placeholder.split_once(':').unwrap_or((placeholder, "D0"));
        let argument = index.trim().parse().ok().and_then(|index: usize| shown.get(index));
        let width = style.strip_prefix(['D', 'd']).and_then(|digits| digits.parse::<u8>().ok());
        let Some((argument, width)) = argument.zip(width.map(usize::from)) else {
            return invalid(format!("Cosmolite cannot fill in {{{placeholder}}}"));
        };
        text.push_str(&format!("{argument:0>width$}"));
        check_value_bytes(text.len())?;
        rest = after;
    }
    Ok((text + rest).into())
}

fn substring(arguments: &[Value]) -> Result<Value> {
    let (text, start) = (arguments[0].as_text()?, arguments[1].as_count()?);
    let available = text.chars().count().checked_sub(start);
    let length = arguments.get(2).map(Value::as_count).transpose()?.or(available);
    match length.filter(|length| Some(*length) <= available) {
        Some(length) => Ok(text.chars().skip(start).take(length).collect::<String>().into()),
        None => invalid("the start and the length must lie within the string"),
    }
}

fn replace(text: &str, old: &str, new: &str) -> Result<Value> {
    if old.is_empty() {
        return invalid("the string to replace is empty");
    }
    check_value_bytes(text.matches(old).count().saturating_mul(new.len()))?;
    Ok(text.replace(old, new).into())
}

fn pad_left(arguments: &[Value]) -> Result<Value> {
    let (text, width) = (display(&arguments[0])?, arguments[1].as_count()?);
    let padding = arguments.get(2).map_or(Ok(" "), Value::as_text)?;
    if padding.chars().count() != 1 {
        return invalid("the padding must be one character");
    }
    check_value_bytes(width)?;
    Ok((padding.repeat(width.saturating_sub(text.chars().count())) + &text).into())
}

fn split(text: &str, delimiter: &Value) -> Result<Value> {
    let delimiters = match delimiter {
        Value::Text(one) if !one.is_empty() => {
            return Value::array(text.split(&**one).map(Into::into));
        }
        Value::Text(_) => &[],
        several => several.as_array()?,
    };
    let escaped = delimiters.iter().map(|it| it.as_text().map(regex::escape));
    let mut choices = escaped.collect::<Result<Vec<_>>>()?;
    choices.retain(|choice| !choice.is_empty());
    if choices.is_empty() {
        return Value::array([text.into()]);
    }
    let any = Regex::new(&choices.join("|")).or_else(|_| invalid("it has too many delimiters"))?;
    Value::array(any.split(text).map(Into::into))
}

fn join(parts: &[Value], delimiter: &str) -> Result<Value> {
    if let Some(unknown) = parts.iter().find(|part| part.is_unknown()) {
        return Ok(unknown.clone());
    }
    check_value_bytes(parts.len().saturating_mul(delimiter.len()))?;
    Ok(parts.iter().map(display).collect::<Result<Vec<_>>>()?.join(delimiter).into())
}

fn from_base64(value: &Value) -> Result<String> {
    let bytes = STANDARD.decode(value.as_text()?).or_else(|_| invalid("it is not base64"))?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// `relative` takes the place of what follows the last slash in the path of `base`.
fn uri(base: &str, relative: &str) -> String {
    let path_start = base.find("://").map_or(0, |place| place + 3);
    let folder = base[path_start..].rfind('/').map_or(base, |place| &base[..path_start + place]);
    format!("{folder}/{}", relative.trim_start_matches('/'))
}
