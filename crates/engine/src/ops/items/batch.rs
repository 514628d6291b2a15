//! Transactional batches and bulk requests.

use cosmolite_model::PartitionKey;
use cosmolite_model::limits::{BATCH_OPERATIONS_MAX, PAGE_BYTES_MAX};

use super::point;
use crate::catalog::Keys;
use crate::metering::cost;
use crate::ops::txn::transaction::{Applied, ItemOutcome, Transaction};
use crate::ops::txn::{Call, Lease, scope};
use crate::support::halt::{Attempt, Halt};
use crate::{
    Batch, BatchEntry, BatchMode, BatchResult, Charge, Error, ItemAction, Outcome, Result, Status,
    Work, substatus,
};

pub(crate) fn execute(call: &mut Call<'_>, batch: &Batch) -> Attempt<Outcome> {
    if batch.entries.is_empty() {
        return Err(Error::bad_request("Batch request has no operations.").into());
    }
    if batch.entries.len() > BATCH_OPERATIONS_MAX {
        let text = "Batch request has more operations than what is supported.";
        return Err(Error::bad_request(text).into());
    }
    let results = match batch.mode {
        BatchMode::Atomic => run_atomic(call, batch)?,
        BatchMode::Bulk { continue_on_error } => run_bulk(call, batch, continue_on_error)?,
    };
    let all_succeeded =
        results.iter().all(|result| result.status.code() < Status::NotModified.code());
    let status = if all_succeeded { Status::Ok } else { Status::MultiStatus };
    let cause = results
        .iter()
        .find_map(|result| result.substatus)
        .filter(|_| batch.mode == BatchMode::Atomic);
    Ok(Outcome::Batch { status, substatus: cause, results })
}

fn run_atomic(call: &mut Call<'_>, batch: &Batch) -> Attempt<Vec<BatchResult>> {
    let batch_key = batch.scope.key.as_ref().or(batch.entries[0].key.as_ref());
    let key = call.admit_key(batch_key)?;
    let whole_key = key.value.clone();
    let lease = Lease::acquire_for(call, Keys::One(key.epk.clone()), Work::Write)?;
    let mut transaction = Transaction::begin(call, &lease, key);
    let mut results = Results::default();
    for entry in &batch.entries {
        let applied = match entry.key.as_ref().map(|key| call.container.key.whole(Some(key))) {
            Some(key) if key.as_ref() != Ok(&whole_key) => refused(Error::key_mismatch()),
            _ => transaction.apply(&entry.operation)?,
        };
        call.spend_on(&entry.operation.action, &applied);
        if !results.push(entry, applied) {
            return Ok(results.blame_last(batch.entries.len()));
        }
    }
    // The service finds that out only as it writes the reply, and so blames the last operation.
    if results.reply_bytes > PAGE_BYTES_MAX {
        let charge = results.list.pop().map_or(Charge::ZERO, |last| last.charge);
        results.list.push(failure(Error::too_large(), charge));
        return Ok(results.blame_last(batch.entries.len()));
    }
    transaction.commit(call)?;
    Ok(results.list)
}

fn run_bulk(
    call: &mut Call<'_>,
    batch: &Batch,
    continue_on_error: bool,
) -> Attempt<Vec<BatchResult>> {
    let keys: Vec<_> =
        batch.entries.iter().map(|entry| entry.key.as_ref().or(batch.scope.key.as_ref())).collect();
    check_routing(call, batch, &keys)?;
    // It takes all its keys first, since it cannot yield once an operation has run.
    let written =
        batch.entries.iter().zip(&keys).filter(|(entry, _)| entry.operation.action.writes());
    let written = written.filter_map(|(_, key)| Some(call.logical_key(*key).ok()?.epk)).collect();
    let lease = Lease::acquire_for(call, written, Work::Write)?;
    let mut results = Results::default();
    let mut stopped = false;
    for (entry, key) in batch.entries.iter().zip(keys) {
        if stopped {
            results.list.push(failed_dependency(Charge::ZERO));
            continue;
        }
        let applied = if results.reply_bytes > PAGE_BYTES_MAX {
            unrun(Error::too_large().with_substatus(substatus::BATCH_RESPONSE_TOO_LARGE))
        } else {
            match Halt::separate(run_entry(call, &lease, entry, key))? {
                // With nothing done yet, the request as a whole is throttled.
                Err(error) if error.retry_after_ms.is_some() && results.list.is_empty() => {
                    return Err(error.into());
                }
                Err(error) if error.retry_after_ms.is_some() => {
                    Applied { result: Err(error), charge: cost::THROTTLED }
                }
                outcome => outcome.unwrap_or_else(unrun),
            }
        };
        stopped = !results.push(entry, applied) && !continue_on_error;
    }
    Ok(results.list)
}

/// A request for a range that has been split is refused whole, so that the client regroups it.
fn check_routing(call: &Call<'_>, batch: &Batch, keys: &[Option<&PartitionKey>]) -> Result<()> {
    let (container, definition) = (call.container, &call.container.key);
    let routed = container
        .replica
        .read(|state| scope::resolve(container, state.contents(), &batch.scope))?;
    let mut whole_keys = keys.iter().filter_map(|key| definition.whole(*key).ok());
    if batch.scope.range_id.is_some()
        && whole_keys.any(|key| !routed.contains(&definition.schema.hash(&key)))
    {
        return Err(Error::range_gone());
    }
    Ok(())
}

fn run_entry(
    call: &mut Call<'_>,
    lease: &Lease<'_>,
    BatchEntry { operation, .. }: &BatchEntry,
    key: Option<&PartitionKey>,
) -> Attempt<Applied> {
    (call.reads, call.writes) = (!operation.action.writes(), operation.action.writes());
    let key = call.admit_key(key)?;
    let applied = match &operation.action {
        ItemAction::Read { name } => point::read(call, &key, name, &operation.conditions)?,
        _ => point::write(call, lease, key, operation)?.0,
    };
    call.spend_on(&operation.action, &applied);
    Ok(applied)
}

fn refused(error: Error) -> Applied {
    Applied { result: Err(error), charge: cost::FAILED_WRITE }
}

fn unrun(error: Error) -> Applied {
    Applied { result: Err(error), charge: Charge::ZERO }
}

fn shows_item(entry: &BatchEntry, outcome: &ItemOutcome) -> bool {
    matches!(outcome.status, Status::Ok | Status::Created)
        && !(entry.minimal && entry.operation.action.writes())
}

fn reply_bytes(entry: &BatchEntry, applied: &Applied) -> usize {
    let shown = applied.result.as_ref().ok().filter(|outcome| shows_item(entry, outcome));
    shown.map_or(0, |outcome| outcome.item.document.size_bytes())
}

fn failure(
    Error { status, substatus, retry_after_ms, text, .. }: Error,
    charge: Charge,
) -> BatchResult {
    BatchResult {
        status,
        substatus,
        retry_after_ms,
        message: Some(text),
        ..failed_dependency(charge)
    }
}

fn failed_dependency(charge: Charge) -> BatchResult {
    let status = Status::FailedDependency;
    BatchResult {
        status,
        substatus: None,
        charge,
        etag: None,
        document: None,
        retry_after_ms: None,
        message: None,
    }
}

#[derive(Default)]
struct Results {
    list: Vec<BatchResult>,
    reply_bytes: usize,
}

impl Results {
    /// Says whether the operation succeeded.
    fn push(&mut self, entry: &BatchEntry, applied: Applied) -> bool {
        self.reply_bytes += reply_bytes(entry, &applied);
        let succeeded = applied.result.is_ok();

        self.list.push(match applied.result {
            Ok(outcome) => BatchResult {
                status: outcome.status,
                etag: (outcome.status != Status::NoContent).then_some(outcome.item.etag),
                document: shows_item(entry, &outcome).then(|| outcome.item.document.clone()),
                ..failed_dependency(applied.charge)
            },
            Err(error) => failure(error, applied.charge),
        });
        succeeded
    }

    /// The last result keeps its error, and all `count - 1` others, earlier ones too, become 424.
    fn blame_last(mut self, count: usize) -> Vec<BatchResult> {
        for undone in self.list.iter_mut().rev().skip(1) {
            *undone = failed_dependency(undone.charge);
        }
        self.list.resize(count, failed_dependency(Charge::ZERO));
        self.list
    }
}
