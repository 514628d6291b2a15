use cosmolite_model::PropertyPath;
use cosmolite_model::limits::{COMPOSITE_INDEX_PATHS_MAX, COMPOSITE_INDEXES_MAX, INDEX_PATHS_MAX};
use cosmolite_sql::ItemPath;
use serde_json::{Value, json};

use super::path_rules::{PathCursor, PathRules};
use super::{keyword, list, object, path_through_arrays, property_path};
use crate::{Error, Result};

const ETAG_PATH: &str = "/\"_etag\"/?";
const ECHOED_LISTS: [&str; 3] = ["spatialIndexes", "vectorIndexes", "fullTextIndexes"];

/// What the service would index. Charges and refusals follow this, not the indexes that exist here.
#[derive(Debug)]
pub(crate) struct IndexingPolicy {
    /// Empty under mode `none`.
    rules: PathRules,
    includes_everything: bool,
    pub(crate) composites: Vec<Vec<CompositeColumn>>,
    pub(super) full_text_paths: Vec<ItemPath>,
    /// Each also covers the paths below it.
    pub(super) spatial_paths: Vec<ItemPath>,
}

#[derive(Debug)]
pub(crate) struct CompositeColumn {
    pub(crate) path: PropertyPath,
    pub(crate) descending: bool,
}

impl IndexingPolicy {
    /// Also returns the policy as the service echoes it.
    pub(super) fn parse(given: &Value) -> Result<(Self, Value)> {
        let given = Value::from(object(given, "indexingPolicy")?);
        let mode =
            keyword(&given["indexingMode"], "indexingMode", &["consistent", "lazy", "none"])?;
        let [included, excluded] =
            if mode == "none" { Default::default() } else { complete_paths(&given)? };
        let mut rules = PathRules::default();
        included.iter().try_for_each(|path| rules.add(path, true))?;
        excluded.iter().try_for_each(|path| rules.add(path, false))?;
        if mode != "none" && rules.root().is_none() {
            return Err(Error::bad_request(
                "The special mandatory indexing path \"/\" is not provided in any of the path type \
                 sets. Please provide this path in one of the sets.",
            ));
        }
        let composites = parse_composites(&given["compositeIndexes"])?;

        let entries =
            |paths: &[&str]| paths.iter().map(|path| json!({ "path": path })).collect::<Value>();
        let mut echoed = json!({
            "indexingMode": mode,
            // The Rust SDK sends `false` unless told otherwise, and its tests expect `true` back.
            "automatic": mode != "none",
            "includedPaths": entries(&included),
            "excludedPaths": entries(&excluded),
        });
        if !composites.is_empty() {
            echoed["compositeIndexes"] = echo_composites(&given["compositeIndexes"], &composites);
        }
        for name in ECHOED_LISTS {
            if !list(&given[name], name)?.is_empty() {
                echoed[name] = given[name].clone();
            }
        }
        if let Some(annotation) = given.get("annotation").filter(|it| !it.is_null()) {
            echoed["annotation"] = annotation.clone();
        }
        let sent = list(&given["includedPaths"], "includedPaths").unwrap_or_default();
        for (at, entry) in sent.iter().enumerate().take(included.len()) {
            if let Some(is_full) = entry["isFullIndex"].as_bool() {
                echoed["includedPaths"][at]["isFullIndex"] = is_full.into();
            }
        }
        let includes_everything = excluded == [ETAG_PATH];
        let [full_text_paths, spatial_paths] = ["fullTextIndexes", "spatialIndexes"].map(|name| {
            let entries = given[name].as_array().filter(|_| mode != "none").into_iter().flatten();
            entries.filter_map(|entry| path_before_wildcard(entry["path"].as_str()?)).collect()
        });
        Ok((
            Self { rules, includes_everything, composites, full_text_paths, spatial_paths },
            echoed,
        ))
    }

    /// `None` under mode `none`.
    pub(crate) fn root(&self) -> Option<PathCursor<'_>> {
        self.rules.root()
    }

    pub(crate) fn includes_everything(&self) -> bool {
        self.includes_everything
    }
}

fn path_before_wildcard(text: &str) -> Option<ItemPath> {
    match text.strip_suffix("/*").or(text.strip_suffix("/?")).unwrap_or(text) {
        "" => Some(ItemPath::default()),
        stem => path_through_arrays(&stem.into()),
    }
}

/// The included and the excluded paths, with the service's defaults.
fn complete_paths(given: &Value) -> Result<[Vec<&str>; 2]> {
    let paths = |name: &str| {
        let entries = list(&given[name], name)?;
        if entries.len() > INDEX_PATHS_MAX {
            return Err(Error::invalid_input(format!(
                "'{name}' has more than {INDEX_PATHS_MAX} paths"
            )));
        }
        let paths: Option<Vec<_>> = entries.iter().map(|entry| entry["path"].as_str()).collect();
        paths.ok_or_else(|| Error::missing_property("path"))
    };
    let (mut included, mut excluded) = (paths("includedPaths")?, paths("excludedPaths")?);
    let is_etag = |path: &&str| *path == ETAG_PATH || *path == "/_etag/?";
    if included.is_empty() && excluded.iter().all(is_etag) {
        included.push("/*");
    }
    if !included.iter().chain(&excluded).any(is_etag) {
        excluded.push(ETAG_PATH);
    }
    Ok([included, excluded])
}

fn parse_composites(given: &Value) -> Result<Vec<Vec<CompositeColumn>>> {
    let indexes = list(given, "compositeIndexes")?;
    if indexes.len() > COMPOSITE_INDEXES_MAX {
        return Err(Error::invalid_input(format!(
            "a policy has at most {COMPOSITE_INDEXES_MAX} composite indexes"
        )));
    }
    let column = |entry: &Value| {
        let order = keyword(&entry["order"], "order", &["ascending", "descending"])?;
        Ok(CompositeColumn {
            path: property_path(&entry["path"])?,
            descending: order == "descending",
        })
    };
    let index = |entries: &Value| match list(entries, "compositeIndexes")? {
        entries if (2..=COMPOSITE_INDEX_PATHS_MAX).contains(&entries.len()) => {
            entries.iter().map(column).collect()
        }
        _ => Err(Error::invalid_input(format!(
            "a composite index has 2 to {COMPOSITE_INDEX_PATHS_MAX} paths"
        ))),
    };
    indexes.iter().map(index).collect()
}

fn echo_composites(given: &Value, composites: &[Vec<CompositeColumn>]) -> Value {
    let index = |(at, columns): (usize, &Vec<CompositeColumn>)| {
        let entries = columns.iter().enumerate().map(|(position, column)| {
            let order = if column.descending { "descending" } else { "ascending" };
            json!({ "path": given[at][position]["path"], "order": order })
        });
        entries.collect::<Value>()
    };
    composites.iter().enumerate().map(index).collect()
}
