//! All the replicas of one container that follow the hub's.

use std::sync::Arc;

use cosmolite_model::Rid;
use parking_lot::{Mutex, MutexGuard, RwLock};

use super::{Follower, Site, notes};
use crate::store::{Fork, Garbage, Replica};
use crate::support::recorder::Recorder;
use crate::{RegionId, Topology};

#[derive(Default)]
pub(crate) struct Followers {
    list: RwLock<Arc<[Arc<Follower>]>>,
    replicating: Mutex<()>,
}

/// Proof that nothing else is replaying the container's log, confirming its writes, or changing
/// the shape of its replicas.
pub(crate) struct Replicating<'a> {
    followers: &'a Followers,
    _lock: MutexGuard<'a, ()>,
}

impl Followers {
    pub(crate) fn list(&self) -> Arc<[Arc<Follower>]> {
        Arc::clone(&self.list.read())
    }

    /// The first replica of a region other than the hub.
    pub(crate) fn of(&self, region: RegionId) -> Option<Arc<Follower>> {
        self.at(Site { region, is_secondary: false })
    }

    pub(crate) fn at(&self, site: Site) -> Option<Arc<Follower>> {
        self.list.read().iter().find(|follower| follower.site == site).cloned()
    }

    pub(crate) fn lock(&self) -> Replicating<'_> {
        Replicating { followers: self, _lock: self.replicating.lock() }
    }

    pub(crate) fn try_lock(&self) -> Option<Replicating<'_>> {
        Some(Replicating { followers: self, _lock: self.replicating.try_lock()? })
    }

    /// Empties them all, for a container that has been deleted.
    pub(super) fn retire(&self, container: Rid, recorder: &Recorder) -> Vec<Garbage> {
        let followers = std::mem::take(&mut *self.list.write());
        let replicas =
            followers.iter().flat_map(|follower| [&follower.confirmed, follower.serving()]);
        let garbage = replicas.map(Replica::retire).collect();
        followers.iter().for_each(|follower| forget_tentative(follower, container, recorder));
        garbage
    }
}

impl Replicating<'_> {
    /// Keeps the followers that the topology has and `keeps` allows. Any other that it has starts
    /// from the hub's present state, with the tentative writes of its predecessor.
    pub(crate) fn align(
        &self,
        (container, hub): (Rid, &Replica),
        topology: &Topology,
        keeps: impl Fn(&Follower) -> bool,
        recorder: &Recorder,
    ) -> Garbage {
        let state = hub.keep_log(topology.is_replicated());
        let sites = topology.regions.iter().flat_map(|region| {
            let kinds =
                [(false, region.id != topology.hub), (true, topology.stale_reads.is_some())];
            kinds
                .into_iter()
                .filter(|(_, exists)| *exists)
                .map(|(is_secondary, _)| Site { region: region.id, is_secondary })
        });
        let follower = |site: Site| match self.followers.at(site) {
            Some(kept) if keeps(&kept) => kept,
            earlier => {
                let new = Follower::new(site, topology.multi_write && !site.is_secondary, &state);
                earlier.iter().for_each(|earlier| new.inherit(container, earlier, recorder));
                Arc::new(new)
            }
        };
        let aligned = sites.map(follower).collect();
        hub.garbage(std::mem::replace(&mut *self.followers.list.write(), aligned))
    }

    /// Has the hub's fork count every tentative write as dealt with, which drops them.
    pub(crate) fn drop_tentative(&self, container: Rid, hub: &mut Fork<'_>, recorder: &Recorder) {
        for follower in self.followers.list().iter() {
            // This waits for a write that began before the fork.
            follower.rebase();
            forget_tentative(follower, container, recorder);
            if let Some((lsn, _)) = follower.tentative().iter().next_back() {
                hub.state.note_confirmed(Some((follower.site.region, *lsn)));
            }
        }
        notes::put_local_lsns(recorder, container, &hub.state.contents().local_lsns);
    }

    /// Does to each follower what has been done to the hub's replica, but for a commit.
    pub(crate) fn each(&self, mut change: impl FnMut(&Replica)) {
        for follower in self.followers.list().iter() {
            change(&follower.confirmed);
            follower.rebase();
        }
    }
}

fn forget_tentative(follower: &Follower, container: Rid, recorder: &Recorder) {
    for (_, tentative) in follower.tentative().iter() {
        notes::remove_tentative(recorder, container, tentative);
    }
}
