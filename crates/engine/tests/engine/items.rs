use cosmolite_engine::*;
use cosmolite_model::{PartitionKey, Rid};
use serde_json::{Value, json};

use crate::fixture::*;

#[test]
fn system_properties_come_last_and_overwrite_those_sent() {
    let item = Fixture::new(json!({})).create(json!({ "_etag": "x", "id": "a", "_ts": 1 })).json();
    let names: Vec<_> = item.as_object().unwrap().keys().collect();
    assert_eq!(names, ["id", "pk", "_rid", "_self", "_etag", "_attachments", "_ts"]);
    assert_eq!(item["_ts"], START);
    assert!(item["_etag"].as_str().unwrap().ends_with(&format!("-{START:08x}0000\"")));
}

#[test]
fn bad_items_are_refused_and_change_nothing() {
    let f = Fixture::new(json!({}));
    let create = |text: String| f.item(&json!("p"), ItemAction::Create { body: text.into() });
    let item = |item: Value| keyed(item).to_string();
    for (text, status, words) in [
        ("{".into(), 400, "The request payload is invalid"),
        ("[]".into(), 400, "One of the specified inputs is invalid"),
        (item(json!({})), 400, "'id; ' - are missing"),
        (item(json!({ "id": 5 })), 400, "The input name '5' is invalid"),
        (item(json!({ "id": "" })), 400, "The input name '' is invalid"),
        (item(json!({ "id": "x".repeat(1024) })), 400, "The input name is invalid"),
        (
            item(json!({ "id": "a", "pk": "other" })),
            400,
            "doesn't match the one specified in the header",
        ),
        (item(json!({ "id": "a", "text": "x".repeat(2 << 20) })), 413, "too large"),
        (format!("{{\"id\":\"a\",\"pk\":\"p\",\"deep\":{}", "[".repeat(100_000)), 400, "nesting"),
    ] {
        create(text).assert_refused(status, words);
    }
    assert_eq!((f.ids().len(), f.read("a").lsn()), (0, 1));
}

#[test]
fn an_id_is_unique_within_its_logical_partition() {
    let f = Fixture::new(json!({}));
    for pk in [json!("1"), json!(1), json!(null), json!(true), json!({})] {
        assert_eq!(f.create(json!({ "id": "a", "pk": pk })).status(), 201, "{pk}");
    }
    assert_eq!(f.create(json!({ "id": "a", "pk": 1.0 })).status(), 409);
}

#[test]
fn a_replace_may_rename_and_keeps_the_rid() {
    let f = Fixture::new(json!({}));
    let rid = f.create(json!({ "id": "a" })).json()["_rid"].clone();
    f.create(json!({ "id": "taken" })).ok();
    assert_eq!(f.replace("a", json!({ "id": "taken" })).status(), 409);
    assert_eq!(f.replace("a", json!({ "id": "b" })).json()["_rid"], rid);
    assert_eq!(f.read("a").status(), 404);
    let by_rid = ItemAction::Read { name: Name::Rid(Rid::parse(rid.as_str().unwrap()).unwrap()) };
    assert_eq!(f.item(&json!("p"), by_rid.clone()).json()["id"], "b");
    assert_eq!(f.item(&json!("another key"), by_rid).status(), 404);
}

#[test]
fn conditions_compare_etags() {
    let f = Fixture::new(json!({}));
    let etag = f.create(json!({ "id": "a" })).json()["_etag"].as_str().unwrap().to_owned();
    let send = |action, if_match: Option<&str>, if_none_match: Option<&str>| {
        let conditions = Conditions {
            if_match: if_match.map(Into::into),
            if_none_match: if_none_match.map(Into::into),
        };
        f.item(&json!("p"), ItemOperation { action, conditions }).status()
    };
    let upsert = |id: &str| ItemAction::Upsert { body: body(keyed(json!({ "id": id }))) };
    assert_eq!(send(ItemAction::Read { name: "a".into() }, None, Some(&etag)), 304);
    assert_eq!(send(upsert("a"), Some(&etag), None), 200);
    assert_eq!(send(upsert("a"), Some(&etag), None), 412);
    assert_eq!(send(upsert("new"), Some(&etag), None), 201);
    assert_eq!(send(ItemAction::Delete { name: "none".into() }, Some(&etag), None), 404);
    assert_eq!(send(ItemAction::Delete { name: "a".into() }, Some("*"), None), 204);
}

#[test]
fn unique_keys_hold_within_a_key_and_count_absence_as_null() {
    let f =
        Fixture::new(json!({ "uniqueKeyPolicy": { "uniqueKeys": [{ "paths": ["/a", "/b/c"] }] } }));
    f.create(json!({ "id": "1", "a": 1 })).ok();
    assert_eq!(f.create(json!({ "id": "2", "a": 1.0, "b": { "c": null } })).status(), 409);
    f.create(json!({ "id": "2", "a": 1, "pk": "other" })).ok();
    f.upsert(json!({ "id": "1", "a": 1, "more": true })).ok();
    f.upsert(json!({ "id": "1", "a": 2 })).ok();
    f.create(json!({ "id": "2", "a": 1 })).ok();
}

#[test]
fn only_a_read_must_have_caught_up_with_its_session() {
    let f = Fixture::new(json!({}));
    let lsn = f.create(json!({ "id": "a" })).lsn();
    f.account.split(&path(), None).unwrap();
    let send = |action, token: String| {
        let context = Context { session_token: Some(token), ..Context::default() };
        f.run_in(
            Operation::Data { container: path(), call: item_call(&json!("p"), action) },
            context,
        )
    };
    let read = || ItemAction::Read { name: "a".into() };
    send(read(), format!("0:-1#{lsn},77:-1#999")).ok();
    assert_eq!(send(read(), format!("0:-1#{}", lsn + 1)).error().substatus, Some(1002));
    assert_eq!(send(read(), "nonsense".into()).status(), 400);
    assert_eq!(send(ItemAction::Delete { name: "a".into() }, "0:-1#999".into()).lsn(), lsn + 1);
}

#[test]
fn a_prefix_scopes_a_feed_but_names_no_item() {
    let levels =
        json!({ "partitionKey": { "paths": ["/t", "/u"], "kind": "MultiHash", "version": 2 } });
    let f = Fixture::configured(|_| {}).with_container(levels, manual(30_000));
    let send = |key: &str, action: ItemAction| {
        let key = Some(PartitionKey::parse(key).unwrap());
        f.data(DataCall::Item { key, operation: action.into(), triggers: Triggers::default() })
    };
    // Enough under one prefix to be scanned for, and few enough under the other to be sorted.
    for n in 0..1100 {
        let tenant = u8::from(n % 100 == 0);
        send(
            &format!("[{tenant},{n}]"),
            ItemAction::Create { body: body(json!({ "id": n.to_string(), "t": tenant, "u": n })) },
        )
        .ok();
    }
    for tenant in [0, 1] {
        let expected: Vec<_> =
            (0..1100).filter(|n| u8::from(n % 100 == 0) == tenant).map(|n| n.to_string()).collect();
        assert_eq!(f.ids_in(&Scope::of_key(key(&json!(tenant))), 7), expected);
    }
    assert_eq!(send("[0]", ItemAction::Read { name: "1".into() }).error().substatus, Some(1001));
}

#[test]
fn a_feed_goes_on_in_the_halves_of_a_split_range() {
    let f = Fixture::new(json!({}));
    (0..40).for_each(|n| drop(f.create(json!({ "id": format!("{n:02}"), "pk": n }))));
    let page = |scope, continuation| {
        f.data(DataCall::ReadFeed {
            scope,
            paging: Paging { size: PageSize::of(25), continuation },
        })
    };
    let first = page(range(0), None);
    let token = first.page().continuation.clone();
    f.account.split(&path(), None).unwrap();
    assert_eq!(page(range(0), token.clone()).error().substatus, Some(1002));
    let mut seen =
        [first.ids(), page(range(1), token.clone()).ids(), page(range(2), token).ids()].concat();
    seen.sort();
    assert_eq!(seen, f.ids());
    assert_eq!(page(range(1), Some("nonsense".into())).status(), 400);
}

#[test]
fn delete_by_key_takes_that_key_alone() {
    let f = Fixture::new(json!({}));
    for (id, pk) in [("a", "p"), ("b", "p"), ("c", "q")] {
        f.create(json!({ "id": id, "pk": pk })).ok();
    }
    assert_eq!(f.data(DataCall::DeleteByKey { key: Some(key(&json!("p"))) }).charge(), 11.8);
    assert_eq!(f.ids(), ["c"]);
}

#[test]
fn a_replace_of_a_missing_item_is_404_whatever_its_body() {
    let f = Fixture::new(json!({}));
    assert_eq!(f.replace("a", json!({ "id": "b", "pk": "elsewhere" })).status(), 404);
    assert_eq!(
        f.item(&json!("p"), ItemAction::Replace { name: "a".into(), body: "".into() }).status(),
        404
    );
}
