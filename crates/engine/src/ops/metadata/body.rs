use cosmolite_model::Document;
use cosmolite_model::limits::RESOURCE_ID_CHARS_MAX;
use serde_json::Value;

use crate::{Error, Result};

/// The body of a create or a replace: a JSON object with a valid id.
pub(super) struct Body {
    pub(super) id: String,
    pub(super) json: Value,
}

impl Body {
    pub(super) fn parse(text: &[u8]) -> Result<Self> {
        let json = parse_object(text)?;
        let id = match &json["id"] {
            Value::Null => return Err(Error::missing_property("id")),
            Value::String(id) if (1..=RESOURCE_ID_CHARS_MAX).contains(&id.chars().count()) => {
                id.clone()
            }
            _ => {
                return Err(Error::bad_request(format!(
                    "The input name is invalid. Ensure to provide a unique non-empty string less than \
                     '{}' characters.",
                    RESOURCE_ID_CHARS_MAX + 1
                )));
            }
        };
        if id.contains(['/', '\\', '?', '#']) || id.ends_with(' ') || id.contains(char::is_control)
        {
            return Err(Error::bad_request(
                "The input name presented contains invalid character. An id cannot hold /, \\, ?, # \
                 or a control character, or end in a space.",
            ));
        }
        Ok(Self { id, json })
    }

    pub(super) fn required_text(&self, name: &str) -> Result<&str> {
        self.json[name].as_str().ok_or_else(|| Error::missing_property(name))
    }
}

pub(super) fn parse_object(text: &[u8]) -> Result<Value> {
    serde_json::from_str(Document::parse(text)?.as_str()).map_err(Error::invalid_input)
}
