use cosmolite_engine::ChangeFeedMode::{AllVersionsAndDeletes, LatestVersion};
use cosmolite_engine::*;
use serde_json::{Value, json};

use crate::batch::create;
use crate::fixture::*;

#[test]
fn the_latest_version_of_each_item_comes_once() {
    let f = Fixture::new(json!({}));
    for id in ["a", "b", "c"] {
        f.create(json!({ "id": id })).ok();
    }
    let lsn = f.upsert(json!({ "id": "a", "_lsn": 1 })).lsn();
    f.delete("b").ok();
    let page = f.changes(LatestVersion, Scope::default(), None, 10);
    assert_eq!(
        (page.ids(), &page.rows()[1]["_lsn"]),
        (vec!["c".to_owned(), "a".to_owned()], &json!(lsn))
    );
    assert_eq!(page.page().rows.matches("_lsn").count(), 2);
    for position in [page.position().as_str(), "*", "\"999\""] {
        let idle = f.changes(LatestVersion, Scope::default(), Some(position), 10);
        assert_eq!((idle.status(), idle.charge()), (304, 1.0));
        assert_eq!(
            idle.position(),
            if position == "*" { page.position() } else { position.to_owned() }
        );
    }
    assert_eq!(f.changes(LatestVersion, Scope::default(), Some("\"x\""), 10).status(), 400);
}

#[test]
fn a_transaction_never_straddles_a_page() {
    let f = Fixture::new(json!({}));
    f.batch(BatchMode::Atomic, ["a", "b", "c"].map(|id| create(json!({ "id": id }))).to_vec()).ok();
    f.create(json!({ "id": "d" })).ok();
    let first = f.changes(LatestVersion, Scope::default(), None, 2);
    assert_eq!(first.ids(), ["a", "b", "c"]);
    assert_eq!(f.changes(LatestVersion, Scope::default(), Some(&first.position()), 2).ids(), ["d"]);
}

#[test]
fn a_negative_position_is_the_beginning() {
    let f = Fixture::new(json!({}));
    f.create(json!({ "id": "a" })).ok();
    assert_eq!(f.changes(LatestVersion, Scope::default(), Some("\"-4\""), 10).ids(), ["a"]);
}

#[test]
fn no_page_passes_4_mb_by_more_than_a_row() {
    let f = Fixture::new(json!({ "changeFeedPolicy": { "retentionDuration": 10 } }));
    let mut position = f.changes(LatestVersion, Scope::default(), Some("*"), 1).position();
    for id in 0..12 {
        f.create(json!({ "id": id.to_string(), "text": "x".repeat(900_000) })).ok();
    }
    let touch = |id: u8| ItemAction::Patch {
        name: id.to_string().as_str().into(),
        body: body(json!([{ "op": "set", "path": "/n", "value": 1 }])),
    };
    let entry = |id| BatchEntry { key: None, operation: touch(id).into(), minimal: true };
    let (scope, entries) = (Scope::of_key(key(&json!("p"))), (0..12).map(entry).collect());
    f.data(DataCall::Batch(Batch { mode: BatchMode::Atomic, scope, entries })).ok();
    f.data(DataCall::DeleteByKey { key: Some(key(&json!("p"))) }).ok();
    let mut rows = 0;
    while let answer =
        f.changes(ChangeFeedMode::AllVersionsAndDeletes, Scope::default(), Some(&position), 100)
        && answer.status() == 200
    {
        assert!(answer.page().rows.len() < (4 << 20) + 910_000);
        (rows, position) = (rows + answer.page().count, answer.position());
    }
    assert_eq!(rows, 36);
}

#[test]
fn a_feed_can_start_at_a_time_and_keep_to_a_key() {
    let f = Fixture::new(json!({}));
    f.create(json!({ "id": "early" })).ok();
    f.advance(5);
    f.create(json!({ "id": "in that very second" })).ok();
    f.advance(1);
    f.create(json!({ "id": "late" })).ok();
    f.create(json!({ "id": "elsewhere", "pk": "q" })).ok();
    let (scope, modified_since) = (Scope::of_key(key(&json!("p"))), Some(i64::from(START) + 5));
    assert_eq!(
        f.data(DataCall::ChangeFeed(ChangeFeedRequest {
            scope,
            modified_since,
            ..Default::default()
        }))
        .ids(),
        ["late"]
    );
}

#[test]
fn a_position_overrides_a_start_time() {
    let f = Fixture::new(json!({}));
    f.create(json!({ "id": "a" })).ok();
    let read = |position: Option<&str>| {
        f.data(DataCall::ChangeFeed(ChangeFeedRequest {
            scope: Scope::of_key(key(&json!("p"))),
            if_none_match: position.map(Into::into),
            modified_since: Some(i64::from(START) + 5),
            ..Default::default()
        }))
    };
    assert_eq!(read(None).status(), 304);
    assert_eq!(read(Some("\"0\"")).ids(), ["a"]);
}

#[test]
fn all_versions_show_deletes_and_purges_until_their_retention_ends() {
    let f =
        Fixture::new(json!({ "defaultTtl": 10, "changeFeedPolicy": { "retentionDuration": 5 } }));
    let since = |position: Option<&str>| {
        f.changes(AllVersionsAndDeletes, Scope::of_key(key(&json!("p"))), position, 10)
    };
    since(None).assert_refused(400, "must have valid If-None-Match");
    let start = since(Some("*")).position();
    f.create(json!({ "id": "a" })).ok();
    f.upsert(json!({ "id": "a" })).ok();
    f.delete("a").ok();
    f.create(json!({ "id": "b" })).ok();
    f.advance(10);
    assert_eq!(since(Some(&start)).rows().len(), 4, "expiry alone leaves no trace");
    f.advance(1);
    f.account.split(&path(), None).unwrap();

    let rows = since(Some(&start)).rows();
    let kinds: Value = rows.iter().map(|row| row["metadata"]["operationType"].clone()).collect();
    assert_eq!(kinds, json!(["create", "replace", "delete", "create", "delete"]));
    assert_eq!((&rows[2]["current"], &rows[2]["previous"]["id"]), (&json!({}), &json!("a")));
    let purge = json!({ "operationType": "delete", "lsn": 6, "crts": START + 11, "previousImageLSN": 5,
                        "timeToLiveExpired": true, "id": "b", "partitionKey": { "pk": "p" } });
    assert_eq!(rows[4], json!({ "current": {}, "metadata": purge }));

    f.advance(295);
    since(Some(&start)).assert_refused(400, "retention");
    assert_eq!(since(Some("\"5\"")).rows().len(), 1);
}

#[test]
fn history_is_kept_only_when_asked_for() {
    for continuous_backup in [false, true] {
        let f = Fixture::configured(|config| config.continuous_backup = continuous_backup);
        let f = f.with_container(json!({}), OfferHeaders::default());
        let status = f.changes(AllVersionsAndDeletes, Scope::default(), Some("*"), 10).status();
        assert_eq!(status, if continuous_backup { 304 } else { 400 });
    }
}

#[test]
fn the_latest_version_can_come_beside_its_metadata() {
    let f = Fixture::new(json!({}));
    let lsn = f.create(json!({ "id": "a" })).lsn();
    let feed =
        Operation::Data { container: path(), call: DataCall::ChangeFeed(Default::default()) };
    let rows = f.run_in(feed, Context { reads_feed_metadata: true, ..Context::default() }).rows();
    assert_eq!(rows[0]["current"]["id"], "a");
    assert_eq!(rows[0]["metadata"], json!({ "lsn": lsn, "crts": START }));
}
