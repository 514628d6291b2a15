use http::Method;
use serde_json::{Value, json};

use crate::fixture::{CONTAINER, Call, ITEM, ITEMS, Server};

const CARTS: &str = "sqlDatabases/d/containers/c";

async fn with_database() -> Server {
    let server = Server::with_account().await;
    let database = json!({ "resource": { "id": "d" }, "options": null });
    server.below_account("PUT", "sqlDatabases/d").properties(database).expect(200).await;
    server
}

fn put_container(server: &Server, ttl: Value, options: Value) -> Call {
    let resource = json!({ "id": "c", "partitionKey": { "paths": ["/pk"] }, "defaultTtl": ttl });
    server
        .below_account("PUT", CARTS)
        .properties(json!({ "resource": resource, "options": options }))
}

async fn throughput(server: &Server) -> Value {
    let settings = server.below_account("GET", &format!("{CARTS}/throughputSettings/default"));
    settings.expect(200).await.json()["properties"]["resource"].take()
}

#[tokio::test]
async fn a_ttl_that_is_put_makes_items_expire_and_one_left_out_is_off() {
    let server = with_database().await;
    put_container(&server, Value::Null, json!({})).expect(200).await;
    server.post(ITEMS).key("a").json(json!({ "id": "1", "pk": "a" })).expect(201).await;

    // A client puts back what it has read, system properties and all.
    let mut read = server.below_account("GET", &CARTS.to_lowercase()).expect(200).await.json();
    read["properties"]["resource"]["defaultTtl"] = 60.into();
    server.below_account("PUT", CARTS).json(read).expect(200).await;
    server.control(Method::POST, "clock").json(json!({ "advanceSeconds": 60 })).expect(200).await;
    server.get(ITEM).key("a").expect(404).await;

    assert_eq!(
        put_container(&server, (-2).into(), json!({})).expect(400).await.text("/error/code"),
        "BadRequest"
    );
    put_container(&server, Value::Null, json!({})).expect(200).await;
    assert_eq!(server.get(CONTAINER).expect(200).await.json().get("defaultTtl"), None);
}

#[tokio::test]
async fn throughput_changes_in_place_and_changes_its_kind_only_by_migration() {
    let server = with_database().await;
    let settings = |method, action: &str| {
        server.below_account(method, &format!("{CARTS}/throughputSettings/default{action}"))
    };
    let autoscale = |ru: &str| json!({ "autoscaleSettings": { "maxThroughput": ru } });
    put_container(&server, 5.into(), json!({ "throughput": "500" })).expect(200).await;
    put_container(&server, 5.into(), json!({})).expect(200).await;
    let manual = throughput(&server).await;
    assert_eq!((&manual["throughput"], &manual["minimumThroughput"]), (&json!(500), &json!("400")));

    // A refused throughput leaves the rest of the request undone too.
    put_container(&server, 9.into(), autoscale("1000")).expect(400).await.says("migration API");
    assert_eq!(server.get(CONTAINER).expect(200).await.json()["defaultTtl"], 5);

    settings("PUT", "").properties(json!({ "resource": { "throughput": 2000 } })).expect(200).await;
    settings("POST", "/migrateToAutoscale").expect(200).await;
    settings("PUT", "").properties(json!({ "resource": autoscale("4000") })).expect(200).await;
    assert_eq!(throughput(&server).await["autoscaleSettings"], json!({ "maxThroughput": 4000 }));
    settings("POST", "/migrateToManualThroughput").expect(200).await;
    assert_eq!(throughput(&server).await["throughput"], 4000);
    server.below_account("GET", "sqlDatabases/d/throughputSettings/default").expect(404).await;
}

#[tokio::test]
async fn scripts_of_each_kind_are_put_listed_and_deleted() {
    let server = with_database().await;
    put_container(&server, Value::Null, json!({})).expect(200).await;
    let script = json!({ "id": "a b", "body": "function () {}", "triggerType": "Pre", "triggerOperation": "All" });
    for (word, feed) in
        [("storedProcedures", "sprocs"), ("triggers", "triggers"), ("userDefinedFunctions", "udfs")]
    {
        let (list, one) = (format!("{CARTS}/{word}"), format!("{CARTS}/{word}/a%20b"));
        server
            .below_account("PUT", &one)
            .properties(json!({ "resource": script }))
            .expect(200)
            .await;
        assert_eq!(
            server.get(&format!("{CONTAINER}/{feed}")).expect(200).await.json()["_count"],
            1
        );
        let listed = server.below_account("GET", &list).expect(200).await;
        assert!(listed.text("/value/0/type").ends_with(&format!("/containers/{word}")));
        for _ in 0..2 {
            server.below_account("DELETE", &one).expect(204).await;
        }
        server.below_account("GET", &one).expect(404).await;
    }
}

#[tokio::test]
async fn a_body_must_name_its_resource_and_its_parent_must_exist() {
    let server = Server::with_account().await;
    put_container(&server, Value::Null, json!({})).expect(404).await;
    let database =
        |properties| server.below_account("PUT", "sqlDatabases/d").properties(properties);
    database(json!({})).expect(400).await.says("needs the object 'resource'");
    database(json!({ "resource": { "id": "e" } })).expect(400).await.says("does not match");
    database(json!({ "resource": { "id": "d" }, "options": { "throughput": "lots" } }))
        .expect(400)
        .await
        .says("'throughput'");
    server.below_account("GET", "sqlDatabases/a%2Fb").expect(400).await.says("slash");
}

#[tokio::test]
async fn buckets_encryption_keys_and_features_reach_the_data_plane() {
    let server = with_database().await;
    put_container(&server, Value::Null, json!({})).expect(200).await;
    let buckets = json!([{ "id": 1, "maxThroughputPercentage": 20 }]);
    let settings = server.below_account("PUT", &format!("{CARTS}/throughputSettings/default"));
    let resource = json!({ "throughput": 400, "throughputBuckets": buckets });
    settings.properties(json!({ "resource": resource })).expect(200).await;
    assert_eq!(throughput(&server).await["throughputBuckets"], buckets);
    let offers = server.get("/offers").expect(200).await.json();
    assert_eq!(offers["Offers"][0]["content"]["throughputBuckets"], buckets);

    let key = json!({
        "id": "k",
        "encryptionAlgorithm": "AEAD_AES_256_CBC_HMAC_SHA256",
        "wrappedDataEncryptionKey": "AAEC",
        "keyWrapMetadata": { "name": "k" },
    });
    let put = server.below_account("PUT", "sqlDatabases/d/clientEncryptionKeys/k");
    put.properties(json!({ "resource": key })).expect(200).await;
    let read = server.get("/dbs/d/clientencryptionkeys/k").expect(200).await;
    assert_eq!(read.text("/wrappedDataEncryptionKey"), "AAEC");

    let features = json!({ "enableBurstCapacity": true, "defaultPriorityLevel": "Low" });
    server.put_account(features).expect(200).await;
    let options = server.control(Method::GET, "options").expect(200).await.json();
    assert_eq!(
        [&options["burstCapacity"], &options["defaultPriority"], &options["dynamicAutoscale"]],
        [&json!(true), &json!("Low"), &json!(false)]
    );
}
