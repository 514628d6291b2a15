//! Removes the items that a slow delete by partition key has hidden.

use std::ops::Range;
use std::sync::Arc;

use cosmolite_model::Epk;

use crate::catalog::{Catalog, Container, Job, Keys, Shared, Task};
use crate::metering::{Meter, cost};
use crate::ops::txn::Call;
use crate::store::{Change, Contents, Stamp, State};
use crate::{Charge, Context, Event};

/// Deletes what these seconds pay for, in the containers that draw on one meter. Returns the jobs
/// that have nothing left to do.
pub(super) fn run(
    shared: &Shared,
    catalog: &Catalog,
    (meter, containers): (&Meter, &[Arc<Container>]),
    seconds: Range<u32>,
) -> Vec<Arc<Job>> {
    let (context, mut done) = (Context::default(), Vec::new());
    let mut pace = Pace { seconds, allowance: meter.background_allowance(), spent: Charge::ZERO };
    for container in containers {
        for job in catalog.jobs_of(container.rid()) {
            let Task::DeleteKey { key, end } = &job.task else { continue };
            let mut call = Call::at_hub(shared, catalog, container, &context);
            if Epk::parse(key).is_none_or(|key| delete(&mut call, &key, *end, &mut pace)) {
                done.push(Arc::clone(job));
            }
            call.finish();
        }
    }
    done
}

/// The seconds that are left, and what has been spent of the first.
struct Pace {
    seconds: Range<u32>,
    allowance: Charge,
    spent: Charge,
}

/// Says whether all the items have gone. A key that a writer holds waits for the next tick.
fn delete(call: &mut Call<'_>, key: &Epk, end: u64, pace: &mut Pace) -> bool {
    let container = call.container;
    let Ok(_held) = container.key_locks.lock(Keys::One(key.clone())) else { return false };
    let has_any = |contents: &Contents| {
        contents.partition_of(key).items_of(key).next().is_some_and(|((_, it), _)| *it < end)
    };
    while container.replica.read(|state| has_any(state.contents())) {
        let Some(second) = pace.seconds.clone().next() else { return false };
        let before = pace.spent;
        let choose = |contents: &Contents| {
            let partition = contents.partition_of(key);
            let items = partition.items_of(key).take(contents.commits_per_latch());
            let paid_for = items.map_while(|((_, number), ())| {
                let item = partition.item(*number);
                let charge = cost::create_or_delete(item, &contents.definition.indexing);
                (*number < end && pace.spent < pace.allowance).then(|| {
                    pace.spent += charge;
                    let stamp = Stamp { charge, ..Stamp::free_at(second + 1) };
                    (Change::removal(Event::Deleted, Arc::clone(item)), stamp)
                })
            });
            paid_for.collect()
        };
        let generation = container.replica.read(State::generation);
        let recorder = &call.shared.recorder;
        if generation.and_then(|it| container.replica.commit_each(it, choose, recorder)).is_err() {
            return false;
        }
        call.now.millis = u64::from(second) * 1000;
        call.spend_unasked(key, pace.spent.saturating_sub(before));
        if pace.spent >= pace.allowance {
            (pace.seconds.start, pace.spent) = (second + 1, Charge::ZERO);
        }
    }
    true
}
