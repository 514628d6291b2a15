//! Which indexes a query reports that it used.

use std::collections::BTreeSet;

use cosmolite_sql::Query;
use serde_json::{Value, json};

use crate::IndexMetricsFormat;
use crate::schema::CompositeColumn;

/// The indexes of the policy that a query uses, and those that it could use if they were there.
pub(super) struct IndexUse {
    single: BTreeSet<String>,
    potential: BTreeSet<String>,
    composite: Option<Vec<String>>,
}

impl IndexUse {
    /// `composite` serves the `ORDER BY`. With `by_key`, the request names a partition key.
    pub(super) fn of(query: &Query, composite: Option<&[CompositeColumn]>, by_key: bool) -> Self {
        let access = query.access();
        let ordered = query.order().iter().filter(|_| composite.is_none());
        let used = access.indexed_paths.iter().chain(ordered.filter_map(|key| key.path.as_ref()));
        let column = |CompositeColumn { path, descending }: &CompositeColumn| {
            format!("{path} {}", if *descending { "DESC" } else { "ASC" })
        };
        let mut single: BTreeSet<_> = used.map(|path| format!("{path}/?")).collect();
        // The service is known to name the partition key's index only when a query has no other.
        if by_key && single.is_empty() && composite.is_none() {
            single.insert("/_epk/?".to_owned());
        }
        Self {
            single,
            potential: access.unindexed_paths.iter().map(|path| format!("{path}/?")).collect(),
            composite: composite.map(|columns| columns.iter().map(column).collect()),
        }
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
        let composite = |specs| json!({ "IndexSpecs": specs, "IndexPreciseSet": true, "IndexImpactScore": "High" });
        json!({
            "UtilizedSingleIndexes": Value::from_iter(self.single.iter().map(single)),
            "PotentialSingleIndexes": Value::from_iter(self.potential.iter().map(single)),
            "UtilizedCompositeIndexes": Value::from_iter(self.composite.iter().map(composite)),
            "PotentialCompositeIndexes": [],
        })
    }

    fn second_version(&self) -> Value {
        let single = self.single.iter().map(|spec| json!({ "IndexSpec": spec }));
        let composite = self.composite.iter().map(|specs| json!({ "IndexSpecs": specs }));
        let potential = self
            .potential
            .iter()
            .map(|spec| json!({ "IndexSpec": spec, "IndexImpactScore": "High" }));
        json!({
            "UtilizedIndexes": {
                "SingleIndexes": Value::from_iter(single),
                "CompositeIndexes": Value::from_iter(composite),
            },
            "PotentialIndexes": { "SingleIndexes": Value::from_iter(potential), "CompositeIndexes": [] },
        })
    }
}
