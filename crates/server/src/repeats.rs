//! Keeps a request from running again when a browser repeats it.
//!
//! A browser silently repeats a request that gets 408 or loses its connection, and a page cannot
//! prevent that. So the explorer names each request, and a repeat gets the first one's outcome.

use std::collections::VecDeque;

use bytes::Bytes;
use http::{HeaderName, HeaderValue, Response, StatusCode};
use parking_lot::Mutex;

use crate::protocol::DropConnection;

pub(crate) const IDEMPOTENCY_KEY: HeaderName =
    HeaderName::from_static("x-cosmolite-idempotency-key");
/// A repeat follows at once, so only the latest outcomes are needed.
const OUTCOMES_MAX: usize = 16;

pub(crate) type Outcome = Result<Response<Bytes>, DropConnection>;

#[derive(Default)]
pub(crate) struct Repeats(Mutex<VecDeque<(Box<[u8]>, Outcome)>>);

impl Repeats {
    pub(crate) fn outcome_of(&self, key: &HeaderValue) -> Option<Outcome> {
        let outcomes = self.0.lock();
        outcomes.iter().find(|(known, _)| **known == *key.as_bytes()).map(|(_, it)| it.clone())
    }

    /// Keeps the outcome if it is one that makes a browser try again.
    pub(crate) fn note(&self, key: &HeaderValue, outcome: &Outcome) {
        if outcome.as_ref().is_ok_and(|it| it.status() != StatusCode::REQUEST_TIMEOUT) {
            return;
        }
        let mut outcomes = self.0.lock();
        outcomes.truncate(OUTCOMES_MAX - 1);
        outcomes.push_front((key.as_bytes().into(), outcome.clone()));
    }
}
