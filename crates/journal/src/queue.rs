//! Records on their way from the engine to the writer, and word of how far the writer has got.

use std::path::{Path, PathBuf};
use std::time::Duration;

use cosmolite_engine::{Error, Journal, Record, Result, Status, Ticket};
use parking_lot::{Condvar, Mutex};
use tokio::sync::watch;

pub(crate) struct Queue {
    path: PathBuf,
    pending: Mutex<Pending>,
    /// Signalled when there is a batch to take, when one is done, and on closing.
    changed: Condvar,
    progress: watch::Sender<Progress>,
}

#[derive(Default)]
struct Pending {
    records: Vec<Record>,
    /// How many of them lie outside any group that is still open.
    ready: usize,
    open_groups: usize,
    /// All that were ever appended, less the marks of groups.
    appended: u64,
    closed: bool,
}

#[derive(Clone, Default)]
struct Progress {
    durable: u64,
    failure: Option<Error>,
}

impl Progress {
    /// `None` while the first `count` records are still on their way.
    fn outcome(&self, count: u64) -> Option<Result<()>> {
        if self.durable >= count { Some(Ok(())) } else { self.failure.clone().map(Err) }
    }
}

impl Queue {
    pub(crate) fn new(path: &Path) -> Self {
        let (pending, changed, progress) = Default::default();
        Self { path: path.to_owned(), pending, changed, progress }
    }

    /// Waits for records. `None` once it is closed and has none.
    pub(crate) fn take(&self) -> Option<Vec<Record>> {
        let mut pending = self.pending.lock();
        self.changed.wait_while(&mut pending, |pending| pending.ready == 0 && !pending.closed);
        let ready = std::mem::take(&mut pending.ready);
        let rest = pending.records.split_off(ready);
        Some(std::mem::replace(&mut pending.records, rest)).filter(|batch| !batch.is_empty())
    }

    /// Waits before a retry. Returns false if there is no time for one, since the queue is closed.
    pub(crate) fn pause(&self, time: Duration) -> bool {
        let mut pending = self.pending.lock();
        self.changed.wait_while_for(&mut pending, |pending| !pending.closed, time);
        !pending.closed
    }

    pub(crate) fn report_durable(&self, count: usize) {
        self.report(|progress| {
            *progress = Progress { durable: progress.durable + count as u64, failure: None }
        });
    }

    pub(crate) fn report_failure(&self, cause: &str) {
        let text =
            format!("Cosmolite cannot write to its data folder {}: {cause}", self.path.display());
        self.report(|progress| {
            progress.failure = Some(Error::new(Status::ServiceUnavailable, text).bare());
        });
    }

    pub(crate) fn wait_until_durable(&self) -> Result<()> {
        let mut pending = self.pending.lock();
        let count = pending.appended;
        loop {
            if let Some(outcome) = self.progress.borrow().outcome(count) {
                return outcome;
            }
            self.changed.wait(&mut pending);
        }
    }

    pub(crate) fn close(&self) {
        self.pending.lock().closed = true;
        self.changed.notify_all();
    }

    fn report(&self, change: impl FnOnce(&mut Progress)) {
        let _no_waiter_misses_it = self.pending.lock();
        self.progress.send_modify(change);
        self.changed.notify_all();
    }
}

impl Journal for Queue {
    fn append(&self, record: Record) {
        let mut pending = self.pending.lock();
        match record {
            Record::Begin => pending.open_groups += 1,
            Record::End => pending.open_groups -= 1,
            change => {
                pending.records.push(change);
                pending.appended += 1;
            }
        }
        if pending.open_groups == 0 {
            pending.ready = pending.records.len();
            self.changed.notify_all();
        }
    }

    fn ticket(&self) -> Option<Ticket> {
        self.ticket_for(self.appended())
    }

    fn appended(&self) -> u64 {
        self.pending.lock().appended
    }

    fn durable(&self) -> u64 {
        self.progress.borrow().durable
    }

    fn ticket_for(&self, count: u64) -> Option<Ticket> {
        if self.durable() >= count {
            return None;
        }
        let mut progress = self.progress.subscribe();
        Some(Box::pin(async move {
            let settled = progress.wait_for(|progress| progress.outcome(count).is_some()).await;
            let outcome = settled.ok().and_then(|progress| progress.outcome(count));
            outcome.unwrap_or_else(|| {
                Err(Error::new(Status::ServiceUnavailable, "Cosmolite has stopped.").bare())
            })
        }))
    }

    fn check_writable(&self) -> Result<()> {
        self.progress.borrow().failure.clone().map_or(Ok(()), Err)
    }
}
