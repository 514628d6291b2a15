//! Measures Cosmolite beside a bare hyper server and a peer, by the CPU that each server spends.
//! `scripts/bench` runs it, and docs/performance.md gives the method. It reads `/proc`, so it needs Linux.

mod client;
mod data;
mod floor;
mod latency;
mod load;
mod loading;
mod process;
mod purge;
mod search;
mod workload;

use std::env;

use anyhow::{Result, bail, ensure};

use crate::client::Connection;
use crate::process::{Kind, Server};
use crate::workload::{Measure, Size};

const USAGE: &str = "usage: scripts/bench compare|search|vectors|loading ITEMS [RANGES], or \
                     scripts/bench latency ITEMS [durable]. ITEMS is a multiple of 1000.";

fn main() -> Result<()> {
    let arguments: Vec<_> = env::args().skip(1).filter(|argument| argument != "--bench").collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["--floor", port] => floor::serve(port.parse()?),
        [] => compare(Size::ours(100_000, 1)),
        ["latency", items] => latency::run(items.parse()?, false),
        ["latency", items, "durable"] => latency::run(items.parse()?, true),
        [name, items] => run(name, items.parse()?, 1),
        [name, items, ranges] => run(name, items.parse()?, ranges.parse()?),
        _ => bail!(USAGE),
    }
}

fn run(name: &str, items: usize, ranges: usize) -> Result<()> {
    ensure!(items > 0 && items.is_multiple_of(1000) && ranges > 0, USAGE);
    let size = Size::ours(items, ranges);
    match name {
        "compare" => compare(size),
        "search" => search::filters(size),
        "vectors" => search::vectors(size),
        "loading" => loading::run(size),
        _ => bail!(USAGE),
    }
}

fn compare(size: Size) -> Result<()> {
    let peer = env::var("PEER_SCRIPT").ok().map(Kind::Peer);
    let (floor_start, start) =
        (Server::start_time(&Kind::Floor)?, Server::start_time(&Kind::cosmolite(&[]))?);
    let peer_start = peer.as_ref().map(Server::start_time).transpose()?;

    let floor = Server::start(&Kind::Floor)?;
    let ours = Sample::take(&Kind::cosmolite(&["--clock-frozen"]), &floor, size)?;
    let theirs = peer.map(|peer| Sample::take(&peer, &floor, Size::PEER)).transpose()?;

    let row = |name: &str, ours: String, theirs: Option<String>| {
        println!("| {name} | {ours} | {} |", theirs.unwrap_or_default());
    };
    row(
        "Measure",
        format!("Cosmolite, {} items in {} ranges", size.items, size.ranges),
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
        let (idle, private) = (idle_bytes / 1e6, server.private_bytes()? / 1e6);
        let mut rows = vec![("Idle memory", format!("{idle:.1} MB, {private:.1} MB private"))];
        Connection::open(server.port)?.create_container(size.ranges)?;
        for measure in Measure::ORDINARY {
            rows.push((measure.name(), measure.run(&server, floor, size)?));
            if measure == Measure::Create {
                rows.push(("Memory for each stored byte, after loading", per_byte()?));
            }
        }
        rows.push(("Memory for each stored byte, with indexes", per_byte()?));
        if matches!(kind, Kind::Cosmolite(_)) {
            rows.extend(purge::run(&server, size)?);
        }
        Ok(Self { rows })
    }
}
