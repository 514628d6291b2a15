use cosmolite_server::Config;
use http::Method;
use serde_json::{Value, json};

use crate::direct::client::Client;
use crate::direct::resolve;
use crate::fixture::*;

async fn with_rule(rule: Value) -> Server {
    let server = Server::seeded(Config::default()).await;
    server.control(Method::POST, "faults").json(rule).expect(200).await;
    server
}

async fn read_statuses(server: &Server, count: usize) -> Vec<u16> {
    let mut statuses = Vec::new();
    for _ in 0..count {
        statuses.push(server.get(ITEM).key("a").send().await.status);
    }
    statuses
}

#[tokio::test]
async fn a_rule_strikes_the_next_matching_requests_and_changes_nothing() {
    let server =
        with_rule(json!({ "status": 429, "operations": ["delete"], "container": "c", "count": 2 }))
            .await;
    let by_rid = format!("/{}", server.get(ITEM).key("a").expect(200).await.text("/_self"));
    for path in [ITEM, &by_rid] {
        let refusal = server.call(Method::DELETE, path).key("a").expect(429).await;
        assert_eq!(
            (refusal.header("x-ms-substatus"), refusal.header("x-ms-retry-after-ms")),
            ("3200", "100")
        );
    }
    server.call(Method::DELETE, ITEM).key("a").expect(204).await;
    assert_eq!(
        server.control(Method::GET, "faults").expect(200).await.json()["faults"][0]["hits"],
        2
    );
}

#[tokio::test]
async fn a_rule_spares_other_containers_and_the_requests_that_find_the_way() {
    let server = with_rule(json!({ "status": 500, "container": "other" })).await;
    server.get(ITEM).key("a").expect(200).await;
    server.control(Method::POST, "faults").json(json!({ "status": 503 })).expect(200).await;
    server.get(CONTAINER).expect(200).await;
    server.get(ITEM).key("a").expect(503).await;
    server.control(Method::DELETE, "faults/2").expect(200).await;
    server.get(ITEM).key("a").expect(200).await;
}

#[tokio::test]
async fn the_account_and_addresses_fail_only_under_a_rule_that_names_them() {
    let server = with_rule(json!({ "status": 503 })).await;
    let add = |rule| server.control(Method::POST, "faults").json(rule).expect(200);
    let start = async |status| {
        server.get("/").expect(status).await;
        resolve(&server, "dbs", "").expect(status).await;
    };
    add(json!({ "status": 503, "operations": ["metadata", "keyRanges"] })).await;
    start(200).await;
    add(json!({ "status": 500, "operations": ["account", "addresses"] })).await;
    start(500).await;

    let log = server.control(Method::GET, "requests?after=5").expect(200).await.json();
    let seen = |entry: &Value| json!([entry["operation"], entry["fault"]]);
    let logged: Value = log["requests"].as_array().unwrap().iter().map(seen).collect();
    assert_eq!(logged, json!([["account", true], ["addresses", true]]));
}

#[tokio::test]
async fn a_rule_gives_any_error_with_any_substatus() {
    for (status, code) in [(403, "Forbidden"), (404, "NotFound"), (502, "BadGateway"), (599, "599")]
    {
        let server = with_rule(json!({ "status": status, "substatus": 77 })).await;
        let refusal = server.get(ITEM).key("a").expect(status).await;
        assert_eq!((&*refusal.text("/code"), refusal.header("x-ms-substatus")), (code, "77"));
        Client::connect(&server).await.replay("read", Method::GET, "docs/a", status.into()).await;
        let log = server.control(Method::GET, "requests?after=3").expect(200).await.json();
        assert_eq!(
            (&log["requests"][0]["status"], &log["requests"][0]["region"]),
            (&json!(status), &Value::Null)
        );
    }
}

#[tokio::test]
async fn a_seed_decides_which_requests_a_rate_strikes() {
    let mut runs = Vec::new();
    for seed in [1, 1, 2] {
        runs.push(
            read_statuses(
                &with_rule(json!({ "status": 449, "rate": 0.5, "seed": seed })).await,
                40,
            )
            .await,
        );
    }
    assert!(runs[0] == runs[1] && runs[0] != runs[2]);
    assert!((10..30).contains(&runs[0].iter().filter(|status| **status == 449).count()));
}

#[tokio::test]
async fn a_connection_drops_before_or_after_the_commit() {
    for (moment, status_afterwards) in [("before", 200), ("after", 404)] {
        let server = with_rule(json!({ "drop": moment, "count": 1 })).await;
        assert!(server.call(Method::DELETE, ITEM).key("a").gets_no_reply().await);
        server.get(ITEM).key("a").expect(status_afterwards).await;
    }
}

#[tokio::test]
async fn a_delay_holds_the_request_back() {
    let server = with_rule(json!({ "delayMs": 30_000 })).await;
    tokio::time::pause();
    let started = tokio::time::Instant::now();
    server.get(ITEM).key("a").expect(200).await;
    assert!(started.elapsed().as_secs() >= 30);
}

#[tokio::test]
async fn senseless_rules_are_refused() {
    let server = Server::start(Config::default());
    for (rule, words) in [
        (json!({ "count": 1 }), "needs a status, a delay or a drop"),
        (json!({ "status": 200 }), "from 400 to 599"),
        (json!({ "status": 500, "region": "Mars" }), "no region \"Mars\""),
        (json!({ "status": 500, "rate": 2 }), "from 0 to 1"),
        (json!({ "status": 500, "drop": "after" }), "carries no status"),
        (json!({ "status": 500, "operations": ["write"] }), "expected one of `create`"),
    ] {
        server.control(Method::POST, "faults").json(rule).expect(400).await.says(words);
    }
}

#[tokio::test]
async fn the_log_has_the_latest_requests_and_says_which_queries_scanned() {
    let server = Server::seeded(Config::default()).await;
    let log = async |route: &str| {
        server.control(Method::GET, route).expect(200).await.json()["requests"].take()
    };
    let create = &log("requests").await[2];
    assert_eq!(
        [&create["operation"], &create["container"], &create["status"], &create["charge"]],
        [&json!("create"), &json!("c"), &json!(201), &json!(5.9)]
    );

    let queries = ["SELECT * FROM c WHERE c.id = 'x'", "SELECT * FROM c WHERE LENGTH(c.id) = 1"];
    for query in queries {
        server
            .post(ITEMS)
            .key("a")
            .header("x-ms-documentdb-isquery", "true")
            .header("content-type", "application/query+json")
            .json(json!({ "query": query }))
            .expect(200)
            .await;
    }
    let logged: Value = log("requests?after=3")
        .await
        .as_array()
        .unwrap()
        .iter()
        .map(|entry| json!([entry["query"], entry["scanned"]]))
        .collect();
    assert_eq!(logged, json!([[queries[0], false], [queries[1], true]]));

    read_statuses(&server, 1000).await;
    let bounded = log("requests").await;
    assert_eq!((bounded.as_array().unwrap().len(), &bounded[0]["sequence"]), (1000, &json!(6)));
}
