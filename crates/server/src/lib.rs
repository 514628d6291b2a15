//! The front end. It knows the wire and who is asking, and no rule of the database:
//!
//! ```text
//! transport -> route -> authenticate -> decode -> execute (the engine) -> encode
//! ```
//!
//! `transport` turns sockets into whole requests, and `service` runs each through the other steps.
//! Those take a `Call`, which holds nothing of HTTP's framing, so `rntbd` needs only to build one.

mod auth;
mod codec;
mod config;
mod frontend;
mod in_process;
mod protocol;
mod router;
mod runtime;
mod transport;

pub use crate::codec::{hybridrow, rntbd};
use std::io;
use std::sync::Arc;

pub use crate::auth::{AccountKey, Credentials, InvalidKey};
pub use crate::config::{Config, Endpoint, InvalidEndpoint};
pub use crate::frontend::control::Control;
use crate::frontend::explorer::Explorer;
pub use crate::in_process::InProcess;
use crate::router::Service;
pub use crate::runtime::lanes::BLOCKING_THREADS;
pub use crate::transport::{BindError, Identity, Listeners, crypto_provider, pem_block};

/// Serves the account of `control`, and purges its expired items, until `shutdown` completes and
/// the requests in flight have been answered.
pub async fn serve(
    control: Control,
    config: Config,
    listeners: Listeners,
    identity: Identity,
    shutdown: impl Future<Output = ()>,
) -> io::Result<()> {
    let Control { executor, purger } = control.clone();
    let explorer = Explorer::new(identity.pem());
    let service = Arc::new(Service::new(executor, control, explorer, config, listeners.address()));
    tokio::select! {
        outcome = transport::serve(listeners, identity, service, shutdown) => outcome,
        never = purger.run() => match never {},
    }
}
