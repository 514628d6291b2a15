use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use cosmolite_model::limits::CLOCK_SECS_MAX;
use parking_lot::Mutex;

use crate::{ClockReading, ClockState, Error, Result, ScriptTimer, TimeSource};

const MILLIS_MAX: u64 = CLOCK_SECS_MAX as u64 * 1000;

/// An instant on the emulator's clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Moment {
    pub(crate) millis: u64,
    /// How often the clock had been restarted. Moments of different eras are in no order.
    pub(crate) era: u32,
}

impl Moment {
    pub(crate) fn second(self) -> u32 {
        (self.millis / 1000) as u32
    }

    pub(crate) fn millis_until(self, second: u64) -> u64 {
        second * 1000 - self.millis
    }
}

/// Real time plus an offset, unless frozen.
pub(crate) struct Clock {
    real: Arc<dyn TimeSource>,
    state: Mutex<ClockState>,
    /// Read and changed only while `state` is locked.
    era: AtomicU32,
}

impl Clock {
    pub(crate) fn new(real: Arc<dyn TimeSource>, start: Option<u32>, frozen: bool) -> Self {
        let state = Mutex::new(ClockState::starting(real.unix_millis(), start, frozen));
        Self { real, state, era: AtomicU32::default() }
    }

    pub(crate) fn now(&self) -> Moment {
        let mut state = self.state.lock();
        Moment {
            millis: state.read(self.real.unix_millis()),
            era: self.era.load(Ordering::Relaxed),
        }
    }

    pub(crate) fn reading(&self) -> ClockReading {
        ClockReading { now: self.now().second(), frozen: self.state.lock().frozen }
    }

    pub(crate) fn script_timer(&self) -> ScriptTimer {
        ScriptTimer::start(Arc::clone(&self.real), self.now().millis, self.reading().frozen)
    }

    pub(crate) fn set_frozen(&self, frozen: bool) {
        let (mut state, real) = (self.state.lock(), self.real.unix_millis());
        let now = state.read(real);
        *state = ClockState::at(real, now, frozen);
    }

    /// Refuses to let the clock pass its last second.
    pub(crate) fn check_room(&self, secs: u64) -> Result<()> {
        let room_secs = (MILLIS_MAX - self.now().millis).div_ceil(1000);
        if secs > room_secs {
            let text = format!(
                "The clock cannot pass {CLOCK_SECS_MAX} seconds; advance it by at most {room_secs}."
            );
            return Err(Error::bad_request(text).bare());
        }
        Ok(())
    }

    pub(crate) fn advance(&self, secs: u32) {
        let (mut state, real) = (self.state.lock(), self.real.unix_millis());
        let later = state.read(real) + u64::from(secs) * 1000;
        *state = ClockState::at(real, later.min(MILLIS_MAX), state.frozen);
    }

    pub(crate) fn state(&self) -> ClockState {
        self.now();
        *self.state.lock()
    }

    pub(crate) fn resume(&self, state: ClockState) {
        *self.state.lock() = state;
    }

    /// The state of a clock that starts now at `start`, or else at the real time.
    pub(crate) fn fresh_state(&self, start: Option<u32>, frozen: bool) -> ClockState {
        ClockState::starting(self.real.unix_millis(), start, frozen)
    }

    /// This is the one way back in time.
    pub(crate) fn restart(&self, fresh: ClockState) {
        let mut state = self.state.lock();
        *state = fresh;
        self.era.fetch_add(1, Ordering::Relaxed);
    }
}

impl ClockState {
    fn starting(real_millis: u64, start: Option<u32>, frozen: bool) -> Self {
        Self::at(real_millis, start.map_or(real_millis, |secs| u64::from(secs) * 1000), frozen)
    }

    fn at(real_millis: u64, now_millis: u64, frozen: bool) -> Self {
        let offset_millis = now_millis as i64 - real_millis as i64;
        Self { offset_millis, frozen, latest_millis: now_millis }
    }

    fn read(&mut self, real_millis: u64) -> u64 {
        if !self.frozen {
            let running = real_millis.saturating_add_signed(self.offset_millis);
            self.latest_millis = self.latest_millis.max(running.min(MILLIS_MAX));
        }
        self.latest_millis
    }
}
