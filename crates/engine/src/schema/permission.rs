//! A permission, as its document describes it.

use cosmolite_model::{PartitionKey, Rid};
use serde_json::{Value, json};

use super::keyword;
use crate::{Error, Grant, PermissionMode, Result};

/// Gives what the permission with this rid grants, and the members that the service echoes. Its
/// resource need not exist.
pub(crate) fn parse(permission: Rid, body: &Value) -> Result<(Grant, Value)> {
    let text = |name: &str| body[name].as_str().ok_or_else(|| Error::missing_property(name));
    let (given_mode, resource) = (text("permissionMode")?, text("resource")?);
    let mode = match keyword(&body["permissionMode"], "permissionMode", &["Read", "All"])? {
        "All" => PermissionMode::All,
        _ => PermissionMode::Read,
    };
    let segments: Vec<_> = resource.trim_matches('/').split('/').collect();
    if !matches!(segments[..], ["dbs", _, "colls", _] | ["dbs", _, "colls", _, _, _]) {
        return Err(Error::invalid_input(
            "'resource' must be the link of a container or of something in one",
        ));
    }
    let mut members = json!({ "permissionMode": given_mode, "resource": resource });
    let key = Some(&body["resourcePartitionKey"]).filter(|key| !key.is_null());
    if let Some(key) = key {
        PartitionKey::parse(&key.to_string())?;
        members["resourcePartitionKey"] = key.clone();
    }
    Ok((
        Grant { permission, mode, resource: resource.to_owned(), key: key.map(Value::to_string) },
        members,
    ))
}
