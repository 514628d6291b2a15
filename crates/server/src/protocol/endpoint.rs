//! Where clients are told to find the account.

use std::fmt;
use std::str::FromStr;

use cosmolite_engine::RegionId;
use http::Uri;
use http::uri::Authority;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scheme {
    Http,
    Https,
}

impl Scheme {
    pub(crate) fn default_port(self) -> u16 {
        match self {
            Self::Http => 80,
            Self::Https => 443,
        }
    }

    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Http => "http",
            Self::Https => "https",
        }
    }
}

/// A scheme, a host and perhaps a port.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Endpoint {
    scheme: Scheme,
    authority: Authority,
}

#[derive(Debug, thiserror::Error)]
#[error("expected http:// or https://, a host and perhaps a port, such as https://cosmos:8081")]
pub struct InvalidEndpoint;

impl Endpoint {
    pub(crate) fn new(scheme: Scheme, authority: Authority) -> Self {
        Self { scheme, authority }
    }

    pub(crate) fn port(&self) -> u16 {
        self.authority.port_u16().unwrap_or(self.scheme.default_port())
    }

    pub fn host(&self) -> &str {
        self.authority.host()
    }

    pub(crate) fn as_base(&self) -> BaseUrl<'_> {
        BaseUrl { scheme: self.scheme, authority: self.authority.as_str() }
    }
}

impl FromStr for Endpoint {
    type Err = InvalidEndpoint;

    fn from_str(text: &str) -> Result<Self, InvalidEndpoint> {
        let uri: Uri = text.parse().map_err(|_| InvalidEndpoint)?;
        let scheme = match uri.scheme_str() {
            Some("http") => Scheme::Http,
            Some("https") => Scheme::Https,
            _ => return Err(InvalidEndpoint),
        };
        let is_bare = |authority: &&Authority| {
            let ends_well = authority.port().is_some() || authority.as_str() == authority.host();
            ends_well && !authority.host().is_empty() && uri.path() == "/" && uri.query().is_none()
        };
        let authority = uri.authority().filter(is_bare).ok_or(InvalidEndpoint)?.clone();
        Ok(Self { scheme, authority })
    }
}

/// It prints without a final slash, as in an `Origin` header.
impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_base().fmt(f)
    }
}

/// The port that a connection has come to.
#[derive(Clone, Copy)]
pub(crate) struct Arrival {
    pub(crate) port: u16,
    /// `None` is a port of the global endpoint.
    pub(crate) region: Option<RegionId>,
}

/// Where a client believes the server to be, and the port that it has reached by that. The two
/// differ behind a mapped port.
#[derive(Clone, Copy)]
pub(crate) struct Viewpoint<'a> {
    pub(crate) dialled: BaseUrl<'a>,
    pub(crate) port: u16,
}

/// The endpoint that an HTTP request has come to.
#[derive(Clone, Copy)]
pub(crate) struct Origin<'a> {
    /// `None` is the global endpoint.
    pub(crate) region: Option<RegionId>,
    pub(crate) viewpoint: Viewpoint<'a>,
    /// The URL that replies give for this endpoint.
    pub(crate) base_url: BaseUrl<'a>,
}

/// A borrowed [`Endpoint`], or the scheme and host that a request was sent to.
#[derive(Clone, Copy)]
pub(crate) struct BaseUrl<'a> {
    pub(crate) scheme: Scheme,
    pub(crate) authority: &'a str,
}

impl fmt::Display for BaseUrl<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}://{}", self.scheme.as_str(), self.authority)
    }
}
