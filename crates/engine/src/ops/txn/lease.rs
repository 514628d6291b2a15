//! A writer's hold on some logical partitions.

use std::sync::Arc;

use super::Call;
use crate::catalog::{KeyGuard, Keys};
use crate::schema::Definition;
use crate::store::{Generation, Stamp};
use crate::support::halt::Attempt;
use crate::{Charge, Result, Thread, Work, Yield};

/// The locks, and the settings and the time that all transactions under them see.
pub(crate) struct Lease<'a> {
    _locks: Option<KeyGuard<'a>>,
    pub(crate) definition: Arc<Definition>,
    /// This is the generation of the hub's replica, whichever takes the write.
    pub(crate) generation: Generation,
    /// Each transaction adds its own charge to this.
    pub(crate) stamp: Stamp,
    pub(crate) now: u32,
}

impl<'a> Lease<'a> {
    /// Yields if another writer holds any of the keys.
    pub(crate) fn acquire(call: &Call<'a>, keys: Keys) -> Attempt<Self> {
        // A tentative write may have to wait for the satellite's replay.
        if call.route.follower.is_some() {
            call.thread.require(Work::Write)?;
        }
        let lease = Self::on_hub(call, keys)?;
        // A change of regions waits for the writers that hold keys, and the others start again.
        if !call.shared.is_current(call.topology()) {
            return Err(Yield::Work(Work::Write).into());
        }
        Ok(lease)
    }

    /// As [`Self::acquire`], for a writer that goes to the hub whichever region that is.
    pub(crate) fn on_hub(call: &Call<'a>, keys: Keys) -> Attempt<Self> {
        let locks = call.container.key_locks.lock(keys)?;
        // The time is read under the lock, so that `_ts` never falls from one version to the next.
        let stamp =
            Stamp { millis: call.shared.clock.now().millis, charge: Charge::ZERO, origin: None };
        Ok(Self::new(call, Some(locks), stamp)?)
    }

    /// For a satellite's write at the hub. `keys` is `None` if the caller has closed them all.
    pub(crate) fn for_replication(
        call: &Call<'a>,
        keys: Option<Keys>,
        stamp: Stamp,
    ) -> Option<Self> {
        let locks = keys.map(|keys| call.container.key_locks.lock(keys)).transpose().ok()?;
        Self::new(call, locks, stamp).ok()
    }

    fn new(call: &Call<'a>, locks: Option<KeyGuard<'a>>, stamp: Stamp) -> Result<Self> {
        call.container.replica.read(|state| {
            let (definition, generation) =
                (Arc::clone(&state.contents().definition), state.generation()?);
            Ok(Self { _locks: locks, definition, generation, stamp, now: stamp.second() })
        })
    }

    /// As [`Self::acquire`], for work that needs a pool's thread. While a key is busy the request
    /// does not go to the pool, so a crowd on one key leaves the pool to others.
    pub(crate) fn acquire_for(call: &Call<'a>, keys: Keys, work: Work) -> Attempt<Self> {
        if call.thread == Thread::Io {
            call.container.key_locks.check_free(&keys)?;
        }
        call.thread.require(work)?;
        Self::acquire(call, keys)
    }
}
