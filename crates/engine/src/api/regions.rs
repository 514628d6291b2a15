//! An account's regions: how they are configured, how they stand, and how they can be changed.

use std::time::Duration;

use cosmolite_model::{EpkRange, Rid, SessionToken};
use serde::{Deserialize, Serialize};

use super::{BillEstimate, Charge, ContainerPath};

/// A region's number in session tokens. A region that is removed and added again keeps it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct RegionId(pub u32);

/// The regions that an account starts with. [`Config::check_regions`](super::Config) checks them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct RegionsConfig {
    /// The names in order of failover priority, so the first is the hub. With none there is one
    /// region, [`Region::DEFAULT_NAME`].
    pub names: Vec<String>,
    /// Every region takes writes.
    pub multi_write: bool,
    /// How long a write takes between the hub and another region, on the emulator's clock.
    pub replication_lag: Duration,
    /// While the write region is down, the next one takes its key ranges' writes.
    pub per_partition_failover: bool,
    pub staleness_bound: StalenessBound,
    pub stale_reads: Option<StaleReads>,
}

/// How far a region may fall behind under Bounded Staleness before writes are refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StalenessBound {
    /// This counts the transactions of one key range.
    pub writes: u64,
    pub seconds: u32,
}

/// These are the lowest that the service allows with several regions.
impl Default for StalenessBound {
    fn default() -> Self {
        Self { writes: 100_000, seconds: 300 }
    }
}

/// Gives each region a second replica that lags behind its first, and sends some reads there.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StaleReads {
    /// The share of the reads below Bounded Staleness that go to it, from 0 to 1.
    pub share: f64,
    pub lag: Duration,
    /// The same seed and the same requests give the same stale reads.
    pub seed: u64,
}

/// What a read asks for in place of a consistency level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReadStrategy {
    Eventual,
    Session,
    /// The newest data of the region, from two replicas.
    LatestCommitted,
    /// The newest data of the account, which must be Strong.
    GlobalStrong,
}

/// The regions as they stand.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Topology {
    /// The version in session tokens. It is -1 until there is a second region, and rises whenever
    /// the hub or the set of regions changes.
    pub version: i64,
    /// The regions in order of failover priority. The account document lists the first as writable.
    pub regions: Vec<Region>,
    /// The region that orders all writes. It is the first, except while per-partition failover
    /// stands in for that.
    pub hub: RegionId,
    pub multi_write: bool,
    pub per_partition_failover: bool,
    pub staleness_bound: StalenessBound,
    pub stale_reads: Option<StaleReads>,
    /// The lag that a new region gets.
    pub default_lag: Duration,
    pub moved_ranges: Vec<MovedRange>,
    /// The name of every region that the account has had. Its id is its place here, from 1.
    pub known_names: Vec<String>,
    /// When it last changed, on the emulator's clock. No write that was on its way arrives earlier.
    pub changed_at_millis: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Region {
    pub id: RegionId,
    /// Azure's display name, if it is one of Azure's regions.
    pub name: String,
    pub status: RegionStatus,
    /// The lag between this region and the hub. It has no effect under Strong, or on the hub.
    pub lag: Duration,
}

impl Region {
    pub const DEFAULT_NAME: &str = "South Central US";

    pub fn is_up(&self) -> bool {
        self.status == RegionStatus::Up
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RegionStatus {
    Up,
    Down,
    /// It is down, and a failover has taken it out of the quorum that Strong writes need.
    Offline,
}

/// Keys whose writes go to a read region, by per-partition failover.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MovedRange {
    pub container: Rid,
    pub keys: EpkRange,
    pub region: RegionId,
}

/// A name may be given with or without its spaces, and in any case.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum RegionChange {
    /// The region starts with all that the hub holds.
    Add {
        name: String,
        lag: Option<Duration>,
    },
    /// Its writes reach the hub first. If it is the hub, the next region takes over.
    Remove {
        name: String,
    },
    /// A region that comes back catches up before it serves.
    SetUp {
        name: String,
        up: bool,
    },
    SetLag {
        name: String,
        lag: Duration,
    },
    /// Makes it the hub. A planned failover drains the lag first, and a forced one loses the
    /// writes that have not reached the region.
    Failover {
        name: String,
        force: bool,
    },
    /// Has this region take the writes of one key range. Naming the hub moves them back.
    MoveRange {
        container: ContainerPath,
        range_id: u32,
        name: String,
    },
}

/// Where a reply's region stood, in an account that has had more than one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RegionalPosition {
    pub token: SessionToken,
    /// It rises with the region's tentative writes as well as with the global LSN.
    pub local_lsn: u64,
    /// The lowest LSN of the key range among the regions that are up.
    pub global_committed_lsn: u64,
    /// The number of regions, less one.
    pub read_regions: u32,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct RegionStats {
    pub name: String,
    pub hub: bool,
    pub writable: bool,
    pub up: bool,
    pub lag_seconds: f64,
    /// The hub's transactions that have not reached it.
    pub incoming_writes: u64,
    /// Its own transactions that the hub has not confirmed.
    pub unconfirmed_writes: u64,
    /// The age of the oldest of the incoming ones.
    pub behind_seconds: f64,
    pub request_ru: Charge,
    /// What it has spent on the writes of other regions.
    pub replication_ru: Charge,
    /// Its even share of the account's bill.
    pub estimated_bill: BillEstimate,
}
