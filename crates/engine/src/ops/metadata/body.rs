//! The body of a create or a replace.

use cosmolite_model::limits::RESOURCE_ID_CHARS_MAX;
use cosmolite_model::{ChildKind, Document, RidKind};
use serde_json::Value;

use crate::{Config, Error, Result};

/// A JSON object with a valid id.
pub(super) struct Body {
    /// An offer's is empty, since a replace cannot change it.
    pub(super) id: String,
    pub(super) json: Value,
    /// For a script, why its source does not compile.
    pub(super) compile_error: Option<Error>,
}

impl Body {
    pub(super) fn parse(text: &[u8], kind: RidKind, config: &Config) -> Result<Self> {
        let json: Value =
            serde_json::from_str(Document::parse(text)?.as_str()).map_err(Error::invalid_input)?;
        let id = if kind == RidKind::Offer { String::new() } else { valid_id(&json["id"])? };
        let source = json["body"].as_str().filter(|_| matches!(kind, RidKind::Child(_)));
        // The Python SDK's tests store a sentence as a procedure and read it back, which shows that
        // the service takes one. How much else it leaves unchecked is unknown.
        let is_sentence = |text: &str| {
            kind == RidKind::Child(ChildKind::StoredProcedure)
                && !text.contains(['{', '=', ';'])
                && !text.contains("function")
        };
        let compile_error = config
            .scripts
            .as_ref()
            .zip(source.filter(|text| !is_sentence(text)))
            .and_then(|(engine, source)| engine.check(source).err());
        Ok(Self { id, json, compile_error })
    }
}

fn valid_id(id: &Value) -> Result<String> {
    match id {
        Value::Null => Err(Error::missing_property("id")),
        Value::String(id) if id.contains(['/', '\\']) || id.contains(char::is_control) => {
            Err(Error::bad_request(
                "The input name presented contains invalid character. An id cannot hold /, \\ or a \
             control character.",
            ))
        }
        Value::String(id) if (1..=RESOURCE_ID_CHARS_MAX).contains(&id.chars().count()) => {
            Ok(id.clone())
        }
        _ => Err(Error::bad_request(format!(
            "The input name is invalid. Ensure to provide a unique non-empty string less than \
             '{}' characters.",
            RESOURCE_ID_CHARS_MAX + 1
        ))),
    }
}
