//! Serves one connection, in whichever protocol its client speaks.

use std::io;
use std::pin::{Pin, pin};
use std::sync::Arc;

use http_body_util::Full;
use hyper::body::Incoming;
use hyper::server::conn::{http1, http2};
use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio::sync::watch;
use tokio::time::timeout;

use super::repoll::repolling;
use super::stream::ClientStream;
use super::{HEAD_BYTES_MAX, IDLE_TIMEOUT, Identity, STALL_TIMEOUT, STREAMS_MAX, body, direct};
use crate::frontend::direct::is_opening;
use crate::protocol::{Arrival, DropConnection, Scheme};
use crate::router::Router;
use crate::runtime::Client;

/// The first byte of a TLS handshake record.
const TLS_HANDSHAKE: u8 = 0x16;

/// What each connection needs.
#[derive(Clone)]
pub(super) struct Connection {
    pub(super) router: Arc<Router>,
    pub(super) identity: Identity,
    pub(super) stopping: watch::Receiver<()>,
    pub(super) arrival: Arrival,
}

impl Connection {
    pub(super) async fn serve(mut self, socket: TcpStream) -> io::Result<()> {
        socket.set_nodelay(true)?;
        let mut first = [0];
        self.promptly(socket.peek(&mut first)).await?;
        if first == [TLS_HANDSHAKE] {
            let acceptor = self.identity.acceptor();
            // The future is boxed, so that plain connections do not carry the room for a TLS session.
            let secure = async move {
                let stream = self.promptly(acceptor.accept(socket)).await?;
                self.serve_stream(stream, Scheme::Https).await
            };
            Box::pin(secure).await
        } else {
            self.serve_stream(socket, Scheme::Http).await
        }
    }

    /// Picks the protocol by the first bytes that follow any TLS handshake.
    async fn serve_stream<S>(mut self, stream: S, scheme: Scheme) -> io::Result<()>
    where
        S: AsyncRead + AsyncWrite + Unpin + Send + 'static,
    {
        let stream = self.promptly(ClientStream::open(stream)).await?;
        let client = self.router.new_client();
        let serving = async {
            if is_opening(stream.opening()) {
                let pipeline = Arc::clone(&self.router.pipeline);
                direct::serve(stream, pipeline, client.clone(), self.arrival.region, self.stopping)
                    .await
            } else {
                self.serve_http(stream, scheme, client.clone()).await
            }
        };
        tokio::select! {
            biased;
            () = client.evicted() => Err(io::Error::other("its memory was needed for other clients")),
            outcome = serving => outcome,
        }
    }

    async fn serve_http<S>(
        self,
        stream: ClientStream<S>,
        scheme: Scheme,
        client: Client,
    ) -> io::Result<()>
    where
        S: AsyncRead + AsyncWrite + Unpin + Send + 'static,
    {
        let (shared, arrival) = (Arc::new((Arc::clone(&self.router), client)), self.arrival);
        let handler = service_fn(move |request: http::Request<Incoming>| {
            let shared = Arc::clone(&shared);
            async move {
                let ((router, client), (head, body)) = (&*shared, request.into_parts());
                let body = body::read(&head, body, client).await;
                // On an error hyper closes an HTTP/1.1 connection, and resets an HTTP/2 stream.
                let response = router.answer(scheme, arrival, head, body, client).await?;
                Ok::<_, DropConnection>(response.map(Full::new))
            }
        });

        if stream.is_http2() {
            let connection = http2::Builder::new(TokioExecutor::new())
                .timer(TokioTimer::new())
                .keep_alive_interval(IDLE_TIMEOUT)
                .keep_alive_timeout(STALL_TIMEOUT)
                .max_concurrent_streams(STREAMS_MAX)
                // By default, a client that cancels more than 20 at once loses its connection.
                .max_pending_accept_reset_streams(STREAMS_MAX as usize)
                .max_header_list_size(HEAD_BYTES_MAX)
                .serve_connection(TokioIo::new(stream), handler);
            self.drive(connection, http2::Connection::graceful_shutdown).await
        } else {
            let connection = http1::Builder::new()
                .timer(TokioTimer::new())
                // A client may close its half once it has sent its request, as `nc` does.
                .half_close(true)
                .header_read_timeout(IDLE_TIMEOUT)
                .max_header_size(HEAD_BYTES_MAX as usize)
                .max_buf_size(HEAD_BYTES_MAX as usize)
                .serve_connection(TokioIo::new(stream), handler);
            self.drive(connection, http1::Connection::graceful_shutdown).await
        }
    }

    /// Runs a step before the first request, so that it holds up neither a slot for long nor a shutdown.
    async fn promptly<T>(&mut self, step: impl Future<Output = io::Result<T>>) -> io::Result<T> {
        tokio::select! {
            outcome = timeout(STALL_TIMEOUT, step) => outcome?,
            _ = self.stopping.changed() => Err(io::Error::other("the server is stopping")),
        }
    }

    async fn drive<C>(mut self, connection: C, wind_down: fn(Pin<&mut C>)) -> io::Result<()>
    where
        C: Future<Output = hyper::Result<()>>,
    {
        let mut connection = pin!(connection);
        tokio::select! {
            biased;
            outcome = repolling(connection.as_mut()) => return outcome.map_err(io::Error::other),
            _ = self.stopping.changed() => wind_down(connection.as_mut()),
        }
        connection.await.map_err(io::Error::other)
    }
}
