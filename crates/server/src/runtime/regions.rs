//! The regions as a test sees them: the engine's part and the endpoints together.

use std::time::Duration;

use cosmolite_engine::{Error, RegionChange, RegionStats, Result};
use serde::Serialize;

use super::{Outage, Runtime};
use crate::protocol::{Endpoint, Viewpoint};

/// The regions in order of failover priority, and what holds for them all.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct RegionList {
    pub regions: Vec<RegionReport>,
    pub multi_write: bool,
    pub per_partition_failover: bool,
    /// The version in session tokens.
    pub version: i64,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct RegionReport {
    /// The URL that the account document gives.
    pub endpoint: String,
    /// This is `up` or `down`.
    pub status: &'static str,
    pub outage: Outage,
    #[serde(flatten)]
    pub stats: RegionStats,
}

/// A change to one region. What is `None` stays as it is.
#[derive(Clone, Debug, Default)]
pub struct RegionUpdate {
    pub up: Option<bool>,
    pub lag: Option<Duration>,
    /// `Some(None)` goes back to the URL that follows from the one that a client has dialled.
    pub endpoint: Option<Option<Endpoint>>,
    pub outage: Option<Outage>,
}

impl Runtime {
    /// It may block.
    pub(crate) fn regions(&self, from: Viewpoint<'_>) -> RegionList {
        let stats = self.account.stats().regions;
        let (topology, urls) = self.endpoints.locations(from);
        // A region that came or went between those two looks is left out.
        let reports = topology.regions.iter().zip(urls).filter_map(|(region, endpoint)| {
            let stats = stats.iter().find(|it| it.name == region.name)?.clone();
            let status = if stats.up { "up" } else { "down" };
            Some(RegionReport { endpoint, status, outage: self.endpoints.outage(region.id), stats })
        });
        RegionList {
            regions: reports.collect(),
            multi_write: topology.multi_write,
            per_partition_failover: topology.per_partition_failover,
            version: topology.version,
        }
    }

    /// What can be refused comes first, so that a refusal changes nothing. It may block.
    pub(crate) fn update_region(&self, name: &str, update: RegionUpdate) -> Result<()> {
        let RegionUpdate { up, lag, endpoint, outage } = update;
        let topology = self.account.topology();
        let region = topology.named(name)?;
        if topology.regions.len() == 1 && outage.is_some_and(|it| it != Outage::Unavailable) {
            return Err(Error::plain_bad_request(
                "A lone region is at the global endpoint, which always answers. Add a region, or \
                 use a fault rule that drops connections.",
            ));
        }
        if let Some(lag) = lag {
            self.account.change_regions(&RegionChange::SetLag { name: name.to_owned(), lag })?;
        }
        if let Some(up) = up {
            self.account.change_regions(&RegionChange::SetUp { name: name.to_owned(), up })?;
        }
        if let Some(outage) = outage {
            self.endpoints.set_outage(region.id, outage);
        }
        if let Some(url) = endpoint {
            self.endpoints.set_url(name, url);
        }
        Ok(())
    }
}
