//! Runs the engine's background work as each second of the emulator's clock ends.

use std::convert::Infallible;
use std::sync::Arc;

use cosmolite_engine::Account;
use tokio::sync::Notify;
use tokio::time::sleep;

use super::panics::run_blocking;

pub(crate) struct Scheduler {
    account: Arc<Account>,
    clock_changed: Notify,
}

impl Scheduler {
    pub(super) fn new(account: Arc<Account>) -> Self {
        Self { account, clock_changed: Notify::new() }
    }

    /// Freezing, resuming or resetting the clock moves the real time at which its second ends.
    pub(super) fn reschedule(&self) {
        self.clock_changed.notify_one();
    }

    pub(crate) async fn run(&self) -> Infallible {
        loop {
            tokio::select! {
                () = sleep(self.account.until_next_second()) => self.tick().await,
                () = self.clock_changed.notified() => {}
            }
        }
    }

    async fn tick(&self) {
        let account = Arc::clone(&self.account);
        if run_blocking(move || account.tick()).await.is_err() {
            tracing::error!("the background work failed, and will be tried again in a second");
        }
    }
}
