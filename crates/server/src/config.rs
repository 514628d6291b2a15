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
    pub region_endpoints: RegionEndpoints,
    /// The addresses that the account advertises for these regions, by name.
    pub region_urls: Vec<(String, Endpoint)>,
}

/// How the regions of an account that has several are told apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RegionEndpoints {
    /// Each has a port of its own.
    #[default]
    Ports,
    /// Each has a host name on the one port, as on Azure.
    Names,
}
