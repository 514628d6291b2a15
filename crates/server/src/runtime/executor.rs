//! The step between a typed request and its reply: fault rules, the engine, durability, the log.

use std::sync::Arc;
use std::time::Instant;

use cosmolite_engine::{Account, Error, Receipt, Reply, Request, Result, Status};

use super::faults::{Fault, Faults, Moment};
use super::lanes::Lanes;
use super::request_log::{Entry, QueryText, RequestLog};
use super::summary::Summary;

pub(crate) struct Executor {
    pub(crate) account: Arc<Account>,
    pub(crate) faults: Faults,
    pub(crate) log: RequestLog,
    lanes: Lanes,
}

impl Executor {
    pub(crate) fn new(account: Arc<Account>) -> Self {
        Self { account, faults: Faults::default(), log: RequestLog::default(), lanes: Lanes::new() }
    }

    /// `None` if a fault rule says to drop the connection.
    pub(crate) async fn execute(&self, request: Box<Request>) -> Option<Reply> {
        let started = Instant::now();
        let (summary, query) =
            (Summary::of(&request.operation, &self.account), QueryText::of(&request.operation));
        let fault = self.faults.strike(&summary);
        let is_struck = fault.is_some();
        let Fault { delay, error, drop } = fault.unwrap_or_default();
        if let Some(delay) = delay {
            Box::pin(tokio::time::sleep(delay)).await;
        }
        let unrun =
            (drop == Some(Moment::Before)).then(|| Error::new(Status::ServiceUnavailable, ""));
        let outcome = match error.or(unrun) {
            Some(error) => Err(error),
            None => self.run(request).await,
        };
        let reply = outcome
            .unwrap_or_else(|error| Reply { result: Err(error), receipt: Receipt::default() });
        self.log.push(Entry::new(summary, query, &reply, started.elapsed(), is_struck));
        drop.is_none().then_some(reply)
    }

    async fn run(&self, request: Box<Request>) -> Result<Reply> {
        let writes = request.operation.writes();
        // Most requests take less time than a hand-over to another thread would.
        let reply = match self.account.try_execute(&request) {
            Some(reply) => reply,
            // Boxed, so that the requests that need no lane do not carry the room for its timers.
            None => Box::pin(self.lanes.execute(&self.account, *request)).await?,
        };
        // Reads go on while the disk is failing.
        self.durable().await.or_else(|error| if writes { Err(error) } else { Ok(()) })?;
        Ok(reply)
    }

    /// Waits until a crash could undo nothing that has happened so far.
    pub(crate) async fn durable(&self) -> Result<()> {
        match self.account.ticket() {
            Some(ticket) => ticket.await,
            None => Ok(()),
        }
    }
}
