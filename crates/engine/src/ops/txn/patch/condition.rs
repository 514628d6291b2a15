//! The `from c where ...` of a conditional patch.

use cosmolite_model::Document;
use cosmolite_sql::Environment;

use crate::ops::txn::Deadline;
use crate::support::halt::Attempt;
use crate::{Thread, Work};

pub(super) struct Condition(cosmolite_sql::Condition, Thread);

impl Condition {
    pub(super) fn compile(text: &str, thread: Thread) -> Attempt<Self> {
        Deadline::allow_compiling(text.len(), thread, Work::Write)?;
        let condition = cosmolite_sql::Condition::parse(text)?;
        if condition.has_slow_calls() {
            thread.require(Work::Write)?;
        }
        Ok(Self(condition, thread))
    }

    /// `now` is in Unix seconds.
    pub(super) fn holds(&self, item: &Document, now: u32) -> Attempt<bool> {
        let Self(condition, thread) = self;
        let deadline = Deadline::starting_now(*thread);
        let should_stop = &|| deadline.has_passed();
        let environment =
            Environment { should_stop, ..Environment::at(i64::from(now) * 1_000_000) };
        deadline.settle(condition.holds(item, environment), Work::Write)
    }
}
