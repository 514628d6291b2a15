//! Request units: what an operation costs, the budgets that it draws on, and the bill.

mod allowance;
mod backlog;
mod buckets;
mod budget;
pub(crate) mod cost;
mod ledger;
mod meter;
mod offer;
mod sizing;
mod traffic;

pub(crate) use allowance::Claim;
pub(crate) use backlog::Backlog;
pub(crate) use budget::PurgeBudget;
pub(crate) use meter::Meter;
pub(crate) use offer::{Offer, OfferScope};

pub use sizing::{Bill, Sizing};
pub(crate) use traffic::{Peak, QueryPage, TrafficCounters, fingerprint};

use crate::Charge;

/// A container's running totals.
#[derive(Clone, Debug, Default)]
pub(crate) struct Counters {
    pub(crate) requests: Charge,
    pub(crate) expiry: Charge,
    pub(crate) purged: u64,
    pub(crate) over_budget: u64,
    pub(crate) refused: u64,
    pub(crate) peak: Peak,
    pub(crate) peak_backlog: usize,
    pub(crate) traffic: TrafficCounters,
    pub(crate) backlog: Backlog,
}
