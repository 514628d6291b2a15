use cosmolite_model::limits::KEY_PATHS_MAX;
use cosmolite_model::{EpkRange, HashVersion, KeyPart, KeySchema, PartitionKey};
use serde_json::{Value, json};

use super::admission::{bad_key_path, first_fault};
use super::{keyword, list, plain, property_path};
use crate::{Error, Result};

/// From this API version on a container must have a key, and from the next it may be hierarchical.
const KEY_REQUIRED_VERSION: &str = "2018-12-31";

#[derive(Clone, Debug)]
pub(crate) struct KeyDefinition {
    pub(crate) schema: KeySchema,
    /// The container was made without a key, by an old client.
    is_system_key: bool,
}

impl KeyDefinition {
    /// Also returns the definition as the service echoes it.
    pub(super) fn parse(given: &Value, api_version: Option<&str>) -> Result<(Self, Value)> {
        if given.is_null() {
            if api_version.is_none_or(|version| version >= KEY_REQUIRED_VERSION) {
                return Err(Error::bad_request(
                    "A Partition key definition is not specified in the request.",
                ));
            }
            return Self::parse(&json!({ "paths": ["/_partitionKey"], "systemKey": true }), None);
        }
        let paths = list(&given["paths"], "paths")?;
        let kind = keyword(&given["kind"], "kind", &["Hash", "MultiHash"])?;
        // The Java SDK sends the version by name.
        let (version, number) = match &given["version"] {
            version if version.is_null() || version == 1 || version == "V1" => (HashVersion::V1, 1),
            version if version == 2 || version == "V2" => (HashVersion::V2, 2),
            version => {
                return Err(Error::invalid_input(format!(
                    "{version} is not a partition key version"
                )));
            }
        };
        let paths_max = if kind == "Hash" { 1 } else { KEY_PATHS_MAX };
        if paths.is_empty() {
            return Err(Error::bad_request(
                "The partition key definition must have at least one path.",
            ));
        }
        if paths.len() > paths_max {
            return Err(Error::bad_request(format!(
                "Too many partition key paths ({}) specified. A maximum of {paths_max} is allowed.",
                paths.len()
            )));
        }
        let is_too_old = api_version.is_some_and(|version| version <= KEY_REQUIRED_VERSION);
        if kind == "MultiHash" && (version != HashVersion::V2 || is_too_old) {
            return Err(Error::invalid_input(format!(
                "a MultiHash partition key needs version 2, and an API version after {KEY_REQUIRED_VERSION}"
            )));
        }

        let mut echoed = json!({ "paths": paths, "kind": kind });
        if !given["version"].is_null() {
            echoed["version"] = number.into();
        }
        let is_system_key = given["systemKey"] == true;
        if is_system_key {
            echoed["systemKey"] = true.into();
        }
        let parse_path = |path: &Value| {
            let text = plain(path);
            property_path(path)
                .map_err(|_| bad_key_path(&text, first_fault(&text, &[]).unwrap_or(0)))
        };
        let paths = paths.iter().map(parse_path).collect::<Result<_>>()?;
        Ok((Self { schema: KeySchema { paths, version }, is_system_key }, echoed))
    }

    /// The key of one logical partition, as point operations and batches must name it.
    pub(crate) fn whole(&self, given: Option<&PartitionKey>) -> Result<PartitionKey> {
        match given.filter(|key| !key.parts().is_empty()) {
            None if self.is_system_key => Ok([KeyPart::Undefined].into_iter().collect()),
            None if given.is_none() => Err(Error::key_missing()),
            Some(key) if key.parts().len() == self.schema.paths.len() => Ok(key.clone()),
            _ => Err(Error::key_shape()),
        }
    }

    /// The keys that a feed or a query means by a key or a prefix; `None` if it names none.
    pub(crate) fn range(&self, given: Option<&PartitionKey>) -> Result<Option<EpkRange>> {
        match given.filter(|key| !key.parts().is_empty()) {
            Some(key) if key.parts().len() > self.schema.paths.len() => Err(Error::key_shape()),
            // .NET sends `PartitionKey.None` as `[]` to a container that was made without a key.
            None if given.is_some() && self.is_system_key => {
                Ok(Some(self.schema.range(&self.whole(None)?)))
            }
            key => Ok(key.map(|key| self.schema.range(key))),
        }
    }
}
