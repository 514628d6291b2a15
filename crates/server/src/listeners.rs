//! Binds the listening sockets.

use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, Shutdown, SocketAddr, TcpListener};

use socket2::{Domain, SockRef, Socket, Type};

/// The system lowers this to its own limit.
const BACKLOG: i32 = 4096;
/// A port that is free on IPv4 is seldom taken on IPv6, so a few tries find one free on both.
const FREE_PORT_ATTEMPTS: usize = 16;

#[derive(Debug, thiserror::Error)]
#[error("cannot listen on {address}: {cause}")]
pub struct BindError {
    pub address: SocketAddr,
    pub cause: io::Error,
}

/// Listening sockets for one server.
#[derive(Debug)]
pub struct Listeners {
    sockets: Vec<TcpListener>,
    address: SocketAddr,
    /// This is the host as it was given to [`Self::bind`].
    pub(crate) host: Option<IpAddr>,
    pub(crate) is_port_picked: bool,
}

impl Listeners {
    /// Listens on `host`, or with none on the loopback address of both IPv4 and IPv6, since
    /// `localhost` may resolve to either. Port 0 picks a free port.
    pub fn bind(host: Option<IpAddr>, port: u16) -> Result<Self, BindError> {
        let mut listeners = match host {
            Some(host) => Self::single((host, port).into()),
            None => Self::loopback(port),
        }?;
        listeners.host = host;
        Ok(listeners)
    }

    fn loopback(port: u16) -> Result<Self, BindError> {
        let mut attempts = if port == 0 { FREE_PORT_ATTEMPTS } else { 1 };
        loop {
            attempts -= 1;
            let mut listeners = Self::single((Ipv4Addr::LOCALHOST, port).into())?;
            match Self::single((Ipv6Addr::LOCALHOST, listeners.address.port()).into()) {
                Ok(ipv6) => listeners.include(ipv6),
                // Clients that prefer IPv6 would reach whoever holds the port there.
                Err(error) if error.cause.kind() == ErrorKind::AddrInUse => match attempts {
                    0 => return Err(error),
                    _ => continue,
                },
                Err(error) => tracing::debug!("serving IPv4 only: {error}"),
            }
            return Ok(listeners);
        }
    }

    /// The first socket's address, with the port that was picked.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Serves on the sockets of `other` too.
    pub fn include(&mut self, mut other: Self) {
        self.sockets.append(&mut other.sockets);
    }

    /// Copies of the sockets, to accept connections on.
    pub(crate) fn copies(&self) -> io::Result<Vec<TcpListener>> {
        self.sockets.iter().map(TcpListener::try_clone).collect()
    }

    fn single(address: SocketAddr) -> Result<Self, BindError> {
        let (host, is_port_picked) = (Some(address.ip()), address.port() == 0);
        let bound = listen(address).and_then(|socket| {
            Ok(Self { address: socket.local_addr()?, sockets: vec![socket], host, is_port_picked })
        });
        bound.map_err(|cause| BindError { address, cause })
    }
}

/// Closing is not enough: a child process that another thread is just starting has a copy of each
/// socket until it executes its program, and the port would stay taken meanwhile.
impl Drop for Listeners {
    fn drop(&mut self) {
        for socket in &self.sockets {
            // Only Linux can shut a listener down. Elsewhere this fails and does no harm.
            drop(SockRef::from(socket).shutdown(Shutdown::Both));
        }
    }
}

fn listen(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = Socket::new(Domain::for_address(address), Type::STREAM, None)?;
    // A restart must not wait for old connections to time out. On Windows it never does, and the
    // option would let two servers share the port.
    if cfg!(unix) {
        socket.set_reuse_address(true)?;
    }
    // `::` means every interface of both families, whatever the system's default.
    if address.ip() == Ipv6Addr::UNSPECIFIED {
        socket.set_only_v6(false)?;
    }
    socket.set_nonblocking(true)?;
    socket.bind(&address.into())?;
    socket.listen(BACKLOG)?;
    Ok(socket.into())
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn a_copy_of_a_socket_stops_listening_too() {
        let listeners = Listeners::bind(None, 0).unwrap();
        let copy = listeners.sockets[0].try_clone().unwrap();
        assert_eq!(copy.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
        drop(listeners);
        assert_eq!(copy.accept().unwrap_err().kind(), ErrorKind::InvalidInput);
    }
}
