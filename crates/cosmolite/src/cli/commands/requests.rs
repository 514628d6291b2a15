//! `requests`, which shows the request log.

use std::cmp::Reverse;
use std::time::Duration;

use anyhow::Result;
use clap::builder::BoolishValueParser;
use http::Method;
use serde::Deserialize;
use serde_json::Value;

use crate::cli::client::Client;
use crate::cli::operands::ContainerName;
use crate::cli::output::{Format, print};
use crate::cli::table;

const SUBJECT_CHARS_SHOWN: usize = 60;
const MESSAGE_CHARS_SHOWN: usize = 300;
const POLL_INTERVAL: Duration = Duration::from_millis(200);
const TEXT_COLUMNS: usize = 4;
const HEADINGS: [&str; 7] =
    ["REGION", "OPERATION", "CONTAINER", "ITEM OR QUERY", "STATUS", "RU", "MS"];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// How many to show
    #[arg(long, short = 'n', default_value_t = 20)]
    count: usize,
    /// The costliest first, rather than the newest
    #[arg(long)]
    costliest: bool,
    /// Only those that failed
    #[arg(long, env = "COSMOLITE_ERRORS", value_parser = BoolishValueParser::new())]
    errors: bool,
    /// Show the newest last, and go on showing requests as they come
    #[arg(long, short, env = "COSMOLITE_FOLLOW", value_parser = BoolishValueParser::new())]
    #[arg(conflicts_with = "costliest")]
    follow: bool,
    #[command(flatten)]
    format: Format,
}

#[derive(Deserialize)]
struct Log {
    requests: Vec<Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    sequence: u64,
    operation: String,
    database: Option<String>,
    container: Option<String>,
    region: Option<String>,
    status: u16,
    substatus: Option<u32>,
    charge: f64,
    duration_ms: f64,
    query: Option<String>,
    id: Option<String>,
    key: Option<Value>,
    message: Option<String>,
    hint: Option<String>,
    /// The entry as the emulator gave it.
    #[serde(skip)]
    whole: Value,
}

/// Oldest first.
async fn fetch(client: &Client, after: u64) -> Result<Vec<Entry>> {
    let route = format!("requests?after={after}");
    let Log { requests } = client.control(Method::GET, &route, None).await?;
    let parse = |whole: Value| Entry::deserialize(&whole).map(|entry| Entry { whole, ..entry });
    Ok(requests.into_iter().map(parse).collect::<Result<_, _>>()?)
}

/// What the log says of the last request for that item.
pub(super) async fn latest_hint(client: &Client, name: &ContainerName, id: &str) -> Option<String> {
    let is_it =
        |entry: &Entry| entry.id.as_deref() == Some(id) && entry.place() == name.to_string();
    fetch(client, 0).await.ok()?.into_iter().rfind(is_it)?.hint
}

pub(super) async fn run(client: &Client, args: Args) -> Result<String> {
    let is_shown = |entry: &Entry| !args.errors || entry.status >= 400 || entry.message.is_some();
    let mut entries = fetch(client, 0).await?;
    let mut last = entries.last().map_or(0, |entry| entry.sequence);
    entries.retain(is_shown);
    entries.reverse();
    if args.costliest {
        entries.sort_by_key(|entry| Reverse((entry.charge * 100.0).round() as u64));
    }
    entries.truncate(args.count);
    if !args.follow {
        return Ok(show(&entries, args.format));
    }
    entries.reverse();
    loop {
        if !entries.is_empty() {
            print(show(&entries, args.format))?;
        }
        tokio::time::sleep(POLL_INTERVAL).await;
        entries = fetch(client, last).await?;
        if let Some(first) = entries.first().filter(|it| last > 0 && it.sequence > last + 1) {
            tracing::warn!("{} requests left the log unseen", first.sequence - last - 1);
        }
        last = entries.last().map_or(last, |entry| entry.sequence);
        entries.retain(is_shown);
    }
}

/// The cause of a failure ends its line, so that its length moves no column.
fn show(entries: &[Entry], format: Format) -> String {
    if format.json {
        return entries.iter().map(|entry| format!("{}\n", entry.whole)).collect();
    }
    let headings = HEADINGS.map(String::from);
    let rows: Vec<_> = [headings].into_iter().chain(entries.iter().map(Entry::row)).collect();
    // An account with one region has no use for the first column.
    let first = usize::from(entries.iter().all(|entry| entry.region.is_none()));
    let shown: Vec<_> = rows.iter().map(|row| &row[first..]).collect();
    let table = table::render(&shown, TEXT_COLUMNS - first);
    let heading = entries.iter().find_map(Entry::cause).map(|_| "CAUSE".to_owned());
    let causes = [heading].into_iter().chain(entries.iter().map(Entry::cause));
    let lines = table.lines().zip(causes).map(|(row, cause)| match cause {
        Some(cause) => format!("{row}  {}\n", table::plain(&cause)),
        None => format!("{row}\n"),
    });
    lines.collect()
}

impl Entry {
    fn place(&self) -> String {
        let ids = self.database.as_ref().zip(self.container.as_ref());
        ids.map(|(database, container)| format!("{database}/{container}")).unwrap_or_default()
    }

    fn row(&self) -> [String; HEADINGS.len()] {
        let key = self.key.as_ref().map(Value::to_string);
        let item = self.id.iter().chain(&key).cloned().collect::<Vec<_>>().join(" ");
        let on_one_line = |query: &String| query.split_whitespace().collect::<Vec<_>>().join(" ");
        let substatus = self.substatus.filter(|code| *code > 0).map(|code| format!("/{code}"));
        [
            self.region.clone().unwrap_or_default(),
            self.operation.clone(),
            self.place(),
            table::abridged(&self.query.as_ref().map_or(item, on_one_line), SUBJECT_CHARS_SHOWN),
            format!("{}{}", self.status, substatus.unwrap_or_default()),
            format!("{:.2}", self.charge),
            format!("{:.2}", self.duration_ms),
        ]
    }

    fn cause(&self) -> Option<String> {
        let message = || Some(table::abridged(self.message.as_ref()?, MESSAGE_CHARS_SHOWN));
        self.hint.clone().or_else(message)
    }
}
