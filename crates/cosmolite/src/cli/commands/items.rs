//! `put`, and the parts of `get` and `rm` that are about one item.

use std::io::{self, IsTerminal};
use std::path::Path;

use anyhow::{Error, Result, anyhow, bail};
use cosmolite::seed::ItemFile;
use cosmolite_model::{Body, KeyPart, PartitionKey, json as model_json};
use http::{Method, StatusCode};
use serde_json::json;

use super::requests;
use super::service::{Call, Service};
use crate::cli::client::Client;
use crate::cli::operands::{ContainerName, Operands, misuse};
use crate::cli::output::{counted, progress_bar, remark};
use crate::cli::text_file::STANDARD_STREAM;

const KEYS_SHOWN_MAX: usize = 5;

#[derive(clap::Args)]
#[command(override_usage = "cosmolite put [OPTIONS] <DB/CONTAINER> [JSON|FILE]")]
pub(crate) struct PutArgs {
    /// The container, and then items as JSON, or a file of them [default: standard input]
    #[arg(value_name = "ARGUMENT", required = true)]
    words: Vec<String>,
}

/// Upserts the items one by one, as an application would, so they are charged and logged.
pub(super) async fn put(client: &Client, args: PutArgs) -> Result<String> {
    let mut operands = Operands::new(args.words);
    let (name, source) = (operands.container()?, operands.optional());
    operands.finish()?;
    let mut service = Service::new(client);
    let schema = service.key_schema(&name).await?;
    let file = match source.as_deref() {
        None if io::stdin().is_terminal() => {
            return Err(misuse("give the items as JSON, or a file"));
        }
        None | Some(STANDARD_STREAM) => {
            ItemFile::from_reader("standard input", io::stdin().lock())?
        }
        Some(json) if json.trim_start().starts_with(['{', '[']) => {
            ItemFile::from_reader("the argument", json.as_bytes())?
        }
        Some(path) => ItemFile::read(Path::new(path))?,
    };
    let items = file.items()?;
    let progress = progress_bar(items.len() as u64)?;
    for item in &items {
        let stored = async {
            let key = schema.extract(Body::parse(item.as_bytes())?.view());
            let call = Call::new(Method::POST, name.path(&["docs"])).key(&key).body(item);
            service.send(&call.header("x-ms-documentdb-is-upsert", true)).await
        };
        if let Err(error) = stored.await {
            progress.finish_and_clear();
            let cause =
                format!("{error} Stored before it: {}.", counted(progress.position(), "item"));
            return Err(file.blame(item, cause).into());
        }
        progress.inc(1);
    }
    progress.finish_and_clear();
    let (items, repairs) = (counted(progress.position(), "item"), file.id_repairs()?);
    let report = format!("Stored {items} in {name} for {} RU. {repairs}", service.charge);
    Ok(format!("{}\n", report.trim_end()))
}

/// Reads or deletes one item, and returns the reply's body. With no `key`, it looks for the id.
pub(super) async fn address(
    client: &Client,
    method: Method,
    name: &ContainerName,
    (id, key): (&str, &[String]),
) -> Result<String> {
    if id.is_empty() {
        return Err(misuse("the item's id is empty"));
    }
    let mut service = Service::new(client);
    let key = find_key(&mut service, name, id, key).await?;
    let reply = match service.send(&Call::new(method, name.path(&["docs", id])).key(&key)).await {
        Ok(reply) => reply,
        Err(error) => return Err(explain(client, error, name, id, &key).await),
    };
    remark(format_args!("{} RU", service.charge));
    Ok(String::from_utf8(reply.into_body().into())?)
}

async fn explain(
    client: &Client,
    error: Error,
    name: &ContainerName,
    id: &str,
    key: &PartitionKey,
) -> Error {
    match Client::status_of(&error) {
        // The key has served to read the container, so the fault lies with the id.
        Some(StatusCode::UNAUTHORIZED) => {
            anyhow!("Azure's gateway cannot address an item by the id '{id}'; a query finds it")
        }
        Some(StatusCode::NOT_FOUND) => {
            let hint = requests::latest_hint(client, name, id).await.unwrap_or_default();
            let text = format!("{name} has no item '{id}' under the key {key}. {hint}");
            anyhow!("{}", text.trim_end())
        }
        _ => error,
    }
}

async fn find_key(
    service: &mut Service<'_>,
    name: &ContainerName,
    id: &str,
    typed: &[String],
) -> Result<PartitionKey> {
    let schema = service.key_schema(name).await?;
    if !typed.is_empty() {
        let paths: Vec<_> = schema.paths.iter().map(ToString::to_string).collect();
        let wanted = format!("give one value for each path of the key: {}", paths.join(" "));
        if typed.len() != paths.len() {
            return Err(misuse(wanted));
        }
        return Ok(typed.iter().map(|word| key_part(word)).collect());
    }
    if matches!(&schema.paths[..], [only] if only.segments() == ["id"]) {
        return Ok([KeyPart::String(id.into())].into_iter().collect());
    }
    let query = format!("SELECT TOP {KEYS_SHOWN_MAX} * FROM c WHERE c.id = @id");
    let spec = json!({ "query": query, "parameters": [{ "name": "@id", "value": id }] });
    let mut keys = Vec::new();
    let call = Call::query(name, &spec);
    let found = service.each_page(&call, |items| {
        for item in items {
            keys.push(schema.extract(Body::parse(item.get().as_bytes())?.view()));
        }
        Ok(())
    });
    found.await?;
    if keys.len() > 1 {
        let keys: Vec<_> = keys.iter().map(ToString::to_string).collect();
        bail!("'{id}' exists under several keys, such as {}; put one after it", keys.join(", "));
    }
    keys.pop().ok_or_else(|| {
        anyhow!("{name} has no item '{id}'; put its key after the id to learn whether it expired")
    })
}

/// A word that is JSON means that, and any other is a string. `{}` is a key that is absent.
fn key_part(word: &str) -> KeyPart {
    match model_json::parse(word.as_bytes()) {
        Ok(value) if value.as_array().is_none() => KeyPart::from(&value),
        _ => KeyPart::String(word.into()),
    }
}
