use std::fs;

use serde_json::{Value, json};

use crate::fixture::{Served, assert_fails, json_lines, shop, text};

const START: u64 = 1_893_456_000;

fn times(items: &[Value]) -> Value {
    items.iter().map(|item| json!([item["id"], item["_ts"].as_u64().unwrap() - START])).collect()
}

#[test]
fn one_container_is_exported_as_a_seed_a_file_or_a_stream() {
    let (served, folder) = (shop(2, &[]), tempfile::tempdir().unwrap());
    served.run(&["create", "shop/other"]);
    served.run(&["create", "elsewhere"]);
    let (seed, file) = (folder.path().join("seed"), folder.path().join("orders.jsonl"));
    served.run(&["export", text(&seed), "shop", "orders"]);
    served.run(&["export", text(&file), "shop/orders"]);
    let streamed = served.run(&["export", "-", "shop/orders"]);
    assert!(streamed.lines().count() == 2 && !streamed.contains("_ts"));
    assert_eq!(fs::read_to_string(&file).unwrap(), streamed);
    assert_fails(&mut served.client(&["export", text(&file), "shop/orders"]), "cannot write");

    let copy = Served::start(&["--seed", text(&seed)]);
    assert_eq!(
        (copy.run(&["ls"]).lines().count(), copy.run(&["ls", "shop"]).lines().count()),
        (1, 1)
    );
    assert_eq!(copy.run(&["export", "-", "shop/orders"]), streamed);
}

#[test]
fn items_keep_their_ages_through_the_feed_the_purge_and_a_restart() {
    let (source, folder) = (shop(1, &["--ttl", "100"]), tempfile::tempdir().unwrap());
    for id in ["middle", "young"] {
        source.run(&["clock", "advance", "30"]);
        source.run(&["put", "shop/orders", &json!({ "id": id, "customer": "a" }).to_string()]);
    }
    let (seed, data) = (folder.path().join("seed"), folder.path().join("data"));
    source.run(&["export", text(&seed), "--keep-ts"]);

    let start = (START + 40).to_string();
    let flags = ["--data-path", text(&data), "--clock-frozen", "--clock-start", &start];
    let served = Served::start(&flags);
    let import = ["import", text(&seed), "--keep-ts"];
    assert_fails(&mut served.client(&import), "items.jsonl:3: The _ts 1893456060 is later");
    assert_eq!(served.run(&["ls"]), "");
    served.run(&["clock", "advance", "70"]);
    served.run(&import);
    drop(served);

    let served = Served::start(&flags);
    let live = json!([["middle", 30], ["young", 60]]);
    assert_eq!(times(&json_lines(&served.run(&["ls", "shop/orders"]))), live);
    let headers = ["a-im: Incremental feed", "x-ms-documentdb-partitionkeyrangeid: 0"];
    let feed = served.call("GET", "/dbs/shop/colls/orders/docs", &headers, "");
    assert_eq!(times(feed["Documents"].as_array().unwrap()), live);
    for (seconds, purged) in [("1", 1), ("19", 1), ("1", 2), ("30", 3)] {
        served.run(&["clock", "advance", seconds]);
        assert_eq!(served.get("/_cosmolite/stats")["containers"][0]["expiredPurged"], purged);
    }
    served.run(&["import", text(&seed)]);
    assert_eq!(times(&json_lines(&served.run(&["ls", "shop/orders"])))[0], json!(["0", 161]));
}

#[test]
fn a_ts_that_is_absent_is_reported_and_one_that_is_no_time_is_refused() {
    let (served, file) = (shop(0, &[]), tempfile::NamedTempFile::new().unwrap());
    let import = ["import", text(file.path()), "shop/orders", "--keep-ts"];
    for ts in ["\"2020-01-01\"", "-1", "1.5", "1893456000000"] {
        fs::write(&file, format!(r#"{{"id":"1","_ts":{ts}}}"#)).unwrap();
        assert_fails(&mut served.client(&import), ":1: A _ts must be a whole number of seconds");
    }
    fs::write(&file, r#"{"id":"1"}"#).unwrap();
    let output = served.client(&import).output().unwrap();
    assert!(output.status.success() && String::from_utf8_lossy(&output.stderr).contains("no _ts"));
}

#[test]
fn a_ts_that_is_not_kept_does_not_count_toward_the_size_of_an_item() {
    let (served, folder) = (shop(0, &[]), tempfile::tempdir().unwrap());
    let mut item = json!({ "id": "full", "customer": "a", "text": "" });
    item["text"] = "x".repeat(2 * 1024 * 1024 - item.to_string().len()).into();
    item["_ts"] = START.into();
    let file = folder.path().join("full.jsonl");
    fs::write(&file, item.to_string()).unwrap();
    assert_eq!(served.run(&["import", text(&file), "shop/orders"]), "Imported 1 items.\n");
}
