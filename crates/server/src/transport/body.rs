use bytes::Bytes;
use cosmolite_engine::{Error, Status};
use cosmolite_model::limits::REQUEST_BYTES_MAX;
use http::header::EXPECT;
use http::request::Parts;
use http_body_util::BodyExt;
use hyper::body::Body;
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::timeout;

use super::STALL_TIMEOUT;
use crate::runtime::work::overloaded;

/// Most clients read no reply until they have sent the whole request, and closing on them shows
/// as a reset in place of our 413. So an oversized body is read and dropped, up to this size.
pub(crate) const DISCARDED_BYTES_MAX: usize = 256 * 1024 * 1024;
/// What a body may hold without drawing on [`ROOM`], so that small ones always get through.
const FREE_BYTES: usize = 64 * 1024;

/// A permit for each byte that large bodies may hold, from their arrival to their requests' end.
pub(super) static ROOM: Semaphore = Semaphore::const_new(512 * 1024 * 1024);

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum BodyError {
    #[error("Request size is too large. The limit is {REQUEST_BYTES_MAX} bytes.")]
    TooLarge,
    #[error("The request body did not arrive within {} seconds.", STALL_TIMEOUT.as_secs())]
    TimedOut,
    #[error("The request body ended early or was badly framed.")]
    Broken,
    #[error("There is no room for the request body.")]
    NoRoom,
}

impl From<BodyError> for Error {
    fn from(error: BodyError) -> Self {
        let status = match error {
            BodyError::TooLarge => Status::RequestEntityTooLarge,
            BodyError::TimedOut => Status::RequestTimeout,
            BodyError::Broken => Status::BadRequest,
            BodyError::NoRoom => return overloaded("large requests"),
        };
        Self::new(status, error.to_string())
    }
}

pub(super) async fn read<B>(
    head: &Parts,
    body: B,
    room: &'static Semaphore,
) -> Result<Bytes, BodyError>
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
    timeout(STALL_TIMEOUT, collect(body, room)).await.map_err(|_| BodyError::TimedOut)?
}

/// Memory follows what has arrived, never what was announced.
async fn collect<B>(mut body: B, room: &'static Semaphore) -> Result<Bytes, BodyError>
where
    B: Body<Data = Bytes> + Unpin,
{
    let (mut kept, mut received) = (Some(Kept::default()), 0);
    while received <= DISCARDED_BYTES_MAX
        && let Some(frame) = body.frame().await
    {
        let Ok(chunk) = frame.map_err(|_| BodyError::Broken)?.into_data() else { continue };
        if received == 0 && chunk.len() <= FREE_BYTES && body.is_end_stream() {
            // The usual body comes in one piece, and is not copied.
            return Ok(chunk);
        }
        received += chunk.len();
        kept = kept.filter(|_| received <= REQUEST_BYTES_MAX).and_then(|it| it.add(&chunk, room));
    }
    let refusal =
        if received > REQUEST_BYTES_MAX { BodyError::TooLarge } else { BodyError::NoRoom };
    kept.map(Bytes::from_owner).ok_or(refusal)
}

#[derive(Default)]
struct Kept {
    bytes: Vec<u8>,
    share: Option<SemaphorePermit<'static>>,
}

impl Kept {
    /// Gives up when room runs out. Bodies that waited for it could all wait for each other.
    fn add(mut self, chunk: &[u8], room: &'static Semaphore) -> Option<Self> {
        self.bytes.extend_from_slice(chunk);
        let owed = self.bytes.len().saturating_sub(FREE_BYTES).min(chunk.len());
        let more = room.try_acquire_many(owed as u32).ok()?;
        match &mut self.share {
            Some(share) => share.merge(more),
            None => self.share = Some(more),
        }
        Some(self)
    }
}

impl AsRef<[u8]> for Kept {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

#[cfg(test)]
mod tests {
    use std::convert::Infallible;
    use std::pin::Pin;
    use std::task::{Context, Poll};

    use http_body_util::Full;
    use hyper::body::Frame;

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
        assert_eq!(read(&head, Endless(Some(chunk)), &ROOM).await, Err(BodyError::TooLarge));
        assert_eq!(read(&head, Endless(None), &ROOM).await, Err(BodyError::TimedOut));
    }

    #[tokio::test]
    async fn large_bodies_share_their_room_and_small_ones_need_none() {
        static ROOM: Semaphore = Semaphore::const_new(10);
        let body = |bytes: usize| collect(Full::from(vec![0; bytes]), &ROOM);
        let first = body(FREE_BYTES + 10).await.unwrap();
        assert_eq!(body(FREE_BYTES + 1).await, Err(BodyError::NoRoom));
        body(FREE_BYTES).await.unwrap();
        drop(first);
        body(FREE_BYTES + 10).await.unwrap();
    }
}
