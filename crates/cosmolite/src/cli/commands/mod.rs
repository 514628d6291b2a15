//! The subcommands that do one thing and print the outcome. All but `cert` call a running emulator.

mod cert;
mod clock;
mod fault;
mod region;
mod requests;
mod snapshot;
mod split;
mod stats;
mod transfer;
mod ttl;

use std::io::{self, Write};

use anyhow::Result;
use clap::Subcommand;
use http::Method;
use serde::de::IgnoredAny;
use serde_json::json;

use super::client::Client;
use super::flags::Target;

#[derive(Subcommand)]
pub(super) enum Command {
    /// Show, advance, freeze or resume a running emulator's clock
    Clock(clock::Args),
    /// Show or set a container's default time to live
    Ttl(ttl::Args),
    /// Show items, expiry and request units by container, and the estimated bill
    Stats(stats::Args),
    /// Split a physical partition of a container in two
    Split(split::Args),
    /// Show the regions, take one down, change its lag or fail over to it
    Region(region::Args),
    /// Show the latest requests, with their charges
    Requests(requests::Args),
    /// Make chosen requests fail, wait or lose their connection
    Fault(fault::Args),
    /// Save the whole state under a name, or return to it
    Snapshot(snapshot::Args),
    /// Write everything to a folder that --seed and 'import' read
    Export(transfer::ExportArgs),
    /// Load a seed folder, or a file of items, into a running emulator
    Import(transfer::ImportArgs),
    /// Return to the seed, or to no data, with the clock and settings as they started
    Reset {
        /// Needed if the emulator has a --data-path
        #[arg(long)]
        force: bool,
    },
    /// Print the certificate that the emulator serves, for clients to trust
    Cert(cert::Args),
}

impl Command {
    pub(super) async fn run(self, target: Target) -> Result<()> {
        let client = Client::new(target);
        let output = match self {
            Self::Clock(args) => clock::run(&client, args).await,
            Self::Ttl(args) => ttl::run(&client, args).await,
            Self::Stats(args) => stats::run(&client, args).await,
            Self::Split(args) => split::run(&client, args).await,
            Self::Region(args) => region::run(&client, args).await,
            Self::Requests(args) => requests::run(&client, args).await,
            Self::Fault(args) => fault::run(&client, args).await,
            Self::Snapshot(args) => snapshot::run(&client, args).await,
            Self::Export(args) => transfer::export(&client, args).await,
            Self::Import(args) => transfer::import(&client, args).await,
            Self::Reset { force } => reset(&client, force).await,
            Self::Cert(args) => return print(&cert::run(args)?),
        };
        print(output?.as_bytes())
    }
}

fn print(output: &[u8]) -> Result<()> {
    let mut stdout = io::stdout();
    Ok(stdout.write_all(output).and_then(|()| stdout.flush())?)
}

async fn reset(client: &Client, force: bool) -> Result<String> {
    client.control::<IgnoredAny>(Method::POST, "reset", Some(json!({ "force": force }))).await?;
    Ok("The emulator is back as it started.\n".to_owned())
}
