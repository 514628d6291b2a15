//! The thread that writes. While it syncs one batch, the next gathers.

#[cfg(test)]
mod tests;

use std::io;
use std::time::Duration;

use cosmolite_engine::{Record, Result};
use redb::{Database, Error};

use crate::apply;
use crate::format::Entry;
use crate::queue::Queue;

const RETRY_AFTER: Duration = Duration::from_millis(250);

/// Where the writer writes. Tests put in a disk that fills.
pub(crate) trait Disk {
    fn open(&mut self) -> Result<Database, Error>;

    /// Marks the folder as one that a release without notes must not open.
    fn allow_notes(&mut self) -> io::Result<()>;

    /// Fails if there is too little room to be sure of saving more writes.
    fn keep_reserve(&mut self) -> io::Result<()>;

    /// Returns whether there was a reserve to give up.
    fn give_up_reserve(&mut self) -> bool;
}

/// Returns when the queue has been closed, with an error if some records could not be saved.
pub(crate) fn run(queue: &Queue, disk: impl Disk) -> Result<()> {
    // However this thread ends, nobody must be left waiting for it.
    let _stopped = ReportOnDrop(queue);
    let mut writer = Writer { queue, disk, database: None, sweeps: true, refuses: false };
    // Nothing is written before the first record, which shows that the engine accepted the folder.
    let mut timeout = None;
    while let Some(batch) = queue.take(timeout) {
        writer.save(&batch)?;
        // The next request of a client that is answered must see the refusal already.
        writer.check_room();
        queue.report_durable(batch.len());
        timeout = writer.idle_time();
    }
    Ok(())
}

struct Writer<'a, D> {
    queue: &'a Queue,
    /// The store refuses all work after an I/O error, so a failure leaves it closed.
    database: Option<Database>,
    /// The disk holds the folder's lock, so it is dropped after the store.
    disk: D,
    /// Rows of deleted containers may be left.
    sweeps: bool,
    refuses: bool,
}

impl<D: Disk> Writer<'_, D> {
    /// Memory is ahead of the disk by this batch, so it is given up only when the queue closes.
    fn save(&mut self, batch: &[Entry]) -> Result<()> {
        self.sweeps |=
            batch.iter().any(|it| matches!(it, Entry::Record(Record::ResourceRemoved(_))));
        let mut is_last_try = false;
        while let Err(error) = self.commit(batch) {
            // A sweep that fails alone would fail again at once. It waits for the next deletion.
            self.sweeps &= !batch.is_empty();
            self.refuse(&error.to_string());
            if self.disk.give_up_reserve() {
                continue;
            }
            if is_last_try {
                return Err(self.queue.loss(&error.to_string()));
            }
            self.queue.report_failure(&error.to_string());
            is_last_try = !self.queue.pause(RETRY_AFTER);
        }
        Ok(())
    }

    fn commit(&mut self, batch: &[Entry]) -> Result<(), Error> {
        // The room that is left on a full disk is for the writes that were accepted.
        let sweeps = self.sweeps && !self.refuses;
        if batch.is_empty() && !sweeps {
            return Ok(());
        }
        if batch.iter().any(Entry::is_new_in_format_2) {
            self.disk.allow_notes()?;
        }
        let database = self.database.take().map_or_else(|| self.disk.open(), Ok)?;
        let has_more = apply::commit(&database, batch, sweeps)?;
        self.sweeps &= has_more || !sweeps;
        self.database = Some(database);
        Ok(())
    }

    fn check_room(&mut self) {
        match self.disk.keep_reserve() {
            Err(error) => self.refuse(&error.to_string()),
            Ok(()) if std::mem::take(&mut self.refuses) => {
                tracing::warn!("the data folder takes writes again");
                self.queue.accept_writes();
            }
            Ok(()) => {}
        }
    }

    fn refuse(&mut self, cause: &str) {
        if !std::mem::replace(&mut self.refuses, true) {
            tracing::error!("cannot write to the data folder: {cause}");
        }
        self.queue.refuse_writes(cause);
    }

    /// How long to wait for records before there is something else to do.
    fn idle_time(&self) -> Option<Duration> {
        if self.refuses { Some(RETRY_AFTER) } else { self.sweeps.then_some(Duration::ZERO) }
    }
}

struct ReportOnDrop<'a>(&'a Queue);

impl Drop for ReportOnDrop<'_> {
    fn drop(&mut self) {
        let cause = "it has been closed";
        self.0.refuse_writes(cause);
        self.0.report_failure(cause);
    }
}
