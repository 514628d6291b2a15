use anyhow::Result;
use cosmolite_engine::WouldThrottle;
use http::Method;
use serde::Deserialize;
use serde_json::Value;

use super::{clock, ttl};
use crate::cli::client::Client;
use crate::cli::table;

#[rustfmt::skip]
const HEADINGS: [&str; 13] = [
    "CONTAINER", "THROUGHPUT", "TTL", "ITEMS", "EXPIRED", "PURGED", "REQUEST RU", "EXPIRY RU",
    "BILLED RU", "THROTTLED", "OVER BUDGET", "PEAK RU/S", "PEAK BACKLOG",
];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Print the control API's JSON, not a table
    #[arg(long)]
    json: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stats {
    billing: String,
    clock: clock::Reading,
    containers: Vec<Container>,
    regions: Vec<Region>,
    prices: ByPricing,
    estimated_bill: ByPricing,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Container {
    database: String,
    id: String,
    throughput: Throughput,
    shared_throughput: bool,
    default_ttl: Option<i64>,
    items: u64,
    expired_pending: u64,
    expired_purged: u64,
    request_ru: f64,
    expiry_ru: f64,
    billed_ru: f64,
    #[serde(rename = "throttled")]
    over_budget: u64,
    refused: u64,
    peak_ru_per_second: f64,
    peak_backlog: u64,
    would_throttle: WouldThrottle,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Throughput {
    mode: String,
    ru_per_second: u32,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Region {
    name: String,
    request_ru: f64,
    replication_ru: f64,
    estimated_bill: ByPricing,
}

#[derive(Deserialize)]
struct ByPricing {
    manual: f64,
    autoscale: f64,
    serverless: f64,
}

pub(super) async fn run(client: &Client, args: Args) -> Result<String> {
    if args.json {
        return Ok(format!("{:#}\n", client.control::<Value>(Method::GET, "stats", None).await?));
    }
    let stats: Stats = client.control(Method::GET, "stats", None).await?;
    let (containers, regions) = (containers(&stats.containers), regions(&stats.regions));
    let Stats { clock, billing, .. } = &stats;
    Ok(format!("Clock: {clock}\nBilling: {billing}\n\n{containers}\n{regions}{}", bill(&stats)))
}

fn regions(regions: &[Region]) -> String {
    if regions.len() == 1 {
        return String::new();
    }
    let row = |Region { name, request_ru, replication_ru, estimated_bill: bill }: &Region| {
        let [requests, replication] = [request_ru, replication_ru].map(|ru| format!("{ru:.2}"));
        let [manual, autoscale] = [bill.manual, bill.autoscale].map(|total| format!("{total:.6}"));
        [name.clone(), requests, replication, manual, autoscale]
    };
    let headings = ["REGION", "REQUEST RU", "REPLICATION RU", "MANUAL BILL", "AUTOSCALE BILL"];
    table::with_headings(headings, regions.iter().map(row), 1) + "\n"
}

fn containers(containers: &[Container]) -> String {
    if containers.is_empty() {
        return "There are no containers yet.\n".to_owned();
    }
    table::with_headings(HEADINGS, containers.iter().map(row), 3)
}

fn row(container: &Container) -> [String; HEADINGS.len()] {
    let Throughput { mode, ru_per_second } = &container.throughput;
    let shared = if container.shared_throughput { ", shared" } else { "" };
    [
        name(container),
        format!("{ru_per_second} {mode}{shared}"),
        ttl::describe(container.default_ttl),
        container.items.to_string(),
        container.expired_pending.to_string(),
        container.expired_purged.to_string(),
        format!("{:.2}", container.request_ru),
        format!("{:.2}", container.expiry_ru),
        format!("{:.2}", container.billed_ru),
        container.refused.to_string(),
        container.over_budget.to_string(),
        format!("{:.2}", container.peak_ru_per_second),
        container.peak_backlog.to_string(),
    ]
}

fn name(container: &Container) -> String {
    table::plain(&format!("{}/{}", container.database, container.id))
}

fn bill(Stats { prices, estimated_bill: bill, containers, regions, .. }: &Stats) -> String {
    let verdict = |would: fn(WouldThrottle) -> bool| {
        let names: Vec<_> =
            containers.iter().filter(|it| would(it.would_throttle)).map(name).collect();
        if names.is_empty() {
            String::new()
        } else {
            format!("  would throttle {}", names.join(", "))
        }
    };
    let serverless = match regions.len() {
        1 => verdict(|it| it.serverless),
        _ => "  not offered with several regions".to_owned(),
    };
    let verdicts = [verdict(|it| it.manual), verdict(|it| it.autoscale), serverless];
    let rows = [
        ("manual", prices.manual, "100 RU/s for an hour", bill.manual),
        ("autoscale", prices.autoscale, "100 RU/s for an hour", bill.autoscale),
        ("serverless", prices.serverless, "million RU", bill.serverless),
    ];
    let rows = rows.map(|(pricing, price, unit, total)| {
        [format!("  {pricing}"), format!("at {price} per {unit}"), format!("{total:.6}")]
    });
    let table = table::render(&rows, 2);
    let lines: String =
        table.lines().zip(verdicts).map(|(line, verdict)| format!("{line}{verdict}\n")).collect();
    format!(
        "Estimated bill for the traffic so far, storage aside:\n{lines}\n\
         For a month of such traffic, start from 'cosmolite forecast --init'.\n"
    )
}
