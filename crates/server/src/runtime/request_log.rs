//! The most recent requests, for tests to assert on and for people to look at.

use std::collections::VecDeque;
use std::time::Duration;

use cosmolite_engine::{Charge, DataCall, MetadataAction, Operation};
use cosmolite_model::json;
use parking_lot::Mutex;
use serde::{Serialize, Serializer};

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

    /// Returns the later entries, oldest first.
    pub(crate) fn after(&self, sequence: u64) -> Vec<Entry> {
        self.0.lock().recent.iter().filter(|entry| entry.sequence > sequence).cloned().collect()
    }

    pub(crate) fn clear(&self) {
        self.0.lock().recent.clear();
    }
}
