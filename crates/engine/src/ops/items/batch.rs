//! Transactional batches and bulk requests.

use cosmolite_model::PartitionKey;
use cosmolite_model::limits::{BATCH_OPERATIONS_MAX, PAGE_BYTES_MAX};

use super::point;
use crate::metering::cost;
use crate::ops::txn::transaction::{Applied, ItemOutcome, Transaction};
use crate::ops::txn::{Call, scope};
use crate::{Batch, BatchEntry, BatchMode, BatchResult, Charge, Error, Outcome, Result, Status};

/// On the operations that a bulk reply has no room for. Clients send those again.
const REPLY_TOO_LARGE_SUBSTATUS: u32 = 3402;

pub(super) fn execute(call: &mut Call<'_>, batch: &Batch) -> Result<Outcome> {
    if batch.entries.is_empty() {
        return Err(Error::bad_request("Batch request has no operations."));
    }
    if batch.entries.len() > BATCH_OPERATIONS_MAX {
        return Err(Error::bad_request(
            "Batch request has more operations than what is supported.",
        ));
    }
    call.pace.allow_blocking()?;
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

fn run_atomic(call: &mut Call<'_>, batch: &Batch) -> Result<Vec<BatchResult>> {
    let batch_key = batch.scope.key.as_ref().or(batch.entries[0].key.as_ref());
    let key = call.admit_key(batch_key)?;
    let whole_key = key.value.clone();
    let mut transaction = Transaction::begin(call, key)?;
    let mut results = Results::default();
    for entry in &batch.entries {
        let applied = match entry.key.as_ref().map(|key| call.container.key.whole(Some(key))) {
            Some(key) if key.as_ref() != Ok(&whole_key) => refused(Error::key_mismatch()),
            _ => transaction.apply(&entry.operation),
        };
        let overflows = results.reply_bytes + reply_bytes(entry, &applied) > PAGE_BYTES_MAX;
        let applied = if overflows { refused(Error::too_large()) } else { applied };
        call.spend(applied.charge);
        if !results.push(entry, applied) {
            return Ok(results.blame_last(batch.entries.len()));
        }
    }
    transaction.commit()?;
    Ok(results.list)
}

fn run_bulk(
    call: &mut Call<'_>,
    batch: &Batch,
    continue_on_error: bool,
) -> Result<Vec<BatchResult>> {
    let keys: Vec<_> =
        batch.entries.iter().map(|entry| entry.key.as_ref().or(batch.scope.key.as_ref())).collect();
    check_routing(call, batch, &keys)?;
    let mut results = Results::default();
    let mut stopped = false;
    for (entry, key) in batch.entries.iter().zip(keys) {
        if stopped {
            results.list.push(failed_dependency(Charge::ZERO));
            continue;
        }
        let applied = if results.reply_bytes > PAGE_BYTES_MAX {
            unrun(Error::too_large().with_substatus(REPLY_TOO_LARGE_SUBSTATUS))
        } else {
            match run_entry(call, entry, key) {
                // With nothing done yet, the request as a whole is throttled.
                Err(error) if error.retry_after_ms.is_some() && results.list.is_empty() => {
                    return Err(error);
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
    let routed = scope::resolve(container, container.store.read().contents(), &batch.scope)?;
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
    entry: &BatchEntry,
    key: Option<&PartitionKey>,
) -> Result<Applied> {
    let key = call.admit_key(key)?;
    let (applied, _) = point::run_alone(call, key, &entry.operation)?;
    call.spend(applied.charge);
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
        let blank = failed_dependency(applied.charge);
        self.list.push(match applied.result {
            Ok(outcome) => BatchResult {
                status: outcome.status,
                etag: (outcome.status != Status::NoContent).then_some(outcome.item.etag),
                document: shows_item(entry, &outcome).then(|| outcome.item.document.clone()),
                ..blank
            },
            Err(Error { status, substatus, retry_after_ms, text, .. }) => {
                BatchResult { status, substatus, retry_after_ms, message: Some(text), ..blank }
            }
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
