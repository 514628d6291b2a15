//! A replica of a container that follows the hub's.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use cosmolite_model::Rid;
use parking_lot::Mutex;

use super::notes;
use crate::store::{Change, Generation, LogEntry, Observed, Replica, Stamp, State, Tentative};
use crate::support::recorder::Recorder;
use crate::support::snapshot_map::SnapshotMap;
use crate::{Event, RegionId, Result};

/// Which of an account's replicas a follower is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Site {
    pub(crate) region: RegionId,
    /// It is the region's second replica, which stale reads go to.
    pub(crate) is_secondary: bool,
}

pub(crate) struct Follower {
    pub(crate) site: Site,
    /// What it has replayed of the hub's log. The change feed reads this.
    pub(crate) confirmed: Replica,
    /// In a satellite, the same with its own tentative writes on top. All else reads this.
    local: Option<Replica>,
    /// The number of the first entry of the hub's log that it has not replayed.
    next_entry: AtomicU64,
    /// Its writes, by local LSN, until the hub's verdict on them has come back.
    tentative: Mutex<SnapshotMap<u64, Arc<Tentative>>>,
    /// It is held while `local` is changed.
    overlaying: Mutex<()>,
}

impl Follower {
    /// It starts with all that the hub holds.
    pub(super) fn new(site: Site, takes_writes: bool, hub: &State) -> Self {
        Self {
            site,
            confirmed: Replica::new(hub.to_follower()),
            local: takes_writes.then(|| Replica::new(hub.to_follower())),
            next_entry: AtomicU64::new(hub.log_end()),
            tentative: Mutex::default(),
            overlaying: Mutex::default(),
        }
    }

    /// The replica that shows its own writes too.
    pub(crate) fn serving(&self) -> &Replica {
        self.local.as_ref().unwrap_or(&self.confirmed)
    }

    pub(crate) fn next_entry(&self) -> u64 {
        self.next_entry.load(Ordering::Acquire)
    }

    pub(crate) fn tentative(&self) -> SnapshotMap<u64, Arc<Tentative>> {
        self.tentative.lock().clone()
    }

    /// The highest local LSN that it has given out.
    pub(crate) fn last_local_lsn(&self) -> u64 {
        let pending = self.tentative.lock().iter().next_back().map_or(0, |(lsn, _)| *lsn);
        pending.max(self.confirmed_local_lsn())
    }

    /// The local LSN up to which it knows the hub's verdicts.
    pub(crate) fn confirmed_local_lsn(&self) -> u64 {
        self.confirmed.read(|state| state.contents().local_lsns.of(self.site.region))
    }

    /// Replays the next entries of the hub's log.
    pub(crate) fn replay(&self, entries: &[Arc<LogEntry>]) {
        self.confirmed.replay(entries);
        self.rebase();
        // Only now may a request take it for granted that they show.
        self.next_entry.fetch_add(entries.len() as u64, Ordering::Release);
    }

    /// Forgets the tentative writes that have been confirmed, and puts the rest on top of the
    /// confirmed replica as it is now.
    pub(crate) fn rebase(&self) {
        let _overlaying = self.overlaying.lock();
        let mut pending = self.tentative();
        let confirmed: Vec<_> =
            pending.range(..=self.confirmed_local_lsn()).map(|(lsn, _)| *lsn).collect();
        confirmed.iter().for_each(|lsn| drop(pending.remove(lsn)));
        if let Some(local) = &self.local {
            local.overlay_on(&self.confirmed, pending.iter().map(|(_, tentative)| &**tentative));
        }
        *self.tentative.lock() = pending;
    }

    /// Takes a write that the hub has yet to confirm. It began in generation `started_in` of the hub.
    pub(crate) fn write(
        &self,
        (container, hub): (Rid, &Replica),
        started_in: Generation,
        mut changes: Vec<Change>,
        stamp: Stamp,
        recorder: &Recorder,
    ) -> Result<Observed> {
        let _overlaying = self.overlaying.lock();
        hub.read(|state| state.check_generation(started_in))?;
        // The hub decides for itself what has expired.
        changes.retain(|change| change.event != Event::Expired);
        let stamp = Stamp { origin: Some((self.site.region, self.last_local_lsn() + 1)), ..stamp };
        let tentative = self.keep(
            container,
            Tentative { stamp, changes, was_lost: false, journal_position: 0 },
            recorder,
        );
        Ok(self.serving().overlay(&tentative))
    }

    /// Queues a write for the hub, and records it. It shows after the next [`Self::rebase`].
    pub(crate) fn keep(
        &self,
        container: Rid,
        mut tentative: Tentative,
        recorder: &Recorder,
    ) -> Arc<Tentative> {
        notes::put_tentative(recorder, container, &tentative);
        tentative.journal_position = recorder.appended();
        let tentative = Arc::new(tentative);
        self.tentative.lock().insert(tentative.local_lsn(), Arc::clone(&tentative));
        tentative
    }

    /// Takes over the writes that `earlier` has pending, and records them again.
    pub(super) fn inherit(&self, container: Rid, earlier: &Self, recorder: &Recorder) {
        let pending = earlier.tentative();
        for (_, tentative) in pending.range(self.confirmed_local_lsn() + 1..) {
            notes::put_tentative(recorder, container, tentative);
        }
        *self.tentative.lock() = pending;
        self.rebase();
    }
}
