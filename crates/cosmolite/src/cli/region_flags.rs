//! The flags that give the account its regions.

use std::time::Duration;

use anyhow::{Context, Result};
use clap::builder::BoolishValueParser;
use clap::{Args, ValueEnum};
use cosmolite::{Config, Endpoint, RegionEndpoints, RegionsConfig, StaleReads, StalenessBound};

use super::time::parse_duration;

#[derive(Args)]
#[command(next_help_heading = "Regions")]
pub(super) struct RegionFlags {
    #[command(flatten)]
    names: RegionNameFlags,

    /// Let every region take writes
    #[arg(long, env = "COSMOLITE_MULTI_WRITE", value_parser = BoolishValueParser::new())]
    multi_write: bool,

    /// How long a write takes to reach another region on the emulator's clock, such as 5s or 200ms
    #[arg(long, env = "COSMOLITE_REPLICATION_LAG", value_name = "DURATION", default_value = "0")]
    #[arg(value_parser = parse_lag)]
    replication_lag: Duration,

    /// The URL that SDKs are told to use for a region. May be repeated
    #[arg(long, env = "COSMOLITE_REGION_URL", value_name = "NAME=URL", value_delimiter = ',')]
    #[arg(value_parser = parse_region_url)]
    region_url: Vec<(String, Endpoint)>,

    /// While the write region is down, let the next one take the writes of its key ranges
    #[arg(long, env = "COSMOLITE_PER_PARTITION_FAILOVER")]
    #[arg(value_parser = BoolishValueParser::new())]
    per_partition_failover: bool,

    /// Under Bounded Staleness, how many writes a region may fall behind
    #[arg(long, env = "COSMOLITE_MAX_STALENESS_PREFIX", value_name = "N")]
    #[arg(default_value_t = StalenessBound::default().writes)]
    max_staleness_prefix: u64,

    /// Under Bounded Staleness, how long a region may fall behind
    #[arg(long, env = "COSMOLITE_MAX_STALENESS_INTERVAL", value_name = "DURATION")]
    #[arg(default_value_t = StalenessBound::default().seconds, value_parser = parse_duration)]
    max_staleness_interval: u32,

    /// Send this share of the reads below Bounded Staleness, from 0 to 1, to a replica that lags
    #[arg(long, env = "COSMOLITE_STALE_READS", value_name = "SHARE")]
    stale_reads: Option<f64>,

    /// How far that replica lags behind its region [default: 1s]
    #[arg(long, env = "COSMOLITE_STALE_READS_LAG", value_name = "DURATION")]
    #[arg(requires = "stale_reads", value_parser = parse_lag)]
    stale_reads_lag: Option<Duration>,

    /// Decides which reads go to that replica [default: 0]
    #[arg(long, env = "COSMOLITE_STALE_READS_SEED", value_name = "N", requires = "stale_reads")]
    stale_reads_seed: Option<u64>,
}

// The generated certificate depends on these too.
#[derive(Args)]
#[command(next_help_heading = "Regions")]
pub(super) struct RegionNameFlags {
    /// A region of the account, such as 'West US'. May be repeated; the first takes the writes
    #[arg(long, env = "COSMOLITE_REGION", value_name = "NAME", value_delimiter = ',')]
    region: Vec<String>,

    /// Whether each region has a port of its own, or a host name on the one port
    #[arg(long, env = "COSMOLITE_REGION_ENDPOINTS", value_name = "KIND", default_value = "ports")]
    #[arg(ignore_case = true)]
    region_endpoints: EndpointKind,
}

#[derive(Clone, Copy, ValueEnum)]
enum EndpointKind {
    Ports,
    Names,
}

impl RegionNameFlags {
    pub(super) fn apply(self, mut config: Config) -> Config {
        config.account.regions.names = self.region;
        config.server.region_endpoints = match self.region_endpoints {
            EndpointKind::Ports => RegionEndpoints::Ports,
            EndpointKind::Names => RegionEndpoints::Names,
        };
        config
    }
}

impl RegionFlags {
    pub(super) fn apply(self, config: Config) -> Config {
        let mut config = self.names.apply(config);
        config.server.region_urls = self.region_url;
        config.account.regions = RegionsConfig {
            names: config.account.regions.names,
            multi_write: self.multi_write,
            replication_lag: self.replication_lag,
            per_partition_failover: self.per_partition_failover,
            staleness_bound: StalenessBound {
                writes: self.max_staleness_prefix,
                seconds: self.max_staleness_interval,
            },
            stale_reads: self.stale_reads.map(|share| StaleReads {
                share,
                lag: self.stale_reads_lag.unwrap_or(Duration::from_secs(1)),
                seed: self.stale_reads_seed.unwrap_or_default(),
            }),
        };
        config
    }
}

/// A lag may also be whole milliseconds, as in `200ms`.
pub(super) fn parse_lag(text: &str) -> Result<Duration, &'static str> {
    match text.strip_suffix("ms").and_then(|millis| millis.parse().ok()) {
        Some(millis) => Ok(Duration::from_millis(millis)),
        None => parse_duration(text).map(|seconds| Duration::from_secs(seconds.into())),
    }
}

fn parse_region_url(text: &str) -> Result<(String, Endpoint)> {
    let parts = text.split_once('=');
    let (name, url) = parts.context("expected NAME=URL, such as westus=https://localhost:9083")?;
    Ok((name.to_owned(), url.trim().parse()?))
}
