//! The work that nobody asks for. All of it is one [`tick`] on the emulator's clock.

mod key_deletion;
mod purge;

use crate::catalog::{Container, Maintenance, Shared};
use crate::ops::{metadata, replication, secondary_index};
use crate::support::recorder::Recorder;

/// With a longer lag of the secondary indexes, a move of the clock pauses less than once a second.
const LAG_PAUSES_MAX: u32 = 600;

/// Does what the seconds that have ended since the last tick call for.
pub(crate) fn tick(shared: &Shared, alone: &Maintenance<'_>) {
    // The purge comes second, so that it does not take an item that a satellite has renewed.
    replication::catch_up_all(shared);
    // Those seconds keep until their changes can be saved.
    if shared.recorder.check_writable().is_err() {
        return;
    }
    let (catalog, now) = (shared.catalog(), shared.clock.now().second());
    let delay_secs = catalog.properties.settings.purge_delay_seconds;
    let topology = &catalog.properties.topology;
    secondary_index::catch_up_all(shared, None);
    let mut done = Vec::new();
    for (meter, containers) in catalog.meters() {
        let seconds = meter.unsettled_seconds(now);
        if seconds.is_empty() {
            continue;
        }
        // Only the hub purges. A region that is down has no request units to leave over.
        if topology.is_up(topology.hub) {
            done.extend(key_deletion::run(shared, &catalog, (meter, &containers), seconds.clone()));
            purge::run((meter, topology.hub), &containers, seconds, delay_secs, &shared.recorder);
        }
        meter.settle(now);
        for container in &containers {
            forget_history(container, now, &shared.recorder);
            watch_backlog(container, delay_secs, now);
        }
    }
    metadata::finish_jobs(shared, &done, alone);
    secondary_index::catch_up_all(shared, Some(now));
    replication::catch_up_all(shared);
}

/// The first second after `now`, and before `end`, at which a move of the clock must pause for a
/// tick, so that what follows is as if it had been run second by second.
pub(crate) fn next_pause(shared: &Shared, now: u32, end: u32) -> Option<u32> {
    let catalog = shared.catalog();
    let lag = catalog.properties.options.features.secondary_index_lag_seconds;
    // The indexes will go on to show each of the last seconds, so the purge must not blur them.
    let next_shown = end.saturating_sub(lag).max(now.saturating_add(lag.div_ceil(LAG_PAUSES_MAX)));
    let shown_at_end = catalog.secondary_indexes().next().map(|_| next_shown);
    let pauses = catalog.jobs().filter_map(|job| job.end()).chain(shown_at_end);
    pauses.filter(|second| now < *second && *second < end).min()
}

/// Drops the versions that have outlived their retention.
fn forget_history(container: &Container, now: u32, recorder: &Recorder) {
    if let Some(history_secs) = container.replica.definition().history_secs {
        let oldest_kept = now.saturating_sub(history_secs);
        container.replica.forget_history(oldest_kept, recorder);
        container
            .followers
            .lock()
            .each(|replica| replica.forget_history(oldest_kept, &Recorder::default()));
    }
}

fn watch_backlog(container: &Container, delay_secs: u32, now: u32) {
    let last_due = (now - 1).saturating_sub(delay_secs);
    let waiting = container.replica.read(|state| state.contents().count_expired(last_due));
    let deserves_warning = container.count(|counters| {
        counters.peak_backlog = counters.peak_backlog.max(waiting);
        counters.backlog.deserves_warning(waiting, now)
    });
    if deserves_warning {
        tracing::warn!(
            "{}: {waiting} expired items wait for the purge, and more keep coming. They stay hidden. \
             The purge gets only the request units that requests leave over; raise the throughput \
             to give it more.",
            container.owner.path
        );
    }
}
