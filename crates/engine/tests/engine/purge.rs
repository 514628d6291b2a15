use std::sync::atomic::Ordering;

use cosmolite_engine::{ContainerPath, ItemAction, OfferHeaders, Operation};
use serde_json::json;

use crate::fixture::*;

/// What deleting `{"id": ..., "pk": "p"}` costs.
const DELETE_RU: f64 = 5.9;

/// Leaves the clock at the second in which they all expire.
fn expire(f: &Fixture, count: usize) {
    (0..count)
        .for_each(|n| assert_eq!(f.create(json!({ "id": n.to_string() })).charge(), DELETE_RU));
    f.advance(60);
}

fn purged_by_next_second(f: &Fixture) -> u64 {
    let before = f.stats().expired_purged;
    f.advance(1);
    f.stats().expired_purged - before
}

fn worth(ru: f64) -> u64 {
    (ru / DELETE_RU) as u64
}

#[test]
fn provisioned_purge_gets_only_what_requests_leave() {
    let f = Fixture::new(json!({ "defaultTtl": 60 }));
    expire(&f, 1000);
    assert_eq!((f.stats().items, f.stats().expired_pending), (0, 1000));

    f.spend(400);
    assert_eq!(purged_by_next_second(&f), 0);
    assert_eq!(purged_by_next_second(&f), worth(400.0));
    f.spend(200);
    assert_eq!(purged_by_next_second(&f), worth(200.0));
    f.spend(4000);
    assert_eq!(purged_by_next_second(&f), 0);
    assert_eq!(purged_by_next_second(&f), worth(400.0), "with throttling off no debt carries over");

    f.advance(90 * 86_400);
    let stats = f.stats();
    assert_eq!((stats.expired_pending, stats.expired_purged), (0, 1000));
    assert_eq!((stats.expiry_ru.as_ru(), stats.billed_ru.as_ru()), (5900.0, 0.0));
}

#[test]
fn one_long_advance_equals_many_short_ones() {
    let [at_once, stepwise] = [(); 2].map(|()| Fixture::new(json!({ "defaultTtl": 60 })));
    expire(&at_once, 1000);
    expire(&stepwise, 1000);
    at_once.advance(7);
    (0..7).for_each(|_| stepwise.advance(1));
    assert_eq!(
        [at_once.stats().expired_purged, stepwise.stats().expired_purged],
        [7 * worth(400.0); 2]
    );
}

#[test]
fn seconds_before_an_item_expires_do_not_pay_for_it() {
    let f = Fixture::new(json!({ "defaultTtl": 60 }));
    (0..500).for_each(|n| drop(f.create(json!({ "id": n.to_string() }))));
    f.advance(62);
    assert_eq!(f.stats().expired_purged, 2 * worth(400.0));
}

#[test]
fn the_oldest_expiry_goes_first() {
    let f = Fixture::new(json!({ "defaultTtl": 20 }));
    for item in [
        json!({ "id": "third", "ttl": 30 }),
        json!({ "id": "second" }),
        json!({ "id": "first", "ttl": 10 }),
    ] {
        f.create(item).ok();
    }
    f.account.update_settings(|settings| settings.purge_delay_seconds = 1000);
    f.advance(40);
    f.account.update_settings(|settings| settings.purge_delay_seconds = 0);
    f.spend(388);
    assert_eq!(purged_by_next_second(&f), 1);
    f.spend(394);
    assert_eq!(purged_by_next_second(&f), 1);
    f.replace_container(json!({})).ok();
    assert_eq!(f.ids(), ["third"]);
}

#[test]
fn the_purge_waits_out_its_delay() {
    let f = Fixture::new(json!({ "defaultTtl": 60 }));
    f.account.update_settings(|settings| settings.purge_delay_seconds = 30);
    expire(&f, 1);
    f.advance(30);
    assert_eq!(f.stats().expired_pending, 1);
    assert_eq!(purged_by_next_second(&f), 1);
}

#[test]
fn an_item_dearer_than_a_second_is_paid_for_over_several() {
    let f = Fixture::new(json!({ "defaultTtl": 60 }));
    let charge = f.create(json!({ "id": "big", "numbers": vec![1; 3000] })).charge();
    assert!((800.0..1200.0).contains(&charge), "{charge}");
    f.advance(60);
    assert_eq!([(); 3].map(|()| purged_by_next_second(&f)), [0, 0, 1]);
    assert_eq!(f.stats().expiry_ru.as_ru(), charge);
}

#[test]
fn debt_keeps_the_purge_waiting_while_throttling_is_on() {
    let f = Fixture::new(json!({ "defaultTtl": 60 }));
    expire(&f, 200);
    f.account.update_settings(|settings| settings.throttle = true);
    let charge = f.create(json!({ "id": "big", "numbers": vec![1; 2500] })).charge();
    assert_eq!(
        [(); 4].map(|()| purged_by_next_second(&f)),
        [0, 0, worth(1200.0 - charge), worth(400.0)]
    );
}

#[test]
fn each_physical_partition_has_its_own_leftovers() {
    let f = Fixture::configured(|_| {}).with_container(json!({ "defaultTtl": 60 }), manual(400));
    f.account.split(&path(), None).unwrap();
    expire(&f, 200);
    assert_eq!(purged_by_next_second(&f), worth(200.0), "one key lies in one of the two");
}

#[test]
fn autoscale_purges_with_what_is_left_of_the_maximum_and_bills_nothing_for_it() {
    let f =
        Fixture::configured(|_| {}).with_container(json!({ "defaultTtl": 60 }), autoscale(4000));
    for n in 0..1500 {
        f.create(json!({ "id": n.to_string() })).ok();
    }
    f.account.update_settings(|settings| settings.purge_delay_seconds = 3540);
    f.advance(3600);
    let first_hour = f.stats().estimated_bill.autoscale;
    assert_eq!(purged_by_next_second(&f), worth(4000.0));
    f.spend(300);
    assert_eq!(purged_by_next_second(&f), worth(3700.0));
    let second_hour = f.stats().estimated_bill.autoscale - first_hour;
    assert!((second_hour - 4.0 * 0.012).abs() < 1e-9, "it stays at a tenth of the maximum");
}

#[test]
fn containers_of_a_database_share_its_leftovers() {
    let f = Fixture::empty(|_| {});
    f.create_database("d", manual(400)).ok();
    let f = f.with_container(json!({ "defaultTtl": 60 }), OfferHeaders::default());
    f.create_container("busy", json!({}), OfferHeaders::default()).ok();
    expire(&f, 200);
    for _ in 0..300 {
        let call = item_call(&json!("p"), ItemAction::Read { name: "none".into() });
        f.run(Operation::Data { container: ContainerPath::by_id("d", "busy"), call });
    }
    assert_eq!(purged_by_next_second(&f), worth(100.0));
}

#[test]
fn serverless_purge_is_billed_as_the_deletes_would_be() {
    let [purged, deleted] = [(); 2].map(|()| Fixture::serverless(json!({ "defaultTtl": 60 })));
    for n in 0..300 {
        let item =
            json!({ "id": n.to_string(), "tags": vec!["t"; n % 7], "text": "x".repeat(n * 20) });
        purged.create(item.clone()).ok();
        deleted.create(item).ok();
    }
    let before = purged.stats().billed_ru;
    (0..300).for_each(|n| assert_eq!(deleted.delete(&n.to_string()).status(), 204));
    purged.advance(61);
    assert_eq!(purged.stats().billed_ru, deleted.stats().billed_ru);
    assert_eq!(purged.stats().billed_ru, before + purged.stats().expiry_ru);
}

#[test]
fn serverless_purge_ignores_requests_but_keeps_to_the_limit() {
    let f = Fixture::serverless(json!({ "defaultTtl": 60 }));
    expire(&f, 1000);
    f.spend(5000);
    assert_eq!(purged_by_next_second(&f), worth(5000.0));
}

#[test]
fn a_running_clock_purges_as_each_second_ends_and_a_frozen_one_never() {
    let f = Fixture::new(json!({ "defaultTtl": 1 }));
    f.create(json!({ "id": "a" })).ok();
    let pass = |millis| {
        f.real_time.0.fetch_add(millis, Ordering::Relaxed);
        f.account.purge();
        (f.stats().items, f.stats().expired_pending)
    };
    assert_eq!(pass(60_000), (1, 0));
    f.account.set_frozen(false);
    assert_eq!([pass(999), pass(1), pass(999), pass(1)], [(1, 0), (0, 1), (0, 1), (0, 0)]);
}
