//! Results on standard output, for a person or for a program, and remarks on standard error.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

use anyhow::Result;
use clap::builder::BoolishValueParser;
use cosmolite_model::Document;
use indexmap::IndexSet;
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::Value;

use super::table;

/// A long result is several tables, so that it starts at once and memory stays small.
const ROWS_PER_TABLE: usize = 1000;
const COLUMNS_MAX: usize = 12;
const CELL_CHARS_MAX: usize = 40;
const SCALAR_COLUMN: &str = "VALUE";

#[derive(clap::Args, Clone, Copy)]
pub(super) struct Format {
    /// Print JSON, even on a terminal
    #[arg(long, env = "COSMOLITE_JSON", value_parser = BoolishValueParser::new())]
    pub(super) json: bool,
}

impl Format {
    pub(super) fn is_for_a_person(self) -> bool {
        !self.json && io::stdout().is_terminal()
    }
}

pub(super) fn print(output: impl AsRef<[u8]>) -> io::Result<()> {
    let mut stdout = io::stdout();
    stdout.write_all(output.as_ref()).and_then(|()| stdout.flush())
}

/// Nobody reading a remark is no reason to fail.
pub(crate) fn remark(text: impl Display) {
    writeln!(io::stderr(), "{}", table::plain_lines(&text.to_string())).ok();
}

/// As in `1 item` and `2 items`.
pub(super) fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// On standard error, and only if that is a terminal.
pub(super) fn progress_bar(items: u64) -> Result<ProgressBar> {
    let style =
        ProgressStyle::with_template("{wide_bar} {human_pos}/{human_len} items, {eta} left")?;
    Ok(ProgressBar::new(items).with_style(style))
}

/// Prints JSON values as they come: as tables for a person, and otherwise as JSON Lines.
pub(super) struct Rows {
    /// This is `None` for JSON Lines.
    waiting: Option<Vec<Value>>,
    count: u64,
    progress: ProgressBar,
}

impl Rows {
    pub(super) fn new(format: Format) -> Result<Self> {
        let style = ProgressStyle::with_template("{spinner} {human_pos} rows")?;
        // A spinner would mix with rows that reach the terminal through a pipe.
        let progress = match format.is_for_a_person() {
            true => ProgressBar::no_length().with_style(style),
            false => ProgressBar::hidden(),
        };
        Ok(Self { waiting: format.is_for_a_person().then(Vec::new), count: 0, progress })
    }

    pub(super) fn extend<'a>(&mut self, rows: impl Iterator<Item = &'a str>) -> Result<()> {
        let mut text = String::new();
        for row in rows {
            self.count += 1;
            let Some(waiting) = &mut self.waiting else {
                text.extend([row, "\n"]);
                continue;
            };
            waiting.push(row.parse().unwrap_or_else(|_| row.into()));
            if waiting.len() == ROWS_PER_TABLE {
                text += &tabulate(&std::mem::take(waiting));
            }
        }
        self.progress.suspend(|| print(text))?;
        self.progress.set_position(self.count);
        Ok(())
    }

    /// Returns how many rows there were.
    pub(super) fn finish(self) -> Result<u64> {
        self.progress.finish_and_clear();
        print(tabulate(&self.waiting.unwrap_or_default()))?;
        Ok(self.count)
    }
}

/// A column for each member. System properties show only where a row has nothing else to show.
fn tabulate(rows: &[Value]) -> String {
    let objects: Option<Vec<_>> = rows.iter().map(Value::as_object).collect();
    let names = objects.iter().flatten().flat_map(|object| object.keys());
    let mut names: IndexSet<&str> = names.map(String::as_str).collect();
    if Document::SYSTEM_PROPERTIES.iter().all(|name| names.contains(name)) && names.contains("id") {
        names.retain(|name| !Document::SYSTEM_PROPERTIES.contains(name));
    }
    let hidden = names.split_off(names.len().min(COLUMNS_MAX)).len() as u64;
    let cells = |row: &Value| match names.is_empty() {
        true => vec![cell(Some(row), usize::MAX)],
        false => names.iter().map(|name| cell(row.get(name), CELL_CHARS_MAX)).collect(),
    };
    let headings = match names.is_empty() {
        _ if rows.is_empty() => return String::new(),
        true => vec![SCALAR_COLUMN.to_owned()],
        false => names.iter().map(|name| table::abridged(name, CELL_CHARS_MAX)).collect(),
    };
    let lines: Vec<_> = [headings].into_iter().chain(rows.iter().map(cells)).collect();
    let mut text = table::render(&lines, COLUMNS_MAX);
    if hidden > 0 {
        text += &format!("--json shows {} more.\n", counted(hidden, "column"));
    }
    text
}

fn cell(value: Option<&Value>, chars_max: usize) -> String {
    match value {
        None => String::new(),
        Some(Value::String(text)) => table::abridged(text, chars_max),
        Some(other) => table::abridged(&other.to_string(), chars_max),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_table_has_a_column_for_each_member_and_no_control_character() {
        let rows =
            [json!({ "id": "a\u{1b}[2J", "n": 1 }), json!({ "id": "b\nc", "\u{202e}": [2] })];
        let expected = "id          n  \\u{202e}\na\\u{1b}[2J  1\nb\\nc           [2]\n";
        assert_eq!(tabulate(&rows), expected);
        assert_eq!(tabulate(&[json!(1), json!({ "a": "b" })]), "VALUE\n1\n{\"a\":\"b\"}\n");
        assert_eq!(tabulate(&[]), "");
    }
}
