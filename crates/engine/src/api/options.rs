//! What Resource Manager can change about a running account.

use serde::{Deserialize, Serialize};

use super::{Billing, Config, Consistency, StalenessBound, Topology};

/// The account's properties that bear on requests. They start as its [`Config`] says.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
#[non_exhaustive]
pub struct AccountOptions {
    pub billing: Billing,
    pub consistency: Consistency,
    pub continuous_backup: bool,
    /// Keys and resource tokens are refused.
    pub disable_local_auth: bool,
    /// Keys cannot change databases, containers or throughput.
    pub disable_key_metadata_writes: bool,
    /// The most RU/s that all offers may add up to, over all regions.
    pub total_throughput_limit: Option<u64>,
    #[serde(flatten)]
    pub features: super::Features,
}

/// The part of a [`Topology`] that is a property of the account, as opposed to its weather.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct RegionLayout {
    /// The names in order of failover priority.
    pub names: Vec<String>,
    pub multi_write: bool,
    pub per_partition_failover: bool,
    pub staleness_bound: StalenessBound,
}

impl AccountOptions {
    pub(crate) fn of(config: &Config) -> Self {
        Self {
            billing: config.billing,
            consistency: config.consistency,
            continuous_backup: config.continuous_backup,
            disable_local_auth: config.disable_local_auth,
            features: config.features,
            ..Self::default()
        }
    }
}

impl Topology {
    pub fn layout(&self) -> RegionLayout {
        RegionLayout {
            names: self.regions.iter().map(|region| region.name.clone()).collect(),
            multi_write: self.multi_write,
            per_partition_failover: self.per_partition_failover,
            staleness_bound: self.staleness_bound,
        }
    }
}
