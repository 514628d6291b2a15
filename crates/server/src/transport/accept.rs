//! Accepts connections until the server stops.

use std::io::{self, ErrorKind};
use std::sync::Arc;
use std::time::Duration;

use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Semaphore, watch};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, timeout};

use super::connection::Connection;
use super::{CONNECTIONS_MAX, Identity, Listeners, SHUTDOWN_TIMEOUT};
use crate::router::Router;

/// The delay gives open connections the time to close and free their descriptors.
const ACCEPT_RETRY_DELAY: Duration = Duration::from_millis(20);
/// At the limit, each connection that closes lets one in, and the next fails again.
const WARNING_INTERVAL: Duration = Duration::from_secs(60);

/// Serves until `shutdown` completes, then stops accepting and lets requests in flight finish.
pub(crate) async fn serve(
    listeners: Listeners,
    identity: Identity,
    router: Arc<Router>,
    shutdown: impl Future<Output = ()>,
) -> io::Result<()> {
    let slots = Arc::new(Semaphore::new(CONNECTIONS_MAX as usize));
    let (stop, stopping) = watch::channel(());
    let connection = Connection { router, identity, stopping };
    let mut acceptors = JoinSet::new();
    // All are copied first, since a crowd at one could take the descriptor that the next needs.
    let copies = listeners.sockets.iter().map(|socket| TcpListener::from_std(socket.try_clone()?));
    for listener in copies.collect::<io::Result<Vec<_>>>()? {
        acceptors.spawn(accept_forever(listener, Arc::clone(&slots), connection.clone()));
    }

    shutdown.await;
    acceptors.shutdown().await;
    drop(listeners);
    stop.send_replace(());
    if timeout(SHUTDOWN_TIMEOUT, slots.acquire_many(CONNECTIONS_MAX)).await.is_err() {
        tracing::warn!("stopping with requests still in flight");
    }
    Ok(())
}

async fn accept_forever(listener: TcpListener, slots: Arc<Semaphore>, connection: Connection) {
    let mut warned = None;
    while let Ok(slot) = Arc::clone(&slots).acquire_owned().await {
        let socket = accept(&listener, &mut warned).await;
        let connection = connection.clone();
        tokio::spawn(async move {
            if let Err(error) = connection.serve(socket).await {
                tracing::debug!("a connection failed: {error}");
            }
            drop(slot);
        });
    }
}

/// No failure to accept is final: either the client gave up, or something ran out for a while.
async fn accept(listener: &TcpListener, warned: &mut Option<Instant>) -> TcpStream {
    loop {
        match listener.accept().await {
            Ok((socket, _)) => return socket,
            Err(error) if error.kind() == ErrorKind::ConnectionAborted => {}
            Err(error) => {
                if warned.is_none_or(|last| last.elapsed() >= WARNING_INTERVAL) {
                    *warned = Some(Instant::now());
                    tracing::warn!("cannot accept connections until some close: {error}");
                }
                sleep(ACCEPT_RETRY_DELAY).await;
            }
        }
    }
}
