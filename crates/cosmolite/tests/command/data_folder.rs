use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use serde_json::Value;
use tempfile::{TempDir, tempdir};

use crate::fixture::*;
use crate::regions;
use crate::sample::{FROZEN, ORDERS, ids, observe, populate};
use crate::seeds::large_seed;

const FILES: [&str; 2] = ["cosmolite.format", "cosmolite.redb"];

pub(crate) fn serve(folder: &Path, flags: &[&str]) -> Served {
    Served::start(&[&["--data-path", text(folder)], flags].concat())
}

fn serve_until_stopped(folder: &Path, flags: &[&str]) -> Served {
    let mut command = cosmolite(&["--data-path", text(folder), "--stop-with-stdin"]);
    Served::spawn(command.args(flags).stdin(Stdio::piped()))
}

/// A folder whose emulator was killed after it had acknowledged ten items, one commit each.
fn killed_folder() -> TempDir {
    let folder = tempdir().unwrap();
    let served = serve(folder.path(), &FROZEN);
    create_orders(&served);
    for id in 0..10 {
        served.create(&format!("{ORDERS}/docs"), &format!(r#"{{"id":"item{id}","pk":"a"}}"#));
    }
    folder
}

fn create_orders(served: &Served) {
    served.create("/dbs", r#"{"id":"shop"}"#);
    served.create("/dbs/shop/colls", r#"{"id":"orders","partitionKey":{"paths":["/pk"]}}"#);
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
        let served = serve_until_stopped(&folder, &regions::FLAGS);
        populate(&served);
        regions::populate(&served);
        let seen = regions::observe(&served);
        fs::write(folder.join("expected.json"), format!("{seen:#}\n")).unwrap();
        served.stop();
    }
    let check = |format: &str, flags: &[&str], observe: fn(&Served) -> Value| {
        let read = |name| fs::read_to_string(fixture(format).join(name)).unwrap();
        assert_eq!(read(FILES[0]).trim(), format);
        let copy = copy_of(&fixture(format));
        let expected: Value = read("expected.json").parse().unwrap();
        assert_eq!(observe(&serve(copy.path(), flags)), expected);
    };
    check("1", &FROZEN, observe);
    check("2", &regions::FLAGS, regions::observe);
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
    let folder = killed_folder();
    let flags = ["--billing", "serverless"];
    assert_refused_and_untouched(folder.path(), &flags, "start with --billing provisioned");
}

#[test]
fn a_missing_store_is_refused_unless_it_was_never_finished() {
    let copy = copy_of(&fixture("1"));
    fs::remove_file(copy.path().join(FILES[1])).unwrap();
    assert_refused_and_untouched(copy.path(), &[], "cosmolite.redb is missing");
    fs::write(copy.path().join("cosmolite.redb.new"), "half").unwrap();
    assert_eq!(serve(copy.path(), &[]).get("/dbs")["_count"], 0);
}

#[test]
fn damage_after_a_kill_loses_no_item_in_silence() {
    let killed = killed_folder();
    let whole = fs::read(killed.path().join(FILES[1])).unwrap();
    // The flags of the header have no checksum. The other flips are in commit slots and items.
    let flags = (0..8).map(|bit| (9, bit));
    let slots = (64..320).step_by(13).map(|at| (at, 0));
    let items = (0..whole.len()).filter(|&at| whole[at..].starts_with(b"item9")).map(|at| (at, 0));
    let mut refused = 0;
    for (at, bit) in flags.chain(slots).chain(items) {
        let (copy, mut damaged) = (copy_of(killed.path()), whole.clone());
        damaged[at] ^= 1 << bit;
        fs::write(copy.path().join(FILES[1]), &damaged).unwrap();
        match cosmolite_journal::DataFolder::open(copy.path()) {
            Ok((_, image)) => {
                let items = &image.containers[0].items;
                assert_eq!(items.len(), 10, "bit {bit} of byte {at}");
                assert!(items[9].document.as_str().contains("item9"), "byte {at}");
            }
            Err(error) => {
                assert!(error.to_string().contains("it is damaged"), "byte {at}: {error}");
                refused += 1;
            }
        }
        assert!(fs::read(copy.path().join(FILES[1])).unwrap() == damaged, "byte {at} changed it");
    }
    assert!(refused > 0);
}

#[test]
fn a_store_whose_current_commit_was_misnamed_goes_on_from_the_newest() {
    let folder = killed_folder();
    let mut store = fs::read(folder.path().join(FILES[1])).unwrap();
    store[9] ^= 1;
    fs::write(folder.path().join(FILES[1]), store).unwrap();
    serve(folder.path(), &FROZEN).create(&format!("{ORDERS}/docs"), r#"{"id":"x","pk":"a"}"#);
    assert_eq!(ids(&serve(folder.path(), &FROZEN), ORDERS).len(), 11);
}

/// Serves with a limit on file size of 2 MB, or of 4 where the shell counts in KB.
#[cfg(unix)]
fn serve_with_a_file_size_limit(folder: &Path) -> Served {
    let script = r#"ulimit -f 4096 && exec "$0" --stop-with-stdin --data-path "$1""#;
    let mut command = isolated("sh");
    let served =
        Served::spawn(command.args(["-c", script, BINARY, text(folder)]).stdin(Stdio::piped()));
    create_orders(&served);
    served
}

#[cfg(unix)]
#[test]
fn near_a_file_size_limit_writes_are_refused_and_change_nothing() {
    let folder = tempdir().unwrap();
    let served = serve_with_a_file_size_limit(folder.path());
    let create = |id: usize| {
        let item = format!(r#"{{"id":"{id}","pk":"a","fill":"{}"}}"#, "x".repeat(20_000));
        rest(served.port, "POST", &format!("{ORDERS}/docs"), &[KEY_A], &item).unwrap()
    };
    let (stored, (status, body)) =
        (0..200).map(create).enumerate().find(|it| it.1.0 != 201).unwrap();
    assert!(status == 503 && body.to_string().contains("changed nothing"), "{body}");
    let count = |served: &Served| served.get("/_cosmolite/stats")["containers"][0]["items"].take();
    assert_eq!(count(&served), stored);
    assert!(served.stop().status.success());
    assert_eq!(count(&serve(folder.path(), &[])), stored);
}

#[cfg(unix)]
#[test]
fn a_stop_that_could_not_save_exits_with_an_error() {
    let folder = tempdir().unwrap();
    let served = serve_with_a_file_size_limit(folder.path());
    // This one item needs more room than the limit leaves, so no reserve can save it.
    let item = format!(r#"{{"id":"1","pk":"a","fill":"{}"}}"#, "x".repeat(2_000_000));
    let (status, body) =
        rest(served.port, "POST", &format!("{ORDERS}/docs"), &[KEY_A], &item).unwrap();
    assert!(status == 503 && body.to_string().contains("outcome is unknown"), "{body}");
    let stopped = served.stop();
    assert_eq!(stopped.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&stopped.stderr).contains("error: could not save"));
    assert_eq!(ids(&serve(folder.path(), &[]), ORDERS).len(), 0);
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

#[test]
fn a_seed_is_stored_with_its_positions_and_its_history() {
    let (folder, seed) = (tempdir().unwrap(), large_seed("", "\n", ""));
    let flags = ["--seed", text(seed.path()), "--clock-frozen", "--continuous-backup"];
    let observed = |served: &Served| {
        let ranges = served.get(&format!("{ORDERS}/pkranges"));
        let mode = ["a-im: Full-Fidelity Feed", "if-none-match: \"690\"", KEY_A];
        let versions = served.call("GET", &format!("{ORDERS}/docs"), &mode, "");
        (ranges, versions["Documents"].as_array().unwrap().clone())
    };
    let seeded = observed(&serve(folder.path(), &flags));
    assert_eq!(seeded.1.len(), 11);
    let served = serve(folder.path(), &flags[2..]);
    assert_eq!(observed(&served), seeded);
    served.create(&format!("{ORDERS}/docs"), r#"{"id":"new","pk":"a"}"#);
    assert_eq!(observed(&served).1[11]["metadata"]["lsn"], 702);
    assert_eq!(served.run(&["query", "shop/orders", "SELECT VALUE COUNT(1) FROM c"]), "701\n");
}

#[test]
fn a_deleted_container_gives_its_space_back() {
    let (folder, seed) = (tempdir().unwrap(), large_seed("", "\n", ""));
    let store_bytes = || fs::metadata(folder.path().join(FILES[1])).unwrap().len();
    let served = serve_until_stopped(folder.path(), &["--seed", text(seed.path())]);
    assert!(store_bytes() > 2_800_000);
    served.call("DELETE", ORDERS, &[], "");
    assert!(served.stop().status.success());
    assert!(store_bytes() < 300_000, "{}", store_bytes());
    serve(folder.path(), &[]).get("/dbs/shop");
}
