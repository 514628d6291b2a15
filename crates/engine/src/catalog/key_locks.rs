use std::time::{Duration, Instant};

use cosmolite_model::Epk;
use parking_lot::{Condvar, Mutex};

use crate::support::pace::Pace;
use crate::{Error, Result, Status};

/// In real time. Twice as long as a script may hold a key.
const WAIT_MAX: Duration = Duration::from_secs(10);

/// One writer at a time for each logical partition. Readers take no part in this.
#[derive(Default)]
pub(crate) struct KeyLocks {
    /// Never longer than the number of threads.
    held: Mutex<Vec<Epk>>,
    released: Condvar,
}

pub(crate) struct KeyGuard<'a> {
    locks: &'a KeyLocks,
    pub(crate) key: Epk,
}

impl KeyLocks {
    pub(crate) fn lock(&self, key: Epk, pace: Pace) -> Result<KeyGuard<'_>> {
        let mut held = self.held.lock();
        let mut deadline = None;
        while held.contains(&key) {
            pace.allow_blocking()?;
            let deadline = *deadline.get_or_insert_with(|| Instant::now() + WAIT_MAX);
            if Instant::now() >= deadline {
                let text = "Other requests kept the partition key busy. Retry this one.";
                return Err(Error::new(Status::RetryWith, text));
            }
            self.released.wait_until(&mut held, deadline);
        }
        held.push(key.clone());
        Ok(KeyGuard { locks: self, key })
    }

    pub(crate) fn held(&self) -> Vec<Epk> {
        self.held.lock().clone()
    }
}

impl Drop for KeyGuard<'_> {
    fn drop(&mut self) {
        self.locks.held.lock().retain(|key| *key != self.key);
        self.locks.released.notify_all();
    }
}
