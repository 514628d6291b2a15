//! Keeps a connection that wakes itself from waking a second thread.
//!
//! hyper hands a request's body to its handler through a channel, and so wakes its own task. tokio
//! then queues the task again, and rouses an idle thread to look for it. That thread finds nothing,
//! and its waking costs more than a small write does.

use std::future::poll_fn;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering};
use std::task::{Context, Wake, Waker};

use atomic_waker::AtomicWaker;

const POLLING: u8 = 1;
const WOKEN: u8 = 2;

/// Runs the future, and polls it once more at once if it is woken while it is being polled. A wake
/// during that second poll goes to the scheduler, so other tasks still get their turn.
pub(super) async fn repolling<F: Future>(mut future: Pin<&mut F>) -> F::Output {
    let relay = Arc::new(Relay::default());
    let waker = Waker::from(Arc::clone(&relay));
    poll_fn(|cx| {
        relay.task.register(cx.waker());
        let mut poll = || future.as_mut().poll(&mut Context::from_waker(&waker));
        relay.state.swap(POLLING, Ordering::AcqRel);
        let first = poll();
        let was_woken = relay.state.swap(0, Ordering::AcqRel) & WOKEN != 0;
        if first.is_pending() && was_woken { poll() } else { first }
    })
    .await
}

#[derive(Default)]
struct Relay {
    state: AtomicU8,
    task: AtomicWaker,
}

impl Wake for Relay {
    fn wake(self: Arc<Self>) {
        self.wake_by_ref();
    }

    fn wake_by_ref(self: &Arc<Self>) {
        if self.state.fetch_or(WOKEN, Ordering::AcqRel) & POLLING == 0 {
            self.task.wake();
        }
    }
}

#[cfg(test)]
mod tests {
    use std::pin::pin;
    use std::task::Poll;

    use super::*;

    #[derive(Default)]
    struct Scheduler(AtomicU8);

    impl Wake for Scheduler {
        fn wake(self: Arc<Self>) {
            self.0.fetch_add(1, Ordering::Relaxed);
        }
    }

    #[test]
    fn only_the_first_wake_of_a_turn_is_kept_from_the_scheduler() {
        for (own_wakes, expected) in [(0, (1, 0)), (1, (2, 0)), (9, (2, 1))] {
            let (scheduler, mut polls, mut kept) = (Arc::new(Scheduler::default()), 0, None);
            let woken = || scheduler.0.load(Ordering::Relaxed);
            {
                let future = pin!(poll_fn(|cx| {
                    polls += 1;
                    let waker = kept.insert(cx.waker().clone());
                    (polls <= own_wakes).then(|| waker.wake_by_ref());
                    Poll::<()>::Pending
                }));
                let waker = Waker::from(Arc::clone(&scheduler));
                assert!(
                    pin!(repolling(future)).poll(&mut Context::from_waker(&waker)).is_pending()
                );
            }
            assert_eq!((polls, woken()), expected);
            kept.unwrap().wake();
            assert_eq!(woken(), 1, "a later wake reaches the task");
        }
    }
}
