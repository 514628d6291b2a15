use std::cmp::Reverse;

use anyhow::Result;
use http::Method;
use serde::Deserialize;

use crate::cli::client::Client;
use crate::cli::table;

const QUERY_CHARS_SHOWN: usize = 60;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// How many to show
    #[arg(long, short = 'n', default_value_t = 20)]
    count: usize,
    /// The costliest first, rather than the newest
    #[arg(long)]
    costliest: bool,
}

#[derive(Deserialize)]
struct Log {
    requests: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    operation: String,
    database: Option<String>,
    container: Option<String>,
    region: Option<String>,
    status: u16,
    charge: f64,
    duration_ms: f64,
    query: Option<String>,
}

pub(super) async fn run(client: &Client, args: Args) -> Result<String> {
    let Log { mut requests } = client.control(Method::GET, "requests", None).await?;
    requests.reverse();
    if args.costliest {
        requests.sort_by_key(|entry| Reverse((entry.charge * 100.0).round() as u64));
    }
    requests.truncate(args.count);
    let headings = ["OPERATION", "CONTAINER", "QUERY", "STATUS", "RU", "MS"];
    if requests.iter().all(|entry| entry.region.is_none()) {
        return Ok(table::with_headings(headings, requests.into_iter().map(row), 3));
    }
    let rows = requests
        .into_iter()
        .map(|mut entry| after(entry.region.take().unwrap_or_default(), row(entry)));
    Ok(table::with_headings(after("REGION", headings), rows, 4))
}

fn after<T>(first: T, [a, b, c, d, e, f]: [T; 6]) -> [T; 7] {
    [first, a, b, c, d, e, f]
}

fn row(entry: Entry) -> [String; 6] {
    let container =
        entry.database.zip(entry.container).map(|(database, id)| format!("{database}/{id}"));
    let query = entry.query.unwrap_or_default();
    let on_one_line =
        query.chars().map(|character| if character.is_control() { ' ' } else { character });
    [
        entry.operation,
        container.unwrap_or_default(),
        on_one_line.take(QUERY_CHARS_SHOWN).collect(),
        entry.status.to_string(),
        format!("{:.2}", entry.charge),
        format!("{:.2}", entry.duration_ms),
    ]
}
