//! Picks the front end for a whole HTTP request, and adds what every reply has.
//!
//! | Path | Front end | Credential |
//! |---|---|---|
//! | `/_explorer/...` | `explorer` | None |
//! | `/_cosmolite/...` | `control` | The account key as a bearer token, except for `health` |
//! | `/subscriptions/...`, `/tenants`, `/providers/...` | `resource_manager` | A token from `identity`, or the account key |
//! | `/metadata/endpoints`, `/TENANT/...`, `/msi/token` | `identity` | For a token, a secret |
//! | What scripts poll, if enabled | `probes` | None |
//! | Any other | `gateway` | A signature or a token, which the pipeline checks |

use std::fmt;
use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;

use bytes::Bytes;
use cosmolite_engine::Result;
use http::header::{AUTHORIZATION, HOST};
use http::request::Parts;
use http::uri::Authority;
use http::{HeaderMap, HeaderName, Response};

use crate::auth::browser::BrowserPolicy;
use crate::config::{Config, RegionEndpoints};
use crate::frontend::explorer::{self, Explorer};
use crate::frontend::{control, gateway, identity, probes, resource_manager};
use crate::protocol::headers::reply::{ACTIVITY_ID, REQUEST_CHARGE};
use crate::protocol::response::{plain_refusal, stamp};
use crate::protocol::{
    ActivityId, Arrival, BaseUrl, BodyError, DropConnection, Endpoint, Origin, Scheme, Viewpoint,
};
use crate::repeats::{IDEMPOTENCY_KEY, Repeats};
use crate::runtime::{Client, Control, Pipeline, Trace, contain_panic};

pub(crate) struct Router {
    /// Direct mode has no paths to route by, so it calls this itself.
    pub(crate) pipeline: Arc<Pipeline>,
    control: Control,
    explorer: Explorer,
    browser: BrowserPolicy,
    repeats: Repeats,
    gateway_endpoint: Option<Endpoint>,
    answers_probes: bool,
    region_endpoints: RegionEndpoints,
    /// This stands in for the `Host` header that an HTTP/1.0 client may leave out.
    own_authority: String,
}

impl Router {
    pub(crate) fn new(
        control: Control,
        config: Config,
        address: SocketAddr,
        certificate_pem: &str,
    ) -> Self {
        control.runtime.endpoints.configure(&config);
        let Config {
            credentials,
            gateway_endpoint,
            cors_origins,
            host_names,
            answers_probes,
            region_endpoints,
            region_urls,
        } = config;
        let advertised = region_urls.iter().map(|(_, url)| url).chain(&gateway_endpoint);
        let advertised = advertised.map(Endpoint::host);
        let host_names = host_names.iter().map(String::as_str).chain(advertised);
        Self {
            pipeline: Arc::new(Pipeline { runtime: Arc::clone(&control.runtime), credentials }),
            control,
            explorer: Explorer::new(certificate_pem),
            browser: BrowserPolicy::new(address, host_names, cors_origins),
            repeats: Repeats::default(),
            gateway_endpoint,
            answers_probes,
            region_endpoints,
            own_authority: address.to_string(),
        }
    }

    /// Each connection is one client of the server's memory.
    pub(crate) fn new_client(&self) -> Client {
        Client::new(&self.control.runtime.memory)
    }

    pub(crate) async fn answer(
        &self,
        scheme: Scheme,
        arrival: Arrival,
        head: Parts,
        body: Result<Bytes, BodyError>,
        client: &Client,
    ) -> Result<Response<Bytes>, DropConnection> {
        let trace = Trace::start(ActivityId::new(text(&head.headers, ACTIVITY_ID.name)));
        let outcome =
            contain_panic(pin!(self.dispatch(scheme, arrival, &head, body, client, &trace))).await;
        let mut response = outcome.unwrap_or_else(|error| Ok(plain_refusal(&error)))?;
        stamp(&mut response, trace.activity_id);
        self.browser.share(&head.headers, response.headers_mut());

        let request = format_args!("{} {}", head.method, head.uri.path());
        let charge = || text(response.headers(), REQUEST_CHARGE.name).unwrap_or_default();
        trace.finish(request, response.status().as_u16(), fmt::from_fn(|f| f.write_str(charge())));
        Ok(response)
    }

    /// The outer error is one of Cosmolite's own. The gateway words the service's errors itself.
    async fn dispatch(
        &self,
        scheme: Scheme,
        arrival: Arrival,
        head: &Parts,
        body: Result<Bytes, BodyError>,
        client: &Client,
        trace: &Trace<'_>,
    ) -> Result<Result<Response<Bytes>, DropConnection>> {
        let authority = head.uri.authority().map(Authority::as_str);
        let authority = authority.or_else(|| text(&head.headers, HOST));
        let authority = authority.unwrap_or(&self.own_authority);
        self.browser.check_host(&head.headers, authority)?;
        if let Some(response) = self.browser.preflight(&head.method, &head.headers) {
            return response.map(Ok);
        }

        let viewpoint = Viewpoint { dialled: BaseUrl { scheme, authority }, port: arrival.port };
        if !head.uri.path().starts_with("/dbs") {
            // The future is boxed, so that other requests do not carry the room for it.
            let beside = Box::pin(self.beside_gateway(head, &body, viewpoint, client));
            if let Some(response) = beside.await? {
                return Ok(Ok(response));
            }
        }

        let runtime = &*self.control.runtime;
        let region = match self.region_endpoints {
            RegionEndpoints::Ports => arrival.region,
            RegionEndpoints::Names => runtime.endpoints.region_named(authority),
        };
        let regional_url = region.and_then(|region| runtime.endpoints.own_url(region, viewpoint));
        let advertised = regional_url.as_ref().or(self.gateway_endpoint.as_ref());
        let base_url = advertised.map_or(viewpoint.dialled, Endpoint::as_base);
        let origin = Origin { region, viewpoint, base_url };
        let key = head.headers.get(IDEMPOTENCY_KEY);
        if let Some(earlier) = key.and_then(|key| self.repeats.outcome_of(key)) {
            return Ok(earlier);
        }
        let outcome = gateway::answer(&self.pipeline, head, body, &origin, client, trace).await;
        if let Some(key) = key {
            self.repeats.note(key, &outcome);
        }
        Ok(outcome)
    }

    /// Answers a request that is not for the service's own REST API.
    async fn beside_gateway(
        &self,
        head: &Parts,
        body: &Result<Bytes, BodyError>,
        viewpoint: Viewpoint<'_>,
        client: &Client,
    ) -> Result<Option<Response<Bytes>>> {
        let (path, credentials, body) = (head.uri.path(), &self.pipeline.credentials, body.clone());
        Ok(Some(if let Some(name) = explorer::route(path) {
            self.explorer.answer(&head.method, name)?
        } else if let Some(route) = control::route(path) {
            let body = body?;
            if !control::is_open(route) {
                credentials.check_bearer(text(&head.headers, AUTHORIZATION))?;
            }
            control::answer(&self.control, credentials, route, head, body, viewpoint, client)
                .await?
        } else if let Some(route) = identity::route(path) {
            identity::answer(&route, head, &body?, credentials, viewpoint.dialled)
        } else if resource_manager::serves(path) {
            resource_manager::answer(&self.control, credentials, head, body, viewpoint, client)
                .await
        } else {
            let document = || self.control.runtime.account_document(viewpoint, None);
            return Ok(self.answers_probes.then(|| probes::answer(head, document)).flatten());
        }))
    }
}

/// An empty header counts as absent. One that is not UTF-8 does not, and matches no name or key.
fn text(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    let value = headers.get(name).filter(|value| !value.is_empty())?;
    Some(str::from_utf8(value.as_bytes()).unwrap_or("\u{fffd}"))
}
