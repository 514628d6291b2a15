//! What release 0.1.0 stored opens whole and works, though a request may not create it today.
//! `tests/formats/README.md` lists what the fixture holds.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use tempfile::tempdir;

use crate::data_folder::{copy_of, fixture, serve};
use crate::fixture::*;
use crate::seeds::{contents, export};

const CONTAINERS: [&str; 6] = [
    "/dbs/own/colls/computed",
    "/dbs/own/colls/indexed",
    "/dbs/own/colls/scripted",
    "/dbs/own/colls/spaced-key",
    "/dbs/own/colls/unknown-members",
    "/dbs/shared/colls/vectors",
];

fn query(served: &Served, container: &str, sql: &str) -> Value {
    let headers = [KEY_A, "content-type: application/query+json", "x-ms-documentdb-isquery: true"];
    let body = json!({ "query": sql }).to_string();
    served.call("POST", &format!("{container}/docs"), &headers, &body)["Documents"].take()
}

fn assert_is_whole(served: &Served) {
    let files = |folder: &Path| contents(folder, Path::new(""));
    assert_eq!(files(export(served).path()), files(&fixture("1-lenient/export")));
}

fn assert_works(served: &Served) {
    let [computed, indexed, scripted, .., vectors] = CONTAINERS;
    for container in CONTAINERS {
        let stored = served.call("GET", &format!("{container}/docs/1"), &[KEY_A], "");
        assert_eq!(stored["end"], 9, "{container}");
        let item =
            json!({ "id": "2", "pk": "a", "order no": "a", "start": 1, "end": 3, "v": [0, 1] });
        served.create(&format!("{container}/docs"), &item.to_string());
    }
    assert_eq!(query(served, computed, "SELECT VALUE c.span FROM c"), json!([5, 2]));
    let by_name = r#"SELECT VALUE c.id FROM c WHERE c["order no"] = "a" ORDER BY c["order no"]"#;
    assert_eq!(query(served, indexed, by_name), json!(["1", "2"]));
    let nearest = "SELECT TOP 1 VALUE c.id FROM c ORDER BY VectorDistance(c.v, [0, 1])";
    assert_eq!(query(served, vectors, nearest), json!(["2"]));

    assert_eq!(served.get(&format!("{scripted}/triggers"))["_count"], 30);
    let headers = [KEY_A, "x-ms-documentdb-pre-trigger-include: stamp30"];
    let item = r#"{"id":"3","pk":"a"}"#;
    assert_eq!(served.call("POST", &format!("{scripted}/docs"), &headers, item)["stamp"], 30);
    let broken = format!("{scripted}/sprocs/broken");
    assert_eq!(served.get(&broken)["body"], "var = ((( ;");
    assert_eq!(rest(served.port, "POST", &broken, &[KEY_A], "[]").unwrap().0, 400);
}

#[test]
fn the_data_folder_opens() {
    let copy = copy_of(&fixture("1-lenient"));
    let served = serve(copy.path(), &[]);
    assert_is_whole(&served);
    assert_works(&served);
    drop(served);
    assert_eq!(serve(copy.path(), &[]).get(&format!("{}/docs", CONTAINERS[0]))["_count"], 2);
}

#[test]
fn the_export_is_a_seed() {
    let served = Served::start(&["--seed", text(&fixture("1-lenient/export"))]);
    assert_is_whole(&served);
    assert_works(&served);
    served.run(&["reset"]);
    assert_is_whole(&served);
}

#[test]
fn the_export_is_imported() {
    let served = Served::start(&[]);
    // The second time, everything exists already.
    for _ in 0..2 {
        let report = served.run(&["import", text(&fixture("1-lenient/export"))]);
        assert_eq!(report, "Imported 6 items.\n");
        assert_is_whole(&served);
    }
    assert_works(&served);
}

#[test]
fn a_file_of_items_is_imported_into_the_data_folder() {
    let (copy, files) = (copy_of(&fixture("1-lenient")), tempdir().unwrap());
    let (served, file) = (serve(copy.path(), &[]), files.path().join("items.json"));
    fs::write(&file, r#"{"id": "2", "order no": "a"}"#).unwrap();
    served.run(&["import", text(&file), "own", "spaced-key"]);
    served.call("GET", "/dbs/own/colls/spaced-key/docs/2", &[KEY_A], "");
}
