//! The line that `--log-level info` prints for each request.

use std::fmt::Display;
use std::time::{Duration, Instant};

use crate::protocol::ActivityId;

/// A request's id, and the time at which all of it had arrived.
#[derive(Clone, Copy)]
pub(crate) struct Trace<'a> {
    pub(crate) activity_id: ActivityId<'a>,
    started: Instant,
}

impl<'a> Trace<'a> {
    pub(crate) fn start(activity_id: ActivityId<'a>) -> Self {
        Self { activity_id, started: Instant::now() }
    }

    pub(crate) fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }

    pub(crate) fn finish(&self, request: impl Display, status: u16, charge: impl Display) {
        tracing::info!(
            "{request} {status} {charge} RU {:.1?} {}",
            self.elapsed(),
            self.activity_id
        );
    }
}
