//! The way of one request, from whole request to reply.

use std::fmt::Display;
use std::net::SocketAddr;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::time::Instant;

use bytes::Bytes;
use cosmolite_engine::{Error, Result, Status};
use http::request::Parts;
use http::uri::Authority;
use http::{Method, Response};
use tracing::Level;

use crate::auth::browser::BrowserPolicy;
use crate::config::BaseUrl;
use crate::frontend::control::Control;
use crate::frontend::explorer::Explorer;
use crate::frontend::gateway::{AddressRequest, ResponseBuilder};
use crate::frontend::{control, explorer, probes};
use crate::protocol::activity::ActivityId;
use crate::protocol::{Call, RequestHeaders, ResourcePath, Route};
use crate::runtime::executor::Executor;
use crate::runtime::faults::DropConnection;
use crate::runtime::work::contain_panic;
use crate::transport::{BodyError, Scheme};
use crate::{Config, Endpoint, auth, protocol};

pub(crate) struct Service {
    executor: Arc<Executor>,
    control: Control,
    explorer: Explorer,
    config: Config,
    browser: BrowserPolicy,
    /// Stands in for the `Host` header that an HTTP/1.0 client may leave out.
    own_authority: String,
}

impl Service {
    pub(crate) fn new(
        executor: Arc<Executor>,
        control: Control,
        explorer: Explorer,
        config: Config,
        address: SocketAddr,
    ) -> Self {
        let browser = BrowserPolicy::new(&config, address);
        Self { executor, control, explorer, config, browser, own_authority: address.to_string() }
    }

    pub(crate) async fn answer(
        &self,
        scheme: Scheme,
        head: Parts,
        body: Result<Bytes, BodyError>,
    ) -> Response<Bytes> {
        let headers = RequestHeaders::read(&head.headers);
        let activity_id = ActivityId::new(headers.activity_id);
        let work = pin!(self.dispatch(scheme, &head, &headers, body, activity_id));
        let mut response = conclude(&head.method, head.uri.path(), activity_id, work).await;
        self.browser.share(&headers, response.headers_mut());
        response
    }

    pub(crate) async fn answer_direct(&self, call: &Call<'_>) -> Response<Bytes> {
        conclude(call.method, &call.path, call.activity_id, pin!(self.call(call))).await
    }

    /// For a request that does not say where it was sent.
    pub(crate) fn own_url(&self) -> BaseUrl<'_> {
        BaseUrl { scheme: Scheme::Https, authority: &self.own_authority }
    }

    async fn dispatch(
        &self,
        scheme: Scheme,
        head: &Parts,
        headers: &RequestHeaders<'_>,
        body: Result<Bytes, BodyError>,
        activity_id: ActivityId<'_>,
    ) -> Result<Response<Bytes>> {
        let authority = head.uri.authority().map(Authority::as_str).or(headers.host);
        let authority = authority.unwrap_or(&self.own_authority);
        self.browser.check_host(headers, authority)?;
        if let Some(answer) = self.browser.preflight(&head.method, headers) {
            return answer;
        }

        let (method, path, body) = (&head.method, head.uri.path(), body?);
        if let Some(name) = explorer::route(path) {
            return self.explorer.answer(method, name);
        }
        if let Some(route) = control::route(path) {
            if !control::is_open(route) {
                self.config.credentials.check_bearer(headers.authorization)?;
            }
            let query = head.uri.query().unwrap_or_default();
            // Boxed, so that other requests do not carry the room for it.
            return Box::pin(self.control.answer(method, route, query, body)).await;
        }

        let advertised = self.config.gateway_endpoint.as_ref().map(Endpoint::as_base);
        let base_url = advertised.unwrap_or(BaseUrl { scheme, authority });
        if self.config.answers_probes
            && let Some(answer) = probes::answer(head, self.control.account(), base_url)
        {
            return Ok(answer);
        }
        let call =
            |path| Call { method, path, headers, body, base_url, activity_id, direct: false };
        match AddressRequest::parse(path, head.uri.query().unwrap_or_default()) {
            Some(request) => self.resolve(&request, &call(request.target()?)),
            None => self.call(&call(ResourcePath::parse(path)?)).await,
        }
    }

    fn resolve(&self, request: &AddressRequest, call: &Call<'_>) -> Result<Response<Bytes>> {
        let principal = self.config.credentials.authenticate(call, auth::real_time())?;
        if call.method != Method::GET {
            return Err(Error::method_not_allowed());
        }
        Ok(crate::frontend::gateway::json_response(&request.answer(
            &self.executor.account,
            principal,
            call.base_url,
        )?))
    }

    /// The steps that do not depend on the transport.
    async fn call(&self, call: &Call<'_>) -> Result<Response<Bytes>> {
        let credentials = &self.config.credentials;
        let route = call.path.route()?;
        let principal = credentials.authenticate(call, auth::real_time())?;
        if route == Route::Account && call.method == Method::GET {
            let document = crate::frontend::gateway::account_document(
                self.executor.account.config(),
                call.base_url,
            );
            return Ok(crate::frontend::gateway::json_response(&document));
        }
        // A barrier waits for replicas to catch up, and there is only one.
        if call.direct && call.method == Method::HEAD {
            return Ok(crate::frontend::gateway::empty_response(Status::NoContent));
        }
        let request = Box::new(protocol::decode(call, route, principal, &credentials.key)?);
        let Some(reply) = self.executor.execute(request).await else {
            let mut unsent = Response::default();
            unsent.extensions_mut().insert(DropConnection);
            return Ok(unsent);
        };
        Ok(crate::frontend::gateway::encode(call, reply))
    }
}

/// Turns whatever becomes of `work` into a reply, and logs it.
async fn conclude(
    method: &Method,
    path: impl Display,
    activity_id: ActivityId<'_>,
    work: Pin<&mut impl Future<Output = Result<Response<Bytes>>>>,
) -> Response<Bytes> {
    let started = tracing::enabled!(Level::INFO).then(Instant::now);
    let answer = contain_panic(work).await;
    let mut response =
        answer.unwrap_or_else(|error| ResponseBuilder::new().refuse(&error, activity_id));
    crate::frontend::gateway::stamp(&mut response, activity_id);
    if let Some(started) = started {
        let (status, charge) =
            (response.status().as_u16(), crate::frontend::gateway::charge_of(&response));
        let took = started.elapsed();
        tracing::info!("{method} {path} {status} {charge} RU {took:.1?} {activity_id}");
    }
    response
}
