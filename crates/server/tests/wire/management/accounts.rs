use cosmolite_server::{AccountKey, Config};
use http::Method;
use serde_json::{Value, json};

use super::{ACCOUNT, GROUP, locations};
use crate::fixture::{CONTAINER, ITEM, ITEMS, Server};

async fn region_names(server: &Server) -> Vec<String> {
    let document = server.get("/").expect(200).await.json();
    let name = |it: &Value| it["name"].as_str().unwrap().to_owned();
    document["readableLocations"].as_array().unwrap().iter().map(name).collect()
}

#[tokio::test]
async fn a_group_or_an_account_is_absent_until_it_is_put_and_after_its_delete() {
    let server = Server::start(Config::default());
    let name_check = "/providers/Microsoft.DocumentDB/databaseAccountNames/acct";
    assert_eq!(
        server.arm("GET", GROUP).expect(404).await.text("/error/code"),
        "ResourceGroupNotFound"
    );
    server
        .arm("PUT", GROUP)
        .json(json!({ "location": "West US", "tags": { "a": "b" } }))
        .expect(201)
        .await;
    assert_eq!(
        server.arm("GET", ACCOUNT).expect(404).await.text("/error/code"),
        "ResourceNotFound"
    );
    server.below_account("GET", "sqlDatabases").expect(404).await;

    let put = server.put_account(json!({})).expect(200).await;
    let operation: http::Uri = put.header("azure-asyncoperation").parse().unwrap();
    assert_eq!(server.arm("GET", operation.path()).expect(200).await.text("/status"), "Succeeded");
    server.arm("HEAD", name_check).expect(200).await;
    let listed = server.arm("GET", &format!("{GROUP}/resources").to_uppercase()).expect(200).await;
    assert_eq!(
        (listed.text("/value/0/id"), listed.text("/value/0/location")),
        (ACCOUNT.into(), "West US".into())
    );
    let elsewhere = ACCOUNT.replace("/g/", "/other/");
    server.arm("GET", &elsewhere).expect(404).await;
    server.arm("PUT", &elsewhere).properties(json!({})).expect(400).await.says("another group");
    server.arm("GET", &elsewhere.replace("acct", "cosmolite")).expect(200).await;

    server.arm("DELETE", GROUP).expect(200).await;
    server.arm("GET", ACCOUNT).expect(404).await;
    assert_eq!(
        server.arm("GET", "/subscriptions/s/resourcegroups").expect(200).await.json()["value"],
        json!([])
    );
}

#[tokio::test]
async fn the_last_account_takes_only_what_was_made_since_the_first() {
    let server = Server::seeded(Config::default()).await;
    let properties = json!({ "locations": locations(&["westus", "eastus"]), "disableKeyBasedMetadataWriteAccess": true });
    server.put_account(properties).expect(200).await;
    server
        .below_account("PUT", "sqlDatabases/new")
        .properties(json!({ "resource": { "id": "new" } }))
        .expect(200)
        .await;
    let second = ACCOUNT.replace("acct", "second");
    server.arm("PUT", &second).properties(json!({})).expect(200).await;
    server.arm("DELETE", ACCOUNT).expect(204).await;
    server.get("/dbs/new").expect(200).await;

    server.arm("DELETE", &second).expect(204).await;
    server.get("/dbs/new").expect(404).await;
    server.get(ITEM).key("a").expect(200).await;
    server.post("/dbs").json(json!({ "id": "by key" })).expect(201).await;
    assert_eq!(region_names(&server).await, ["South Central US"]);
}

#[tokio::test]
async fn a_lone_region_is_renamed_and_its_clients_go_on() {
    let server = Server::seeded(Config::default()).await;
    let token = server.get(ITEM).key("a").expect(200).await.header("x-ms-session-token").to_owned();
    server.put_account(json!({ "locations": [{ "locationName": "westus" }] })).expect(200).await;
    assert_eq!(region_names(&server).await, ["West US"]);
    let read = server.get(ITEM).key("a").header("x-ms-session-token", &token).expect(200).await;
    assert_eq!(read.header("x-ms-session-token"), token);
}

#[tokio::test]
async fn regions_and_their_priorities_act_on_the_data_plane() {
    let server = Server::seeded(Config::default()).await;
    let account = server
        .put_account(json!({ "locations": locations(&["westus", "eastus"]) }))
        .expect(200)
        .await;
    let east = account.text("/properties/readLocations/1/documentEndpoint");
    let write =
        |id: &str| server.post(ITEMS).to(&east).key("a").json(json!({ "id": id, "pk": "a" }));
    server.get(ITEM).to(&east).key("a").expect(200).await;
    write("2").expect(403).await;

    let change = |names| {
        server
            .below_account("POST", "failoverPriorityChange")
            .json(json!({ "failoverPolicies": locations(names) }))
    };
    change(&["eastus"]).expect(400).await.says("West US, East US");
    change(&["East US", "West US"]).expect(204).await;
    write("2").expect(201).await;

    server
        .below_account("POST", "offlineRegion")
        .json(json!({ "region": "eastus" }))
        .expect(200)
        .await;
    write("3").expect(503).await;
    assert_eq!(region_names(&server).await, ["West US", "East US"]);
    server
        .below_account("POST", "onlineRegion")
        .json(json!({ "region": "eastus" }))
        .expect(200)
        .await;
    server
        .arm("PATCH", ACCOUNT)
        .properties(json!({ "locations": locations(&["eastus"]) }))
        .expect(200)
        .await;
    server.get(&format!("{ITEMS}/2")).key("a").expect(200).await;
}

#[tokio::test]
async fn consistency_and_backup_act_on_containers_that_exist() {
    let server = Server::seeded(Config::default()).await;
    let strong = || server.get(ITEM).key("a").header("x-ms-consistency-level", "Strong");
    let history = || {
        server.get(ITEMS).key("a").header("a-im", "Full-Fidelity Feed").header("if-none-match", "*")
    };
    strong().expect(400).await;
    history().expect(400).await;
    let policy = json!({ "defaultConsistencyLevel": "Strong" });
    server
        .put_account(
            json!({ "consistencyPolicy": policy, "backupPolicy": { "type": "Continuous" } }),
        )
        .expect(200)
        .await;
    strong().expect(200).await;
    history().expect(304).await;
    assert_eq!(
        server.get("/").expect(200).await.text("/userConsistencyPolicy/defaultConsistencyLevel"),
        "Strong"
    );
    server
        .put_account(json!({ "backupPolicy": { "type": "Periodic" } }))
        .expect(400)
        .await
        .says("cannot return");
}

#[tokio::test]
async fn a_serverless_account_refuses_throughput() {
    let serverless = json!({ "capabilities": [{ "name": "EnableServerless" }] });
    Server::seeded(Config::default())
        .await
        .put_account(serverless.clone())
        .expect(400)
        .await
        .says("--billing");

    let server = Server::start(Config::default());
    server.put_account(serverless).expect(200).await;
    let database = json!({ "resource": { "id": "d" }, "options": { "throughput": 400 } });
    server
        .below_account("PUT", "sqlDatabases/d")
        .properties(database)
        .expect(400)
        .await
        .says("serverless");
    assert_eq!(
        server.control(Method::GET, "stats").expect(200).await.text("/billing"),
        "serverless"
    );
    server.put_account(json!({ "capabilities": [] })).expect(400).await.says("cannot change");
}

#[tokio::test]
async fn the_total_throughput_limit_counts_every_region() {
    let server = Server::seeded(Config::default()).await;
    let limit = |ru: i32| json!({ "capacity": { "totalThroughputLimit": ru } });
    server.put_account(limit(300)).expect(400).await.says("to 400 RU/s");
    server.put_account(limit(700)).expect(200).await;
    let container = || {
        server.post("/dbs/d/colls").json(json!({ "id": "e", "partitionKey": { "paths": ["/pk"] } }))
    };
    assert_eq!(container().expect(400).await.header("x-ms-substatus"), "1028");
    server
        .control(Method::POST, "regions")
        .json(json!({ "name": "eastus" }))
        .expect(400)
        .await
        .says("800");
    server.put_account(limit(-1)).expect(200).await;
    container().expect(201).await;
}

#[tokio::test]
async fn what_cannot_be_applied_is_refused_and_changes_nothing() {
    let server = Server::start(Config::default());
    let two = locations(&["westus", "eastus"]);
    let level = |name: &str| json!({ "defaultConsistencyLevel": name, "maxStalenessPrefix": 10, "maxIntervalInSeconds": 5 });
    for (mut properties, words) in [
        (json!({ "capabilities": [{ "name": "EnableGremlin" }] }), "EnableGremlin"),
        (json!({ "createMode": "Restore" }), "restore"),
        (json!({ "locations": [] }), "at least one region"),
        (json!({ "locations": locations(&["westus", "West US"]) }), "that region already"),
        (
            json!({ "locations": [{ "locationName": "westus", "failoverPriority": 1 }] }),
            "run from 0",
        ),
        (
            json!({ "locations": two, "capabilities": [{ "name": "EnableServerless" }] }),
            "one region",
        ),
        (
            json!({ "locations": two, "consistencyPolicy": level("BoundedStaleness") }),
            "at least 100000",
        ),
        (
            json!({ "enableMultipleWriteLocations": true, "consistencyPolicy": level("Strong") }),
            "Strong",
        ),
        (json!({ "consistencyPolicy": level("Firm") }), "not a consistency level"),
        (json!({ "locations": "westus" }), "'locations' has an invalid type"),
    ] {
        properties["disableLocalAuth"] = true.into();
        server.put_account(properties).expect(400).await.says(words);
    }
    server
        .arm("PUT", ACCOUNT)
        .json(json!({ "kind": "MongoDB", "properties": {} }))
        .expect(400)
        .await
        .says("MongoDB");
    server
        .arm("PUT", &ACCOUNT.replace("acct", "Acct"))
        .properties(json!({}))
        .expect(400)
        .await
        .says("lowercase");
    server.arm("PUT", ACCOUNT).body("[").expect(400).await.says("not JSON");
    server.arm("GET", ACCOUNT).expect(404).await;
    assert_eq!(region_names(&server).await, ["South Central US"]);

    server.put_account(json!({})).expect(200).await;
    server.below_account("POST", "regenerateKey").expect(400).await.says("regenerateKey");
    server.below_account("PUT", "mongodbDatabases/m").expect(400).await.says("mongodbDatabases");
    server
        .arm("GET", &format!("{GROUP}/providers/Microsoft.Web/sites/w"))
        .expect(400)
        .await
        .says("Microsoft.Web");
}

#[tokio::test]
async fn the_listed_keys_work_and_the_read_only_one_cannot_write() {
    let server = Server::with_account().await;
    let keys = server.below_account("POST", "listKeys").expect(200).await;
    assert_eq!(keys.text("/primaryMasterKey"), AccountKey::default().as_str());
    let read_only = keys.text("/primaryReadonlyMasterKey");
    let key = read_only.parse().unwrap();
    server.get("/dbs").signed(&key, 0).expect(200).await;
    server.post("/dbs").json(json!({ "id": "d" })).signed(&key, 0).expect(401).await;
    let strings = server.below_account("POST", "listConnectionStrings").expect(200).await;
    let expected = format!(
        "AccountEndpoint=http://localhost:{}/;AccountKey={read_only};",
        server.address.port()
    );
    assert_eq!(strings.text("/connectionStrings/2/connectionString"), expected);
}

#[tokio::test]
async fn keys_can_be_kept_from_changing_containers() {
    let server = Server::seeded(Config::default()).await;
    server.put_account(json!({ "disableKeyBasedMetadataWriteAccess": true })).expect(200).await;
    server
        .call(Method::DELETE, CONTAINER)
        .expect(403)
        .await
        .says("Operation 'DELETE' on resource 'colls'");
    server.post("/dbs").json(json!({ "id": "e" })).expect(403).await;
    server.post(ITEMS).key("a").json(json!({ "id": "2", "pk": "a" })).expect(201).await;
    server.call(Method::DELETE, CONTAINER).header("x-cosmolite-operator", "true").expect(204).await;
}

#[tokio::test]
async fn all_of_it_follows_snapshots_and_reset() {
    let server = Server::with_account().await;
    server.control(Method::PUT, "snapshots/open").expect(200).await;
    server.arm("PUT", GROUP).json(json!({ "location": "westus" })).expect(201).await;
    server
        .put_account(json!({ "disableLocalAuth": true, "locations": locations(&["westus"]) }))
        .expect(200)
        .await;
    server
        .control(Method::POST, "roles/assignments")
        .json(json!({ "principal": "app", "role": "reader" }))
        .expect(200)
        .await;
    server.control(Method::PUT, "snapshots/closed").expect(200).await;
    let token = server.token("app").await;
    for (route, statuses) in [
        ("snapshots/open/restore", [404, 200, 200, 403]),
        ("snapshots/closed/restore", [200, 200, 401, 200]),
        ("reset", [404, 404, 200, 403]),
    ] {
        server.control(Method::POST, route).expect(200).await;
        let calls = [
            server.arm("GET", GROUP),
            server.arm("GET", ACCOUNT),
            server.get("/"),
            server.get("/").with_token(&token),
        ];
        for (call, status) in calls.into_iter().zip(statuses) {
            call.expect(status).await;
        }
    }
    assert_eq!(region_names(&server).await, ["South Central US"]);
}
