use cosmolite_model::limits::REQUEST_BYTES_MAX;
use cosmolite_server::Config;
use http::Method;
use serde_json::json;
use tokio::net::TcpStream;

use crate::fixture::{ITEM, ITEMS, Server};

#[tokio::test]
async fn bad_bodies_are_refused_and_change_nothing() {
    let server = Server::seeded(Config::default()).await;
    let deep =
        format!(r#"{{"id":"2","pk":"a","v":{}{}}}"#, "[".repeat(100_000), "]".repeat(100_000));
    let deep_binary = [&[0x80][..], &[0xE1; 100_000]].concat();
    let bodies: [&[u8]; 8] = [
        b"",
        b"[]",
        br#"{"id":"2","pk":"a""#,
        br#"{"id":"2","pk":"a"} trailing"#,
        b"{\"id\":\"\xFF\",\"pk\":\"a\"}",
        b"\x80\xEA\x09\x2C",
        deep.as_bytes(),
        &deep_binary,
    ];
    for body in bodies {
        for path in ["/dbs", "/dbs/d/colls", ITEMS] {
            let answer = server.post(path).key("a").body(body.to_vec()).expect(400).await;
            assert_eq!(answer.text("/code"), "BadRequest");
        }
        let batch = server.post(ITEMS).key("a").header("x-ms-cosmos-is-batch-request", "True");
        batch.body(body.to_vec()).expect(400).await;
    }
    for feed in ["/dbs", "/dbs/d/colls", ITEMS] {
        assert_eq!(server.get(feed).expect(200).await.json()["_count"], 1, "{feed}");
    }
}

#[tokio::test]
async fn the_size_limit_counts_the_body_as_sent() {
    let server = Server::seeded(Config::default()).await;
    let padded = |size: usize| {
        let mut body = br#"{"id":"2","pk":"a"}"#.to_vec();
        body.resize(size, b' ');
        server.post(ITEMS).key("a").body(body)
    };
    for size in [REQUEST_BYTES_MAX + 1, 8 * REQUEST_BYTES_MAX] {
        assert_eq!(padded(size).expect(413).await.text("/code"), "RequestEntityTooLarge");
        let socket = TcpStream::connect(server.address).await.unwrap();
        assert_eq!(padded(size).over_http2("http", socket).await.status, 413);
    }
    padded(REQUEST_BYTES_MAX).expect(201).await;
}

#[tokio::test]
async fn an_item_in_binary_json_is_stored_as_its_text() {
    let server = Server::seeded(Config::default()).await;
    let body = b"\x80\xED\x0D\x03\x2C\x812\x82pk\x81a\x81n\xC9\x00\x01";
    let item = server.post(ITEMS).key("a").body(&body[..]).expect(201).await.json();
    assert_eq!([&item["id"], &item["pk"], &item["n"]], [&json!("2"), &json!("a"), &json!(256)]);
}

#[tokio::test]
async fn items_come_in_binary_json_for_a_client_that_takes_nothing_else() {
    const FORMATS: &str = "x-ms-cosmos-supported-serialization-formats";
    let server = Server::seeded(Config::default()).await;
    let query = |formats| {
        let call = server.post(ITEMS).key("a").header("x-ms-documentdb-isquery", "true");
        let call = call.json(json!({ "query": "SELECT VALUE c.pk FROM c" }));
        call.header("content-type", "application/query+json").header(FORMATS, formats).expect(200)
    };
    assert_eq!(query("JsonText, CosmosBinary").await.json()["Documents"], json!(["a"]));
    let rows = b"\x89Documents\xE4\x02\0\0\0\x81a";
    assert!(query("CosmosBinary").await.body.windows(rows.len()).any(|it| it == rows));

    let read = server.get(ITEM).key("a").header(FORMATS, "CosmosBinary").expect(200).await;
    assert_eq!(read.body[0], 0x80);
    let put_back = server.call(Method::PUT, ITEM).key("a").body(read.body).expect(200).await;
    assert_eq!((put_back.text("/id"), put_back.text("/pk")), ("1".into(), "a".into()));
    let missing = server.get(ITEM).key("b").header(FORMATS, "CosmosBinary").expect(404).await;
    assert_eq!(missing.text("/code"), "NotFound");
}
