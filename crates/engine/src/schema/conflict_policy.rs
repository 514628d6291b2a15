//! How a container settles two regions' writes of one item.

use cosmolite_model::PropertyPath;
use serde_json::{Value, json};

use super::keyword;
use crate::Result;

const DEFAULT_PATH: &str = "/_ts";

#[derive(Clone, Debug)]
pub(crate) enum ConflictPolicy {
    LastWriterWins(PropertyPath),
    /// The id of the stored procedure that settles them, if there is one.
    Custom(Option<String>),
}

impl ConflictPolicy {
    /// Also returns the policy as the service echoes it.
    pub(super) fn parse(given: &Value) -> Result<(Self, Value)> {
        let mode = keyword(&given["mode"], "mode", &["LastWriterWins", "Custom"])?;
        let text = |name: &str| given[name].as_str().filter(|text| !text.is_empty());
        let (path, link) = (text("conflictResolutionPath"), text("conflictResolutionProcedure"));
        // A path that is missing or invalid stands for the default.
        let valid_path =
            path.and_then(PropertyPath::parse).or_else(|| PropertyPath::parse(DEFAULT_PATH));
        let policy = match valid_path.filter(|_| mode != "Custom") {
            Some(path) => Self::LastWriterWins(path),
            None => Self::Custom(
                link.and_then(|it| it.trim_end_matches('/').rsplit('/').next()).map(Into::into),
            ),
        };
        let echoed = json!({
            "mode": mode,
            "conflictResolutionPath": path.unwrap_or(if mode == "Custom" { "" } else { DEFAULT_PATH }),
            "conflictResolutionProcedure": link.unwrap_or(""),
        });
        Ok((policy, echoed))
    }

    pub(crate) fn path(&self) -> Option<&PropertyPath> {
        if let Self::LastWriterWins(path) = self { Some(path) } else { None }
    }

    pub(crate) fn procedure(&self) -> Option<&str> {
        if let Self::Custom(id) = self { id.as_deref() } else { None }
    }
}
