use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::fixture::{BINARY, KEY_A, assert_fails, cosmolite, rest, shop};

/// In a script, `c` runs the binary, and `q` a query.
const PRELUDE: &str = r#"set -e; c() { "$0" "$@" >/dev/null 2>&1; }; q() { c query d/c "$@"; }
c create d/c --throughput 20000; seq 40 | sed 's/.*/{"id":"&","n":&}/' | c put d/c; "#;
const CHEAP: &str = "q 'SELECT * FROM c WHERE c.n = 1'; q 'select * from c where c.n=2'";
const SCAN: &str = "q 'SELECT * FROM c WHERE c.n + 0 = 1'";

struct Project(TempDir);

impl Project {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn file(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn baseline(&self) -> String {
        fs::read_to_string(self.file("costs.json")).unwrap()
    }

    fn command(&self, flags: &[&str], script: &str) -> Command {
        let mut command = cosmolite(&["exec", "--cost-baseline", "costs.json"]);
        command.current_dir(&self.0).env("GITHUB_STEP_SUMMARY", "summary.md").args(flags);
        command.args(["--", "sh", "-c", &format!("{PRELUDE}{script}"), BINARY]);
        command
    }

    /// Returns the report.
    #[track_caller]
    fn run(&self, flags: &[&str], script: &str, status: i32) -> String {
        let output = self.command(flags, script).output().unwrap();
        let report = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(status), "{report}");
        report
    }
}

#[test]
fn a_rise_past_the_tolerance_fails_a_command_that_succeeds() {
    let project = Project::new();
    project.run(&["--update-baseline"], CHEAP, 0);
    let baseline = project.baseline();
    let costs = baseline.parse::<Value>().unwrap()["costs"].take();
    let seen =
        |line: &Value| json!([line["container"], line["operation"], line["query"], line["count"]]);
    assert_eq!(
        costs.as_array().unwrap().iter().map(seen).collect::<Value>(),
        json!([["d/c", "query", "SELECT * FROM c WHERE c.n = ?", 2], ["d/c", "upsert", null, 40]])
    );

    assert!(project.run(&[], CHEAP, 0).contains("as in the baseline"));
    project.run(&[], "true", 0);
    let twice = format!("{CHEAP}; {CHEAP}");
    let report = project.run(&[], &twice, 1);
    assert!(report.contains("c.n = ?  2 to 4") && report.contains("+100.0%    FAIL"), "{report}");
    project.run(&["--cost-tolerance", "100%"], &twice, 0);
    project.run(&[], &format!("{twice}; exit 3"), 3);
    project.run(&["--update-baseline"], "exit 4", 4);
    assert_eq!(project.baseline(), baseline);
}

#[test]
fn retries_resets_and_the_size_of_the_log_do_not_change_the_totals() {
    let project = Project::new();
    let script = "q 'SELECT * FROM c' --page-size 1; \
                  seq 1000 | sed 's/.*/{\"id\":\"x&\"}/' | c put d/c";
    project.run(&["--update-baseline", "--cost-tolerance", "0"], script, 0);
    let baseline = project.baseline();
    assert!(
        baseline.contains(r#""count":1,"#) && baseline.contains(r#""count":1040,"#),
        "{baseline}"
    );
    let faults = "c fault add --status 429 --retry-after-ms 1 --count 5";
    project.run(&["--update-baseline"], &format!("{faults}; {script}; c reset"), 0);
    assert_eq!(project.baseline(), baseline);
}

#[test]
fn throttled_attempts_and_empty_polls_cost_nothing_and_a_whole_key_is_no_scan() {
    let (served, items) = (shop(0, &[]), "/dbs/shop/colls/orders/docs");
    served.run(&["throttle", "on"]);
    let upsert = [KEY_A, "x-ms-documentdb-is-upsert: true"];
    let status = |n| {
        let item = json!({ "id": format!("{n:03}"), "customer": "a" }).to_string();
        rest(served.port, "POST", items, &upsert, &item).unwrap().0
    };
    let stored = (0..100).filter(|n| status(*n) == 201).count();
    assert!((1..100).contains(&stored));

    served.run(&["clock", "advance", "5"]);
    served.call("GET", items, &[KEY_A, "a-im: Incremental feed", "if-none-match: *"], "");
    let query = [KEY_A, "x-ms-documentdb-isquery: true", "content-type: application/query+json"];
    served.call("POST", items, &query, r#"{"query": "SELECT * FROM c"}"#);
    let costs = served.get("/_cosmolite/costs")["costs"].take();
    let seen = |line: &Value| json!([line["operation"], line["count"], line["scans"]]);
    let seen: Value = costs.as_array().unwrap().iter().map(seen).collect();
    assert_eq!(seen, json!([["upsert", stored, 0], ["query", 1, 0]]));
    assert_eq!(costs[0]["charge"], (stored * 590) as f64 / 100.0);
}

#[test]
fn a_scan_fails_only_if_asked_and_is_named() {
    let project = Project::new();
    project.run(&["--update-baseline"], &format!("{CHEAP}; {SCAN}"), 0);
    project.run(&[], SCAN, 0);
    project.run(&["--fail-on-scan"], CHEAP, 0);
    let report = project.run(&["--fail-on-scan"], SCAN, 1);
    assert!(
        report.contains("A query scanned d/c: SELECT * FROM c WHERE c.n + ? = ?\n"),
        "{report}"
    );
}

#[test]
fn the_users_text_stays_text_in_the_table_and_the_job_summary() {
    let project = Project::new();
    project.run(&["--update-baseline"], "true", 0);
    let script = "q 'SELECT c[\"</code><img src=x>|`*[a](b)\u{1b}[2J\n::error::\"] FROM c'";
    let report = project.run(&["--fail-on-scan"], script, 1);
    assert!(report.contains(r"\u{1b}[2J\n::error::") && !report.contains('\u{1b}'), "{report}");

    let summary = fs::read_to_string(project.file("summary.md")).unwrap();
    assert!(summary.contains("gate passed") && summary.contains("gate failed"), "{summary}");
    let bare = summary.replace("<code>", "").replace("</code>", "");
    assert!(
        bare.contains("img src=x") && !bare.contains(['<', '`', '*', '[', '\u{1b}']),
        "{summary}"
    );
    let rows = summary.lines().filter(|line| line.starts_with('|'));
    assert_eq!(rows.map(|row| row.matches('|').count()).collect::<Vec<_>>(), [9, 9, 9]);
}

#[test]
fn a_baseline_is_read_as_people_save_it_or_refused_with_the_way_out() {
    let project = Project::new();
    assert_fails(
        &mut project.command(&[], "touch ran"),
        "no such file; run with --update-baseline",
    );
    project.run(&["--update-baseline"], CHEAP, 0);
    let clean = project.baseline();
    let file = project.file("costs.json");
    let reformatted =
        format!("\u{feff}{:#}", clean.parse::<Value>().unwrap()).replace('\n', "\r\n");
    fs::write(&file, reformatted).unwrap();
    assert!(project.run(&[], CHEAP, 0).contains("as in the baseline"));

    let line = r#"{"container": "d/c", "operation": "read", "charge": 1}"#;
    let with = |lines: &str| format!(r#"{{"version": 1, "costs": [{lines}]}}"#);
    for (content, words) in [
        (String::new(), "the baseline is empty"),
        ("{}".to_owned(), "cannot be read as a baseline"),
        (r#"{"version": 2}"#.to_owned(), "it has format 2"),
        (format!("{{\n<<<<<<< HEAD\n{line}"), "line 2 starts a merge conflict"),
        (with(&format!("{line}, {line}")), "read on d/c is listed twice"),
        (with(&line.replace("1}", "-1}")), "cannot cost -1 RU"),
        (with(&line.replace("charge", "chrage")), "unknown field `chrage`"),
    ] {
        fs::write(&file, content).unwrap();
        assert_fails(&mut project.command(&[], "touch ran"), words);
    }
    assert!(!project.file("ran").exists());
    project.run(&["--update-baseline"], CHEAP, 0);
    assert_eq!(project.baseline(), clean);

    assert_fails(
        &mut project.command(&["--cost-tolerance", "0.1"], "true"),
        "expected a percentage",
    );
    assert_fails(&mut cosmolite(&["exec", "--update-baseline", "true"]), "needs --cost-baseline");
}
