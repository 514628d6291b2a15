//! The baseline file. It is JSON with one sorted line for each total, so that it diffs well.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use cosmolite_engine::Charge;
use serde::{Deserialize, Serialize};

use super::totals::{Amount, Heading, Totals};
use crate::cli::text_file;

const VERSION: u64 = 1;
/// No run comes near this, and sums of such charges cannot overflow.
const CHARGE_MAX: f64 = 1e12;

#[derive(Deserialize)]
struct Versioned {
    version: u64,
}

#[derive(Deserialize)]
struct File {
    costs: Vec<Line>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Line {
    container: String,
    operation: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    query: String,
    #[serde(default)]
    count: u64,
    charge: f64,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    scanned: bool,
}

pub(super) fn read(path: &Path) -> Result<Totals> {
    let read = match text_file::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Err(anyhow!("there is no such file")),
        read => read.map_err(Into::into).and_then(|text| parse(&text)),
    };
    read.map_err(|cause| {
        anyhow!("{}: {cause:#}; run with --update-baseline to write it", path.display())
    })
}

fn parse(text: &str) -> Result<Totals> {
    ensure!(!text.trim().is_empty(), "the baseline is empty");
    if let Some(line) = text.lines().position(|line| line.starts_with("<<<<<<<")) {
        bail!("line {} starts a merge conflict", line + 1);
    }
    let Versioned { version } =
        serde_json::from_str(text).context("it cannot be read as a baseline")?;
    ensure!(version == VERSION, "it has format {version}, and this Cosmolite reads {VERSION}");
    let File { costs } = serde_json::from_str(text).context("the baseline is damaged")?;
    let mut totals = Totals::default();
    for Line { container, operation, query, count, charge, scanned } in costs {
        let name = format!("{operation} on {container} {query}");
        let name = name.trim_end();
        ensure!((0.0..CHARGE_MAX).contains(&charge), "{name} cannot cost {charge} RU");
        let amount = Amount { count, charge: Charge::from_ru(charge), scanned };
        let earlier = totals.lines.insert(Heading { container, operation, query }, amount);
        ensure!(earlier.is_none(), "{name} is listed twice");
    }
    Ok(totals)
}

pub(super) fn write(path: &Path, totals: &Totals) -> Result<()> {
    let line = |(heading, amount): (&Heading, &Amount)| {
        let (Heading { container, operation, query }, Amount { count, charge, scanned }) =
            (heading.clone(), *amount);
        let line = Line { container, operation, query, count, charge: charge.as_ru(), scanned };
        serde_json::to_string(&line).map(|json| format!("\n    {json}"))
    };
    let lines = totals.lines.iter().map(line).collect::<Result<Vec<_>, _>>()?.join(",");
    let text = format!("{{\n  \"version\": {VERSION},\n  \"costs\": [{lines}\n  ]\n}}\n");
    let written =
        path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, text));
    written.with_context(|| format!("cannot write {}", path.display()))
}
