use std::cell::Cell;
use std::time::{Duration, Instant};

use cosmolite_model::limits::OPERATION_MILLIS_MAX;

use crate::Result;
use crate::support::pace::Pace;

/// A query that takes longer than this on an I/O thread starts again on one that may block.
const INLINE_TIME_MAX: Duration = Duration::from_millis(1);
/// Compiling is not interrupted, so a long text must not be tried inline.
const INLINE_BODY_BYTES_MAX: usize = 8 * 1024;

/// The real time that one page may take.
pub(crate) struct Allowance {
    pace: Pace,
    deadline: Instant,
    ran_out: Cell<bool>,
}

impl Allowance {
    pub(crate) fn admit(body: &[u8], pace: Pace) -> Result<()> {
        // Nor is a search with a regular expression.
        let has_regex = || body.windows(5).any(|word| word.eq_ignore_ascii_case(b"regex"));
        if body.len() > INLINE_BODY_BYTES_MAX || has_regex() {
            pace.allow_blocking()
        } else {
            Ok(())
        }
    }

    pub(crate) fn starting_now(pace: Pace) -> Self {
        let time = match pace {
            Pace::Inline => INLINE_TIME_MAX,
            Pace::Blocking => Duration::from_millis(OPERATION_MILLIS_MAX),
        };
        Self::lasting(time, pace)
    }

    pub(crate) fn lasting(time: Duration, pace: Pace) -> Self {
        Self { pace, deadline: Instant::now() + time, ran_out: Cell::new(false) }
    }

    pub(crate) fn is_spent(&self) -> bool {
        self.ran_out.set(Instant::now() >= self.deadline);
        self.ran_out.get()
    }

    /// Discards what was cut short inline, so that a client never sees a page that depends on
    /// which thread ran it.
    pub(crate) fn settle<T>(&self, outcome: Result<T, cosmolite_sql::QueryError>) -> Result<T> {
        if self.ran_out.get() {
            self.pace.allow_blocking()?;
        }
        Ok(outcome?)
    }
}
