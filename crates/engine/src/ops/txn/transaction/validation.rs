use cosmolite_model::json::JsonView;
use cosmolite_model::limits::{ITEM_BYTES_MAX, ITEM_ID_BYTES_MAX};
use cosmolite_model::{Body, PartitionKey, Text};

use crate::schema::Definition;
use crate::store::Draft;
use crate::{Error, Result};

/// Checks all that can be checked of a body without looking at other items. Also returns its key.
pub(super) fn draft(
    text: &[u8],
    definition: &Definition,
    named_key: Option<&PartitionKey>,
) -> Result<(Draft, PartitionKey)> {
    let body = Body::parse_user_members(text)?;
    if body.as_str().len() > ITEM_BYTES_MAX {
        return Err(Error::too_large());
    }
    let (view, schema) = (body.view(), &definition.key.schema);
    let id = item_id(view.get("id"))?;
    let key = schema.extract(view);
    if named_key.is_some_and(|named| *named != key) {
        return Err(Error::key_mismatch());
    }
    key.check_length()?;
    definition.unique_keys.check(view)?;
    let lifetime = definition.ttl.lifetime_of(view.get("ttl"))?;
    Ok((Draft { body, id, key: schema.hash(&key), lifetime }, key))
}

fn item_id(member: Option<JsonView<'_>>) -> Result<Text> {
    let member = member.ok_or_else(|| Error::missing_property("id"))?;
    let shown = match member.as_str() {
        Some(id) if id.len() > ITEM_ID_BYTES_MAX => String::new(),
        Some(id) if !id.is_empty() => return Ok(id.into()),
        id => format!(" '{}'", id.as_deref().unwrap_or(member.text())),
    };
    Err(Error::bad_request(format!(
        "The input name{shown} is invalid. Ensure to provide a unique non-empty string less than '{}' characters.",
        ITEM_ID_BYTES_MAX + 1
    )))
}
