//! A connection in Direct mode. Its requests run side by side, and are answered as they finish.

use std::io::{self, ErrorKind};
use std::sync::Arc;

use bytes::BytesMut;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::timeout;

use super::STALL_TIMEOUT;
use crate::codec::rntbd::{Decoder, Request};
use crate::router::Service;
use crate::runtime::faults::DropConnection;

/// Further requests are left unread. SDKs open another connection at 30.
const IN_FLIGHT_MAX: usize = 64;
const READ_BYTES: usize = 16 * 1024;

pub(super) async fn serve<S: AsyncRead + AsyncWrite + Unpin>(
    stream: S,
    service: Arc<Service>,
    mut stopping: watch::Receiver<()>,
) -> io::Result<()> {
    let mut frames = Frames::new(stream);
    let Some(first) = frames.receive().await? else { return Ok(()) };
    let (context, greeting) = crate::frontend::direct::greet(&first.head);
    frames.send(&greeting).await?;

    let mut in_flight = JoinSet::<Result<Vec<u8>, DropConnection>>::new();
    let mut is_reading = true;
    while is_reading || !in_flight.is_empty() {
        tokio::select! {
            biased;
            Some(reply) = in_flight.join_next() => {
                frames.send(&reply?.map_err(io::Error::other)?).await?;
            }
            _ = stopping.changed(), if is_reading => is_reading = false,
            request = frames.receive(), if is_reading && in_flight.len() < IN_FLIGHT_MAX => {
                let Some(request) = request? else {
                    is_reading = false;
                    continue;
                };
                in_flight.spawn(crate::frontend::direct::answer(Arc::clone(&service), context.clone(), request));
            }
        }
    }
    frames.stream.shutdown().await
}

struct Frames<S> {
    stream: S,
    input: BytesMut,
    decoder: Decoder,
}

impl<S: AsyncRead + AsyncWrite + Unpin> Frames<S> {
    fn new(stream: S) -> Self {
        Self { stream, input: BytesMut::new(), decoder: Decoder::default() }
    }

    /// `None` once the client has closed its half. Loses nothing if it is cancelled.
    async fn receive(&mut self) -> io::Result<Option<Request>> {
        loop {
            let decoded = self.decoder.decode(&mut self.input).map_err(io::Error::other)?;
            if decoded.is_some() {
                return Ok(decoded);
            }
            // Clients take the closing of an idle connection for a failure, so that has no timeout.
            let is_idle = self.input.is_empty() && !self.decoder.is_in_request();
            if is_idle {
                // Lets go of the room that a large request needed.
                self.input = BytesMut::new();
            }
            self.input.reserve(READ_BYTES);
            let read = self.stream.read_buf(&mut self.input);
            match if is_idle { read.await } else { timeout(STALL_TIMEOUT, read).await? }? {
                0 if is_idle => return Ok(None),
                0 => return Err(ErrorKind::UnexpectedEof.into()),
                _ => {}
            }
        }
    }

    async fn send(&mut self, frame: &[u8]) -> io::Result<()> {
        self.stream.write_all(frame).await?;
        self.stream.flush().await
    }
}

#[cfg(test)]
mod tests {
    use tokio::io::duplex;

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn only_a_frame_that_has_begun_can_time_out() {
        let (mut client, server) = duplex(64);
        let mut frames = Frames::new(server);
        assert!(timeout(100 * STALL_TIMEOUT, frames.receive()).await.is_err());
        client.write_all(&[53, 0, 0, 0]).await.unwrap();
        assert_eq!(frames.receive().await.unwrap_err().kind(), ErrorKind::TimedOut);
    }
}
