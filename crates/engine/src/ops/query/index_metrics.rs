//! Which indexes a query reports that it used.

use std::collections::BTreeSet;

use cosmolite_sql::{ItemPath, Query};
use serde_json::{Value, json};

use super::suggestions::{self, Columns, columns_of};
use crate::IndexMetricsFormat;
use crate::schema::{Definition, policy};

/// The indexes of the policy that a query uses, and those that it could use if they were there.
pub(super) struct IndexUse {
    single: BTreeSet<String>,
    potential: BTreeSet<String>,
    composite: Vec<Columns>,
    potential_composite: Vec<Columns>,
}

fn specs(columns: &Columns) -> Vec<String> {
    let spec = |(path, descending): &(ItemPath, bool)| {
        format!("{path} {}", if *descending { "DESC" } else { "ASC" })
    };
    columns.iter().map(spec).collect()
}

/// A composite index as one line.
pub(super) fn describe(columns: &Columns) -> String {
    specs(columns).join(", ")
}

impl IndexUse {
    /// With `by_key`, the request names a partition key.
    pub(super) fn of(query: &Query, definition: &Definition, by_key: bool) -> Self {
        let for_order = policy::check_order(definition, query.order()).ok().flatten();
        let ordered = query.order().iter().filter(|_| for_order.is_none());
        let used = query.access().indexed_paths.iter();
        let used = used.chain(ordered.filter_map(|key| key.path.as_ref()));
        let mut single: BTreeSet<_> = used.map(|path| format!("{path}/?")).collect();
        // The service is known to name the partition key's index only when a query has no other.
        if by_key && single.is_empty() && for_order.is_none() {
            single.insert("/_epk/?".to_owned());
        }
        let mut composite = Vec::from_iter(for_order.map(columns_of));
        let mut potential_composite = Vec::new();
        for wanted in suggestions::for_filter(query) {
            let mut held =
                definition.usable_indexes().composites.iter().map(|index| columns_of(index));
            match held.find(|index| suggestions::serves_filter(index, &wanted, query)) {
                Some(index) if composite.contains(&index) => {}
                Some(index) => composite.push(index),
                None => potential_composite.push(wanted),
            }
        }
        let missing = suggestions::missing_paths(query, definition);
        let potential = missing.iter().map(|path| format!("{path}/?")).collect();
        Self { single, potential, composite, potential_composite }
    }

    pub(super) fn used(&self) -> Vec<String> {
        self.single.iter().cloned().chain(self.composite.iter().map(describe)).collect()
    }

    pub(super) fn potential(&self) -> Vec<String> {
        let composites = self.potential_composite.iter().map(describe);
        self.potential.iter().cloned().chain(composites).collect()
    }

    pub(super) fn to_json(&self, format: IndexMetricsFormat) -> String {
        match format {
            IndexMetricsFormat::V1 => self.first_version(),
            IndexMetricsFormat::V2 => self.second_version(),
        }
        .to_string()
    }

    fn first_version(&self) -> Value {
        let single = |spec| {
            json!({
                "FilterExpression": "",
                "IndexSpec": spec,
                "FilterPreciseSet": true,
                "IndexPreciseSet": true,
                "IndexImpactScore": "High",
            })
        };
        let composite = |columns| {
            json!({
                "IndexSpecs": specs(columns),
                "IndexPreciseSet": true,
                "IndexImpactScore": "High",
            })
        };
        let potential_composite = self.potential_composite.iter().map(composite);
        json!({
            "UtilizedSingleIndexes": Value::from_iter(self.single.iter().map(single)),
            "PotentialSingleIndexes": Value::from_iter(self.potential.iter().map(single)),
            "UtilizedCompositeIndexes": Value::from_iter(self.composite.iter().map(composite)),
            "PotentialCompositeIndexes": Value::from_iter(potential_composite),
        })
    }

    fn second_version(&self) -> Value {
        let single = self.single.iter().map(|spec| json!({ "IndexSpec": spec }));
        let composite = self.composite.iter().map(|it| json!({ "IndexSpecs": specs(it) }));
        let potential_composite = self
            .potential_composite
            .iter()
            .map(|it| json!({ "IndexSpecs": specs(it), "IndexImpactScore": "High" }));
        let potential = self
            .potential
            .iter()
            .map(|spec| json!({ "IndexSpec": spec, "IndexImpactScore": "High" }));
        json!({
            "UtilizedIndexes": {
                "SingleIndexes": Value::from_iter(single),
                "CompositeIndexes": Value::from_iter(composite),
            },
            "PotentialIndexes": {
                "SingleIndexes": Value::from_iter(potential),
                "CompositeIndexes": Value::from_iter(potential_composite),
            },
        })
    }
}
