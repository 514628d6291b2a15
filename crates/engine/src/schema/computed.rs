use std::collections::BTreeMap;

use cosmolite_model::Document;
use serde_json::Value;

use super::list;
use crate::{Error, Result};

const PROPERTIES_MAX: usize = 20;

/// The query that defines each computed property, by name.
#[derive(Debug)]
pub(crate) struct ComputedProperties(BTreeMap<String, String>);

impl ComputedProperties {
    pub(super) fn parse(given: &Value) -> Result<Self> {
        let entries = list(given, "computedProperties")?;
        if entries.len() > PROPERTIES_MAX {
            let cause = format!("a container has at most {PROPERTIES_MAX} computed properties");
            return Err(Error::invalid_input(cause));
        }
        let mut properties = BTreeMap::new();
        for entry in entries {
            let text = |member| {
                let text = entry[member].as_str().filter(|text| !text.is_empty());
                text.ok_or_else(|| Error::missing_property(member))
            };
            let (name, query) = (text("name")?, text("query")?);
            cosmolite_sql::check_stored_computed_property(query)?;
            let is_reserved = name == "id" || Document::SYSTEM_PROPERTIES.contains(&name);
            if is_reserved || properties.insert(name.to_owned(), query.to_owned()).is_some() {
                let cause = format!("the name '{name}' is not free for a computed property");
                return Err(Error::invalid_input(cause));
            }
        }
        Ok(Self(properties))
    }

    pub(crate) fn query(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }
}
