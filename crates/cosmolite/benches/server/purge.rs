//! What the purge costs.

use std::thread;
use std::time::Duration;

use anyhow::{Result, ensure};

use crate::client::{CONTAINER, Connection, definition};
use crate::load::spread;
use crate::process::{Kind, Server};
use crate::workload::{Measure, Size};

const IDLE_TIME: Duration = Duration::from_secs(5);
pub(crate) const TTL_SECS: u32 = 3600;

/// Of the items in `server`, which has indexes to keep, and then of as many in one that has none.
pub(crate) fn run(server: &Server, size: Size) -> Result<[(&'static str, String); 3]> {
    let (indexed, idle_secs) = purge_micros(server, size.items)?;
    let (plain, _) = purge_micros(&loaded(size)?, size.items)?;
    Ok([
        ("Purge of expired items", format!("{plain:.2} µs an item")),
        ("The same, with seven indexes to keep", format!("{indexed:.2} µs an item")),
        ("CPU in five seconds with nothing due", format!("{:.0} ms", idle_secs * 1e3)),
    ])
}

fn loaded(size: Size) -> Result<Server> {
    let server = Server::start(&Kind::cosmolite(&[]))?;
    Connection::open(server.port)?.create_container(size.ranges)?;
    spread(server.port, 0..size.items, |it: &mut Connection, n| Measure::Create.send(it, n, size))?;
    Ok(server)
}

/// Also gives the CPU seconds spent while nothing was due.
fn purge_micros(server: &Server, items: usize) -> Result<(f64, f64)> {
    let mut connection = Connection::open(server.port)?;
    connection.send("PUT", CONTAINER, "", &definition(Some(TTL_SECS)))?.expect(200)?;
    connection.send("POST", "/_cosmolite/clock", "", r#"{"frozen":false}"#)?.expect(200)?;
    let idle_secs = server.cpu_secs_of(|| {
        thread::sleep(IDLE_TIME);
        Ok(())
    })?;
    let purge_secs = server.cpu_secs_of(|| expire_all(&mut connection, items))?;
    Ok((purge_secs * 1e6 / items as f64, idle_secs))
}

fn expire_all(connection: &mut Connection, items: usize) -> Result<()> {
    connection
        .send("POST", "/_cosmolite/clock", "", r#"{"advanceSeconds":31536000}"#)?
        .expect(200)?;
    let stats = connection.send("GET", "/_cosmolite/stats", "", "")?.json()?;
    ensure!(stats["containers"][0]["expiredPurged"] == items, "{stats}");
    Ok(())
}
