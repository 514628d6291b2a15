//! What a server is started with.

use crate::auth::Credentials;
use crate::protocol::Endpoint;

/// Who is let in, and what they are told of the server's address.
#[derive(Clone, Debug, Default)]
pub struct Config {
    pub credentials: Credentials,
    /// The address that the account advertises, in place of the one that each request was sent to.
    pub gateway_endpoint: Option<Endpoint>,
    /// Origins whose pages may call the server, such as `http://localhost:3000`, or `*` for all.
    pub cors_origins: Vec<String>,
    /// Names by which a browser may reach a loopback listener, beside `localhost`.
    pub host_names: Vec<String>,
    /// The server answers the unsigned requests with which scripts wait for Microsoft's container images.
    pub answers_probes: bool,
}
