//! Why a query fails, in the service's codes and words.

use std::fmt;

use serde_json::json;

pub(crate) type Result<T, E = QueryError> = std::result::Result<T, E>;

/// A failed query. Each kind is a 400, and displays as the JSON that the service puts in `message`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum QueryError {
    /// Faults in the text of the query.
    #[error("{}", json!({ "errors": .0.iter().map(Fault::to_json).collect::<Vec<_>>() }))]
    Compile(Vec<Fault>),
    /// A request or a result that the service refuses.
    #[error("{}", json!({ "Errors": [.0] }))]
    Refused(String),
    /// NaN or an infinity reached the output.
    #[error(
        r#"{{"errors":[{{"severity":"Error","code":4001,"message":"The response content contains a numeric value that cannot be represented in JSON (e.g. Infinity and NaN)."}}]}}"#
    )]
    NotFinite,
    /// The query was told to stop before it had anything to resume from.
    #[error(
        r#"{{"Errors":["The query exceeded the time allowed for one page. Narrow its filter, or simplify its joins and subqueries."]}}"#
    )]
    Stopped,
}

impl QueryError {
    pub fn refused(reason: impl Into<String>) -> Self {
        Self::Refused(reason.into())
    }

    pub fn substatus(&self) -> Option<u32> {
        matches!(self, Self::NotFinite).then_some(4001)
    }

    /// Turns byte offsets into the UTF-16 offsets that the service reports.
    pub(crate) fn located_in(mut self, text: &str) -> Self {
        if let Self::Compile(faults) = &mut self {
            let units = |offset: usize| text[..offset].encode_utf16().count();
            for span in faults.iter_mut().filter_map(|fault| fault.span.as_mut()) {
                *span = Span { start: units(span.start), end: units(span.end) };
            }
        }
        self
    }
}

impl From<Fault> for QueryError {
    fn from(fault: Fault) -> Self {
        Self::Compile(vec![fault])
    }
}

/// A stretch of the query text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub(crate) fn to(self, last: Self) -> Self {
        Self { start: self.start, end: last.end }
    }

    pub(crate) fn of(self, text: &str) -> &str {
        &text[self.start..self.end]
    }
}

/// One fault in the text of a query.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// The service writes a code as `SC2001` if the fault has a place, and as a number if not.
    pub code: u16,
    pub span: Option<Span>,
    pub message: String,
}

impl Fault {
    pub(crate) fn at(span: Span, code: u16, message: impl fmt::Display) -> Self {
        Self { code, span: Some(span), message: message.to_string() }
    }

    fn to_json(&self) -> serde_json::Value {
        match self.span {
            Some(Span { start, end }) => json!({
                "severity": "Error",
                "location": { "start": start, "end": end },
                "code": format!("SC{}", self.code),
                "message": self.message,
            }),
            None => json!({ "severity": "Error", "code": self.code, "message": self.message }),
        }
    }
}
