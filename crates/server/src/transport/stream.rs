//! The byte stream of one connection.

use std::io::{self, ErrorKind, IoSlice};
use std::pin::Pin;
use std::task::{Context, Poll};

use smallvec::SmallVec;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, ReadBuf};
use tokio::time::{Sleep, sleep};

use super::STALL_TIMEOUT;

/// This many bytes tell the protocols apart, and are fewer than any request has.
const OPENING_BYTES: usize = 8;
/// Up to this size, copying a head and a body together costs less than a vectored write.
const JOINED_BYTES_MAX: usize = 4096;
const HTTP2_PREFACE: &[u8] = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n";

/// A client's byte stream. Its opening can be looked at and is then read again, and a write fails
/// once the client has stopped reading for too long, which hyper does not check.
pub(super) struct ClientStream<S> {
    inner: S,
    opening: Vec<u8>,
    replayed: usize,
    stalled: Option<Pin<Box<Sleep>>>,
}

impl<S: AsyncRead + Unpin> ClientStream<S> {
    pub(super) async fn open(mut inner: S) -> io::Result<Self> {
        let mut opening = vec![0; OPENING_BYTES];
        inner.read_exact(&mut opening).await?;
        // hyper would wait for the rest of the preface without a time limit.
        if HTTP2_PREFACE.starts_with(&opening) {
            opening.resize(HTTP2_PREFACE.len(), 0);
            inner.read_exact(&mut opening[OPENING_BYTES..]).await?;
        }
        Ok(Self { inner, opening, replayed: 0, stalled: None })
    }

    pub(super) fn opening(&self) -> &[u8] {
        &self.opening
    }

    pub(super) fn is_http2(&self) -> bool {
        self.opening == HTTP2_PREFACE
    }
}

impl<S: Unpin> ClientStream<S> {
    fn poll_output<T>(
        &mut self,
        cx: &mut Context<'_>,
        poll: impl FnOnce(Pin<&mut S>, &mut Context<'_>) -> Poll<io::Result<T>>,
    ) -> Poll<io::Result<T>> {
        let outcome = poll(Pin::new(&mut self.inner), cx);
        if outcome.is_ready() {
            self.stalled = None;
            return outcome;
        }
        let deadline = self.stalled.get_or_insert_with(|| Box::pin(sleep(STALL_TIMEOUT)));
        deadline.as_mut().poll(cx).map(|()| Err(ErrorKind::TimedOut.into()))
    }
}

impl<S: AsyncRead + Unpin> AsyncRead for ClientStream<S> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let unread = &self.opening[self.replayed..];
        if unread.is_empty() {
            return Pin::new(&mut self.inner).poll_read(cx, buffer);
        }
        let count = unread.len().min(buffer.remaining());
        buffer.put_slice(&unread[..count]);
        self.replayed += count;
        Poll::Ready(Ok(()))
    }
}

impl<S: AsyncWrite + Unpin> AsyncWrite for ClientStream<S> {
    fn poll_write(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.poll_output(cx, |inner, cx| inner.poll_write(cx, bytes))
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        if slices.iter().map(|slice| slice.len()).sum::<usize>() > JOINED_BYTES_MAX {
            return self.poll_output(cx, |inner, cx| inner.poll_write_vectored(cx, slices));
        }
        let mut joined = SmallVec::<[u8; JOINED_BYTES_MAX]>::new();
        slices.iter().for_each(|slice| joined.extend_from_slice(slice));
        self.poll_write(cx, &joined)
    }

    fn is_write_vectored(&self) -> bool {
        self.inner.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.poll_output(cx, S::poll_flush)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.poll_output(cx, S::poll_shutdown)
    }
}

#[cfg(test)]
mod tests {
    use tokio::io::{AsyncWriteExt, duplex};

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_client_that_never_reads_is_given_up() {
        let (mut client, server) = duplex(64);
        client.write_all(b"GET / HTTP/1.1").await.unwrap();
        let mut stream = ClientStream::open(server).await.unwrap();
        let error = stream.write_all(&[0; 65]).await.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::TimedOut);
    }
}
