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

use crate::Config;
use crate::protocol::RequestHeaders;

const METHODS: HeaderValue = HeaderValue::from_static("GET, HEAD, POST, PUT, PATCH, DELETE");

pub(crate) struct BrowserPolicy {
    /// `None` on a listener that is not loopback, whose names we cannot know.
    host_names: Option<Vec<String>>,
    origins: Vec<String>,
}

impl BrowserPolicy {
    pub(crate) fn new(config: &Config, address: SocketAddr) -> Self {
        let advertised = config.gateway_endpoint.iter().map(|endpoint| endpoint.host());
        let given = config.host_names.iter().map(String::as_str).chain(advertised);
        let names = given.chain(["localhost", "*.localhost"]).map(str::to_ascii_lowercase);
        let host_names = address.ip().is_loopback().then(|| names.collect());
        Self { host_names, origins: config.cors_origins.clone() }
    }

    pub(crate) fn check_host(&self, headers: &RequestHeaders<'_>, authority: &str) -> Result<()> {
        if !headers.is_from_browser() || self.is_ours(authority) {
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
        headers: &RequestHeaders<'_>,
    ) -> Option<Result<Response<Bytes>>> {
        let origin = headers.origin.filter(|_| method == Method::OPTIONS)?;
        if !self.allows(origin) {
            let text = format!("To let pages from {origin} call Cosmolite, use --cors-origin.");
            return Some(Err(forbidden(text)));
        }
        let mut response = crate::frontend::gateway::empty_response(Status::NoContent);
        let allowed = response.headers_mut();
        allowed.insert(header::ACCESS_CONTROL_ALLOW_METHODS, METHODS);
        allowed.insert(header::ACCESS_CONTROL_MAX_AGE, 600.into());
        if let Some(Ok(asked)) = headers.cors_request_headers.map(HeaderValue::from_str) {
            allowed.insert(header::ACCESS_CONTROL_ALLOW_HEADERS, asked);
        }
        Some(Ok(response))
    }

    /// Lets a page of an allowed origin read the reply.
    pub(crate) fn share(&self, headers: &RequestHeaders<'_>, reply: &mut HeaderMap) {
        let origin = headers.origin.filter(|origin| self.allows(origin));
        if let Some(Ok(origin)) = origin.map(HeaderValue::from_str) {
            reply.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin);
            reply.insert(header::ACCESS_CONTROL_EXPOSE_HEADERS, HeaderValue::from_static("*"));
            reply.insert(header::VARY, HeaderValue::from_static("origin"));
        }
    }

    fn allows(&self, origin: &str) -> bool {
        self.origins.iter().any(|allowed| allowed == "*" || allowed.eq_ignore_ascii_case(origin))
    }
}

fn forbidden(text: String) -> Error {
    Error::new(Status::Forbidden, text).bare()
}
