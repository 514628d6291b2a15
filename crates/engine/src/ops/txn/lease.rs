//! A writer's hold on some logical partitions.

use std::sync::Arc;

use super::Call;
use crate::catalog::{KeyGuard, Keys};
use crate::schema::Definition;
use crate::store::Generation;
use crate::support::halt::Attempt;
use crate::{Result, Thread, Work};

/// The locks, and the settings and the second that all transactions under them see.
pub(crate) struct Lease<'a> {
    _locks: KeyGuard<'a>,
    pub(crate) definition: Arc<Definition>,
    pub(crate) generation: Generation,
    pub(crate) now: u32,
}

impl<'a> Lease<'a> {
    /// Yields if another writer holds any of the keys.
    pub(crate) fn acquire(call: &Call<'a>, keys: Keys) -> Attempt<Self> {
        let locks = call.container.key_locks.lock(keys)?;
        let (definition, generation) = call.container.replica.read(|state| {
            Result::<_>::Ok((Arc::clone(&state.contents().definition), state.generation()?))
        })?;
        // The time is read under the lock, so that `_ts` never falls from one version to the next.
        Ok(Self { _locks: locks, definition, generation, now: call.shared.clock.now().second() })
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
