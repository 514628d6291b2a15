//! Buckets, priorities, burst capacity and dynamic autoscale.

use cosmolite_engine::*;
use serde_json::{Value, json};

use crate::fixture::*;

fn throttled(settings: Value, choose: impl FnOnce(&mut Features)) -> Fixture {
    let f = Fixture::featuring(settings, choose);
    f.account.update_settings(|settings| settings.throttle = true);
    f
}

/// How many reads of 1 RU are admitted in a row, and the refusal of the next.
fn admitted(f: &Fixture, context: &Context) -> (usize, Error) {
    let read = || {
        let call = item_call(&json!("p"), ItemAction::Read { name: "absent".into() });
        f.run_in(Operation::Data { container: path(), call }, context.clone())
    };
    let mut answers = std::iter::repeat_with(read).take(10_000).enumerate();
    let (count, refused) = answers.find(|(_, answer)| answer.status() == 429).unwrap();
    (count, refused.error().clone())
}

fn in_bucket(id: u8) -> Context {
    Context { throughput_bucket: Some(id), ..Context::default() }
}

fn at(priority: Priority) -> Context {
    Context { priority: Some(priority), ..Context::default() }
}

fn set_buckets(f: &Fixture, buckets: Value) -> Answer {
    f.first_offer(Some(
        json!({ "content": { "offerThroughput": 400, "throughputBuckets": buckets } }),
    ))
}

#[test]
fn a_bucket_caps_its_requests_and_reserves_nothing() {
    let f = throttled(json!({}), |_| {});
    set_buckets(&f, json!([{ "id": 1, "maxThroughputPercentage": 10 }])).ok();
    let (count, refusal) = admitted(&f, &in_bucket(1));
    assert_eq!((count, refusal.substatus, refusal.retry_after_ms), (40, Some(3212), Some(1000)));
    let (count, refusal) = admitted(&f, &in_bucket(2));
    assert_eq!((count, refusal.substatus), (360, Some(3200)));
    f.advance(1);
    assert_eq!(admitted(&f, &Context::default()).0, 400);
    assert_eq!(admitted(&f, &in_bucket(1)).1.substatus, Some(3200));
}

#[test]
fn the_default_bucket_takes_requests_that_name_none_and_outlasts_a_replace() {
    let f = throttled(json!({}), |_| {});
    set_buckets(&f, json!([{ "id": 5, "maxThroughputPercentage": 25, "isDefaultBucket": true }]))
        .ok();
    f.first_offer(Some(json!({ "content": { "offerThroughput": 800 } }))).ok();
    assert_eq!(admitted(&f, &Context::default()).0, 200);
    assert!(set_buckets(&f, json!([])).json()["content"]["throughputBuckets"].is_null());
}

#[test]
fn senseless_buckets_are_refused() {
    let f = Fixture::new(json!({}));
    let bucket = |id, percent| json!({ "id": id, "maxThroughputPercentage": percent });
    for buckets in [
        json!([bucket(0, 10)]),
        json!([bucket(6, 10)]),
        json!([bucket(1, 0)]),
        json!([bucket(1, 101)]),
        json!([bucket(1, 10), bucket(1, 20)]),
        bucket(1, 10),
    ] {
        set_buckets(&f, buckets).assert_refused(400, "throughputBuckets");
    }
    let shared = Fixture::empty(|_| {});
    shared.create_database("d", manual(400)).ok();
    set_buckets(&shared, json!([bucket(1, 10)])).assert_refused(400, "of its own");
}

#[test]
fn low_priority_gets_what_high_leaves_and_never_holds_it_up() {
    let f = throttled(json!({}), |features| features.priority_execution = true);
    assert_eq!(admitted(&f, &at(Priority::Low)).0, 400);
    assert_eq!(admitted(&f, &Context::default()).0, 400);
    f.advance(1);
    assert_eq!(admitted(&f, &at(Priority::Low)).0, 0, "the second before was overdrawn");
    f.spend(100);
    f.advance(1);
    assert_eq!(admitted(&f, &at(Priority::Low)).0, 300);
}

#[test]
fn priorities_count_only_if_the_account_has_them_and_may_be_low_by_default() {
    let f = throttled(json!({}), |_| {});
    assert_eq!([Priority::Low, Priority::High].map(|it| admitted(&f, &at(it)).0), [400, 0]);
    let f = throttled(json!({}), |features| {
        (features.priority_execution, features.default_priority) = (true, Priority::Low);
    });
    let contexts = [at(Priority::Low), Context::default(), at(Priority::High)];
    assert_eq!(contexts.map(|it| admitted(&f, &it).0), [400, 0, 400]);
}

#[test]
fn a_burst_spends_up_to_five_minutes_of_savings_at_3000_a_second() {
    let f = throttled(json!({}), |features| features.burst_capacity = true);
    let second = || {
        let (count, _) = admitted(&f, &Context::default());
        f.advance(1);
        count
    };
    assert_eq!(second(), 400, "a new container has saved nothing");
    f.advance(10);
    assert_eq!([second(), second(), second()], [3000, 1800, 400]);
    f.advance(86_400);
    let burst: usize = (0..48).map(|_| second() - 400).sum();
    assert_eq!(burst, 300 * 400);
}

#[test]
fn the_purge_gets_no_burst_and_what_it_uses_is_not_saved() {
    let f = throttled(json!({ "defaultTtl": 10 }), |features| features.burst_capacity = true);
    let items: Vec<_> =
        (0..200).map(|n| json!({ "id": n.to_string(), "pk": "p" }).to_string()).collect();
    f.account.import_items(&path(), &items, false).unwrap();
    f.advance(11);
    let stats = f.stats();
    assert!(stats.expiry_ru.as_ru() <= 400.0 && stats.expired_pending > 100);
    f.advance(1);
    let total = admitted(&f, &Context::default()).0 + {
        f.advance(1);
        admitted(&f, &Context::default()).0
    };
    assert_eq!(total as f64, (14.0 * 400.0 - f.stats().expiry_ru.as_ru()).ceil());
}

#[test]
fn dynamic_autoscale_bills_each_partition_for_its_own_peak() {
    let bill = |is_dynamic| {
        let f = Fixture::configured(|config| config.features.dynamic_autoscale = is_dynamic)
            .with_container(json!({}), autoscale(20_000));
        f.spend(3000);
        f.advance(7200);
        (f.stats().estimated_bill.autoscale / 0.012 * 100.0).round()
    };
    assert_eq!(bill(false), 6000.0 + 2000.0);
    assert_eq!(bill(true), 3000.0 + 1000.0 + 2000.0);
}

#[test]
fn a_write_that_is_left_out_of_the_index_pays_for_no_terms() {
    let f = Fixture::new(json!({}));
    let item = |id| json!({ "id": id, "pk": "p", "a": 1, "b": 2 });
    let call = item_call(&json!("p"), ItemAction::Create { body: body(item("1")) });
    let context = Context { skips_indexing: true, ..Context::default() };
    let excluded = f.run_in(Operation::Data { container: path(), call }, context);
    assert_eq!((excluded.charge(), f.create(item("2")).charge()), (4.95, 6.67));
}
