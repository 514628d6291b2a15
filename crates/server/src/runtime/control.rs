//! The handle by which a program, or the control API, acts on a running server.

use std::sync::Arc;

use cosmolite_engine::{Account, Result};
use serde_json::Value;

use super::{RegionList, RegionUpdate, Runtime};
use crate::protocol::{Endpoint, Viewpoint};

/// Gives the report on a workload over so many seconds, or the reason that there is none.
pub type Forecaster = fn(workload: &str, period_secs: u32) -> Result<Value, String>;

/// An account with its fault rules, request log and background work. Clones share them.
#[derive(Clone)]
pub struct Control {
    pub(crate) runtime: Arc<Runtime>,
}

impl Control {
    pub fn new(account: Account) -> Self {
        Self { runtime: Arc::new(Runtime::new(account)) }
    }

    /// The account is for reading. A change goes through [`Self::apply`].
    pub fn account(&self) -> &Account {
        &self.runtime.account
    }

    /// Makes a change on this thread, and has the scheduler and the regions' endpoints follow it.
    pub fn apply<T>(&self, change: impl FnOnce(&Account) -> T) -> T {
        let outcome = change(self.account());
        self.runtime.scheduler.reschedule();
        self.runtime.endpoints.follow_account();
        outcome
    }

    /// The regions, as a client that dials the main port at `global` finds them. It may block.
    pub fn regions(&self, global: &Endpoint) -> RegionList {
        self.runtime.regions(Viewpoint { dialled: global.as_base(), port: global.port() })
    }

    /// A change that is refused has no effect. It blocks this thread.
    pub fn update_region(&self, name: &str, update: RegionUpdate) -> Result<()> {
        self.account().check_writable()?;
        self.apply(|_| self.runtime.update_region(name, update))
    }

    /// Returns the account to its seed, and clears the fault rules and the request log. It blocks
    /// this thread.
    pub fn reset(&self) -> Result<()> {
        self.account().check_writable()?;
        self.apply(|_| self.runtime.reset())
    }

    /// Does only the part of [`Self::reset`] that lies outside the account.
    pub fn clear_faults_and_log(&self) {
        self.apply(|_| self.runtime.forget_faults_and_log());
    }

    /// Supplies the control API's `forecast` route, whose model lies above this crate.
    pub fn set_forecaster(&self, forecaster: Forecaster) {
        *self.runtime.forecaster.lock() = Some(forecaster);
    }

    /// Runs `work` on one of the control API's threads.
    pub(crate) async fn inspect<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Runtime) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let runtime = Arc::clone(&self.runtime);
        self.runtime.pools.run_control(move || work(&runtime)).await?
    }

    /// Runs `work` there too, and returns once its change is durable. While the disk is failing
    /// the work does not start, so that a refusal changes nothing.
    pub(crate) async fn change<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Runtime) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let control = self.clone();
        let checked = move |runtime: &Runtime| {
            runtime.account.check_writable()?;
            control.apply(|_| work(runtime))
        };
        let outcome = self.inspect(checked).await?;
        if let Some(ticket) = self.account().ticket() {
            ticket.await?;
        }
        Ok(outcome)
    }
}
