use cosmolite_model::PropertyPath;
use cosmolite_model::json::JsonView;
use cosmolite_model::limits::{UNIQUE_KEY_PATHS_MAX, UNIQUE_KEYS_MAX};
use serde_json::Value;

use super::{list, property_path};
use crate::{Error, Result};

/// Sets of paths whose values no two items of a logical partition may share.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct UniqueKeys(Vec<Vec<PropertyPath>>);

/// Which unique key, and an item's values for it. Stored text is canonical, so text can be compared.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct UniqueValue(usize, String);

impl UniqueKeys {
    pub(super) fn parse(policy: &Value) -> Result<Self> {
        let keys = list(&policy["uniqueKeys"], "uniqueKeys")?;
        if keys.len() > UNIQUE_KEYS_MAX {
            return Err(Error::invalid_input(format!(
                "a container has at most {UNIQUE_KEYS_MAX} unique keys"
            )));
        }
        let paths = |key: &Value| match list(&key["paths"], "paths")? {
            paths
                if paths
                    .iter()
                    .any(|path| path.as_str().is_some_and(|text| text.contains("/[]"))) =>
            {
                Err(Error::unsupported("unique keys over arrays"))
            }
            paths if (1..=UNIQUE_KEY_PATHS_MAX).contains(&paths.len()) => {
                paths.iter().map(property_path).collect()
            }
            _ => Err(Error::invalid_input(format!(
                "a unique key has 1 to {UNIQUE_KEY_PATHS_MAX} paths"
            ))),
        };
        keys.iter().map(paths).collect::<Result<_>>().map(Self)
    }

    /// A missing value counts as null.
    pub(crate) fn values(&self, item: JsonView<'_>) -> impl Iterator<Item = UniqueValue> {
        self.0.iter().enumerate().map(move |(index, paths)| {
            let text = |path: &PropertyPath| path.find(item).map_or("null", JsonView::text);
            UniqueValue(index, paths.iter().map(text).collect::<Vec<_>>().join(","))
        })
    }
}
