//! The full-text policy and the full-text indexes.

use cosmolite_sql::{ItemPath, Language};
use serde_json::Value;

use super::{distinct_paths, list, object, path_through_arrays, plain};
use crate::{Error, Result};

/// Checks both in a container's body. Gives the default language, and that of each path.
pub(super) fn parse(body: &Value) -> Result<(Language, Vec<(ItemPath, Language)>)> {
    let policy = &body["fullTextPolicy"];
    object(policy, "fullTextPolicy")?;
    let default = language(&policy["defaultLanguage"], Language::ENGLISH)?;
    let of_spec = policy["defaultSpec"]["language"].as_str().and_then(Language::tagged);
    let default = of_spec.unwrap_or(default);
    let entries = list(&policy["fullTextPaths"], "fullTextPaths")?;
    distinct_paths(entries, "Full Text Policy")?;
    let by_path = entries.iter().map(|entry| {
        let path = path_through_arrays(&entry["path"]).ok_or_else(|| {
            let path = plain(&entry["path"]);
            Error::bad_request(format!("The Full Text Policy contains an invalid Path: {path}."))
        })?;
        Ok((path, language(&entry["language"], default)?))
    });
    let by_path = by_path.collect::<Result<_>>()?;
    check_indexes(list(&body["indexingPolicy"]["fullTextIndexes"], "fullTextIndexes")?)?;
    Ok((default, by_path))
}

fn check_indexes(indexes: &[Value]) -> Result<()> {
    distinct_paths(indexes, "Full Text Indexing Policy")?;
    match indexes.iter().position(|index| path_through_arrays(&index["path"]).is_none()) {
        Some(at) => Err(Error::bad_request(format!(
            "Full-text index specification at index ({at}) contains invalid path '{}'.",
            plain(&indexes[at]["path"])
        ))),
        None => Ok(()),
    }
}

fn language(tag: &Value, default: Language) -> Result<Language> {
    if tag.is_null() {
        return Ok(default);
    }
    tag.as_str().and_then(Language::tagged).ok_or_else(|| {
        Error::bad_request(format!(
            "The Full Text Policy contains an unsupported language {}. Supported languages are: {}.",
            plain(tag),
            Vec::from_iter(Language::tags()).join(", ")
        ))
    })
}
