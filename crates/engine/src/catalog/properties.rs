//! What holds for the whole account, and how the journal keeps the parts that are set while it runs.
//!
//! Those are [notes](crate::Journal::put_note) in JSON, so their shapes are part of the stored format.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Job;
use super::notes::{self, Notes};
use super::roles::Roles;
use crate::support::recorder::Recorder;
use crate::{AccountOptions, Config, Result, Settings, Topology};

const OPTIONS_KEY: &str = "options";
const DEFINITIONS_PREFIX: &str = "role-definitions/";
const ASSIGNMENTS_PREFIX: &str = "role-assignments/";
const ANNOTATIONS_PREFIX: &str = "annotations/";
const JOBS_PREFIX: &str = "jobs/";

#[derive(Clone)]
pub(crate) struct AccountProperties {
    pub(crate) topology: Arc<Topology>,
    pub(crate) options: AccountOptions,
    pub(crate) settings: Settings,
    pub(crate) roles: Arc<Roles>,
    /// See [`crate::Account::annotate`].
    pub(crate) annotations: Arc<BTreeMap<String, Arc<Value>>>,
    pub(super) jobs: Arc<BTreeMap<String, Arc<Job>>>,
}

/// The options, and those that the account had been started with.
#[derive(Serialize, Deserialize)]
pub(crate) struct OptionsNote {
    pub(crate) options: AccountOptions,
    pub(crate) configured: AccountOptions,
}

impl AccountProperties {
    pub(crate) fn new(config: &Config) -> Self {
        Self {
            topology: Arc::new(Topology::new(&config.regions)),
            options: AccountOptions::of(config),
            settings: config.settings,
            roles: Arc::new(Roles::new(&config.role_assignments)),
            annotations: Arc::default(),
            jobs: Arc::default(),
        }
    }

    /// Whether it has roles or annotations that its configuration did not give it.
    pub(crate) fn holds_data(&self, config: &Config) -> bool {
        let Roles { definitions, assignments } = &*self.roles;
        !self.annotations.is_empty()
            || definitions.values().any(|role| !role.is_built_in())
            || assignments.keys().any(|id| !is_configured(id, config))
    }

    /// Takes the roles, the annotations and the jobs from the notes, and returns the note of the options.
    pub(crate) fn load(&mut self, notes: &Notes) -> Result<Option<OptionsNote>> {
        let roles = Arc::make_mut(&mut self.roles);
        roles.definitions.extend(notes.under(DEFINITIONS_PREFIX)?);
        roles.assignments.extend(notes.under(ASSIGNMENTS_PREFIX)?);
        self.annotations = Arc::new(notes.under(ANNOTATIONS_PREFIX)?);
        self.jobs = Arc::new(notes.under(JOBS_PREFIX)?);
        notes.get(OPTIONS_KEY)
    }

    pub(crate) fn record_options(&self, config: &Config, recorder: &Recorder) {
        let note = || OptionsNote { options: self.options, configured: AccountOptions::of(config) };
        notes::put(recorder, || OPTIONS_KEY.to_owned(), Some(note));
    }

    /// Records how the options, the roles, the annotations and the jobs differ from those of `old`.
    pub(super) fn record_changes(&self, old: &Self, config: &Config, recorder: &Recorder) {
        if self.options != old.options {
            self.record_options(config, recorder);
        }
        if !Arc::ptr_eq(&self.roles, &old.roles) {
            let (old, new) = (&*old.roles, &*self.roles);
            record(recorder, DEFINITIONS_PREFIX, differences(&old.definitions, &new.definitions));
            // An assignment that a flag gives must go when the flag does.
            let assignments = differences(&old.assignments, &new.assignments);
            record(
                recorder,
                ASSIGNMENTS_PREFIX,
                assignments.filter(|(id, _)| !is_configured(id, config)),
            );
        }
        if !Arc::ptr_eq(&self.jobs, &old.jobs) {
            record(recorder, JOBS_PREFIX, differences(&old.jobs, &self.jobs));
        }
        if !Arc::ptr_eq(&self.annotations, &old.annotations) {
            record(recorder, ANNOTATIONS_PREFIX, differences(&old.annotations, &self.annotations));
        }
    }
}

fn is_configured(assignment_id: &str, config: &Config) -> bool {
    config.role_assignments.iter().any(|it| it.id.eq_ignore_ascii_case(assignment_id))
}

/// Each key whose value has changed, with the new one.
fn differences<'a, T: PartialEq>(
    old: &'a BTreeMap<String, Arc<T>>,
    new: &'a BTreeMap<String, Arc<T>>,
) -> impl Iterator<Item = (&'a String, Option<&'a Arc<T>>)> {
    let removed = old.keys().filter(|key| !new.contains_key(*key)).map(|key| (key, None));
    let is_same = |key, value| old.get(key).is_some_and(|it| Arc::ptr_eq(it, value) || it == value);
    let put = new.iter().filter(move |(key, value)| !is_same(*key, value));
    removed.chain(put.map(|(key, value)| (key, Some(value))))
}

fn record<'a, T: Serialize + 'a>(
    recorder: &Recorder,
    prefix: &str,
    changes: impl Iterator<Item = (&'a String, Option<&'a Arc<T>>)>,
) {
    for (key, value) in changes {
        notes::put(recorder, || format!("{prefix}{key}"), value.map(|value| move || value));
    }
}
