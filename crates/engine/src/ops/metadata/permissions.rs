use cosmolite_model::{PartitionKey, Rid};
use serde_json::{Value, json};

use super::body::Body;
use crate::catalog::{Catalog, Feed};
use crate::schema::keyword;
use crate::{Error, Grant, PermissionMode, Resource, Result};

/// Checks the body of the permission that will have this rid. Its resource need not exist.
pub(super) fn members(catalog: &Catalog, feed: Feed, rid: Rid, body: &Body) -> Result<Value> {
    let (mode, resource) = (body.required_text("permissionMode")?, body.required_text("resource")?);
    keyword(&body.json["permissionMode"], "permissionMode", &["Read", "All"])?;
    let segments: Vec<_> = resource.trim_matches('/').split('/').collect();
    if !matches!(segments[..], ["dbs", _, "colls", _] | ["dbs", _, "colls", _, _, _]) {
        return Err(Error::invalid_input(
            "'resource' must be the link of a container or of something in one",
        ));
    }
    let mut members = json!({ "permissionMode": mode, "resource": resource });
    let key = &body.json["resourcePartitionKey"];
    if !key.is_null() {
        PartitionKey::parse(&key.to_string())?;
        members["resourcePartitionKey"] = key.clone();
    }
    let key = (!key.is_null()).then(|| key.to_string());
    let mut others =
        catalog.list(feed, 0).filter(|other| other.rid != rid).map(|other| grant(other));
    if others.any(|other| {
        other.resource.trim_matches('/') == resource.trim_matches('/') && other.key == key
    }) {
        return Err(Error::conflict());
    }
    Ok(members)
}

pub(super) fn grant(permission: &Resource) -> Grant {
    let allows_all =
        permission.text("permissionMode").is_some_and(|mode| mode.eq_ignore_ascii_case("All"));
    Grant {
        permission: permission.rid,
        mode: if allows_all { PermissionMode::All } else { PermissionMode::Read },
        resource: permission.text("resource").unwrap_or_default(),
        key: permission
            .document
            .view()
            .get("resourcePartitionKey")
            .map(|key| key.text().to_owned()),
    }
}
