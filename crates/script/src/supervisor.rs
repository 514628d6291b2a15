//! The engine's thread during a run. It keeps the transaction, and does what the script asks.
//!
//! The script has a thread of its own, because QuickJS looks at the time only every few thousand
//! steps, and steps such as sorting a large array are slow. This way the reply is on time, and the
//! partition's lock is let go, whatever the script is doing.

use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use cosmolite_engine::{Invocation, Result, ScriptHost, ScriptTimer};

use crate::failure;
use crate::limits::STACK_BYTES_MAX;
use crate::stragglers::Stragglers;
use crate::worker::{self, Link, Message};

/// How long a silent script goes without a look at its timer.
const POLL_INTERVAL: Duration = Duration::from_millis(20);
/// QuickJS checks its limit between frames, so it needs room beyond it.
const THREAD_STACK_BYTES: usize = 4 * STACK_BYTES_MAX;
/// A script that logs faster than the log is written waits, rather than fill the memory.
const MESSAGES_WAITING_MAX: usize = 1;

static STRAGGLERS: Stragglers = Stragglers::new();

pub(crate) fn run(invocation: Invocation, host: &mut dyn ScriptHost) -> Result<Option<String>> {
    let timer = invocation.timer.clone();
    let (messages, inbox) = mpsc::sync_channel(MESSAGES_WAITING_MAX);
    let (outbox, replies) = mpsc::channel();
    // It is dropped on every way out of this function, which tells the script to stop.
    let listening = Arc::new(());
    let link = Link { messages, replies, supervisor: Arc::downgrade(&listening) };
    let key_paths = host.key_paths().to_vec();
    watch(
        move || worker::run(invocation, &key_paths, link),
        &inbox,
        &timer,
        |message| {
            match message {
                Message::Perform(operation) => {
                    outbox.send(host.perform(operation)).map_err(failure::internal)?;
                }
                Message::Log(text) => host.log(&text),
                Message::End(result) => return result.map(Some),
            }
            Ok(None)
        },
    )
}

/// Runs a page of a query that calls UDFs.
pub(crate) fn run_page(page: Box<dyn FnOnce() + Send>, timer: &ScriptTimer) -> Result<()> {
    let (done, inbox) = mpsc::channel();
    let job = move || {
        page();
        done.send(()).ok();
    };
    watch(job, &inbox, timer, |()| Ok(Some(())))
}

/// Runs `job` on a new thread, until `handle` makes a result of a message or the time is up.
fn watch<M, T>(
    job: impl FnOnce() + Send + 'static,
    inbox: &mpsc::Receiver<M>,
    timer: &ScriptTimer,
    mut handle: impl FnMut(M) -> Result<Option<T>>,
) -> Result<T> {
    STRAGGLERS.check_room()?;
    let builder = thread::Builder::new().name("script".into()).stack_size(THREAD_STACK_BYTES);
    let thread = builder.spawn(job).map_err(failure::internal)?;
    loop {
        let message = inbox.recv_timeout(POLL_INTERVAL);
        if let Err(late) = timer.check() {
            STRAGGLERS.add(thread);
            return Err(late);
        }
        match message.map(&mut handle) {
            Ok(handled) => {
                if let Some(result) = handled? {
                    return Ok(result);
                }
            }
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return Err(failure::internal("it panicked")),
        }
    }
}
