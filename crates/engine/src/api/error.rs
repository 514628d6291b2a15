use serde_json::json;

use super::Status;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A refusal, in the words of the service. Each front end puts it in an envelope of its own.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{text}")]
pub struct Error {
    pub status: Status,
    pub substatus: Option<u32>,
    pub text: String,
    pub retry_after_ms: Option<u64>,
    /// The query plan that comes with a refused cross-partition query.
    pub additional_info: Option<String>,
    origin: Origin,
}

/// Which part of the service words an error. That decides how its text stands in a reply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Origin {
    /// A replica lists it, as `{"Errors":[...]}`, and the gateway quotes that list.
    Replica,
    /// The gateway states it plainly, and so does Cosmolite when it speaks for itself.
    Gateway,
    /// The gateway states it plainly, in place of these words of the replica's.
    Reworded(&'static str),
    /// The text is itself JSON, as for a query that does not compile.
    QueryEngine,
}

impl Error {
    /// An error as a replica reports it: one that depends on what is stored, or on a body.
    pub fn new(status: Status, text: impl Into<String>) -> Self {
        Self {
            status,
            substatus: None,
            text: text.into(),
            retry_after_ms: None,
            additional_info: None,
            origin: Origin::Replica,
        }
    }

    /// An error with no wrapper: the gateway's, about a URL, a header or a credential, or one of
    /// Cosmolite's own.
    pub fn plain(status: Status, text: impl Into<String>) -> Self {
        Self::new(status, text).bare()
    }

    /// An error that the gateway and a replica word differently.
    pub(super) fn reworded(status: Status, gateway: &str, replica: &'static str) -> Self {
        Self { origin: Origin::Reworded(replica), ..Self::new(status, gateway) }
    }

    pub fn with_substatus(self, substatus: u32) -> Self {
        Self { substatus: Some(substatus), ..self }
    }

    /// Makes it as [`Self::plain`] would have.
    pub fn bare(self) -> Self {
        Self { origin: Origin::Gateway, ..self }
    }

    /// Marks the text as JSON that needs no wrapper.
    pub fn already_json(self) -> Self {
        Self { origin: Origin::QueryEngine, ..self }
    }

    /// Whether it has this status and this substatus, which together name an error.
    pub fn is(&self, status: Status, substatus: u32) -> bool {
        self.status == status && self.substatus == Some(substatus)
    }

    /// The `message` that the gateway gives, before its diagnostics.
    pub fn gateway_message(&self) -> String {
        match self.origin {
            Origin::Replica | Origin::QueryEngine => format!("Message: {}", self.replica_message()),
            Origin::Gateway | Origin::Reworded(_) => self.text.clone(),
        }
    }

    /// The JSON that a replica gives, which a client in Direct mode sees as it is.
    pub fn replica_message(&self) -> String {
        match self.origin {
            Origin::Replica | Origin::Gateway => json!({ "Errors": [self.text] }).to_string(),
            Origin::Reworded(text) => json!({ "Errors": [text] }).to_string(),
            Origin::QueryEngine => self.text.clone(),
        }
    }

    /// The JSON body of the gateway's reply.
    pub fn body(&self, activity_id: &str) -> String {
        let message = format!("{}\r\nActivityId: {activity_id}", self.gateway_message());
        let mut body = json!({ "code": self.status.name(), "message": message });
        if let Some(info) = &self.additional_info {
            body["additionalErrorInfo"] = info.as_str().into();
        }
        body.to_string()
    }
}
