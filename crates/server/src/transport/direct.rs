//! A connection in Direct mode. Its requests run side by side, and are answered as they finish.

use std::io::{self, ErrorKind};
use std::mem;
use std::sync::Arc;

use bytes::{Bytes, BytesMut};
use cosmolite_engine::RegionId;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::timeout;

use super::STALL_TIMEOUT;
use crate::codec::rntbd::{Decoder, Head, Request};
use crate::frontend::direct::{Frame, Session};
use crate::protocol::{BodyError, DropConnection};
use crate::runtime::{Client, Lease, Pipeline};

/// Further requests are left unread. SDKs open another connection at 30.
const IN_FLIGHT_MAX: usize = 64;
const READ_BYTES: usize = 16 * 1024;

pub(super) async fn serve<S: AsyncRead + AsyncWrite + Unpin>(
    stream: S,
    pipeline: Arc<Pipeline>,
    client: Client,
    region: Option<RegionId>,
    mut stopping: watch::Receiver<()>,
) -> io::Result<()> {
    let mut frames = Frames::new(stream, client.clone());
    let Some((first, _)) = frames.receive().await? else { return Ok(()) };
    let (session, greeting) = Session::open(pipeline, client, region, &first);
    frames.send(greeting).await?;

    let session = Arc::new(session);
    let mut in_flight = JoinSet::<Result<Frame, DropConnection>>::new();
    let mut is_reading = true;
    while is_reading || !in_flight.is_empty() {
        tokio::select! {
            biased;
            Some(reply) = in_flight.join_next() => {
                frames.send(reply?.map_err(io::Error::other)?).await?;
            }
            _ = stopping.changed(), if is_reading => is_reading = false,
            request = frames.receive(), if is_reading && in_flight.len() < IN_FLIGHT_MAX => {
                let Some((head, body)) = request? else {
                    is_reading = false;
                    continue;
                };
                let session = Arc::clone(&session);
                in_flight.spawn(async move { session.answer(&head, body).await });
            }
        }
    }
    frames.stream.shutdown().await
}

struct Frames<S> {
    stream: S,
    input: BytesMut,
    decoder: Decoder,
    client: Client,
    /// This counts the part of a body that has arrived.
    lease: Lease,
    /// The decoder is dropping a body because there was no room for it.
    lacks_room: bool,
}

impl<S: AsyncRead + AsyncWrite + Unpin> Frames<S> {
    fn new(stream: S, client: Client) -> Self {
        let (input, decoder, lease) = (BytesMut::new(), Decoder::default(), client.lease());
        Self { stream, input, decoder, client, lease, lacks_room: false }
    }

    /// Returns `None` once the client has closed its half. It loses nothing if it is cancelled.
    async fn receive(&mut self) -> io::Result<Option<(Head, Result<Bytes, BodyError>)>> {
        loop {
            let decoded = self.decoder.decode(&mut self.input).map_err(io::Error::other)?;
            if let Some(Request { head, body }) = decoded {
                return Ok(Some((head, self.hand_over(body))));
            }
            if self.decoder.is_in_body() && !self.lease.grow_to(self.input.len()) {
                self.decoder.drop_body(&self.input);
                (self.lease, self.lacks_room) = (self.client.lease(), true);
                continue;
            }
            // Clients take the closing of an idle connection for a failure, so that has no timeout.
            let is_idle = self.input.is_empty() && !self.decoder.is_in_request();
            if self.input.is_empty() {
                // The old buffer may have grown for a large request.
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

    /// Moves the lease to a body that is complete, and starts afresh for the next one.
    fn hand_over(&mut self, body: Option<Bytes>) -> Result<Bytes, BodyError> {
        let lease = mem::replace(&mut self.lease, self.client.lease());
        let lacks_room = mem::take(&mut self.lacks_room);
        let body = body.ok_or(if lacks_room { BodyError::NoRoom } else { BodyError::TooLarge })?;
        if body.len() > READ_BYTES {
            // What follows the body shares its buffer, and would keep that alive uncounted.
            self.input = BytesMut::from(&self.input[..]);
        }
        lease.complete(body).ok_or(BodyError::NoRoom)
    }

    async fn send(&mut self, frame: Frame) -> io::Result<()> {
        self.stream.write_all_buf(&mut frame.into_bytes()).await?;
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
        let mut frames = Frames::new(server, Client::new(&Arc::default()));
        assert!(timeout(100 * STALL_TIMEOUT, frames.receive()).await.is_err());
        client.write_all(&[53, 0, 0, 0]).await.unwrap();
        assert_eq!(frames.receive().await.unwrap_err().kind(), ErrorKind::TimedOut);
    }
}
