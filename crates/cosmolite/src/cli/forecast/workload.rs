//! What a workload file describes.

use std::fmt::Display;
use std::path::PathBuf;
use std::time::Instant;

use cosmolite::seed::SeedError;
use cosmolite_engine::{Consistency, Prices, Sizing};
use cosmolite_model::{PropertyPath, Text};
use serde_json::{Map, Value};

pub(super) const SECS_PER_HOUR: u32 = 3600;
pub(super) const PERIOD_SECS_MAX: u32 = 3660 * 86_400;
pub(super) const QUERY_ITEMS_MAX: f64 = 10_000.0;

pub(super) struct Workload {
    pub(super) containers: Vec<Container>,
    pub(super) regions: u32,
    pub(super) multi_write: bool,
    pub(super) dynamic_autoscale: bool,
    pub(super) consistency: Consistency,
    pub(super) prices: Prices,
    /// The price of a GB for 30 days.
    pub(super) storage_price: f64,
    pub(super) currency: String,
    /// The forecast is given up once this has passed.
    pub(super) deadline: Option<Instant>,
}

impl Workload {
    pub(super) fn check_time(&self) -> Result<(), &'static str> {
        match self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            true => Err("this takes too long here; run 'cosmolite forecast' on the workload"),
            false => Ok(()),
        }
    }
}

pub(super) struct Container {
    pub(super) name: String,
    pub(super) origin: Origin,
    /// The body that creates it, without its id.
    pub(super) settings: Value,
    pub(super) key_paths: Vec<String>,
    /// How long an item lives after its last write, in seconds, unless it lives for ever.
    pub(super) lifetime: Option<u32>,
    /// There is at least one, and they are equally common.
    pub(super) items: Vec<Sample>,
    /// The members that an update sets.
    pub(super) update: Option<Map<String, Value>>,
    pub(super) rates: Rates,
    pub(super) queries: Vec<Query>,
    /// What all rates are multiplied by in successive hours. It is not empty, and it repeats.
    pub(super) hourly: Vec<f64>,
    /// The busiest second of an hour, against that hour's average.
    pub(super) burst: f64,
    pub(super) hot_key_share: f64,
    /// The items that are there at the start, with ages spread evenly over a lifetime.
    pub(super) stored_items: f64,
    pub(super) offer: Option<Sizing>,
}

impl Container {
    /// The place in [`Self::hourly`] of the hour that holds this second.
    pub(super) fn hour_of(&self, second: u32) -> usize {
        (second / SECS_PER_HOUR) as usize % self.hourly.len()
    }
}

pub(super) struct Sample {
    pub(super) item: Value,
    pub(super) origin: Origin,
}

/// Operations a second.
#[derive(Clone, Copy, Default)]
pub(super) struct Rates {
    pub(super) creates: f64,
    pub(super) reads: f64,
    pub(super) updates: f64,
    pub(super) deletes: f64,
}

pub(super) struct Query {
    pub(super) origin: Origin,
    pub(super) sql: String,
    pub(super) parameters: Map<String, Value>,
    pub(super) per_second: f64,
    /// How many copies of the sample it runs over.
    pub(super) items: usize,
    pub(super) all_partitions: bool,
}

/// Where something was written, for the engine's refusal of it.
#[derive(Clone)]
pub(super) struct Origin {
    pub(super) file: PathBuf,
    pub(super) line: Option<usize>,
}

impl Origin {
    pub(super) fn error(&self, cause: impl Display) -> SeedError {
        SeedError { file: Some(self.file.clone()), line: self.line, cause: cause.to_string() }
    }
}

/// The names along a partition key's path. A malformed one has none.
pub(super) fn path_names(path: &str) -> Vec<Text> {
    PropertyPath::parse(path).map(|path| path.segments().to_vec()).unwrap_or_default()
}
