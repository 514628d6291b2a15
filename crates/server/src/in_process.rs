//! The server without its sockets. The fuzzers reach every decoder through this.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;

use bytes::Bytes;
use http::{Request, Response};

use crate::codec::rntbd;
use crate::frontend::explorer::Explorer;
use crate::router::Service;
use crate::transport::Scheme;
use crate::{Config, Control};

/// Answers whole requests as [`serve`](crate::serve) would. It has no certificate, and no purge.
pub struct InProcess(Arc<Service>);

impl InProcess {
    pub fn new(control: Control, config: Config) -> Self {
        let (executor, address) =
            (Arc::clone(&control.executor), SocketAddr::from((Ipv4Addr::LOCALHOST, 0)));
        Self(Arc::new(Service::new(executor, control, Explorer::new(""), config, address)))
    }

    pub async fn answer(&self, request: Request<Bytes>) -> Response<Bytes> {
        let (head, body) = request.into_parts();
        self.0.answer(Scheme::Http, head, Ok(body)).await
    }

    /// The reply's frame, on a connection that began with `opening`. `None` if a fault rule drops
    /// the connection.
    pub async fn answer_direct(
        &self,
        opening: &rntbd::Head,
        request: rntbd::Request,
    ) -> Option<Vec<u8>> {
        let (context, _) = crate::frontend::direct::greet(opening);
        crate::frontend::direct::answer(Arc::clone(&self.0), context, request).await.ok()
    }
}
