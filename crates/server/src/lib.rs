//! The server. It knows the wire and who is asking, and no rule of the database.
//!
//! A request goes from `transport` to `Router::answer`, or in Direct mode to `Session::answer`. A
//! front end makes it a `Call`. `Pipeline::answer` authenticates and decodes that, has the engine
//! run it, and returns an `Answer`, which the same front end encodes.
//!
//! The modules are layers, and each imports only those above it in this table.
//!
//! | Module | Job |
//! |---|---|
//! | `codec` | The binary formats: RNTBD frames, HybridRow and binary JSON |
//! | `protocol` | Paths, the tables of headers, and the types and decoding of calls and answers |
//! | `auth` | Keys, signatures and tokens, and the guard against web pages |
//! | `config` | What a server is started with |
//! | `runtime` | The pipeline, thread pools, memory budget, fault rules, request log and scheduler |
//! | `frontend` | The gateway, Direct mode, the control API, the explorer and probes |
//! | `router` | Picks the front end for an HTTP request |
//! | `in_process` | The server without its sockets |
//! | `transport` | Listeners, TLS and connections, which yield whole requests |

mod auth;
mod codec;
mod config;
mod frontend;
mod in_process;
mod protocol;
mod router;
mod runtime;
mod transport;

use std::io;
use std::sync::Arc;

pub use crate::auth::{AccountKey, Credentials, InvalidKey};
pub use crate::codec::{hybridrow, rntbd};
pub use crate::config::Config;
pub use crate::in_process::InProcess;
pub use crate::protocol::{Endpoint, InvalidEndpoint};
use crate::router::Router;
pub use crate::runtime::{BLOCKING_THREADS, Control};
pub use crate::transport::{BindError, Identity, Listeners, crypto_provider, pem_block};

/// Serves the account of `control`, and does its background work, until `shutdown` completes and
/// the requests in flight have been answered.
pub async fn serve(
    control: Control,
    config: Config,
    listeners: Listeners,
    identity: Identity,
    shutdown: impl Future<Output = ()>,
) -> io::Result<()> {
    let router = Router::new(control.clone(), config, listeners.address(), identity.pem());
    tokio::select! {
        outcome = transport::serve(listeners, identity, Arc::new(router), shutdown) => outcome,
        never = control.runtime.scheduler.run() => match never {},
    }
}
