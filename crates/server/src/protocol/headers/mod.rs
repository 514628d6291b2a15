//! The headers of requests and replies, each with the token that stands for it in Direct mode.

pub(crate) mod reply;
mod request;
mod schema;
#[cfg(test)]
mod tests;

use chrono::DateTime;
use cosmolite_engine::{Error, Result};
use http::HeaderMap;

pub(crate) use self::request::RequestHeaders;
pub(crate) use self::schema::Header;
use self::schema::Support;

impl<'a> RequestHeaders<'a> {
    /// A header that the table lacks is ignored, since proxies and tracers add their own.
    pub(crate) fn read(map: &'a HeaderMap) -> Self {
        let mut headers = Self::default();
        for (name, value) in map {
            if let Some(header) = Header::named(name.as_str()) {
                headers.take(header, value.as_bytes());
            }
        }
        headers
    }

    /// Keeps the value if the server reads it, and the first reason to refuse the request. An empty
    /// value counts as absent.
    pub(crate) fn take(&mut self, header: &'static Header, value: &'a [u8]) {
        // What is not UTF-8 must not pass for absent. This stand-in parses as nothing.
        let text = str::from_utf8(value).unwrap_or("\u{fffd}");
        if text.is_empty() {
            return;
        }
        if let Support::Honoured(keep) = header.support {
            keep(self, text);
        }
        if !header.accepts(text) {
            self.objection.get_or_insert((header, text));
        }
    }

    /// Refuses an invalid value, and a header that asks for what Cosmolite lacks.
    pub(crate) fn check(&self) -> Result<()> {
        let Some((header, value)) = self.objection else { return Ok(()) };
        Err(match header.support {
            Support::Refused { feature, .. } if header.format.admits(value) => {
                Error::unsupported(&format!("{feature} (the header '{}')", header.name))
            }
            _ => invalid_value(header.name, value),
        })
    }

    /// SDKs differ in which of these marks they put on a query.
    pub(crate) fn marks_query(&self) -> bool {
        is_true(self.is_query)
            || self.has_media_type("application/query+json")
            || self.marks_bare_sql()
    }

    pub(crate) fn marks_bare_sql(&self) -> bool {
        self.has_media_type("application/sql")
    }

    pub(crate) fn prefers_minimal(&self) -> bool {
        let is_minimal =
            |preference: &str| preference.trim().eq_ignore_ascii_case("return=minimal");
        self.prefer.is_some_and(|list| list.split(',').any(is_minimal))
    }

    /// Whether the client lists binary JSON and not text, which costs us less. A list with a name
    /// that is no format's stands for text.
    pub(crate) fn takes_only_binary(&self) -> bool {
        let Some(listed) = self.supported_formats else { return false };
        let is = |name: &str, format: &str| name.trim().eq_ignore_ascii_case(format);
        listed.split(',').any(|name| is(name, "CosmosBinary"))
            && listed.split(',').all(|name| is(name, "CosmosBinary") || is(name, "HybridRow"))
    }

    /// Older clients name the one format that they want a feed or a query in.
    pub(crate) fn names_binary(&self) -> bool {
        is_choice(self.content_format, "CosmosBinary", "1")
    }

    /// Whether `Content-Type` is `expected`, parameters aside.
    fn has_media_type(&self, expected: &str) -> bool {
        let media_type = self.content_type.and_then(|value| value.split(';').next());
        media_type.is_some_and(|media_type| media_type.trim().eq_ignore_ascii_case(expected))
    }
}

/// SDKs send both `True` and `true`.
pub(crate) fn is_true(header: Option<&str>) -> bool {
    header.is_some_and(|value| value.eq_ignore_ascii_case("true"))
}

/// A value of an enumeration may come as its name or as its index.
pub(crate) fn is_choice(header: Option<&str>, name: &str, index: &str) -> bool {
    header.is_some_and(|value| value.eq_ignore_ascii_case(name) || value == index)
}

/// Reads a header that may be absent, and refuses one that `parse` cannot read.
pub(crate) fn parse_optional<T>(
    name: &str,
    header: Option<&str>,
    parse: impl FnOnce(&str) -> Option<T>,
) -> Result<Option<T>> {
    header.map(|value| parse(value).ok_or_else(|| invalid_value(name, value))).transpose()
}

/// Reads an RFC 1123 date as Unix seconds. Java writes the day with one digit where it can, which
/// a strict parser of HTTP dates refuses.
pub(crate) fn parse_http_date(text: &str) -> Option<i64> {
    DateTime::parse_from_rfc2822(text).ok().map(|date| date.timestamp())
}

fn invalid_value(name: &str, value: &str) -> Error {
    let text = format!("Value '{value}' specified for the header '{name}' is invalid.");
    Error::plain_bad_request(text)
}
