//! The first four limits are Azure's. The rest keep any template from taking long or much memory.

use std::cell::Cell;
use std::time::{Duration, Instant};

use crate::error::{Error, Result};

pub(crate) const TEMPLATE_BYTES_MAX: usize = 4 << 20;
pub(crate) const EXPRESSION_CHARS_MAX: usize = 24_576;
/// It holds for one loop, and for the resources of one template.
pub(crate) const COPIES_MAX: usize = 800;
pub(crate) const RANGE_ITEMS_MAX: usize = 10_000;
pub(crate) const VALUE_BYTES_MAX: usize = 4 << 20;
/// It holds for values, and for calls, variables, dependencies and modules together.
pub(crate) const NESTING_MAX: usize = 200;
/// It holds for a template with all its modules.
const RESOURCES_MAX: usize = 10_000;
const BUILT_BYTES_MAX: usize = 256 << 20;
const TIME_MAX: Duration = Duration::from_secs(5);

/// What is left of the limits that hold for a whole deployment.
pub(crate) struct Budget {
    depth: Cell<usize>,
    resources: Cell<usize>,
    built_bytes: Cell<usize>,
    deadline: Cell<Instant>,
}

impl Budget {
    pub(crate) fn new() -> Self {
        let (depth, resources, built_bytes) = Default::default();
        Self { depth, resources, built_bytes, deadline: Cell::new(Instant::now() + TIME_MAX) }
    }

    /// Every recursion goes through this.
    pub(crate) fn nested<T>(&self, step: impl FnOnce() -> Result<T>) -> Result<T> {
        if Instant::now() > self.deadline.get() {
            let text = format!("the template takes over {} s to evaluate", TIME_MAX.as_secs());
            return Err(Error::OverLimit(text));
        }
        let depth = self.depth.get();
        check(depth + 1, NESTING_MAX, "levels of nesting")?;
        self.depth.set(depth + 1);
        let outcome = step();
        self.depth.set(depth);
        outcome
    }

    /// The time that a provider takes is not the template's.
    pub(crate) fn untimed<T>(&self, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let outcome = work();
        self.deadline.set(self.deadline.get() + start.elapsed());
        outcome
    }

    pub(crate) fn count_resources(&self, count: usize) -> Result<()> {
        self.resources.set(self.resources.get() + count);
        check(self.resources.get(), RESOURCES_MAX, "resources, with those of its modules")
    }

    pub(crate) fn count_built(&self, bytes: usize) -> Result<()> {
        self.built_bytes.set(self.built_bytes.get().saturating_add(bytes));
        check(self.built_bytes.get(), BUILT_BYTES_MAX, "bytes of values in all")
    }
}

pub(crate) fn check(amount: usize, limit: usize, unit: &str) -> Result<()> {
    if amount <= limit {
        return Ok(());
    }
    Err(Error::OverLimit(format!("the template goes past the limit of {limit} {unit}")))
}

pub(crate) fn check_value_bytes(bytes: usize) -> Result<()> {
    check(bytes, VALUE_BYTES_MAX, "bytes in one value")
}
