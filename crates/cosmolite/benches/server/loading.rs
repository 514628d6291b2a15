//! Starting from a seed and from a data folder, snapshots, and writing to a data folder.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::Value;
use tempfile::TempDir;

use crate::client::{CONTAINER, Connection, definition, throughput_for};
use crate::data;
use crate::load::{in_rounds, micros_each, spread};
use crate::process::{Kind, Server};
use crate::workload::{Measure, Size};

const CHANGED_ITEMS: usize = 1000;
const DURABLE_WRITES: usize = 50_000;
/// A server that has used no CPU for this long has finished its background work.
const QUIET_TIME: Duration = Duration::from_secs(2);

/// A seed with the one container, and room beside it for a data folder.
pub(crate) struct Seed(TempDir);

impl Seed {
    pub(crate) fn write(ranges: usize, mut items: impl Iterator<Item = String>) -> Result<Self> {
        let seed = Self(tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?);
        let (folder, mut container) =
            (seed.path() + "/shop/orders", definition(None).parse::<Value>()?);
        container["throughput"] = throughput_for(ranges).into();
        fs::create_dir_all(&folder)?;
        fs::write(format!("{folder}/container.json"), container.to_string())?;
        let mut file = BufWriter::new(File::create(format!("{folder}/items.jsonl"))?);
        items.try_for_each(|item| writeln!(file, "{item}"))?;
        file.into_inner()?.sync_all()?;
        Ok(seed)
    }

    pub(crate) fn path(&self) -> String {
        self.0.path().join("seed").display().to_string()
    }

    fn data_path(&self) -> String {
        self.0.path().join("data").display().to_string()
    }

    fn data_megabytes(&self) -> Result<u64> {
        Ok(fs::metadata(self.data_path() + "/cosmolite.redb")?.len() / 1_000_000)
    }
}

pub(crate) fn run(size: Size) -> Result<()> {
    let items = size.items;
    let files = Seed::write(size.ranges, (0..items).map(|n| data::item(n, items, 0)))?;
    let (seed, data_path) = (files.path(), files.data_path());
    println!("| At {items} items | Cost |\n|---|--:|");
    let start = |name: &str, flags: &[&str]| {
        let server = Server::start(&Kind::cosmolite(flags))?;
        let (cpu, wall) = (settled_cpu_secs(&server)?, server.start_ms / 1e3);
        let (settled, peak) = (server.resident_bytes()? / 1e6, server.peak_bytes()? / 1e6);
        println!(
            "| {name} | {cpu:.2} s of CPU in {wall:.2} s; {settled:.0} MB, peak {peak:.0} MB |"
        );
        let stats =
            Connection::open(server.port)?.send("GET", "/_cosmolite/stats", "", "")?.json()?;
        ensure!(stats["containers"][0]["items"] == items, "{stats}");
        Ok(server)
    };
    let in_memory = start("Seed", &["--seed", &seed])?;
    snapshots(&in_memory, size)?;
    start("Seed into a data folder", &["--seed", &seed, "--data-path", &data_path])?;
    let durable = start("Reopen that after `kill -9`", &["--data-path", &data_path])?;

    for (measure, first) in [(Measure::Create, items), (Measure::Upsert, 0)] {
        let send = |it: &mut Connection, n| measure.send(it, first + n, size);
        let beside = |numbers| micros_each(&in_memory, numbers, send);
        let (micros, ratio) = in_rounds(&durable, DURABLE_WRITES, send, beside)?;
        let name = if measure == Measure::Create { "Create" } else { "Upsert" };
        println!("| {name} with a data folder | {micros:.0} µs, {ratio:.1} × one in memory |");
    }
    let before = files.data_megabytes()?;
    Connection::open(durable.port)?.send("DELETE", CONTAINER, "", "")?.expect(204)?;
    settled_cpu_secs(&durable)?;
    println!(
        "| The folder once the container is deleted | {} of {before} MB |",
        files.data_megabytes()?
    );
    Ok(())
}

fn settled_cpu_secs(server: &Server) -> Result<f64> {
    loop {
        let before = server.cpu_secs()?;
        thread::sleep(QUIET_TIME);
        if server.cpu_secs()? == before {
            return Ok(before);
        }
    }
}

fn snapshots(server: &Server, size: Size) -> Result<()> {
    let mut connection = Connection::open(server.port)?;
    let mut time = |name: &str, method: &str, route: &str| {
        let began = Instant::now();
        connection.send(method, &format!("/_cosmolite/snapshots/{route}"), "", "")?.expect(200)?;
        println!("| {name} | {:.1} ms |", began.elapsed().as_secs_f64() * 1e3);
        anyhow::Ok(())
    };
    time("Save a snapshot", "PUT", "s")?;
    spread(server.port, 0..CHANGED_ITEMS, |it: &mut Connection, n| {
        Measure::Upsert.send(it, n, size)
    })?;
    time(&format!("Restore it after {CHANGED_ITEMS} writes"), "POST", "s/restore")
}
