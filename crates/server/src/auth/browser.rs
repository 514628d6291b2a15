//! The default key is public, so the server must keep web pages from using it.
//!
//! A page of another origin cannot send an `Authorization` header unless CORS allows it. It can,
//! however, point its own host name at 127.0.0.1 and so become our origin. The guard refuses that.

use std::net::{IpAddr, SocketAddr};

use bytes::Bytes;
use cosmolite_engine::{Error, Result, Status};
use http::header::{self, HeaderMap, HeaderValue};
use http::uri::Authority;
use http::{Method, Response};

use crate::protocol::response::ResponseBuilder;

const METHODS: HeaderValue = HeaderValue::from_static("GET, HEAD, POST, PUT, PATCH, DELETE");

pub(crate) struct BrowserPolicy {
    /// This is `None` on a listener that is not loopback, whose names we cannot know.
    host_names: Option<Vec<String>>,
    origins: Vec<String>,
}

impl BrowserPolicy {
    /// A browser may use `host_names` beside `localhost`, and pages from `origins` get CORS.
    pub(crate) fn new<'a>(
        address: SocketAddr,
        host_names: impl Iterator<Item = &'a str>,
        origins: Vec<String>,
    ) -> Self {
        let names = host_names.chain(["localhost", "*.localhost"]).map(str::to_ascii_lowercase);
        Self { host_names: address.ip().is_loopback().then(|| names.collect()), origins }
    }

    pub(crate) fn check_host(&self, headers: &HeaderMap, authority: &str) -> Result<()> {
        if !is_from_browser(headers) || self.is_ours(authority) {
            return Ok(());
        }
        Err(forbidden(format!(
            "Cosmolite refuses a browser's request for the host '{authority}'. Use localhost, or \
             add the name with --cert-name."
        )))
    }

    fn is_ours(&self, authority: &str) -> bool {
        let Some(names) = &self.host_names else { return true };
        let Ok(authority) = authority.parse::<Authority>() else { return false };
        let host = authority.host().to_ascii_lowercase();
        let matches = |name: &String| match name.strip_prefix('*') {
            Some(suffix) => host.ends_with(suffix),
            None => host == *name,
        };
        // An address is not looked up, so nobody can point it elsewhere.
        host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok() || names.iter().any(matches)
    }

    /// The answer to a CORS preflight, if the request is one.
    pub(crate) fn preflight(
        &self,
        method: &Method,
        headers: &HeaderMap,
    ) -> Option<Result<Response<Bytes>>> {
        let origin = (method == Method::OPTIONS).then(|| headers.get(header::ORIGIN))??;
        if !self.allows(origin) {
            let origin = String::from_utf8_lossy(origin.as_bytes());
            let text = format!("To let pages from {origin} call Cosmolite, use --cors-origin.");
            return Some(Err(forbidden(text)));
        }
        let mut response = ResponseBuilder::new().finish(Status::NoContent, Bytes::new());
        let allowed = response.headers_mut();
        allowed.insert(header::ACCESS_CONTROL_ALLOW_METHODS, METHODS);
        allowed.insert(header::ACCESS_CONTROL_MAX_AGE, 600.into());
        if let Some(asked) = headers.get(header::ACCESS_CONTROL_REQUEST_HEADERS) {
            allowed.insert(header::ACCESS_CONTROL_ALLOW_HEADERS, asked.clone());
        }
        Some(Ok(response))
    }

    /// Lets a page of an allowed origin read the reply.
    pub(crate) fn share(&self, headers: &HeaderMap, reply: &mut HeaderMap) {
        if let Some(origin) = headers.get(header::ORIGIN).filter(|origin| self.allows(origin)) {
            reply.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin.clone());
            reply.insert(header::ACCESS_CONTROL_EXPOSE_HEADERS, HeaderValue::from_static("*"));
            reply.insert(header::VARY, HeaderValue::from_static("origin"));
        }
    }

    fn allows(&self, origin: &HeaderValue) -> bool {
        let is_same = |allowed: &str| allowed.as_bytes().eq_ignore_ascii_case(origin.as_bytes());
        self.origins.iter().any(|allowed| allowed == "*" || is_same(allowed))
    }
}

/// A same-origin GET from a plain-HTTP page has neither `Origin` nor `Sec-Fetch-*`. The page can
/// drop `Referer`, and in some browsers choose its `User-Agent`. It can change or empty
/// `Accept-Language`, but cannot remove it. No SDK sends any of these marks.
fn is_from_browser(headers: &HeaderMap) -> bool {
    headers.iter().any(|(name, value)| match *name {
        header::ORIGIN | header::REFERER | header::ACCEPT_LANGUAGE => true,
        // PowerShell's agent starts as a browser's does.
        header::USER_AGENT => {
            value.as_bytes().starts_with(b"Mozilla/")
                && !value.to_str().is_ok_and(|agent| agent.contains("PowerShell/"))
        }
        _ => name.as_str().starts_with("sec-fetch-"),
    })
}

fn forbidden(text: String) -> Error {
    Error::plain(Status::Forbidden, text)
}
