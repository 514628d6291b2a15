use std::io::{self, ErrorKind};

use cosmolite_server::BindError;

use crate::certificate::CertificateError;
use crate::seed::SeedError;

/// Why an emulator did not start.
#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error("port {0} is in use; choose another with --port, or --port 0 for any free one")]
    PortInUse(u16),
    #[error("{0}; check --host and --port")]
    Bind(BindError),
    #[error(transparent)]
    Certificate(#[from] CertificateError),
    #[error(transparent)]
    DataFolder(#[from] cosmolite_journal::Error),
    /// The account cannot be what the configuration and the data folder ask for.
    #[error("{0}")]
    UnusableData(String),
    #[error(transparent)]
    Seed(#[from] SeedError),
    #[error("cannot start the server's threads: {0}")]
    Threads(io::Error),
}

impl From<BindError> for StartError {
    fn from(error: BindError) -> Self {
        match error.cause.kind() {
            ErrorKind::AddrInUse => Self::PortInUse(error.address.port()),
            _ => Self::Bind(error),
        }
    }
}
