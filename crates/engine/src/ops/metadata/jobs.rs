//! The end of the catalog's jobs.

use std::sync::Arc;

use super::edit::{self, Edit};
use super::{containers, offers};
use crate::Result;
use crate::catalog::{Job, Maintenance, Shared, Task};

/// Ends the jobs that are `done`, and those whose time is up.
pub(crate) fn finish_jobs(shared: &Shared, done: &[Arc<Job>], alone: &Maintenance<'_>) {
    let now = shared.clock.now().second();
    let is_over = |job: &&Arc<Job>| job.end().is_some_and(|end| end <= now) || done.contains(job);
    if !shared.catalog().jobs().any(|job| is_over(&job)) {
        return;
    }
    let outcome = edit::run_in_background(shared, alone, |edit| {
        let over: Vec<_> = edit.catalog.jobs().filter(is_over).cloned().collect();
        over.iter().try_for_each(|job| finish(edit, job))
    });
    if let Err(error) = outcome {
        tracing::warn!("background work cannot be finished yet: {error}");
    }
}

fn finish(edit: &mut Edit<'_>, job: &Job) -> Result<()> {
    edit.catalog.end_jobs(|other| other == job);
    match &job.task {
        Task::Scale { content } => offers::finish_scaling(edit, job.resource, content),
        Task::Build => containers::finish_building(edit, job.resource),
        Task::Reindex { .. } | Task::DeleteKey { .. } => edit.catalog.redefine(job.resource),
    }
}
