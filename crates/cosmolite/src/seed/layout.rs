//! What reading a seed folder and writing one must agree on.

use std::path::Path;

use cosmolite_engine::ScriptKind;
use serde::Serialize;
use serde_json::{Value, json};

pub(super) const DATABASE_FILE: &str = "database.json";
pub(super) const CONTAINER_FILE: &str = "container.json";
pub(super) const SCRIPT_FOLDERS: [(&str, ScriptKind); 3] = [
    ("sprocs", ScriptKind::StoredProcedure),
    ("triggers", ScriptKind::Trigger),
    ("udfs", ScriptKind::Udf),
];

/// The `partitionKey` of a new container.
pub fn key_definition(paths: &[impl Serialize]) -> Value {
    let kind = if paths.len() > 1 { "MultiHash" } else { "Hash" };
    json!({ "paths": paths, "kind": kind, "version": 2 })
}

/// The result is empty if the member is no string.
pub(super) fn text_of<'a>(body: &'a Value, member: &str) -> &'a str {
    body[member].as_str().unwrap_or_default()
}

pub(super) fn has_extension(path: &Path, any_of: &[&str]) -> bool {
    path.extension()
        .is_some_and(|found| any_of.iter().any(|extension| found.eq_ignore_ascii_case(extension)))
}
