//! `ls`, `get` and `rm`, which take a database, a container or an item.

use anyhow::{Result, ensure};
use clap::builder::BoolishValueParser;
use http::Method;
use serde_json::{Value, json};

use super::service::{Call, Service, no_container, no_database};
use super::{items, ttl};
use crate::cli::client::Client;
use crate::cli::operands::{Operands, Place};
use crate::cli::output::{Format, Rows};
use crate::cli::table;

const PAGE_SIZE: &str = "x-ms-max-item-count";

#[derive(clap::Args)]
#[command(override_usage = "cosmolite ls [OPTIONS] [DB[/CONTAINER]]")]
pub(crate) struct ListArgs {
    /// A database, for its containers, or a container, for its items
    #[arg(value_name = "ARGUMENT")]
    words: Vec<String>,
    #[command(flatten)]
    format: Format,
}

#[derive(clap::Args)]
#[command(override_usage = "cosmolite get [OPTIONS] <DB[/CONTAINER]> [ID [KEY]...]")]
pub(crate) struct GetArgs {
    /// A database or a container; then an item's id; then its partition key, if you know it
    #[arg(value_name = "ARGUMENT", required = true, allow_negative_numbers = true)]
    words: Vec<String>,
    #[command(flatten)]
    format: Format,
}

#[derive(clap::Args)]
#[command(override_usage = "cosmolite rm [OPTIONS] <DB[/CONTAINER]> [ID [KEY]...]")]
pub(crate) struct RemoveArgs {
    /// A database or a container; then an item's id; then its partition key, if you know it
    #[arg(value_name = "ARGUMENT", required = true, allow_negative_numbers = true)]
    words: Vec<String>,
    /// Delete a database that has containers, or a container that has items
    #[arg(long, short, env = "COSMOLITE_RECURSIVE", value_parser = BoolishValueParser::new())]
    recursive: bool,
}

impl Place {
    fn path(&self) -> Vec<&str> {
        match self {
            Self::Database(id) => vec!["dbs", id],
            Self::Container(name) => name.path(&[]),
        }
    }

    fn children(&self) -> Call<'_> {
        let feed = if matches!(self, Self::Database(_)) { "colls" } else { "docs" };
        Call::new(Method::GET, [self.path(), vec![feed]].concat())
    }

    fn name_if_absent(&self, error: anyhow::Error) -> anyhow::Error {
        Client::when_absent(error, || match self {
            Self::Database(id) => no_database(id),
            Self::Container(name) => no_container(name),
        })
    }
}

pub(super) async fn list(client: &Client, args: ListArgs) -> Result<String> {
    let mut operands = Operands::new(args.words);
    let place = if operands.is_empty() { None } else { Some(operands.place()?) };
    operands.finish()?;
    let call = place.as_ref().map_or_else(|| Call::new(Method::GET, vec!["dbs"]), Place::children);
    let summarize: Option<fn(&Value) -> Value> = match place {
        _ if !args.format.is_for_a_person() => None,
        None => Some(|database| json!({ "DATABASE": database["id"] })),
        Some(Place::Database(_)) => Some(summarize_container),
        Some(Place::Container(_)) => None,
    };
    let (mut service, mut rows) = (Service::new(client), Rows::new(args.format)?);
    let call = call.header(PAGE_SIZE, -1);
    let listed = service.each_page(&call, |page| match summarize {
        None => rows.extend(page.into_iter().map(|row| row.get())),
        Some(summarize) => page.into_iter().try_for_each(|row| {
            rows.extend([summarize(&row.get().parse()?).to_string().as_str()].into_iter())
        }),
    });
    listed.await.map_err(|error| place.iter().fold(error, |error, it| it.name_if_absent(error)))?;
    rows.finish().map(|_| String::new())
}

fn summarize_container(container: &Value) -> Value {
    let paths = container["partitionKey"]["paths"].as_array().into_iter().flatten();
    json!({
        "CONTAINER": container["id"],
        "KEY": paths.filter_map(Value::as_str).collect::<Vec<_>>().join(" "),
        "TTL": ttl::describe(container["defaultTtl"].as_i64()),
    })
}

pub(super) async fn get(client: &Client, args: GetArgs) -> Result<String> {
    let mut operands = Operands::new(args.words);
    let text = match (operands.place()?, operands.optional()) {
        (Place::Container(name), Some(id)) => {
            items::address(client, Method::GET, &name, (&id, &operands.rest())).await?
        }
        (place, _) => {
            let read = Service::new(client).send(&Call::new(Method::GET, place.path())).await;
            String::from_utf8(read.map_err(|it| place.name_if_absent(it))?.into_body().into())?
        }
    };
    if !args.format.is_for_a_person() {
        return Ok(text + "\n");
    }
    Ok(table::plain_lines(&text.parse().map_or(text.clone(), |it: Value| format!("{it:#}"))) + "\n")
}

pub(super) async fn remove(client: &Client, args: RemoveArgs) -> Result<String> {
    let mut operands = Operands::new(args.words);
    let place = operands.place()?;
    let (name, contents) = match &place {
        Place::Database(id) => (id.clone(), "containers"),
        Place::Container(name) => (name.to_string(), "items"),
    };
    if let (Place::Container(container), Some(id)) = (&place, operands.optional()) {
        items::address(client, Method::DELETE, container, (&id, &operands.rest())).await?;
        return Ok(table::plain(&format!("Deleted '{id}' from {name}.")) + "\n");
    }
    let mut service = Service::new(client);
    // An id that a script has left out must not take the whole container with it.
    if !args.recursive {
        let first = service.json(&place.children().header(PAGE_SIZE, 1)).await;
        let first: Value = first.map_err(|error| place.name_if_absent(error))?;
        ensure!(first["_count"] == 0, "{name} has {contents}; add --recursive to delete them too");
    }
    let deleted = service.send(&Call::new(Method::DELETE, place.path())).await;
    deleted.map_err(|error| place.name_if_absent(error))?;
    Ok(table::plain(&format!("Deleted {name}.")) + "\n")
}
