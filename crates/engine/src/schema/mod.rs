//! The settings of containers, scripts and permissions: checked as the service checks them,
//! completed with its defaults, and parsed into the forms that requests use.

mod admission;
mod computed;
mod conflict_policy;
pub(crate) mod encryption;
mod full_text;
mod indexing;
mod key;
mod masking;
mod path_rules;
pub(crate) mod permission;
pub(crate) mod policy;
mod script;
mod secondary_index;
mod ttl;
mod unique_keys;
mod unsupported;
mod vectors;

use cosmolite_model::{Epk, PropertyPath, Rid, Text};
use cosmolite_sql::{ItemPath, Mask, SearchPolicy, Step};
use serde_json::{Map, Value, json};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub(crate) use admission::ALWAYS_INDEXED;
use computed::ComputedProperties;
pub(crate) use conflict_policy::ConflictPolicy;
pub(crate) use indexing::{CompositeColumn, IndexingPolicy};
pub(crate) use key::KeyDefinition;
pub(crate) use path_rules::PathCursor;
pub(crate) use script::Script;
pub(crate) use secondary_index::SecondaryIndex;
pub(crate) use ttl::{Lifetime, TtlPolicy};
pub(crate) use unique_keys::{UniqueKeys, UniqueValue};
pub(crate) use unsupported::check_supported;

use crate::{Declaration, Error, Result, Status};

/// The shorter of the service's two tiers of continuous backup.
const CONTINUOUS_BACKUP_SECS: u32 = 7 * 24 * 3600;

/// Members that are stored and returned as sent. Any that is neither here nor parsed is dropped.
const ECHOED_MEMBERS: [&str; 13] = [
    "defaultTtl",
    "ttlPropertyPath",
    "analyticalStorageTtl",
    "uniqueKeyPolicy",
    "computedProperties",
    "changeFeedPolicy",
    "vectorEmbeddingPolicy",
    "fullTextPolicy",
    "clientEncryptionPolicy",
    "dataMaskingPolicy",
    "materializedViewsProperties",
    Declaration::INDEX_MEMBERS[0],
    Declaration::INDEX_MEMBERS[1],
];

#[derive(Debug)]
pub(crate) struct Definition {
    pub(crate) key: KeyDefinition,
    pub(crate) indexing: IndexingPolicy,
    /// The policy that queries follow while the indexes are on their way to the one above.
    former_indexing: Option<IndexingPolicy>,
    /// A key's items are hidden if their numbers are below the one beside it.
    pub(crate) keys_being_deleted: BTreeMap<Epk, u64>,
    pub(crate) mask: Option<Arc<Mask>>,
    pub(crate) secondary_index: Option<SecondaryIndex>,
    pub(crate) computed: ComputedProperties,
    pub(crate) search: SearchPolicy,
    pub(crate) ttl: TtlPolicy,
    pub(crate) unique_keys: UniqueKeys,
    pub(crate) conflicts: ConflictPolicy,
    /// How long every version of an item is kept for the change feed, if at all.
    pub(crate) history_secs: Option<u32>,
    /// The container's document, without its id and system properties. Parsing it gives `self`.
    pub(crate) members: Value,
}

impl Definition {
    pub(crate) fn parse(
        body: &Value,
        api_version: Option<&str>,
        continuous_backup: bool,
    ) -> Result<Self> {
        let (indexing, indexing_json) = IndexingPolicy::parse(&body["indexingPolicy"])?;
        let (key, key_json) = KeyDefinition::parse(&body["partitionKey"], api_version)?;
        let ttl = parse_ttl(body)?;
        if ttl.is_on() && indexing.root().is_none() {
            return Err(Error::bad_request(
                "Indexing mode value cannot be 'none' when 'defaultTtl' is specified in the collection",
            ));
        }
        let retention_secs = parse_retention(&body["changeFeedPolicy"]["retentionDuration"])?;

        let (conflicts, conflicts_json) = ConflictPolicy::parse(&body["conflictResolutionPolicy"])?;
        let mut members = json!({
            "indexingPolicy": indexing_json,
            "partitionKey": key_json,
            "conflictResolutionPolicy": conflicts_json,
            "geospatialConfig": {
                "type": keyword(&body["geospatialConfig"]["type"], "type", &["Geography", "Geometry"])?,
            },
        });
        for name in ECHOED_MEMBERS.into_iter().filter(|name| !body[name].is_null()) {
            members[name] = body[name].clone();
        }
        Ok(Self {
            key,
            indexing,
            former_indexing: None,
            keys_being_deleted: BTreeMap::new(),
            mask: masking::parse(&body["dataMaskingPolicy"])?.map(Arc::new),
            secondary_index: SecondaryIndex::parse(body)?,
            computed: ComputedProperties::parse(&body["computedProperties"])?,
            search: parse_search(&members)?,
            ttl,
            unique_keys: UniqueKeys::parse(&body["uniqueKeyPolicy"])?,
            conflicts,
            history_secs: retention_secs.or(continuous_backup.then_some(CONTINUOUS_BACKUP_SECS)),
            members,
        })
    }

    /// The indexes that a query can use.
    pub(crate) fn usable_indexes(&self) -> &IndexingPolicy {
        self.former_indexing.as_ref().unwrap_or(&self.indexing)
    }

    pub(crate) fn keep_former_indexes(&mut self, policy: &Value) -> Result<()> {
        IndexingPolicy::parse(policy).map(|(former, _)| self.former_indexing = Some(former))
    }

    /// Gives a global secondary index the members that the service fills in.
    pub(crate) fn report_index(&mut self, source: Option<Rid>, is_built: bool) {
        if let Some(index) = &mut self.secondary_index {
            index.source = source.or(index.source);
            index.echo(&mut self.members, is_built);
        }
    }

    pub(crate) fn member_names() -> impl Iterator<Item = &'static str> {
        ["partitionKey", "indexingPolicy", "conflictResolutionPolicy", "geospatialConfig"]
            .into_iter()
            .chain(ECHOED_MEMBERS)
    }

    /// Makes this, parsed from `body`, the replacement of `old`. A change to what is fixed at
    /// creation is refused, and some settings outlast a body that leaves them out.
    pub(crate) fn prepare_to_replace(&mut self, old: &Self, body: &Value) -> Result<()> {
        let is_kept = |new: &SecondaryIndex| {
            old.secondary_index.as_ref().is_some_and(|it| it.is_same_as(new))
        };
        if !self.secondary_index.iter().all(is_kept) {
            return Err(Error::bad_request(
                "The source and the query of a global secondary index cannot be changed.",
            ));
        }
        self.secondary_index = old.secondary_index.clone();
        for name in Declaration::INDEX_MEMBERS.into_iter().filter(|_| old.secondary_index.is_some())
        {
            self.members[name] = old.members[name].clone();
        }
        for name in ["conflictResolutionPolicy", "analyticalStorageTtl"] {
            if body[name].is_null() && !old.members[name].is_null() {
                self.members[name] = old.members[name].clone();
            }
        }
        self.conflicts = old.conflicts.clone();
        let differs = |name: &str| self.members[name] != old.members[name];
        if differs("partitionKey") {
            return Err(Error::bad_request("Document collection partition key cannot be changed."));
        }
        vectors::check_replacement(&old.members, &self.members)?;
        if self.unique_keys != old.unique_keys {
            let text = "The unique index cannot be modified. To change the unique index, remove the \
                        collection and re-create a new one.";
            return Err(Error::new(Status::Forbidden, text));
        }
        match ["clientEncryptionPolicy", "conflictResolutionPolicy"]
            .into_iter()
            .find(|name| differs(name))
        {
            Some(name) => {
                Err(Error::bad_request(format!("The {name} of a collection cannot be changed.")))
            }
            None => Ok(()),
        }
    }
}

fn parse_search(members: &Value) -> Result<SearchPolicy> {
    let (default_language, languages) = full_text::parse(members)?;
    let planar = members["geospatialConfig"]["type"] == "Geometry";
    Ok(SearchPolicy { metrics: vectors::parse(members)?, languages, default_language, planar })
}

fn parse_ttl(body: &Value) -> Result<TtlPolicy> {
    let default = Lifetime::of_setting(body, "defaultTtl")?;
    // Zero is how the analytical store is switched off.
    if body["analyticalStorageTtl"] != 0 {
        Lifetime::of_setting(body, "analyticalStorageTtl")?;
    }
    let base_path = match &body["ttlPropertyPath"] {
        Value::Null => None,
        _ if default == Lifetime::Unset => {
            return Err(Error::invalid_input("ttlPropertyPath needs defaultTtl"));
        }
        path => Some(property_path(path)?),
    };
    Ok(TtlPolicy { default, base_path })
}

fn parse_retention(minutes: &Value) -> Result<Option<u32>> {
    if minutes.is_null() {
        return Ok(None);
    }
    let secs = minutes.as_u64().and_then(|minutes| u32::try_from(minutes).ok()?.checked_mul(60));
    let secs =
        secs.ok_or_else(|| Error::invalid_input("retentionDuration must be a number of minutes"))?;
    Ok((secs > 0).then_some(secs))
}

/// One of `allowed`, whatever its case. The first is the default.
fn keyword(value: &Value, member: &str, allowed: &[&'static str]) -> Result<&'static str> {
    let is_meant = |word: &&str| {
        value.is_null() || value.as_str().is_some_and(|text| text.eq_ignore_ascii_case(word))
    };
    let found = allowed.iter().copied().find(is_meant);
    found.ok_or_else(|| {
        Error::invalid_input(format!("'{member}' is {value}, and must be one of {allowed:?}"))
    })
}

/// An absent list is an empty one.
fn list<'a>(value: &'a Value, member: &str) -> Result<&'a [Value]> {
    match value {
        Value::Null => Ok(&[]),
        Value::Array(elements) => Ok(elements),
        _ => Err(Error::invalid_input(format!("'{member}' must be an array"))),
    }
}

/// An absent object is an empty one.
fn object(value: &Value, member: &str) -> Result<Map<String, Value>> {
    match value {
        Value::Null => Ok(Map::new()),
        Value::Object(members) => Ok(members.clone()),
        _ => Err(Error::invalid_input(format!("'{member}' must be an object"))),
    }
}

/// A value as a message quotes it: a string has no quotation marks.
fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// Each entry of the policy's list must have a `path` of its own.
fn distinct_paths(entries: &[Value], policy: &str) -> Result<()> {
    let mut seen = BTreeSet::new();
    for entry in entries {
        let path = entry["path"].as_str().ok_or_else(|| Error::missing_property("path"))?;
        if !seen.insert(path) {
            return Err(Error::bad_request(format!("The {policy} has a duplicate path: {path}.")));
        }
    }
    Ok(())
}

/// A path that names one value, and so has no wildcard.
fn property_path(value: &Value) -> Result<PropertyPath> {
    let has_wildcard =
        |text: &str| text.split('/').any(|segment| matches!(segment, "*" | "?" | "[]"));
    let path = value.as_str().filter(|text| !has_wildcard(text)).and_then(PropertyPath::parse);
    path.ok_or_else(|| not_a_path(value))
}

/// It may lead through arrays, as `/reviews/[]/text` does, but has no other wildcard.
fn path_through_arrays(value: &Value) -> Option<ItemPath> {
    let text = value.as_str().filter(|text| !text.split('/').any(|it| matches!(it, "*" | "?")))?;
    let step = |name: &Text| if name == "[]" { Step::Each } else { Step::Member(name.clone()) };
    Some(ItemPath(PropertyPath::parse(text)?.segments().iter().map(step).collect()))
}

fn not_a_path(value: &Value) -> Error {
    Error::invalid_input(format!("{value} is not a path such as \"/address/city\""))
}
