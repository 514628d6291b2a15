use anyhow::Result;
use clap::ValueEnum;
use http::Method;
use serde::Deserialize;
use serde_json::json;

use crate::cli::client::Client;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Whether requests over the throughput get 429
    #[arg(ignore_case = true)]
    setting: Option<Switch>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Switch {
    On,
    Off,
}

#[derive(Deserialize)]
struct Settings {
    throttle: bool,
}

pub(super) async fn run(client: &Client, args: Args) -> Result<String> {
    let change = args.setting.map(|setting| json!({ "throttle": setting == Switch::On }));
    let method = if change.is_some() { Method::PATCH } else { Method::GET };
    let Settings { throttle } = client.control(method, "settings", change).await?;
    Ok(format!("Throttling is {}.\n", if throttle { "on" } else { "off" }))
}
