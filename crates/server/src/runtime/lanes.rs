//! Shares out the threads for long work, so that a flood of one kind holds up no other, and none
//! holds up metadata, the control API or the purge.

use std::sync::Arc;
use std::time::Duration;

use cosmolite_engine::{
    Account, DataCall, Error, MetadataAction, Operation, Reply, Request, Result, Status,
};
use cosmolite_model::limits::OPERATION_MILLIS_MAX;
use tokio::sync::Semaphore;
use tokio::time::timeout;

use super::work::{blocking, overloaded};

/// Fewer than the others, since each may fill an interpreter's heap.
const SCRIPTS_MAX: usize = 16;
const READS_MAX: usize = 32;
const WRITES_MAX: usize = 32;
/// What a runtime's blocking pool needs: the lanes, and room for the work that takes none.
pub const BLOCKING_THREADS: usize = SCRIPTS_MAX + READS_MAX + WRITES_MAX + 16;

const WAIT_MAX: Duration = Duration::from_secs(10);
/// A UDF runs on its query's thread, and looks at the time only every few thousand steps, which
/// may be slow ones. A query changes nothing, so its reply need not wait for that.
const UDF_TIME_MAX: Duration = Duration::from_millis(OPERATION_MILLIS_MAX + 1000);

pub(crate) struct Lanes {
    scripts: Lane,
    reads: Lane,
    writes: Lane,
}

impl Lanes {
    pub(crate) fn new() -> Self {
        Self {
            scripts: Lane::new("scripts", SCRIPTS_MAX),
            reads: Lane::new("long reads", READS_MAX),
            writes: Lane::new("long writes", WRITES_MAX),
        }
    }

    pub(crate) async fn execute(&self, account: &Arc<Account>, request: Request) -> Result<Reply> {
        let (lane, time_max) = self.choose(&request.operation);
        let work = move |account: &Account| account.execute(&request);
        match lane {
            Some(lane) => lane.run(account, work, time_max).await,
            None => blocking(account, work).await,
        }
    }

    fn choose(&self, operation: &Operation) -> (Option<&Lane>, Option<Duration>) {
        let call = match operation {
            Operation::Data { call, .. } => call,
            Operation::Metadata(call) if matches!(call.action, MetadataAction::Query { .. }) => {
                return (Some(&self.reads), None);
            }
            _ => return (None, None),
        };
        match call {
            DataCall::Query(query) if mentions_udf(&query.body) => {
                (Some(&self.scripts), Some(UDF_TIME_MAX))
            }
            DataCall::Item { triggers, .. }
                if triggers.pre.is_some() || triggers.post.is_some() =>
            {
                (Some(&self.scripts), None)
            }
            DataCall::Execute { .. } => (Some(&self.scripts), None),
            _ if call.writes() => (Some(&self.writes), None),
            _ => (Some(&self.reads), None),
        }
    }
}

/// A guess, since compiling a query is itself long work.
fn mentions_udf(query: &[u8]) -> bool {
    query.windows(4).any(|word| word.eq_ignore_ascii_case(b"udf."))
}

struct Lane {
    name: &'static str,
    places: Arc<Semaphore>,
}

impl Lane {
    fn new(name: &'static str, width: usize) -> Self {
        Self { name, places: Arc::new(Semaphore::new(width)) }
    }

    /// The work keeps its place until it ends, even if nobody waits for it any more.
    async fn run<T: Send + 'static>(
        &self,
        account: &Arc<Account>,
        work: impl FnOnce(&Account) -> T + Send + 'static,
        time_max: Option<Duration>,
    ) -> Result<T> {
        let place = timeout(WAIT_MAX, Arc::clone(&self.places).acquire_owned()).await;
        let place = place.map_err(|_| overloaded(self.name))?;
        let running = blocking(account, move |account| {
            let _place = place;
            work(account)
        });
        let Some(time_max) = time_max else { return running.await };
        timeout(time_max, running).await.unwrap_or_else(|_| {
            let text = format!(
                "The query's UDFs exceeded the maximum execution time of {OPERATION_MILLIS_MAX} ms."
            );
            Err(Error::new(Status::RequestTimeout, text))
        })
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use cosmolite_engine::{Config, TimeSource};
    use tokio::time::advance;

    use super::*;

    struct Stopped;

    impl TimeSource for Stopped {
        fn unix_millis(&self) -> u64 {
            0
        }
    }

    #[tokio::test(start_paused = true)]
    async fn work_that_overruns_gets_408_and_keeps_its_place() {
        let account = &Arc::new(Account::new(Config::new(Arc::new(Stopped), 1)));
        let (lane, (finish, finished)) = (Lane::new("scripts", 1), mpsc::channel::<()>());

        let slow = lane.run(account, move |_| finished.recv(), Some(UDF_TIME_MAX));
        let (slow, ()) = tokio::join!(biased; slow, advance(UDF_TIME_MAX));
        assert_eq!(slow.unwrap_err().status, Status::RequestTimeout);

        let (next, ()) = tokio::join!(biased; lane.run(account, |_| (), None), advance(WAIT_MAX));
        assert_eq!(next.unwrap_err().status, Status::TooManyRequests);

        drop(finish);
        lane.run(account, |_| (), None).await.unwrap();
    }
}
