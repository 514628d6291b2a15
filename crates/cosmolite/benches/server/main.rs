//! Measures Cosmolite beside a bare hyper server and a peer, by the CPU that each server spends.
//! `scripts/bench` runs it, and docs/performance.md gives the method. It reads `/proc`, so it needs Linux.

mod client;
mod data;
mod floor;
mod latency;
mod loading;
mod process;
mod purge;
mod workload;

use std::env;

use anyhow::{Result, bail};

use crate::client::Connection;
use crate::process::{Kind, Server};
use crate::workload::{Measure, Size};

fn main() -> Result<()> {
    let arguments: Vec<_> = env::args().skip(1).filter(|argument| argument != "--bench").collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["--floor", port] => floor::serve(port.parse()?),
        [] => compare(100_000),
        ["compare", items] => compare(items.parse()?),
        ["latency", items] => latency::run(items.parse()?, false),
        ["latency", items, "durable"] => latency::run(items.parse()?, true),
        ["loading", items] => loading::run(items.parse()?),
        _ => bail!("usage: scripts/bench [compare|latency|loading ITEMS] [durable]"),
    }
}

fn compare(items: usize) -> Result<()> {
    let peer = env::var("PEER_SCRIPT").ok().map(Kind::Peer);
    let (floor_start, start) =
        (Server::start_time(&Kind::Floor)?, Server::start_time(&Kind::cosmolite(&[]))?);
    let peer_start = peer.as_ref().map(Server::start_time).transpose()?;

    let floor = Server::start(&Kind::Floor)?;
    let ours = Sample::take(&Kind::cosmolite(&["--clock-frozen"]), &floor, Size::ours(items))?;
    let theirs = peer.map(|peer| Sample::take(&peer, &floor, Size::PEER)).transpose()?;

    let row = |name: &str, ours: String, theirs: Option<String>| {
        println!("| {name} | {ours} | {} |", theirs.unwrap_or_default());
    };
    row(
        "Measure",
        format!("Cosmolite, {items} items"),
        Some(format!("Peer, {} items", Size::PEER.items)),
    );
    println!("|---|---|---|");
    let started = |ms: f64| format!("{ms:.1} ms, {:.1} × floor", ms / floor_start);
    row("Start to first reply", started(start), peer_start.map(started));
    for (name, figure) in &ours.rows {
        let peers =
            theirs.as_ref().and_then(|sample| sample.rows.iter().find(|(same, _)| same == name));
        row(name, figure.clone(), peers.map(|(_, figure)| figure.clone()));
    }
    Ok(())
}

struct Sample {
    rows: Vec<(&'static str, String)>,
}

impl Sample {
    fn take(kind: &Kind, floor: &Server, size: Size) -> Result<Self> {
        let server = Server::start(kind)?;
        let idle_bytes = server.resident_bytes()?;
        let per_byte = || {
            Ok::<_, anyhow::Error>(format!(
                "{:.2}",
                (server.resident_bytes()? - idle_bytes) / (size.items * data::ITEM_BYTES) as f64
            ))
        };
        let mut rows = vec![("Idle memory", format!("{:.1} MB", idle_bytes / 1e6))];
        Connection::open(server.port)?.create_container()?;
        for measure in Measure::ALL {
            rows.push((measure.name(), measure.run(&server, floor, size)?));
            if measure == Measure::Create {
                rows.push(("Memory for each stored byte, after loading", per_byte()?));
            }
        }
        rows.push(("Memory for each stored byte, with indexes", per_byte()?));
        if matches!(kind, Kind::Cosmolite(_)) {
            rows.extend(purge::run(&server, size.items)?);
        }
        Ok(Self { rows })
    }
}
