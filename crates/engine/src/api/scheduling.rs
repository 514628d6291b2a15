//! Where a request may run.
//!
//! Most requests take microseconds, which is less than a hand-over to another thread. So a server
//! tries each on its I/O thread first. If the request turns out to be long, or would have to wait,
//! the engine yields before it has changed or charged anything, and says why.

use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use event_listener::{EventListener, Listener};

/// A kind of long work. A server gives each kind threads of its own, so that a flood of one holds
/// up no other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Work {
    /// A stored procedure, a trigger, or a query that calls a UDF.
    Script,
    Read,
    Write,
    /// A change to anything but items.
    Metadata,
}

/// The kind of thread that a request is tried on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Thread {
    /// It serves other connections, so it can neither wait nor work for long.
    Io,
    /// It is set aside for this kind of work. It does not wait for other requests.
    Pool(Work),
}

/// Why an attempt had no effect, and must be made again.
#[derive(Debug)]
pub enum Yield {
    /// The request needs a thread of this pool.
    Work(Work),
    /// Another writer holds the partition key. Waiting for this takes no thread.
    Busy(KeyRelease),
}

/// Completes when the writer that held a partition key has let go of it.
#[derive(Debug)]
pub struct KeyRelease(pub(crate) EventListener);

impl KeyRelease {
    /// How long one request may wait in all, in real time, before it gets
    /// [`Error::key_busy`](crate::Error::key_busy). That is twice as long as a script may hold a key.
    pub const WAIT_MAX: Duration = Duration::from_secs(10);

    /// Blocks this thread. Returns false if the deadline came first.
    pub(crate) fn wait_until(self, deadline: Instant) -> bool {
        Instant::now() < deadline && self.0.wait_deadline(deadline).is_some()
    }
}

impl Future for KeyRelease {
    type Output = ();

    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<()> {
        Pin::new(&mut self.0).poll(cx)
    }
}
