//! Requests on one item, and on one whole key.

use std::sync::Arc;

use cosmolite_model::{Epk, EpkRange, PartitionKey};
use itertools::Itertools;

use crate::Error;
use crate::catalog::{Job, Keys, Task};
use crate::metering::cost;
use crate::ops::txn::transaction::{self, Applied, ItemOutcome, Transaction};
use crate::ops::txn::{Call, Lease, LogicalKey};
use crate::store::{Change, Item, Stamp, State, View};
use crate::support::halt::Attempt;
use crate::{
    Charge, Conditions, Event, ItemAction, ItemOperation, Name, Outcome, ResourceReply, Result,
    Status, Work,
};

pub(crate) fn execute(
    call: &mut Call<'_>,
    key: Option<&PartitionKey>,
    operation: &ItemOperation,
) -> Attempt<Outcome> {
    let key = call.admit_key(key)?;
    let (applied, lsn) = match &operation.action {
        ItemAction::Read { name } => (read(call, &key, name, &operation.conditions)?, None),
        _ => {
            let (keys, bytes) =
                (Keys::One(key.epk.clone()), operation.action.body().map_or(0, |it| it.len()));
            let lease = match call.thread.allow_bytes(bytes, Work::Write) {
                Ok(()) => Lease::acquire(call, keys)?,
                Err(_) => Lease::acquire_for(call, keys, Work::Write)?,
            };
            write(call, &lease, key, operation)?
        }
    };
    call.spend_on(&operation.action, &applied);
    Ok(item_reply(applied.result?, lsn))
}

/// `lsn` is that of the transaction, if it changed anything.
pub(crate) fn item_reply(ItemOutcome { status, item }: ItemOutcome, lsn: Option<u64>) -> Outcome {
    match status {
        Status::NoContent => Outcome::Deleted,
        Status::NotModified => Outcome::NotModified { etag: item.etag.to_string(), is_feed: false },
        _ => Outcome::Resource(ResourceReply {
            created: status == Status::Created,
            document: item.document.clone(),
            etag: item.etag,
            item_lsn: lsn.or(Some(item.lsn)),
            min_throughput: None,
        }),
    }
}

/// A read takes no lock on its key, so it never waits for a writer.
pub(super) fn read(
    call: &mut Call<'_>,
    key: &LogicalKey,
    name: &Name,
    conditions: &Conditions,
) -> Result<Applied> {
    let container = call.container;
    let found = call.route.replica.read(|state| {
        let stored = match name {
            Name::Id(id) => state.unique.item_with_id(&key.epk, id),
            Name::Rid(rid) => {
                container.item_number(*rid).and_then(|it| state.contents().item(&key.epk, it))
            }
        };
        let live =
            stored.filter(|item| !item.is_hidden(&state.contents().definition, call.now.second()));
        call.observe_item(state, &key.epk, stored.map(Arc::as_ref));
        live.cloned()
    });
    call.access.check_item(container.rid(), name, found.as_deref())?;
    Ok(transaction::read(found, conditions, call.consistency()))
}

/// Runs one operation as a transaction of its own. Also returns its LSN, if it changed anything.
pub(super) fn write(
    call: &mut Call<'_>,
    lease: &Lease<'_>,
    key: LogicalKey,
    operation: &ItemOperation,
) -> Attempt<(Applied, Option<u64>)> {
    let mut transaction = Transaction::begin(call, lease, key);
    let applied = transaction.apply(operation)?;
    Ok((applied, transaction.commit(call)?))
}

/// The service deletes in the background, an item at a time. So does this, but before it answers
/// unless operations are to be slow.
pub(crate) fn delete_by_key(call: &mut Call<'_>, key: Option<&PartitionKey>) -> Attempt<Outcome> {
    let key = call.admit_key(key)?.epk;
    let keys = EpkRange::point(key.clone());
    call.access.check_keys(&keys)?;
    if call.features().slow_operations && call.route.follower.is_none() {
        return start_deleting(call, &key);
    }
    let lease = Lease::acquire_for(call, Keys::One(key.clone()), Work::Write)?;
    let (replica, recorder) = (call.route.replica, &call.shared.recorder);
    let view = View::new(replica.read(State::snapshot), keys, lease.now);
    let mut charge = Charge::ZERO;
    for items in &view.scan(0).chunks(view.contents.commits_per_latch()) {
        let deletion = |item: &Arc<Item>| {
            let charge = cost::create_or_delete(item, &lease.definition.indexing);
            (Change::removal(Event::Deleted, Arc::clone(item)), Stamp { charge, ..lease.stamp })
        };
        let deletions: Vec<_> = items.map(deletion).collect();
        let cost = deletions.iter().map(|(_, stamp)| stamp.charge).sum();
        charge += cost;
        if call.route.follower.is_some() {
            call.commit(
                &lease,
                &key,
                deletions.into_iter().map(|(change, _)| change).collect(),
                cost,
            )?;
        } else {
            replica.commit_each(lease.generation, |_| deletions, recorder)?;
        }
    }
    call.observe(replica.read(|state| state.contents().observe_key(&key)));
    call.spend(charge.max(cost::FAILED_WRITE));
    Ok(Outcome::Done)
}

/// Hides the items that the key has now, and leaves their removal to a job.
fn start_deleting(call: &mut Call<'_>, key: &Epk) -> Attempt<Outcome> {
    call.thread.require(Work::Metadata)?;
    let (mut writer, resource) = (call.shared.writer(), call.container.rid());
    let mut catalog = writer.draft();
    catalog.get(resource).ok_or_else(Error::owner_not_found)?;
    let (end, observed) =
        call.route.replica.read(|state| (state.next_number, state.contents().observe_key(key)));
    let task = Task::DeleteKey { key: key.to_string(), end };
    catalog.start_job(Job { resource, span: None, task });
    catalog.redefine(resource)?;
    writer.publish(catalog);
    call.observe(observed);
    call.depend_on(call.shared.recorder.appended());
    call.spend(cost::FAILED_WRITE);
    Ok(Outcome::Done)
}
