//! The real time that a page of a query, or the condition of a patch, may take.

use std::cell::Cell;
use std::time::{Duration, Instant};

use cosmolite_model::limits::OPERATION_MILLIS_MAX;
use cosmolite_sql::QueryError;

use crate::support::halt::Attempt;
use crate::{Thread, Work, Yield};

/// A query that takes longer than this on an I/O thread starts again on a pool's.
const INLINE_TIME_MAX: Duration = Duration::from_millis(1);
/// Compiling is not interrupted, so a long text must not be tried inline.
const INLINE_TEXT_BYTES_MAX: usize = 8 * 1024;

pub(crate) struct Deadline {
    thread: Thread,
    at: Instant,
    was_reached: Cell<bool>,
}

impl Deadline {
    /// Call this before compiling that much text.
    pub(crate) fn allow_compiling(bytes: usize, thread: Thread, work: Work) -> Result<(), Yield> {
        if bytes > INLINE_TEXT_BYTES_MAX { thread.require(work) } else { Ok(()) }
    }

    pub(crate) fn starting_now(thread: Thread) -> Self {
        let time = match thread {
            Thread::Io => INLINE_TIME_MAX,
            Thread::Pool(_) => Duration::from_millis(OPERATION_MILLIS_MAX),
        };
        Self::after(time, thread)
    }

    pub(crate) fn after(time: Duration, thread: Thread) -> Self {
        Self { thread, at: Instant::now() + time, was_reached: Cell::new(false) }
    }

    pub(crate) fn has_passed(&self) -> bool {
        self.was_reached.set(self.was_reached.get() || Instant::now() >= self.at);
        self.was_reached.get()
    }

    /// Ends the time of an I/O thread at once, and says whether this is one.
    pub(crate) fn give_up_if_inline(&self) -> bool {
        self.was_reached.set(self.was_reached.get() || self.thread == Thread::Io);
        self.thread == Thread::Io
    }

    pub(crate) fn was_reached(&self) -> bool {
        self.was_reached.get()
    }

    /// Discards what was cut short inline, so that a client never sees a page that depends on
    /// which thread ran it.
    pub(crate) fn settle<T>(&self, outcome: Result<T, QueryError>, work: Work) -> Attempt<T> {
        if self.was_reached.get() {
            self.thread.require(work)?;
        }
        Ok(outcome?)
    }
}
