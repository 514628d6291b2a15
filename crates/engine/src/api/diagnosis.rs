//! What the engine can tell a person about a query's charge, or about an item that was not found.

use cosmolite_model::{PartitionKey, Text};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// What a query costs over all of its pages, and what another indexing policy would make of it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Explanation {
    /// In request units. It is `None` if the query is refused.
    pub charge: Option<f64>,
    pub items_loaded: u64,
    pub items_returned: u64,
    pub pages: u64,
    pub scanned: bool,
    /// Why the present policy cannot serve the query.
    pub refusal: Option<String>,
    pub indexes_used: Vec<String>,
    /// The indexes that index metrics would call potential.
    pub potential_indexes: Vec<String>,
    pub advice: Vec<String>,
    /// The present policy, with the indexes that the query lacks.
    pub suggested_policy: Option<Value>,
    pub suggested_charge: Option<f64>,
    pub suggested_items_loaded: Option<u64>,
}

/// A request for an item that got a 404.
#[derive(Clone, Debug)]
pub struct Miss {
    pub id: Text,
    pub key: PartitionKey,
    /// Unix seconds on the emulator's clock.
    pub at: u32,
}

/// The likely cause of a [`Miss`].
#[derive(Clone, Debug, PartialEq)]
pub enum Absence {
    /// The item had expired this long before the request.
    Expired { secs: u32 },
    /// An item with the id is stored under this key.
    OtherKey(PartitionKey),
}
