use super::*;

const FEED: &str = "/dbs/d/colls/m/conflicts";
const KEYS: [&str; 6] = ["a", "b", "c", "d", "e", "f"];

/// Both regions have created the item `1` under each of the keys.
async fn with_conflicts() -> Server {
    let server = start_with(Config::default(), |it| it.regions.multi_write = true).await;
    let container = json!({
        "id": "m", "partitionKey": { "paths": ["/pk"], "version": 2 },
        "conflictResolutionPolicy": { "mode": "Custom" },
    });
    server.post("/dbs/d/colls").json(container).expect(201).await;
    for (url, key) in server.urls::<2>().await.iter().flat_map(|url| KEYS.map(|key| (url, key))) {
        let create =
            server.post("/dbs/d/colls/m/docs").key(key).json(json!({ "id": "1", "pk": key }));
        create.to(url).tentative().expect(201).await;
    }
    server.advance(60).await;
    server
}

async fn keys_in(call: Call) -> Vec<String> {
    let page = call.expect(200).await.json();
    let key = |conflict: &Value| {
        let item: Value = conflict["content"].as_str().unwrap().parse().unwrap();
        item["pk"].as_str().unwrap().to_owned()
    };
    page["Conflicts"].as_array().unwrap().iter().map(key).collect()
}

#[tokio::test]
async fn the_feed_is_listed_and_queried_by_key_or_by_range() {
    let server = with_conflicts().await;
    let query = server.post(FEED).header("content-type", "application/query+json");
    let query = query.json(json!({ "query": "SELECT * FROM c WHERE c.operationType = 'create'" }));
    server.act("split", json!({ "database": "d", "container": "m" })).expect(200).await;
    for call in [server.get(FEED), query] {
        let all = call.clone().header("x-ms-documentdb-query-enablecrosspartition", "true");
        assert_eq!(keys_in(all).await, KEYS);
        assert_eq!(keys_in(call.clone().key("b")).await, ["b"]);
        let of_range = |id| call.clone().header("x-ms-documentdb-partitionkeyrangeid", id);
        let mut halves = [keys_in(of_range("1")).await, keys_in(of_range("2")).await].concat();
        halves.sort();
        assert_eq!(halves, KEYS);
        of_range("0").expect_refusal(410, "1002").await;
    }
}

#[tokio::test]
async fn a_conflict_is_read_and_deleted_under_its_key() {
    let server = with_conflicts().await;
    let [_, east] = server.urls().await;
    let listed = server.get(FEED).key("a").expect(200).await;
    let by_name = format!("{FEED}/{}", listed.text("/Conflicts/0/id"));
    for path in [by_name.clone(), format!("/{}", listed.text("/Conflicts/0/_self"))] {
        assert_eq!(
            server.get(&path).key("a").to(&east).expect(200).await.json(),
            listed.json()["Conflicts"][0]
        );
        server.get(&path).key("b").expect(404).await;
    }
    server.call(Method::DELETE, &by_name).key("b").expect(404).await;
    server.call(Method::DELETE, &by_name).key("a").to(&east).expect(204).await;
    assert_eq!(keys_in(server.get(FEED)).await, KEYS[1..]);
}
