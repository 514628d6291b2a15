//! Sends many requests, and measures the server's CPU for each.

use std::ops::Range;
use std::thread;

use anyhow::{Result, anyhow};

use crate::client::{Connection, DOCS, key_header};
use crate::process::{Server, median};

pub(crate) const CONNECTIONS: usize = 32;
/// The machine's speed drifts, so a server and what it is held against take turns.
pub(crate) const ROUNDS: usize = 5;
const FLOOR_REQUESTS: usize = 25_000;

/// Sends the `n`th request of its kind, and checks the answer.
pub(crate) trait Request: Fn(&mut Connection, usize) -> Result<()> + Sync {}

impl<F: Fn(&mut Connection, usize) -> Result<()> + Sync> Request for F {}

/// The median microseconds of a request, and the median of its ratio to what `beside` measures.
pub(crate) fn in_rounds(
    server: &Server,
    count: usize,
    send: impl Request,
    beside: impl Fn(Range<usize>) -> Result<f64>,
) -> Result<(f64, f64)> {
    let (rounds, mut micros, mut ratios) = (ROUNDS.min(count), Vec::new(), Vec::new());
    for round in 0..rounds {
        let numbers = count * round / rounds..count * (round + 1) / rounds;
        micros.push(micros_each(server, numbers.clone(), &send)?);
        ratios.push(micros[round] / beside(numbers)?);
    }
    Ok((median(micros), median(ratios)))
}

pub(crate) fn floor_micros(floor: &Server) -> Result<f64> {
    let read = |it: &mut Connection, n| {
        it.send("GET", &format!("{DOCS}/order-{n}"), &key_header(n), "")?.expect(200).map(drop)
    };
    micros_each(floor, 0..FLOOR_REQUESTS, read)
}

pub(crate) fn micros_each(
    server: &Server,
    numbers: Range<usize>,
    send: impl Request,
) -> Result<f64> {
    let count = numbers.len() as f64;
    Ok(1e6 * server.cpu_secs_of(|| spread(server.port, numbers, send))? / count)
}

/// Sends a request for each number. A few are long ones and go in turn, and many go over several
/// connections at once.
pub(crate) fn spread(port: u16, numbers: Range<usize>, send: impl Request) -> Result<()> {
    let connections = if numbers.len() < 10 * CONNECTIONS { 1 } else { CONNECTIONS };
    let share = |first: usize| {
        let mut connection = Connection::open(port)?;
        (first..numbers.end).step_by(connections).try_for_each(|n| send(&mut connection, n))
    };
    thread::scope(|scope| {
        let firsts = numbers.clone().take(connections);
        let threads: Vec<_> = firsts.map(|first| scope.spawn(move || share(first))).collect();
        threads
            .into_iter()
            .try_for_each(|thread| thread.join().map_err(|_| anyhow!("a client panicked"))?)
    })
}
