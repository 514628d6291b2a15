use super::*;

#[tokio::test]
async fn the_list_shows_each_region_as_it_stands() {
    let server = start().await;
    server.advance(4).await;
    let change = json!({ "status": "down", "lagSeconds": 7.5 });
    let list = server.patch_region("east%20us", change).expect(200).await.json();
    assert_eq!((&list["regions"], &list["multiWrite"]), (&server.regions().await, &json!(false)));
    for (member, values) in [
        ("name", json!([WEST, EAST])),
        ("endpoint", json!(server.urls::<2>().await)),
        ("writable", json!([true, false])),
        ("status", json!(["up", "down"])),
        ("incomingWrites", json!([0, 1])),
        ("behindSeconds", json!([0.0, 4.0])),
    ] {
        assert_eq!(column(&list["regions"], member), values, "{member}");
    }
    assert_eq!(list["regions"][1]["lagSeconds"], 7.5);
}

#[tokio::test]
async fn a_refused_patch_changes_nothing() {
    let server = start().await;
    let before = server.regions().await;
    for (member, value) in [
        ("lagSeconds", json!(-1)),
        ("lagSeconds", json!(1e12)),
        ("lagSeconds", json!(1e300)),
        ("status", json!("sideways")),
        ("endpoint", json!("east:1")),
        ("outage", json!("loud")),
        ("lag", json!(1)),
    ] {
        let mut body = json!({ "status": "down", "lagSeconds": 1, "endpoint": "http://east", "outage": "silent" });
        body[member] = value;
        server.patch_region("eastus", body).expect(400).await;
        assert_eq!(server.regions().await, before, "{member}");
    }
    server.patch_region("mars", json!({})).expect(404).await.says("The regions are");
}

#[tokio::test]
async fn senseless_changes_are_refused() {
    let server = start().await;
    let range = json!({ "region": EAST, "database": "d", "container": "c", "range": 0 });
    for (route, body, words) in [
        ("regions", json!({ "name": "westus" }), "has that region already"),
        ("regions", json!({ "name": "a/b" }), "cannot name a region"),
        ("regions", json!({}), "missing field `name`"),
        ("failover", json!({ "region": EAST, "database": "d" }), "needs `database`, `container`"),
        ("failover", range, "does not have per-partition failover"),
    ] {
        server.act(route, body).expect(400).await.says(words);
    }
    server.control(Method::DELETE, "regions/westus").expect(200).await;
    server.control(Method::DELETE, "regions/eastus").expect(409).await;
    server.patch_region("eastus", json!({ "outage": "silent" })).expect(400).await.says("lone");
}

#[tokio::test]
async fn a_planned_failover_keeps_every_write_and_a_forced_one_does_not() {
    for (force, status) in [(false, 200), (true, 404)] {
        let server = start().await;
        let [west, east] = server.urls().await;
        let body = json!({ "region": "eastus", "force": force });
        let list = server.act("failover", body).expect(200).await.json();
        assert_eq!(column(&list["regions"], "name"), json!([EAST, WEST]));
        assert_eq!(server.urls().await, [east.clone(), west.clone()]);
        server.read().to(&east).expect(status).await;
        server.create("2", "a").to(&west).expect_refusal(403, "3").await;
        server.create("2", "a").to(&east).expect(201).await;
    }
}

#[tokio::test]
async fn one_key_range_fails_over() {
    let server = start_with(Config::default(), |it| it.regions.per_partition_failover = true).await;
    assert_eq!(
        server.get("/").expect(200).await.json()["enablePerPartitionFailoverBehavior"],
        true
    );
    let [west, east] = server.urls().await;
    let range = json!({ "region": EAST, "database": "d", "container": "c", "range": 0 });
    let list = server.act("failover", range).expect(200).await.json();
    assert_eq!(column(&list["regions"], "writable"), json!([true, false]));
    server.create("2", "a").to(&west).expect_refusal(403, "3").await;
    server.create("2", "a").to(&east).expect(201).await;
}
