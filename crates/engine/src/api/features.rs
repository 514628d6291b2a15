//! What an account has only if its owner asks for it.

use cosmolite_model::limits::KEY_STORAGE_BYTES_MAX;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
#[non_exhaustive]
pub struct Features {
    /// A physical partition saves the request units that it leaves unused, for a spike.
    pub burst_capacity: bool,
    /// Requests of low priority are throttled first.
    pub priority_execution: bool,
    /// The priority of a request that states none.
    pub default_priority: Priority,
    /// Autoscale bills each physical partition in each region for its own peak.
    pub dynamic_autoscale: bool,
    /// What the service does in the background takes emulator time.
    pub slow_operations: bool,
    /// A logical partition that holds this much cannot grow.
    pub key_storage_bytes: u64,
    /// How long a change takes to reach a global secondary index.
    pub secondary_index_lag_seconds: u32,
}

impl Default for Features {
    fn default() -> Self {
        Self {
            burst_capacity: false,
            priority_execution: false,
            default_priority: Priority::High,
            dynamic_autoscale: false,
            slow_operations: false,
            key_storage_bytes: KEY_STORAGE_BYTES_MAX,
            secondary_index_lag_seconds: 0,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Priority {
    High,
    Low,
}
