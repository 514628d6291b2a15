//! Shares out the threads for long work, so that a flood of one kind holds up no other.
//!
//! The engine decides where a request runs: each attempt that cannot finish names a pool, or a
//! partition key to wait for.

use std::sync::Arc;
use std::time::Duration;

use cosmolite_engine::{Error, KeyRelease, Result, Thread, Work, Yield};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::{Instant, timeout, timeout_at};

use super::panics::run_blocking;
use crate::protocol::overloaded;

/// Scripts have fewer threads than reads and writes, since each may fill an interpreter's heap.
const SCRIPT_THREADS: usize = 16;
const READ_THREADS: usize = 32;
const WRITE_THREADS: usize = 32;
const METADATA_THREADS: usize = 8;
const CONTROL_THREADS: usize = 8;
/// How many blocking threads a runtime needs: those of the pools, and one for the scheduler.
pub const BLOCKING_THREADS: usize =
    SCRIPT_THREADS + READ_THREADS + WRITE_THREADS + METADATA_THREADS + CONTROL_THREADS + 1;

const THREAD_WAIT_MAX: Duration = Duration::from_secs(10);

pub(super) struct Pools {
    scripts: Pool,
    reads: Pool,
    writes: Pool,
    metadata: Pool,
    control: Pool,
}

impl Pools {
    pub(super) fn new() -> Self {
        Self {
            scripts: Pool::new("scripts", SCRIPT_THREADS),
            reads: Pool::new("long reads", READ_THREADS),
            writes: Pool::new("long writes", WRITE_THREADS),
            metadata: Pool::new("metadata changes", METADATA_THREADS),
            control: Pool::new("control requests", CONTROL_THREADS),
        }
    }

    /// Repeats an attempt that yielded on an I/O thread, where each yield says, until it finishes.
    pub(super) async fn finish<T: Send + 'static>(
        &self,
        mut yielded: Yield,
        attempt: impl Fn(Thread) -> Result<T, Yield> + Send + Sync + 'static,
    ) -> Result<T> {
        let attempt = Arc::new(attempt);
        let (mut thread, mut key_deadline) = (Thread::Io, None);
        loop {
            match yielded {
                Yield::Work(work) => thread = Thread::Pool(work),
                Yield::Busy(release) => {
                    let deadline =
                        *key_deadline.get_or_insert_with(|| Instant::now() + KeyRelease::WAIT_MAX);
                    // The deadline is tested too, since a key may be released and taken for ever.
                    if Instant::now() >= deadline || timeout_at(deadline, release).await.is_err() {
                        return Err(Error::key_busy());
                    }
                }
            }
            let outcome = match thread {
                Thread::Io => attempt(thread),
                Thread::Pool(work) => {
                    let attempt = Arc::clone(&attempt);
                    self.run(work, move || attempt(thread)).await?
                }
            };
            match outcome {
                Ok(finished) => return Ok(finished),
                Err(again) => yielded = again,
            }
        }
    }

    /// The control API waits for a thread however long that takes, since its clients do not retry.
    pub(super) async fn run_control<T: Send + 'static>(
        &self,
        job: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T> {
        run_with(self.control.acquire().await, job).await
    }

    async fn run<T: Send + 'static>(
        &self,
        work: Work,
        job: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T> {
        let pool = match work {
            Work::Script => &self.scripts,
            Work::Read => &self.reads,
            Work::Write => &self.writes,
            Work::Metadata => &self.metadata,
        };
        let permit = timeout(THREAD_WAIT_MAX, pool.acquire()).await;
        run_with(permit.map_err(|_| overloaded(pool.name))?, job).await
    }
}

struct Pool {
    name: &'static str,
    threads: Arc<Semaphore>,
}

impl Pool {
    fn new(name: &'static str, threads: usize) -> Self {
        Self { name, threads: Arc::new(Semaphore::new(threads)) }
    }

    async fn acquire(&self) -> OwnedSemaphorePermit {
        Arc::clone(&self.threads).acquire_owned().await.expect("a pool is never closed")
    }
}

/// The job keeps its permit until it ends, even if nobody waits for it any more.
async fn run_with<T: Send + 'static>(
    permit: OwnedSemaphorePermit,
    job: impl FnOnce() -> T + Send + 'static,
) -> Result<T> {
    run_blocking(move || {
        let _permit = permit;
        job()
    })
    .await
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use cosmolite_engine::Status;
    use parking_lot::Mutex;
    use tokio::time::advance;

    use super::*;

    #[tokio::test]
    async fn each_attempt_runs_where_the_last_yield_said() {
        let visited = Mutex::new(Vec::new());
        let attempt = move |thread| {
            visited.lock().push(thread);
            match thread {
                Thread::Pool(Work::Script) => Ok(visited.lock().clone()),
                _ => Err(Yield::Work(Work::Script)),
            }
        };
        let visited = Pools::new().finish(Yield::Work(Work::Read), attempt).await;
        assert_eq!(visited, Ok([Work::Read, Work::Script].map(Thread::Pool).to_vec()));
    }

    #[tokio::test(start_paused = true)]
    async fn a_job_keeps_its_thread_after_its_client_has_gone_and_holds_up_only_its_kind() {
        let pools = Pools { scripts: Pool::new("scripts", 1), ..Pools::new() };
        let (finish, finished) = mpsc::channel::<()>();
        let quick = |work| pools.run(work, || ());

        let slow = pools.run(Work::Script, move || finished.recv());
        assert!(timeout(Duration::ZERO, slow).await.is_err());

        let (next, ()) = tokio::join!(biased; quick(Work::Script), advance(THREAD_WAIT_MAX));
        assert_eq!(next.unwrap_err().status, Status::TooManyRequests);
        quick(Work::Read).await.unwrap();

        drop(finish);
        quick(Work::Script).await.unwrap();
    }
}
