//! What the server keeps for one account, and what happens between a call and its answer.

mod control;
mod costs;
mod details;
mod endpoints;
pub(crate) mod faults;
mod management;
mod memory;
mod panics;
mod pipeline;
mod pools;
mod regions;
mod request_log;
mod scheduler;
mod summary;
mod trace;

use std::sync::Arc;

use cosmolite_engine::{Account, RegionId, Result};
use parking_lot::Mutex;
use serde_json::Value;

pub use self::control::{Control, Forecaster};
use self::costs::Costs;
use self::endpoints::Endpoints;
pub(crate) use self::endpoints::OpenPort;
pub use self::endpoints::{Outage, region_host_names};
use self::faults::FaultRules;
pub(crate) use self::management::DialledSite;
pub(crate) use self::memory::{Client, Lease, MemoryBudget};
pub(crate) use self::panics::contain_panic;
pub(crate) use self::pipeline::Pipeline;
pub use self::pools::BLOCKING_THREADS;
use self::pools::Pools;
pub use self::regions::{RegionList, RegionReport, RegionUpdate};
use self::request_log::RequestLog;
use self::scheduler::Scheduler;
pub(crate) use self::trace::Trace;
use crate::protocol::Viewpoint;
use crate::protocol::account::account_document;

pub(crate) struct Runtime {
    pub(crate) account: Arc<Account>,
    pub(crate) costs: Costs,
    pub(crate) endpoints: Endpoints,
    pub(crate) faults: FaultRules,
    pub(crate) forecaster: Mutex<Option<Forecaster>>,
    pub(crate) log: RequestLog,
    pub(crate) memory: Arc<MemoryBudget>,
    pub(crate) scheduler: Scheduler,
    pools: Pools,
    /// It comes before every lock of the engine's.
    management: Mutex<()>,
}

impl Runtime {
    fn new(account: Account) -> Self {
        let account = Arc::new(account);
        Self {
            endpoints: Endpoints::new(Arc::clone(&account)),
            costs: Costs::default(),
            faults: FaultRules::default(),
            forecaster: Mutex::default(),
            log: RequestLog::default(),
            memory: Arc::default(),
            scheduler: Scheduler::new(Arc::clone(&account)),
            pools: Pools::new(),
            management: Mutex::default(),
            account,
        }
    }

    /// `region` is the one that is asked. `None` is the global endpoint.
    pub(crate) fn account_document(&self, from: Viewpoint<'_>, region: Option<RegionId>) -> Value {
        let (topology, urls) = self.endpoints.locations(from);
        account_document(self.account.options(), &topology, &urls, region)
    }

    /// Returns the account to its seed, and forgets the fault rules and the log. It may block.
    pub(crate) fn reset(&self) -> Result<()> {
        self.account.reset()?;
        self.forget_faults_and_log();
        Ok(())
    }

    fn forget_faults_and_log(&self) {
        self.faults.clear();
        self.endpoints.forget_outages();
        self.log.clear();
    }
}
