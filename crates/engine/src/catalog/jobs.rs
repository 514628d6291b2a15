//! Work that a request has begun, and that goes on in the background on the emulator's clock.
//!
//! Jobs are [notes](crate::Journal::put_note) in JSON, so their shape is part of the stored format.

use std::sync::Arc;

use cosmolite_model::{Epk, Rid};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Catalog, Entry, Spec};
use crate::Result;
use crate::schema::Definition;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Job {
    /// A container, or an offer.
    pub(crate) resource: Rid,
    /// The seconds in which it began and will end. A job that is paid for as it goes has none.
    pub(crate) span: Option<(u32, u32)>,
    pub(crate) task: Task,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub(crate) enum Task {
    /// The indexes are on their way from this policy to the container's.
    Reindex { former_policy: Value },
    /// The offer will have this content once there are partitions for it.
    Scale { content: Value },
    /// A global secondary index has yet to get its first items.
    Build,
    /// The items of this key whose numbers are below `end` are being deleted.
    DeleteKey { key: String, end: u64 },
}

impl Job {
    pub(crate) fn lasting(resource: Rid, now: u32, secs: u32, task: Task) -> Self {
        Self { resource, span: Some((now, now.saturating_add(secs))), task }
    }

    pub(crate) fn end(&self) -> Option<u32> {
        self.span.map(|(_, end)| end)
    }

    /// It is never 100, since the job is over by then.
    pub(crate) fn percent_done(&self, now: u32) -> u8 {
        let (start, end) = self.span.unwrap_or((now, now));
        let percent = u64::from(now.saturating_sub(start)) * 100 / u64::from(end - start).max(1);
        percent.min(99) as u8
    }

    /// A resource has one job of each kind, but for the deletes of different keys.
    fn name(&self) -> String {
        let kind = match &self.task {
            Task::Reindex { .. } => "reindex",
            Task::Scale { .. } => "scale",
            Task::Build => "build",
            Task::DeleteKey { key, .. } => key,
        };
        format!("{}/{kind}", self.resource)
    }
}

impl Catalog {
    pub(crate) fn jobs(&self) -> impl Iterator<Item = &Arc<Job>> {
        self.properties.jobs.values()
    }

    pub(crate) fn jobs_of(&self, resource: Rid) -> impl Iterator<Item = &Arc<Job>> {
        self.jobs().filter(move |job| job.resource == resource)
    }

    pub(crate) fn reindexing(&self, container: Rid) -> Option<&Arc<Job>> {
        self.jobs_of(container).find(|job| matches!(job.task, Task::Reindex { .. }))
    }

    pub(crate) fn building(&self, index: Rid) -> Option<&Arc<Job>> {
        self.jobs_of(index).find(|job| job.task == Task::Build)
    }

    /// Takes the place of a job of the same kind. A container must then be defined again.
    pub(crate) fn start_job(&mut self, job: Job) {
        Arc::make_mut(&mut self.properties.jobs).insert(job.name(), Arc::new(job));
    }

    pub(crate) fn end_jobs(&mut self, has_ended: impl Fn(&Job) -> bool) {
        if self.jobs().any(|job| has_ended(job)) {
            Arc::make_mut(&mut self.properties.jobs).retain(|_, job| !has_ended(job));
        }
    }

    /// Parses a container's document under the account's options.
    pub(crate) fn define(&self, container: Rid, body: &Value) -> Result<Definition> {
        let definition = Definition::parse(body, None, self.properties.options.continuous_backup)?;
        self.with_jobs(container, definition)
    }

    /// Adds what the container's jobs mean for its requests.
    pub(crate) fn with_jobs(&self, container: Rid, mut own: Definition) -> Result<Definition> {
        for job in self.jobs_of(container) {
            match &job.task {
                Task::Reindex { former_policy } => own.keep_former_indexes(former_policy)?,
                Task::DeleteKey { key, end } => {
                    own.keys_being_deleted.extend(Epk::parse(key).map(|key| (key, *end)));
                }
                Task::Scale { .. } | Task::Build => {}
            }
        }
        Ok(own)
    }

    /// Brings a container's definition into line with the options and its jobs.
    pub(crate) fn redefine(&mut self, container: Rid) -> Result<()> {
        let Some(Entry { resource, body, spec: Spec::Container(own, _) }) =
            self.get(container).map(Arc::as_ref)
        else {
            return Ok(());
        };
        let spec = Spec::Container(Arc::clone(own), Arc::new(self.define(container, body)?));
        self.put(Arc::new(Entry { resource: Arc::clone(resource), body: body.clone(), spec }));
        Ok(())
    }
}
