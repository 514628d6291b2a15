//! The steps that every call takes, whatever its transport:
//!
//! ```text
//! route -> authenticate -> decode -> fault rules -> execute -> wait for the disk -> render -> log
//! ```

use std::sync::Arc;

use bytes::Bytes;
use cosmolite_engine::{
    Error, Outcome, Receipt, Reply, Request, Result, Status, Thread, TokenMint,
};
use serde_json::Value;

use super::costs::Cost;
use super::details::Details;
use super::faults::{DropPoint, Fault};
use super::request_log::{Entry, Notes, QueryText};
use super::summary::Summary;
use super::{Client, Runtime, Trace};
use crate::auth::{Credentials, ResourceTokenMint, real_time};

use crate::protocol::{
    self, Answer, Call, Content, DropConnection, OperationKind, Route, Task, overloaded,
};

pub(crate) struct Pipeline {
    pub(crate) runtime: Arc<Runtime>,
    pub(crate) credentials: Credentials,
}

impl Pipeline {
    pub(crate) async fn answer(
        &self,
        call: &Call<'_>,
        client: &Client,
        trace: &Trace<'_>,
    ) -> Result<Answer, DropConnection> {
        if let Some(region) = call.region {
            // The future is boxed, so that other requests do not carry the room for its timer.
            Box::pin(self.runtime.endpoints.reach(region)).await?;
        }
        let (kind, route) = match self.route(call) {
            Ok(routed) => routed,
            Err(error) => return Ok(error.into()),
        };
        let summary = Summary::of(kind, &route, call.region, &self.runtime);
        let details = Details::of(call, &route);
        let admitted = self.admit(call, kind, route);
        // A request that is refused anyway uses up no rule.
        let Runtime { account, faults, .. } = &*self.runtime;
        let fault = admitted.is_ok().then(|| faults.fault_for(&summary, account)).flatten();
        let foreign_status = fault.as_ref().and_then(|fault| fault.foreign_status);
        let is_dropped = fault.as_ref().is_some_and(|fault| fault.drop.is_some());
        let query = admitted.as_ref().ok().and_then(QueryText::of);
        let mut notes = Notes { query, fault: fault.is_some(), scanned: false, details };
        let injected = match fault {
            // The future is boxed, so that other requests do not carry the room for its timer.
            Some(fault) => Box::pin(inject(fault)).await,
            None => Ok(()),
        };
        let answer = match injected.and(admitted) {
            Ok(task) => {
                // A client that loses the reply sends the request again, and that one counts.
                let counted_as = (!is_dropped).then_some(&summary);
                self.perform(call, task, client, counted_as, &mut notes).await
            }
            Err(error) => Answer { foreign_status, ..error.into() },
        };
        notes.details.note_answer(call, kind, &answer);
        self.runtime.log.push(Entry::new(summary, notes, &answer, trace.elapsed()));
        if is_dropped { Err(DropConnection) } else { Ok(answer) }
    }

    fn route(&self, call: &Call<'_>) -> Result<(OperationKind, Route)> {
        let route = call.path.route()?;
        let Some(kind) = OperationKind::of(call, &route) else {
            // A caller with no valid credential learns nothing of the verbs.
            self.credentials.authenticate(call, &self.runtime.account)?;
            return Err(Error::method_not_allowed());
        };
        Ok((kind, route))
    }

    fn admit<'a>(&self, call: &Call<'a>, kind: OperationKind, route: Route) -> Result<Task<'a>> {
        let caller = self.credentials.authenticate(call, &self.runtime.account)?;
        if let Some(region) = call.region {
            self.runtime.account.topology().serving(region)?;
        }
        let mint = || -> Result<Arc<dyn TokenMint>> {
            let (key, lifetime) = (&self.credentials.key, call.headers.token_lifetime);
            Ok(Arc::new(ResourceTokenMint::new(key, lifetime, real_time())?))
        };
        protocol::decode(call, kind, route, caller, mint)
    }

    async fn perform(
        &self,
        call: &Call<'_>,
        task: Task<'_>,
        client: &Client,
        counted_as: Option<&Summary>,
        notes: &mut Notes,
    ) -> Answer {
        let account = &self.runtime.account;
        let passed = || Content::new(Status::NoContent, Bytes::new());
        match task {
            Task::Execute(request) => {
                let writes = request.operation.writes();
                let reply = match self.execute(request).await {
                    Ok(reply) => reply,
                    Err(error) => return error.into(),
                };
                let is_later_page = call.headers.continuation.is_some();
                if let Some((summary, cost)) = counted_as.zip(Cost::of(&reply, is_later_page)) {
                    self.runtime.costs.add(summary, cost);
                }
                notes.details.note_reply(&reply, account);
                let Reply { result, receipt } = reply;
                notes.scanned =
                    matches!(&result, Ok(Outcome::Page(page)) if page.diagnostics.scanned);
                let content = result.and_then(|outcome| Content::of(call, outcome));
                Answer::new(content.and_then(|it| lease(it, client, writes)), receipt)
            }
            Task::ReadAccount(viewpoint, context) => {
                let document = || document(&self.runtime.account_document(viewpoint, call.region));
                let allowed = account.authorize_discovery(&context);
                without_receipt(allowed.map(|()| Content { is_account: true, ..document() }))
            }
            Task::LookUpAddresses(lookup) => {
                let addresses = lookup.resolve(account).map(|addresses| document(&addresses));
                without_receipt(addresses.and_then(|it| lease(it, client, false)))
            }
            Task::Barrier { container, range_id, context } => {
                let Reply { result, receipt } = account.barrier(&container, range_id, &context);
                let durable = self.wait_for_disk(&receipt).await;
                Answer::new(durable.and(result).map(|_| passed()), receipt)
            }
            // The catalog has one copy, and every change to it is complete before its reply.
            Task::MasterBarrier(context) => {
                without_receipt(account.authorize_discovery(&context).map(|()| passed()))
            }
        }
    }

    async fn execute(&self, request: Box<Request>) -> Result<Reply> {
        let Runtime { account, pools, .. } = &*self.runtime;
        // Most requests take less time than a hand-over to another thread would.
        let reply = match account.attempt(&request, Thread::Io) {
            Ok(reply) => reply,
            Err(yielded) => {
                let account = Arc::clone(account);
                let attempt = move |thread| account.attempt(&request, thread);
                // The future is boxed, so that quick requests do not carry the room for its timers.
                Box::pin(pools.finish(yielded, attempt)).await?
            }
        };
        self.wait_for_disk(&reply.receipt).await?;
        Ok(reply)
    }

    /// Waits until a crash could undo nothing that the reply shows. It fails, for a read too, if
    /// the reply shows a change that the disk will not take.
    async fn wait_for_disk(&self, receipt: &Receipt) -> Result<()> {
        match self.runtime.account.ticket_for(receipt) {
            Some(ticket) => ticket.await,
            None => Ok(()),
        }
    }
}

/// Waits as the rule says, and fails with the error that stands in for the request, if any does.
async fn inject(Fault { delay, error, drop, foreign_status: _ }: Fault) -> Result<()> {
    if let Some(delay) = delay {
        tokio::time::sleep(delay).await;
    }
    // Only the log shows this error, since the client loses its connection.
    let unrun = || Error::plain(Status::ServiceUnavailable, DropConnection.to_string());
    error.or_else(|| (drop == Some(DropPoint::Before)).then(unrun)).map_or(Ok(()), Err)
}

/// Counts the body against the server's memory until the client has read it.
fn lease(content: Content, client: &Client, has_written: bool) -> Result<Content> {
    let body = match has_written {
        true => client.hold_confirmation(content.body),
        false => client.hold_reply(content.body).ok_or_else(|| overloaded("unread replies"))?,
    };
    Ok(Content { body, ..content })
}

fn document(json: &Value) -> Content {
    Content::new(Status::Ok, json.to_string().into())
}

fn without_receipt(result: Result<Content>) -> Answer {
    Answer::new(result, Receipt::default())
}
