use cosmolite_engine::Status;
use serde_json::{Value, json};

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// A refusal, with the code by which Resource Manager's clients tell it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct Error {
    pub status: Status,
    pub code: String,
    pub message: String,
}

impl Error {
    pub fn new(status: Status, code: &str, message: impl Into<String>) -> Self {
        Self { status, code: code.to_owned(), message: message.into() }
    }

    pub fn body(&self) -> Value {
        json!({ "error": { "code": self.code, "message": self.message } })
    }

    pub(crate) fn bad_request(message: impl Into<String>) -> Self {
        Self::new(Status::BadRequest, "BadRequest", message)
    }

    pub(crate) fn not_found(what: &str) -> Self {
        Self::new(Status::NotFound, "NotFound", format!("{what} was not found."))
    }

    pub(crate) fn unsupported(what: &str) -> Self {
        Self::bad_request(format!("Cosmolite does not support {what}."))
    }

    pub(crate) fn method_not_allowed() -> Self {
        cosmolite_engine::Error::method_not_allowed().into()
    }
}

/// Below an account the service passes on the data plane's own code and words.
impl From<cosmolite_engine::Error> for Error {
    fn from(error: cosmolite_engine::Error) -> Self {
        Self::new(error.status, error.status.name(), error.text)
    }
}
