//! What a template shares with its modules, and all their calls to the provider.

use std::cell::RefCell;

use indexmap::{IndexMap, IndexSet};
use serde_json::Value as Json;

use crate::error::{Error, Refusal, Result};
use crate::ids;
use crate::limits::Budget;
use crate::provider::{Deployment, Outcome, Provider};
use crate::value::{Object, Value, needs};

pub(super) struct Run<'a> {
    pub(super) deployment: &'a Deployment<'a>,
    pub(super) provider: &'a dyn Provider,
    pub(super) budget: Budget,
    /// A validation puts nothing, so all that it would read back is unknown.
    is_dry: bool,
    resources: RefCell<Vec<String>>,
    /// The names of the skipped resources, by their type.
    skipped: RefCell<IndexMap<String, IndexSet<String>>>,
    warnings: RefCell<IndexSet<String>>,
}

impl<'a> Run<'a> {
    pub(super) fn new(
        deployment: &'a Deployment<'a>,
        provider: &'a dyn Provider,
        is_dry: bool,
    ) -> Self {
        let (resources, skipped, warnings) = Default::default();
        Self { deployment, provider, budget: Budget::new(), is_dry, resources, skipped, warnings }
    }

    pub(super) fn warn(&self, warning: String) {
        if !self.is_dry {
            self.warnings.borrow_mut().insert(warning);
        }
    }

    pub(super) fn skip(&self, kind: &str, name: String) {
        self.skipped.borrow_mut().entry(kind.to_owned()).or_default().insert(name);
    }

    /// An application has dozens of other resources, so those share one warning.
    pub(super) fn finish(self) -> Outcome {
        let describe = |(kind, names): (String, IndexSet<String>)| match names.len() {
            1 => format!("{kind} '{}'", names[0]),
            count => format!("{count} of {kind}"),
        };
        let skipped: Vec<_> = self.skipped.into_inner().into_iter().map(describe).collect();
        let skipped = (!skipped.is_empty())
            .then(|| format!("skipped what is not part of Cosmos DB: {}", skipped.join(", ")));
        let warnings = skipped.into_iter().chain(self.warnings.into_inner()).collect();
        Outcome { resources: self.resources.into_inner(), warnings, ..Outcome::default() }
    }

    pub(super) fn put(&self, id: &str, body: &Value) -> Result<()> {
        if !self.is_dry {
            let body = self.known_part(body, id, true)?;
            self.ask(id, || self.provider.put(id, &body))?;
        }
        self.resources.borrow_mut().push(id.to_owned());
        Ok(())
    }

    /// Leaves out each unknown member of a body, or of its properties, that the provider can do without.
    fn known_part(&self, value: &Value, id: &str, is_body: bool) -> Result<Json> {
        let mut known = serde_json::Map::new();
        for (name, member) in value.as_object()?.iter() {
            match member.to_json() {
                Ok(json) => known.insert(name.to_owned(), json),
                Err(cause) if self.provider.can_do_without(name) => {
                    let (_, resource) = ids::type_and_name(id);
                    self.warn(format!("'{resource}' is put without {name}, which needs {cause}"));
                    None
                }
                Err(_) if is_body && name == "properties" => {
                    known.insert(name.to_owned(), self.known_part(member, id, false)?)
                }
                Err(cause) => return Err(needs(&cause).within(name)),
            };
        }
        Ok(known.into())
    }

    /// The whole resource, or a stand-in for one that the provider does not have.
    pub(super) fn get(&self, id: &str) -> Result<Value> {
        if self.can_read(id) { self.read(id, || self.provider.get(id)) } else { self.stand_in(id) }
    }

    pub(super) fn list(&self, id: &str, action: &str) -> Result<Value> {
        match self.can_read(id) {
            true => self.read(id, || self.provider.list(id, action)),
            false => Ok(unknown(id)),
        }
    }

    /// Roles are mostly given to the managed identity of some other service, so a stand-in has one.
    pub(super) fn stand_in(&self, id: &str) -> Result<Value> {
        let (kind, name) = ids::type_and_name(id);
        let open = |members: &[(&str, Value)]| -> Result<Value> {
            let mut object = Object::default();
            members.iter().try_for_each(|(name, value)| object.insert(name, value.clone()))?;
            object.others = Some(unknown(id));
            Ok(object.into())
        };
        let principal = Value::from(self.provider.principal_id(name));
        let tenant = self.deployment.tenant.into();
        let identity = open(&[
            ("principalId", principal.clone()),
            ("clientId", principal),
            ("tenantId", tenant),
        ])?;
        let members = [("id", id.into()), ("name", name.into()), ("type", kind.into())];
        open(&[&members[..], &[("identity", identity.clone()), ("properties", identity)]].concat())
    }

    fn can_read(&self, id: &str) -> bool {
        !self.is_dry && self.provider.has_type(&ids::type_and_name(id).0)
    }

    fn read(&self, id: &str, request: impl FnOnce() -> Result<Json, Refusal>) -> Result<Value> {
        let value = Value::from_json(&self.ask(id, request)?)?;
        self.budget.count_built(value.bytes()).map(|()| value)
    }

    fn ask<T>(&self, id: &str, request: impl FnOnce() -> Result<T, Refusal>) -> Result<T> {
        self.budget
            .untimed(request)
            .map_err(|refusal| Error::Refused { id: id.to_owned(), refusal })
    }
}

fn unknown(id: &str) -> Value {
    let (kind, name) = ids::type_and_name(id);
    Value::unknown(format!("a value from {kind} '{name}', which Cosmolite skips"))
}
