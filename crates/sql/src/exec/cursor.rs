//! Continuation tokens. One names the last row of its page by position, not by count, so writes,
//! expiry and splits between pages cannot shift the rows after it.
//!
//! The form follows the service's: `-RID:~<number>#TRC:<rows>#MCH:<matches>#KEY:<keys>#FPR:<hash>`.

use std::fmt::Write as _;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD as BASE64;
use cosmolite_model::{Value, json};

use crate::datum::Datum;
use crate::error::{QueryError, Result};
use crate::eval::is_finite;
use crate::limits::TOKEN_BYTES_MAX;
use crate::position::Position;
use crate::program::OrderKey;

/// What base64 and the other fields leave for the keys.
const KEYS_BYTES_MAX: usize = (TOKEN_BYTES_MAX - 150) / 4 * 3;
/// A character takes up to six bytes of JSON.
const PREFIX_CHARS: usize = 64;
const WHOLE_KEYS_BYTES_MAX: usize = KEYS_BYTES_MAX - 6 * PREFIX_CHARS - 8;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Cursor {
    pub position: Position,
    /// How many matches of the document at that position are done with.
    pub matches: u64,
    /// The rows so far that count toward `TOP`, `OFFSET` and `LIMIT`.
    pub produced: u64,
    /// Set if the keys were too long for a token. The position then has only the start of them,
    /// and this identifies the whole.
    pub fingerprint: Option<u64>,
}

impl Cursor {
    pub(super) fn to_token(&self) -> String {
        let Position { keys, number } = &self.position;
        let mut token = format!("-RID:~{}", BASE64.encode(number.to_le_bytes()));
        // Writing to a string cannot fail.
        let _ = write!(token, "#TRC:{}#MCH:{}", self.produced, self.matches);
        let text = keys_text(keys);
        if text.len() > KEYS_BYTES_MAX || !keys.iter().all(is_finite) {
            let start = BASE64.encode(keys_text(&abridged(keys)));
            let _ = write!(token, "#KEY:{start}#FPR:{}", fingerprint(keys));
        } else if !keys.is_empty() {
            let _ = write!(token, "#KEY:{}", BASE64.encode(text));
        }
        token
    }

    pub(super) fn parse(token: &str) -> Result<Self> {
        Self::from_fields(token).ok_or_else(Self::invalid)
    }

    /// The place before every document whose keys are these, or begin as abridged ones do.
    pub(super) fn first_alike(&self, order: &[OrderKey]) -> Position {
        self.before(self.position.keys.iter().take(order.len()).cloned().collect(), order)
    }

    /// The same for the keys of a group, whose arrays and objects are whole.
    pub(super) fn first_alike_group(&self, order: &[OrderKey]) -> Position {
        let keys = self.position.keys.iter().take(order.len());
        self.before(keys.map(|key| Datum::Value(key.clone()).into_key()).collect(), order)
    }

    fn before(&self, mut keys: Vec<Value>, order: &[OrderKey]) -> Position {
        if let Some((Value::String(prefix), key)) = keys.iter_mut().zip(order).next_back()
            && key.descending
            && self.fingerprint.is_some()
        {
            *prefix = format!("{prefix}{}", char::MAX).into();
        }
        Position::at_edge(keys, false, order)
    }

    /// Whether a document with these keys is one of those.
    pub(super) fn is_alike(&self, keys: &[Value]) -> bool {
        self.position.keys.iter().zip(keys).all(|pair| match pair {
            (Value::String(start), Value::String(key)) if self.fingerprint.is_some() => {
                key.starts_with(start.as_str())
            }
            (own, key) => Datum::Value(own.clone()).into_key() == *key,
        })
    }

    pub(super) fn invalid() -> QueryError {
        QueryError::refused("Invalid Continuation Token")
    }

    /// Passes over fields that only the service writes, and over the container's part of its rid.
    fn from_fields(token: &str) -> Option<Self> {
        let mut fields = token.strip_prefix(['-', '+'])?.strip_prefix("RID:~")?.split('#');
        let rid = BASE64.decode(fields.next()?.replace('-', "/")).ok()?;
        let mut cursor = Self { matches: u64::MAX, ..Self::default() };
        cursor.position.number = u64::from_le_bytes(*rid.last_chunk()?);
        for field in fields {
            match field.split_once(':')? {
                ("TRC", count) => cursor.produced = count.parse().ok()?,
                ("MCH", count) => cursor.matches = count.parse().ok()?,
                ("KEY", keys) => cursor.position.keys = parse_keys(&BASE64.decode(keys).ok()?)?,
                ("FPR", hash) => cursor.fingerprint = Some(hash.parse().ok()?),
                _ => {}
            }
        }
        Some(cursor)
    }
}

/// Each key is in an array of its own, which is empty for undefined.
fn keys_text(keys: &[Value]) -> String {
    let wrapped = keys.iter().map(|key| Value::from(vec![key.clone()]));
    Value::from(wrapped.collect::<Vec<_>>()).to_string()
}

fn parse_keys(text: &[u8]) -> Option<Vec<Value>> {
    let unwrap = |wrapped: &Value| Some(wrapped.as_array()?.first().cloned().into());
    json::parse(text).ok()?.as_array()?.iter().map(unwrap).collect()
}

pub(super) fn fingerprint(keys: &[Value]) -> u64 {
    murmur3::murmur3_x64_128_of_slice(keys_text(keys).as_bytes(), 0) as u64
}

/// The first keys that fit, and the start of the next if it is a string.
fn abridged(keys: &[Value]) -> Vec<Value> {
    let mut kept = Vec::new();
    for key in keys {
        kept.push(key.clone());
        if !is_finite(key) || keys_text(&kept).len() > WHOLE_KEYS_BYTES_MAX {
            kept.pop();
            let start = |text: &str| text.chars().take(PREFIX_CHARS).collect::<String>().into();
            kept.extend(key.as_str().map(start));
            break;
        }
    }
    kept
}
