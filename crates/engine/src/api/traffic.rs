use std::ops::AddAssign;

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// What a container's requests have been like since the start, reset or restore.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Traffic {
    /// The emulator seconds from the first operation to the latest, both included.
    pub seconds: u32,
    pub operations: OperationCounts,
    /// The operations in each hour from the first. The 25th hour adds to the first, and so on.
    pub by_hour: Vec<u64>,
    /// The busiest partition key has at least this share of the operations on items.
    pub hot_key_share: f64,
    /// The first few distinct queries.
    pub queries: Vec<QueryTraffic>,
}

/// Those in batches and scripts count too. A write counts by what it did, and not if it failed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct OperationCounts {
    pub creates: u64,
    pub reads: u64,
    pub updates: u64,
    pub deletes: u64,
    /// A query counts once, however many pages it has.
    pub queries: u64,
}

impl OperationCounts {
    pub fn total(self) -> u64 {
        self.creates + self.reads + self.updates + self.deletes + self.queries
    }
}

impl AddAssign for OperationCounts {
    fn add_assign(&mut self, other: Self) {
        self.creates += other.creates;
        self.reads += other.reads;
        self.updates += other.updates;
        self.deletes += other.deletes;
        self.queries += other.queries;
    }
}

/// All runs of one text.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct QueryTraffic {
    /// The body of the first run, with its `query` and `parameters`.
    pub request: Value,
    /// That run named a partition key.
    pub by_key: bool,
    pub runs: u64,
    pub items_loaded: u64,
}
