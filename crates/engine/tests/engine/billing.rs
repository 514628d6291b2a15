use cosmolite_engine::{Consistency, OfferHeaders, WouldThrottle};
use serde_json::json;

use crate::fixture::*;

#[track_caller]
fn assert_close(actual: f64, expected: f64) {
    assert!((actual - expected).abs() < 1e-9, "{actual} is not {expected}");
}

/// The figures are those observed on the service.
#[test]
fn item_operations_cost_what_the_service_charges() {
    let f = Fixture::new(json!({}));
    assert_eq!(f.create(json!({ "id": "a" })).charge(), 5.9);
    assert_eq!(f.read("a").charge(), 1.0);
    assert_eq!(f.create(json!({ "id": "a" })).charge(), 1.24);
    assert_eq!(f.create(json!({ "id": "b", "n": 1, "m": 1 })).charge(), 6.67);
    assert_eq!(f.upsert(json!({ "id": "b", "m": 1, "n": 1 })).charge(), 10.29);
    assert_eq!(f.upsert(json!({ "id": "b", "m": 1, "n": 2 })).charge(), 10.67);
    assert_eq!(f.delete("b").charge(), 6.67);
    f.create(json!({ "id": "large", "text": "x".repeat(100_000) })).ok();
    assert_eq!(f.read("large").charge(), 10.0);
}

#[test]
fn charges_follow_the_indexing_policy() {
    let item =
        json!({ "id": "a", "n": 1, "tags": ["x", "y"], "nested": { "kept": 1, "other": 2 } });
    let only = |paths: &[&str]| {
        let included: Vec<_> = paths.iter().map(|path| json!({ "path": path })).collect();
        json!({ "includedPaths": included, "excludedPaths": [{ "path": "/*" }] })
    };
    for (policy, terms) in [
        (json!({ "indexingMode": "none" }), 0.0),
        (only(&[]), 3.0),
        (only(&["/n/?", "/nested/kept/?"]), 7.0),
        (only(&["/tags/*"]), 8.0),
        (only(&["/tags/[]/?"]), 7.0),
        (json!({}), 17.0),
    ] {
        let charge =
            Fixture::new(json!({ "indexingPolicy": policy })).create(item.clone()).charge();
        assert_eq!(charge, ((104.0 + 4.0 * terms) / 0.21_f64).round() / 100.0, "{policy}");
    }
}

#[test]
fn strong_reads_cost_double() {
    let f = Fixture::configured(|config| config.consistency = Consistency::Strong);
    let f = f.with_container(json!({}), OfferHeaders::default());
    assert_eq!((f.create(json!({ "id": "a" })).charge(), f.read("a").charge()), (5.9, 2.0));
}

#[test]
fn the_same_traffic_is_priced_three_ways() {
    let f = Fixture::configured(|_| {}).with_container(json!({}), manual(2000));
    f.spend(1500);
    f.advance(2 * 3600 + 1);
    let bill = f.account.stats().estimated_bill;
    assert_close(bill.manual, 3.0 * 20.0 * 0.008);
    assert_close(bill.autoscale, (15.0 + 2.0 + 2.0) * 0.012);
    assert_close(bill.serverless, 1500.0 / 1e6 * 0.25);
}

#[test]
fn thirty_days_are_720_hours_whenever_they_start() {
    for minutes_past in [0, 20] {
        let f = Fixture::configured(|_| {});
        f.advance(minutes_past * 60);
        let f = f.with_container(json!({}), manual(400));
        f.advance(30 * 24 * 3600);
        assert_close(f.stats().estimated_bill.manual, 720.0 * 4.0 * 0.008);
    }
}

#[test]
fn the_bill_keeps_what_a_deleted_container_cost_until_a_reset() {
    for f in [Fixture::new(json!({})), Fixture::serverless(json!({}))] {
        f.spend(500);
        f.advance(7200);
        let before = f.account.stats().estimated_bill;
        f.delete_container().ok();
        f.advance(7200);
        assert_eq!((f.account.stats().estimated_bill, before.serverless > 0.0), (before, true));
        f.account.reset().unwrap();
        assert_close(f.account.stats().estimated_bill.manual, 0.0);
    }
}

#[test]
fn serverless_traffic_is_priced_at_the_capacity_that_it_needed() {
    let f = Fixture::serverless(json!({}));
    f.spend(650);
    assert_close(f.stats().estimated_bill.manual, 7.0 * 0.008);
    assert_eq!(f.stats().billed_ru.as_ru(), 650.0);
}

#[test]
fn stats_tell_what_was_refused_from_what_was_over_the_budget() {
    let f = Fixture::new(json!({}));
    f.spend(410);
    let verdicts = |f: &Fixture| {
        let WouldThrottle { manual, autoscale, serverless } = f.stats().would_throttle;
        [manual, autoscale, serverless]
    };
    assert_eq!((f.stats().throttled, f.stats().refused), (10, 0));
    assert_eq!(verdicts(&f), [true, false, false]);
    for (ru, expected) in
        [(1000, [true, false, false]), (1001, [true, true, false]), (5001, [true; 3])]
    {
        f.advance(1);
        f.spend(ru);
        assert_eq!((verdicts(&f), f.stats().peak_ru_per_second.as_ru()), (expected, ru as f64));
    }
    f.account.update_settings(|settings| settings.throttle = true);
    assert_eq!((f.read("a").status(), f.stats().refused), (429, 1));
}

#[test]
fn a_backlog_that_comes_and_goes_within_one_advance_leaves_its_peak() {
    let f = Fixture::new(json!({ "defaultTtl": 60 }));
    (0..200).for_each(|id| drop(f.create(json!({ "id": id.to_string() }))));
    f.advance(86_400);
    assert_eq!((f.stats().expired_pending, f.stats().peak_backlog), (0, 200 - 67));
}

#[test]
fn traffic_is_counted_by_what_each_operation_did() {
    let f = Fixture::new(json!({}));
    for id in ["a", "a", "b"] {
        f.upsert(json!({ "id": id })).ok();
    }
    assert_eq!(f.create(json!({ "id": "a" })).status(), 409);
    f.advance(3600);
    f.read("a").ok();
    f.delete("b").ok();
    let traffic = f.stats().traffic;
    let counts = json!({ "creates": 2, "reads": 1, "updates": 1, "deletes": 1, "queries": 0 });
    assert_eq!(json!(traffic.operations), counts);
    assert_eq!((traffic.seconds, traffic.by_hour, traffic.hot_key_share), (3601, vec![3, 2], 1.0));
}
