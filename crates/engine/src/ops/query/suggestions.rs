//! The indexes that a query lacks, and the policy that has them.

use std::collections::BTreeSet;

use cosmolite_model::PropertyPath;
use cosmolite_model::limits::COMPOSITE_INDEX_PATHS_MAX;
use cosmolite_sql::{ItemPath, KeySet, Query, Schema, Step};
use serde_json::{Value, json};

use crate::schema::{ALWAYS_INDEXED, CompositeColumn, Definition, policy};

/// The paths of a composite index, each with whether it descends.
pub(super) type Columns = Vec<(ItemPath, bool)>;

pub(super) fn columns_of(index: &[CompositeColumn]) -> Columns {
    index.iter().map(|it| (ItemPath::of_members(it.path.segments()), it.descending)).collect()
}

/// The paths that the query filters or sorts by, and that the policy leaves out.
pub(super) fn missing_paths(query: &Query, definition: &Definition) -> BTreeSet<ItemPath> {
    let sorted = match query.order() {
        [key] => key.path.as_ref().filter(|path| !definition.is_indexed(path, key.computed)),
        _ => None,
    };
    query.access().unindexed_paths.iter().chain(sorted).cloned().collect()
}

/// The composite index without which the query's `ORDER BY` is refused.
pub(super) fn missing_order(query: &Query, definition: &Definition) -> Option<Columns> {
    let order = query.order();
    if order.len() < 2 || policy::check_order(definition, order).is_ok() {
        return None;
    }
    order.iter().map(|key| Some((key.path.clone()?, key.descending))).collect()
}

/// The composite indexes that the service could use for the filter: all equalities, and then one
/// range.
pub(super) fn for_filter(query: &Query) -> Vec<Columns> {
    let is_of_members = |path: &ItemPath| path.0.iter().all(|it| matches!(it, Step::Member(_)));
    let lookups = query.access().required_lookups().filter(|(path, _)| is_of_members(path));
    let (mut equalities, mut ranges) = (BTreeSet::new(), BTreeSet::new());
    for (path, keys) in lookups {
        if is_equality(keys) { &mut equalities } else { &mut ranges }.insert(path);
    }
    let lasts = ranges.iter().copied().map(Some).chain(ranges.is_empty().then_some(None));
    let index = |last| equalities.iter().copied().chain(last).map(|it| (it.clone(), false));
    let indexes = lasts.map(|last| index(last).collect::<Columns>());
    indexes.filter(|it| (2..=COMPOSITE_INDEX_PATHS_MAX).contains(&it.len())).collect()
}

fn is_equality(keys: &KeySet) -> bool {
    matches!(keys.intervals(), [only] if only.as_point().is_some())
}

/// A filter is served in either direction, and by its equalities in any order.
pub(super) fn serves_filter(index: &Columns, wanted: &Columns, query: &Query) -> bool {
    let has = |(path, _): &(ItemPath, bool)| index.iter().any(|(held, _)| held == path);
    let is_range = |path: &ItemPath| {
        query.access().required_lookups().any(|(it, keys)| it == path && !is_equality(keys))
    };
    index.len() == wanted.len()
        && wanted.iter().all(has)
        && !index.iter().rev().skip(1).any(|(path, _)| is_range(path))
}

/// The definition with these indexes added to its policy. `None` if the service would refuse it.
pub(super) fn with_indexes(
    present: &Definition,
    paths: &BTreeSet<ItemPath>,
    composite: Option<&Columns>,
) -> Option<Definition> {
    let mut members = present.members.clone();
    let policy = &mut members["indexingPolicy"];
    if present.indexing.root().is_none() {
        policy["indexingMode"] = "consistent".into();
        policy["automatic"] = true.into();
        policy["excludedPaths"] = json!([{ "path": "/*" }]);
    }
    for stem in paths.iter().map(ToString::to_string) {
        if !stem.strip_prefix('/').is_some_and(|label| ALWAYS_INDEXED.contains(&label)) {
            let parsed = PropertyPath::parse(&stem);
            let excludes_it = |entry: &Value| {
                let excluded = entry["path"].as_str().and_then(|path| path.strip_suffix("/?"));
                excluded.is_some_and(|excluded| PropertyPath::parse(excluded) == parsed)
            };
            policy["excludedPaths"].as_array_mut()?.retain(|entry| !excludes_it(entry));
            append(&mut policy["includedPaths"], json!({ "path": format!("{stem}/?") }));
        }
    }
    if let Some(columns) = composite {
        let column = |(path, descending): &(ItemPath, bool)| {
            let order = if *descending { "descending" } else { "ascending" };
            json!({ "path": path.to_string(), "order": order })
        };
        append(&mut policy["compositeIndexes"], columns.iter().map(column).collect());
    }
    let suggested = Definition::parse(&members, None, false).ok()?;
    suggested.check_new_settings(Some(present), false).ok().map(|()| suggested)
}

fn append(list: &mut Value, entry: Value) {
    match list {
        Value::Array(entries) => entries.push(entry),
        _ => *list = json!([entry]),
    }
}
