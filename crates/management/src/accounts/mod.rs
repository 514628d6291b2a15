//! Database accounts. The emulator has one data plane, and every account is a name for it.
//!
//! | Module | Job |
//! |---|---|
//! | `properties` | What a request's properties mean for the data plane |
//! | `document`, `keys` | An account as clients read it; its keys and connection strings |
//! | `baseline`, `regions` | What the delete of the last account returns to; failovers and outages |

mod baseline;
mod document;
pub(crate) mod keys;
mod properties;
pub(crate) mod regions;

use std::sync::Arc;

use cosmolite_engine::Status;
use cosmolite_template::{Scope, member};
use serde_json::{Value, json};

use crate::error::{Error, Result};
use crate::identity::DEFAULT_NAME;
use crate::json::{optional, overlay, required_object, without_nulls};
use crate::path::{self, ACCOUNT_TYPE};
use crate::plane::Plane;

/// An account's name is unique across groups, so its annotation is kept under that.
const KEY_PREFIX: &str = "accounts/";

pub(crate) struct NamedAccount<'a> {
    plane: Plane<'a>,
    name: &'a str,
    pub(crate) id: String,
}

impl<'a> NamedAccount<'a> {
    pub(crate) fn new(plane: Plane<'a>, group: &Scope, name: &'a str) -> Self {
        Self { plane, name, id: format!("{}/providers/{ACCOUNT_TYPE}/{name}", group.id()) }
    }

    pub(crate) fn require(&self) -> Result<()> {
        self.stored().map(drop)
    }

    pub(crate) fn get(&self) -> Result<Value> {
        Ok(document::of(self.plane, &self.stored()?))
    }

    pub(crate) fn put(&self, body: &Value) -> Result<Value> {
        check_name(self.name)?;
        let existed = self.stored().is_ok();
        if !existed && is_taken(self.plane, self.name) {
            let name = self.name;
            return Err(Error::bad_request(format!("The account {name} exists in another group.")));
        }
        let properties = without_nulls(required_object(body, "properties")?);
        let mut stored = json!({ "location": self.plane.location(), "kind": "GlobalDocumentDB" });
        stored["properties"] = properties.clone();
        self.write(stored, body, &properties, existed)
    }

    pub(crate) fn patch(&self, body: &Value) -> Result<Value> {
        let (mut stored, properties) = (self.stored()?, without_nulls(member(body, "properties")));
        overlay(&mut stored["properties"], &properties);
        self.write(stored, body, &properties, true)
    }

    /// The last account takes with it all that was made since the first.
    pub(crate) fn delete(&self) -> Result<()> {
        if self.name == DEFAULT_NAME && self.annotation().is_none() {
            return Err(Error::bad_request("The built-in account cannot be deleted."));
        }
        if self.annotation().is_some_and(|it| self.is_own(&it)) {
            if self.plane.account.annotations(KEY_PREFIX).len() == 1 {
                baseline::restore(self.plane)?;
            }
            self.plane.account.annotate(&key(self.name), None)?;
        }
        Ok(())
    }

    fn write(
        &self,
        mut stored: Value,
        body: &Value,
        changes: &Value,
        existed: bool,
    ) -> Result<Value> {
        for name in ["location", "kind"] {
            overlay(&mut stored, &without_nulls(&json!({ name: optional::<String>(body, name)? })));
        }
        for name in ["tags", "identity"].into_iter().filter(|name| member(body, name).is_object()) {
            stored[name] = without_nulls(member(body, name));
        }
        overlay(&mut stored, &json!({ "id": self.id, "name": self.name }));
        let (account, key) = (self.plane.account, key(self.name));
        let is_built_in = self.name == DEFAULT_NAME;
        let wanted = properties::read(account, &stored["kind"], changes, existed && !is_built_in)?;
        let baseline =
            account.annotations(KEY_PREFIX).is_empty().then(|| baseline::take(self.plane));
        let (baseline, before) = (baseline.transpose()?, self.annotation());

        account.annotate(&key, Some(stored))?;
        if let Err(refusal) = account.configure(wanted.options, &wanted.regions) {
            account.annotate(&key, before.map(Arc::unwrap_or_clone))?;
            return Err(refusal.into());
        }
        baseline.map_or(Ok(()), |baseline| baseline::keep(self.plane, &baseline))?;
        self.get()
    }

    fn stored(&self) -> Result<Value> {
        let mut stored = match self.annotation() {
            Some(stored) if self.is_own(&stored) => return Ok(Arc::unwrap_or_clone(stored)),
            stored if self.name == DEFAULT_NAME => stored.map_or_else(
                || json!({ "location": self.plane.location(), "kind": "GlobalDocumentDB", "properties": {} }),
                Arc::unwrap_or_clone,
            ),
            _ => {
                let message = format!("The Resource '{ACCOUNT_TYPE}/{}' was not found in this group.", self.name);
                return Err(Error::new(Status::NotFound, "ResourceNotFound", message));
            }
        };
        overlay(&mut stored, &json!({ "id": self.id, "name": self.name }));
        Ok(stored)
    }

    fn annotation(&self) -> Option<Arc<Value>> {
        self.plane.account.annotation(&key(self.name))
    }

    fn is_own(&self, stored: &Value) -> bool {
        stored["id"].as_str().is_some_and(|id| id.eq_ignore_ascii_case(&self.id))
    }
}

/// The accounts that have been put in a group, or anywhere in a subscription.
pub(crate) fn list(plane: Plane<'_>, scope: &Scope) -> Vec<Value> {
    let start = path::key(&scope.id()) + "/";
    let all = plane.account.annotations(KEY_PREFIX).into_iter().map(|(_, stored)| stored);
    let own =
        all.filter(|it| it["id"].as_str().is_some_and(|id| path::key(id).starts_with(&start)));
    own.map(|stored| document::of(plane, &stored)).collect()
}

pub(crate) fn is_taken(plane: Plane<'_>, name: &str) -> bool {
    name == DEFAULT_NAME || plane.account.annotation(&key(name)).is_some()
}

fn key(name: &str) -> String {
    format!("{KEY_PREFIX}{}", path::key(name))
}

fn check_name(name: &str) -> Result<()> {
    let is_allowed = |it: char| it.is_ascii_lowercase() || it.is_ascii_digit() || it == '-';
    if (3..=50).contains(&name.len())
        && name.chars().all(is_allowed)
        && name.trim_matches('-') == name
    {
        return Ok(());
    }
    Err(Error::bad_request(format!(
        "The account name '{name}' is invalid. Use 3 to 50 lowercase letters, digits and inner hyphens."
    )))
}
