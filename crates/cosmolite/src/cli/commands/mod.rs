//! The subcommands that do one thing and print the outcome. Nearly all call a running emulator.

mod cert;
mod clock;
mod create;
mod env;
mod export;
mod fault;
mod import;
mod items;
mod query;
mod region;
mod requests;
mod resources;
mod role;
mod service;
mod snapshot;
mod split;
mod stats;
mod throttle;
mod ttl;

use anyhow::Result;
use clap::Subcommand;
use http::Method;
use serde::de::IgnoredAny;
use serde_json::json;

use super::client::Client;
use super::flags::Target;
use super::output::print;

#[derive(Subcommand)]
pub(super) enum Command {
    /// Run a query, or explain what it costs
    Query(query::Args),
    /// List the databases, a database's containers, or a container's items
    Ls(resources::ListArgs),
    /// Show a database, a container or an item
    Get(resources::GetArgs),
    /// Create or replace items
    Put(items::PutArgs),
    /// Delete a database, a container or an item
    Rm(resources::RemoveArgs),
    /// Create a database or a container
    Create(create::CreateArgs),
    /// Show or set a container's indexing policy
    Index(create::IndexArgs),
    /// Show whether requests over the throughput are refused, or turn that on or off
    Throttle(throttle::Args),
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
    /// Show, define or assign the roles of Entra ID tokens
    Role(role::Args),
    /// Print an Entra ID token, for the data plane or for Resource Manager
    Token(role::TokenArgs),
    /// Print the variables that point the Azure CLI, Terraform and credentials at the emulator
    Env(env::Args),
    /// Show the latest requests, with their charges
    Requests(requests::Args),
    /// Make chosen requests fail, wait or lose their connection
    Fault(fault::Args),
    /// Save the whole state under a name, or return to it
    Snapshot(snapshot::Args),
    /// Write everything, or one container, in a form that --seed and 'import' read
    Export(export::Args),
    /// Load a seed folder, a template or a file of items into a running emulator
    Import(import::Args),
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
            Self::Query(args) => query::run(&client, args).await,
            Self::Ls(args) => resources::list(&client, args).await,
            Self::Get(args) => resources::get(&client, args).await,
            Self::Put(args) => items::put(&client, args).await,
            Self::Rm(args) => resources::remove(&client, args).await,
            Self::Create(args) => create::create(&client, args).await,
            Self::Index(args) => create::index(&client, args).await,
            Self::Throttle(args) => throttle::run(&client, args).await,
            Self::Clock(args) => clock::run(&client, args).await,
            Self::Ttl(args) => ttl::run(&client, args).await,
            Self::Stats(args) => stats::run(&client, args).await,
            Self::Split(args) => split::run(&client, args).await,
            Self::Region(args) => region::run(&client, args).await,
            Self::Role(args) => role::run(&client, args).await,
            Self::Token(args) => role::token(&client, args).await,
            Self::Env(args) => env::run(&client, args).await,
            Self::Requests(args) => requests::run(&client, args).await,
            Self::Fault(args) => fault::run(&client, args).await,
            Self::Snapshot(args) => snapshot::run(&client, args).await,
            Self::Export(args) => export::run(&client, args).await,
            Self::Import(args) => import::run(&client, args).await,
            Self::Reset { force } => reset(&client, force).await,
            Self::Cert(args) => return Ok(print(cert::run(args)?)?),
        };
        Ok(print(output?)?)
    }
}

async fn reset(client: &Client, force: bool) -> Result<String> {
    client.control::<IgnoredAny>(Method::POST, "reset", Some(json!({ "force": force }))).await?;
    Ok("The emulator is back as it started.\n".to_owned())
}
