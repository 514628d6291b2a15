//! Global secondary indexes.

use cosmolite_engine::*;
use serde_json::{Value, json};

use crate::fixture::*;
use crate::queries::ask;

const PICKS: &str = "SELECT c.id, c.email, c.name.first FROM c";

fn definition(source: &str, query: &str) -> Value {
    json!({
        "partitionKey": { "paths": ["/email"] },
        "globalSecondaryIndexDefinition": { "sourceCollectionId": source, "definition": query },
    })
}

fn create_index(f: &Fixture, query: &str) -> Answer {
    f.create_container("index", definition("c", query), OfferHeaders::default())
}

fn on_index(f: &Fixture, call: DataCall) -> Answer {
    f.run(Operation::Data { container: ContainerPath::by_id("d", "index"), call })
}

/// The source's id and the key of each item in the index.
fn shown(f: &Fixture) -> Vec<Value> {
    let text = "SELECT VALUE CONCAT(c._id, ':', c.email) FROM c ORDER BY c._id";
    on_index(f, DataCall::Query(QueryRequest { merge_ranges: true, ..ask(text) })).rows()
}

fn status(f: &Fixture) -> Value {
    f.read_container("index").json()["materializedViewDefinition"]["status"].clone()
}

#[test]
fn an_item_has_the_picked_properties_at_its_top_level() {
    for (query, wanted) in [
        (PICKS, json!({ "_id": "1", "email": null, "first": "Ada" })),
        ("SELECT * FROM c", json!({ "_id": "1", "name": { "first": "Ada" }, "pk": "p" })),
    ] {
        let f = Fixture::new(json!({}));
        let source = f.create(json!({ "id": "1", "name": { "first": "Ada" } })).json();
        create_index(&f, query).ok();
        let mut item = on_index(&f, DataCall::Query(ask("SELECT * FROM c"))).rows().remove(0);
        assert_eq!(item["id"], source["_rid"]);
        item.as_object_mut().unwrap().retain(|name, _| name != "id" && wanted.get(name).is_some());
        assert_eq!(item, wanted);
    }
}

#[test]
fn writes_moves_deletes_and_expiry_reach_it() {
    let f = Fixture::new(json!({ "defaultTtl": -1 }));
    create_index(&f, PICKS).ok();
    f.create(json!({ "id": "1", "email": "a" })).ok();
    f.create(json!({ "id": "1", "pk": "q", "email": "a", "ttl": 10 })).ok();
    f.create(json!({ "id": "2", "email": "b" })).ok();
    assert_eq!(
        (shown(&f), status(&f)),
        (vec![json!("1:a"), json!("1:a"), json!("2:b")], json!("Active"))
    );
    f.account.split(&path(), None).unwrap();
    f.upsert(json!({ "id": "2", "email": "c" })).ok();
    assert_eq!(shown(&f), ["1:a", "1:a", "2:c"]);
    f.upsert(json!({ "id": "2", "email": "d" })).ok();
    f.delete("1").ok();
    assert_eq!(shown(&f), ["1:a", "2:d"]);
    f.advance(11);
    assert_eq!(shown(&f), ["2:d"]);
}

#[test]
fn it_shows_the_source_as_it_was_a_lag_ago() {
    let f =
        Fixture::featuring(json!({ "defaultTtl": -1 }), |it| it.secondary_index_lag_seconds = 5);
    f.create(json!({ "id": "1", "email": "a" })).ok();
    create_index(&f, PICKS).ok();
    f.advance(4);
    f.create(json!({ "id": "2", "email": "b", "ttl": 100 })).ok();
    assert_eq!((shown(&f).len(), status(&f)), (0, json!("InitialBuildAfterCreate")));
    f.advance(1);
    assert_eq!((shown(&f), status(&f)), (vec![json!("1:a")], json!("Active")));
    f.advance(3);
    assert_eq!(shown(&f), ["1:a"]);
    f.advance(1);
    assert_eq!(shown(&f), ["1:a", "2:b"]);
    // The purge takes the item 101 seconds after its write.
    f.advance(100);
    assert_eq!(shown(&f).len(), 2);
    f.advance(1);
    assert_eq!(shown(&f), ["1:a"]);
}

#[test]
fn one_long_advance_carries_an_expiry_through_the_lag() {
    let f =
        Fixture::featuring(json!({ "defaultTtl": 60 }), |it| it.secondary_index_lag_seconds = 5);
    create_index(&f, PICKS).ok();
    f.create(json!({ "id": "1", "email": "a" })).ok();
    f.advance(5);
    assert_eq!(shown(&f), ["1:a"]);
    f.advance(3600);
    assert!(shown(&f).is_empty());
}

#[test]
fn it_follows_a_restore() {
    let f = Fixture::new(json!({}));
    create_index(&f, PICKS).ok();
    f.create(json!({ "id": "1", "email": "a" })).ok();
    f.account.save_snapshot("one").unwrap();
    f.delete("1").ok();
    f.create(json!({ "id": "2", "email": "b" })).ok();
    assert_eq!(shown(&f), ["2:b"]);
    f.account.restore_snapshot("one").unwrap();
    assert_eq!(shown(&f), ["1:a"]);
}

#[test]
fn both_containers_pay() {
    let f = Fixture::new(json!({}));
    let item = json!({ "id": "1", "email": "a" });
    let charges =
        || [f.create(item.clone()), f.upsert(item.clone()), f.delete("1")].map(|it| it.charge());
    let before = charges();
    create_index(&f, PICKS).ok();
    let extra = charges().into_iter().zip(before).map(|(now, then)| ((now - then) * 100.0).round());
    assert_eq!(Vec::from_iter(extra), [0.0, 248.0, 248.0]);
    f.create(item).ok();
    let index = f.account.stats().containers.remove(1);
    assert_eq!((index.throughput, index.items), (Throughput::Autoscale(1000), 1));
    assert!(index.request_ru.as_ru() > 5.0);
}

#[test]
fn it_is_read_only_and_holds_its_source_in_place() {
    let f = Fixture::new(json!({}));
    create_index(&f, PICKS).ok();
    let write = ItemAction::Create { body: body(json!({ "id": "1", "email": "a" })) };
    on_index(&f, item_call(&json!("a"), write)).assert_refused(403, "read-only");
    let index = ContainerPath::by_id("d", "index");
    assert!(f.account.import_items(&index, &[r#"{"id":"1"}"#], false).is_err());
    f.delete_container().assert_refused(400, "colls/index");
    f.replace_container(json!({ "globalSecondaryIndexDefinition":
        { "sourceCollectionId": "index", "definition": PICKS } }))
        .assert_refused(400, "cannot be changed");
    let delete = MetadataAction::Delete { name: "index".into() };
    f.metadata(containers(), delete, OfferHeaders::default()).ok();
    f.delete_container().ok();
}

#[test]
fn only_a_plain_projection_of_an_ordinary_container_defines_one() {
    let f = Fixture::new(json!({}));
    for query in [
        "SELECT c.a AS b FROM c",
        "SELECT * FROM c WHERE c.a = 1",
        "SELECT UPPER(c.a) FROM c",
        "SELECT DISTINCT c.a FROM c",
        "SELECT TOP 1 c.a FROM c",
        "SELECT VALUE c.a FROM c",
        "SELECT t.a FROM c JOIN t IN c.tags",
        "SELECT c.a FROM c ORDER BY c.a",
        "SELECT COUNT(1) FROM c",
    ] {
        create_index(&f, query).assert_refused(400, "may only select");
    }
    create_index(&f, PICKS).ok();
    for source in ["absent", "index"] {
        f.create_container("second", definition(source, PICKS), OfferHeaders::default())
            .assert_refused(400, source);
    }
}
