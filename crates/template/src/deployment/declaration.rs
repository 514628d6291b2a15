//! The resources of a template, as it lists them.

use serde_json::Value as Json;

use super::memo::Memo;
use crate::error::{Result, invalid};
use crate::json::{items, member, members};
use crate::value::Value;

const MODULE_TYPE: &str = "Microsoft.Resources/deployments";

/// One entry of `resources`, which a loop makes into any number of instances.
pub(super) struct Declaration<'a> {
    pub(super) json: &'a Json,
    /// Only a template of language version 2.0 has these.
    pub(super) symbol: Option<&'a str>,
    /// The whole type, even where the template gives only its last part.
    pub(super) kind: String,
    /// The place of the declaration whose name comes before this one's.
    pub(super) parent: Option<usize>,
    pub(super) instances: Memo<Vec<Instance>>,
}

#[derive(Default)]
pub(super) struct Instance {
    pub(super) id: Memo<String>,
    /// It is set once the resource is deployed, and has the outputs of a module.
    pub(super) outputs: Memo<Option<Value>>,
}

impl<'a> Declaration<'a> {
    /// A resource that stands inside another follows it.
    pub(super) fn list(template: &'a Json) -> Result<Vec<Self>> {
        let resources = member(template, "resources");
        if !resources.is_array() && !resources.is_object() {
            return invalid("a template needs 'resources'");
        }
        let mut all = Vec::new();
        Self::add(resources, None, &mut all).map(|()| all)
    }

    fn add(resources: &'a Json, parent: Option<usize>, all: &mut Vec<Self>) -> Result<()> {
        let named = members(resources).map(|(symbol, json)| (Some(symbol), json));
        for (symbol, json) in items(resources).iter().map(|json| (None, json)).chain(named) {
            let Some(kind) = member(json, "type").as_str() else {
                return invalid("a resource has no 'type'");
            };
            let parent =
                parent.filter(|_| !kind.split('/').next().is_some_and(|it| it.contains('.')));
            let kind =
                parent.map_or_else(|| kind.to_owned(), |it| format!("{}/{kind}", all[it].kind));
            all.push(Self { json, symbol, kind, parent, instances: Memo::default() });
            crate::limits::check(all.len(), crate::limits::COPIES_MAX, "resources in a template")?;
            Self::add(member(json, "resources"), Some(all.len() - 1), all)?;
        }
        Ok(())
    }

    pub(super) fn get(&self, name: &str) -> &'a Json {
        member(self.json, name)
    }

    pub(super) fn is_module(&self) -> bool {
        self.kind.eq_ignore_ascii_case(MODULE_TYPE)
    }

    pub(super) fn loop_name(&self) -> Option<&'a str> {
        member(self.get("copy"), "name").as_str()
    }

    /// Whether it deploys anything of a type that `has_type` accepts, itself or as a module.
    pub(super) fn matters(&self, has_type: &dyn Fn(&str) -> bool) -> bool {
        if !self.is_module() {
            return has_type(&self.kind) && self.get("existing") != true;
        }
        // A module that cannot be looked into may hold anything.
        let inner = Self::list(member(self.get("properties"), "template"));
        inner.map_or(true, |inner| inner.iter().any(|it| it.matters(has_type)))
    }

    pub(super) fn describe(&self) -> String {
        match self.symbol.or(self.get("name").as_str()) {
            Some(name) if !name.starts_with('[') => format!("resource '{name}'"),
            _ if self.is_module() => "a module".to_owned(),
            _ => format!("a resource of the type {}", self.kind),
        }
    }
}
