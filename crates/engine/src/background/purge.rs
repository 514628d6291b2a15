//! Removes expired items as each emulator second ends, with the request units it left over.
//!
//! Every read hides an expired item by itself, so the purge changes cost and size and nothing else.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use crate::catalog::{Container, ItemHash, Tombstone};
use crate::metering::{Meter, PurgeBudget, cost};
use crate::store::{Change, Contents, Item, Stamp, State, fetched_ahead};
use crate::support::recorder::Recorder;
use crate::{Event, RegionId};

/// Does what these seconds pay for, in the containers that draw on one meter.
pub(super) fn run(
    (meter, hub): (&Meter, RegionId),
    containers: &[Arc<Container>],
    seconds: Range<u32>,
    delay_secs: u32,
    recorder: &Recorder,
) {
    let budgets = meter.partitions();
    let mut queues: Vec<Vec<Queue<'_>>> = vec![Vec::new(); budgets];
    for (place, container) in containers.iter().enumerate() {
        let partitions = container.replica.partition_count();
        for index in 0..partitions {
            let queue = Queue { container, place, index, delay_secs, recorder };
            queues[Meter::budget_index(budgets, index, partitions)].push(queue);
        }
    }
    // A backlog may come and go within one advance, so each second's is summed over partitions.
    let mut backlogs = vec![BTreeMap::<u32, usize>::new(); containers.len()];
    for (index, queues) in queues.iter().enumerate() {
        let mut second = seconds.start;
        // Jumping to the next item that is due makes a year's advance as quick as a second's.
        while let Some(due) =
            queues.iter().filter_map(|queue| queue.oldest_due(seconds.end - 1)).min()
            && second < seconds.end
        {
            second = second.max(due);
            let mut budget = meter.purge_budget(hub, index, second);
            let stop = spend_second(queues, &mut budget, second);
            meter.close_second(hub, index, second, &budget);
            if stop == Stop::Writers {
                break;
            }
            for queue in queues.iter().filter(|_| stop == Stop::BudgetSpent) {
                *backlogs[queue.place].entry(second).or_default() += queue.count_due(second);
            }
            second += 1;
        }
    }
    for (container, backlog) in containers.iter().zip(backlogs) {
        if let Some(peak) = backlog.into_values().max() {
            container.count(|counters| counters.peak_backlog = counters.peak_backlog.max(peak));
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stop {
    NothingDue,
    BudgetSpent,
    /// What is due belongs to keys that writers hold. The next run will take it.
    Writers,
}

fn spend_second(queues: &[Queue<'_>], budget: &mut PurgeBudget, second: u32) -> Stop {
    loop {
        let mut waiting: Vec<_> =
            queues.iter().filter_map(|it| Some((it.oldest_due(second)?, it))).collect();
        waiting.sort_by_key(|(due, _)| *due);
        let Some((_, oldest)) = waiting.first() else { return Stop::NothingDue };
        let due_by = waiting.get(1).map_or(second, |(next_due, _)| *next_due);
        if let Some(stop) = oldest.purge_some(due_by, budget, second + 1) {
            return stop;
        }
    }
}

fn tombstone(item: &Item, contents: &Contents) -> Tombstone {
    let deadline = item.deadline(&contents.definition.ttl).unwrap_or_default();
    Tombstone { item: ItemHash::of(&item.key, &item.id), deadline: deadline as u32 }
}

/// The expired items of one physical partition of a container.
#[derive(Clone)]
struct Queue<'a> {
    container: &'a Container,
    /// The container's place among those that share the meter.
    place: usize,
    index: usize,
    delay_secs: u32,
    recorder: &'a Recorder,
}

impl Queue<'_> {
    /// The items that the purge may take by `second`, with the second at which each fell due.
    fn due<'c>(
        &self,
        contents: &'c Contents,
        second: u32,
    ) -> impl Iterator<Item = (u32, &'c Arc<Item>)> + use<'c> {
        let (partition, delay_secs) = (&contents.partitions[self.index], self.delay_secs);
        let expired_by = second.saturating_sub(delay_secs).into();
        let expired = partition.expiry.expired(&contents.definition.ttl, expired_by);
        expired
            .map(move |(deadline, number)| (deadline as u32 + delay_secs, partition.item(number)))
    }

    fn count_due(&self, second: u32) -> usize {
        let expired_by = second.saturating_sub(self.delay_secs).into();
        self.container.replica.read(|state| {
            let contents = state.contents();
            contents.partitions[self.index]
                .expiry
                .count_expired(&contents.definition.ttl, expired_by)
        })
    }

    fn oldest_due(&self, second: u32) -> Option<u32> {
        self.container
            .replica
            .read(|state| self.due(state.contents(), second).next().map(|(due, _)| due))
    }

    /// Purges what one hold of the latch allows. `None` means that there may be more to do.
    fn purge_some(&self, due_by: u32, budget: &mut PurgeBudget, at: u32) -> Option<Stop> {
        let (replica, mut costs, mut stop) =
            (&self.container.replica, Vec::new(), Some(Stop::Writers));
        let choose = |contents: &Contents| {
            // A writer locks its key before it reads, so one that is not listed has seen nothing yet.
            let held = self.container.key_locks.held();
            let count_max = contents.commits_per_latch();
            let due = self.due(contents, due_by).take(count_max * (1 + held.len()));
            let free = fetched_ahead(due.map(|(_, item)| item))
                .filter(|item| !held.iter().any(|keys| keys.contains(&item.key)));
            let mut paid_for = Vec::new();
            for item in free.take(count_max) {
                let cost = cost::create_or_delete(item, &contents.definition.indexing);
                stop = (!budget.pay(cost)).then_some(Stop::BudgetSpent);
                if stop.is_some() {
                    break;
                }
                costs.push(cost);
                paid_for.push((Change::new(Event::Expired, Arc::clone(item)), Stamp::free_at(at)));
            }
            let buried = paid_for.iter().map(|(change, _)| tombstone(&change.item, contents));
            self.container.tombstones.add(buried.collect());
            paid_for
        };
        // A container that is being rebuilt or has been deleted gives up nothing.
        let generation = replica.read(State::generation);
        generation.and_then(|it| replica.commit_each(it, choose, self.recorder)).ok();
        self.container.record_purge(&costs);
        stop
    }
}
