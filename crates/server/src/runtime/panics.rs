//! A panic fails its own request and no other.

use std::future::poll_fn;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::task::Poll;

use cosmolite_engine::{Error, Result, Status};

/// Runs `work` off the I/O threads. It runs to its end even if the client goes away.
pub(super) async fn run_blocking<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(|_| internal_error())
}

/// Turns a panic into a 500. Nothing is left half done, since the engine changes its state only
/// in commits and its locks are not poisoned.
pub(crate) fn contain_panic<T>(
    mut work: Pin<&mut impl Future<Output = Result<T>>>,
) -> impl Future<Output = Result<T>> {
    poll_fn(move |cx| {
        let step = catch_unwind(AssertUnwindSafe(|| work.as_mut().poll(cx)));
        step.unwrap_or_else(|_| Poll::Ready(Err(internal_error())))
    })
}

fn internal_error() -> Error {
    let text =
        "Cosmolite failed on this request. This is a bug, and its standard error says where.";
    Error::plain(Status::InternalServerError, text)
}

#[cfg(test)]
mod tests {
    use std::pin::pin;

    use super::*;

    #[tokio::test]
    async fn a_panic_becomes_a_500() {
        let work = pin!(async {
            tokio::task::yield_now().await;
            panic!("a bug");
        });
        let error = contain_panic::<()>(work).await.unwrap_err();
        assert_eq!(error.status, Status::InternalServerError);
    }
}
