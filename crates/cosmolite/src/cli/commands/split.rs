use anyhow::{Context, Result};
use http::Method;
use serde::Deserialize;
use serde_json::json;

use crate::cli::client::Client;
use crate::cli::operands::{ContainerName, Operands};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The container
    #[arg(value_name = "DB/CONTAINER", required = true)]
    words: Vec<String>,
    /// The id of the partition key range to split [default: the widest]
    #[arg(long, value_name = "ID")]
    range: Option<u32>,
}

#[derive(Deserialize)]
struct Split {
    children: [String; 2],
}

pub(super) async fn run(client: &Client, args: Args) -> Result<String> {
    let (mut operands, range) = (Operands::new(args.words), args.range);
    let ContainerName { database, container } = operands.container()?;
    operands.finish()?;
    let body = json!({ "database": database, "container": container, "range": range });
    let split = client.control(Method::POST, "split", Some(body)).await;
    let Split { children: [low, high] } =
        split.with_context(|| format!("cannot split {database}/{container}"))?;
    Ok(format!("{database}/{container}: the new ranges are {low} and {high}\n"))
}
