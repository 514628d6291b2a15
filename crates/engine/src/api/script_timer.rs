use std::sync::Arc;
use std::time::Duration;

use cosmolite_model::limits::OPERATION_MILLIS_MAX;

use crate::{Error, Result, Status, TimeSource};

/// The two clocks of a script: the emulator's, which it sees, and the real one, which limits it.
#[derive(Clone)]
pub struct ScriptTimer {
    real: Arc<dyn TimeSource>,
    real_start_millis: u64,
    emulator_start_millis: u64,
    frozen: bool,
}

impl ScriptTimer {
    pub(crate) fn start(
        real: Arc<dyn TimeSource>,
        emulator_start_millis: u64,
        frozen: bool,
    ) -> Self {
        Self { real_start_millis: real.unix_millis(), real, emulator_start_millis, frozen }
    }

    /// What `Date.now()` returns.
    pub fn now_millis(&self) -> u64 {
        self.emulator_start_millis + if self.frozen { 0 } else { self.elapsed_millis() }
    }

    /// Fails once the script's time is up.
    pub fn check(&self) -> Result<()> {
        if self.elapsed_millis() < OPERATION_MILLIS_MAX {
            return Ok(());
        }
        let text = format!(
            "The script exceeded the maximum execution time of {OPERATION_MILLIS_MAX} ms, and made \
             no changes. Return when a call on the collection is not accepted, and run it again."
        );
        Err(Error::new(Status::RequestTimeout, text))
    }

    /// How long a page of a query may take: less than all that is left, so that it ends with a
    /// continuation before the script or its UDFs are stopped.
    pub(crate) fn time_for_page(&self) -> Duration {
        Duration::from_millis(OPERATION_MILLIS_MAX.saturating_sub(self.elapsed_millis()) * 4 / 5)
    }

    pub(crate) fn elapsed_millis(&self) -> u64 {
        self.real.unix_millis().saturating_sub(self.real_start_millis)
    }
}
