//! Full-text, spatial and vector search, each beside what it would cost without its index.

use std::env;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::json;

use crate::client::{Connection, range_header};
use crate::data;
use crate::load::{in_rounds, micros_each};
use crate::loading::Seed;
use crate::process::{Kind, Server};
use crate::workload::{Measure, Size};

const DIMENSIONS: usize = 384;
const SEARCHES: usize = 200;

/// Prints the CPU microseconds that one thread takes for the same product and its ten greatest.
const NUMPY_SEARCH: &str = "
import sys, time, numpy
vectors = numpy.random.default_rng(1).random((int(sys.argv[1]), int(sys.argv[2])), numpy.float32)
began = time.process_time()
for target in vectors[:20]:
    numpy.argpartition(vectors @ target, -10)
print((time.process_time() - began) / 20 * 1e6)";

pub(crate) fn filters(size: Size) -> Result<()> {
    let seed = Seed::write(size.ranges, (0..size.items).map(|n| data::item(n, size.items, 0)))?;
    let server = Server::start(&Kind::cosmolite(&["--seed", &seed.path()]))?;
    let scan = |it: &mut Connection, n| Measure::Scan.send(it, n, size);
    let scan_micros = || micros_each(&server, 0..(1_000_000 / size.items).max(1), scan);
    println!("| At {} items in {} ranges | CPU |\n|---|--:|", size.items, size.ranges);
    for measure in Measure::SEARCHES {
        let (micros, ratio) = measure.time(&server, size, scan_micros)?;
        println!("| {} | {micros:.0} µs, 1/{:.0} of a scan |", measure.name(), ratio.recip());
    }
    Ok(())
}

pub(crate) fn vectors(size: Size) -> Result<()> {
    let item =
        |n| json!({ "id": format!("{n}"), "pk": n % 100, "n": n, "v": vector(n) }).to_string();
    let seed = Seed::write(size.ranges, (0..size.items).map(item))?;
    let server = Server::start(&Kind::cosmolite(&["--seed", &seed.path()]))?;
    let scopes = Vec::from_iter((0..size.ranges).map(range_header));
    println!("| {} vectors in {} ranges | CPU |\n|---|--:|", size.items, size.ranges);
    for metric in ["cosine", "dotproduct", "euclidean"] {
        let search = |it: &mut Connection, n: usize| {
            let chosen = n * 104_729 % size.items;
            let (target, options) = (json!(vector(chosen)), json!({ "distanceFunction": metric }));
            let query = format!(
                "SELECT TOP 10 VALUE c.n FROM c ORDER BY VectorDistance(c.v, {target}, false, {options})"
            );
            let found = it.all_rows(&scopes, &query, |row| Some(row.as_u64()? as usize))?;
            ensure!(found.chunks(10).any(|nearest| nearest[0] == chosen), "{found:?}");
            Ok(())
        };
        search(&mut Connection::open(server.port)?, 0)?;
        let count = (SEARCHES * 100_000 / size.items).min(SEARCHES);
        let (micros, ratio) = in_rounds(&server, count, search, |_| numpy_micros(size.items))?;
        println!("| Top 10, `{metric}` | {:.1} ms, {ratio:.2} × numpy |", micros / 1e3);
    }
    Ok(())
}

fn vector(n: usize) -> Vec<f64> {
    let mut random = fastrand::Rng::with_seed(n as u64);
    (0..DIMENSIONS).map(|_| f64::from(random.i16(-999..=999)) / 1000.0).collect()
}

fn numpy_micros(items: usize) -> Result<f64> {
    let python = env::var("NUMPY_PYTHON").context("run this through scripts/bench")?;
    let output = Command::new(python)
        .args(["-c", NUMPY_SEARCH, &items.to_string(), &DIMENSIONS.to_string()])
        .env("OPENBLAS_NUM_THREADS", "1")
        .output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?.trim().parse()?)
}
