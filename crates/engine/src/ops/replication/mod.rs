//! Brings a container's replicas to where the emulator's clock says they are.
//!
//! Nothing runs at the moment that a write is due to arrive. Each request, and each tick, first
//! delivers what has become due, so every reply is as if it had arrived on time. A delivery has
//! two steps: the hub confirms the satellites' tentative writes, and the followers replay its log.

mod confirm;
mod conflict_feed;

use std::sync::Arc;

use cosmolite_model::Epk;

pub(crate) use self::conflict_feed::{Unresolved, publish};
use crate::catalog::{Catalog, Container, Follower, Replicating, Shared};
use crate::metering::Claim;
use crate::store::{COMMITS_PER_LATCH, Log, LogEntry, Tentative};
use crate::support::clock::Moment;
use crate::{Charge, RegionId, Thread, Work, Yield};

/// Delivers what is due in every container. It may block.
pub(crate) fn catch_up_all(shared: &Shared) {
    let catalog = shared.catalog();
    if catalog.properties.topology.is_replicated() {
        // A thread that may do anything has no reason to yield.
        catalog.containers().for_each(|container| drop(catch_up(shared, container, Thread::ANY)));
    }
}

/// Delivers what is due in one container.
pub(crate) fn catch_up(
    shared: &Shared,
    container: &Container,
    thread: Thread,
) -> Result<(), Yield> {
    let catalog = shared.catalog();
    let delivery = Delivery::due(shared, &catalog, container);
    let followers = container.followers.list();
    let confirms = delivery.next_tentative().is_some();
    let replays =
        |follower: &Arc<Follower>| delivery.due_entries(follower, COMMITS_PER_LATCH).len();
    let most_entries = followers.iter().map(replays).max().unwrap_or(0);
    if !confirms && most_entries == 0 {
        return Ok(());
    }
    let is_long = most_entries == COMMITS_PER_LATCH
        || followers.iter().any(|it| it.tentative().len() > COMMITS_PER_LATCH);
    if confirms || is_long {
        let runs_scripts =
            confirms && container.replica.definition().conflicts.procedure().is_some();
        thread.require(if runs_scripts { Work::Script } else { Work::Write })?;
    }
    let replicating = match thread {
        Thread::Io => container.followers.try_lock().ok_or(Yield::Work(Work::Write))?,
        Thread::Pool(_) => container.followers.lock(),
    };
    // The topology may have changed while this waited for the lock.
    let catalog = shared.catalog();
    let delivery = Delivery { confirms, ..Delivery::due(shared, &catalog, container) };
    let unresolved = delivery.run(&replicating);
    drop(replicating);
    publish(shared, unresolved);
    Ok(())
}

/// One delivery of a container's writes.
pub(crate) struct Delivery<'a> {
    shared: &'a Shared,
    catalog: &'a Catalog,
    container: &'a Container,
    now: Moment,
    /// All that is on its way to or from these regions arrives now, whatever their lag and status.
    drained: &'a [RegionId],
    /// The caller has closed the container's keys to other writers.
    holds_keys: bool,
    /// The hub confirms writes too, which an I/O thread must not do.
    confirms: bool,
}

impl<'a> Delivery<'a> {
    fn due(shared: &'a Shared, catalog: &'a Catalog, container: &'a Container) -> Self {
        let now = shared.clock.now();
        Self { shared, catalog, container, now, drained: &[], holds_keys: false, confirms: true }
    }

    /// For a caller that has closed the container's keys.
    pub(crate) fn draining(
        shared: &'a Shared,
        catalog: &'a Catalog,
        container: &'a Container,
        drained: &'a [RegionId],
    ) -> Self {
        Self { drained, holds_keys: true, ..Self::due(shared, catalog, container) }
    }

    /// Returns the conflicts for the feed. They are published once the lock has been let go.
    pub(crate) fn run(&self, _alone: &Replicating<'_>) -> Vec<Unresolved> {
        let mut unresolved = Vec::new();
        // A write that cannot be saved, or whose key is busy, waits for the next delivery.
        while self.confirms
            && let Some((arrival, tentative)) = self.next_tentative()
            && self.shared.recorder.check_writable().is_ok()
            && let Some(conflicts) = self.confirm(&tentative, arrival)
        {
            unresolved.extend(conflicts);
        }
        let followers = self.container.followers.list();
        for follower in followers.iter() {
            let entries = self.due_entries(follower, usize::MAX);
            if !entries.is_empty() {
                entries.iter().for_each(|entry| self.charge_replay(follower, entry));
                follower.replay(&entries);
            }
        }
        if let Some(first_needed) = followers.iter().map(|follower| follower.next_entry()).min() {
            self.container.replica.trim_log(first_needed);
        }
        unresolved
    }

    /// When something sent at `sent_millis` gets between the hub and this follower, if it has by now.
    fn arrival(&self, follower: &Follower, sent_millis: u64, travels: bool) -> Option<u64> {
        let (topology, site) = (&self.catalog.properties.topology, follower.site);
        let second_replica = topology
            .stale_reads
            .filter(|_| site.is_secondary)
            .map_or(0, |it| it.lag.as_millis() as u64);
        let lag = topology.lag_millis(site.region, self.catalog.properties.options.consistency)
            + second_replica;
        let due = (sent_millis + if travels { lag } else { 0 }).max(topology.changed_at_millis);
        if self.drained.contains(&site.region) {
            return Some(due.min(self.now.millis));
        }
        (due <= self.now.millis && topology.is_up(site.region) && topology.is_up(topology.hub))
            .then_some(due)
    }

    fn due_entries(&self, follower: &Follower, limit: usize) -> Vec<Arc<LogEntry>> {
        let due = |log: &Log| {
            let entries = log.from(follower.next_entry()).take(limit);
            entries
                .take_while(|it| self.arrival(follower, it.stamp.millis, true).is_some())
                .cloned()
                .collect()
        };
        let hub = &self.container.replica;
        match limit {
            ..=COMMITS_PER_LATCH => hub.read(|state| state.log.as_ref().map(due)),
            _ => hub.read(|state| state.log.clone()).as_ref().map(due),
        }
        .unwrap_or_default()
    }

    /// The tentative write that reaches the hub first, if any has, and when it did.
    fn next_tentative(&self) -> Option<(u64, Arc<Tentative>)> {
        let first_of = |follower: &Arc<Follower>| {
            let confirmed =
                self.container.replica.read(|it| it.contents().local_lsns.of(follower.site.region));
            let (_, first) = follower.tentative().range(confirmed + 1..).next().cloned()?;
            Some((self.arrival(follower, first.stamp.millis, !first.was_lost)?, first))
        };
        let followers = self.container.followers.list();
        followers
            .iter()
            .filter_map(first_of)
            .min_by_key(|(arrival, first)| (*arrival, first.stamp.millis))
    }

    /// A region pays for the writes that it receives, but is never throttled for them.
    fn charge_replay(&self, follower: &Follower, entry: &LogEntry) {
        let is_own = entry.stamp.origin.is_some_and(|(origin, _)| origin == follower.site.region);
        if let Some(commit) =
            entry.commit.as_ref().filter(|_| !is_own && !follower.site.is_secondary)
        {
            let millis =
                self.arrival(follower, entry.stamp.millis, true).unwrap_or(self.now.millis);
            self.charge(follower.site.region, &commit.range.keys.start, entry.stamp.charge, millis);
        }
    }

    fn charge(&self, region: RegionId, key: &Epk, charge: Charge, millis: u64) {
        let (index, count) = self
            .container
            .replica
            .read(|it| (it.contents().partition_index(key), it.contents().partitions.len()));
        let properties = &self.catalog.properties;
        self.container.meter.spend_on_replication(
            region,
            (index, count),
            charge,
            Moment { millis, ..self.now },
            Claim::of_engine(&properties.options.features, properties.settings.throttle),
        );
    }
}
