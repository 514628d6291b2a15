//! Direct mode, with the requests of the .NET SDK.

pub(crate) mod client;
mod connections;
mod operations;

use cosmolite_server::{AccountKey, Config};
use http::Method;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::json;

use crate::fixture::{Answer, CONTAINER, Call, Server};

/// The signature covers `target`, and not the path.
pub(crate) fn resolve(server: &Server, target: &str, more: &str) -> Call {
    let escaped = utf8_percent_encode(target, NON_ALPHANUMERIC);
    let call = server.get(&format!("//addresses/?$resolveFor={escaped}{more}"));
    let signature =
        AccountKey::default().authorization(&Method::GET, target, &call.headers["x-ms-date"]);
    call.header("authorization", &signature.unwrap())
}

async fn resolve_items(server: &Server, range_ids: &str) -> Answer {
    items_lookup(server, range_ids).await.expect(200).await
}

pub(crate) async fn items_lookup(server: &Server, range_ids: &str) -> Call {
    let items = server.get(CONTAINER).expect(200).await.text("/_self") + "docs";
    resolve(server, &items, &format!("&$partitionKeyRangeIds={range_ids}"))
}

async fn split(server: &Server) {
    let container = json!({ "database": "d", "container": "c" });
    server.control(Method::POST, "split").json(container).expect(200).await;
}

#[tokio::test]
async fn the_master_is_found_where_the_client_dialled() {
    let server = Server::start(Config::default());
    for (host, origin) in [
        ("cosmos:9000", "rntbd://cosmos:9000/"),
        ("cosmos", "rntbd://cosmos:80/"),
        ("[::1]:9000", "rntbd://localhost:9000/"),
    ] {
        let answer = resolve(&server, "dbs", "").header("host", host).expect(200).await;
        assert!(answer.text("/Addresss/0/physcialUri").starts_with(origin), "{answer:?}");
        assert_eq!(answer.text("/Addresss/0/partitionKeyRangeId"), "M");
    }
}

#[tokio::test]
async fn only_ranges_that_exist_have_addresses() {
    let server = Server::seeded(Config::default()).await;
    split(&server).await;
    let answer = resolve_items(&server, "0,2").await;
    assert_eq!(answer.json()["_count"], 1);
    assert_eq!(answer.text("/Addresss/0/partitionKeyRangeId"), "2");

    resolve(&server, "dbs/AQAAAA==/colls/AQAAAIEAAAA=/docs", "").expect(404).await;
    resolve(&server, "offers", "").expect(400).await.says("$resolveFor");
    resolve(&server, "dbs", "").without("authorization").expect(401).await;
}
