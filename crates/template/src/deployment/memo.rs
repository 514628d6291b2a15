use std::cell::{Cell, OnceCell};

use crate::error::{Result, invalid};

/// A value that is worked out when it is first wanted.
pub(super) struct Memo<T> {
    value: OnceCell<T>,
    is_busy: Cell<bool>,
}

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self { value: OnceCell::new(), is_busy: Cell::new(false) }
    }
}

impl<T> Memo<T> {
    /// A failure is not kept, since it may come only of the moment at which the value was wanted.
    pub(super) fn get(&self, work_out: impl FnOnce() -> Result<T>) -> Result<&T> {
        if let Some(value) = self.value.get() {
            return Ok(value);
        }
        if self.is_busy.replace(true) {
            return invalid("it depends on itself");
        }
        let outcome = work_out();
        self.is_busy.set(false);
        outcome.map(|value| self.value.get_or_init(|| value))
    }
}
