//! The flags for what an account has only on request.

use bytesize::ByteSize;
use clap::builder::BoolishValueParser;
use cosmolite_engine::{Features, Priority};

use super::time::parse_duration;

#[derive(clap::Args)]
#[command(next_help_heading = "Features")]
pub(super) struct FeatureFlags {
    /// Let a partition save up to 5 minutes of unused throughput, and spend it at 3,000 RU/s
    #[arg(long, env = "COSMOLITE_BURST_CAPACITY", value_parser = BoolishValueParser::new())]
    burst_capacity: bool,

    /// Throttle requests of low priority first
    #[arg(long, env = "COSMOLITE_PRIORITY_EXECUTION", value_parser = BoolishValueParser::new())]
    priority_execution: bool,

    /// The priority of a request that states none
    #[arg(long, env = "COSMOLITE_DEFAULT_PRIORITY", value_name = "LEVEL", default_value = "high")]
    #[arg(ignore_case = true, value_parser = ["high", "low"])]
    default_priority: String,

    /// Under autoscale, bill each partition in each region for its own peak
    #[arg(long, env = "COSMOLITE_DYNAMIC_AUTOSCALE", value_parser = BoolishValueParser::new())]
    dynamic_autoscale: bool,

    /// Let a new indexing policy, a large rise in throughput and a delete by partition key take
    /// emulator time
    #[arg(long, env = "COSMOLITE_SLOW_OPERATIONS", value_parser = BoolishValueParser::new())]
    slow_operations: bool,

    /// The size at which a partition key refuses more with 403, such as 100KB [default: 20GiB]
    #[arg(long, env = "COSMOLITE_KEY_STORAGE_LIMIT", value_name = "SIZE")]
    #[arg(value_parser = parse_size)]
    key_storage_limit: Option<u64>,

    /// How long a change takes to reach a global secondary index, such as 5 or 1m
    #[arg(long, env = "COSMOLITE_SECONDARY_INDEX_LAG", value_name = "SECONDS")]
    #[arg(default_value = "0", value_parser = parse_duration)]
    secondary_index_lag: u32,
}

impl From<FeatureFlags> for Features {
    fn from(flags: FeatureFlags) -> Self {
        let mut features = Self::default();
        features.burst_capacity = flags.burst_capacity;
        features.priority_execution = flags.priority_execution;
        if flags.default_priority.eq_ignore_ascii_case("low") {
            features.default_priority = Priority::Low;
        }
        features.dynamic_autoscale = flags.dynamic_autoscale;
        features.slow_operations = flags.slow_operations;
        features.key_storage_bytes = flags.key_storage_limit.unwrap_or(features.key_storage_bytes);
        features.secondary_index_lag_seconds = flags.secondary_index_lag;
        features
    }
}

fn parse_size(text: &str) -> Result<u64, &'static str> {
    let bytes = text.parse::<ByteSize>().map(|size| size.as_u64()).ok();
    let allowed = 1..=Features::default().key_storage_bytes;
    bytes.filter(|it| allowed.contains(it)).ok_or("give a size from 1 byte to 20GiB, such as 100KB")
}
