//! Saved states of the whole account: named snapshots, and the baseline that a reset returns to.
//!
//! A snapshot shares its items with the account, so taking one costs time in the number of
//! containers only. Restoring one costs time in the number of items that have changed since, or
//! whose key range has been split. It holds the hub's items, and a restore gives those to every region.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::catalog::{Catalog, Container, Shared, notes};
use crate::metering::Counters;
use crate::ops::replication;
use crate::store::{Contents, Fork, State};
use crate::{BillEstimate, ClockReading, Error, Result, Status, Topology};

const SNAPSHOTS_MAX: usize = 1000;
const NAME_BYTES_MAX: usize = 255;

pub(crate) struct Snapshot {
    catalog: Arc<Catalog>,
    /// A container outlives its deletion here, and so keeps its LSNs and numbers rising.
    contents: Vec<(Arc<Container>, Arc<Contents>)>,
    clock: ClockReading,
}

impl Snapshot {
    pub(crate) fn take(shared: &Shared) -> Arc<Self> {
        replication::catch_up_all(shared);
        let _no_purge_and_no_edit = (shared.maintenance(), shared.writer());
        let catalog = shared.catalog();
        let saved = |it: &Arc<Container>| (Arc::clone(it), it.replica.read(State::snapshot));
        let contents = catalog.containers().map(saved).collect();
        Arc::new(Self { contents, catalog, clock: shared.clock.reading() })
    }
}

/// Returns to a snapshot, or else to no data and the first settings and clock.
///
/// Writers wait throughout. Readers see the old state until the new one is whole and durable.
pub(crate) fn restore(shared: &Shared, snapshot: Option<&Snapshot>) -> Result<()> {
    replace_state(shared, snapshot, |fork, saved, now| fork.restore(saved, now, &shared.recorder))
}

/// Takes over the containers of another account, which has not changed since the snapshot and will
/// not be used again.
pub(crate) fn adopt(shared: &Shared, snapshot: &Snapshot) -> Result<()> {
    replace_state(shared, Some(snapshot), |fork, _, _| fork.record_whole(&shared.recorder))
}

/// `bring_back` makes a container hold what was saved, and is told the time.
fn replace_state(
    shared: &Shared,
    snapshot: Option<&Snapshot>,
    bring_back: impl Fn(&mut Fork<'_>, &Contents, u32),
) -> Result<()> {
    let Shared { config, clock, recorder, .. } = shared;
    let _no_purge = shared.maintenance();
    let mut writer = shared.writer();
    recorder.check_writable()?;
    let current = shared.catalog();
    let (mut next, clock_state) = match snapshot {
        Some(it) => {
            (Catalog::clone(&it.catalog), clock.fresh_state(Some(it.clock.now), it.clock.frozen))
        }
        None => (Catalog::new(config), clock.fresh_state(config.clock_start, config.clock_frozen)),
    };
    let saved = snapshot.map_or(&[][..], |snapshot| &snapshot.contents);
    let doomed: Vec<_> =
        current.removed_in(&next).filter_map(|entry| entry.container()).cloned().collect();
    let affected = || saved.iter().map(|(container, _)| container).chain(&doomed);

    let (present, now_millis) = (&current.properties.topology, clock_state.latest_millis);
    let topology =
        Arc::new(present.succeeded_by(Topology::clone(&next.properties.topology), now_millis));
    next.properties.topology = Arc::clone(&topology);

    let replicating: Vec<_> = affected().map(|container| container.followers.lock()).collect();
    let _writers_wait: Vec<_> = affected().map(|container| container.key_locks.close()).collect();
    let mut forks: Vec<Fork<'_>> = affected().map(|container| container.replica.fork()).collect();
    let atomic = recorder.group();
    writer.record_state(&next, clock_state);
    writer.record_resources(&next);
    if topology.version >= 0 || topology.is_replicated() || topology.layout() != present.layout() {
        notes::put_topology(recorder, &topology, &config.regions);
    }
    for ((fork, replicating), container) in forks.iter_mut().zip(&replicating).zip(affected()) {
        replicating.drop_tentative(container.rid(), fork, recorder);
    }
    for (fork, (_, contents)) in forks.iter_mut().zip(saved) {
        bring_back(fork, contents, (now_millis / 1000) as u32);
    }
    drop(atomic);
    // The journal never gives up a record, so memory follows it even if the disk has just failed.
    let saving = recorder.ticket().map_or(Ok(()), pollster::block_on);

    clock.restart(clock_state);
    forks.truncate(saved.len());
    writer.garbage.extend(forks.into_iter().map(Fork::install));
    for ((container, _), replicating) in saved.iter().zip(&replicating) {
        writer.garbage.push(container.start_followers(replicating, &topology, recorder));
    }
    shared.forget_reads();
    restart_meters(shared, &next);
    (next.lsn, next.closed_bills) = (current.lsn + 1, BillEstimate::default());
    (next.resources_position, next.state_position) = (recorder.appended(), recorder.appended());
    writer.swap(next);
    writer.garbage.extend(doomed.iter().flat_map(|container| container.retire(recorder)));
    saving
}

/// Clears every budget, bill and count, and gives each meter its offer's throughput.
fn restart_meters(shared: &Shared, catalog: &Catalog) {
    let now = shared.clock.now();
    for provision in catalog.provisions() {
        provision.meter.follow_offer(&provision.offer, now.second());
        provision.meter.follow_regions(&catalog.properties.topology, now.second());
    }
    catalog.meters().iter().for_each(|(meter, _)| meter.restart(now));
    catalog.containers().for_each(|it| it.count(|counters| *counters = Counters::default()));
    catalog.containers().for_each(|it| it.tombstones.clear());
}

/// The snapshots that an account keeps. One that is let go is freed with no lock held.
#[derive(Default)]
pub(crate) struct Snapshots {
    named: Mutex<BTreeMap<String, Arc<Snapshot>>>,
    baseline: Mutex<Option<Arc<Snapshot>>>,
}

impl Snapshots {
    pub(crate) fn save(&self, name: &str, snapshot: Arc<Snapshot>) -> Result<()> {
        if name.is_empty() || name.len() > NAME_BYTES_MAX {
            return Err(Error::plain_bad_request(format!(
                "A snapshot's name has 1 to {NAME_BYTES_MAX} bytes."
            )));
        }
        let mut named = self.named.lock();
        if named.len() >= SNAPSHOTS_MAX && !named.contains_key(name) {
            return Err(Error::plain_bad_request(format!(
                "There are {SNAPSHOTS_MAX} snapshots already; delete some."
            )));
        }
        let _replaced = named.insert(name.to_owned(), snapshot);
        drop(named);
        Ok(())
    }

    pub(crate) fn get(&self, name: &str) -> Result<Arc<Snapshot>> {
        let found = self.named.lock().get(name).cloned();
        found.ok_or_else(|| self.not_found(name))
    }

    pub(crate) fn delete(&self, name: &str) -> Result<()> {
        let removed = self.named.lock().remove(name);
        removed.map(drop).ok_or_else(|| self.not_found(name))
    }

    pub(crate) fn names(&self) -> Vec<String> {
        self.named.lock().keys().cloned().collect()
    }

    pub(crate) fn baseline(&self) -> Option<Arc<Snapshot>> {
        self.baseline.lock().clone()
    }

    pub(crate) fn set_baseline(&self, snapshot: Arc<Snapshot>) {
        let _replaced = self.baseline.lock().replace(snapshot);
    }

    fn not_found(&self, name: &str) -> Error {
        let text = format!("There is no snapshot '{name}'. The snapshots are {:?}.", self.names());
        Error::plain(Status::NotFound, text)
    }
}
