//! The cases, as `cases/*.json` holds them. `cases/README.md` describes that form.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::expectation::Expectation;

const FILES: [&str; 7] = [
    include_str!("cases/ttl-and-charges.json"),
    include_str!("cases/resources.json"),
    include_str!("cases/queries.json"),
    include_str!("cases/functions.json"),
    include_str!("cases/search.json"),
    include_str!("cases/scripts.json"),
    include_str!("cases/binary.json"),
];

/// What puts one "Best guess" row of `docs/compatibility.md` to the test.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Case {
    /// The row's topic starts with this.
    pub(super) row: String,
    /// This says what the checks leave out and why, or why there are none.
    pub(super) left_out: Option<String>,
    /// With settings, the case has a container of its own.
    pub(super) container: Option<Map<String, Value>>,
    pub(super) autoscale_max_throughput: Option<u32>,
    #[serde(default)]
    pub(super) items: Vec<Map<String, Value>>,
    /// If one of these goes otherwise than expected, the checks would show nothing.
    #[serde(default)]
    pub(super) given: Vec<Step>,
    #[serde(default)]
    pub(super) checks: Vec<Step>,
}

/// One request, and what its reply should be.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Step {
    /// The report calls the step this, in place of its request.
    pub(super) about: Option<String>,
    pub(super) query: Option<String>,
    /// A method and a path, which starts at the container unless it starts with a slash.
    pub(super) send: Option<String>,
    /// A null takes a default header away.
    pub(super) headers: BTreeMap<String, Option<String>>,
    pub(super) body: Option<Value>,
    pub(super) body_base64: Option<String>,
    pub(super) read_only_key: bool,
    /// The request is sent again for as long as its reply is like this.
    pub(super) repeat_while: Option<Expectation>,
    pub(super) expect: Expectation,
    /// Each names a string in the reply by a JSON pointer, for later steps to use as `$name`.
    pub(super) save: BTreeMap<String, String>,
}

impl Step {
    pub(super) fn request(send: impl Into<String>, body: Option<Value>) -> Self {
        Self { send: Some(send.into()), body, ..Self::default() }
    }

    pub(super) fn title(&self) -> String {
        let request = self.query.as_ref().or(self.send.as_ref()).map(|text| format!("`{text}`"));
        self.about.clone().or(request).unwrap_or_default()
    }
}

pub(super) fn all() -> Result<Vec<Case>> {
    let files: Result<Vec<Vec<Case>>, _> = FILES.into_iter().map(serde_json::from_str).collect();
    Ok(files.context("a file of cases is malformed")?.into_iter().flatten().collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_best_guess_has_a_case_or_a_reason_and_every_case_has_a_row() {
        let page = include_str!("../../../../../docs/compatibility.md");
        let is_guess =
            |row: &&str| row.rsplit(" | ").next().unwrap().to_lowercase().contains("best guess");
        let rows = page.lines().filter_map(|line| line.strip_prefix("| ")).filter(is_guess);
        let (rows, cases) = (Vec::from_iter(rows), all().unwrap());
        let mut faults = Vec::new();
        for row in &rows {
            if !cases.iter().any(|case| row.starts_with(&case.row)) {
                faults.push(format!("no case for the row: {row}"));
            }
        }
        for case in &cases {
            let count = rows.iter().filter(|row| row.starts_with(&case.row)).count();
            if count != 1 {
                faults.push(format!("{count} Best guess rows start with: {}", case.row));
            }
            if case.checks.is_empty() && case.left_out.is_none() {
                faults.push(format!("neither checks nor a reason: {}", case.row));
            }
        }
        assert!(faults.is_empty(), "see src/cli/compare/cases/README.md\n{}", faults.join("\n"));
    }
}
