use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use cosmolite_engine::{Account, Error, Image, Journal, Record, Status, Ticket};
use cosmolite_server::Config;
use http::Method;
use serde_json::{Value, json};

use crate::fixture::{CONTAINER, ITEM, ITEMS, START, Server};

async fn post(server: &Server, route: &str, body: Value) -> Value {
    server.control(Method::POST, route).json(body).expect(200).await.json()
}

async fn get(server: &Server, route: &str) -> Value {
    server.control(Method::GET, route).expect(200).await.json()
}

#[tokio::test]
async fn advancing_the_clock_expires_and_then_purges() {
    let server = Server::seeded(Config::default()).await;
    let counts = async || {
        let container = get(&server, "stats").await["containers"][0].take();
        ["items", "expiredPending", "expiredPurged"].map(|name| container[name].as_u64().unwrap())
    };
    assert_eq!(counts().await, [1, 0, 0]);

    let clock = post(&server, "clock", json!({ "frozen": true, "advanceSeconds": 60 })).await;
    assert_eq!(clock, json!({ "now": START + 60, "frozen": true }));
    server.get(ITEM).key("a").expect(404).await;
    assert_eq!(counts().await, [0, 1, 0]);

    post(&server, "clock", json!({ "advanceSeconds": 1 })).await;
    assert_eq!(counts().await, [0, 0, 1]);
}

#[tokio::test]
async fn the_purge_runs_unasked_as_seconds_end() {
    let server = Server::seeded(Config::default()).await;
    server.elapsed.0.store(61, Ordering::SeqCst);
    // Paused, the runtime skips to each timer in turn.
    tokio::time::pause();
    tokio::time::sleep(Duration::from_secs(2)).await;
    tokio::time::resume();
    assert_eq!(get(&server, "stats").await["containers"][0]["expiredPurged"], 1);
}

#[tokio::test]
async fn throttling_can_be_turned_on_after_seeding() {
    let server = Server::seeded(Config::default()).await;
    let item = json!({ "id": "2", "pk": "a", "text": "x".repeat(1_500_000) });
    server.post(ITEMS).key("a").json(item).expect(201).await;

    let change = server.control(Method::PATCH, "settings").json(json!({ "throttle": true }));
    assert_eq!(
        change.expect(200).await.json(),
        json!({ "throttle": true, "purgeDelaySeconds": 0 })
    );
    let refusal = server.get(ITEM).key("a").expect(429).await;
    assert_eq!(refusal.header("x-ms-substatus"), "3200");
    assert!(refusal.header("x-ms-retry-after-ms").parse::<u32>().unwrap() > 0);
}

#[tokio::test]
async fn reset_brings_back_the_data_the_clock_and_the_settings() {
    let server = Server::seeded(Config::default()).await;
    let settings = get(&server, "settings").await;
    post(&server, "clock", json!({ "frozen": true, "advanceSeconds": 5 })).await;
    server
        .control(Method::PATCH, "settings")
        .json(json!({ "purgeDelaySeconds": 9 }))
        .expect(200)
        .await;

    server.control(Method::POST, "reset").expect(200).await;
    server.get("/dbs/d").expect(404).await;
    assert_eq!(get(&server, "clock").await, json!({ "now": START, "frozen": false }));
    assert_eq!(get(&server, "settings").await, settings);
}

#[tokio::test]
async fn a_split_makes_the_old_range_gone() {
    let server = Server::seeded(Config::default()).await;
    let split = post(&server, "split", json!({ "database": "d", "container": "c" })).await;
    assert_eq!(split, json!({ "children": ["1", "2"] }));

    let stale = server.get(ITEMS).header("x-ms-documentdb-partitionkeyrangeid", "0");
    assert_eq!(stale.expect(410).await.header("x-ms-substatus"), "1002");
    assert_eq!(server.get(&format!("{CONTAINER}/pkranges")).expect(200).await.json()["_count"], 2);
}

#[tokio::test]
async fn mistakes_are_named_and_change_nothing() {
    let server = Server::start(Config::default());
    for (body, words) in [
        (r#"{"advance": 5}"#, "advanceSeconds"),
        (r#"{"advanceSeconds": -1}"#, "-1"),
        (r#"{"frozen": "yes"}"#, "boolean"),
        (r#"{"frozen": true, "advanceSeconds": 18446744073709551615}"#, "cannot pass"),
        ("[true, 5]", "JSON object"),
    ] {
        server.control(Method::POST, "clock").body(body).expect(400).await.says(words);
    }
    assert_eq!(get(&server, "clock").await, json!({ "now": START, "frozen": false }));
    server.control(Method::GET, "reset").expect(405).await;
    server.control(Method::GET, "clocks").expect(404).await.says("clock, stats");
    let missing = json!({ "database": "d", "container": "c" });
    let refusal = server.control(Method::POST, "split").json(missing).expect(404).await;
    assert!(refusal.text("/message").starts_with("Resource Not Found"), "{refusal:?}");
}

#[tokio::test]
async fn a_declaration_has_no_member_but_those_of_its_kind() {
    let server = Server::start(Config::default());
    for name in ["throughput", "database"] {
        let declaration = json!({ "kind": "database", "body": { "id": "d" }, name: "x" });
        server.control(Method::POST, "declarations").json(declaration).expect(400).await.says(name);
    }
    server.get("/dbs/d").expect(404).await;
}

/// This journal keeps nothing, and refuses further changes once it is told to.
#[derive(Default)]
struct Disk {
    is_full: AtomicBool,
}

impl Journal for Disk {
    fn append(&self, _: Record) {}

    fn ticket(&self) -> Option<Ticket> {
        None
    }

    fn check_writable(&self) -> Result<(), Error> {
        match self.is_full.load(Ordering::SeqCst) {
            true => Err(Error::plain(Status::ServiceUnavailable, "The disk is full.")),
            false => Ok(()),
        }
    }
}

#[tokio::test]
async fn on_a_full_disk_a_refused_change_changes_nothing() {
    let disk = Arc::new(Disk::default());
    let open = |config| Account::open(config, Image::default(), disk.clone()).unwrap();
    let server = Server::start_with(Config::default(), open).seed().await;
    let state = async || {
        let routes = ["clock", "settings", "stats", "snapshots", "declarations", "items/d/c"];
        let mut state = Vec::new();
        for route in routes {
            state.push(get(&server, route).await);
        }
        state
    };
    let before = state().await;
    disk.is_full.store(true, Ordering::SeqCst);
    for (method, route, body) in [
        (Method::POST, "clock", json!({ "advanceSeconds": 5, "frozen": true })),
        (Method::PATCH, "settings", json!({ "throttle": true })),
        (Method::POST, "split", json!({ "database": "d", "container": "c" })),
        (Method::PUT, "snapshots/s", json!({})),
        (Method::POST, "declarations", json!({ "kind": "database", "body": { "id": "e" } })),
        (Method::POST, "items/d/c", json!({ "id": "2", "pk": "a" })),
        (Method::POST, "reset", json!({ "force": true })),
    ] {
        server.control(method, route).json(body).expect(503).await;
    }
    assert_eq!(state().await, before);
    server.get(ITEM).key("a").expect(200).await;
}
