use anyhow::Result;
use http::Method;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::cli::client::Client;
use crate::cli::table;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Add a rule, as in 'fault add --status 429 --operation create --count 3'
    Add(Rule),
    /// Remove one rule, or all
    Clear { id: Option<u64> },
    /// Show the rules, and how often each has struck
    List,
}

#[derive(clap::Args, Serialize)]
#[serde(rename_all = "camelCase")]
struct Rule {
    /// Answer with this error, from 400 to 599
    #[arg(long, value_name = "CODE")]
    status: Option<u16>,
    /// With this substatus [default: 3200 for 429, and 1002 for 410]
    #[arg(long, value_name = "CODE")]
    substatus: Option<u32>,
    /// With this retry delay [default: 100 for 429]
    #[arg(long, value_name = "MS")]
    retry_after_ms: Option<u64>,
    /// Hold the request back this long
    #[arg(long, value_name = "MS")]
    delay_ms: Option<u64>,
    /// Drop the connection before the request runs, or after its commit
    #[arg(long, value_name = "WHEN", value_parser = ["before", "after"])]
    drop: Option<String>,
    /// Only these: create, upsert, read, replace, patch, delete, batch, deleteByKey, readFeed,
    /// changeFeed, query, execute, queryPlan, keyRanges, metadata, account, addresses, barrier
    /// [default: those up to execute]
    #[arg(long = "operation", value_name = "NAME", value_delimiter = ',')]
    operations: Vec<String>,
    /// Only in this database
    #[arg(long, value_name = "ID")]
    database: Option<String>,
    /// Only in this container
    #[arg(long, value_name = "ID")]
    container: Option<String>,
    /// Only in this region
    #[arg(long, value_name = "NAME")]
    region: Option<String>,
    /// Strike this many times [default: until cleared]
    #[arg(long, value_name = "N")]
    count: Option<u64>,
    /// Strike this share of requests, from 0 to 1
    #[arg(long, value_name = "SHARE")]
    rate: Option<f64>,
    /// Decides which requests --rate strikes
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

#[derive(Deserialize)]
struct Listing {
    faults: Vec<Listed>,
}

#[derive(Deserialize)]
struct Listed {
    id: u64,
    hits: u64,
    #[serde(flatten)]
    settings: Map<String, Value>,
}

pub(super) async fn run(client: &Client, args: Args) -> Result<String> {
    match args.action {
        Some(Action::Add(rule)) => {
            let Listed { id, .. } =
                client.control(Method::POST, "faults", Some(serde_json::to_value(rule)?)).await?;
            Ok(format!("Added fault rule {id}.\n"))
        }
        Some(Action::Clear { id }) => {
            let route = id.map_or_else(|| "faults".to_owned(), |id| format!("faults/{id}"));
            client.control::<IgnoredAny>(Method::DELETE, &route, None).await?;
            Ok(id.map_or_else(
                || "Cleared all fault rules.\n".to_owned(),
                |id| format!("Cleared fault rule {id}.\n"),
            ))
        }
        Some(Action::List) | None => {
            let Listing { faults } = client.control(Method::GET, "faults", None).await?;
            Ok(table::with_headings(["ID", "RULE", "HITS"], faults.into_iter().map(row), 2))
        }
    }
}

fn row(Listed { id, hits, mut settings }: Listed) -> [String; 3] {
    settings.retain(|name, value| {
        !(value.is_null() || *value == json!([]) || (name == "seed" && *value == 0))
    });
    [id.to_string(), Value::from(settings).to_string(), hits.to_string()]
}
