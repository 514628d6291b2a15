use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use clap::ValueEnum;
use clap::builder::BoolishValueParser;
use cosmolite::{Config, Emulator, RegionList, RegionReport, StartError};
use serde_json::json;

use super::flags::{ServeFlags, Target};
use super::{forecast, stop};

/// More than the server's limit on connections. Shells often start with 256 or 1,024.
const DESCRIPTORS_WANTED: u64 = 16_384;

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    pub(super) flags: ServeFlags,

    /// How to say on standard output that it is ready. 'json' is one line, for programs
    #[arg(long, env = "COSMOLITE_BANNER", help_heading = "As a child process")]
    #[arg(value_name = "FORMAT", default_value = "text")]
    banner: Banner,

    /// Stop when standard input closes, as a pipe does however the parent process ends
    #[arg(long, env = "COSMOLITE_STOP_WITH_STDIN", help_heading = "As a child process")]
    #[arg(value_parser = BoolishValueParser::new())]
    stop_with_stdin: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Banner {
    Text,
    Json,
}

/// Serves until it is told to stop.
pub(super) async fn run(args: Args, target: Target) -> Result<()> {
    // Before the banner, since whoever waits for it may signal at once.
    let signal = stop::signal()?;
    let parameters = args.flags.parameters();
    let emulator = start(args.flags.into_config(target)?, &parameters)?;
    announce(&match args.banner {
        Banner::Text => banner(&emulator),
        Banner::Json => json_banner(&emulator),
    });
    warn_if_exposed(&emulator);
    tokio::select! {
        () = signal => {}
        closed = stop::stdin_closed(), if args.stop_with_stdin => closed?,
    }
    Ok(emulator.stop()?)
}

pub(super) fn start(config: Config, parameters: &[PathBuf]) -> Result<Emulator, StartError> {
    if let Err(error) = rlimit::increase_nofile_limit(DESCRIPTORS_WANTED) {
        tracing::debug!("cannot raise the limit on open files: {error}");
    }
    stop::survive_file_size_limit();
    let emulator = Emulator::start_with_parameters(config, parameters)?;
    // Loading data frees much memory, which an idle allocator would otherwise keep.
    mimalloc::collect(true);
    emulator.set_forecaster(forecast::answer);
    Ok(emulator)
}

/// Nobody reading the banner is no reason to stop serving.
pub(super) fn announce(banner: &str) {
    if let Err(error) = io::stdout().write_all(banner.as_bytes()) {
        tracing::debug!("cannot print the banner: {error}");
    }
}

pub(super) fn warn_if_exposed(emulator: &Emulator) {
    if !emulator.address().ip().is_loopback() && emulator.key().is_well_known() {
        tracing::warn!("other machines can connect and the key is public; set your own with --key");
    }
}

fn banner(emulator: &Emulator) -> String {
    let (version, endpoint) = (env!("CARGO_PKG_VERSION"), emulator.endpoint());
    let mut text = format!("Cosmolite {version} is ready at {endpoint}\n");
    text += &format!("Connection string: {}\n", emulator.connection_string());
    if let Some(path) = emulator.certificate().path() {
        text += &format!("Certificate: {}\n", path.display());
    }
    text += &region_lines(emulator);
    text + &format!("Explorer: {}\n", emulator.explorer_url())
}

/// A lone region is at the global endpoint, and needs no line.
pub(super) fn region_lines(emulator: &Emulator) -> String {
    let RegionList { regions, .. } = emulator.regions();
    let line = |RegionReport { endpoint, stats, .. }: &RegionReport| {
        let role = match (stats.up, stats.writable) {
            (false, _) => "down",
            (true, true) => "reads and writes",
            (true, false) => "reads",
        };
        format!("Region {} ({role}): {endpoint}\n", stats.name)
    };
    regions.iter().filter(|_| regions.len() > 1).map(line).collect()
}

fn json_banner(emulator: &Emulator) -> String {
    let certificate = emulator.certificate();
    let banner = json!({
        "endpoint": emulator.endpoint(),
        "key": emulator.key().as_str(),
        "connectionString": emulator.connection_string(),
        "certificate": certificate.pem(),
        "certificatePath": certificate.path().and_then(|path| path.to_str()),
        "regions": emulator.regions().regions.iter().map(|region| {
            json!({ "name": region.stats.name, "endpoint": region.endpoint })
        }).collect::<Vec<_>>(),
    });
    format!("{banner}\n")
}
