use std::sync::Arc;

use crate::{Journal, Record, Result, Ticket};

/// The journal, if there is one. Without one no record is even built.
#[derive(Clone, Default)]
pub(crate) struct Recorder(Option<Arc<dyn Journal>>);

/// While it lives, the records appended survive a crash together or not at all.
pub(crate) struct Group<'a>(&'a Recorder);

impl Recorder {
    pub(crate) fn new(journal: Arc<dyn Journal>) -> Self {
        Self(Some(journal))
    }

    pub(crate) fn is_on(&self) -> bool {
        self.0.is_some()
    }

    pub(crate) fn record(&self, record: impl FnOnce() -> Record) {
        if let Some(journal) = &self.0 {
            journal.append(record());
        }
    }

    pub(crate) fn put_note(&self, note: impl FnOnce() -> (String, Option<String>)) {
        if let Some(journal) = &self.0 {
            let (key, text) = note();
            journal.put_note(key, text);
        }
    }

    pub(crate) fn group(&self) -> Group<'_> {
        self.record(|| Record::Begin);
        Group(self)
    }

    pub(crate) fn ticket(&self) -> Option<Ticket> {
        self.0.as_ref()?.ticket()
    }

    /// The position of the last record. See [`Journal::appended`].
    pub(crate) fn appended(&self) -> u64 {
        self.0.as_ref().map_or(0, |journal| journal.appended())
    }

    /// Long work calls this between its steps, so that it queues little ahead of other writes.
    pub(crate) fn wait_for_backlog(&self) {
        self.0.iter().for_each(|journal| journal.wait_for_backlog());
    }

    pub(crate) fn durable(&self) -> u64 {
        self.0.as_ref().map_or(0, |journal| journal.durable())
    }

    pub(crate) fn ticket_for(&self, position: u64) -> Option<Ticket> {
        self.0.as_ref()?.ticket_for(position)
    }

    pub(crate) fn check_writable(&self) -> Result<()> {
        self.0.as_ref().map_or(Ok(()), |journal| journal.check_writable())
    }
}

impl Drop for Group<'_> {
    fn drop(&mut self) {
        self.0.record(|| Record::End);
    }
}
