//! Running a request's work so that it neither stalls other requests nor takes them down with it.

use std::future::poll_fn;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::sync::Arc;
use std::task::Poll;

use cosmolite_engine::{Account, Error, Result, Status};

/// Runs `work` off the I/O threads. It runs to its end even if the client goes away.
pub(crate) async fn blocking<T: Send + 'static>(
    account: &Arc<Account>,
    work: impl FnOnce(&Account) -> T + Send + 'static,
) -> Result<T> {
    let account = Arc::clone(account);
    tokio::task::spawn_blocking(move || work(&account)).await.map_err(|_| internal_error())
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

/// A refusal that SDKs retry. `what` is the kind of work that there is too much of.
pub(crate) fn overloaded(what: &str) -> Error {
    let text = format!("Cosmolite has too many {what} in hand, and made no changes. Retry later.");
    let mut error = Error::new(Status::TooManyRequests, text);
    error.retry_after_ms = Some(1000);
    error
}

fn internal_error() -> Error {
    let text =
        "Cosmolite failed on this request. This is a bug, and its standard error says where.";
    Error::new(Status::InternalServerError, text).bare()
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
