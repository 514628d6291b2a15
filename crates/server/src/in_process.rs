//! The server without its sockets. The fuzzers reach every decoder through this.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;

use bytes::{Buf, Bytes};
use http::{Request, Response};

use crate::codec::rntbd;
use crate::config::Config;
use crate::frontend::direct::Session;
use crate::protocol::{Arrival, BodyError, Scheme};
use crate::router::Router;
use crate::runtime::Control;

/// Answers whole requests as [`serve`](crate::serve) would. It has no certificate, and does no
/// background work.
pub struct InProcess(Router);

impl InProcess {
    pub fn new(control: Control, config: Config) -> Self {
        Self(Router::new(control, config, SocketAddr::from((Ipv4Addr::LOCALHOST, 0)), ""))
    }

    /// The response is an empty 200 if a fault rule drops the connection.
    pub async fn answer(&self, request: Request<Bytes>) -> Response<Bytes> {
        let (head, body) = request.into_parts();
        let (arrival, client) = (Arrival { port: 0, region: None }, self.0.new_client());
        self.0.answer(Scheme::Http, arrival, head, Ok(body), &client).await.unwrap_or_default()
    }

    /// Returns the reply's frame, on a connection that began with `opening`, or `None` if a fault
    /// rule drops the connection.
    pub async fn answer_direct(
        &self,
        opening: &rntbd::Head,
        request: rntbd::Request,
    ) -> Option<Vec<u8>> {
        let (session, _) =
            Session::open(Arc::clone(&self.0.pipeline), self.0.new_client(), None, opening);
        let body = request.body.ok_or(BodyError::TooLarge);
        let mut frame = session.answer(&request.head, body).await.ok()?.into_bytes();
        Some(frame.copy_to_bytes(frame.remaining()).into())
    }
}
