use cosmolite_engine::Consistency;
use http::Uri;

use super::*;

fn port_of(url: &str) -> u16 {
    url.parse::<Uri>().unwrap().port_u16().unwrap()
}

#[tokio::test]
async fn every_endpoint_describes_the_account() {
    let server = start().await;
    let [west, east] = server.urls().await;
    let ports = [server.address.port(), port_of(&west), port_of(&east)];
    assert!(ports[0] != ports[1] && ports[0] != ports[2] && ports[1] != ports[2]);

    let location = |name, url| json!({ "name": name, "databaseAccountEndpoint": url });
    for (call, id) in
        [(server.get("/"), "cosmolite"), (server.get("/").to(&east), "cosmolite-eastus")]
    {
        let account = call.expect(200).await.json();
        assert_eq!(account["id"], id);
        assert_eq!(account["writableLocations"], json!([location(WEST, &west)]));
        assert_eq!(
            account["readableLocations"],
            json!([location(WEST, &west), location(EAST, &east)])
        );
        assert_eq!(account["enableMultipleWriteLocations"], false);
    }
}

#[tokio::test]
async fn the_account_states_its_write_mode_and_its_bounds() {
    let server = start_with(Config::default(), |account| {
        account.regions.multi_write = true;
        account.consistency = Consistency::BoundedStaleness;
    });
    let account = server.await.get("/").expect(200).await.json();
    assert_eq!(account["writableLocations"], account["readableLocations"]);
    assert_eq!(account["enableMultipleWriteLocations"], true);
    assert_eq!(
        account["userConsistencyPolicy"],
        json!({ "defaultConsistencyLevel": "BoundedStaleness", "maxStalenessPrefix": 100_000, "maxIntervalInSeconds": 300 })
    );
}

#[tokio::test]
async fn regions_are_taken_to_be_mapped_as_the_dialled_port_is() {
    let server = start().await;
    let [west, east] = server.urls().await;
    let mapped = |url: &str| format!("http://docker:{}/", port_of(url) - 100);
    for (call, port) in
        [(server.get("/"), server.address.port()), (server.get("/").to(&east), port_of(&east))]
    {
        let account = call.header("host", &format!("docker:{}", port - 100)).expect(200).await;
        assert_eq!(urls_in(&account), json!([mapped(&west), mapped(&east)]));
    }
}

#[tokio::test]
async fn names_follow_the_gateway_endpoint_if_there_is_one() {
    let gateway_endpoint = Some("https://proxy".parse().unwrap());
    let server = start_with(Config { gateway_endpoint, ..by_name() }, |_| {}).await;
    assert_eq!(server.urls().await, ["https://proxy-westus/", "https://proxy-eastus/"]);
    let read = server.get(CONTAINER).header("host", "inner-eastus:1").expect(200).await;
    assert_eq!(read.header("content-location"), "https://proxy-eastus/dbs/d/colls/c");
}

#[tokio::test]
async fn a_url_that_is_given_is_advertised_until_it_is_taken_back() {
    let region_urls = vec![("westus".to_owned(), "https://west:1".parse().unwrap())];
    let server = start_with(Config { region_urls, ..Config::default() }, |_| {}).await;
    let [west, east] = server.urls().await;
    assert_eq!(west, "https://west:1/");

    server.patch_region("eastus", json!({ "endpoint": "https://east:2" })).expect(200).await;
    assert_eq!(server.urls().await, ["https://west:1/", "https://east:2/"]);
    let read = server.get(CONTAINER).to(&east).expect(200).await;
    assert_eq!(read.header("content-location"), "https://east:2/dbs/d/colls/c");

    server.patch_region("eastus", json!({ "endpoint": null })).expect(200).await;
    assert_eq!(server.urls().await, [west, east]);
}

#[tokio::test]
async fn names_follow_the_host_that_was_dialled() {
    let server = start_with(by_name(), |_| {}).await;
    for (host, west, east) in [
        ("my-shop.example:9", "my-shop-westus.example:9", "my-shop-eastus.example:9"),
        ("shop-EASTUS.example", "shop-westus.example", "shop-eastus.example"),
        (
            "127.0.0.1:9",
            "cosmolite-westus.documents.localhost:9",
            "cosmolite-eastus.documents.localhost:9",
        ),
    ] {
        let account = server.get("/").header("host", host).expect(200).await;
        assert_eq!(
            urls_in(&account),
            json!([format!("http://{west}/"), format!("http://{east}/")])
        );
    }

    let [west, east] = server.urls().await;
    let read = server.read().to(&west).expect(200).await;
    assert_eq!(read.header("content-location"), format!("{west}dbs/d/colls/c/docs/1"));
    server.read().to(&east).expect(404).await;
    server.patch_region("eastus", json!({ "endpoint": "http://other:1" })).expect(200).await;
    server.read().header("host", "other:1").expect(404).await;
}

#[tokio::test]
async fn endpoints_come_and_go_with_their_regions() {
    for config in [Config::default(), by_name()] {
        let server = Server::seeded(config).await;
        let lone = server.get("/").expect(200).await.json();
        server.act("regions", json!({ "name": "eastus" })).expect(200).await;
        let [first, east] = server.urls().await;
        assert_ne!(first, lone["readableLocations"][0]["databaseAccountEndpoint"]);
        server.read().to(&east).expect(200).await;
        server.control(Method::PUT, "snapshots/two").expect(200).await;

        server.control(Method::DELETE, "regions/East%20US").expect(200).await;
        assert_eq!(server.get("/").expect(200).await.json(), lone);
        for call in [server.get("/"), server.read()] {
            let refusal = call.to(&east).expect_refusal(403, "1008").await;
            refusal.says("Database Account cosmolite does not exist");
            let body = refusal.json();
            assert_eq!(
                [&body["id"], &body["readableLocations"], &body["writableLocations"]],
                [&json!("cosmolite"), &json!([]), &json!([])]
            );
        }
        server.read().to(&first).expect(200).await;

        server.act("snapshots/two/restore", json!({})).expect(200).await;
        assert_eq!(server.urls().await, [first, east.clone()]);
        server.read().to(&east).expect(200).await;
        server.act("reset", json!({})).expect(200).await;
        server.get("/").to(&east).expect_refusal(403, "1008").await;
    }
}
