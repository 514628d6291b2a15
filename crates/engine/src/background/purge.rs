//! Removes expired items as each emulator second ends, with the request units it left over.

use std::sync::Arc;

use crate::Event;
use crate::catalog::Container;
use crate::metering::{Funds, Meter, cost};
use crate::store::{Change, Item, Store, fetched_ahead};
use crate::support::recorder::Recorder;

/// The work done under one hold of a container's latch, which keeps readers waiting.
const ITEMS_PER_LATCH: usize = 128;

/// Does what the seconds before `now` pay for, in the containers that draw on one meter.
pub(crate) fn run(
    meter: &Meter,
    containers: &[Arc<Container>],
    delay_secs: u32,
    now: u32,
    recorder: &Recorder,
) {
    let seconds = meter.unsettled_seconds(now);
    if seconds.is_empty() {
        return;
    }
    let mut sources: Vec<Vec<Source<'_>>> = vec![Vec::new(); meter.partitions()];
    for container in containers {
        let partitions = container.partition_count();
        for index in 0..partitions {
            let source = Source { container, index, delay_secs, recorder };
            sources[meter.budget_index(index, partitions)].push(source);
        }
    }
    for (budget, sources) in sources.iter().enumerate() {
        let mut second = seconds.start;
        // Jumping to the next item that is due makes a year's advance as quick as a second's.
        while let Some(due) = sources.iter().filter_map(|source| source.oldest_due(now - 1)).min()
            && second < now
        {
            second = second.max(due);
            let mut funds = meter.purge_funds(budget, second);
            let stop = spend_second(sources, &mut funds, second);
            meter.keep_deposit(budget, &funds);
            if stop == Stop::Writers {
                break;
            }
            second += 1;
        }
    }
    meter.settle(now);
    for container in containers {
        tend(container, delay_secs, now, recorder);
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stop {
    NothingDue,
    Funds,
    /// What is due belongs to keys that transactions hold. The next run will take it.
    Writers,
}

fn spend_second(sources: &[Source<'_>], funds: &mut Funds, second: u32) -> Stop {
    loop {
        let mut waiting: Vec<_> = sources
            .iter()
            .filter_map(|source| Some((source.oldest_due(second)?, source)))
            .collect();
        waiting.sort_by_key(|(due, _)| *due);
        let Some((_, oldest)) = waiting.first() else { return Stop::NothingDue };
        let due_by = waiting.get(1).map_or(second, |(next_due, _)| *next_due);
        if let Some(stop) = oldest.purge_some(due_by, funds, second + 1) {
            return stop;
        }
    }
}

/// One physical partition of a container.
#[derive(Clone)]
struct Source<'a> {
    container: &'a Container,
    index: usize,
    delay_secs: u32,
    recorder: &'a Recorder,
}

impl Source<'_> {
    /// The items that the purge may take by `second`, with the second at which each fell due.
    fn due<'s>(
        &self,
        store: &'s Store,
        second: u32,
    ) -> impl Iterator<Item = (u32, &'s Arc<Item>)> + use<'s> {
        let (contents, delay_secs) = (store.contents(), self.delay_secs);
        let order = &contents.partitions[self.index].expiry;
        let expired =
            order.expired(&contents.definition.ttl, second.saturating_sub(delay_secs).into());
        expired.map(move |(deadline, item)| (deadline as u32 + delay_secs, item))
    }

    fn oldest_due(&self, second: u32) -> Option<u32> {
        self.due(&self.container.store.read(), second).next().map(|(due, _)| due)
    }

    /// Each item goes in a transaction of its own. `None` means that there may be more to do.
    fn purge_some(&self, due_by: u32, funds: &mut Funds, at: u32) -> Option<Stop> {
        let mut store = self.container.store.write();
        // A writer locks its key before it reads, so one that is not listed here has seen nothing yet.
        let held_keys = self.container.key_locks.held();
        let definition = Arc::clone(&store.contents().definition);
        let due = self.due(&store, due_by).take(ITEMS_PER_LATCH * (1 + held_keys.len()));
        let free: Vec<_> = fetched_ahead(due.map(|(_, item)| item))
            .filter(|item| !held_keys.contains(&item.key))
            .take(ITEMS_PER_LATCH)
            .cloned()
            .collect();

        let mut costs = Vec::with_capacity(free.len());
        for item in &free {
            let cost = cost::create_or_delete(item, &definition.indexing);
            if !funds.pay(cost) {
                break;
            }
            store.commit(
                &item.key,
                [Change { event: Event::Expired, item: Arc::clone(item) }],
                at,
                self.recorder,
            );
            costs.push(cost);
        }
        drop(store);
        self.container.record_purge(&costs);
        match free.len() {
            0 => Some(Stop::Writers),
            count => (costs.len() < count).then_some(Stop::Funds),
        }
    }
}

/// Drops the change history that has outlived its retention, and reports a growing backlog.
fn tend(container: &Container, delay_secs: u32, now: u32, recorder: &Recorder) {
    let definition = container.definition();
    if let Some(history_secs) = definition.history_secs {
        let oldest_kept = now.saturating_sub(history_secs);
        while container.forget_history(oldest_kept, ITEMS_PER_LATCH, recorder) {}
    }
    let waiting =
        container.store.read().contents().count_expired((now - 1).saturating_sub(delay_secs));
    if container.tally.lock().backlog.deserves_warning(waiting, now) {
        tracing::warn!(
            "{}: {waiting} expired items wait for the purge, and more keep coming. They stay hidden. \
             The purge gets only the request units that requests leave over; raise the throughput \
             to give it more.",
            container.owner.path
        );
    }
}
