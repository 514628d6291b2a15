//! Reads the body of an HTTP request, within the limits on its size, its time and the server's memory.

use bytes::Bytes;
use cosmolite_model::limits::REQUEST_BYTES_MAX;
use http::header::EXPECT;
use http::request::Parts;
use http_body_util::BodyExt;
use hyper::body::Body;
use tokio::time::timeout;

use super::STALL_TIMEOUT;
use crate::codec::DISCARDED_BYTES_MAX;
use crate::protocol::BodyError;
use crate::runtime::{Client, Lease};

pub(super) async fn read<B>(head: &Parts, mut body: B, client: &Client) -> Result<Bytes, BodyError>
where
    B: Body<Data = Bytes> + Unpin,
{
    if body.is_end_stream() {
        return Ok(Bytes::new());
    }
    let announced = usize::try_from(body.size_hint().lower()).unwrap_or(usize::MAX);
    let awaits_consent = || head.headers.contains_key(EXPECT);
    if announced > DISCARDED_BYTES_MAX || (announced > REQUEST_BYTES_MAX && awaits_consent()) {
        return Err(BodyError::TooLarge);
    }
    let reading = async {
        let first = next_chunk(&mut body).await?.unwrap_or_default();
        if first.len() <= REQUEST_BYTES_MAX && body.is_end_stream() {
            // The usual body comes in one piece, and is not copied.
            return client.hold_request(first).ok_or(BodyError::NoRoom);
        }
        // A body that is evicted gets a 429, and its connection lives on.
        let length_max = if announced == 0 { REQUEST_BYTES_MAX } else { announced };
        collect(first, body, length_max, &client.sibling()).await
    };
    let timed_out = BodyError::TimedOut { secs: STALL_TIMEOUT.as_secs() };
    timeout(STALL_TIMEOUT, reading).await.map_err(|_| timed_out)?
}

/// The buffer doubles as the body arrives, up to `length_max`, and all of it is counted. A body that
/// cannot be kept is still read to its end, so that the client sees its refusal.
async fn collect<B>(
    first: Bytes,
    mut body: B,
    length_max: usize,
    sender: &Client,
) -> Result<Bytes, BodyError>
where
    B: Body<Data = Bytes> + Unpin,
{
    let mut kept: Option<(Vec<u8>, Lease)> = Some((Vec::new(), sender.lease()));
    let (mut next, mut received) = (Some(first), 0);
    while received <= DISCARDED_BYTES_MAX
        && let Some(chunk) = next.take()
    {
        received += chunk.len();
        kept = kept.filter(|_| received <= REQUEST_BYTES_MAX).and_then(|(mut bytes, mut lease)| {
            if received > bytes.capacity() {
                let capacity = (2 * received).min(length_max).max(received);
                lease.grow_to(capacity).then(|| bytes.reserve_exact(capacity - bytes.len()))?;
            }
            bytes.extend_from_slice(&chunk);
            Some((bytes, lease))
        });
        drop(chunk);
        next = loop {
            tokio::select! {
                biased;
                () = sender.evicted() => kept = None,
                chunk = next_chunk(&mut body) => break chunk?,
            }
        };
    }
    let refusal =
        if received > REQUEST_BYTES_MAX { BodyError::TooLarge } else { BodyError::NoRoom };
    kept.and_then(|(bytes, lease)| lease.complete(bytes.into())).ok_or(refusal)
}

/// Trailers count as an empty chunk.
async fn next_chunk<B>(body: &mut B) -> Result<Option<Bytes>, BodyError>
where
    B: Body<Data = Bytes> + Unpin,
{
    let frame = body.frame().await.transpose().map_err(|_| BodyError::Broken)?;
    Ok(frame.map(|frame| frame.into_data().unwrap_or_default()))
}

#[cfg(test)]
mod tests {
    use hyper::body::Frame;
    use std::convert::Infallible;
    use std::pin::Pin;
    use std::sync::Arc;
    use std::task::{Context, Poll};

    use super::*;

    /// Repeats one chunk for ever, or with none never sends anything.
    struct Endless(Option<Bytes>);

    impl Body for Endless {
        type Data = Bytes;
        type Error = Infallible;

        fn poll_frame(
            self: Pin<&mut Self>,
            _: &mut Context<'_>,
        ) -> Poll<Option<Result<Frame<Bytes>, Infallible>>> {
            self.0.clone().map_or(Poll::Pending, |chunk| Poll::Ready(Some(Ok(Frame::data(chunk)))))
        }
    }

    #[tokio::test(start_paused = true)]
    async fn a_body_that_never_ends_is_refused() {
        let (head, ()) = http::Request::new(()).into_parts();
        let chunk = Bytes::from(vec![0; 1 << 20]);
        let client = Client::new(&Arc::default());
        assert_eq!(read(&head, Endless(Some(chunk)), &client).await, Err(BodyError::TooLarge));
        let timed_out = BodyError::TimedOut { secs: 60 };
        assert_eq!(read(&head, Endless(None), &client).await, Err(timed_out));
    }
}
