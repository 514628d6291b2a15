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
//! | `config`, `listeners` | What a server is started with, and its listening sockets |
//! | `runtime` | The pipeline, thread pools, memory budget, fault rules, request log, scheduler and regions' endpoints |
//! | `frontend` | The gateway, Direct mode, the control API, Resource Manager, the token issuer, the explorer and probes |
//! | `repeats` | Keeps a request that a browser repeats from running again |
//! | `router` | Picks the front end for an HTTP request |
//! | `in_process` | The server without its sockets |
//! | `transport` | TLS and connections, which yield whole requests |

mod auth;
mod codec;
mod config;
mod frontend;
mod in_process;
mod listeners;
mod protocol;
mod repeats;
mod router;
mod runtime;
mod transport;

use std::io;
use std::sync::Arc;

pub use crate::auth::{AccountKey, Credentials, InvalidKey};
pub use crate::codec::{hybridrow, rntbd};
pub use crate::config::{Config, RegionEndpoints};
pub use crate::in_process::InProcess;
pub use crate::listeners::{BindError, Listeners};
pub use crate::protocol::{Endpoint, InvalidEndpoint};
use crate::router::Router;
pub use crate::runtime::{
    BLOCKING_THREADS, Control, Forecaster, Outage, RegionList, RegionReport, RegionUpdate,
    region_host_names,
};
pub use crate::transport::{Identity, crypto_provider, pem_block};

/// Serves the account of `control`, and does its background work, until `shutdown` completes and
/// the requests in flight have been answered. The regions' ports are open once this returns, even
/// before the future is polled.
pub fn serve(
    control: Control,
    config: Config,
    listeners: Listeners,
    identity: Identity,
    shutdown: impl Future<Output = ()>,
) -> impl Future<Output = io::Result<()>> {
    let router =
        Arc::new(Router::new(control.clone(), config, listeners.address(), identity.pem()));
    let ports = transport::Ports::open(listeners, Arc::clone(&control.runtime));
    async move {
        tokio::select! {
            outcome = transport::serve(ports, identity, router, shutdown) => outcome,
            never = control.runtime.scheduler.run() => match never {},
        }
    }
}
