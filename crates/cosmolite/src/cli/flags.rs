//! Flags as typed, and how they become one [`Config`].

use std::net::IpAddr;
use std::path::PathBuf;

use super::feature_flags::FeatureFlags;
use super::log::LogLevel;
use super::region_flags::RegionFlags;
use super::time::{parse_date, parse_duration};
use anyhow::{Context, Result, ensure};
use clap::Args;
use clap::builder::{BoolishValueParser, PossibleValuesParser, TypedValueParser};
use cosmolite::{
    AccountConfig, AccountKey, Billing, CertificateSource, Config, Consistency, Credentials,
    Endpoint, Prices, RoleAssignment, RoleScope, ServerConfig, Settings,
};
use cosmolite_management::{named_assignment, named_role};

pub(super) const DEFAULT_PORT: u16 = 8081;

// Where an emulator is: the one to start, or the one that a subcommand calls.
#[derive(Args)]
#[command(next_help_heading = "Address and key")]
pub(super) struct Target {
    /// The emulator's IP address. Serve on 0.0.0.0 or :: to let other machines in
    #[arg(long, env = "COSMOLITE_HOST", global = true, default_value = "localhost")]
    #[arg(value_parser = parse_host)]
    pub(super) host: Host,

    /// The emulator's port, for both HTTPS and HTTP. Serve on 0 to pick a free one [default: 8081]
    #[arg(long, env = "COSMOLITE_PORT", global = true)]
    pub(super) port: Option<u16>,

    /// The account key, in base64 [default: the well-known emulator key]
    #[arg(long, env = "COSMOLITE_KEY", global = true, hide_env_values = true)]
    pub(super) key: Option<AccountKey>,
}

/// `None` is `localhost`.
#[derive(Clone, Copy)]
pub(super) struct Host(pub(super) Option<IpAddr>);

#[derive(Args)]
pub(super) struct ServeFlags {
    #[command(flatten)]
    account: AccountFlags,
    #[command(flatten)]
    features: FeatureFlags,
    #[command(flatten)]
    regions: RegionFlags,
    #[command(flatten)]
    data: DataFlags,
    #[command(flatten)]
    access: AccessFlags,
    #[command(flatten)]
    certificate: CertificateFlags,

    /// What to log on standard error. 'info' adds one line for each request [default: warn]
    #[arg(long, env = "COSMOLITE_LOG_LEVEL", help_heading = "Log", value_name = "LEVEL")]
    #[arg(ignore_case = true)]
    pub(super) log_level: Option<LogLevel>,
}

#[derive(Args)]
#[command(next_help_heading = "Account")]
struct AccountFlags {
    /// How request units are paid for, which decides how expired items are purged
    #[arg(long, env = "COSMOLITE_BILLING", value_name = "MODE", default_value = "provisioned")]
    #[arg(ignore_case = true, value_parser = one_of(BILLING_MODES))]
    billing: Billing,

    /// Answer 429 to requests over the throughput. They are counted either way
    #[arg(long, env = "COSMOLITE_THROTTLE", value_parser = BoolishValueParser::new())]
    throttle: bool,

    /// The account's default consistency level [default: Session]
    #[arg(long, env = "COSMOLITE_CONSISTENCY", value_name = "LEVEL")]
    #[arg(ignore_case = true, value_parser = consistency_level())]
    consistency: Option<Consistency>,

    /// How long an expired item waits before the purge may take it, such as 30 or 5m
    #[arg(long, env = "COSMOLITE_PURGE_DELAY", value_name = "SECONDS", default_value = "0")]
    #[arg(value_parser = parse_duration)]
    purge_delay: u32,

    /// Keep all versions and deletes for the change feed of every container
    #[arg(long, env = "COSMOLITE_CONTINUOUS_BACKUP", value_parser = BoolishValueParser::new())]
    continuous_backup: bool,

    /// Where the clock starts: a day such as 2030-01-01, an RFC 3339 time or Unix seconds [default: now]
    #[arg(long, env = "COSMOLITE_CLOCK_START", value_name = "DATE", value_parser = parse_date)]
    clock_start: Option<u32>,

    /// Start with the emulator's clock frozen
    #[arg(long, env = "COSMOLITE_CLOCK_FROZEN", value_parser = BoolishValueParser::new())]
    clock_frozen: bool,

    /// Prices for the estimated bill: 100 RU/s for an hour, the same under autoscale, and a
    /// million serverless RU [default: 0.008,0.012,0.25]
    #[arg(long, env = "COSMOLITE_PRICES", value_name = "MANUAL,AUTOSCALE,SERVERLESS")]
    #[arg(value_parser = parse_prices)]
    prices: Option<Prices>,
}

#[derive(Args)]
#[command(next_help_heading = "Data")]
struct DataFlags {
    /// Keep everything in this folder, across restarts and crashes [default: in memory only]
    #[arg(long, env = "COSMOLITE_DATA_PATH", value_name = "DIR")]
    data_path: Option<PathBuf>,

    /// Start with what this folder, Bicep or JSON template, or .csh script holds, and return to it
    /// on 'reset'. A --data-path that has data keeps it
    #[arg(long, env = "COSMOLITE_SEED", value_name = "PATH")]
    seed: Option<PathBuf>,

    /// For a --seed that is a template, a file of parameters or NAME=VALUE. May be repeated
    #[arg(long, env = "COSMOLITE_PARAMETERS", value_name = "FILE|NAME=VALUE")]
    parameters: Vec<PathBuf>,
}

#[derive(Args)]
#[command(next_help_heading = "Access")]
struct AccessFlags {
    /// The URL that SDKs are told to use [default: the one that each request was sent to]
    #[arg(long, env = "COSMOLITE_GATEWAY_ENDPOINT", value_name = "URL")]
    gateway_endpoint: Option<Endpoint>,

    /// A second key, in base64, that can read but not write
    #[arg(long, env = "COSMOLITE_READ_ONLY_KEY", value_name = "KEY", hide_env_values = true)]
    read_only_key: Option<AccountKey>,

    /// Refuse keys and resource tokens, so that only Entra ID tokens get in
    #[arg(long, env = "COSMOLITE_DISABLE_LOCAL_AUTH", value_parser = BoolishValueParser::new())]
    disable_local_auth: bool,

    /// Give a principal the role reader or contributor, as in app=reader@shop/carts. May be repeated
    #[arg(long, env = "COSMOLITE_ROLE", value_name = "PRINCIPAL=ROLE[@DB[/CONTAINER]]")]
    #[arg(value_delimiter = ',', value_parser = parse_role)]
    role: Vec<RoleAssignment>,

    /// Accept any unexpired JWT as an Entra ID token. No signature is checked, so anyone who can
    /// connect can read and write items
    #[arg(long, env = "COSMOLITE_ENTRA_SKIP_SIGNATURE_CHECK")]
    #[arg(value_parser = BoolishValueParser::new())]
    entra_skip_signature_check: bool,

    /// Let web pages of this origin call the emulator, or those of any with '*'. May be repeated
    #[arg(long, env = "COSMOLITE_CORS_ORIGIN", value_name = "ORIGIN", value_delimiter = ',')]
    #[arg(value_parser = parse_origin)]
    cors_origin: Vec<String>,
}

#[derive(Args)]
#[command(next_help_heading = "Certificate")]
pub(super) struct CertificateFlags {
    /// Where the generated certificate is kept [default: 'cosmolite' in the user's data folder]
    #[arg(long, env = "COSMOLITE_CERT_DIR", value_name = "DIR")]
    cert_dir: Option<PathBuf>,

    /// One more host name or IP address for the generated certificate. May be repeated
    #[arg(long, env = "COSMOLITE_CERT_NAME", value_name = "NAME", value_delimiter = ',')]
    cert_name: Vec<String>,

    /// Serve your own certificate, from a PEM or PFX file
    #[arg(long, env = "COSMOLITE_CERT_PATH", value_name = "FILE", conflicts_with = "cert_name")]
    cert_path: Option<PathBuf>,

    /// A PEM file with its private key, if --cert-path does not hold it
    #[arg(long, env = "COSMOLITE_CERT_KEY_PATH", value_name = "FILE", requires = "cert_path")]
    cert_key_path: Option<PathBuf>,

    /// The password of the PFX file
    #[arg(long, env = "COSMOLITE_CERT_PASSWORD", value_name = "TEXT", requires = "cert_path")]
    #[arg(hide_env_values = true)]
    cert_password: Option<String>,
}

const BILLING_MODES: [(&str, Billing); 2] =
    [("provisioned", Billing::Provisioned), ("serverless", Billing::Serverless)];

impl ServeFlags {
    pub(super) fn consistency(&self) -> Option<Consistency> {
        self.account.consistency
    }

    pub(super) fn parameters(&self) -> Vec<PathBuf> {
        self.data.parameters.clone()
    }

    pub(super) fn into_config(self, target: Target) -> Result<Config> {
        Ok(self.regions.apply(Config {
            host: target.host.0,
            port: target.port.unwrap_or(DEFAULT_PORT),
            extra_ports: Vec::new(),
            certificate: self.certificate.into(),
            account: AccountConfig {
                disable_local_auth: self.access.disable_local_auth,
                role_assignments: self.access.role.clone(),
                features: self.features.into(),
                ..self.account.into_config()
            },
            server: self.access.into_config(target.key.unwrap_or_default())?,
            data_path: self.data.data_path,
            seed: self.data.seed,
        }))
    }
}

impl AccountFlags {
    fn into_config(self) -> AccountConfig {
        AccountConfig {
            billing: self.billing,
            consistency: self.consistency.unwrap_or(Consistency::Session),
            settings: Settings { throttle: self.throttle, purge_delay_seconds: self.purge_delay },
            prices: self.prices.unwrap_or_default(),
            continuous_backup: self.continuous_backup,
            clock_start: self.clock_start,
            clock_frozen: self.clock_frozen,
            ..Config::default().account
        }
    }
}

impl AccessFlags {
    fn into_config(self, key: AccountKey) -> Result<ServerConfig> {
        let Self {
            gateway_endpoint, read_only_key, entra_skip_signature_check, cors_origin, ..
        } = self;
        ensure!(
            read_only_key.as_ref().is_none_or(|read_only| read_only.as_str() != key.as_str()),
            "--read-only-key is the account key, so it could write; choose another"
        );
        Ok(ServerConfig {
            credentials: Credentials { key, read_only_key, entra_skip_signature_check },
            gateway_endpoint,
            cors_origins: cors_origin,
            ..ServerConfig::default()
        })
    }
}

impl From<CertificateFlags> for CertificateSource {
    fn from(flags: CertificateFlags) -> Self {
        match flags.cert_path {
            Some(path) => Self::Supplied {
                path,
                key_path: flags.cert_key_path,
                password: flags.cert_password,
            },
            None => Self::Generated { folder: flags.cert_dir, names: flags.cert_name },
        }
    }
}

pub(super) fn consistency_level() -> impl TypedValueParser<Value = Consistency> {
    one_of(Consistency::ALL.map(|level| (level.name(), level)))
}

/// Named values of a type that does not know clap.
fn one_of<T: Copy + Send + Sync + 'static, const N: usize>(
    choices: [(&'static str, T); N],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.map(|(name, _)| name)).try_map(move |typed| {
        let choice = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(&typed));
        choice.map(|&(_, value)| value).ok_or("no such value")
    })
}

fn parse_host(text: &str) -> Result<Host, &'static str> {
    if text.eq_ignore_ascii_case("localhost") {
        return Ok(Host(None));
    }
    let address = text.trim_matches(['[', ']']).parse();
    address
        .map(|ip| Host(Some(ip)))
        .map_err(|_| "expected localhost or an IP address, such as 0.0.0.0")
}

fn parse_role(text: &str) -> Result<RoleAssignment> {
    let usage = "expected PRINCIPAL=reader or PRINCIPAL=contributor, with @DB or @DB/CONTAINER to \
                 narrow it; 'cosmolite role' assigns custom roles";
    let (principal, rest) =
        text.split_once('=').filter(|(it, _)| !it.trim().is_empty()).context(usage)?;
    let (role, scope) = rest.split_once('@').unwrap_or((rest, "/"));
    let role_id = named_role(role.trim(), &[]).context(usage)?;
    Ok(named_assignment(principal.trim(), role_id, parse_scope(scope.trim())?))
}

/// Takes `DB` or `DB/CONTAINER`, or a scope as Azure writes it, which starts with a slash.
pub(super) fn parse_scope(text: &str) -> Result<RoleScope> {
    ensure!(!text.is_empty(), "expected DB or DB/CONTAINER");
    let path = match text.split_once('/') {
        Some(("", _)) => text.to_owned(),
        Some((database, container)) => format!("/dbs/{database}/colls/{container}"),
        None => format!("/dbs/{text}"),
    };
    Ok(path.parse()?)
}

fn parse_origin(text: &str) -> Result<String> {
    Ok(if text == "*" { text.to_owned() } else { text.parse::<Endpoint>()?.to_string() })
}

fn parse_prices(text: &str) -> Result<Prices, &'static str> {
    let price =
        |text: &str| text.trim().parse().ok().filter(|it: &f64| it.is_finite() && *it >= 0.0);
    match text.split(',').map(price).collect::<Vec<_>>()[..] {
        [Some(manual), Some(autoscale), Some(serverless)] => {
            Ok(Prices { manual, autoscale, serverless })
        }
        _ => Err("expected three prices, such as 0.008,0.012,0.25"),
    }
}
