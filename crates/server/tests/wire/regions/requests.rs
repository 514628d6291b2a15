use super::*;

#[tokio::test]
async fn a_region_serves_what_has_reached_it() {
    let server = start().await;
    let [west, east] = server.urls().await;
    let token = server.read().to(&west).expect(200).await.header("x-ms-session-token").to_owned();
    assert!(token.starts_with("0:0#"), "{token}");
    server.read().expect(200).await;
    assert!(!server.read().to(&east).expect(404).await.headers.contains_key("x-ms-substatus"));
    let read = server.read().to(&east).header("x-ms-session-token", &token);
    read.clone().expect_refusal(404, "1002").await;
    server.advance(10).await;
    assert_eq!(read.expect(200).await.header("x-ms-session-token"), token);
}

#[tokio::test]
async fn the_headers_about_regions_are_heeded() {
    let server = start_with(Config::default(), |it| it.regions.multi_write = true).await;
    let [west, east] = server.urls().await;
    let token = server.read().expect(200).await.header("x-ms-session-token").to_owned();
    let with_strategy = |strategy| {
        let read = server.read().to(&east).header("x-ms-session-token", &token);
        read.header("x-ms-cosmos-read-consistency-strategy", strategy)
    };
    with_strategy("Session").expect_refusal(404, "1002").await;
    assert!(!with_strategy("Eventual").expect(404).await.headers.contains_key("x-ms-substatus"));
    server.advance(10).await;
    assert_eq!(
        with_strategy("LatestCommitted").expect(200).await.header("x-ms-request-charge"),
        "2"
    );
    with_strategy("GlobalStrong").expect(400).await;

    let at_hub = server.read().header("x-ms-cosmos-hub-region-processing-only", "True");
    at_hub.clone().to(&west).expect(200).await;
    at_hub.to(&east).expect_refusal(403, "3").await;
    server.create("2", "a").to(&east).expect_refusal(403, "3").await;
    server.create("2", "a").to(&east).tentative().expect(201).await;
}

#[tokio::test]
async fn a_rule_strikes_in_its_region_and_the_log_names_it() {
    let server = start().await;
    let [west, east] = server.urls().await;
    let rule = json!({ "status": 403, "substatus": 3, "region": "westus", "operations": ["read", "account"] });
    server.act("faults", rule).expect(200).await;
    server.control(Method::DELETE, "requests").expect(200).await;
    server.read().to(&east).expect(404).await;
    server.read().to(&west).expect_refusal(403, "3").await;
    server.read().expect(403).await;
    server.get("/").to(&west).expect(403).await;
    server.get("/").expect(200).await;
    let log = server.control(Method::GET, "requests").expect(200).await.json();
    assert_eq!(column(&log["requests"], "region"), json!([EAST, WEST, WEST, WEST, null]));
}
