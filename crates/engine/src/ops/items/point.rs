//! Requests on one item, and on one whole key.

use cosmolite_model::{EpkRange, PartitionKey};

use crate::metering::cost;
use crate::ops::scripts;
use crate::ops::txn::call::LogicalKey;
use crate::ops::txn::transaction::{Applied, ItemOutcome, Transaction};
use crate::ops::txn::{Call, transaction};
use crate::{ItemAction, ItemOperation, Outcome, ResourceReply, Result, Status, Triggers};

pub(super) fn execute(
    call: &mut Call<'_>,
    key: Option<&PartitionKey>,
    operation: &ItemOperation,
    triggers: &Triggers,
) -> Result<Outcome> {
    if operation.action.writes() && (triggers.pre.is_some() || triggers.post.is_some()) {
        return scripts::triggers::execute(call, key, operation, triggers);
    }
    call.pace.allow_bytes(operation.action.body().map_or(0, |body| body.len()))?;
    let key = call.admit_key(key)?;
    let (applied, lsn) = run_alone(call, key, operation)?;
    call.spend(applied.charge);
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

/// Runs one operation as a transaction of its own. Also returns its LSN, if it changed anything.
pub(super) fn run_alone(
    call: &Call<'_>,
    key: LogicalKey,
    operation: &ItemOperation,
) -> Result<(Applied, Option<u64>)> {
    // A read takes no lock on its key, so it never waits for a writer.
    if let ItemAction::Read { name } = &operation.action {
        let found = call.container.find(&key.epk, name, call.now.second());
        call.reach.check_item(call.container.rid(), name, found.as_deref())?;
        return Ok((transaction::read(found, &operation.conditions, call.consistency()), None));
    }
    let mut transaction = Transaction::begin(call, key)?;
    let applied = transaction.apply(operation);
    match applied.result {
        Err(error) if error.would_block() => Err(error),
        _ => Ok((applied, transaction.commit()?)),
    }
}

/// Deletes at once, where the service deletes in the background.
pub(super) fn delete_by_key(call: &mut Call<'_>, key: Option<&PartitionKey>) -> Result<Outcome> {
    call.pace.allow_blocking()?;
    let key = call.admit_key(key)?;
    call.reach.check_keys(&EpkRange::point(key.epk.clone()))?;
    let mut transaction = Transaction::begin(call, key)?;
    let charge = transaction.delete_all();
    transaction.commit()?;
    call.spend(charge.max(cost::FAILED_WRITE));
    Ok(Outcome::Done)
}
