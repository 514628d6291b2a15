//! The verdict of the cost gate, as plain text and as Markdown.

use std::path::PathBuf;

use cosmolite_engine::Charge;

use super::comparison::{Change, Comparison};
use super::totals::{Amount, Heading};
use crate::cli::output::counted;
use crate::cli::table;

const ROWS_MAX: usize = 25;
const HEADINGS: [&str; 8] =
    ["CONTAINER", "OPERATION", "QUERY", "COUNT", "RU BEFORE", "RU NOW", "CHANGE", "RESULT"];
const TEXT_COLUMNS: usize = 3;
const QUERY_CHARS_SHOWN: usize = 120;

pub(super) struct Report {
    pub(super) comparison: Option<Comparison>,
    /// The queries that scanned, if that is a failure.
    pub(super) scans: Vec<Heading>,
    pub(super) total: Charge,
    pub(super) tolerance: f64,
    /// The baseline, if this run has replaced it.
    pub(super) written: Option<PathBuf>,
}

impl Report {
    pub(super) fn passes(&self) -> bool {
        self.scans.is_empty() && self.regressions() == 0
    }

    pub(super) fn to_text(&self) -> String {
        let mut text = match self.rows() {
            rows if rows.is_empty() => String::new(),
            rows => table::with_headings(HEADINGS, rows.into_iter(), TEXT_COLUMNS),
        };
        text.extend(self.sentences(table::plain).into_iter().map(|sentence| sentence + "\n"));
        text
    }

    pub(super) fn to_markdown(&self) -> String {
        let verdict = if self.passes() { "passed" } else { "failed" };
        let mut text = format!("\n### The cost gate {verdict}\n\n");
        let rows = self.rows();
        if !rows.is_empty() {
            text += &format!("| {} |\n|---|---|---|--:|--:|--:|--:|---|\n", HEADINGS.join(" | "));
            for mut row in rows {
                row[..TEXT_COLUMNS].iter_mut().for_each(|cell| *cell = code(cell));
                text += &format!("| {} |\n", row.join(" | "));
            }
            text += "\n";
        }
        text.extend(self.sentences(code).into_iter().map(|sentence| sentence + "\n\n"));
        text
    }

    fn changes(&self) -> &[Change] {
        self.comparison.as_ref().map_or(&[], |comparison| &comparison.changes)
    }

    fn regressions(&self) -> usize {
        self.comparison.as_ref().map_or(0, Comparison::regressions)
    }

    fn rows(&self) -> Vec<[String; HEADINGS.len()]> {
        self.changes().iter().take(ROWS_MAX).map(row).collect()
    }

    /// `quote` makes the user's text safe.
    fn sentences(&self, quote: fn(&str) -> String) -> Vec<String> {
        let more = |all: usize, noun| {
            (all > ROWS_MAX)
                .then(|| format!("{} not shown.", counted((all - ROWS_MAX) as u64, noun)))
        };
        let mut sentences = Vec::from_iter(more(self.changes().len(), "smaller change"));
        sentences.push(match &self.comparison {
            Some(Comparison { changes, .. }) if changes.is_empty() => {
                format!("The run cost {} RU, as in the baseline.", self.total)
            }
            Some(Comparison { total_before, .. }) => {
                format!(
                    "The run cost {} RU, against {total_before} RU in the baseline.",
                    self.total
                )
            }
            None => format!("The run cost {} RU.", self.total),
        });
        let written = self.written.iter().map(|file| quote(&file.display().to_string()));
        sentences.extend(written.map(|file| format!("Wrote the baseline to {file}.")));
        if self.regressions() > 0 {
            sentences.push(format!(
                "Cost regression: {} rose by more than {}%. If that is meant, run with --update-baseline.",
                counted(self.regressions() as u64, "line"),
                self.tolerance,
            ));
        }
        sentences.extend(self.scans.iter().take(ROWS_MAX).map(
            |Heading { container, query, .. }| {
                format!("A query scanned {}: {}", quote(container), quote(query))
            },
        ));
        sentences.extend(more(self.scans.len(), "other scan"));
        sentences
    }
}

fn row(Change { heading, before, now, is_regression }: &Change) -> [String; HEADINGS.len()] {
    let charge = |amount: &Option<Amount>| {
        amount.map_or_else(|| "-".to_owned(), |amount| format!("{:.2}", amount.charge.as_ru()))
    };
    let change = match (before.map(|it| it.charge.as_ru()), now.map(|it| it.charge.as_ru())) {
        (Some(before), Some(now)) if before > 0.0 => {
            format!("{:+.1}%", (now / before - 1.0) * 100.0)
        }
        (_, None) => "gone".to_owned(),
        _ => "new".to_owned(),
    };
    let count = match [before, now].map(|amount| amount.unwrap_or_default().count) {
        [before, now] if before == now => now.to_string(),
        [before, now] => format!("{before} to {now}"),
    };
    [
        heading.container.clone(),
        heading.operation.clone(),
        table::abridged(&heading.query, QUERY_CHARS_SHOWN),
        count,
        charge(before),
        charge(now),
        change,
        if *is_regression { "FAIL" } else { "ok" }.to_owned(),
    ]
}

/// Markdown is read inside an HTML tag too, so all that could be markup becomes a character
/// reference. The tag keeps GitHub from making links of addresses and names.
fn code(text: &str) -> String {
    let escape = |character: char| match character {
        '&' | '<' | '>' | '|' | '`' | '*' | '_' | '~' | '[' | ']' | '\\' | '$' | '@' | ':' => {
            format!("&#{};", u32::from(character))
        }
        _ => character.to_string(),
    };
    match text {
        "" => String::new(),
        _ => format!("<code>{}</code>", table::plain(text).chars().map(escape).collect::<String>()),
    }
}
