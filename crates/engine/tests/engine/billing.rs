use cosmolite_engine::{Consistency, OfferHeaders};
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
