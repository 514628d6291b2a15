//! What the service does in the background, when that is to take time.

use cosmolite_engine::*;
use serde_json::{Value, json};

use crate::fixture::*;
use crate::queries::{all_rows, ask};

const SORTED: &str = "SELECT * FROM c ORDER BY c.a, c.b";

fn merged(text: &str) -> QueryRequest {
    QueryRequest { merge_ranges: true, ..ask(text) }
}

fn slow() -> Fixture {
    Fixture::featuring(json!({}), |features| features.slow_operations = true)
}

fn with_composite() -> Value {
    json!({ "indexingPolicy": { "compositeIndexes": [[{ "path": "/a" }, { "path": "/b" }]] } })
}

fn indexing(f: &Fixture) -> (Option<u8>, u16) {
    (
        f.read_container("c").0.receipt.index_progress,
        f.data(DataCall::Query(merged(SORTED))).status(),
    )
}

fn raise(f: &Fixture, ru: u32) -> Answer {
    f.first_offer(Some(json!({ "content": { "offerThroughput": ru } })))
}

fn offer(f: &Fixture) -> (Value, bool, usize) {
    let read = f.first_offer(None);
    let pending = read.0.receipt.offer_replace_pending;
    (read.json()["content"]["offerThroughput"].clone(), pending, f.key_ranges().len())
}

#[test]
fn by_default_all_is_done_before_the_reply() {
    let f = Fixture::new(json!({}));
    f.replace_container(with_composite()).ok();
    raise(&f, 20_000).ok();
    assert_eq!((indexing(&f), offer(&f)), ((Some(100), 200), (json!(20_000), false, 2)));
}

#[test]
fn queries_follow_the_old_policy_until_the_new_one_is_done() {
    let f = slow();
    let shown = f.replace_container(with_composite()).json();
    assert!(shown["indexingPolicy"]["compositeIndexes"].is_array());
    assert_eq!(indexing(&f), (Some(0), 400));
    f.advance(30);
    let mut with_ttl = with_composite();
    with_ttl["defaultTtl"] = 60.into();
    f.replace_container(with_ttl).ok();
    assert_eq!(indexing(&f), (Some(50), 400));
    f.account.save_snapshot("half").unwrap();
    f.advance(30);
    assert_eq!(indexing(&f), (Some(100), 200));
    f.account.restore_snapshot("half").unwrap();
    assert_eq!(indexing(&f), (Some(50), 400));
}

#[test]
fn a_second_change_of_policy_starts_the_time_again() {
    let f = slow();
    f.replace_container(with_composite()).ok();
    f.advance(45);
    f.replace_container(json!({})).ok();
    assert_eq!(indexing(&f), (Some(0), 400), "the composite index was never finished");
    f.delete_container().ok();
    f.advance(60);
}

#[test]
fn only_a_rise_that_needs_splits_is_pending_and_it_locks_the_offer() {
    let f = slow();
    assert!(!raise(&f, 10_000).0.receipt.offer_replace_pending);
    assert!(raise(&f, 30_000).0.receipt.offer_replace_pending);
    assert!(raise(&f, 400).error().is(Status::Locked, 3205));
    f.advance(4 * 3600 - 1);
    assert_eq!(offer(&f), (json!(10_000), true, 1));
    f.advance(1);
    assert_eq!(offer(&f), (json!(30_000), false, 3));
}

#[test]
fn one_long_advance_bills_the_rise_from_when_it_was_done() {
    let f = slow();
    raise(&f, 20_000).ok();
    f.advance(6 * 3600);
    let hundreds = (f.stats().estimated_bill.manual / 0.008).round();
    assert_eq!(hundreds, 4.0 * 4.0 + 2.0 * 200.0);
}

#[test]
fn a_delete_by_key_hides_at_once_and_removes_with_a_tenth_of_the_throughput() {
    let f = slow();
    (0..30).for_each(|n| drop(f.create(json!({ "id": n.to_string(), "n": n }))));
    f.create(json!({ "id": "other", "pk": "q" })).ok();
    f.advance(1);
    f.data(DataCall::DeleteByKey { key: Some(key(&json!("p"))) }).ok();
    let count = || all_rows(&f, merged("SELECT VALUE COUNT(1) FROM c"), 10)[0].clone();
    assert_eq!((f.read("1").status(), f.ids(), count()), (404, vec!["other".into()], json!(31)));

    assert_eq!(f.create(json!({ "id": "29" })).status(), 201);
    f.advance(1);
    assert_eq!((count(), f.stats().items), (json!(24), 24));
    f.advance(60);
    assert_eq!((count(), f.ids()), (json!(2), vec!["other".into(), "29".into()]));
    assert_eq!(f.stats().expired_purged, 0);
}
