//! A port for each region.

use std::collections::HashMap;
use std::net::{IpAddr, TcpListener};

use cosmolite_engine::{RegionId, Topology};
use tokio::sync::{mpsc, watch};

use crate::listeners::Listeners;

/// A removed region keeps its port, to answer 403/1008, until this many newer ones have been named.
const REMOVED_KEPT: u32 = 64;

/// A region's port, for the transport to accept connections on.
pub(crate) struct OpenPort {
    pub(crate) region: RegionId,
    pub(crate) sockets: Vec<TcpListener>,
    /// Its sender is dropped when the port closes.
    pub(crate) closing: watch::Receiver<()>,
}

pub(super) struct Ports {
    host: Option<IpAddr>,
    main: u16,
    /// The system picked the main port, so its neighbours mean nothing to the user.
    is_main_picked: bool,
    regions: HashMap<RegionId, Port>,
    opened: mpsc::UnboundedSender<OpenPort>,
}

#[derive(Default)]
struct Port {
    /// A port that is closed for an outage keeps its number.
    number: Option<u16>,
    wanted: Option<Wanted>,
    /// The sender is dropped first, so that the transport stops before the sockets fail.
    open: Option<(watch::Sender<()>, Listeners)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Wanted {
    /// Clients are sent to it, so any port is better than none.
    Open,
    /// Only clients that knew the region earlier can find it, and only where it was then.
    OpenWhereItWas,
    Closed,
}

impl Ports {
    pub(super) fn new(main: &Listeners, opened: mpsc::UnboundedSender<OpenPort>) -> Self {
        let (host, is_main_picked) = (main.host, main.is_port_picked);
        Self { host, main: main.address().port(), is_main_picked, regions: HashMap::new(), opened }
    }

    pub(super) fn main(&self) -> u16 {
        self.main
    }

    pub(super) fn of(&self, region: RegionId) -> Option<u16> {
        self.regions.get(&region)?.number
    }

    pub(super) fn region_on(&self, port: u16) -> Option<RegionId> {
        self.regions.iter().find(|(_, it)| it.number == Some(port)).map(|(region, _)| *region)
    }

    /// `refuses` tells the regions whose port is closed while they are down.
    pub(super) fn follow(&mut self, topology: &Topology, refuses: impl Fn(RegionId) -> bool) {
        let known = topology.known_names.len() as u32;
        if known < 2 {
            return;
        }
        for id in (1..=known).map(RegionId) {
            let wanted = match topology.region(id) {
                Some(region) if !region.is_up() && refuses(id) => Wanted::Closed,
                Some(_) if topology.regions.len() > 1 => Wanted::Open,
                None if id.0 + REMOVED_KEPT < known => Wanted::Closed,
                _ => Wanted::OpenWhereItWas,
            };
            let mut port = self.regions.remove(&id).unwrap_or_default();
            if port.wanted.replace(wanted) != Some(wanted) {
                match wanted {
                    Wanted::Closed => port.open = None,
                    _ if port.open.is_some() => {}
                    _ => self.open(id, &mut port, wanted),
                }
            }
            self.regions.insert(id, port);
        }
    }

    fn open(&self, region: RegionId, port: &mut Port, wanted: Wanted) {
        let beside_main = u16::try_from(u32::from(self.main) + region.0).ok();
        let usual = port.number.or(beside_main.filter(|_| !self.is_main_picked));
        let listeners = match usual.map(|number| Listeners::bind(self.host, number)) {
            Some(Ok(listeners)) => Ok(listeners),
            _ if wanted == Wanted::OpenWhereItWas => return,
            Some(Err(error)) => {
                tracing::warn!("{error}; that region gets a free port instead");
                Listeners::bind(self.host, 0)
            }
            None => Listeners::bind(self.host, 0),
        };
        match listeners.map_err(|error| error.cause).and_then(|it| Ok((it.copies()?, it))) {
            Ok((sockets, listeners)) => {
                let (close, closing) = watch::channel(());
                // The transport is gone only when the server is stopping.
                drop(self.opened.send(OpenPort { region, sockets, closing }));
                port.number = Some(listeners.address().port());
                port.open = Some((close, listeners));
            }
            Err(cause) => {
                tracing::error!("a region has no port, and will be tried again: {cause}");
                port.wanted = None;
            }
        }
    }
}
