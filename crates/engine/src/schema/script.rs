//! A stored procedure, a trigger or a UDF, as its document describes it.

use cosmolite_model::ChildKind;
use serde_json::{Value, json};

use super::keyword;
use crate::{Error, Result};

const TRIGGER_TYPES: [&str; 2] = ["Pre", "Post"];
const TRIGGER_OPERATIONS: [&str; 6] = ["All", "Create", "Update", "Replace", "Delete", "Upsert"];

#[derive(Debug)]
pub(crate) struct Script {
    pub(crate) source: String,
    pub(crate) trigger: Option<Trigger>,
}

/// When a trigger may run. Both are keywords, as the service spells them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Trigger {
    pub(crate) timing: &'static str,
    operation: &'static str,
}

impl Script {
    /// Also returns the members that the service echoes. The source is not compiled.
    pub(crate) fn parse(kind: ChildKind, body: &Value) -> Result<(Self, Value)> {
        let text = |name: &str| body[name].as_str().ok_or_else(|| Error::missing_property(name));
        let mut members = json!({ "body": text("body")? });
        let mut required_keyword = |name: &str, allowed: &[&'static str]| {
            // Clients expect their own spelling back.
            members[name] = text(name)?.into();
            keyword(&body[name], name, allowed)
        };
        let trigger = match kind {
            ChildKind::Trigger => Some(Trigger {
                timing: required_keyword("triggerType", &TRIGGER_TYPES)?,
                operation: required_keyword("triggerOperation", &TRIGGER_OPERATIONS)?,
            }),
            _ => None,
        };
        Ok((Self { source: text("body")?.to_owned(), trigger }, members))
    }
}

impl Trigger {
    pub(crate) fn covers(self, operation: &str) -> bool {
        let is_update = matches!(operation, "Replace" | "Patch");
        self.operation == "All"
            || self.operation == operation
            || (is_update && self.operation == "Update")
    }
}
