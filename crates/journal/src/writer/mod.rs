//! The thread that writes. While it syncs one batch, the next gathers.

#[cfg(test)]
mod tests;

use std::io;
use std::time::Duration;

use cosmolite_engine::{Record, Result};
use redb::{CompactionMode, Database, Error};

use crate::apply;
use crate::format::Entry;
use crate::queue::Queue;

const RETRY_AFTER: Duration = Duration::from_millis(250);
/// Writes wait for a compaction, so it starts only when there has been none for this long.
const QUIET_TIME: Duration = Duration::from_millis(500);
/// A compaction takes time in the size of the store, so it must free one part in this many.
const COMPACTED_SHARE: u64 = 8;

/// Where the writer writes. Tests put in a disk that fills.
pub(crate) trait Disk {
    fn open(&mut self) -> Result<Database, Error>;

    fn store_bytes(&self) -> io::Result<u64>;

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
    let mut writer =
        Writer { queue, disk, database: None, sweeps: true, swept_bytes: 0, refuses: false };
    // Nothing is written before the first record, which shows that the engine accepted the folder.
    let mut timeout = None;
    while let Some(batch) = queue.take(timeout) {
        if batch.is_empty() && timeout == Some(QUIET_TIME) {
            writer.compact();
        }
        writer.save(&batch)?;
        // The next request of a client that is answered must see the refusal already.
        writer.check_room();
        queue.report_durable(batch.len());
        timeout = writer.idle_time();
    }
    writer.tidy_up();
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
    /// The size of those that have been removed since the last compaction.
    swept_bytes: u64,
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
        let swept_bytes = apply::commit(&database, batch, sweeps)?;
        self.sweeps &= swept_bytes > 0 || !sweeps;
        self.swept_bytes += swept_bytes as u64;
        self.database = Some(database);
        Ok(())
    }

    fn is_compaction_due(&self) -> bool {
        let is_worth_it = |bytes| self.swept_bytes >= bytes / COMPACTED_SHARE;
        self.swept_bytes > 0 && self.disk.store_bytes().is_ok_and(is_worth_it)
    }

    /// Gives the space of deleted containers back to the file system. A failure loses nothing.
    fn compact(&mut self) {
        self.swept_bytes = 0;
        let Some(mut database) = self.database.take() else { return };
        match database.compact(CompactionMode::Balanced) {
            Ok(_) => self.database = Some(database),
            Err(error) => tracing::warn!("cannot compact the data folder: {error}"),
        }
    }

    /// A stop leaves no space to deleted containers, unless the disk is in trouble.
    fn tidy_up(&mut self) {
        while self.sweeps && !self.refuses && self.database.is_some() && self.commit(&[]).is_ok() {}
        if !self.refuses && self.is_compaction_due() {
            self.compact();
        }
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
        match self {
            Self { refuses: true, .. } => Some(RETRY_AFTER),
            Self { sweeps: true, .. } => Some(Duration::ZERO),
            _ => self.is_compaction_due().then_some(QUIET_TIME),
        }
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
