//! What tells a server to stop.

use std::{io, thread};

use anyhow::{Context, Result};
use tokio::sync::oneshot;

/// Listens from this call on, not from the first poll.
pub(super) fn signal() -> Result<impl Future<Output = ()>> {
    #[cfg(unix)]
    let listeners = {
        use tokio::signal::unix::{SignalKind, signal};
        (signal(SignalKind::interrupt()), signal(SignalKind::terminate()))
    };
    #[cfg(windows)]
    let listeners = (tokio::signal::windows::ctrl_c(), tokio::signal::windows::ctrl_break());

    let failure = "cannot listen for signals";
    let (mut first, mut second) = (listeners.0.context(failure)?, listeners.1.context(failure)?);
    Ok(async move {
        tokio::select! { _ = first.recv() => {}, _ = second.recv() => {} }
    })
}

/// A write past the limit on file size kills a process that does not handle SIGXFSZ. With a
/// handler, which outlasts its listener, the write fails as it does on a full disk.
pub(super) fn survive_file_size_limit() {
    #[cfg(unix)]
    if let Err(error) = tokio::signal::unix::signal(rustix::process::Signal::XFSZ.as_raw().into()) {
        tracing::debug!("cannot handle SIGXFSZ: {error}");
    }
}

pub(super) async fn stdin_closed() -> Result<()> {
    // A thread of its own, since the runtime would wait at exit for a read that cannot be cancelled.
    let (open, closed) = oneshot::channel::<()>();
    let read = move || {
        // Input that cannot be read is as good as closed.
        drop(io::copy(&mut io::stdin(), &mut io::sink()));
        drop(open);
    };
    thread::Builder::new().spawn(read).context("cannot watch standard input")?;
    drop(closed.await);
    Ok(())
}
