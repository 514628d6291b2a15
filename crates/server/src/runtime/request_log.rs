//! The most recent requests, for tests to assert on and for people to look at.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use cosmolite_engine::{Account, Charge, ContainerPath, DataCall, MetadataAction, Miss, Operation};
use cosmolite_model::json;
use parking_lot::Mutex;
use serde::{Serialize, Serializer};

use super::details::Details;
use super::summary::Summary;
use crate::protocol::{Answer, Task};

const ENTRIES_MAX: usize = 1000;
const QUERY_BYTES_MAX: usize = 4096;

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Entry {
    /// The number rises by one with each request, and never starts again.
    sequence: u64,
    #[serde(flatten)]
    summary: Summary,
    status: u16,
    substatus: Option<u32>,
    charge: Charge,
    duration_ms: f64,
    #[serde(flatten)]
    notes: Notes,
}

/// What the pipeline learns of a request on its way, and the answer does not show.
#[derive(Clone, Debug, Serialize)]
pub(super) struct Notes {
    pub(super) query: Option<QueryText>,
    /// A query read items that no index had picked, or that its filter then dropped.
    pub(super) scanned: bool,
    /// A fault rule applied to the request.
    pub(super) fault: bool,
    #[serde(flatten)]
    pub(super) details: Details,
}

/// The text is taken from a query's body only when somebody reads the log, unless the body is long.
#[derive(Clone, Debug)]
pub(crate) enum QueryText {
    Body(Box<[u8]>),
    Cut(String),
}

impl QueryText {
    pub(super) fn of(task: &Task<'_>) -> Option<Self> {
        let Task::Execute(request) = task else { return None };
        let body = match &request.operation {
            Operation::Data { call: DataCall::Query(query), .. } => &query.body,
            Operation::Data { call: DataCall::QueryPlan { body, .. }, .. } => body,
            Operation::Metadata(call) => match &call.action {
                MetadataAction::Query { body, .. } => body,
                _ => return None,
            },
            _ => return None,
        };
        Some(if body.len() <= QUERY_BYTES_MAX {
            Self::Body(body[..].into())
        } else {
            Self::Cut(text_of(body))
        })
    }
}

fn text_of(body: &[u8]) -> String {
    let body = json::parse(body).unwrap_or_default();
    let text = body.get("query").and_then(|query| query.as_str()).unwrap_or_default();
    text[..text.floor_char_boundary(QUERY_BYTES_MAX)].to_owned()
}

impl Serialize for QueryText {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Body(body) => serializer.serialize_str(&text_of(body)),
            Self::Cut(text) => serializer.serialize_str(text),
        }
    }
}

impl Entry {
    pub(super) fn new(summary: Summary, notes: Notes, answer: &Answer, took: Duration) -> Self {
        Self {
            sequence: 0,
            summary,
            status: answer.status_code(),
            substatus: answer.substatus(),
            charge: answer.receipt.charge,
            duration_ms: took.as_micros() as f64 / 1000.0,
            notes,
        }
    }
}

/// Looks for the causes of 404s, with one pass over each container. Returns the indexes of those
/// entries. That waits until somebody reads the log, so it costs a request nothing.
fn explain_misses(entries: &mut [Entry], account: &Account) -> Vec<usize> {
    let mut by_container: BTreeMap<_, (Vec<usize>, Vec<Miss>)> = BTreeMap::new();
    for (index, Entry { summary, notes, .. }) in entries.iter().enumerate() {
        if let Some(miss) = notes.details.unexplained_miss()
            && let Some(ids) = summary.database.clone().zip(summary.container.clone())
        {
            by_container.entry(ids).or_default().extend([(index, miss)]);
        }
    }
    let mut explained = Vec::new();
    for ((database, container), (indexes, misses)) in by_container {
        let found = account.explain_misses(&ContainerPath::by_id(&database, &container), &misses);
        // A container that has been deleted explains nothing.
        let mut causes = found.unwrap_or_default().into_iter();
        for &index in &indexes {
            entries[index].notes.details.explain_miss(causes.next().flatten());
        }
        explained.extend(indexes);
    }
    explained
}

#[derive(Default)]
pub(crate) struct RequestLog(Mutex<Entries>);

#[derive(Default)]
struct Entries {
    recent: VecDeque<Entry>,
    last_sequence: u64,
}

impl RequestLog {
    pub(crate) fn push(&self, entry: Entry) {
        let mut entries = self.0.lock();
        if entries.recent.len() == ENTRIES_MAX {
            entries.recent.pop_front();
        }
        entries.last_sequence += 1;
        let sequence = entries.last_sequence;
        entries.recent.push_back(Entry { sequence, ..entry });
    }

    /// Returns the later entries, oldest first. It may block.
    pub(crate) fn after(&self, sequence: u64, account: &Account) -> Vec<Entry> {
        let is_later = |entry: &&Entry| entry.sequence > sequence;
        let mut later: Vec<_> = self.0.lock().recent.iter().filter(is_later).cloned().collect();
        let explained = explain_misses(&mut later, account);
        // The log keeps the causes, so that each is looked for once.
        let recent = &mut self.0.lock().recent;
        for entry in explained.into_iter().map(|index| &later[index]) {
            if let Ok(at) = recent.binary_search_by_key(&entry.sequence, |it| it.sequence) {
                recent[at].clone_from(entry);
            }
        }
        later
    }

    pub(crate) fn clear(&self) {
        self.0.lock().recent.clear();
    }
}
