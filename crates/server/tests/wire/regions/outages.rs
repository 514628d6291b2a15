use std::io::ErrorKind;

use http::Uri;
use tokio::net::TcpStream;

use super::*;
use crate::direct::resolve;

async fn connect(server: &Server, url: &str) -> Result<TcpStream, ErrorKind> {
    let port = url.parse::<Uri>().unwrap().port_u16().unwrap();
    TcpStream::connect((server.address.ip(), port)).await.map_err(|error| error.kind())
}

#[tokio::test]
async fn a_region_that_is_down_answers_503_and_the_global_endpoint_still_lists_it() {
    let server = start().await;
    let [west, east] = server.urls().await;
    server.advance(10).await;
    server.patch_region("WESTUS", json!({ "status": "down" })).expect(200).await;
    for call in [server.get("/"), server.get(CONTAINER), server.read(), resolve(&server, "dbs", "")]
    {
        call.clone().to(&west).expect(503).await.says("West US is down");
        call.to(&east).expect(200).await;
    }
    assert_eq!(server.get("/").expect(200).await.text("/writableLocations/0/name"), WEST);
    server.control(Method::GET, "regions").to(&west).expect(200).await;
}

#[tokio::test]
async fn a_refusing_region_closes_its_port_and_opens_it_again() {
    let server = start().await;
    let [_, east] = server.urls().await;
    server.patch_region("eastus", json!({ "outage": "refused" })).expect(200).await;
    server.get("/").to(&east).expect(200).await;
    server.patch_region("eastus", json!({ "status": "down" })).expect(200).await;
    assert_eq!(connect(&server, &east).await.unwrap_err(), ErrorKind::ConnectionRefused);
    assert_eq!(server.urls::<2>().await[1], east);

    server.patch_region("eastus", json!({ "status": "up" })).expect(200).await;
    let [_, east] = server.urls().await;
    server.read().to(&east).expect(200).await;
    server.act("reset", json!({})).expect(200).await;
    assert_eq!(server.regions().await[1]["outage"], "unavailable");
}

#[tokio::test]
async fn a_refusing_region_that_shares_its_port_drops_the_connection() {
    let server = start_with(by_name(), |_| {}).await;
    let [west, east] = server.urls().await;
    server
        .patch_region("eastus", json!({ "status": "down", "outage": "refused" }))
        .expect(200)
        .await;
    assert!(server.get("/").to(&east).gets_no_reply().await);
    server.get("/").to(&west).expect(200).await;
}

#[tokio::test]
async fn a_silent_region_holds_a_request_and_never_runs_it() {
    let server = start().await;
    let [west] = server.urls().await;
    server
        .patch_region("westus", json!({ "status": "down", "outage": "silent" }))
        .expect(200)
        .await;
    tokio::time::pause();
    let started = tokio::time::Instant::now();
    assert!(server.create("2", "a").to(&west).gets_no_reply().await);
    assert!(started.elapsed().as_secs() >= 240);
    tokio::time::resume();
    server.patch_region("westus", json!({ "status": "up" })).expect(200).await;
    server.create("2", "a").to(&west).expect(201).await;
}

#[tokio::test]
async fn stopping_closes_the_ports_of_regions() {
    let server = start().await;
    let [_, east] = server.urls().await;
    let address = connect(&server, &east).await.unwrap().peer_addr().unwrap();
    server.stop().await;
    assert!(TcpStream::connect(address).await.is_err());
}
