use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;
use tempfile::{TempDir, tempdir};

use crate::fixture::*;
use crate::sample::{FROZEN, ORDERS, ids, populate};

const ORDERS_FILE: (&str, &str) = (
    "shop/orders/container.json",
    r#"{"partitionKey": "/pk", "defaultTtl": 60, "throughput": 12000, "uniqueKeyPolicy": {"uniqueKeys": [{"paths": ["/n"]}]}}"#,
);
const ITEMS_FILE: (&str, &str) = (
    "shop/orders/items.jsonl",
    "{\"id\":\"1\",\"pk\":\"a\",\"n\":1}\n{\"id\":\"2\",\"pk\":\"a\",\"n\":2,\"_ts\":5}\n",
);

fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

pub(crate) fn contents(root: &Path, below: &Path) -> BTreeMap<PathBuf, String> {
    let entries =
        fs::read_dir(root.join(below)).unwrap().map(|entry| below.join(entry.unwrap().file_name()));
    let read = |path: PathBuf| match root.join(&path) {
        full if full.is_dir() => contents(root, &path),
        full => [(path, fs::read_to_string(full).unwrap())].into(),
    };
    entries.flat_map(read).collect()
}

pub(crate) fn export(served: &Served) -> TempDir {
    let folder = tempdir().unwrap();
    served.run(&["export", text(folder.path())]);
    folder
}

#[test]
fn a_reset_returns_to_the_seed_with_its_rids() {
    let seed = folder(&[
        ORDERS_FILE,
        ITEMS_FILE,
        ("README.md", ""),
        ("shop/orders/udfs/one.js", "function () { return 1; }"),
    ]);
    let served = Served::start(&["--seed", text(seed.path()), "--clock-frozen"]);
    let observe =
        || ["", "/docs", "/udfs", "/pkranges"].map(|feed| served.get(&format!("{ORDERS}{feed}")));
    let seeded = observe();
    assert_eq!(
        (ids(&served, ORDERS), &seeded[2]["_count"], &seeded[3]["_count"]),
        (vec!["1".into(), "2".into()], &json!(1), &json!(2))
    );

    served.run(&["clock", "advance", "1h"]);
    served.call("DELETE", "/dbs/shop", &[], "");
    served.create("/dbs", r#"{"id":"other"}"#);
    served.run(&["reset"]);
    assert_eq!((observe(), &served.get("/dbs")["_count"]), (seeded, &json!(1)));
}

#[test]
fn a_seed_fills_an_empty_data_folder_and_never_overwrites_one() {
    let (seed, data) = (folder(&[ORDERS_FILE, ITEMS_FILE]), tempdir().unwrap());
    let unseeded = || Served::start(&["--data-path", text(data.path()), "--clock-frozen"]);
    let seeded = || {
        Served::start(&[
            "--data-path",
            text(data.path()),
            "--seed",
            text(seed.path()),
            "--clock-frozen",
        ])
    };
    drop(seeded());
    unseeded().call("DELETE", &format!("{ORDERS}/docs/1"), &[KEY_A], "");
    let served = seeded();
    assert_eq!(ids(&served, ORDERS), ["2"]);
    served.run(&["reset", "--force"]);
    drop(served);
    assert_eq!(ids(&unseeded(), ORDERS), ["1", "2"]);
}

#[test]
fn a_bad_seed_is_named_and_nothing_of_it_is_loaded() {
    let (served, data) = (Served::start(&[]), tempdir().unwrap());
    for (bad, words) in [
        (
            ("shop/orders/more.json", "[\n{\"id\":\"3\",\"n\":3},\n{\"id\":4,\"ttl\":0}]"),
            "more.json:3: The input ttl '0' is invalid",
        ),
        (
            ("shop/orders/more.jsonl", "{\"id\":\"3\",\"n\":3}\r\n\r\n{\"id\":\"3\"}"),
            "more.jsonl:3: An earlier item",
        ),
        (
            ("shop/orders/more.json", "{\"id\":\"3\",\"ttl\":0}"),
            "more.json:1: The input ttl '0' is invalid",
        ),
        (("shop/orders/more.json", "{\n\"id\":\"3\",}"), "more.json:2: this is not JSON"),
        (("shop/orders/more.csv", ""), "more.csv: a container holds"),
        (
            ("shop/orders/sprocs/bad.js", "function ("),
            "bad.js: Encountered exception while compiling",
        ),
        (("shop/orders/triggers/t.js", "function () {}"), "name a trigger"),
        (
            ("shop/typo/container.json", r#"{"partitionKey":"/id","defaultTTL":5}"#),
            "'defaultTTL' is not a setting; did you mean 'defaultTtl'?",
        ),
        (("shop/typo/container.json", r#"{"partitonKey":"/id"}"#), "did you mean 'partitionKey'?"),
        (
            (
                "shop/typo/container.json",
                r#"{"partitionKey":"/id","indexingPolicy":{"compositeIndexes":[[{"path":"/a"},{"path":"/b","ordre":"descending"}]]}}"#,
            ),
            "'indexingPolicy.compositeIndexes.ordre' is not a setting; did you mean 'order'?",
        ),
        (
            ("shop/typo/container.json", r#"{"partitionKey":"/id","uniqueKeyPolicy":{"zzz":[]}}"#),
            "the settings there are uniqueKeys",
        ),
        (
            ("shop/typo/container.json", r#"{"partitionKey":"/id","geospatialConfig":"Geometry"}"#),
            r#"'geospatialConfig' has "Geometry" where an object belongs"#,
        ),
        (
            ("shop/database.json", r#"{"users":[{"id":"ann","permisions":[]}]}"#),
            "'users.permisions' is not a setting; did you mean 'permissions'?",
        ),
        (("shop/01.csh", "mkdb shop"), "runs only when --seed names it"),
        (("shop/undefined/items.json", "[]"), "it has no container.json"),
    ] {
        let seed = folder(&[ORDERS_FILE, ITEMS_FILE, bad]);
        assert_fails(
            &mut cosmolite(&[
                "--port",
                "0",
                "--seed",
                text(seed.path()),
                "--data-path",
                text(data.path()),
            ]),
            words,
        );
        assert_fails(&mut served.client(&["import", text(seed.path())]), words);
    }
    for served in [served, Served::start(&["--data-path", text(data.path())])] {
        assert_eq!(served.get("/dbs")["_count"], 0);
    }
}

#[test]
fn export_then_import_gives_the_same_data_and_settings() {
    let (source, target) = (Served::start(&FROZEN), Served::start(&[]));
    populate(&source);
    let exported = export(&source);
    let files = contents(exported.path(), Path::new(""));
    assert_eq!(
        files[Path::new("shop/orders/items.jsonl")].lines().next(),
        Some(r#"{"id":"kept","pk":"a","number":0,"ttl":-1,"big":9007199254740993}"#)
    );
    assert!(
        files.contains_key(Path::new("shop/orders/triggers/check%2Eall.Pre.All.js")),
        "{files:?}"
    );
    assert_fails(&mut source.client(&["export", text(exported.path())]), "not empty");

    // The second time, everything exists already.
    for _ in 0..2 {
        assert_eq!(target.run(&["import", text(exported.path())]), "Imported 2 items.\n");
    }
    for copy in [target, Served::start(&["--seed", text(exported.path())])] {
        assert_eq!(contents(export(&copy).path(), Path::new("")), files);
        let throughput = |served: &Served| {
            served.get("/_cosmolite/stats")["containers"]
                .as_array()
                .unwrap()
                .iter()
                .map(|it| (it["id"].to_string(), it["throughput"].clone()))
                .collect::<BTreeMap<_, _>>()
        };
        assert_eq!(throughput(&copy), throughput(&source));
    }
}

#[test]
fn a_file_of_items_is_imported_whole_or_not_at_all() {
    let seed = folder(&[ORDERS_FILE, ITEMS_FILE]);
    let served = Served::start(&["--seed", text(seed.path()), "--clock-frozen"]);
    // Too much for one request, so that the fault lies in a later one.
    let large: String = (3..6)
        .map(|n| {
            format!("{}\n", json!({ "id": n.to_string(), "n": n, "fill": "x".repeat(900_000) }))
        })
        .collect();
    let files = folder(&[
        ("good", &large),
        ("rival", &format!("{large}{}", json!({ "id": "x", "pk": "a", "n": 1 }))),
    ]);
    let import = |name: &str, container| {
        served.client(&["import", text(&files.path().join(name)), "shop", container])
    };
    assert_fails(
        &mut import("rival", "orders"),
        "rival:4: The stored item '1' has the same unique key",
    );
    assert_fails(&mut import("good", "typo"), "there is no container shop/typo");
    assert_eq!(ids(&served, ORDERS).len(), 2);
    assert_eq!(stdout_of(&mut import("good", "orders")), "Imported 3 items.\n");
    assert_eq!(ids(&served, ORDERS).len(), 5);
}

#[test]
fn a_definition_copied_from_azure_is_a_seed() {
    let copied = json!({
        "id": "orders", "_rid": "AAAAAAAAAAA=", "_docs": "docs/", "rid": "AAAAAAAAAAA=", "ts": 1.0,
        "partitionKey": { "paths": ["/pk"], "kind": "Hash", "systemKey": null, "version": 2 },
        "indexingPolicy": {
            "includedPaths": [{ "path": "/*", "indexes": [{ "kind": "Range", "precision": -1 }] }],
            "compositeIndexes": null,
        },
        "uniqueKeyPolicy": { "uniqueKeys": [] }, "defaultTtl": 60, "restoreParameters": null,
        "allowMaterializedViews": false, "backupPolicy": { "type": 1 }, "statistics": [],
    });
    let seed = folder(&[("shop/orders/container.json", &copied.to_string())]);
    assert_eq!(Served::start(&["--seed", text(seed.path())]).get(ORDERS)["defaultTtl"], 60);
}

#[test]
fn a_typo_in_an_edited_export_is_an_error() {
    let file = crate::data_folder::fixture("1-lenient/export/own/scripted/container.json");
    let exported = fs::read_to_string(file).unwrap();
    for (name, typo) in [("indexingMode", "indexMode"), ("\"id\"", "\"defaultTTL\": 5, \"id\"")] {
        let seed = folder(&[("own/scripted/container.json", &exported.replace(name, typo))]);
        assert_fails(&mut cosmolite(&["--port", "0", "--seed", text(seed.path())]), "did you mean");
    }
}

#[test]
fn a_seed_says_what_it_made_of_its_files() {
    let seed = folder(&[
        ("shop/orders/container.json", r#"{"partitionKey": "/id"}"#),
        ("shop/orders/empty.json", ""),
        ("shop/orders/items.json", r#"{"data": [{"id": 1}, {"n": 2}, {"n": 3}]}"#),
    ]);
    let mut command = cosmolite(&["--seed", text(seed.path()), "--stop-with-stdin"]);
    command.env("COSMOLITE_TROTTLE", "1").env("COSMOLITE_BIN", "x").env("COSMOLITE_ROOT", "x");
    let served = Served::spawn(command.stdin(std::process::Stdio::piped()));
    let ids = ids(&served, ORDERS);
    assert_eq!((&*ids[0], ids[1].len(), ids[2].len()), ("1", 36, 36));
    let log = String::from_utf8(served.stop().stderr).unwrap();
    let expected = [
        "ignoring COSMOLITE_TROTTLE, which is not a setting; did you mean COSMOLITE_THROTTLE?",
        "empty.json: it is empty, or holds no items",
        "items.json: 2 items had no id and got a generated one. 1 item had a numeric id, which became a string.",
    ];
    assert_eq!(log.lines().count(), expected.len(), "{log}");
    assert!(log.lines().zip(expected).all(|(line, end)| line.ends_with(end)), "{log}");
}

#[test]
fn a_dash_imports_standard_input() {
    let seed = folder(&[ORDERS_FILE]);
    let served = Served::start(&["--seed", text(seed.path()), "--clock-frozen"]);
    let import = |input: &str| {
        let (reader, mut writer) = std::io::pipe().unwrap();
        std::io::Write::write_all(&mut writer, input.as_bytes()).unwrap();
        let mut command = served.client(&["import", "-", "shop", "orders"]);
        command.stdin(reader);
        command
    };
    assert_fails(&mut import("{}\n{\"ttl\": 0}"), "standard input:2: The input ttl");
    assert_fails(&mut served.client(&["import", "-"]), "name the database and the container");
    assert_eq!(
        stdout_of(&mut import(r#"[{"id": "a", "n": 1}, {"n": 2}]"#)),
        "Imported 2 items. 1 item had no id and got a generated one.\n"
    );
    assert_eq!(ids(&served, ORDERS).len(), 2);
}

#[cfg(unix)]
#[test]
fn items_are_imported_from_a_pipe() {
    let served = Served::start(&[]);
    served.create("/dbs", r#"{"id": "d"}"#);
    served.create("/dbs/d/colls", r#"{"id": "c", "partitionKey": {"paths": ["/id"]}}"#);
    let (reader, mut writer) = std::io::pipe().unwrap();
    std::io::Write::write_all(&mut writer, br#"[{"id": "1"}, {"id": "2"}]"#).unwrap();
    drop(writer);
    let mut import = served.client(&["import", "/dev/stdin", "d", "c"]);
    assert_eq!(stdout_of(import.stdin(reader)), "Imported 2 items.\n");
}

#[test]
fn shell_scripts_seed_alone_or_after_the_folders_beside_them() {
    let own = "mkdb lab\ncd lab\nmkcon runs /id\nmkitem -container runs '{\"id\": \"r\"}'\n";
    let more = "mkitem --database shop --container orders {\"id\": \"3\", \"pk\": \"a\"}";
    let seed = folder(&[ORDERS_FILE, ITEMS_FILE, ("01.csh", own), ("02.csh", more)]);
    let count =
        |served: &Served, path| served.run(&["query", path, "SELECT VALUE COUNT(1) FROM c"]);
    let served = Served::start(&["--seed", text(seed.path())]);
    assert_eq!([count(&served, "lab/runs"), count(&served, "shop/orders")], ["1\n", "3\n"]);
    let served = Served::start(&["--seed", text(&seed.path().join("01.csh"))]);
    assert_eq!(count(&served, "lab/runs"), "1\n");
    let script = |sql| {
        format!("mkdb d\nmkcon c /pk --database=d\nquery \"{sql}\" --database=d --container=c")
    };
    let good = folder(&[("01.csh", &script("SELECT * FROM c"))]);
    let mut served = Served::start(&["--seed", text(good.path()), "--log-level", "info"]);
    assert!(served.log_line().ends_with("SELECT * FROM c: 0 rows"));
    let bad = folder(&[("01.csh", &script("SELECT * FORM c"))]);
    assert_fails(&mut cosmolite(&["--port", "0", "--seed", text(bad.path())]), "01.csh:3: ");
    let bad = folder(&[("01.csh", "mkdb lab\nls")]);
    let mut start = cosmolite(&["--port", "0", "--seed", text(bad.path())]);
    assert_fails(&mut start, "01.csh:2: Cosmolite does not run 'ls'");
}

#[test]
fn an_export_keeps_indexes_encryption_keys_masks_and_buckets() {
    let database = json!({ "clientEncryptionKeys": [{
        "id": "k",
        "encryptionAlgorithm": "AEAD_AES_256_CBC_HMAC_SHA256",
        "wrappedDataEncryptionKey": "AAEC",
        "keyWrapMetadata": { "name": "k" },
    }]});
    let orders = json!({
        "partitionKey": "/pk",
        "throughputBuckets": [{ "id": 2, "maxThroughputPercentage": 30 }],
        "dataMaskingPolicy": { "includedPaths": [{ "path": "/n" }] },
        "clientEncryptionPolicy": { "includedPaths": [{ "path": "/card", "clientEncryptionKeyId": "k" }] },
    });
    let index = json!({ "partitionKey": "/n", "globalSecondaryIndexDefinition":
        { "sourceCollectionId": "orders", "definition": "SELECT c.n FROM c" } });
    let seed = folder(&[
        ("shop/database.json", &database.to_string()),
        ("shop/by-n/container.json", &index.to_string()),
        ("shop/orders/container.json", &orders.to_string()),
        ITEMS_FILE,
    ]);
    let first = export(&Served::start(&["--seed", text(seed.path())]));
    let served = Served::start(&["--seed", text(first.path())]);
    assert_eq!(served.run(&["query", "shop/by-n", "SELECT VALUE SUM(c.n) FROM c"]), "3\n");
    let files = contents(first.path(), Path::new(""));
    assert_eq!(files, contents(export(&served).path(), Path::new("")));
    assert!(files[Path::new("shop/database.json")].contains("AAEC"));
    for member in ["throughputBuckets", "dataMaskingPolicy", "clientEncryptionPolicy"] {
        assert!(files[Path::new("shop/orders/container.json")].contains(member));
    }
}

/// A seed whose items take several of the parts that a large file is loaded in.
pub(crate) fn large_seed(start: &str, line_end: &str, last_line: &str) -> TempDir {
    let line = |n| json!({ "id": format!("{n}"), "pk": "a", "n": n, "text": "é".repeat(2000) });
    let lines: String = (0..700).map(|n| format!("{}{line_end}", line(n))).collect();
    folder(&[ORDERS_FILE, (ITEMS_FILE.0, &format!("{start}{lines}{last_line}"))])
}

#[test]
fn a_large_file_gives_the_same_items_however_it_was_saved() {
    let (last, numeric) = (r#"{"id":"700","pk":"a"}"#, r#"{"id":700,"pk":"a"}"#);
    for seed in [("", "\n", last), ("\u{feff}", "\r\n\r\n", last), ("", "\r\n", numeric)] {
        let seed = large_seed(seed.0, seed.1, seed.2);
        let served = Served::start(&["--seed", text(seed.path()), "--clock-frozen"]);
        let listed = served.run(&["query", "shop/orders", "SELECT VALUE c.id FROM c"]);
        assert_eq!(json_lines(&listed), Vec::from_iter((0..=700).map(|n| json!(n.to_string()))));
    }
}

#[test]
fn a_fault_late_in_a_large_file_is_named_with_its_line() {
    for (last_line, words) in [
        (r#"{"id":"0","pk":"a","n":-1}"#, "An earlier item"),
        (r#"{"id":"new","pk":"a","n":0}"#, "An earlier item"),
        (r#"{"id" "new"}"#, "this is not JSON"),
    ] {
        let seed = large_seed("", "\n", last_line);
        let mut start = cosmolite(&["--port", "0", "--seed", text(seed.path())]);
        assert_fails(&mut start, &format!("items.jsonl:701: {words}"));
    }
}
