//! Turns sockets into whole requests. One port serves plain text and TLS, HTTP/1.1, HTTP/2 and RNTBD:
//! the client speaks first in all of them, so its first bytes tell which it is.

mod accept;
mod body;
mod connection;
mod direct;
mod repoll;
mod stream;
mod tls;

use std::time::Duration;

pub(crate) use self::accept::{Ports, serve};
pub use self::tls::{Identity, crypto_provider, pem_block};

/// Further connections wait in the listener's backlog.
const CONNECTIONS_MAX: u32 = 10_000;
/// This bounds the request line and headers together.
const HEAD_BYTES_MAX: u32 = 256 * 1024;
/// An HTTP/2 connection may have this many requests at once.
const STREAMS_MAX: u32 = 200;
/// A client has this long for its TLS handshake and first bytes, to send a body, and to read on.
const STALL_TIMEOUT: Duration = Duration::from_secs(60);
/// This runs from one reply to the end of the next request's headers. SDKs expect four minutes,
/// which is how long Azure's load balancers keep an idle connection.
const IDLE_TIMEOUT: Duration = Duration::from_secs(240);
/// How long requests in flight may take once the server is told to stop.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(2);
