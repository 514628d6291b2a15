//! Writes a workload file from the traffic that a running emulator has seen.

use anyhow::{Result, ensure};
use cosmolite_engine::{AccountOptions, ExportPage, Place, QueryTraffic, Traffic};
use http::Method;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::workload::{QUERY_ITEMS_MAX, SECS_PER_HOUR, path_names};
use crate::cli::client::{Client, route};
use crate::cli::time;

/// A key with a smaller share than this is not worth a line.
const HOT_KEY_SHARE_MIN: f64 = 0.01;

#[derive(Deserialize)]
struct Stats {
    containers: Vec<Seen>,
    regions: Vec<Region>,
}

#[derive(Deserialize)]
struct Region {
    writable: bool,
}

#[derive(Deserialize)]
struct Seen {
    database: String,
    id: String,
    items: u64,
    partitions: u32,
    throughput: Value,
    #[serde(rename = "sharedThroughput")]
    shared_throughput: bool,
    traffic: Traffic,
}

pub(super) async fn draft(client: &Client) -> Result<String> {
    let Stats { containers, regions } = client.control(Method::GET, "stats", None).await?;
    ensure!(
        !containers.is_empty(),
        "the emulator has no containers; run your program against it first"
    );
    let declarations = client.declarations().await?;
    let mut text =
        "# A workload for 'cosmolite forecast'. Set its rates to those of production.\n".to_owned();
    if regions.len() > 1 {
        text += &line("regions", regions.len() as u32);
        text += &line("multi_write", regions.iter().all(|region| region.writable));
    }
    let options: AccountOptions = client.control(Method::GET, "options", None).await?;
    if options.features.dynamic_autoscale {
        text += &line("dynamic_autoscale", true);
    }
    for seen in &containers {
        let place = Place::Container { database: seen.database.clone() };
        let Some(declared) =
            declarations.iter().find(|it| it.place == place && it.body["id"] == seen.id)
        else {
            continue;
        };
        let items = format!("items/{}", route(&[&seen.database, &seen.id]));
        let page: ExportPage = client.control(Method::GET, &items, None).await?;
        text += &container(seen, &declared.body, page.lines.lines().next());
    }
    Ok(text)
}

fn line(name: &str, value: impl Into<toml::Value>) -> String {
    format!("{name} = {}\n", value.into())
}

/// It keeps three significant digits.
fn number_line(name: &str, number: f64) -> String {
    format!("{name} = {}\n", rounded(number))
}

fn rounded(number: f64) -> f64 {
    format!("{number:.2e}").parse().unwrap_or(number)
}

fn container(seen: &Seen, settings: &Value, item: Option<&str>) -> String {
    let paths = settings["partitionKey"]["paths"].as_array().into_iter().flatten();
    let mut paths: Vec<_> = paths.filter_map(Value::as_str).collect();
    if paths.is_empty() {
        paths.push("/id");
    }
    let mut text =
        "\n[[container]]\n".to_owned() + &line("name", format!("{}/{}", seen.database, seen.id));
    text += &match paths[..] {
        [path] => line("partition_key", path),
        _ => line("partition_key", paths.clone()),
    };
    if let Some(ttl) = settings["defaultTtl"].as_i64() {
        text +=
            &line("default_ttl", u32::try_from(ttl).map_or("on".to_owned(), time::format_duration));
    }
    text += &line("indexing_policy", indexing_policy(settings).to_string());
    let offer = match seen.throughput["mode"].as_str().filter(|_| !seen.shared_throughput) {
        Some("manual") => Some("throughput"),
        Some("autoscale") => Some("autoscale_max_throughput"),
        _ => None,
    };
    text.extend(offer.map(|name| format!("{name} = {}\n", seen.throughput["ruPerSecond"])));
    text += &match item {
        Some(item) => line("item", item),
        None => {
            "# It held no item. Put a real one here.\n".to_owned()
                + &line("item", json!({ "id": "1" }).to_string())
        }
    };
    if seen.traffic.operations.creates == 0 && seen.items > 0 {
        text += &format!("stored_items = {}\n", seen.items);
    }
    text + &rates(&seen.traffic) + &queries(seen, &paths)
}

/// Vector and full-text indexes need policies that a workload lacks, and add nothing to a charge.
fn indexing_policy(settings: &Value) -> Value {
    let charged =
        ["indexingMode", "automatic", "includedPaths", "excludedPaths", "compositeIndexes"];
    let members = settings["indexingPolicy"].as_object().into_iter().flatten();
    members
        .filter(|(name, _)| charged.contains(&name.as_str()))
        .map(|(name, value)| (name, value.clone()))
        .collect()
}

fn rates(traffic: &Traffic) -> String {
    let (done, seconds) = (traffic.operations, f64::from(traffic.seconds));
    if traffic.seconds == 0 {
        return "# It had no requests.\ncreates_per_second = 0\n".to_owned();
    }
    let mut text = format!(
        "# These are averages over {} of the emulator's clock.\n",
        time::format_duration(traffic.seconds)
    );
    for (name, count) in [
        ("creates", done.creates),
        ("reads", done.reads),
        ("updates", done.updates),
        ("deletes", done.deletes),
    ] {
        text += &number_line(&format!("{name}_per_second"), count as f64 / seconds);
    }
    if traffic.hot_key_share >= HOT_KEY_SHARE_MIN {
        text += &number_line("hot_key_share", traffic.hot_key_share);
    }
    // An hour that has barely begun says nothing of the shape.
    let hours = (traffic.seconds + SECS_PER_HOUR / 2) / SECS_PER_HOUR;
    if hours > 1 {
        let factor = |(hour, &count): (u32, &u64)| {
            let starts =
                (hour * SECS_PER_HOUR..traffic.seconds).step_by(24 * SECS_PER_HOUR as usize);
            let watched: u32 = starts.map(|start| SECS_PER_HOUR.min(traffic.seconds - start)).sum();
            rounded(count as f64 / f64::from(watched) / (done.total() as f64 / seconds)).to_string()
        };
        let factors: Vec<_> = (0..hours).zip(&traffic.by_hour).map(factor).collect();
        text += &format!("hourly = [{}]\n", factors.join(", "));
    }
    text
}

/// The queries that the emulator kept stand for those that it did not, in their own proportions.
fn queries(seen: &Seen, key_paths: &[&str]) -> String {
    let traffic = &seen.traffic;
    let per_second = traffic.operations.queries as f64 / f64::from(traffic.seconds.max(1));
    let runs: u64 = traffic.queries.iter().map(|query| query.runs).sum();
    if runs == 0 {
        return if per_second > 0.0 {
            number_line("queries_per_second", per_second)
        } else {
            String::new()
        };
    }
    let key_name = key_paths.first().and_then(|path| path_names(path).pop()).unwrap_or_default();
    let query = |query: &QueryTraffic| {
        let sql = query.request["query"].as_str().unwrap_or_default();
        // An SDK sends a query that filters on the key to one partition, and any other to each.
        let all_partitions = !query.by_key && !sql.contains(&format!(".{key_name}"));
        let runs_of_all =
            query.runs as f64 / if all_partitions { seen.partitions.into() } else { 1.0 };
        let parameters = query.request["parameters"].as_array().into_iter().flatten();
        let parameters: Map<_, _> = parameters
            .filter_map(|it| Some((it["name"].as_str()?.to_owned(), it.get("value")?.clone())))
            .collect();
        let items = (query.items_loaded as f64 / runs_of_all).round().min(QUERY_ITEMS_MAX);
        let mut text = "\n[[container.query]]\n".to_owned() + &line("sql", sql);
        if !parameters.is_empty() {
            text += &line("parameters", Value::from(parameters).to_string());
        }
        text += &number_line("per_second", per_second * runs_of_all / runs as f64);
        text + &format!("items = {items}\n") + &line("all_partitions", all_partitions)
    };
    traffic.queries.iter().filter(|query| query.runs > 0).map(query).collect()
}
