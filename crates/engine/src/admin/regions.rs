//! Adding and removing regions, outages and failovers.

use std::sync::Arc;

use crate::catalog::{Catalog, CatalogWriter, Container, Replicating, Shared, notes};
use crate::ops::replication::{self, Delivery, Unresolved};
use crate::store::{Change, Garbage, LogEntry, Stamp, Tentative};
use crate::{
    Consistency, Error, Event, MovedRange, Region, RegionChange, RegionId, RegionLayout,
    RegionStatus, Result, Status, Topology,
};

/// A new topology, and what becomes of the writes that are on their way.
pub(super) struct Transition {
    pub(super) next: Topology,
    /// Those to and from these regions arrive first.
    drained: Vec<RegionId>,
    /// Those that have not reached the new hub are lost.
    is_forced: bool,
}

/// Writers wait while it runs, and it waits for those that are under way.
pub(crate) fn change(shared: &Shared, change: &RegionChange) -> Result<()> {
    let _no_purge = shared.maintenance();
    let mut writer = shared.writer();
    shared.recorder.check_writable()?;
    let catalog = writer.draft();
    let mut transition = plan(&catalog, change)?;
    transition
        .next
        .check(catalog.properties.options.billing, catalog.properties.options.consistency)?;
    transition.next =
        catalog.properties.topology.succeeded_by(transition.next, shared.clock.now().millis);
    let mut planned = catalog.clone();
    planned.properties.topology = Arc::new(transition.next.clone());
    planned.check_total_throughput()?;
    let unresolved = carry_out(shared, &mut writer, &transition);
    drop(writer);
    replication::publish(shared, unresolved);
    Ok(())
}

/// Moves to the topology that a changed configuration asks for, and loses nothing on the way.
pub(super) fn reconfigure(shared: &Shared) {
    let mut writer = shared.writer();
    let current = Arc::clone(&writer.draft().properties.topology);
    let next =
        current.succeeded_by(Topology::new(&shared.config.regions), shared.clock.now().millis);
    let drained = current.regions.iter().map(|region| region.id).collect();
    let unresolved =
        carry_out(shared, &mut writer, &Transition { next, drained, is_forced: false });
    drop(writer);
    replication::publish(shared, unresolved);
}

/// The regions that stay keep their lag and their status, and no write is lost on the way.
pub(super) fn plan_layout(
    shared: &Shared,
    catalog: &Catalog,
    layout: &RegionLayout,
) -> Result<Transition> {
    let current = &*catalog.properties.topology;
    let mut plan = Transition { next: current.clone(), drained: Vec::new(), is_forced: false };
    let mut next = current.with_layout(layout)?;
    if next.layout() == current.layout() {
        return Ok(plan);
    }
    next = current.succeeded_by(next, shared.clock.now().millis);
    plan.drain_all(&[current.hub, next.hub])?;
    plan.drained
        .extend(current.regions.iter().map(|it| it.id).filter(|id| next.region(*id).is_none()));
    Ok(Transition { next, ..plan })
}

fn plan(catalog: &Catalog, change: &RegionChange) -> Result<Transition> {
    let current = &*catalog.properties.topology;
    let mut plan = Transition { next: current.clone(), drained: Vec::new(), is_forced: false };
    let place_of = |name| {
        current
            .named(name)
            .map(|found| current.regions.iter().take_while(|it| it.id != found.id).count())
    };
    match change {
        RegionChange::Add { name, lag } => plan.next.add_named(name, *lag)?,
        RegionChange::SetLag { name, lag } => plan.next.regions[place_of(name)?].lag = *lag,
        RegionChange::SetUp { name, up } => {
            plan.set_up(place_of(name)?, *up, catalog.properties.options.consistency);
        }
        RegionChange::Remove { name } => {
            let removed = current.named(name)?;
            if removed.id == current.hub {
                let successor = current.regions.iter().find(|it| it.id != removed.id && it.is_up());
                plan.fail_over(
                    successor.ok_or_else(|| conflict("No other region is up to take over."))?,
                    false,
                )?;
            }
            plan.drained.push(removed.id);
            plan.next.regions.retain(|region| region.id != removed.id);
        }
        RegionChange::Failover { name, force } => {
            plan.fail_over(current.named(name)?, *force)?;
            plan.next.regions[..=place_of(name)?].rotate_right(1);
        }
        RegionChange::MoveRange { container, range_id, name } => {
            if !current.per_partition_failover {
                return Err(Error::plain_bad_request(
                    "The account does not have per-partition failover.",
                ));
            }
            let (container, target) = (catalog.container(container)?, current.named(name)?);
            let keys = container
                .replica
                .read(|it| Some(it.contents().partition_with_id(*range_id)?.range.keys.clone()));
            let keys = keys.ok_or_else(|| {
                Error::plain_bad_request(format!("There is no key range {range_id}."))
            })?;
            plan.drain_all(&[target.id, current.hub])?;
            plan.next
                .moved_ranges
                .retain(|it| it.container != container.rid() || !it.keys.overlaps(&keys));
            plan.next.moved_ranges.push(MovedRange {
                container: container.rid(),
                keys,
                region: target.id,
            });
        }
    }
    let next = plan.next.clone();
    plan.next.moved_ranges.retain(|moved| moved.region != next.hub && next.is_up(moved.region));
    Ok(plan)
}

impl Transition {
    fn set_up(&mut self, place: usize, up: bool, consistency: Consistency) {
        let next = &mut self.next;
        let id = next.regions[place].id;
        if up != next.is_up(id) {
            next.regions[place].status = if up { RegionStatus::Up } else { RegionStatus::Down };
            // At the two strongest levels it may not serve while it is behind, even with the hub down.
            let catches_up = up
                && id != next.hub
                && (next.is_up(next.hub) || consistency >= Consistency::BoundedStaleness);
            self.drained.extend(catches_up.then_some(id));
        }
        // Per-partition failover gives the writes to the first region that is up.
        let first_up = next.regions.iter().find(|region| region.is_up()).cloned();
        if let Some(first_up) =
            first_up.filter(|it| next.per_partition_failover && it.id != next.hub)
        {
            let force = !next.is_up(next.hub);
            self.fail_over(&first_up, force).ok();
        }
    }

    fn fail_over(&mut self, target: &Region, force: bool) -> Result<()> {
        let old_hub = self.next.hub;
        if !force {
            self.drain_all(&[target.id, old_hub])?;
        } else if !target.is_up() {
            return Err(conflict(&format!("{} is down, and cannot take over.", target.name)));
        }
        for region in self.next.regions.iter_mut().filter(|it| it.id == old_hub && !it.is_up()) {
            region.status = RegionStatus::Offline;
        }
        (self.next.hub, self.is_forced) = (target.id, force && target.id != old_hub);
        Ok(())
    }

    /// Drains the lag of every region that is up, which the `needed` ones must be.
    fn drain_all(&mut self, needed: &[RegionId]) -> Result<()> {
        let (up, down): (Vec<_>, Vec<_>) =
            self.next.regions.iter().partition(|region| region.is_up());
        if let Some(Region { name, .. }) =
            down.into_iter().find(|region| needed.contains(&region.id))
        {
            return Err(conflict(&format!("{name} is down. Bring it back, or force a failover.")));
        }
        self.drained.extend(up.into_iter().map(|region| region.id));
        Ok(())
    }
}

fn conflict(text: &str) -> Error {
    Error::plain(Status::Conflict, text)
}

pub(super) fn carry_out(
    shared: &Shared,
    writer: &mut CatalogWriter<'_>,
    transition: &Transition,
) -> Vec<Unresolved> {
    let (before, recorder) = (writer.draft(), &shared.recorder);
    let mut after = before.clone();
    after.properties.topology = Arc::new(transition.next.clone());
    let closed: Vec<_> = before.containers().map(|container| container.key_locks.close()).collect();
    closed.iter().for_each(|keys| keys.wait_for_other_holders());
    let locks: Vec<_> = before.containers().map(|container| container.followers.lock()).collect();

    let _atomic = recorder.group();
    let mut unresolved = Vec::new();
    let changes_role = before.properties.topology.multi_write != transition.next.multi_write;
    for (container, replicating) in before.containers().zip(&locks) {
        unresolved.extend(
            Delivery::draining(shared, &before, container, &transition.drained).run(replicating),
        );
        if transition.is_forced {
            unresolved.extend(force(
                shared,
                &before,
                &transition.next,
                container,
                replicating,
                &mut writer.garbage,
            ));
        } else {
            let hub = (container.rid(), &container.replica);
            writer.garbage.push(replicating.align(
                hub,
                &transition.next,
                |_| !changes_role,
                recorder,
            ));
        }
        unresolved.extend(Delivery::draining(shared, &after, container, &[]).run(replicating));
    }
    let now = shared.clock.now().second();
    after.meters().iter().for_each(|(meter, _)| meter.follow_regions(&transition.next, now));
    notes::put_topology(recorder, &transition.next, &shared.config.regions);
    after.state_position = recorder.appended();
    writer.swap(after);
    unresolved
}

/// Cuts the log at the new hub's position, and brings every replica to that state. What was cut
/// waits in the old hub, as tentative writes.
fn force(
    shared: &Shared,
    before: &Catalog,
    next: &Topology,
    container: &Container,
    replicating: &Replicating<'_>,
    garbage: &mut Vec<Garbage>,
) -> Vec<Unresolved> {
    let (current, recorder, hub) =
        (&before.properties.topology, &shared.recorder, (container.rid(), &container.replica));
    let Some(successor) = container.followers.of(next.hub) else { return Vec::new() };
    let mut fork = container.replica.fork();
    let reported = fork.state.contents().local_lsns.clone();
    let cut = fork.hand_over_to(&successor.confirmed, successor.next_entry(), recorder);
    // A satellite sends again what it has no verdict on. The rest is lost with the old hub's own.
    for follower in container.followers.list().iter().filter(|it| !it.site.is_secondary) {
        let region = follower.site.region;
        // With one write region a verdict commits nothing, so the cut cannot have undone any.
        let lsn =
            if current.multi_write { follower.confirmed_local_lsn() } else { reported.of(region) };
        let origin = (lsn > 0).then_some((region, lsn));
        fork.state.note_confirmed(origin);
    }
    let confirmed = fork.state.contents().local_lsns.clone();
    notes::put_local_lsns(recorder, container.rid(), &confirmed);
    garbage.push(fork.install());

    // The new hub's own tentative writes stay, so it confirms them before its follower goes.
    garbage.push(replicating.align(hub, current, |_| false, recorder));
    let unresolved = Delivery::draining(shared, before, container, &[next.hub]).run(replicating);
    garbage.push(replicating.align(hub, next, |_| false, recorder));

    let is_lost = |entry: &&Arc<LogEntry>| {
        entry.stamp.origin.is_none_or(|(region, lsn)| lsn <= confirmed.of(region))
    };
    if let Some(old_hub) = container.followers.of(current.hub) {
        for entry in cut.iter().filter(is_lost) {
            let changes =
                entry.commit.iter().flat_map(|commit| &commit.changes).map(|(_, change)| change);
            let changes: Vec<Change> =
                changes.filter(|change| change.event != Event::Expired).cloned().collect();
            if !changes.is_empty() {
                let stamp = Stamp {
                    origin: Some((current.hub, old_hub.last_local_lsn() + 1)),
                    ..entry.stamp
                };
                old_hub.keep(
                    container.rid(),
                    Tentative { stamp, changes, was_lost: true, journal_position: 0 },
                    recorder,
                );
            }
        }
        old_hub.rebase();
    }
    unresolved
}
