use std::fmt::Display;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a template did not deploy.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The template or a parameter is wrong.
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    OverLimit(String),
    /// The resources before this one have been deployed, as they would be on Azure.
    #[error("{id}: {refusal}")]
    Refused { id: String, refusal: Refusal },
}

/// A provider's reason, with Resource Manager's code for it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Refusal {
    pub code: String,
    pub message: String,
}

impl Error {
    /// Says where in the template the fault is.
    pub(crate) fn within(self, place: impl Display) -> Self {
        match self {
            Self::Invalid(cause) => Self::Invalid(format!("{place}: {cause}")),
            Self::OverLimit(_) | Self::Refused { .. } => self,
        }
    }
}

pub(crate) fn invalid<T>(cause: impl Into<String>) -> Result<T> {
    Err(Error::Invalid(cause.into()))
}
