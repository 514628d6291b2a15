//! The cost gate of `exec`: it holds the request units of a run against those of an earlier one.
//!
//! | Module | Job |
//! |---|---|
//! | `totals` | Request units by container, operation and query shape |
//! | `baseline`, `comparison` | The file that keeps them; what differs between two runs |
//! | `report` | Those differences for a terminal, and for a job summary |

mod baseline;
mod comparison;
mod report;
mod totals;

use std::env;
use std::fs::OpenOptions;
use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use clap::builder::BoolishValueParser;

use self::comparison::Comparison;
use self::report::Report;
use self::totals::Totals;
use super::client::Client;
use super::operands::misuse;
use super::output::remark;

/// GitHub Actions shows what a step appends to the file that this names.
const JOB_SUMMARY: &str = "GITHUB_STEP_SUMMARY";

#[derive(clap::Args)]
#[command(next_help_heading = "Cost gate")]
pub(super) struct CostFlags {
    /// Compare the request units with those in this file, and fail on a rise past the tolerance
    #[arg(long, env = "COSMOLITE_COST_BASELINE", value_name = "FILE")]
    cost_baseline: Option<PathBuf>,
    /// Write that file from this run, if the command succeeds
    #[arg(long, env = "COSMOLITE_UPDATE_BASELINE", value_parser = BoolishValueParser::new())]
    update_baseline: bool,
    /// How much a charge may rise
    #[arg(long, env = "COSMOLITE_COST_TOLERANCE", value_name = "PERCENT", default_value = "10%")]
    #[arg(value_parser = parse_tolerance)]
    cost_tolerance: f64,
    /// Fail if a query reads items that no index has picked
    #[arg(long, env = "COSMOLITE_FAIL_ON_SCAN", value_parser = BoolishValueParser::new())]
    fail_on_scan: bool,
}

/// A bare `0.1` could mean a tenth, or a tenth of one percent.
fn parse_tolerance(text: &str) -> Result<f64, &'static str> {
    let (number, has_sign) = text.trim().strip_suffix('%').map_or((text, false), |it| (it, true));
    let is_clear = |percent: &f64| has_sign || *percent == 0.0 || *percent >= 1.0;
    let percent = number.trim().parse().ok().filter(|it: &f64| it.is_finite() && *it >= 0.0);
    percent.filter(is_clear).ok_or("expected a percentage, such as 10% or 0.5%")
}

pub(super) struct Gate {
    flags: CostFlags,
    before: Option<Totals>,
}

impl Gate {
    /// It reads the baseline at once, so that a bad one does not waste a whole run.
    pub(super) fn new(flags: CostFlags) -> Result<Option<Self>> {
        let before = match (&flags.cost_baseline, flags.update_baseline) {
            (Some(file), true) => baseline::read(file).ok(),
            (Some(file), false) => Some(baseline::read(file)?),
            (None, true) => return Err(misuse("--update-baseline needs --cost-baseline FILE")),
            (None, false) if flags.fail_on_scan => None,
            (None, false) => return Ok(None),
        };
        Ok(Some(Self { flags, before }))
    }

    /// Reports on a command that has succeeded, and says whether it passes.
    pub(super) async fn judge(self, client: &Client) -> Result<bool> {
        let CostFlags { cost_baseline, update_baseline, cost_tolerance, fail_on_scan } = self.flags;
        let now = Totals::fetch(client).await?;
        if now.lines.is_empty() {
            tracing::warn!("the command made no request on items; does it use COSMOS_ENDPOINT?");
        }
        let written = cost_baseline.filter(|_| update_baseline);
        written.iter().try_for_each(|file| baseline::write(file, &now))?;
        let tolerance = (!update_baseline).then_some(cost_tolerance);
        let report = Report {
            comparison: self.before.map(|before| Comparison::of(&before, &now, tolerance)),
            scans: if fail_on_scan { now.scanning().cloned().collect() } else { Vec::new() },
            total: now.charge(),
            tolerance: cost_tolerance,
            written,
        };
        remark(report.to_text().trim_end());
        if let Some(path) = env::var_os(JOB_SUMMARY).filter(|path| !path.is_empty()) {
            let file = OpenOptions::new().append(true).create(true).open(&path);
            if let Err(error) =
                file.and_then(|mut it| it.write_all(report.to_markdown().as_bytes()))
            {
                tracing::warn!("cannot write the job summary to {}: {error}", path.display());
            }
        }
        Ok(report.passes())
    }
}
