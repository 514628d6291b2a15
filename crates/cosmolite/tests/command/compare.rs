//! `cosmolite compare`, against emulators that the tests start.

use std::io::Write;
use std::process::{Command, Output};

use crate::fixture::*;

const READ_ONLY_KEY: &str = "cmVhZCBvbmx5";
const PATCH_ROW: [&str; 2] = ["--only", "patch: `set`"];

fn connection_string(served: &Served) -> &str {
    served.banner[1].strip_prefix("Connection string: ").unwrap()
}

fn compare(served: &Served, flags: &[&str]) -> Command {
    let mut command = cosmolite(&[&["compare"], flags].concat());
    command.env("COSMOLITE_CONNECTION_STRING", connection_string(served));
    command.stdin(std::process::Stdio::null());
    command
}

/// All that it printed, once it is seen to have left no database and shown no secret.
#[track_caller]
fn printed(served: &Served, output: &Output) -> String {
    let text = String::from_utf8([&*output.stderr, &*output.stdout].concat()).unwrap();
    assert_eq!(served.get("/dbs")["_count"], 0, "{text}");
    assert!(
        !text.contains(cosmolite::AccountKey::default().as_str()) && !text.contains("localhost")
    );
    text
}

fn number_after(text: &str, words: &str) -> u32 {
    let rest = text.split_once(words).unwrap().1;
    rest.split(|c: char| !c.is_ascii_digit()).next().unwrap().parse().unwrap()
}

#[test]
fn every_case_agrees_with_cosmolite_within_the_estimate() {
    let served = Served::start(&["--throttle", "--read-only-key", READ_ONLY_KEY]);
    let output = compare(&served, &["--read-only-key", READ_ONLY_KEY]).output().unwrap();
    let text = printed(&served, &output);
    assert!(output.status.success(), "{text}");

    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/src/cli/compare/cases");
    let files = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    for file in files.filter(|file| file.extension().unwrap() == "json") {
        let cases: Vec<serde_json::Value> =
            serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap();
        for case in cases {
            let verdict = if case["checks"].is_null() { "not run" } else { "agrees" };
            let line = format!("- {verdict}: {}\n", case["row"].as_str().unwrap());
            assert!(text.contains(&line), "no line {line} in {text}");
        }
    }
    let (estimate, spent) =
        (number_after(&text, "up to about "), number_after(&text, "Request units: "));
    assert!((estimate / 4..=estimate).contains(&spent), "{text}");
}

#[test]
fn a_serverless_account_is_compared_over_http_with_the_string_on_standard_input() {
    let served = Served::start(&["--billing", "serverless"]);
    let (reader, mut writer) = std::io::pipe().unwrap();
    writeln!(writer, "{}", connection_string(&served).replace("https", "http")).unwrap();
    let output = cosmolite(&["compare", "--only", "partition"]).stdin(reader).output().unwrap();
    let text = printed(&served, &output);
    assert!(output.status.success(), "{text}");
    assert!(text.contains("- agrees: An array at the partition key's path"), "{text}");
    assert!(text.contains("\n  - The account refused its container"), "{text}");
}

#[test]
fn a_difference_is_reported() {
    let served = Served::start(&[]);
    served.run(&["fault", "add", "--status", "500", "--operation", "patch", "--count", "1"]);
    served.run(&["fault", "add", "--status", "429", "--operation", "create", "--count", "1"]);
    let output = compare(&served, &PATCH_ROW).output().unwrap();
    let text = printed(&served, &output);
    assert_eq!(output.status.code(), Some(1), "{text}");
    assert!(text.contains("- DIFFERS: Patch: `set`"), "{text}");
    assert!(text.contains("  - `set` at the array's length: expected success, got 500"), "{text}");
    assert!(text.contains("Agree: 0. Differ: 1. Not run: 0."), "{text}");
}

#[test]
fn a_failure_deletes_the_database() {
    let served = Served::start(&[]);
    served.run(&["fault", "add", "--drop", "before", "--operation", "patch"]);
    let output = compare(&served, &PATCH_ROW).output().unwrap();
    assert!(printed(&served, &output).contains("error: the endpoint did not answer"));
}

#[test]
fn a_certificate_that_is_not_trusted_is_refused() {
    let (served, other) = (Served::start(&[]), tempfile::tempdir().unwrap());
    let mut command = compare(&served, &[PATCH_ROW, ["--cert-dir", text(other.path())]].concat());
    assert!(printed(&served, &command.output().unwrap()).contains("TLS failed"));
    let trusted = served.banner[2].strip_prefix("Certificate: ").unwrap();
    assert!(stdout_of(command.env("SSL_CERT_FILE", trusted)).contains("Agree: 1."));
}

#[cfg(unix)]
#[test]
fn an_interrupt_deletes_the_database() {
    use std::io::Read;
    use std::process::Stdio;

    use rustix::process::{Pid, Signal, kill_process};

    let served = Served::start(&[]);
    served.run(&["fault", "add", "--delay-ms", "600000", "--operation", "patch"]);
    let mut child =
        compare(&served, &PATCH_ROW).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    assert_eq!(served.get("/dbs")["_count"], 1);
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    assert!(printed(&served, &child.wait_with_output().unwrap()).contains("error: interrupted"));
}
