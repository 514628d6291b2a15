//! Subscriptions and resource groups, which exist only so that clients have somewhere to put an account.

use std::sync::Arc;

use cosmolite_engine::{AZURE_REGIONS, Status, region_label};
use cosmolite_template::{Scope, member};
use serde_json::{Value, json};

use crate::accounts::{self, NamedAccount};
use crate::error::{Error, Result};
use crate::identity::TENANT;
use crate::json::required;
use crate::path::{GROUP_TYPE, key};
use crate::plane::{Plane, Reply};

pub(crate) fn tenant() -> Value {
    json!({ "id": format!("/tenants/{TENANT}"), "tenantId": TENANT, "displayName": "Cosmolite" })
}

pub(crate) fn subscription(id: &str) -> Value {
    json!({
        "id": format!("/subscriptions/{id}"),
        "subscriptionId": id,
        "tenantId": TENANT,
        "displayName": "Cosmolite",
        "state": "Enabled",
    })
}

pub(crate) fn provider(scope: &Scope, namespace: &str) -> Value {
    let id = format!("{}/providers/{namespace}", scope.id());
    json!({ "id": id, "namespace": namespace, "registrationState": "Registered", "resourceTypes": [] })
}

/// The Azure CLI looks up a location that is written with spaces.
pub(crate) fn locations(scope: &Scope) -> Reply {
    Reply::list(AZURE_REGIONS.iter().map(|name| {
        let label = region_label(name);
        json!({ "id": format!("{}/locations/{label}", scope.id()), "name": label, "displayName": name })
    }))
}

pub(crate) fn list(plane: Plane<'_>, subscription: &Scope) -> Reply {
    let below = plane.account.annotations(&key(&format!("{}/resourceGroups/", subscription.id())));
    let groups = below.into_iter().map(|(_, it)| it).filter(|it| it["type"] == GROUP_TYPE);
    Reply::list(groups.map(Arc::unwrap_or_clone))
}

pub(crate) fn get(plane: Plane<'_>, group: &Scope) -> Result<Value> {
    plane.account.annotation(&key(&group.id())).map(Arc::unwrap_or_clone).ok_or_else(|| {
        let name = group.group.as_deref().unwrap_or_default();
        let message = format!("Resource group '{name}' could not be found.");
        Error::new(Status::NotFound, "ResourceGroupNotFound", message)
    })
}

pub(crate) fn put(plane: Plane<'_>, group: &Scope, body: &Value) -> Result<Reply> {
    let status = if get(plane, group).is_ok() { Status::Ok } else { Status::Created };
    let document = json!({
        "id": group.id(),
        "name": group.group,
        "type": GROUP_TYPE,
        "location": region_label(&required::<String>(body, "location")?),
        "properties": { "provisioningState": "Succeeded" },
    });
    Ok(Reply { status, ..keep(plane, group, document, body)? })
}

pub(crate) fn patch(plane: Plane<'_>, group: &Scope, body: &Value) -> Result<Reply> {
    keep(plane, group, get(plane, group)?, body)
}

/// Its accounts and its deployments go with it.
pub(crate) fn delete(plane: Plane<'_>, group: &Scope) -> Result<Reply> {
    get(plane, group)?;
    for account in accounts::list(plane, group) {
        NamedAccount::new(plane, group, account["name"].as_str().unwrap_or_default()).delete()?;
    }
    let own_key = key(&group.id());
    let below = plane.account.annotations(&format!("{own_key}/")).into_iter().map(|(key, _)| key);
    below.chain([own_key]).try_for_each(|key| plane.account.annotate(&key, None))?;
    Ok(Reply { status: Status::Ok, ..Reply::NO_CONTENT })
}

fn keep(plane: Plane<'_>, group: &Scope, mut document: Value, body: &Value) -> Result<Reply> {
    for name in ["tags", "managedBy"].into_iter().filter(|name| !member(body, name).is_null()) {
        document[name] = member(body, name).clone();
    }
    plane.account.annotate(&key(&group.id()), Some(document.clone()))?;
    Ok(Reply::ok(document))
}
