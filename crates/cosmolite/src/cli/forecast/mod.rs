//! What a described workload would cost under each kind of billing, and whether the purge keeps up.
//!
//! It holds no rule of charging or billing. Charges come from running the samples through an
//! account, and budgets, offers and bills from the engine's `Sizing` and `Bill`.
//!
//! Each module imports only those above it:
//!
//! | Module | Job |
//! |---|---|
//! | `workload`, `figures`, `fields` | What a file describes, numbers as text, and TOML with its lines |
//! | `read`, `draft` | Reading a workload file, and writing one from an emulator's traffic |
//! | `samples`, `population` | What each operation costs, and how many items live and expire |
//! | `load` | What an hour asks of each partition |
//! | `outcome` | The whole period under one offer |
//! | `choice` | The cheapest offer of each kind, and the recommendation |
//! | `chart` | A chart as SVG |
//! | `summary` | The words, rows and charts that the forms of the report share |
//! | `json`, `text`, `html`, `explorer` | The four forms of the report |

mod chart;
mod choice;
mod draft;
mod explorer;
mod fields;
mod figures;
mod html;
mod json;
mod load;
mod outcome;
mod population;
mod read;
mod samples;
mod summary;
mod text;
mod workload;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};

use self::choice::Forecast;
pub(super) use self::explorer::answer;
use self::fields::Source;
use self::workload::PERIOD_SECS_MAX;
use super::client::Client;
use super::flags::Target;
use super::{table, time};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The workload, in TOML. With --init, the file to make [default there: standard output]
    #[arg(required_unless_present = "init")]
    file: Option<PathBuf>,

    /// The period to forecast, up to ten years
    #[arg(long = "for", value_name = "DURATION", default_value = "30d")]
    #[arg(value_parser = parse_period)]
    period: u32,

    /// Print JSON, not a table
    #[arg(long)]
    json: bool,

    /// Also write a self-contained page with charts to this file
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,

    /// Draft a workload from the traffic that a running emulator has seen
    #[arg(long, conflicts_with_all = ["period", "json", "html"])]
    init: bool,
}

pub(super) async fn run(args: Args, target: Target) -> Result<()> {
    let output = match &args.file {
        Some(file) if !args.init => report(file, &args)?,
        None => draft::draft(&Client::new(target)).await?,
        Some(file) => save_draft(file, &draft::draft(&Client::new(target)).await?)?,
    };
    Ok(io::stdout().write_all(output.as_bytes())?)
}

fn report(file: &Path, args: &Args) -> Result<String> {
    // A cause may quote the file, and the terminal must not obey what it quotes.
    let refusal = |error: cosmolite::seed::SeedError| anyhow!(table::plain(&error.to_string()));
    let text = &cosmolite::seed::read_text(file).map_err(refusal)?;
    let workload = read::workload(Source { file, text, may_name_files: true }).map_err(refusal)?;
    let forecast = Forecast::new(&workload, args.period).map_err(refusal)?;
    if let Some(page) = &args.html {
        let is_workload = fs::canonicalize(page).ok() == fs::canonicalize(file).ok();
        ensure!(!is_workload, "--html names the workload itself; choose another file");
        fs::write(page, html::page(&forecast))
            .with_context(|| format!("cannot write {}", page.display()))?;
    }
    Ok(if args.json { format!("{:#}\n", json::report(&forecast)) } else { text::report(&forecast) })
}

fn save_draft(file: &Path, draft: &str) -> Result<String> {
    let name = file.display();
    ensure!(!file.exists(), "{name} exists already; remove it, or choose another name");
    File::create_new(file)
        .and_then(|mut file| file.write_all(draft.as_bytes()))
        .with_context(|| format!("cannot write {name}"))?;
    Ok(format!(
        "Wrote {name}. Set its rates to those of production, then run 'cosmolite forecast' on it.\n"
    ))
}

fn parse_period(text: &str) -> Result<u32, &'static str> {
    let seconds = time::parse_duration(text)?;
    (1..=PERIOD_SECS_MAX).contains(&seconds).then_some(seconds).ok_or("expected from 1s to 3660d")
}
