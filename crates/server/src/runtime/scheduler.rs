use std::convert::Infallible;
use std::sync::Arc;

use cosmolite_engine::Account;
use tokio::sync::Notify;
use tokio::time::sleep;

use super::work::blocking;

/// Runs the engine's purge as each second of the emulator's clock ends.
pub(crate) struct Purger {
    account: Arc<Account>,
    clock_changed: Notify,
}

impl Purger {
    pub(crate) fn new(account: Arc<Account>) -> Self {
        Self { account, clock_changed: Notify::new() }
    }

    /// Freezing, resuming or resetting the clock moves the real time at which its second ends.
    pub(crate) fn reschedule(&self) {
        self.clock_changed.notify_one();
    }

    pub(crate) async fn run(&self) -> Infallible {
        loop {
            tokio::select! {
                () = sleep(self.account.until_next_second()) => self.purge().await,
                () = self.clock_changed.notified() => {}
            }
        }
    }

    async fn purge(&self) {
        if blocking(&self.account, Account::purge).await.is_err() {
            tracing::error!("the purge failed, and will be tried again in a second");
        }
    }
}
