//! Records on their way from the engine to the writer, and word of how far the writer has got.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use cosmolite_engine::{Error, Journal, Record, Result, Status, Ticket};
use parking_lot::{Condvar, Mutex};
use tokio::sync::watch;

use crate::format::Entry;

/// Background work waits while this many records do, so that a request's write is never far back.
const BACKLOG_RECORDS_MAX: usize = 2048;

/// A commit costs about as much as twenty writes in it. So it waits this long for each request that
/// was waiting at the last one, since that request's client is likely to write again.
const GATHERING_TIME_EACH: Duration = Duration::from_micros(150);
const GATHERING_TIME_MAX: Duration = Duration::from_millis(5);

pub(crate) struct Queue {
    path: PathBuf,
    pending: Mutex<Pending>,
    /// Signalled when there is a batch to take, when one is done, and on closing.
    changed: Condvar,
    progress: watch::Sender<Progress>,
    /// The notes that the folder held, until the engine takes them.
    pub(crate) loaded_notes: Mutex<BTreeMap<String, String>>,
}

#[derive(Default)]
struct Pending {
    records: Vec<Entry>,
    /// How many of them lie outside any group that is still open.
    ready: usize,
    /// How many the next commit would like to have.
    expected: usize,
    open_groups: usize,
    /// All that were ever appended, less the marks of groups.
    appended: u64,
    closed: bool,
}

#[derive(Clone, Default)]
struct Progress {
    durable: u64,
    /// What a new write is told, before it changes anything.
    refusal: Option<Error>,
    /// What a write that has taken effect is told, while it cannot be saved.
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
        let (pending, changed, progress, loaded_notes) = Default::default();
        Self { path: path.to_owned(), pending, changed, progress, loaded_notes }
    }

    /// Waits for records, and gives none if `timeout` passes first. The result is `None` once the
    /// queue is closed and has none.
    pub(crate) fn take(&self, timeout: Option<Duration>) -> Option<Vec<Entry>> {
        let mut pending = self.pending.lock();
        let is_idle = |pending: &mut Pending| pending.ready == 0 && !pending.closed;
        match timeout {
            Some(time) => _ = self.changed.wait_while_for(&mut pending, is_idle, time),
            None => self.changed.wait_while(&mut pending, is_idle),
        }
        let time = GATHERING_TIME_MAX.min(GATHERING_TIME_EACH * pending.expected as u32);
        let is_gathering = |it: &mut Pending| (1..it.expected).contains(&it.ready) && !it.closed;
        self.changed.wait_while_for(&mut pending, is_gathering, time);
        let ready = std::mem::take(&mut pending.ready);
        let rest = pending.records.split_off(ready);
        self.changed.notify_all();
        (ready > 0 || !pending.closed).then(|| std::mem::replace(&mut pending.records, rest))
    }

    /// Waits before a retry. Returns false if there is no time for one, since the queue is closed.
    pub(crate) fn pause(&self, time: Duration) -> bool {
        let mut pending = self.pending.lock();
        self.changed.wait_while_for(&mut pending, |pending| !pending.closed, time);
        !pending.closed
    }

    pub(crate) fn report_durable(&self, count: usize) {
        // Each ticket has a receiver. A client that writes alone is thus never kept waiting.
        self.pending.lock().expected = self.progress.receiver_count();
        self.report(|progress| {
            progress.durable += count as u64;
            progress.failure = None;
        });
    }

    pub(crate) fn refuse_writes(&self, cause: &str) {
        let error = self.cannot_write(cause, "This request has changed nothing.");
        self.report(|progress| progress.refusal = Some(error));
    }

    pub(crate) fn accept_writes(&self) {
        self.report(|progress| progress.refusal = None);
    }

    pub(crate) fn report_failure(&self, cause: &str) {
        let outcome = "This request's outcome is unknown: it has taken effect in memory, and lasts \
                       only if it can be saved before the emulator stops.";
        let error = self.cannot_write(cause, outcome);
        self.report(|progress| progress.failure = Some(error));
    }

    /// What a stop says when it has to leave records unsaved.
    pub(crate) fn loss(&self, cause: &str) -> Error {
        unavailable(format!(
            "could not save the last changes to the data folder {}: {cause}; every write that was \
             acknowledged is there",
            self.path.display()
        ))
    }

    fn cannot_write(&self, cause: &str, outcome: &str) -> Error {
        unavailable(format!(
            "Cosmolite cannot write to its data folder {}: {cause}. {outcome} Free some space or \
             mend the disk, and writes will resume.",
            self.path.display()
        ))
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

    fn push(&self, entry: Entry) {
        let mut pending = self.pending.lock();
        match entry {
            Entry::Record(Record::Begin) => pending.open_groups += 1,
            Entry::Record(Record::End) => pending.open_groups -= 1,
            change => {
                pending.records.push(change);
                pending.appended += 1;
            }
        }
        if pending.open_groups == 0 {
            let was_idle = pending.ready == 0;
            pending.ready = pending.records.len();
            if was_idle || pending.ready >= pending.expected {
                self.changed.notify_all();
            }
        }
    }

    fn report(&self, change: impl FnOnce(&mut Progress)) {
        let _no_waiter_misses_it = self.pending.lock();
        self.progress.send_modify(change);
        self.changed.notify_all();
    }
}

impl Journal for Queue {
    fn append(&self, record: Record) {
        self.push(Entry::Record(record));
    }

    fn put_note(&self, key: String, text: Option<String>) {
        self.push(Entry::Note(key, text));
    }

    fn take_notes(&self) -> BTreeMap<String, String> {
        std::mem::take(&mut self.loaded_notes.lock())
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
            outcome.unwrap_or_else(|| Err(unavailable("Cosmolite has stopped.".into())))
        }))
    }

    fn check_writable(&self) -> Result<()> {
        self.progress.borrow().refusal.clone().map_or(Ok(()), Err)
    }

    fn wait_for_backlog(&self) {
        self.changed.wait_while(&mut self.pending.lock(), |pending| {
            pending.ready >= BACKLOG_RECORDS_MAX && self.progress.borrow().failure.is_none()
        });
    }
}

fn unavailable(text: String) -> Error {
    Error::new(Status::ServiceUnavailable, text).bare()
}

#[cfg(test)]
mod tests {
    use cosmolite_model::Rid;

    use super::*;

    fn fill(queue: &Queue) {
        (0..BACKLOG_RECORDS_MAX)
            .for_each(|_| queue.append(Record::ResourceRemoved(Rid::database(1))));
    }

    #[test]
    fn background_work_waits_until_the_writer_has_taken_the_backlog() {
        let queue = Queue::new(Path::new("data"));
        fill(&queue);
        std::thread::scope(|scope| {
            scope.spawn(|| queue.take(None));
            queue.wait_for_backlog();
            assert_eq!(queue.pending.lock().records.len(), 0);
        });
    }

    #[test]
    fn background_work_does_not_wait_for_what_cannot_be_written() {
        let queue = Queue::new(Path::new("data"));
        queue.append(Record::Begin);
        fill(&queue);
        queue.wait_for_backlog();
        queue.append(Record::End);
        queue.report_failure("the disk is full");
        queue.wait_for_backlog();
        assert_eq!(queue.pending.lock().records.len(), BACKLOG_RECORDS_MAX);
    }
}
