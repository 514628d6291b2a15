//! Operations on items. Each is admitted against a budget, run, committed if it writes, and charged.

pub(super) mod batch;
pub(super) mod change_feed;
pub(super) mod point;
pub(super) mod read_feed;
