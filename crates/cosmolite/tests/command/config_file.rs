use std::fs;
use std::process::Command;

use serde_json::json;
use tempfile::TempDir;

use crate::fixture::{Served, assert_fails, cosmolite, stdout_of, text};

fn folder_with(config: impl AsRef<[u8]>) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("cosmolite.toml"), config).unwrap();
    folder
}

fn run_in(folder: &TempDir, args: &[&str]) -> Command {
    let mut command = cosmolite(args);
    command.current_dir(folder.path());
    command
}

#[test]
fn a_flag_beats_a_variable_which_beats_the_file() {
    let folder = folder_with(
        "\u{feff}throttle = true\r\npurge_delay = \"1m\"\r\nclock-start = 2030-01-01\r\n\
         clock-frozen = true\r\nprices = [1, 2, 0.5]\r\n",
    );
    let settings = |command: &mut Command| Served::spawn(command).get("/_cosmolite/settings");
    let expected = |throttle, delay| json!({ "throttle": throttle, "purgeDelaySeconds": delay });
    let variables = [("COSMOLITE_PURGE_DELAY", "2"), ("COSMOLITE_THROTTLE", "0")];
    assert_eq!(settings(&mut run_in(&folder, &[])), expected(true, 60));
    assert_eq!(settings(run_in(&folder, &[]).envs(variables)), expected(false, 2));
    assert_eq!(
        settings(run_in(&folder, &["--purge-delay", "3"]).envs(variables)),
        expected(false, 3)
    );
    assert_eq!(settings(&mut run_in(&folder, &["--config", "none"])), expected(false, 0));

    let stats = Served::spawn(&mut run_in(&folder, &[])).get("/_cosmolite/stats");
    assert_eq!(
        (&stats["clock"]["now"], &stats["prices"]["serverless"]),
        (&json!(1_893_456_000), &json!(0.5))
    );
}

#[test]
fn subcommands_take_flags_from_the_top_and_from_their_tables() {
    let served = Served::start(&[]);
    let folder = folder_with(format!(
        "port = {}\nseed = 'absent'\n[create]\nindexing-policy = 'none.json'\n[fault.add]\nstatus = 503\n",
        served.port
    ));
    fs::write(folder.path().join("none.json"), r#"{"indexingMode": "none"}"#).unwrap();
    stdout_of(&mut cosmolite(&[
        "create",
        "d/c",
        "--config",
        text(&folder.path().join("cosmolite.toml")),
    ]));
    assert_eq!(served.get("/dbs/d/colls/c")["indexingPolicy"]["indexingMode"], "none");
    stdout_of(&mut run_in(&folder, &["fault", "add", "--delay-ms", "1"]));
    assert_eq!(served.get("/_cosmolite/faults")["faults"][0]["status"], 503);
}

#[cfg(unix)]
#[test]
fn exec_leaves_the_port_and_data_of_the_file_and_the_flags_of_its_command_alone() {
    let served = Served::start(&[]);
    let folder = folder_with(format!("port = {}\ndata-path = 'data'\n", served.port));
    assert_eq!(stdout_of(&mut run_in(&folder, &["exec", "echo", "--config", "x"])), "--config x\n");
    assert!(!folder.path().join("data").exists());
}

#[test]
fn a_bad_file_is_named_with_its_cause() {
    for (config, words) in [
        (
            "trottle = true",
            "cosmolite.toml: 'trottle' is not a flag here; did you mean 'throttle'?",
        ),
        ("[exec]\ncost-tolerence = '5%'", "under [exec]; did you mean 'cost-tolerance'?"),
        ("[exce]", "did you mean 'exec'?"),
        ("[server]\nport = 1", "flags go at the top"),
        ("costliest = true", "put it under [requests]"),
        ("port = 70000", "invalid value '70000' for 'port'"),
        ("billing = 'free'", "possible values: provisioned, serverless"),
        ("throttle = 'maybe'", "invalid value 'maybe' for 'throttle'"),
        ("purge-delay = 1\npurge_delay = 2", "are one flag"),
        ("\nbilling = serverless", "line 2"),
    ] {
        assert_fails(&mut run_in(&folder_with(config), &["--port", "0"]), words);
    }
    assert_fails(&mut run_in(&folder_with(b"key = '\xe9'"), &["--port", "0"]), "not UTF-8");
    assert_fails(
        &mut cosmolite(&["--port", "0", "--config", "absent.toml"]),
        "cannot read absent.toml",
    );
}
