//! Where clients are told to find the account.

use std::fmt;
use std::str::FromStr;

use http::Uri;
use http::uri::Authority;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scheme {
    Http,
    Https,
}

impl Scheme {
    fn as_str(self) -> &'static str {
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
