use cosmolite_server::Config;
use cosmolite_server::hybridrow::{self, RESULT, Scalar};
use cosmolite_server::rntbd::{Kind, Token};
use http::Method;
use serde_json::{Value, json};

use super::client::{Client, Frame, got, sent};
use super::split;
use crate::fixture::{CONTAINER, ITEMS, Server};

async fn connected() -> (Server, Client) {
    let server = Server::seeded(Config::default()).await;
    let client = Client::connect(&server).await;
    (server, client)
}

async fn create(server: &Server, id: &str, key: &str) {
    server.post(ITEMS).key(key).json(json!({ "id": id, "pk": key })).expect(201).await;
}

fn statuses(results: &[u8]) -> Vec<i32> {
    hybridrow::read(&RESULT, results).unwrap().iter().map(|row| row.fixed[0].unwrap()).collect()
}

#[tokio::test]
async fn the_master_serves_databases_and_containers() {
    let (_server, mut client) = connected().await;
    let about = |name, database| Frame::recorded(name).with(sent::DATABASE, database);
    let read = client.expect(&about("read-database", "d").signed(Method::GET, "dbs/d"), 200).await;
    assert_eq!((&read.json()["id"], read.text(got::RANGE_ID)), (&json!("d"), "M"));
    client.expect(&about("read-database", "x").signed(Method::GET, "dbs/x"), 404).await;
    client.expect(&about("read-database", "d").signed(Method::GET, "dbs/x"), 401).await;

    let list = Frame::recorded("list-databases").signed(Method::GET, "dbs");
    assert_eq!(client.expect(&list, 200).await.integer(got::ITEM_COUNT), 1);
    // It asks for a container called `items`.
    let query = about("query-containers", "d").signed(Method::POST, "dbs/d/colls");
    assert_eq!(client.expect(&query, 200).await.json()["DocumentCollections"], json!([]));
}

#[tokio::test]
async fn an_item_from_create_to_delete() {
    let (_server, mut client) = connected().await;
    let created = client.replay("create", Method::POST, "docs", 201).await;
    assert_eq!(created.json()["_etag"], created.text(got::ETAG));
    assert_eq!(created.text(got::OWNER_PATH), "dbs/d/colls/c");
    assert_eq!(created.text(got::SESSION_TOKEN), format!("-1#{}", created.integer(got::LSN)));
    client.replay("create", Method::POST, "docs", 409).await;

    let read = client.request("read", Method::GET, "docs/a");
    client.expect(&read.clone().with(sent::MATCH, created.text(got::ETAG)), 304).await;
    client.replay("conditional-replace", Method::PUT, "docs/a", 412).await;
    client.replay("replace", Method::PUT, "docs/a", 200).await;
    assert_eq!(client.expect(&read, 200).await.json()["n"], 2);
    assert_eq!(client.replay("minimal-upsert", Method::POST, "docs", 201).await.body, "");
    client.replay("delete", Method::DELETE, "docs/a", 204).await;
    client.expect(&read, 404).await;
}

#[tokio::test]
async fn ids_that_the_gateway_cannot_address_are_read() {
    let (server, mut client) = connected().await;
    create(&server, "a ", "p").await;
    server.get(&format!("{ITEMS}/a%20")).key("p").expect(401).await;
    let read = client.request("read", Method::GET, "docs/a%20").with(sent::ITEM, "a ");
    assert_eq!(client.expect(&read, 200).await.json()["id"], "a ");
}

#[tokio::test]
async fn feeds_come_in_pages() {
    let (server, mut client) = connected().await;
    create(&server, "2", "p").await;
    create(&server, "3", "q").await;
    for (name, method, position, resume) in [
        ("query", Method::POST, got::CONTINUATION, sent::CONTINUATION),
        ("read-feed", Method::GET, got::CONTINUATION, sent::CONTINUATION),
        ("change-feed", Method::GET, got::ETAG, sent::MATCH),
    ] {
        let request = client.request(name, method, "docs");
        let first = client.expect(&request, 200).await;
        assert!(!first.text(position).contains(';'), ".NET cuts a token at a semicolon");
        let second = client.expect(&request.with(resume, first.text(position)), 200).await;
        assert_eq!([first, second].map(|page| page.integer(got::ITEM_COUNT)), [2, 1], "{name}");
    }
    let from_now = client.request("change-feed", Method::GET, "docs").with(sent::MATCH, "*");
    assert_eq!(client.expect(&from_now, 304).await.integer(got::ITEM_COUNT), 0);
}

#[tokio::test]
async fn a_query_is_about_its_replica_and_not_for_the_gateway_to_judge() {
    let (server, mut client) = connected().await;
    let body = json!({ "query": "SELECT COUNT(1) AS n FROM c" }).to_string().into();
    let query = Frame { body, ..client.request("query", Method::POST, "docs") };
    let query = query.without(sent::RANGE_ID);
    assert_eq!(client.expect(&query, 200).await.json()["Documents"], json!([{ "n": 1 }]));
    split(&server).await;
    assert_eq!(client.expect(&query, 410).await.integer(got::SUBSTATUS), 1002);
}

#[tokio::test]
async fn a_query_is_held_to_its_range_of_keys() {
    let (server, mut client) = connected().await;
    server.call(Method::DELETE, CONTAINER).expect(204).await;
    let key = json!({ "paths": ["/pk", "/id"], "kind": "MultiHash", "version": 2 });
    server.post("/dbs/d/colls").json(json!({ "id": "c", "partitionKey": key })).expect(201).await;
    for tenant in ["t1", "t2"] {
        let key = json!([tenant, "a"]).to_string();
        let call = server.post(ITEMS).header("x-ms-documentdb-partitionkey", &key);
        call.json(json!({ "id": "a", "pk": tenant })).expect(201).await;
    }
    let stale = client.replay("prefix-query", Method::POST, "docs", 410).await;
    assert_eq!(stale.integer(got::SUBSTATUS), 1000);

    let mut client = Client::connect(&server).await;
    let body = json!({ "query": "SELECT VALUE c.pk FROM c" }).to_string().into();
    let query = Frame { body, ..client.request("prefix-query", Method::POST, "docs") };
    assert_eq!(client.expect(&query, 200).await.json()["Documents"], json!(["t1"]));
}

#[tokio::test]
async fn a_batch_in_rows_is_answered_in_rows_over_either_transport() {
    let (server, mut client) = connected().await;
    // It creates `a`, creates `taken` and deletes `taken`.
    let batch = client.request("batch", Method::POST, "docs");
    assert_eq!(statuses(&client.expect(&batch, 200).await.body), [201, 201, 204]);

    let over_http = server.post(ITEMS).key("p").header("x-ms-cosmos-is-batch-request", "True");
    let again = over_http.clone().body(batch.body.clone()).expect(207).await;
    assert_eq!(statuses(&again.body), [409, 424, 424]);
    let damaged = [&batch.body[..batch.body.len() - 1], b"?"].concat();
    over_http.body(damaged).expect(400).await.says("CRC");
}

#[tokio::test]
async fn bulk_operations_succeed_or_fail_alone() {
    let (server, mut client) = connected().await;
    for n in 0..5 {
        create(&server, &format!("i{n}"), &format!("k{n}")).await;
    }
    let reply = client.replay("bulk", Method::POST, "docs", 207).await;
    assert_eq!(statuses(&reply.body), [409, 200, 200, 200, 204, 201, 404]);
    let read = &hybridrow::read(&RESULT, &reply.body).unwrap()[1];
    let item: Value = serde_json::from_slice(read.variable[1].unwrap()).unwrap();
    assert_eq!(item["id"], "i1");
    assert_eq!(read.variable[0], item["_etag"].as_str().map(str::as_bytes));
    assert_eq!(read.sparse[1], Some(Scalar::F64(1.0)));
}

#[tokio::test]
async fn what_the_server_lacks_is_refused_by_name() {
    let (_server, mut client) = connected().await;
    let mut plan = client.request("query", Method::POST, "docs");
    plan.head.code = 0x0042_0003;
    let mut filtered = client.request("query", Method::GET, "docs");
    filtered.head.code = 0x0004_0003;
    let level = Token::new(0x10, Kind::Byte, &[9]).unwrap();
    let odd_level = client.request("read", Method::GET, "docs/a").with_token(level);
    for (request, cause) in [
        (plan, "operation 0x42"),
        (filtered, "change feed with a query"),
        (odd_level, "consistency"),
    ] {
        let message = client.expect(&request, 400).await.text_of_error();
        assert!(message.contains(cause), "{message}");
    }
}

#[tokio::test]
async fn a_barrier_says_how_far_its_range_has_got() {
    let (server, mut client) = connected().await;
    let target = Token::new(0x4B, Kind::LongLong, &99_i64.to_le_bytes()).unwrap();
    let mut barrier = client.request("read", Method::HEAD, "").with_token(target);
    barrier.head.code = 0x0011_0002;
    let written = client.replay("create", Method::POST, "docs", 201).await.integer(got::LSN);
    assert_eq!(client.expect(&barrier, 204).await.integer(got::LSN), written);
    split(&server).await;
    assert_eq!(client.expect(&barrier, 410).await.integer(got::SUBSTATUS), 1002);
}

#[tokio::test]
async fn an_error_comes_in_the_words_of_a_replica() {
    let (_server, mut client) = connected().await;
    client.replay("create", Method::POST, "docs", 201).await;
    let refusal = client.replay("conditional-replace", Method::PUT, "docs/a", 412).await;
    assert!(refusal.text_of_error().starts_with("One of the specified pre-condition is not met."));
    let ahead = client.request("read", Method::GET, "docs/a").with(sent::SESSION_TOKEN, "-1#900");
    let refusal = client.expect(&ahead, 404).await;
    assert!(refusal.text_of_error().starts_with("The read/write session is not available"));
}

#[tokio::test]
async fn a_stale_intended_rid_is_final_for_encrypted_data_and_otherwise_ignored() {
    let (_server, mut client) = connected().await;
    let query = client.request("query", Method::POST, "docs").with(0x9D, "AQAAAIEAAAA=");
    let encrypted = |flag| query.clone().with_token(Token::new(0x87, Kind::Byte, &[flag]).unwrap());
    client.expect(&encrypted(0), 200).await;
    assert_eq!(client.expect(&encrypted(1), 400).await.integer(got::SUBSTATUS), 1024);
}

#[tokio::test]
async fn the_newer_wire_format_wraps_the_latest_versions() {
    let (_server, mut client) = connected().await;
    let feed = client.request("change-feed", Method::GET, "docs").with(0xB2, "2021-09-15");
    assert_eq!(client.expect(&feed, 200).await.json()["Documents"][0]["current"]["id"], "1");
}
