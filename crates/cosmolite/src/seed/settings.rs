//! Finds typos in `database.json` and `container.json`.
//!
//! The service drops a member that it does not know. In a file that is a slip worth stopping for.

use std::path::Path;
use std::sync::LazyLock;

use serde_json::Value;

use super::error::SeedError;

/// Every setting, in the shape that it has. A null stands for any value.
static SHAPES: LazyLock<Value> = LazyLock::new(|| {
    include_str!("settings.json").parse().expect("the tests read every shape in the file")
});

/// Azure and its command line add these to a definition that they show. They set nothing.
const REPORTED_MEMBERS: [&str; 12] = [
    "allowMaterializedViews",
    "backupPolicy",
    "colls",
    "createMode",
    "etag",
    "materializedViews",
    "materializedViewsProperties",
    "rid",
    "schemaDiscoveryPolicy",
    "statistics",
    "ts",
    "uniqueIndexNameEncodingMode",
];

/// An export has these in the engine's own words. The other policies are as a client sent them.
const REWRITTEN_ON_EXPORT: [&str; 4] =
    ["partitionKey", "indexingPolicy", "conflictResolutionPolicy", "geospatialConfig"];
const INDEXES_KEPT_AS_SENT: [&str; 3] = ["spatialIndexes", "vectorIndexes", "fullTextIndexes"];

/// A name must be this like a setting's, from 0 to 1, to be suggested.
const SIMILARITY_MIN: f64 = 0.8;

struct Typo<'a> {
    /// The names that lead to the member, and its own.
    path: Vec<&'a str>,
    cause: String,
}

/// Refuses a member that is no setting of that `kind`, which is `database` or `container`. It also
/// drops what a definition copied from Azure has besides its settings.
pub fn check(kind: &str, body: &mut Value, file: &Path) -> Result<(), SeedError> {
    let shape = &SHAPES[kind];
    if let Some(members) = body.as_object_mut() {
        members.retain(|name, value| !value.is_null() && !REPORTED_MEMBERS.contains(&&**name));
    }
    let mut typos = Vec::new();
    find_typos(body, shape, &mut Vec::new(), &mut typos);
    for Typo { path, cause } in typos {
        // An export must load, whatever a client once put in it.
        if !(is_export(body) && is_kept_as_sent(&path)) {
            return Err(SeedError::in_file(file)(cause));
        }
        tracing::warn!("{}: {cause}", file.display());
    }
    Ok(())
}

fn find_typos<'a>(
    value: &'a Value,
    shape: &Value,
    path: &mut Vec<&'a str>,
    typos: &mut Vec<Typo<'a>>,
) {
    match (value, shape) {
        (Value::Null, _) | (_, Value::Null) => {}
        (Value::Array(elements), Value::Array(_)) => {
            elements.iter().for_each(|element| find_typos(element, &shape[0], path, typos));
        }
        (Value::Object(members), Value::Object(known)) => {
            for (name, value) in members {
                path.push(name);
                match known.get(name) {
                    Some(shape) => find_typos(value, shape, path, typos),
                    // System properties and comments start so.
                    None if value.is_null() || name.starts_with(['_', '$']) => {}
                    None => {
                        let hint = hint(name, known.keys().map(String::as_str).collect());
                        let cause = format!("'{}' is not a setting; {hint}", path.join("."));
                        typos.push(Typo { path: path.clone(), cause });
                    }
                }
                path.pop();
            }
        }
        _ => {
            let wanted = if shape.is_array() { "an array" } else { "an object" };
            let cause = format!("'{}' has {value} where {wanted} belongs", path.join("."));
            typos.push(Typo { path: path.clone(), cause });
        }
    }
}

/// The known name that is nearest to a mistyped one, or else all of them, as words for a message.
pub fn hint(name: &str, known: Vec<&str>) -> String {
    let similarity =
        |other: &&str| strsim::jaro_winkler(&name.to_lowercase(), &other.to_lowercase());
    match known.iter().max_by(|a, b| similarity(a).total_cmp(&similarity(b))) {
        Some(nearest) if similarity(nearest) >= SIMILARITY_MIN => {
            format!("did you mean '{nearest}'?")
        }
        _ => format!("the settings there are {}", known.join(", ")),
    }
}

/// An export has every default filled in, and no system properties.
fn is_export(container: &Value) -> bool {
    let defaults = [
        "/id",
        "/partitionKey/kind",
        "/indexingPolicy/automatic",
        "/indexingPolicy/excludedPaths",
        "/conflictResolutionPolicy/conflictResolutionProcedure",
        "/geospatialConfig/type",
    ];
    container["_rid"].is_null() && defaults.iter().all(|path| container.pointer(path).is_some())
}

fn is_kept_as_sent(path: &[&str]) -> bool {
    match path {
        ["indexingPolicy", list, ..] => INDEXES_KEPT_AS_SENT.contains(list),
        [policy, ..] => {
            !REWRITTEN_ON_EXPORT.contains(policy) && SHAPES["container"].get(policy).is_some()
        }
        [] => false,
    }
}
