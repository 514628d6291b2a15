//! How long a point read waits while other requests do long work.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};
use serde_json::json;

use crate::client::{CONTAINER, Connection, DOCS, definition, key_header, range_header};
use crate::data::{self, KEYS};
use crate::process::{Kind, Server};
use crate::purge::TTL_SECS;
use crate::workload::{Measure, Size};

const OTHER_CONTAINER: &str = "/dbs/shop/colls/other";
/// Leaves the cores to the server, as an application's own pace would.
const PAUSE_BETWEEN_READS: Duration = Duration::from_micros(500);
/// That many items fit the body of one request.
const IMPORT_ITEMS: usize = 1500;
const CROWD: usize = 64;

pub(crate) fn run(items: usize, durable: bool) -> Result<()> {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
    let data_path = folder.path().display().to_string();
    let flags = if durable { &["--data-path", &data_path][..] } else { &[] };
    let server = Server::start(&Kind::cosmolite(flags))?;
    let mut it = Connection::open(server.port)?;
    prepare(&mut it)?;
    let control = |it: &mut Connection, method, route: &str, body: &str| {
        it.send(method, &format!("/_cosmolite/{route}"), "", body)?.json()
    };
    let beside = |name, work: &mut (dyn FnMut() -> Result<()> + Send)| {
        report(name, &server, &[CONTAINER, OTHER_CONTAINER], work)
    };

    println!(
        "| While this runs, at {items} items | It takes | p99 | Slowest | Most CPU in one read |"
    );
    println!("|---|--:|--:|--:|--:|");
    beside("An import", &mut || import(&mut it, items))?;
    beside("Scans", &mut || {
        (0..3).try_for_each(|n| Measure::Scan.send(&mut it, n, Size::ours(items, 1)))
    })?;
    beside("A query with a pattern", &mut || {
        let query = "SELECT VALUE c.id FROM c WHERE RegexMatch(c.email, '[0-9]+x@.*m$')";
        it.query(&range_header(0), query, None).map(drop)
    })?;
    beside("Building an index", &mut || Measure::Top.send(&mut it, 0, Size::ours(items, 1)))?;
    beside("A script on the same key", &mut || run_script(&mut it, 2000))?;
    beside("A crowd of scripts on one key", &mut || crowd(server.port))?;
    control(&mut it, "PUT", "snapshots/loaded", "")?;
    beside("A split", &mut || {
        control(&mut it, "POST", "split", r#"{"database":"shop","container":"orders"}"#).map(drop)
    })?;
    beside("A rise to 1,000,000 RU/s", &mut || raise_throughput(&mut it))?;
    beside("Deleting a tenth of the keys", &mut || {
        let route = format!("{CONTAINER}/operations/partitionkeydelete");
        (0..KEYS / 10).try_for_each(|key| {
            it.send("POST", &route, &key_header(key), "")?.expect(200).map(drop)
        })
    })?;
    beside("The purge of all", &mut || {
        control(&mut it, "POST", "clock", r#"{"advanceSeconds":31536000}"#)?;
        let stats = control(&mut it, "GET", "stats", "")?;
        ensure!(
            stats["containers"][0]["expiredPending"] == 0 && stats["containers"][0]["items"] == 1,
            "{stats}"
        );
        Ok(())
    })?;
    beside("A restore of all", &mut || {
        control(&mut it, "POST", "snapshots/loaded/restore", "").map(drop)
    })?;
    control(&mut it, "DELETE", "snapshots/loaded", "")?;
    let delete = &mut || it.send("DELETE", CONTAINER, "", "")?.expect(204).map(drop);
    report("Deleting the container", &server, &[OTHER_CONTAINER], delete)
}

/// Gives both containers the item that is read, under a key that the orders do not use.
fn prepare(it: &mut Connection) -> Result<()> {
    it.create_container(1)?;
    it.send("PUT", CONTAINER, "", &definition(Some(TTL_SECS)))?.expect(200)?;
    it.send("POST", "/dbs/shop/colls", "", &definition(None).replace("orders", "other"))?
        .expect(201)?;
    let lasting = json!({ "id": "lasting", "pk": format!("key-{KEYS}"), "ttl": -1 }).to_string();
    for container in [DOCS, &format!("{OTHER_CONTAINER}/docs")] {
        it.send("POST", container, &key_header(KEYS), &lasting)?.expect(201)?;
    }
    let body = "function (millis) { for (var end = Date.now() + millis; Date.now() < end;); }";
    let busy = json!({ "id": "busy", "body": body }).to_string();
    it.send("POST", &format!("{CONTAINER}/sprocs"), "", &busy)?.expect(201).map(drop)
}

fn import(it: &mut Connection, items: usize) -> Result<()> {
    for first in (0..items).step_by(IMPORT_ITEMS) {
        let lines: Vec<_> =
            (first..items.min(first + IMPORT_ITEMS)).map(|n| data::item(n, items, 0)).collect();
        it.send("POST", "/_cosmolite/items/shop/orders", "", &lines.join("\n"))?.expect(200)?;
    }
    Ok(())
}

fn run_script(it: &mut Connection, millis: u32) -> Result<()> {
    let route = format!("{CONTAINER}/sprocs/busy");
    it.send("POST", &route, &key_header(KEYS), &format!("[{millis}]"))?.expect(200).map(drop)
}

fn crowd(port: u16) -> Result<()> {
    thread::scope(|scope| {
        let clients: Vec<_> = (0..CROWD)
            .map(|_| scope.spawn(|| run_script(&mut Connection::open(port)?, 30)))
            .collect();
        clients
            .into_iter()
            .try_for_each(|client| client.join().map_err(|_| anyhow!("a client panicked"))?)
    })
}

fn raise_throughput(it: &mut Connection) -> Result<()> {
    let mut offer = it.send("GET", "/offers", "", "")?.json()?["Offers"][0].take();
    offer["content"]["offerThroughput"] = 1_000_000.into();
    let route = format!("/offers/{}", offer["id"].as_str().unwrap_or_default());
    it.send("PUT", &route, "", &offer.to_string())?.expect(200).map(drop)
}

/// The server's CPU during a read says how long it would have waited on an idle machine.
fn report(
    name: &str,
    server: &Server,
    containers: &[&str],
    work: &mut (dyn FnMut() -> Result<()> + Send),
) -> Result<()> {
    let (mut reader, mut times, mut most_cpu_secs) =
        (Connection::open(server.port)?, Vec::new(), 0.0_f64);
    let started = Instant::now();
    thread::scope(|scope| {
        let worker = scope.spawn(work);
        for container in containers.iter().cycle() {
            most_cpu_secs = most_cpu_secs.max(server.cpu_secs_of(|| {
                let began = Instant::now();
                reader
                    .send("GET", &format!("{container}/docs/lasting"), &key_header(KEYS), "")?
                    .expect(200)?;
                times.push(began.elapsed());
                Ok(())
            })?);
            if worker.is_finished() {
                break;
            }
            thread::sleep(PAUSE_BETWEEN_READS);
        }
        worker.join().map_err(|_| anyhow!("a client panicked"))?
    })?;
    times.sort_unstable();
    let (count, ms) = (times.len(), |at: usize| times[at].as_secs_f64() * 1e3);
    let (secs, cpu_ms) = (started.elapsed().as_secs_f64(), most_cpu_secs * 1e3);
    println!(
        "| {name} | {secs:.1} s | {:.1} ms | {:.0} ms | {cpu_ms:.0} ms |",
        ms(count * 99 / 100),
        ms(count - 1)
    );
    Ok(())
}
