//! The rules that only new settings must meet.
//!
//! [`Definition::parse`] accepts whatever format 1 could store, since every data folder has to
//! open. The service refuses more than that, and a request gets those refusals from here.

use serde_json::Value;

use super::{Definition, list};
use crate::{Error, Result};

/// The system properties that are indexed whatever a policy says.
pub(crate) const ALWAYS_INDEXED: [&str; 2] = ["id", "_ts"];

impl Definition {
    /// Checks whatever this has and `old` has not. So a container that is stored already can have
    /// one setting replaced without mending the others.
    pub(crate) fn check_new_settings(
        &self,
        old: Option<&Self>,
        shares_throughput: bool,
    ) -> Result<()> {
        let added = |pointer: &str| {
            let before = old.map_or(&[][..], |old| old.listed(pointer));
            self.listed(pointer).iter().filter(move |entry| !before.contains(entry))
        };
        let path_of = |entry: &Value| entry["path"].as_str().unwrap_or_default().to_owned();
        super::check_supported(&self.members, old.map(|old| &old.members))?;
        added("/partitionKey/paths").filter_map(Value::as_str).try_for_each(check_key_path)?;
        for entry in
            added("/indexingPolicy/includedPaths").chain(added("/indexingPolicy/excludedPaths"))
        {
            check_index_path(&path_of(entry))?;
        }
        for entry in added("/indexingPolicy/compositeIndexes").filter_map(Value::as_array).flatten()
        {
            check_labels(&path_of(entry))?;
        }
        added("/indexingPolicy/spatialIndexes").try_for_each(check_spatial_index)?;
        if shares_throughput && added("/indexingPolicy/vectorIndexes").next().is_some() {
            return Err(Error::bad_request(
                "The Vector Indexing is not supported for shared throughput offer. Give the \
                 container throughput of its own.",
            ));
        }
        for property in added("/computedProperties") {
            cosmolite_sql::check_computed_property(property["query"].as_str().unwrap_or_default())?;
            let name = property["name"].as_str().unwrap_or_default();
            if old
                .is_some_and(|old| old.computed.query(name).is_some() && old.indexes_computed(name))
            {
                return Err(Error::bad_request(format!(
                    "The computed property '{name}' cannot be modified while it is indexed. Remove \
                     it from the indexing policy first."
                )));
            }
        }
        Ok(())
    }

    fn listed(&self, pointer: &str) -> &[Value] {
        self.members.pointer(pointer).and_then(Value::as_array).map_or(&[], Vec::as_slice)
    }

    fn indexes_computed(&self, name: &str) -> bool {
        let in_composite =
            self.indexing.composites.iter().flatten().any(|it| it.path.segments() == [name]);
        let root = self.indexing.root();
        in_composite
            || root.is_some_and(|root| root.without_wildcard().member(name).includes_scalar())
    }
}

fn check_key_path(path: &str) -> Result<()> {
    first_fault(path, &[]).map_or(Ok(()), |position| Err(bad_key_path(path, position)))
}

pub(super) fn bad_key_path(path: &str, position: usize) -> Error {
    Error::bad_request(format!(
        "The partition key component definition path '{path}' could not be accepted, failed near \
         position '{position}'. Partition key paths must contain only valid characters and not \
         contain a trailing slash or wildcard character."
    ))
}

fn check_index_path(path: &str) -> Result<()> {
    let stem = path.strip_suffix("/?").or(path.strip_suffix("/*")).unwrap_or(path);
    let label = stem.trim_start_matches('/').trim_matches(['"', '\'']);
    if ALWAYS_INDEXED.contains(&label) {
        return Err(Error::bad_request(format!(
            "The specified path '{path}' could not be accepted because it overrides system \
             property '{label}'."
        )));
    }
    if path == "/" { Ok(()) } else { check_labels(path) }
}

fn check_labels(path: &str) -> Result<()> {
    let Some(position) = first_fault(path, &["[]", "?", "*"]) else { return Ok(()) };
    Err(Error::bad_request(format!(
        "The indexing path '{path}' could not be accepted, failed near position '{position}'. \
         Please ensure that the path is a valid path. Common errors include invalid characters or \
         absence of quotes around labels."
    )))
}

fn check_spatial_index(index: &Value) -> Result<()> {
    if !index["types"].is_null() && list(&index["types"], "types")?.is_empty() {
        return Err(Error::bad_request(format!(
            "The spatial data types array cannot be empty. Assign at least one spatial type for \
             the 'types' array for the path '{}'.",
            index["path"].as_str().unwrap_or_default()
        )));
    }
    index["path"].as_str().map_or_else(|| Err(Error::missing_property("path")), check_labels)
}

/// Where a path stops being labels after slashes. A label is one of the `wildcards`, or letters,
/// digits and underscores, or anything in quotes.
pub(super) fn first_fault(path: &str, wildcards: &[&str]) -> Option<usize> {
    let position = |rest: &str| Some(path[..path.len() - rest.len()].chars().count());
    let mut rest = path;
    loop {
        let Some(label) = rest.strip_prefix('/').map(str::trim_start) else {
            return position(rest);
        };
        let after = match label.chars().next() {
            Some(quote @ ('"' | '\'')) => {
                label[1..].split_once(quote).map_or(label, |(_, after)| after)
            }
            _ => (wildcards.iter().find_map(|wildcard| label.strip_prefix(wildcard)))
                .unwrap_or_else(|| {
                    label.trim_start_matches(|it: char| it.is_alphanumeric() || it == '_')
                }),
        };
        rest = after.trim_start();
        if after.len() == label.len() {
            return position(label);
        } else if rest.is_empty() {
            return None;
        }
    }
}
