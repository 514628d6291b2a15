//! One copy of a container's items, with the locks that guard it.

use std::sync::Arc;

use cosmolite_model::Epk;
use parking_lot::{Mutex, MutexGuard, RwLock, RwLockWriteGuard};

use super::state::Phase;
use super::{
    Change, Contents, Generation, LocalLsns, Log, LogEntry, Observed, Stamp, State, Tentative,
};
use crate::Result;
use crate::schema::Definition;
use crate::support::recorder::Recorder;

/// Long work commits no more than this at a time, and then lets the waiting readers in.
pub(crate) const COMMITS_PER_LATCH: usize = 128;

pub(crate) struct Replica {
    /// This is the latch.
    state: RwLock<State>,
    /// It is held while a structure is rebuilt from a snapshot, so the key ranges stay as they are.
    pub(super) rebuilding: Mutex<()>,
    /// I/O threads hold it for as long as they hold a snapshot. See [`Garbage`].
    inline_readers: Arc<RwLock<()>>,
}

/// Something large that has been replaced. Dropping it takes long, so hold no lock then.
///
/// Whoever lets go of a structure last has to free it. This waits for the I/O threads that may
/// still be reading it, so that the work never falls to one of them.
#[must_use]
pub(crate) struct Garbage {
    inline_readers: Arc<RwLock<()>>,
    _replaced: Box<dyn Send>,
}

impl Drop for Garbage {
    fn drop(&mut self) {
        drop(self.inline_readers.write());
    }
}

impl Replica {
    pub(crate) fn new(state: State) -> Self {
        let (rebuilding, inline_readers) = Default::default();
        Self { state: RwLock::new(state), rebuilding, inline_readers }
    }

    /// Runs `look` under the latch, so it must take microseconds.
    pub(crate) fn read<T>(&self, look: impl FnOnce(&State) -> T) -> T {
        look(&self.state.read())
    }

    /// Runs work on an I/O thread that may take snapshots, and drops them before it returns.
    pub(crate) fn reading_inline<T>(&self, work: impl FnOnce() -> T) -> T {
        let _reading = self.inline_readers.read();
        work()
    }

    pub(crate) fn definition(&self) -> Arc<Definition> {
        self.read(|state| Arc::clone(&state.contents.definition))
    }

    pub(crate) fn partition_count(&self) -> usize {
        self.read(|state| state.contents.partitions.len())
    }

    /// Commits one transaction. The caller has held the lock of `key` since generation `started_in`.
    pub(crate) fn commit(
        &self,
        started_in: Generation,
        key: &Epk,
        changes: Vec<Change>,
        stamp: Stamp,
        recorder: &Recorder,
    ) -> Result<Observed> {
        let mut state = self.state.write();
        state.check_generation(started_in)?;
        state.commit(key, changes, stamp, recorder);
        Ok(state.contents.observe_key(key))
    }

    /// Commits the changes that `choose` picks under the latch, each as a transaction of its own.
    /// `started_in` is as for [`Self::commit`].
    pub(crate) fn commit_each(
        &self,
        started_in: Generation,
        choose: impl FnOnce(&Contents) -> Vec<(Change, Stamp)>,
        recorder: &Recorder,
    ) -> Result<()> {
        // The items are freed after the latch has been let go.
        let _removed = self.write(|state| {
            state.check_generation(started_in)?;
            let chosen = choose(&state.contents);
            for (change, stamp) in &chosen {
                state.commit(&change.item.key, [change.clone()], *stamp, recorder);
            }
            Result::<_>::Ok(chosen)
        })?;
        recorder.wait_for_backlog();
        Ok(())
    }

    /// Drops the versions that were made before `second`.
    pub(crate) fn forget_history(&self, second: u32, recorder: &Recorder) {
        let is_open = |state: &State| state.phase == Phase::Open;
        while self.write(|it| is_open(it) && it.forget_history(second, COMMITS_PER_LATCH, recorder))
        {
            recorder.wait_for_backlog();
        }
    }

    pub(crate) fn record_layout(&self, recorder: &Recorder) {
        self.write(|state| state.record_layout(recorder));
    }

    /// Gives the items a definition that leaves them in the same order of expiry.
    pub(crate) fn redefine(&self, definition: Arc<Definition>, recorder: &Recorder) -> Garbage {
        let switches_history =
            self.definition().history_secs.is_some() != definition.history_secs.is_some();
        // A split that is under way has copied the history.
        let _no_split = switches_history.then(|| self.rebuilding.lock());
        self.garbage(self.write(|state| {
            let replaced = Arc::clone(&state.contents);
            state.redefine(definition, recorder);
            replaced
        }))
    }

    /// Empties the replica of a deleted container, and fails the writes still under way.
    pub(crate) fn retire(&self) -> Garbage {
        self.garbage(self.write(|state| {
            let mut emptied = state.emptied();
            emptied.enter(Phase::Deleted);
            std::mem::replace(state, emptied)
        }))
    }

    /// Starts a change that is too long for the latch. Until it is installed the replica serves
    /// reads as it is, and refuses commits.
    pub(crate) fn fork(&self) -> Fork<'_> {
        let rebuilding = self.rebuilding.lock();
        let state = self.write(|state| {
            state.enter(Phase::Forked);
            state.clone()
        });
        Fork { replica: self, state, _rebuilding: rebuilding }
    }

    /// The latch goes straight to whoever waits for it, so that a loop of these starves nobody.
    pub(super) fn write<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut state = self.state.write();
        let result = change(&mut state);
        RwLockWriteGuard::unlock_fair(state);
        result
    }

    pub(crate) fn garbage(&self, replaced: impl Send + 'static) -> Garbage {
        Garbage { inline_readers: Arc::clone(&self.inline_readers), _replaced: Box::new(replaced) }
    }
}

/// The hub's side of replication.
impl Replica {
    /// Starts or stops keeping a log, and returns the state for new followers to start from.
    pub(crate) fn keep_log(&self, keeps: bool) -> State {
        self.write(|state| {
            state.log = keeps.then(|| state.log.take().unwrap_or_default());
            state.clone()
        })
    }

    /// Drops the entries before number `first`.
    pub(crate) fn trim_log(&self, first: u64) {
        while self.write(|it| it.log.as_mut().is_some_and(|log| log.trim(first, COMMITS_PER_LATCH)))
        {
        }
    }

    /// Says that the hub has finished with the tentative write that the stamp names.
    pub(crate) fn finish_tentative(
        &self,
        started_in: Generation,
        stamp: Stamp,
    ) -> Result<LocalLsns> {
        self.write(|state| {
            state.check_generation(started_in)?;
            state.note_confirmed(stamp.origin);
            state.log.get_or_insert_default().push(LogEntry {
                stamp,
                journal_position: 0,
                commit: None,
            });
            Ok(state.contents.local_lsns.clone())
        })
    }
}

/// A follower's side of replication. None of it is recorded, since the journal holds the hub's state.
impl Replica {
    pub(crate) fn replay(&self, entries: &[Arc<LogEntry>]) {
        for some in entries.chunks(self.read(|state| state.contents.commits_per_latch())) {
            self.write(|state| some.iter().for_each(|entry| state.replay(entry)));
        }
    }

    pub(crate) fn overlay(&self, tentative: &Tentative) -> Observed {
        self.write(|state| {
            state.overlay(tentative);
            state.contents.observe_key(tentative.key())
        })
    }

    /// Becomes a copy of `base` with these writes on top.
    pub(crate) fn overlay_on<'a>(&self, base: &Self, writes: impl Iterator<Item = &'a Tentative>) {
        let mut copy = base.read(State::to_follower);
        writes.for_each(|tentative| copy.overlay(tentative));
        let _freed_after_the_latch = self.write(|state| std::mem::replace(state, copy));
    }
}

/// A private copy of a replica's state, which is changed at leisure and then takes its place.
pub(crate) struct Fork<'a> {
    replica: &'a Replica,
    pub(crate) state: State,
    _rebuilding: MutexGuard<'a, ()>,
}

impl Fork<'_> {
    pub(crate) fn redefine(&mut self, definition: Arc<Definition>, recorder: &Recorder) {
        self.state.redefine(definition, recorder);
    }

    /// Becomes a copy of a follower that has replayed the log up to entry `next`. Returns the rest.
    pub(crate) fn hand_over_to(
        &mut self,
        successor: &Replica,
        next: u64,
        recorder: &Recorder,
    ) -> Vec<Arc<LogEntry>> {
        let cut: Vec<_> = self.state.log.iter().flat_map(|log| log.from(next)).cloned().collect();
        let mut state = successor.read(State::to_follower);
        state.take_over_from(&self.state, &cut, recorder);
        (state.generation, state.log) = (self.state.generation, Some(Log::default()));
        self.state = state;
        cut
    }

    pub(crate) fn install(mut self) -> Garbage {
        self.state.enter(Phase::Open);
        self.replica.garbage(self.replica.write(|state| std::mem::replace(state, self.state)))
    }
}
