//! The report that the control API serves, which the explorer draws.

use std::path::Path;
use std::time::{Duration, Instant};

use cosmolite::seed::SeedError;
use serde_json::{Value, json};

use super::choice::{Choices, Forecast};
use super::fields::Source;
use super::workload::{PERIOD_SECS_MAX, Workload};
use super::{read, summary};

const WORKLOAD_BYTES_MAX: usize = 64 * 1024;
const CONTAINERS_MAX: usize = 25;
const TIME_MAX: Duration = Duration::from_secs(10);

/// The text comes from a request, so it may name no file, and its work is bounded.
pub(crate) fn answer(text: &str, period: u32) -> Result<Value, String> {
    let too_large = |what| format!("The workload has over {what}; run 'cosmolite forecast' on it.");
    if !(1..=PERIOD_SECS_MAX).contains(&period) {
        return Err("The period must be from 1s to 3660d.".to_owned());
    }
    if text.len() > WORKLOAD_BYTES_MAX {
        return Err(too_large(format!("{} KB", WORKLOAD_BYTES_MAX / 1024)));
    }
    let source = Source { file: Path::new("workload"), text, may_name_files: false };
    let deadline = Some(Instant::now() + TIME_MAX);
    let workload = Workload { deadline, ..read::workload(source).map_err(sentence)? };
    if workload.containers.len() > CONTAINERS_MAX {
        return Err(too_large(format!("{CONTAINERS_MAX} containers")));
    }
    Ok(report(&Forecast::new(&workload, period).map_err(sentence)?))
}

fn sentence(SeedError { line, cause, .. }: SeedError) -> String {
    format!("Line {}: {cause}", line.unwrap_or(1))
}

fn report(forecast: &Forecast<'_>) -> Value {
    let container = |choices: &Choices<'_>| {
        json!({
            "name": choices.model.container.name,
            "facts": summary::facts(forecast, choices),
            "rows": summary::rows(choices),
            "notes": summary::notes(forecast, choices),
            "charts": summary::charts(forecast, choices),
        })
    };
    json!({
        "title": summary::title(forecast),
        "periodSeconds": forecast.period,
        "recommendation": summary::recommendation(forecast),
        "caveat": summary::CAVEAT,
        "headings": summary::HEADINGS,
        "containers": Value::from_iter(forecast.containers.iter().map(container)),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_forecast_is_given_up_at_its_deadline() {
        let text = "[[container]]\nname = 'a'\npartition_key = '/id'\nitem = {}";
        let source = Source { file: Path::new("workload"), text, may_name_files: false };
        let deadline = Some(Instant::now());
        let workload = Workload { deadline, ..read::workload(source).unwrap() };
        assert!(Forecast::new(&workload, 60).err().unwrap().cause.contains("takes too long"));
    }
}
