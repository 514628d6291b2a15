use std::ops::Add;

use serde::{Deserialize, Serialize};

use super::{Billing, Charge, Prices, RegionStats, Traffic};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct ClockReading {
    /// Unix seconds.
    pub now: u32,
    pub frozen: bool,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Stats {
    pub billing: Billing,
    pub clock: ClockReading,
    pub containers: Vec<ContainerStats>,
    pub regions: Vec<RegionStats>,
    pub prices: Prices,
    /// What the traffic so far would cost under each kind of pricing, storage aside.
    pub estimated_bill: BillEstimate,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ContainerStats {
    pub database: String,
    pub id: String,
    /// Live items.
    pub items: u64,
    /// Expired, and not yet purged.
    pub expired_pending: u64,
    pub expired_purged: u64,
    pub request_ru: Charge,
    pub expiry_ru: Charge,
    /// Zero under provisioned billing, where the bill is for capacity.
    pub billed_ru: Charge,
    /// Requests that found the budget spent. With throttling off they ran all the same.
    pub throttled: u64,
    /// Those of them that got 429.
    pub refused: u64,
    /// What requests spent in their busiest second.
    pub peak_ru_per_second: Charge,
    /// The most expired items that the purge has had to leave for a later second.
    pub peak_backlog: u64,
    pub would_throttle: WouldThrottle,
    pub traffic: Traffic,
    pub default_ttl: Option<i64>,
    pub partitions: usize,
    pub throughput: Throughput,
    /// The throughput is the database's.
    pub shared_throughput: bool,
    /// For a container that shares its database's throughput, the bill of all that share it.
    pub estimated_bill: BillEstimate,
}

/// Whether a request would have found its budget spent, at the capacity that each kind of pricing
/// has in the [`BillEstimate`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct WouldThrottle {
    pub manual: bool,
    pub autoscale: bool,
    pub serverless: bool,
}

/// RU/s over all physical partitions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "mode", content = "ruPerSecond", rename_all = "lowercase")]
pub enum Throughput {
    Manual(u32),
    /// The maximum.
    Autoscale(u32),
    /// The limit.
    Serverless(u32),
}

impl Throughput {
    pub fn ru_per_second(self) -> u32 {
        let (Self::Manual(ru) | Self::Autoscale(ru) | Self::Serverless(ru)) = self;
        ru
    }
}

/// In the currency of the [`Prices`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct BillEstimate {
    pub manual: f64,
    pub autoscale: f64,
    pub serverless: f64,
}

impl Add for BillEstimate {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            manual: self.manual + other.manual,
            autoscale: self.autoscale + other.autoscale,
            serverless: self.serverless + other.serverless,
        }
    }
}
