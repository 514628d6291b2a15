use std::net::IpAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{SystemTime, UNIX_EPOCH};

use cosmolite_engine::{Config as AccountConfig, TimeSource};
use cosmolite_script::QuickJs;
use cosmolite_server::{Config as ServerConfig, RegionEndpoints, region_host_names};

use crate::certificate::CertificateSource;

/// All that an emulator is started with. The defaults are the command's, except for the port.
#[derive(Clone)]
pub struct Config {
    /// The address to listen on. `None` is loopback, on both IPv4 and IPv6.
    pub host: Option<IpAddr>,
    /// 0, the default, picks a free one.
    pub port: u16,
    /// More ports that serve all that `port` does.
    pub extra_ports: Vec<u16>,
    pub certificate: CertificateSource,
    /// Keys, and who is let in.
    pub server: ServerConfig,
    /// Billing, throttling, consistency and the clock.
    pub account: AccountConfig,
    /// The folder that keeps everything. `None` is memory only.
    pub data_path: Option<PathBuf>,
    /// A [`crate::seed`] folder or a template to start from.
    pub seed: Option<PathBuf>,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            host: None,
            port: 0,
            extra_ports: Vec::new(),
            certificate: CertificateSource::default(),
            server: ServerConfig::default(),
            data_path: None,
            seed: None,
            account: AccountConfig {
                scripts: Some(Arc::new(QuickJs)),
                ..AccountConfig::new(Arc::new(SystemClock), fastrand::u64(..))
            },
        }
    }
}

impl Config {
    /// [`Self::certificate`], with the host names of the regions if they are told apart by name.
    pub fn served_certificate(&self) -> CertificateSource {
        let mut source = self.certificate.clone();
        if let CertificateSource::Generated { names, .. } = &mut source
            && self.server.region_endpoints == RegionEndpoints::Names
        {
            names.extend(region_host_names(names, &self.account.regions.names));
        }
        source
    }
}

struct SystemClock;

impl TimeSource for SystemClock {
    fn unix_millis(&self) -> u64 {
        SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as u64)
    }
}
