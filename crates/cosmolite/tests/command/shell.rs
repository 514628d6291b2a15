use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::fixture::{Served, assert_fails, json_lines, rest, shop};

fn ids(lines: &str) -> Value {
    json_lines(lines).iter().map(|row| row["id"].clone()).collect()
}

#[test]
fn a_query_gives_every_row_of_every_key_range() {
    let served = shop(250, &["--throughput", "30000"]);
    let query = |sql: &str| json_lines(&served.run(&["query", "shop/orders", sql]));
    assert_eq!(
        query("SELECT VALUE c.n FROM c ORDER BY c.n DESC"),
        Vec::from_iter((0..250).rev().map(Value::from))
    );
    assert_eq!(query("SELECT COUNT(1) AS n FROM c"), [json!({ "n": 250 })]);
    assert_eq!(query("SELECT DISTINCT VALUE c.customer FROM c").len(), 3);

    let sql = "SELECT c.id FROM c WHERE c.n < @n AND c.customer = @who";
    let args = ["query", "shop", "orders", sql, "--param", "@n=3", "--param", "who=\"zoë\""];
    let output = served.client(&args).output().unwrap();
    assert_eq!(output.stdout, b"{\"id\":\"2\"}\n");
    let logged = &json_lines(&served.run(&["requests", "--json", "-n", "1"]))[0];
    assert_eq!(
        String::from_utf8(output.stderr).unwrap(),
        format!("1 row, {} RU\n", logged["charge"])
    );
}

#[test]
fn a_syntax_error_points_at_its_place() {
    let served = shop(0, &[]);
    let marked =
        "at line 2, column 21:\n  WHERE c.a = '😀' AND FORM x\n                      ^^^^\n";
    let sql = "SELECT * FROM c\r\nWHERE c.a = '😀' AND FORM x";
    for flags in [&[][..], &["--explain"]] {
        let args = [&["query", "shop/orders", "SELECT * FORM c"], flags].concat();
        assert_fails(&mut served.client(&args), "  SELECT * FORM c\n           ^^^^\n");
    }
    assert_fails(
        &mut served.client(&["query", "shop/orders", sql.trim_end_matches(" x")]),
        &marked.replace(" x", ""),
    );
}

#[test]
fn items_are_put_listed_read_and_removed() {
    let served = shop(3, &[]);
    let put = served.run(&[
        "put",
        "shop/orders",
        r#"[{"id":"a b?","customer":-5},{"id":"0","customer":"日本"}]"#,
    ]);
    assert!(put.starts_with("Stored 2 items in shop/orders for "), "{put}");
    assert_eq!(ids(&served.run(&["ls"])), json!(["shop"]));
    assert_eq!(ids(&served.run(&["ls", "shop"])), json!(["orders"]));
    assert_eq!(ids(&served.run(&["ls", "shop", "orders"])), json!(["0", "1", "2", "a b?", "0"]));

    let get = |words: &[&str]| json_lines(&served.run(&[&["get"], words].concat())).remove(0);
    assert_eq!(get(&["shop/orders"])["partitionKey"]["paths"], json!(["/customer"]));
    assert_eq!(get(&["shop/orders", "2"])["customer"], "zoë");
    assert_eq!(get(&["shop", "orders", "a b?", "-5"])["customer"], -5);
    assert_fails(
        &mut served.client(&["rm", "shop/orders", "0"]),
        r#"several keys, such as ["ann"], ["日本"]"#,
    );
    served.run(&["rm", "shop/orders", "0", "日本"]);
    assert_eq!(get(&["shop/orders", "0"])["customer"], "ann");

    assert_fails(&mut served.client(&["rm", "shop/orders"]), "has items; add --recursive");
    assert_fails(&mut served.client(&["rm", "shop"]), "has containers; add --recursive");
    served.run(&["rm", "shop/orders", "-r"]);
    served.run(&["rm", "shop"]);
    assert_eq!(served.run(&["ls"]), "");
}

#[test]
fn a_container_gets_the_settings_that_it_is_created_with() {
    let served = Served::start(&[]);
    served.run(&[
        "create",
        "iot",
        "log",
        "--partition-key",
        "site,/device",
        "--ttl",
        "7d",
        "--autoscale",
        "4000",
    ]);
    let stats = &served.get("/_cosmolite/stats")["containers"][0];
    assert_eq!(
        (&stats["defaultTtl"], &stats["throughput"]["ruPerSecond"]),
        (&json!(604_800), &json!(4000))
    );
    served.run(&["put", "iot/log", r#"{"id":"1","site":"5"}"#]);
    assert_eq!(ids(&served.run(&["get", "iot/log", "1", "\"5\"", "{}"])), json!(["1"]));
    assert_eq!(served.run(&["ttl", "iot/log", "off"]), "iot/log: TTL off\n");
    assert!(served.run(&["split", "iot/log"]).contains("ranges are 1 and 2"));
}

#[test]
fn throttling_is_switched_on_and_off() {
    let served = shop(0, &[]);
    assert_eq!(served.run(&["throttle"]), "Throttling is off.\n");
    assert_eq!(served.run(&["throttle", "on"]), "Throttling is on.\n");
    assert_eq!(served.get("/_cosmolite/settings")["throttle"], true);
    assert_eq!(served.run(&["throttle", "off"]), "Throttling is off.\n");
}

#[test]
fn bad_input_is_named_with_the_way_out() {
    let served = shop(1, &["--ttl", "on"]);
    let cases: &[(&[&str], &str)] = &[
        (&["query", "shop/orders"], "the query is missing"),
        (&["query", "shop/orders", "SELECT", "1"], "unexpected argument '1'"),
        (&["query", "shop/none", "SELECT 1"], "there is no container shop/none"),
        (&["query", "shop/none", "SELECT 1", "--explain"], "there is no container shop/none"),
        (&["query", "shop/orders", "SELECT @a", "--param", "@a=ann"], "a string needs quotes"),
        (&["query", "shop/orders", "SELECT 1", "--page-size", "0"], "--page-size"),
        (
            &["query", "shop/orders", "SELECT * FROM c ORDER BY c.a, c.b"],
            "--explain gives a policy",
        ),
        (&["ls", "none"], "there is no database none"),
        (&["ls", "shop/orders/1"], "expected DB/CONTAINER"),
        (&["get", "shop/orders", "9"], "has no item '9'"),
        (
            &["get", "shop/orders", "0", "ann", "more"],
            "one value for each path of the key: /customer",
        ),
        (&["get", "shop/orders", "0", "bob"], r#"under another partition key, ["ann"]"#),
        (&["get", "shop/orders", "\u{1b}[2J"], r"has no item '\u{1b}[2J'"),
        (&["get", "shop/orders", "a/b", "ann"], "cannot address an item by the id 'a/b'"),
        (&["rm", "shop/orders", ""], "the item's id is empty"),
        (&["rm", "shop/none"], "there is no container"),
        (&["put", "shop/orders", "{id: 1}"], "this is not JSON"),
        (&["put", "shop/orders", "absent.json"], "absent.json"),
        (
            &["put", "shop/orders", "{\"id\":\"x\"}\n{\"id\":\"y\",\"ttl\":0}"],
            "the argument:2: The input ttl",
        ),
        (&["create", "shop/orders"], "already exists"),
        (&["create", "shop", "--ttl", "1d"], "those flags are for a container"),
        (&["create", "new/c", "--throughput", "7"], "cannot create new/c"),
        (&["create", "new/c", "--throughput", "400", "--autoscale", "1000"], "not both"),
        (&["index", "shop/orders", "Cargo.toml"], "Cargo.toml: it is not JSON"),
        (&["export", "-"], "name the container"),
        (&["export", "-", "shop/none"], "there is no container"),
        (&["throttle", "maybe"], "possible values: on, off"),
        (&["requests", "--follow", "--costliest"], "cannot be used with"),
    ];
    for (args, words) in cases {
        assert_fails(&mut served.client(args), words);
    }
    assert_eq!(ids(&served.run(&["ls"])), json!(["shop"]));
}

#[test]
fn the_log_explains_a_404_and_the_reply_does_not() {
    let served = shop(2, &["--ttl", "1h"]);
    let read = |id: &str, key: &str| {
        let header = format!("x-ms-documentdb-partitionkey: [\"{key}\"]");
        let path = format!("/dbs/shop/colls/orders/docs/{id}");
        let (status, body) = rest(served.port, "GET", &path, &[&header], "").unwrap();
        let text = body["message"].as_str().unwrap().lines().next().unwrap().to_owned();
        let logged = json_lines(&served.run(&["requests", "--errors", "--json"])).remove(0);
        assert_eq!((status, &logged["id"], &logged["key"]), (404, &json!(id), &json!([key])));
        (text, logged["hint"].clone())
    };
    let (plain, no_hint) = read("9", "ann");
    assert_eq!(no_hint, Value::Null);
    let other_key = json!(r#"This id exists under another partition key, ["bob"]."#);
    assert_eq!(read("1", "ann"), (plain.clone(), other_key));
    served.run(&["clock", "advance", "1h"]);
    assert_eq!(read("0", "ann"), (plain.clone(), json!("The item expired 0s earlier.")));
    served.run(&["clock", "advance", "2d5m"]);
    assert_eq!(served.get("/_cosmolite/stats")["containers"][0]["expiredPurged"], 2);
    assert_eq!(read("0", "ann"), (plain, json!("The item expired 2d5m earlier.")));

    let table = served.run(&["requests", "--errors"]);
    assert!(
        table.contains("  The item expired 2d5m earlier.\n") && !table.contains("201"),
        "{table}"
    );
    assert!(table.contains(r#"["bob"]."#), "{table}");
}

#[test]
fn a_refused_write_is_logged_with_its_id_and_stays_text() {
    let served = shop(0, &[]);
    let body = r#"{"id":"\u001b[31m\n","customer":"b"}"#;
    let key = crate::fixture::KEY_A;
    assert_eq!(
        rest(served.port, "POST", "/dbs/shop/colls/orders/docs", &[key], body).unwrap().0,
        400
    );
    let table = served.run(&["requests", "--errors"]);
    assert!(table.contains(r#"\u{1b}[31m\n ["a"]  400/1001"#), "{table}");
    assert_eq!(table.lines().count(), 2, "{table}");
}

#[test]
fn following_shows_requests_as_they_come_and_ends_with_its_reader() {
    let served = shop(1, &[]);
    let mut command = served.client(&["requests", "--follow", "--json", "-n", "1"]);
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert!(lines.next().unwrap().contains("metadata"));
    served.run(&["query", "shop/orders", "SELECT 1"]);
    assert!(lines.next().unwrap().contains("SELECT 1"));
    drop(lines);
    while child.try_wait().unwrap().is_none() {
        served.run(&["ls"]);
    }
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_closed_pipe_ends_a_command_quietly() {
    let served = shop(5, &[]);
    for args in [
        &["ls", "shop/orders"][..],
        &["query", "shop/orders", "SELECT 1"],
        &["export", "-", "shop/orders"],
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = served.client(args).stdout(writer).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{args:?}: {output:?}");
    }
}
