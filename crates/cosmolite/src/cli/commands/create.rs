//! `create` and `index`, which define databases and containers.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use cosmolite::seed::key_definition;
use http::{Method, StatusCode};
use serde_json::{Value, json};

use super::service::{Call, Service};
use super::ttl::{Setting, parse_setting};
use crate::cli::client::Client;
use crate::cli::operands::{Operands, Place, misuse};
use crate::cli::{table, text_file};

const POLICY_MEMBERS: [&str; 8] = [
    "indexingMode",
    "automatic",
    "includedPaths",
    "excludedPaths",
    "compositeIndexes",
    "spatialIndexes",
    "vectorIndexes",
    "fullTextIndexes",
];

#[derive(clap::Args)]
#[command(override_usage = "cosmolite create [OPTIONS] <DB[/CONTAINER]>")]
pub(crate) struct CreateArgs {
    /// A database, or a container. A container's database is created too, if need be
    #[arg(value_name = "ARGUMENT", required = true)]
    words: Vec<String>,
    /// The path of the partition key. Up to three make a hierarchical key [default: /id]
    #[arg(long, env = "COSMOLITE_PARTITION_KEY", value_name = "PATH", value_delimiter = ',')]
    partition_key: Vec<String>,
    /// 'on' (only items with a ttl of their own expire), or a duration such as 90d [default: off]
    #[arg(long, env = "COSMOLITE_TTL", value_parser = parse_setting)]
    ttl: Option<Setting>,
    /// A JSON file with the indexing policy. '-' is standard input
    #[arg(long, env = "COSMOLITE_INDEXING_POLICY", value_name = "FILE")]
    indexing_policy: Option<PathBuf>,
    /// Manual throughput, in RU/s. A database's is shared by its containers
    #[arg(long, env = "COSMOLITE_THROUGHPUT", value_name = "RU")]
    throughput: Option<u32>,
    /// The maximum of autoscale throughput, in RU/s
    #[arg(long, env = "COSMOLITE_AUTOSCALE", value_name = "RU")]
    autoscale: Option<u32>,
}

#[derive(clap::Args)]
#[command(override_usage = "cosmolite index [OPTIONS] <DB/CONTAINER> [FILE]")]
pub(crate) struct IndexArgs {
    /// The container, and then a file with its new policy, or with the JSON of 'query --explain'.
    /// '-' is standard input
    #[arg(value_name = "ARGUMENT", required = true)]
    words: Vec<String>,
}

impl CreateArgs {
    fn with_offer<'a>(&self, call: Call<'a>) -> Result<Call<'a>> {
        Ok(match (self.throughput, self.autoscale) {
            (Some(_), Some(_)) => return Err(misuse("give --throughput or --autoscale, not both")),
            (Some(ru), None) => call.header("x-ms-offer-throughput", ru),
            (None, Some(ru)) => {
                call.header("x-ms-cosmos-offer-autopilot-settings", json!({ "maxThroughput": ru }))
            }
            (None, None) => call,
        })
    }

    fn container(&self, id: &str) -> Result<Value> {
        let slashed = |path: &String| format!("/{}", path.strip_prefix('/').unwrap_or(path));
        let mut paths: Vec<_> = self.partition_key.iter().map(slashed).collect();
        paths.extend(paths.is_empty().then(|| "/id".to_owned()));
        Ok(json!({
            "id": id,
            "partitionKey": key_definition(&paths),
            "defaultTtl": self.ttl.and_then(|setting| setting.0),
            "indexingPolicy": self.indexing_policy.as_deref().map(read_policy).transpose()?,
        }))
    }
}

pub(super) async fn create(client: &Client, mut args: CreateArgs) -> Result<String> {
    let mut operands = Operands::new(std::mem::take(&mut args.words));
    let place = operands.place()?;
    operands.finish()?;
    let mut service = Service::new(client);
    let database = |id: &str| Call::new(Method::POST, vec!["dbs"]).body(json!({ "id": id }));
    let (name, created) = match &place {
        Place::Database(id) => {
            let has_settings = !args.partition_key.is_empty() || args.ttl.is_some();
            let hint = format!("those flags are for a container, as in {id}/CONTAINER");
            if has_settings || args.indexing_policy.is_some() {
                return Err(misuse(hint));
            }
            (id.clone(), service.send(&args.with_offer(database(id))?).await)
        }
        Place::Container(name) => {
            let call = Call::new(Method::POST, vec!["dbs", &name.database, "colls"]);
            let call = args.with_offer(call.body(args.container(&name.container)?))?;
            let is_new = match service.send(&database(&name.database)).await {
                Err(error) if Client::status_of(&error) == Some(StatusCode::CONFLICT) => false,
                created => {
                    created.map(|_| true).with_context(|| format!("cannot create {name}"))?
                }
            };
            let created = service.send(&call).await;
            if is_new && created.is_err() {
                service.send(&Call::new(Method::DELETE, vec!["dbs", &name.database])).await?;
            }
            (name.to_string(), created)
        }
    };
    created.with_context(|| format!("cannot create {name}"))?;
    Ok(table::plain(&format!("Created {name}.")) + "\n")
}

pub(super) async fn index(client: &Client, args: IndexArgs) -> Result<String> {
    let mut operands = Operands::new(args.words);
    let (name, file) = (operands.container()?, operands.optional());
    operands.finish()?;
    let policy = file.map(|file| read_policy(Path::new(&file))).transpose()?;
    let service = Service::new(client);
    let mut container = service.container(&name).await?;
    if let Some(policy) = policy {
        container["indexingPolicy"] = policy;
        container = service.replace_container(&name, container).await?;
    }
    Ok(table::plain_lines(&format!("{:#}\n", container["indexingPolicy"])))
}

/// The service takes any other object for the default policy, which would undo the present one.
fn read_policy(file: &Path) -> Result<Value> {
    let read = || {
        let given: Value = text_file::read(file)?.parse().context("it is not JSON")?;
        let wrapped = given.get("suggestedPolicy").or(given.get("indexingPolicy"));
        let policy = wrapped.unwrap_or(&given);
        let members = policy.as_object().context("it holds no indexing policy")?;
        if let Some(name) = members.keys().find(|name| !POLICY_MEMBERS.contains(&name.as_str())) {
            bail!("a policy has no '{name}'; its members are {}", POLICY_MEMBERS.join(", "));
        }
        Ok(policy.clone())
    };
    read().with_context(|| file.display().to_string())
}
