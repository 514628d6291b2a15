//! From the options of Microsoft's images to a [`Config`]. A flag wins over a `COSMOLITE_*`
//! variable, that over a variable of the vNext image, and that over one of the classic image.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use cosmolite::{AccountKey, CertificateSource, Config, Consistency, Endpoint};
use rustls::pki_types::ServerName;

use super::variables::{Classic, parse_consistency, parse_switch, read, read_with};
use crate::cli::flags::{ServeFlags, Target, consistency_level};
use crate::cli::log::LogLevel;

const HEALTH_PORT: u16 = 8080;
const EXPLORER_PORT: u16 = 1234;
/// The volumes of the vNext and the classic image, from the root.
const DATA_VOLUME: &str = "data";
pub(super) const CLASSIC_VOLUME: &str = "tmp/cosmos/appdata";

#[derive(clap::Args)]
// Here that flag also takes a bare host, so ours gives up its name and keeps its variable.
#[command(mut_arg("gateway_endpoint", |flag| flag.long("gateway-url").hide(true)))]
pub(crate) struct Args {
    #[command(flatten)]
    image: ImageFlags,
    #[command(flatten)]
    _ignored: IgnoredFlags,
    #[command(flatten)]
    flags: ServeFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Image")]
struct ImageFlags {
    /// The scheme of the printed endpoint. Every port serves both [default: http]
    #[arg(long, ignore_case = true)]
    protocol: Option<Protocol>,
    /// The port for /alive, /ready and /status [default: 8080]
    #[arg(long, value_name = "PORT")]
    health_port: Option<u16>,
    /// Whether to listen on the explorer's port [default: true]
    #[arg(long, value_name = "BOOL", value_parser = parse_switch)]
    #[arg(num_args = 0..=1, default_missing_value = "true")]
    enable_explorer: Option<bool>,
    /// The explorer's port [default: 1234]
    #[arg(long, value_name = "PORT")]
    explorer_port: Option<u16>,
    /// A file that holds the account key
    #[arg(long, value_name = "FILE")]
    key_file: Option<PathBuf>,
    /// The host or URL that SDKs are told to use [default: the one that each request was sent to]
    #[arg(long = "gateway-endpoint", value_name = "HOST")]
    gateway: Option<String>,
    /// Another name for --consistency
    #[arg(long, value_name = "LEVEL", ignore_case = true, value_parser = consistency_level())]
    default_consistency_level: Option<Consistency>,
    /// Start with what the .csh scripts of --init-path create
    #[arg(long, value_name = "BOOL", value_parser = parse_switch)]
    #[arg(num_args = 0..=1, default_missing_value = "true")]
    enable_init_data: Option<bool>,
    /// The folder of those scripts [default: /init]
    #[arg(long, value_name = "DIR")]
    init_path: Option<PathBuf>,
    /// The folder in which /data, /tmp/cosmos and /etc/hostname are looked for
    #[arg(long, env = "COSMOLITE_ROOT", value_name = "DIR", default_value = "/")]
    root: PathBuf,
}

// Accepted so that a command line written for the vNext image starts.
#[derive(clap::Args)]
struct IgnoredFlags {
    #[arg(long, hide = true)]
    explorer_protocol: Option<String>,
    #[arg(long, hide = true)]
    query_buffer_size: Option<String>,
    #[arg(long, hide = true, num_args = 0..=1)]
    enable_telemetry: Option<String>,
    #[arg(long, hide = true, num_args = 0..=1)]
    enable_otlp: Option<String>,
    #[arg(long, hide = true, num_args = 0..=1)]
    enable_console: Option<String>,
    #[arg(long, hide = true, num_args = 0..=1)]
    verbose: Option<String>,
    #[arg(long, hide = true, num_args = 0..=1)]
    enable_package_update: Option<String>,
    #[arg(long, hide = true)]
    gateway_engine: Option<String>,
    #[arg(long, hide = true)]
    change_stream_retention_size_mb: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Protocol {
    Http,
    #[value(alias = "https-insecure")]
    Https,
}

/// All that the options decide.
pub(super) struct Plan {
    pub(super) config: Config,
    /// The parameters of a seed that is a template.
    pub(super) parameters: Vec<PathBuf>,
    pub(super) scheme: &'static str,
    /// What each of the config's extra ports is for: a label and a path.
    pub(super) purposes: Vec<(&'static str, &'static str)>,
    pub(super) root: PathBuf,
    /// The folder of the scripts to run, if any are to be.
    pub(super) init_scripts: Option<PathBuf>,
}

impl Args {
    pub(crate) fn log_level(&self) -> Option<LogLevel> {
        self.flags.log_level.or_else(|| read_choice("LOG_LEVEL"))
    }

    pub(super) fn into_plan(self, mut target: Target) -> Result<Plan> {
        let (image, classic) = (self.image, Classic::read());
        target.port = target.port.or_else(|| read("PORT")).or(classic.port);
        if target.key.is_none() {
            target.key = image.key()?.or_else(|| classic.key.clone());
        }
        let consistency = image.consistency().or(self.flags.consistency()).or(classic.consistency);
        let parameters = self.flags.parameters();
        let mut config = self.flags.into_config(target)?;
        let init_scripts = image.init_scripts();
        let scheme = image.scheme();

        config.server.answers_probes = true;
        if let Some(endpoint) = image.gateway(&config)? {
            config.server.gateway_endpoint = Some(endpoint);
        }
        config.account.consistency = consistency.unwrap_or(config.account.consistency);
        config.account.settings.throttle |= classic.throttles;
        config.data_path = config.data_path.or_else(|| image.data_path(&classic));
        config.certificate = image.certificate(&config, classic.names);
        let purposes = image.add_ports(&mut config);
        Ok(Plan { config, parameters, scheme, purposes, init_scripts, root: image.root })
    }
}

impl ImageFlags {
    fn scheme(&self) -> &'static str {
        match self.protocol.or_else(|| read_choice("PROTOCOL")) {
            None | Some(Protocol::Http) => "http",
            Some(Protocol::Https) => "https",
        }
    }

    fn key(&self) -> Result<Option<AccountKey>> {
        let Some(file) = self.key_file.clone().or_else(|| read("KEY_FILE")) else {
            return Ok(None);
        };
        let failure = || format!("cannot use the key file {}", file.display());
        fs::read_to_string(&file)
            .with_context(failure)?
            .trim()
            .parse()
            .map(Some)
            .with_context(failure)
    }

    fn consistency(&self) -> Option<Consistency> {
        self.default_consistency_level
            .or_else(|| read_with("DEFAULT_CONSISTENCY_LEVEL", parse_consistency))
    }

    fn init_scripts(&self) -> Option<PathBuf> {
        let variable = || read_with("ENABLE_INIT_DATA", parse_switch);
        let folder = self.init_path.clone().or_else(|| read("INIT_PATH"));
        let is_on = self.enable_init_data.or_else(variable) == Some(true);
        is_on.then(|| folder.unwrap_or_else(|| self.root.join("init")))
    }

    /// A bare host gets our scheme, and our port unless it has one.
    fn gateway(&self, config: &Config) -> Result<Option<Endpoint>> {
        let is_unset = config.server.gateway_endpoint.is_none();
        let variable = || read("GATEWAY_PUBLIC_ENDPOINT").filter(|_| is_unset);
        let Some(text) = self.gateway.clone().or_else(variable) else { return Ok(None) };
        let url = if text.contains("://") {
            text.clone()
        } else if text.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok()) {
            format!("{}://{text}", self.scheme())
        } else {
            ensure!(config.port != 0, "with --port 0, the gateway endpoint '{text}' needs a port");
            format!("{}://{text}:{}", self.scheme(), config.port)
        };
        url.parse().map(Some).with_context(|| format!("cannot use the gateway endpoint '{text}'"))
    }

    fn data_path(&self, classic: &Classic) -> Option<PathBuf> {
        read("DATA_PATH").or_else(|| match classic.persists {
            None => Some(self.root.join(DATA_VOLUME)),
            Some(true) => Some(self.root.join(CLASSIC_VOLUME)),
            Some(false) => None,
        })
    }

    fn certificate(&self, config: &Config, aliases: Vec<String>) -> CertificateSource {
        let mut source = match (&config.certificate, read("CERT_PATH")) {
            (CertificateSource::Generated { .. }, Some(path)) => {
                CertificateSource::Supplied { path, key_path: None, password: None }
            }
            (source, _) => source.clone(),
        };
        match &mut source {
            CertificateSource::Supplied { password, .. } => {
                *password = password.take().or_else(|| std::env::var("CERT_SECRET").ok());
            }
            CertificateSource::Generated { folder, names } => {
                // Beside the data, so that it lasts as long as the volume.
                let beside_data = config.data_path.as_ref().map(|data| data.join("certificate"));
                *folder = folder.take().or(beside_data);
                let gateway = config.server.gateway_endpoint.as_ref().map(|url| url.host().into());
                let found = aliases.into_iter().chain(gateway).chain(hostname(&self.root));
                // Docker's own host names are hexadecimal, and one that is all digits is invalid.
                names.extend(found.filter(|name| ServerName::try_from(name.as_str()).is_ok()));
            }
        }
        source
    }

    fn add_ports(&self, config: &mut Config) -> Vec<(&'static str, &'static str)> {
        let health = self.health_port.or_else(|| read("HEALTH_PORT")).unwrap_or(HEALTH_PORT);
        let explorer =
            self.explorer_port.or_else(|| read("EXPLORER_PORT")).unwrap_or(EXPLORER_PORT);
        let explores = self.enable_explorer.or_else(|| read_with("ENABLE_EXPLORER", parse_switch));
        let wanted = [
            Some((health, ("Health", "ready"))),
            explores.unwrap_or(true).then_some((explorer, ("Explorer", "_explorer/"))),
        ];
        let mut purposes = Vec::new();
        for (port, purpose) in wanted.into_iter().flatten() {
            // Every port serves everything, so one that is named twice needs one listener.
            if port == 0 || (port != config.port && !config.extra_ports.contains(&port)) {
                config.extra_ports.push(port);
                purposes.push(purpose);
            }
        }
        purposes
    }
}

fn read_choice<T: ValueEnum>(name: &str) -> Option<T> {
    read_with(name, |text| T::from_str(text, true))
}

fn hostname(root: &Path) -> Option<String> {
    let from_file = || Some(fs::read_to_string(root.join("etc/hostname")).ok()?.trim().to_owned());
    read("HOSTNAME").or_else(from_file)
}
