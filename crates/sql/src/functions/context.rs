use super::FunctionError;
use super::patterns::PatternCache;

/// What a function may need besides its arguments. Make one for each page of a query.
pub struct CallContext<'a> {
    /// The emulator's time, in microseconds since 1970.
    pub now_micros: i64,
    pub(crate) should_stop: &'a dyn Fn() -> bool,
    pub(super) patterns: PatternCache,
}

impl<'a> CallContext<'a> {
    pub fn new(now_micros: i64, should_stop: &'a dyn Fn() -> bool) -> Self {
        Self { now_micros, should_stop, patterns: PatternCache::default() }
    }

    /// A function whose work can outgrow its arguments asks this before each piece of it.
    pub(super) fn check_deadline(&self) -> Result<(), FunctionError> {
        if (self.should_stop)() { Err(FunctionError::Stopped) } else { Ok(()) }
    }
}
