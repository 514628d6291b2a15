//! The data plane as it stood before the first account was put.
//!
//! On Azure an account's databases go with it. Here they may be a seed's, or a developer's own, and
//! the delete of an account that was made later must not take those.

use cosmolite_engine::{AccountOptions, MetadataFeed, RegionLayout, RoleChange};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::error::Result;
use crate::plane::Plane;

const KEY: &str = "baseline";

/// It is an annotation, so its shape is part of the stored format.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Baseline {
    options: AccountOptions,
    regions: RegionLayout,
    /// The rids of the databases, and the ids of the roles and their assignments.
    held: Vec<String>,
}

pub(super) fn take(plane: Plane<'_>) -> Result<Baseline> {
    let account = plane.account;
    let databases = plane.list(&MetadataFeed::Databases)?;
    let mut held: Vec<_> = databases.iter().map(|it| text(it, "_rid").to_owned()).collect();
    held.extend(account.role_definitions().iter().map(|it| it.id.clone()));
    held.extend(account.role_assignments().iter().map(|it| it.id.clone()));
    Ok(Baseline { options: account.options(), regions: account.topology().layout(), held })
}

pub(super) fn keep(plane: Plane<'_>, baseline: &Baseline) -> Result<()> {
    Ok(plane.account.annotate(KEY, Some(json!(baseline)))?)
}

pub(super) fn restore(plane: Plane<'_>) -> Result<()> {
    let account = plane.account;
    let kept = account.annotation(KEY).and_then(|it| Baseline::deserialize(&*it).ok());
    let Some(Baseline { options, regions, held }) = kept else { return Ok(()) };
    let is_new = |id: &str| !held.iter().any(|it| it == id);
    for database in
        plane.list(&MetadataFeed::Databases)?.iter().filter(|it| is_new(text(it, "_rid")))
    {
        plane.delete(MetadataFeed::Databases, text(database, "id"))?;
    }
    for assignment in account.role_assignments().iter().filter(|it| is_new(&it.id)) {
        account.change_roles(&RoleChange::Unassign { id: assignment.id.clone() })?;
    }
    let assigned = account.role_assignments();
    let is_unused = |id: &str| assigned.iter().all(|it| it.role_id != id);
    for role in account.role_definitions().iter().filter(|it| is_new(&it.id) && is_unused(&it.id)) {
        account.change_roles(&RoleChange::Undefine { id: role.id.clone() })?;
    }
    if let Err(refusal) = account.configure(options, &regions) {
        tracing::warn!("the properties of the deleted account still hold: {refusal}");
    }
    Ok(account.annotate(KEY, None)?)
}

fn text<'a>(document: &'a Value, name: &str) -> &'a str {
    document[name].as_str().unwrap_or_default()
}
