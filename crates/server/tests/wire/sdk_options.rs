//! What SDKs write by themselves or on an option, and the headers that they then read.

use cosmolite_server::{AccountKey, Config};
use http::Method;
use serde_json::{Value, json};

use crate::fixture::{CONTAINER, Call, ITEM, ITEMS, Server};

fn batch(server: &Server, operations: Value) -> Call {
    server.post(ITEMS).key("a").header("x-ms-cosmos-is-batch-request", "True").json(operations)
}

fn query(server: &Server, text: &str) -> Call {
    let call = server.post(ITEMS).key("a").header("x-ms-documentdb-isquery", "True");
    call.json(json!({ "query": text }))
}

#[tokio::test]
async fn a_question_mark_belongs_to_the_id_unless_the_signature_leaves_it_out() {
    let server = Server::seeded(Config::default()).await;
    for id in ["1?b=c", "1?", "?"] {
        server.post(ITEMS).key("a").json(json!({ "id": id, "pk": "a" })).expect(201).await;
        let path = format!("{ITEMS}/{id}");
        assert_eq!(server.get(&path).key("a").expect(200).await.text("/id"), id);
        server.call(Method::DELETE, &path).key("a").expect(204).await;
    }
    let with_parameter = server.get(&format!("{ITEM}?fresh=1")).key("a");
    let date = &with_parameter.headers["x-ms-date"];
    let signature = AccountKey::default().authorization(&Method::GET, ITEM, date).unwrap();
    let read = with_parameter.header("authorization", &signature).expect(200).await;
    assert_eq!(read.text("/id"), "1");
}

#[tokio::test]
async fn an_operation_of_a_batch_has_its_own_options() {
    let server = Server::seeded(Config::default()).await;
    let etag = server.get(ITEM).key("a").expect(200).await.text("/_etag");
    let item = |id| json!({ "id": id, "pk": "a" });
    let operations = json!([
        { "operationType": "Create", "resourceBody": item("2") },
        { "operationType": "Create", "resourceBody": item("3"), "minimalReturnPreference": true },
        { "operationType": "Read", "id": "1", "ifMatch": etag },
        { "operationType": "Read", "id": "1", "ifMatch": "\"stale\"" },
    ]);
    let results = batch(&server, operations).expect(207).await.json();
    let seen = [0, 1, 2, 3].map(|index| {
        (results[index]["statusCode"].as_u64().unwrap(), results[index]["resourceBody"].is_object())
    });
    assert_eq!(seen, [(201, true), (201, false), (304, false), (200, true)]);
}

#[tokio::test]
async fn links_can_be_left_out_of_an_item() {
    let server = Server::seeded(Config::default()).await;
    let item = json!({ "id": "2", "pk": "a", "a\"b": { "_self": 1 } });
    let excluding = |call: Call| call.key("a").header("x-ms-exclude-system-properties", "True");
    let created = excluding(server.post(ITEMS)).json(item).expect(201).await.json();
    let path = format!("{ITEMS}/2");
    assert_eq!(excluding(server.get(&path)).expect(200).await.json(), created);

    let mut whole = server.get(&path).key("a").expect(200).await.json();
    for link in ["_self", "_attachments"] {
        whole.as_object_mut().unwrap().remove(link).unwrap();
    }
    assert_eq!(whole, created);
}

#[tokio::test]
async fn a_failure_has_a_session_token_but_no_owner_rid() {
    let server = Server::seeded(Config::default()).await;
    let read = |id| json!({ "operationType": "Read", "id": id });
    let both = || batch(&server, json!([read("1"), read("absent")]));
    for (call, status, has_rid) in [
        (server.get(&format!("{ITEMS}/absent")).key("a"), 404, false),
        (both(), 207, false),
        (both().header("x-ms-cosmos-batch-atomic", "False"), 207, true),
    ] {
        let headers = call.expect(status).await.headers;
        assert!(headers.contains_key("x-ms-session-token"));
        assert_eq!(headers.contains_key("x-ms-content-path"), has_rid);
    }
}

#[tokio::test]
async fn a_missing_item_is_told_from_a_missing_container() {
    let server = Server::seeded(Config::default()).await;
    let item = server.get(&format!("{ITEMS}/absent")).key("a").expect(404).await;
    item.says("ResourceType: Document");
    assert!(item.header("x-ms-request-duration-ms").parse::<f64>().unwrap() >= 0.0);
    let container = server.get("/dbs/d/colls/absent/docs/1").key("a").expect(404).await;
    assert!(!container.text("/message").contains("ResourceType: Document"));
}

#[tokio::test]
async fn the_account_has_media_figures_and_checks_a_version_that_is_sent() {
    let server = Server::start(Config::default());
    let account = server.get("/").without("x-ms-version").expect(200).await;
    for name in ["x-ms-max-media-storage-usage-mb", "x-ms-media-storage-usage-mb"] {
        assert_eq!(account.header(name), "0");
    }
    server.get("/").header("x-ms-version", "2015-01-01").expect(400).await.says("API version");
}

#[tokio::test]
async fn a_continuation_cannot_fit_a_limit_of_zero() {
    let server = Server::seeded(Config::default()).await;
    let page = |limit| {
        query(&server, "SELECT c.id FROM c")
            .header("x-ms-max-item-count", "2")
            .header("x-ms-documentdb-responsecontinuationtokenlimitinkb", limit)
    };
    page("0").expect(200).await;
    for id in ["2", "3"] {
        server.post(ITEMS).key("a").json(json!({ "id": id, "pk": "a" })).expect(201).await;
    }
    page("1").expect(200).await.header("x-ms-continuation");
    page("0").expect(400).await.says("continuation token limit specified is not large enough");
}

#[tokio::test]
async fn the_gateway_needs_the_range_of_a_session_token() {
    let server = Server::seeded(Config::default()).await;
    for (token, status) in [("0", 400), ("-1#1", 400), ("0:-1#1,1", 400), ("0:-1#1", 200)] {
        server.get(ITEM).key("a").header("x-ms-session-token", token).expect(status).await;
    }
}

#[tokio::test]
async fn a_feed_in_reverse_is_served() {
    let server = Server::seeded(Config::default()).await;
    server.get(ITEMS).header("x-ms-enumeration-direction", "Reverse").expect(200).await;
}

#[tokio::test]
async fn what_is_internal_or_legacy_is_refused_by_name() {
    let server = Server::seeded(Config::default()).await;
    let container = json!({ "id": "e", "partitionKey": { "paths": ["/pk"] } });
    for (call, words) in [
        (server.post("/dbs/d/colls").header("x-ms-offer-type", "S1").json(container), "S1"),
        (server.post(&format!("{CONTAINER}/sprocs/__.sys.echo")).key("a"), "system stored"),
        (server.post(ITEMS).key("a").body(&b"\x81\x01\0\0\0"[..]), "items in HybridRow"),
        (query(&server, "SELECT * FROM c").header("a-im", "Incremental Feed"), "with a query"),
        (server.get(ITEMS).header("x-ms-start-id", "AAAA"), "bounded by rids"),
        (server.post("/operations/dtc"), "distributed transactions"),
    ] {
        let refusal = call.expect(400).await;
        refusal.says("Cosmolite does not support");
        refusal.says(words);
    }
}

#[tokio::test]
async fn a_new_container_reports_its_throughput_and_a_token_that_binds_no_read() {
    let server = Server::seeded(Config::default()).await;
    let shared = server.post("/dbs").header("x-ms-offer-throughput", "400");
    shared.json(json!({ "id": "shared" })).expect(201).await;
    for (database, shares) in [("d", None), ("shared", Some("true"))] {
        let containers = format!("/dbs/{database}/colls");
        let definition = json!({ "id": "new", "partitionKey": { "paths": ["/pk"] } });
        let created = server.post(&containers).json(definition).expect(201).await;
        let header = created.headers.get("x-ms-share-throughput");
        assert_eq!(header.map(|value| value.to_str().unwrap()), shares);

        let items = server.get(&format!("{containers}/new/docs"));
        items.header("x-ms-session-token", created.header("x-ms-session-token")).expect(200).await;
    }
}

#[tokio::test]
async fn scripts_and_containers_report_their_quotas() {
    let server = Server::seeded(Config::default()).await;
    let script = json!({
        "id": "s", "body": "function () {}", "triggerType": "Pre", "triggerOperation": "All",
    });
    for (feed, name, quota) in [
        ("udfs", "functions", 50),
        ("sprocs", "storedProcedures", 100),
        ("triggers", "triggers", 25),
    ] {
        let created = server.post(&format!("{CONTAINER}/{feed}")).json(script.clone());
        let created = created.expect(201).await;
        assert_eq!(created.header("x-ms-resource-quota"), format!("{name}={quota};"));
        assert_eq!(created.header("x-ms-resource-usage"), format!("{name}=1;"));
    }
    let read = server.get(CONTAINER).header("x-ms-documentdb-populatequotainfo", "True");
    let read = read.expect(200).await;
    assert_eq!(
        read.header("x-ms-resource-usage"),
        "functions=1;storedProcedures=1;triggers=1;\
         documentSize=0;documentsSize=1;documentsCount=1;collectionSize=1;"
    );
    assert_eq!(read.header("x-ms-documentdb-collection-index-transformation-progress"), "100");
}
