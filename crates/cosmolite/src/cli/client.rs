//! Calls a running emulator. It uses plain HTTP, which every emulator serves beside HTTPS, so that
//! a subcommand needs no certificate.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::time::Duration;

use anyhow::{Context, Error, Result, anyhow, bail};
use bytes::Bytes;
use cosmolite::AccountKey;
use cosmolite_engine::Declaration;
use http::header::{AUTHORIZATION, CONTENT_TYPE, HOST};
use http::{HeaderValue, Method, Request, Response, StatusCode, request};
use http_body_util::Full;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::net::TcpStream;
use tokio::time::timeout;

use super::flags::{DEFAULT_PORT, Target};
use super::rest;

/// Long enough for a clock advance that purges millions of items.
const REPLY_TIMEOUT: Duration = Duration::from_secs(120);

/// The emulator's answer to a request that it would not carry out.
#[derive(Debug, thiserror::Error)]
#[error("{text}")]
struct Refusal {
    status: StatusCode,
    text: String,
}

pub(super) struct Client {
    address: SocketAddr,
    key: AccountKey,
}

impl Client {
    pub(super) fn new(target: Target) -> Self {
        // A server's `COSMOLITE_HOST` may mean every interface, which cannot be dialled everywhere.
        let ip = match target.host.0 {
            None | Some(IpAddr::V4(Ipv4Addr::UNSPECIFIED)) => Ipv4Addr::LOCALHOST.into(),
            Some(IpAddr::V6(Ipv6Addr::UNSPECIFIED)) => Ipv6Addr::LOCALHOST.into(),
            Some(ip) => ip,
        };
        Self {
            address: (ip, target.port.unwrap_or(DEFAULT_PORT)).into(),
            key: target.key.unwrap_or_default(),
        }
    }

    /// The host and the port, by the name that the certificate has.
    pub(super) fn authority(&self) -> String {
        match self.address.ip() == Ipv4Addr::LOCALHOST {
            true => format!("localhost:{}", self.address.port()),
            false => self.address.to_string(),
        }
    }

    pub(super) fn key(&self) -> &AccountKey {
        &self.key
    }

    /// Calls a route under `/_cosmolite/`.
    pub(super) async fn control<T: DeserializeOwned>(
        &self,
        method: Method,
        route: &str,
        body: Option<Value>,
    ) -> Result<T> {
        self.send(self.with_key(method, route), body).await
    }

    /// Every resource but the items.
    pub(super) async fn declarations(&self) -> Result<Vec<Declaration>> {
        #[derive(Deserialize)]
        struct Reply {
            declarations: Vec<Declaration>,
        }
        Ok(self.control::<Reply>(Method::GET, "declarations", None).await?.declarations)
    }

    /// Posts JSON Lines to a route under `/_cosmolite/`.
    pub(super) async fn control_lines<T: DeserializeOwned>(
        &self,
        route: &str,
        lines: String,
    ) -> Result<T> {
        self.send_text(self.with_key(Method::POST, route), lines).await
    }

    fn with_key(&self, method: Method, route: &str) -> request::Builder {
        Request::builder()
            .method(method)
            .uri(format!("/_cosmolite/{route}"))
            .header(AUTHORIZATION, format!("Bearer {}", self.key.as_str()))
    }

    /// Starts a signed request of the service's REST API, which works while keys are turned off too.
    pub(super) fn signed(&self, method: Method, path: &[&str]) -> Result<request::Builder> {
        let request = rest::signed(&self.key, method, &format!("/{}", route(path)))?;
        Ok(request.header("x-cosmolite-operator", "true"))
    }

    pub(super) async fn send<T: DeserializeOwned>(
        &self,
        request: request::Builder,
        body: Option<Value>,
    ) -> Result<T> {
        self.send_text(request, body.map(|json| json.to_string()).unwrap_or_default()).await
    }

    async fn send_text<T: DeserializeOwned>(
        &self,
        request: request::Builder,
        body: String,
    ) -> Result<T> {
        let reply = self.accept(self.fetch(request, body).await?)?;
        serde_json::from_slice(reply.body()).with_context(|| self.not_cosmolite())
    }

    /// Returns the reply, whatever its status.
    pub(super) async fn fetch(
        &self,
        request: request::Builder,
        body: String,
    ) -> Result<Response<Bytes>> {
        let address = self.address;
        let mut request = request.header(HOST, address.to_string()).body(Full::from(body))?;
        let json = HeaderValue::from_static("application/json");
        request.headers_mut().entry(CONTENT_TYPE).or_insert(json);
        let exchange = timeout(REPLY_TIMEOUT, self.exchange(request)).await;
        exchange.unwrap_or_else(|late| Err(late.into())).map_err(|cause| {
            anyhow!(
                "no emulator answers at {address} ({cause}); start one with 'cosmolite', or name \
                 its port with --port"
            )
        })
    }

    /// Turns a reply that is no success into an error.
    pub(super) fn accept(&self, reply: Response<Bytes>) -> Result<Response<Bytes>> {
        match reply.status() {
            status if status.is_success() => Ok(reply),
            status @ StatusCode::UNAUTHORIZED => {
                let address = self.address;
                let text = format!("the emulator at {address} has another key; pass it with --key");
                bail!(Refusal { status, text })
            }
            status => {
                let text = refusal_text(reply.body()).with_context(|| self.not_cosmolite())?;
                bail!(Refusal { status, text })
            }
        }
    }

    /// The status of the reply that caused the error, if one did.
    pub(super) fn status_of(error: &Error) -> Option<StatusCode> {
        error.downcast_ref().map(|refusal: &Refusal| refusal.status)
    }

    /// Rewords a 404, since the service's text does not say what is missing.
    pub(super) fn when_absent(error: Error, text: impl FnOnce() -> String) -> Error {
        if Self::status_of(&error) == Some(StatusCode::NOT_FOUND) { anyhow!(text()) } else { error }
    }

    fn not_cosmolite(&self) -> String {
        format!("what answers at {} is not Cosmolite; check --port", self.address)
    }

    async fn exchange(&self, request: Request<Full<Bytes>>) -> Result<Response<Bytes>> {
        rest::exchange(TcpStream::connect(self.address).await?, request).await
    }
}

/// Segments escaped and joined by slashes.
pub(super) fn route(segments: &[&str]) -> String {
    let escaped =
        segments.iter().map(|segment| utf8_percent_encode(segment, NON_ALPHANUMERIC).to_string());
    escaped.collect::<Vec<_>>().join("/")
}

/// The sentence inside an error body, without the wrapping that the service puts around it.
fn refusal_text(body: &[u8]) -> Option<String> {
    let body: Value = serde_json::from_slice(body).ok()?;
    let message = body["message"].as_str()?.lines().next()?;
    let wrapped = message.strip_prefix("Message: ").and_then(|json| json.parse::<Value>().ok());
    Some(wrapped.as_ref().and_then(|it| it["Errors"][0].as_str()).unwrap_or(message).to_owned())
}
