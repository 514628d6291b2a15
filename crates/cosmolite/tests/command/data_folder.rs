use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;
use tempfile::{TempDir, tempdir};

use crate::fixture::*;
use crate::sample::{FROZEN, ORDERS, ids, observe, populate};

const FILES: [&str; 2] = ["cosmolite.format", "cosmolite.redb"];

pub(crate) fn serve(folder: &Path, flags: &[&str]) -> Served {
    Served::start(&[&["--data-path", text(folder)], flags].concat())
}

pub(crate) fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/formats/{name}"))
}

pub(crate) fn copy_of(folder: &Path) -> TempDir {
    let copy = tempdir().unwrap();
    for name in FILES {
        fs::copy(folder.join(name), copy.path().join(name)).unwrap();
    }
    copy
}

#[track_caller]
fn assert_refused_and_untouched(folder: &Path, flags: &[&str], words: &str) {
    let read = || FILES.map(|name| fs::read(folder.join(name)).ok());
    let before = read();
    assert_fails(cosmolite(&["--port", "0", "--data-path", text(folder)]).args(flags), words);
    assert!(read() == before, "the folder was changed");
}

#[test]
fn everything_survives_a_kill() {
    let folder = tempdir().unwrap();
    let served = serve(folder.path(), &FROZEN);
    populate(&served);
    let before = observe(&served);
    assert_eq!(before["Full-Fidelity Feed"]["_count"], 7);
    drop(served);

    let served = serve(folder.path(), &FROZEN);
    assert_eq!(observe(&served), before);
    let docs = format!("{ORDERS}/docs");
    assert_eq!(
        rest(served.port, "POST", &docs, &[KEY_A], r#"{"id":"x","pk":"a","number":1}"#).unwrap().0,
        409
    );
    let created = served.call("POST", &docs, &[KEY_A], r#"{"id":"x","pk":"a","number":3}"#);
    assert!(
        !before.to_string().contains(created["_rid"].as_str().unwrap()),
        "a deleted item's rid came back"
    );
    let news =
        served.call("GET", &docs, &[KEY_A, "a-im: Incremental Feed", "if-none-match: \"8\""], "");
    assert_eq!((&news["_count"], &news["Documents"][0]["_lsn"]), (&1.into(), &9.into()));
}

/// `tests/formats/README.md` says how a fixture is made.
#[test]
fn every_released_format_opens_whole() {
    if let Some(folder) = std::env::var_os("NEW_FORMAT_FIXTURE").map(PathBuf::from) {
        let served = serve(&folder, &FROZEN);
        populate(&served);
        fs::write(folder.join("expected.json"), format!("{:#}\n", observe(&served))).unwrap();
        drop(served);
        // Opening and closing it takes away the marks of the kill.
        drop(cosmolite_journal::DataFolder::open(&folder).unwrap());
    }
    let expected: Value =
        fs::read_to_string(fixture("1").join("expected.json")).unwrap().parse().unwrap();
    let copy = copy_of(&fixture("1"));
    assert_eq!(observe(&serve(copy.path(), &FROZEN)), expected);
}

#[test]
fn a_flag_that_has_changed_wins_over_the_stored_setting() {
    let copy = copy_of(&fixture("1"));
    let settings =
        |flags: &[&str]| serve(copy.path(), &[&FROZEN, flags].concat()).get("/_cosmolite/settings");
    assert_eq!(settings(&["--throttle"]).to_string(), r#"{"throttle":true,"purgeDelaySeconds":2}"#);
    assert_eq!(
        settings(&["--purge-delay", "9"]).to_string(),
        r#"{"throttle":false,"purgeDelaySeconds":9}"#
    );
}

#[test]
fn a_reset_needs_force_and_lasts() {
    let copy = copy_of(&fixture("1"));
    let served = serve(copy.path(), &FROZEN);
    assert_fails(&mut served.client(&["reset"]), "--force");
    served.run(&["snapshot", "save", "all"]);
    served.run(&["reset", "--force"]);
    served.run(&["snapshot", "restore", "all"]);
    let restored = served.get(&format!("{ORDERS}/docs"));
    drop(served);

    let served = serve(copy.path(), &FROZEN);
    assert_eq!((served.get(&format!("{ORDERS}/docs")), ids(&served, ORDERS).len()), (restored, 2));
    served.run(&["reset", "--force"]);
    drop(served);
    assert_eq!(serve(copy.path(), &FROZEN).get("/dbs")["_count"], 0);
}

#[test]
fn a_second_process_is_refused() {
    let folder = tempdir().unwrap();
    let served = serve(folder.path(), &[]);
    assert_fails(
        &mut cosmolite(&["--port", "0", "--data-path", text(folder.path())]),
        "another emulator is using it",
    );
    served.create("/dbs", r#"{"id":"d"}"#);
}

#[test]
fn a_newer_format_is_refused() {
    let copy = copy_of(&fixture("1"));
    fs::write(copy.path().join(FILES[0]), "999\n").unwrap();
    assert_refused_and_untouched(copy.path(), &[], "it has format 999");
    fs::remove_file(copy.path().join(FILES[0])).unwrap();
    assert_refused_and_untouched(copy.path(), &[], "cosmolite.format is missing");
}

#[test]
fn the_other_billing_mode_is_refused() {
    let copy = copy_of(&fixture("1"));
    let mut command =
        cosmolite(&["--port", "0", "--data-path", text(copy.path()), "--billing", "serverless"]);
    assert_fails(&mut command, "start with --billing provisioned");
    assert_eq!(ids(&serve(copy.path(), &FROZEN), ORDERS).len(), 2);
}

#[test]
fn a_damaged_store_is_refused() {
    let whole = fs::read(fixture("1").join(FILES[1])).unwrap();
    let mut altered = whole.clone();
    for at in (0..whole.len()).filter(|&at| whole[at..].starts_with(br#""id":"kept""#)) {
        altered[at + 6] = b'w';
    }
    for damaged in [altered, whole[..whole.len() / 2].to_vec(), Vec::new(), vec![7; 10_000]] {
        let copy = copy_of(&fixture("1"));
        fs::write(copy.path().join(FILES[1]), damaged).unwrap();
        assert_refused_and_untouched(copy.path(), &[], "it is damaged");
    }
}
