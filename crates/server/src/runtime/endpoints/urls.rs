//! The URLs of regions. They follow from the one that a client has dialled, so that they hold
//! behind a mapped port or under another host name.

use std::net::IpAddr;

use cosmolite_engine::{RegionId, Topology, region_label};
use http::uri::Authority;

use super::State;
use crate::config::RegionEndpoints;
use crate::protocol::{Endpoint, Viewpoint};

/// This stands in for `localhost` or an address, from which no name that resolves can be made.
/// It has three labels because clients refuse a wildcard certificate for `*.localhost`.
const LOOPBACK_ACCOUNT: &str = "cosmolite.documents.localhost";
const LOOPBACK_WILDCARD: &str = "*.documents.localhost";

impl State {
    /// The URL that the account document gives for a region. A lone region shares the global one.
    pub(super) fn advertised_url(
        &self,
        topology: &Topology,
        region: RegionId,
        from: Viewpoint<'_>,
    ) -> String {
        let own = match topology.regions.len() {
            1 => self.given_url(topology, region).cloned(),
            _ => self.url(topology, region, from),
        };
        let url = own.as_ref().or(self.gateway.as_ref()).map_or(from.dialled, Endpoint::as_base);
        format!("{url}/")
    }

    pub(super) fn url(
        &self,
        topology: &Topology,
        region: RegionId,
        from: Viewpoint<'_>,
    ) -> Option<Endpoint> {
        if let Some(given) = self.given_url(topology, region) {
            return Some(given.clone());
        }
        let base = self.gateway.as_ref().map_or(from.dialled, Endpoint::as_base);
        let (scheme, authority) = (base.scheme, base.authority.parse::<Authority>().ok()?);
        let (host, dialled_port) = (authority.host(), authority.port_u16());
        let (host, port) = match self.style {
            RegionEndpoints::Names => {
                let global = split_region(topology, host).map(|(global, _)| global);
                let name = topology.name_of(region)?;
                (regional_host(global.as_deref().unwrap_or(host), name), dialled_port)
            }
            RegionEndpoints::Ports => {
                let dialled_port = dialled_port.unwrap_or(scheme.default_port());
                (host.to_owned(), Some(self.mapped_port(topology, region, dialled_port, from)?))
            }
        };
        let port = port.map(|port| format!(":{port}")).unwrap_or_default();
        Some(Endpoint::new(scheme, format!("{host}{port}").parse().ok()?))
    }

    /// A region's port is taken to be mapped as far from its own number as the dialled one is.
    fn mapped_port(
        &self,
        topology: &Topology,
        region: RegionId,
        dialled: u16,
        from: Viewpoint<'_>,
    ) -> Option<u16> {
        let ports = self.ports.as_ref()?;
        let own = ports.of(region)?;
        let reached = if self.gateway.is_some() { ports.main() } else { from.port };
        // A port whose URL had to be given says nothing of how the others are mapped.
        if ports.region_on(reached).is_some_and(|it| self.given_url(topology, it).is_some()) {
            return Some(own);
        }
        let mapped = i32::from(own) + i32::from(dialled) - i32::from(reached);
        Some(u16::try_from(mapped).ok().filter(|port| *port > 0).unwrap_or(own))
    }

    pub(super) fn region_named(&self, topology: &Topology, authority: &str) -> Option<RegionId> {
        let is_given = |url: &Endpoint| url.as_base().authority.eq_ignore_ascii_case(authority);
        let given = self.urls.iter().find(|(_, url)| is_given(url));
        given.and_then(|(label, _)| topology.id_of(label)).or_else(|| {
            Some(split_region(topology, authority.parse::<Authority>().ok()?.host())?.1)
        })
    }

    fn given_url(&self, topology: &Topology, region: RegionId) -> Option<&Endpoint> {
        self.urls.get(&region_label(topology.name_of(region)?))
    }
}

/// The names that a certificate for `hosts` also needs when `regions` are told apart by name.
/// Those under `localhost` cover regions that are added later too.
pub fn region_host_names(hosts: &[String], regions: &[String]) -> Vec<String> {
    let is_regional = |host: &str| {
        let suffix = split_host(host).0.rsplit_once('-').map(|(_, suffix)| suffix);
        regions.iter().any(|it| suffix.is_some_and(|end| region_label(it) == region_label(end)))
    };
    let is_global = |host: &&String| is_account_name(host) && !is_regional(host);
    let of_host = |host| regions.iter().map(move |region| regional_host(host, region));
    let names = hosts.iter().filter(is_global).map(String::as_str).flat_map(of_host);
    names.chain([LOOPBACK_WILDCARD.to_owned()]).collect()
}

/// Azure's scheme: the account `shop.example` has the region `shop-westus.example`.
fn regional_host(global: &str, region: &str) -> String {
    let global = if is_account_name(global) { global } else { LOOPBACK_ACCOUNT };
    let (account, domain) = split_host(global);
    format!("{account}-{}{domain}", region_label(region))
}

/// The reverse of [`regional_host`].
fn split_region(topology: &Topology, host: &str) -> Option<(String, RegionId)> {
    let (first, domain) = split_host(host);
    let (account, label) = first.rsplit_once('-')?;
    Some((format!("{account}{domain}"), topology.id_of(label)?))
}

/// The first label, and the rest with its dot.
fn split_host(host: &str) -> (&str, &str) {
    host.split_at(host.find('.').unwrap_or(host.len()))
}

fn is_account_name(host: &str) -> bool {
    let is_address = host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok();
    !(is_address || host.starts_with('*') || host.eq_ignore_ascii_case("localhost"))
}
