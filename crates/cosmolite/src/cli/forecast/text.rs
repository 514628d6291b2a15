//! The report for a terminal.

use super::choice::Forecast;
use super::summary::{self, CAVEAT, HEADINGS};
use crate::cli::table::{self, plain};

pub(super) fn report(forecast: &Forecast<'_>) -> String {
    let indented =
        |text: String| -> String { text.lines().map(|line| format!("  {line}\n")).collect() };
    let mut text = plain(&summary::title(forecast)) + "\n\n";
    for choices in &forecast.containers {
        let rows = [vec![HEADINGS.map(str::to_uppercase)], summary::rows(choices)].concat();
        let notes: String = summary::notes(forecast, choices)
            .iter()
            .map(|it| format!("- {}\n", plain(it)))
            .collect();
        text += &(plain(&choices.model.container.name) + "\n");
        for part in
            [table::render(&summary::facts(forecast, choices), 2), table::render(&rows, 1), notes]
        {
            if !part.is_empty() {
                text += &(indented(part) + "\n");
            }
        }
    }
    let caveat = CAVEAT.replace(". ", ".\n");
    format!("{text}{}\n\n{caveat}\n", plain(&summary::recommendation(forecast)))
}
