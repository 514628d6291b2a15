//! The work that nobody asks for. All of it is one [`tick`] on the emulator's clock.

mod purge;

use crate::catalog::{Container, Maintenance, Shared};
use crate::ops::replication;
use crate::support::recorder::Recorder;

/// Does what the seconds that have ended since the last tick call for.
pub(crate) fn tick(shared: &Shared, _alone: &Maintenance<'_>) {
    // The purge comes second, so that it does not take an item that a satellite has renewed.
    replication::catch_up_all(shared);
    // Those seconds keep until their changes can be saved.
    if shared.recorder.check_writable().is_err() {
        return;
    }
    let (catalog, now) = (shared.catalog(), shared.clock.now().second());
    let delay_secs = catalog.properties.settings.purge_delay_seconds;
    let topology = &catalog.properties.topology;
    for (meter, containers) in catalog.meters() {
        let seconds = meter.unsettled_seconds(now);
        if seconds.is_empty() {
            continue;
        }
        // Only the hub purges. A region that is down has no request units to leave over.
        if topology.is_up(topology.hub) {
            purge::run((meter, topology.hub), &containers, seconds, delay_secs, &shared.recorder);
        }
        meter.settle(now);
        for container in &containers {
            forget_history(container, now, &shared.recorder);
            watch_backlog(container, delay_secs, now);
        }
    }
    replication::catch_up_all(shared);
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
