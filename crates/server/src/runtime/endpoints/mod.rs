//! The endpoints of the account's regions: their ports, their URLs, and how an outage shows.
//!
//! The account decides which regions there are. The endpoints follow it after each change and
//! whenever they are listed, so a region has its port before anyone is told of it.

mod ports;
mod urls;

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use cosmolite_engine::{Account, RegionId, Topology, region_label};
use parking_lot::{Mutex, MutexGuard};
use serde::{Deserialize, Serialize};
use tokio::sync::{Notify, mpsc};
use tokio::time::timeout;

pub(crate) use self::ports::OpenPort;
use self::ports::Ports;
pub use self::urls::region_host_names;
use crate::config::{Config, RegionEndpoints};
use crate::listeners::Listeners;
use crate::protocol::{DropConnection, Endpoint, Viewpoint};

/// A silent region gives a connection up after this long, since its client may have left unseen.
const SILENCE_MAX: Duration = Duration::from_secs(240);

/// What a client meets at the endpoint of a region that is down.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Outage {
    /// Requests get 503.
    #[default]
    #[serde(alias = "503")]
    Unavailable,
    /// The port is closed. A region that shares its port drops each request's connection.
    Refused,
    /// Requests get no answer.
    Silent,
}

pub(crate) struct Endpoints {
    account: Arc<Account>,
    state: Mutex<State>,
    changed: Notify,
    /// Every request asks this, so that with one region none need take the lock.
    has_had_several: AtomicBool,
}

#[derive(Default)]
struct State {
    style: RegionEndpoints,
    gateway: Option<Endpoint>,
    /// The URLs that the user has given, by the label of the region's name.
    urls: HashMap<String, Endpoint>,
    outages: HashMap<RegionId, Outage>,
    /// This is `None` unless a server is listening and gives each region a port.
    ports: Option<Ports>,
    is_closed: bool,
}

impl Endpoints {
    pub(super) fn new(account: Arc<Account>) -> Self {
        let has_had_several = (account.topology().known_names.len() > 1).into();
        Self { account, state: Mutex::default(), changed: Notify::new(), has_had_several }
    }

    pub(super) fn has_had_several(&self) -> bool {
        self.has_had_several.load(Ordering::Relaxed)
    }

    pub(crate) fn configure(&self, config: &Config) {
        let mut state = self.state.lock();
        state.style = config.region_endpoints;
        state.gateway.clone_from(&config.gateway_endpoint);
        let urls = config.region_urls.iter().map(|(name, url)| (region_label(name), url.clone()));
        state.urls.extend(urls);
    }

    /// Opens the regions' ports beside `main`, now and as regions come, until [`Self::close`].
    pub(crate) fn listen(&self, main: &Listeners) -> mpsc::UnboundedReceiver<OpenPort> {
        let (sender, opened) = mpsc::unbounded_channel();
        let mut state = self.state.lock();
        state.ports = (state.style == RegionEndpoints::Ports).then(|| Ports::new(main, sender));
        state.is_closed = false;
        drop(state);
        self.follow_account();
        opened
    }

    pub(crate) fn close(&self) {
        let mut state = self.state.lock();
        (state.ports, state.is_closed) = (None, true);
        self.changed.notify_waiters();
    }

    pub(super) fn follow_account(&self) {
        drop(self.current());
        self.changed.notify_waiters();
    }

    /// `None` goes back to the URL that follows from the one that a client has dialled.
    pub(super) fn set_url(&self, name: &str, url: Option<Endpoint>) {
        let urls = &mut self.state.lock().urls;
        match url {
            Some(url) => urls.insert(region_label(name), url),
            None => urls.remove(&region_label(name)),
        };
    }

    pub(super) fn outage(&self, region: RegionId) -> Outage {
        self.state.lock().outages.get(&region).copied().unwrap_or_default()
    }

    pub(super) fn set_outage(&self, region: RegionId, outage: Outage) {
        self.state.lock().outages.insert(region, outage);
    }

    pub(super) fn forget_outages(&self) {
        self.state.lock().outages.clear();
    }

    /// The regions as they stand, and the URL of each, in the same order.
    pub(crate) fn locations(&self, from: Viewpoint<'_>) -> (Arc<Topology>, Vec<String>) {
        let (state, topology) = self.current();
        let urls = topology.regions.iter().map(|it| state.advertised_url(&topology, it.id, from));
        let urls = urls.collect();
        (topology, urls)
    }

    /// The URL of the region that a request has come to.
    pub(crate) fn own_url(&self, region: RegionId, from: Viewpoint<'_>) -> Option<Endpoint> {
        let topology = self.account.topology();
        self.state.lock().url(&topology, region, from)
    }

    /// The region that has this host name, where regions are told apart by name.
    pub(crate) fn region_named(&self, authority: &str) -> Option<RegionId> {
        // The only region that an account has ever had is at the global endpoint.
        let topology = self.has_had_several().then(|| self.account.topology())?;
        self.state.lock().region_named(&topology, authority)
    }

    /// Fails if the region is down and gives no reply, after as long as it stays silent.
    pub(super) async fn reach(&self, region: RegionId) -> Result<(), DropConnection> {
        match self.outage_in_effect(region) {
            None | Some(Outage::Unavailable) => return Ok(()),
            Some(Outage::Refused) => {}
            Some(Outage::Silent) => drop(timeout(SILENCE_MAX, self.end_of_silence(region)).await),
        }
        Err(DropConnection)
    }

    async fn end_of_silence(&self, region: RegionId) {
        loop {
            let changed = self.changed.notified();
            let is_closed = self.state.lock().is_closed;
            if is_closed || self.outage_in_effect(region) != Some(Outage::Silent) {
                return;
            }
            changed.await;
        }
    }

    fn outage_in_effect(&self, region: RegionId) -> Option<Outage> {
        let is_down = self.account.topology().region(region).is_some_and(|it| !it.is_up());
        is_down.then(|| self.outage(region))
    }

    /// The topology is read under the lock, so that the ports never go back to an older one.
    fn current(&self) -> (MutexGuard<'_, State>, Arc<Topology>) {
        let mut state = self.state.lock();
        let topology = self.account.topology();
        self.has_had_several.store(topology.known_names.len() > 1, Ordering::Relaxed);
        let State { ports, outages, .. } = &mut *state;
        if let Some(ports) = ports {
            ports.follow(&topology, |region| outages.get(&region) == Some(&Outage::Refused));
        }
        (state, topology)
    }
}
