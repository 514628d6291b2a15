//! Request units: what an operation costs, the budgets that it draws on, and the bill.

mod backlog;
mod budget;
pub(crate) mod cost;
mod ledger;
mod meter;
mod offer;

pub(crate) use backlog::Backlog;
pub(crate) use budget::PurgeBudget;
pub(crate) use meter::Meter;
pub(crate) use offer::{Offer, OfferScope};

use crate::Charge;

/// A container's running totals.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Counters {
    pub(crate) requests: Charge,
    pub(crate) expiry: Charge,
    pub(crate) purged: u64,
    pub(crate) throttled: u64,
    pub(crate) backlog: Backlog,
}
