//! Accepts connections until the server stops.

use std::io::{self, ErrorKind};
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Semaphore, mpsc, watch};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, timeout};

use super::connection::Connection;
use super::{CONNECTIONS_MAX, Identity, SHUTDOWN_TIMEOUT};
use crate::listeners::Listeners;
use crate::protocol::Arrival;
use crate::router::Router;
use crate::runtime::{OpenPort, Runtime};

/// The delay gives open connections the time to close and free their descriptors.
const ACCEPT_RETRY_DELAY: Duration = Duration::from_millis(20);
/// At the limit, each connection that closes lets one in, and the next fails again.
const WARNING_INTERVAL: Duration = Duration::from_secs(60);

/// All the ports of a server. Dropping it closes them.
pub(crate) struct Ports {
    main: Listeners,
    regional: mpsc::UnboundedReceiver<OpenPort>,
    runtime: Arc<Runtime>,
}

impl Ports {
    pub(crate) fn open(main: Listeners, runtime: Arc<Runtime>) -> Self {
        Self { regional: runtime.endpoints.listen(&main), main, runtime }
    }
}

impl Drop for Ports {
    fn drop(&mut self) {
        self.runtime.endpoints.close();
    }
}

/// Serves until `shutdown` completes, then stops accepting and lets requests in flight finish.
pub(crate) async fn serve(
    mut ports: Ports,
    identity: Identity,
    router: Arc<Router>,
    shutdown: impl Future<Output = ()>,
) -> io::Result<()> {
    let slots = Arc::new(Semaphore::new(CONNECTIONS_MAX as usize));
    let acceptor = |socket, region, stopping: &watch::Receiver<()>| {
        let listener = TcpListener::from_std(socket)?;
        let arrival = Arrival { port: listener.local_addr()?.port(), region };
        let (router, identity, stopping) =
            (Arc::clone(&router), identity.clone(), stopping.clone());
        let connection = Connection { router, identity, stopping, arrival };
        io::Result::Ok(accept_until_closed(listener, Arc::clone(&slots), connection))
    };
    let (stop, stopping) = watch::channel(());
    let mut acceptors = JoinSet::new();
    // All are copied first, since a crowd at one could take the descriptor that the next needs.
    for socket in ports.main.copies()? {
        acceptors.spawn(acceptor(socket, None, &stopping)?);
    }

    let mut shutdown = pin!(shutdown);
    loop {
        tokio::select! {
            () = &mut shutdown => break,
            Some(_) = acceptors.join_next() => {}
            Some(OpenPort { region, sockets, closing }) = ports.regional.recv() => {
                for socket in sockets {
                    acceptors.spawn(acceptor(socket, Some(region), &closing)?);
                }
            }
        }
    }
    acceptors.shutdown().await;
    drop(ports);
    stop.send_replace(());
    if timeout(SHUTDOWN_TIMEOUT, slots.acquire_many(CONNECTIONS_MAX)).await.is_err() {
        tracing::warn!("stopping with requests still in flight");
    }
    Ok(())
}

async fn accept_until_closed(listener: TcpListener, slots: Arc<Semaphore>, connection: Connection) {
    let mut closing = connection.stopping.clone();
    tokio::select! {
        biased;
        _ = closing.changed() => {}
        () = accept_forever(listener, slots, connection) => {}
    }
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
