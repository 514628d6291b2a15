//! Partial document update: up to ten operations, applied in order, all or none.

mod condition;
mod edit;

use cosmolite_model::limits::PATCH_OPERATIONS_MAX;
use cosmolite_model::{Document, Text, Value, json};

use self::condition::Condition;
use crate::support::halt::Attempt;
use crate::{Error, Result, Thread, substatus};

const MANUAL: &str = "Learn more: https://aka.ms/cosmosdbpatchdocs";

pub(super) struct Patch {
    condition: Option<Condition>,
    steps: Vec<Step>,
}

struct Step {
    path: Pointer,
    action: Action,
}

enum Action {
    Add(Value),
    Set(Value),
    Replace(Value),
    Remove,
    Increment(cosmolite_model::Number),
    Move { from: Pointer },
}

/// A JSON Pointer to something below the root.
#[derive(PartialEq)]
struct Pointer {
    parents: Vec<Text>,
    last: Text,
}

impl Patch {
    /// Reads `{"condition": ..., "operations": [...]}`, or the bare array that the JavaScript SDK sends.
    pub(super) fn parse(text: &[u8], thread: Thread) -> Attempt<Self> {
        let body = json::parse(text)?;
        let operations = body.as_array().or_else(|| body.get("operations")?.as_array());
        let operations = operations.ok_or_else(|| missing("operations"))?;
        if operations.len() > PATCH_OPERATIONS_MAX {
            return Err(Error::bad_request(format!(
                "The number of patch operations cannot exceed '{PATCH_OPERATIONS_MAX}'."
            ))
            .into());
        }
        let condition = match body.get("condition") {
            None | Some(Value::Null) => None,
            Some(Value::String(text)) if text.trim().is_empty() => None,
            Some(Value::String(text)) => Some(Condition::compile(text, thread)?),
            Some(_) => {
                return Err(
                    Error::invalid_input("the condition of a patch must be a string").into()
                );
            }
        };
        Ok(Self { condition, steps: operations.iter().map(Step::parse).collect::<Result<_>>()? })
    }

    /// The patched item as text, not yet checked; `None` if there are no operations.
    pub(super) fn apply(&self, item: &Document, now: u32) -> Attempt<Option<String>> {
        if let Some(condition) = &self.condition
            && !condition.holds(item, now)?
        {
            return Err(Error::precondition_failed()
                .with_substatus(substatus::PATCH_CONDITION_NOT_MET)
                .into());
        }
        let mut root = item.view().to_value();
        for (step, number) in self.steps.iter().zip(1..) {
            let refusal =
                |cause| Error::bad_request(format!("For Operation({number}): {cause} {MANUAL}"));
            edit::apply(&mut root, step).map_err(refusal)?;
        }
        Ok((!self.steps.is_empty()).then(|| root.to_string()))
    }
}

impl Step {
    fn parse(operation: &Value) -> Result<Self> {
        let text =
            |name: &str| operation.get(name).and_then(Value::as_str).ok_or_else(|| missing(name));
        let value = || operation.get("value").cloned().ok_or_else(|| missing("value"));
        let name = text("op")?;
        let action = match name.to_ascii_lowercase().as_str() {
            "add" => Action::Add(value()?),
            "set" => Action::Set(value()?),
            "replace" => Action::Replace(value()?),
            "remove" => Action::Remove,
            "incr" => Action::Increment(value()?.as_number().ok_or_else(|| {
                Error::bad_request("Invalid patch request: the value of 'incr' is not a number.")
            })?),
            "move" => Action::Move { from: Pointer::parse(text("from")?)? },
            _ => {
                return Err(Error::bad_request(format!(
                    "Invalid value of the patch operation 'op' property in patch request: '{name}'"
                )));
            }
        };
        Ok(Self { path: Pointer::parse(text("path")?)?, action })
    }
}

impl Pointer {
    fn parse(text: &str) -> Result<Self> {
        let invalid = || {
            Error::bad_request(format!(
                "Invalid patch request: '{text}' is not a path such as '/name'."
            ))
        };
        let segments = text.strip_prefix('/').ok_or_else(invalid)?.split('/');
        if text.split('~').skip(1).any(|escaped| !escaped.starts_with(['0', '1'])) {
            return Err(Error::bad_request(format!(
                "Invalid patch request: in the path '{text}', write '~0' for '~' and '~1' for '/'."
            )));
        }
        let mut parents: Vec<Text> =
            segments.map(|segment| segment.replace("~1", "/").replace("~0", "~").into()).collect();
        if parents[0] == "id" || Document::SYSTEM_PROPERTIES.contains(&parents[0].as_str()) {
            return Err(Error::bad_request(format!(
                "Invalid patch request: Cannot patch system property '{}'.",
                parents[0]
            )));
        }
        let last = parents.pop().ok_or_else(invalid)?;
        Ok(Self { parents, last })
    }

    fn lies_under(&self, other: &Self) -> bool {
        self.parents
            .strip_prefix(&other.parents[..])
            .is_some_and(|rest| rest.first() == Some(&other.last))
    }
}

fn missing(name: &str) -> Error {
    Error::bad_request(format!(
        "The required property '{name}' could not be found in patch request."
    ))
}
