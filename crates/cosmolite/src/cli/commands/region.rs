//! `cosmolite region`: the regions' lag and state, outages and failover.

use std::time::Duration;

use anyhow::Result;
use http::Method;
use serde::Deserialize;
use serde_json::json;

use crate::cli::client::{Client, route};
use crate::cli::region_flags::parse_lag;
use crate::cli::table;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Show each region's role, state, lag and endpoint
    List,
    /// Add a region, which starts with all the data
    Add {
        name: String,
        /// Its lag, as in 5s or 200ms [default: --replication-lag]
        #[arg(long, value_name = "DURATION", value_parser = parse_lag)]
        lag: Option<Duration>,
    },
    /// Remove a region. Its endpoint then answers 403/1008
    Remove { name: String },
    /// Start an outage
    Down {
        name: String,
        /// What its clients meet: a 503, a closed port, or no answer [default: unavailable]
        #[arg(long, value_name = "KIND", value_parser = ["unavailable", "refused", "silent"])]
        outage: Option<String>,
    },
    /// End an outage
    Up { name: String },
    /// Set how long writes take between a region and the hub, on the emulator's clock
    Lag {
        name: String,
        #[arg(value_name = "DURATION", value_parser = parse_lag)]
        lag: Duration,
    },
    /// Make a region the hub, once all writes have reached it
    Failover {
        name: String,
        /// Do not wait, and lose the writes that have not reached it
        #[arg(long)]
        force: bool,
    },
}

#[derive(Deserialize)]
struct Listing {
    regions: Vec<Region>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Region {
    name: String,
    endpoint: String,
    status: String,
    hub: bool,
    writable: bool,
    lag_seconds: f64,
    incoming_writes: u64,
    unconfirmed_writes: u64,
}

pub(super) async fn run(client: &Client, args: Args) -> Result<String> {
    let of = |name: &str| route(&["regions", name]);
    let (method, path, body) = match args.action.unwrap_or(Action::List) {
        Action::List => (Method::GET, "regions".to_owned(), None),
        Action::Add { name, lag } => {
            let body = json!({ "name": name, "lagSeconds": lag.map(|lag| lag.as_secs_f64()) });
            (Method::POST, "regions".to_owned(), Some(body))
        }
        Action::Remove { name } => (Method::DELETE, of(&name), None),
        Action::Down { name, outage } => {
            (Method::PATCH, of(&name), Some(json!({ "status": "down", "outage": outage })))
        }
        Action::Up { name } => (Method::PATCH, of(&name), Some(json!({ "status": "up" }))),
        Action::Lag { name, lag } => {
            (Method::PATCH, of(&name), Some(json!({ "lagSeconds": lag.as_secs_f64() })))
        }
        Action::Failover { name, force } => {
            (Method::POST, "failover".to_owned(), Some(json!({ "region": name, "force": force })))
        }
    };
    let Listing { regions } = client.control(method, &path, body).await?;
    let headings = ["REGION", "ROLE", "STATUS", "ENDPOINT", "LAG", "INCOMING", "UNCONFIRMED"];
    Ok(table::with_headings(headings, regions.into_iter().map(row), 4))
}

fn row(region: Region) -> [String; 7] {
    let role = match (region.hub, region.writable) {
        (true, _) => "hub",
        (false, true) => "write",
        (false, false) => "read",
    };
    let lag = if region.hub { "-".to_owned() } else { format!("{}s", region.lag_seconds) };
    let [incoming, unconfirmed] =
        [region.incoming_writes, region.unconfirmed_writes].map(|it| it.to_string());
    [region.name, role.to_owned(), region.status, region.endpoint, lag, incoming, unconfirmed]
}
