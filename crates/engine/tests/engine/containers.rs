use cosmolite_engine::*;
use serde_json::json;

use crate::fixture::*;

#[test]
fn a_new_container_gets_the_defaults_of_the_service() {
    let f = Fixture::configured(|_| {});
    let created = f
        .create_container(
            "c",
            json!({ "partitionKey": { "paths": ["/pk"] } }),
            OfferHeaders::default(),
        )
        .json();
    assert_eq!(created["partitionKey"], json!({ "paths": ["/pk"], "kind": "Hash" }));
    assert_eq!(created["indexingPolicy"]["excludedPaths"], json!([{ "path": "/\"_etag\"/?" }]));
    assert_eq!(created["conflictResolutionPolicy"]["conflictResolutionPath"], "/_ts");
    assert_eq!((&created["_docs"], created.get("defaultTtl")), (&json!("docs/"), None));
    assert_eq!(
        f.replace_container(created.clone()).json()["indexingPolicy"],
        created["indexingPolicy"]
    );
}

#[test]
fn indexing_is_automatic_unless_its_mode_is_none() {
    let f = Fixture::configured(|_| {});
    for (mode, automatic) in [("consistent", true), ("none", false)] {
        let policy = json!({ "indexingPolicy": { "indexingMode": mode, "automatic": false } });
        let created = f.create_container(mode, policy, OfferHeaders::default()).json();
        assert_eq!(created["indexingPolicy"]["automatic"], automatic, "{mode}");
    }
}

fn including(path: &str) -> serde_json::Value {
    json!({ "indexingPolicy": { "includedPaths": [{ "path": "/*" }, { "path": path }] } })
}

#[test]
fn paths_may_hold_anything_in_quotes_and_names_what_sdks_refuse() {
    let f = Fixture::configured(|_| {});
    let paths = ["/\"a-b\"/?", "/a/id/?", "/größe/[]/_x/*", "/_etag/?"];
    for (id, path) in ["lot#4", "why?", "padded ", "c"].into_iter().zip(paths) {
        assert_eq!(f.create_container(id, including(path), OfferHeaders::default()).status(), 201);
    }
}

#[test]
fn a_vector_index_needs_throughput_of_its_own() {
    let f = Fixture::empty(|_| {});
    f.create_database("d", manual(400)).ok();
    let embedding = json!({ "path": "/v", "dataType": "float32", "dimensions": 2, "distanceFunction": "cosine" });
    let settings = json!({
        "vectorEmbeddingPolicy": { "vectorEmbeddings": [embedding] },
        "indexingPolicy": { "vectorIndexes": [{ "path": "/v", "type": "flat" }] },
    });
    f.create_container("c", settings.clone(), OfferHeaders::default())
        .assert_refused(400, "shared throughput");
    assert!(!f.create_container("own", settings, manual(400)).0.receipt.shares_throughput);
    assert!(
        f.create_container("c", json!({}), OfferHeaders::default()).0.receipt.shares_throughput
    );
}

#[test]
fn a_computed_property_changes_only_while_it_is_not_indexed() {
    let with = |function: &str, path| {
        let mut settings = including(path);
        let query = format!("SELECT VALUE {function}(c.name) FROM c");
        settings["computedProperties"] = json!([{ "name": "fold", "query": query }]);
        settings
    };
    let f = Fixture::new(with("LOWER", "/fold/?"));
    f.replace_container(with("UPPER", "/fold/?")).assert_refused(400, "while it is indexed");
    f.replace_container(with("LOWER", "/other/?")).ok();
    f.replace_container(with("UPPER", "/fold/?")).ok();
}

#[test]
fn a_container_from_an_export_keeps_what_is_now_refused_through_a_replace() {
    let mut exported = Fixture::new(json!({})).account.declarations().remove(1);
    exported.body["indexingPolicy"]["includedPaths"] =
        json!([{ "path": "/*" }, { "path": "/id/?" }]);
    let f = Fixture::configured(|_| {});
    let mut by_hand = exported.clone();
    by_hand.body.as_object_mut().unwrap().remove("geospatialConfig");
    assert!(f.account.declare(&by_hand).unwrap_err().text.contains("system property"));
    f.account.declare(&exported).unwrap();
    exported.body["defaultTtl"] = 60.into();
    assert_eq!(f.replace_container(exported.body).json()["defaultTtl"], 60);
}

#[test]
fn a_declaration_that_is_refused_changes_nothing() {
    let f = Fixture::new(json!({}));
    let mut declaration = f.account.declarations().remove(1);
    declaration.body["defaultTtl"] = 60.into();
    declaration.body["autoscaleMaxThroughput"] = 1500.into();
    assert!(f.account.declare(&declaration).is_err());
    assert_eq!((f.stats().default_ttl, f.stats().throughput), (None, Throughput::Manual(400)));
    declaration.body["autoscaleMaxThroughput"] = 2000.0.into();
    f.account.declare(&declaration).unwrap();
    assert_eq!(
        (f.stats().default_ttl, f.stats().throughput),
        (Some(60), Throughput::Autoscale(2000))
    );
}

#[test]
fn bad_definitions_are_refused_even_where_the_id_is_taken() {
    let f = Fixture::new(json!({}));
    let levels = json!({ "paths": ["/a", "/b", "/c", "/d"], "kind": "MultiHash", "version": 2 });
    for (settings, text) in [
        (json!({ "id": "x".repeat(255) }), "less than '255' characters"),
        (json!({ "id": "a/b" }), "invalid character"),
        (json!({ "partitionKey": null }), "definition is not specified"),
        (json!({ "partitionKey": 5 }), "at least one path"),
        (json!({ "partitionKey": { "paths": ["pk"] } }), "path 'pk' could not be accepted"),
        (json!({ "partitionKey": { "paths": ["/order no"] } }), "near position '7'"),
        (json!({ "partitionKey": { "paths": ["/a/"] } }), "only valid characters"),
        (json!({ "defaultTtl": 0 }), "The input defaultTtl '0' is invalid"),
        (including("/id/?"), "overrides system property 'id'"),
        (including("/\"_ts\"/?"), "overrides system property '_ts'"),
        (including("/a-b/?"), "near position '2'"),
        (including("/$type/*"), "absence of quotes"),
        (
            json!({ "indexingPolicy": { "spatialIndexes": [{ "path": "/a/*", "types": [] }] } }),
            "'types' array for the path '/a/*'",
        ),
        (json!({ "partitionKey": levels }), "Too many partition key paths"),
        (
            json!({ "partitionKey": { "paths": ["/a", "/b"], "kind": "MultiHash" } }),
            "needs version 2",
        ),
        (
            json!({ "indexingPolicy": { "includedPaths": [{ "path": "/a/?" }] } }),
            "special mandatory indexing path",
        ),
        (
            json!({ "indexingPolicy": { "includedPaths": [{ "path": "/a" }] } }),
            "could not be accepted",
        ),
        (json!({ "indexingPolicy": { "compositeIndexes": [[{ "path": "/a" }]] } }), "2 to 8 paths"),
        (json!({ "indexingPolicy": [] }), "must be an object"),
    ] {
        f.create_container("c", settings, OfferHeaders::default()).assert_refused(400, text);
    }
}

#[test]
fn keys_and_unique_keys_are_fixed_at_creation() {
    let f = Fixture::new(json!({ "uniqueKeyPolicy": { "uniqueKeys": [{ "paths": ["/sku"] }] } }));
    f.replace_container(json!({ "partitionKey": { "paths": ["/pk"] } }))
        .assert_refused(400, "partition key cannot be changed");
    f.replace_container(json!({})).assert_refused(403, "The unique index cannot be modified");
}

#[test]
fn a_client_that_cached_a_deleted_container_is_told() {
    let f = Fixture::configured(|_| {});
    let create = || {
        f.create_container("c", json!({}), OfferHeaders::default()).json()["_rid"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    let old_rid = create();
    let old_etag =
        f.run(Operation::KeyRanges { container: path(), if_none_match: None }).position();
    f.delete_container().ok();
    assert_eq!(f.read("a").error().substatus, Some(1003));
    assert_ne!(create(), old_rid);

    for (direct, expected) in [(false, (400, Some(1024))), (true, (410, Some(1000)))] {
        let call = item_call(&json!("p"), ItemAction::Read { name: "a".into() });
        let context =
            Context { intended_container: Some(old_rid.clone()), direct, ..Context::default() };
        let answer = f.run_in(Operation::Data { container: path(), call }, context);
        assert_eq!((answer.status(), answer.error().substatus), expected);
    }
    assert_eq!(
        f.run(Operation::KeyRanges { container: path(), if_none_match: Some(old_etag) }).status(),
        200
    );
}

#[test]
fn the_key_range_feed_gives_what_is_new_and_then_304() {
    let f = Fixture::configured(|_| {}).with_container(json!({}), manual(12_000));
    let since = |etag: Option<String>| {
        f.run(Operation::KeyRanges { container: path(), if_none_match: etag })
    };
    let first = since(None).position();
    assert_eq!(since(Some(first.clone())).status(), 304);
    assert_eq!(f.account.split(&path(), Some(1)).unwrap(), [2, 3]);
    let news = since(Some(first));
    assert_eq!(news.ids(), ["1", "2", "3"]);
    assert_eq!(
        (&news.rows()[0]["status"], &news.rows()[0]["maxExclusive"]),
        (&json!("splitting"), &json!("FF"))
    );
    assert!(f.account.split(&path(), Some(1)).is_err());
}

#[test]
fn a_reset_returns_to_the_start() {
    let f = Fixture::new(json!({}));
    f.advance(100);
    f.account.update_settings(|settings| settings.throttle = true);
    f.account.reset().unwrap();
    assert_eq!((f.account.clock().now, f.account.settings().throttle), (START, false));
    assert_eq!(f.create_database("d", OfferHeaders::default()).status(), 201);
}

#[test]
fn the_empty_key_names_the_keyless_items_of_a_legacy_container_and_nothing_elsewhere() {
    let legacy = json!({ "partitionKey": { "paths": ["/pk"], "systemKey": true } });
    for (settings, expected) in [(legacy, vec!["keyless"]), (json!({}), vec!["keyless", "keyed"])] {
        let f = Fixture::new(settings);
        f.item(&json!({}), ItemAction::Create { body: body(json!({ "id": "keyless" })) }).ok();
        f.create(json!({ "id": "keyed" })).ok();
        let empty = cosmolite_model::PartitionKey::parse("[]").unwrap();
        assert_eq!(f.ids_in(&Scope::of_key(empty), 10), expected);
    }
}
