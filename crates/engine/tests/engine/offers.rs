use cosmolite_engine::*;
use serde_json::{Value, json};

use crate::fixture::*;

fn offers(f: &Fixture) -> Answer {
    f.metadata(
        MetadataFeed::Offers,
        MetadataAction::List { paging: Paging::default() },
        OfferHeaders::default(),
    )
}

pub(crate) fn replace_offer(f: &Fixture, content: Value, migration: Option<Migration>) -> Answer {
    let name = offers(f).ids()[0].as_str().into();
    let action = MetadataAction::Replace { name, body: body(json!({ "content": content })) };
    f.metadata(MetadataFeed::Offers, action, OfferHeaders { migration, ..OfferHeaders::default() })
}

fn provisioned(offer: OfferHeaders) -> Fixture {
    Fixture::configured(|_| {}).with_container(json!({}), offer)
}

#[test]
fn a_shared_offer_outgrows_its_partitions_only_with_a_container() {
    let f = Fixture::empty(|_| {});
    f.create_database("d", manual(400)).ok();
    let raise = |ru: u32| replace_offer(&f, json!({ "offerThroughput": ru }), None);
    raise(10_000).ok();
    raise(15_000).assert_refused(400, "no collections using the shared database offer");
    f.create_container("c", json!({}), OfferHeaders::default()).ok();
    raise(15_000).ok();
    assert_eq!(f.key_ranges().len(), 2);
}

#[test]
fn a_replace_must_not_name_another_offer() {
    let f = provisioned(manual(400));
    let mut offer = offers(&f).rows().remove(0);
    let name: Name = offer["id"].as_str().unwrap().into();
    let replace = |offer: &Value| {
        let action = MetadataAction::Replace { name: name.clone(), body: body(offer.clone()) };
        f.metadata(MetadataFeed::Offers, action, OfferHeaders::default()).status()
    };
    assert_eq!(replace(&offer), 200);
    for rid in [json!("nonsense"), Value::Null] {
        offer["_rid"] = rid;
        assert_eq!(replace(&offer), 400);
    }
}

#[test]
fn throughput_decides_the_number_of_partitions() {
    for (offer, count) in
        [(manual(400), 1), (manual(12_000), 2), (manual(30_000), 5), (autoscale(30_000), 3)]
    {
        assert_eq!(provisioned(offer).key_ranges().len(), count);
    }
    assert_eq!(
        provisioned(manual(30_000)).key_ranges()[0]["maxExclusive"],
        "0CCCCCCCCCCCCCCCCCCCCCCCCCCCCCCC"
    );
}

#[test]
fn raising_throughput_splits_and_lowering_never_merges() {
    let f = provisioned(manual(400));
    let layout = || {
        f.key_ranges().iter().map(|range| json!([range["id"], range["parents"]])).collect::<Value>()
    };
    replace_offer(&f, json!({ "offerThroughput": 11_000 }), None).ok();
    assert_eq!(layout(), json!([["1", ["0"]], ["2", ["0"]]]));
    replace_offer(&f, json!({ "offerThroughput": 25_000 }), None).ok();
    replace_offer(&f, json!({ "offerThroughput": 400 }), None).ok();
    assert_eq!(layout(), json!([["3", ["0", "1"]], ["4", ["0", "1"]], ["2", ["0"]]]));
}

#[test]
fn bad_throughput_is_refused_and_creates_nothing() {
    let f = Fixture::configured(|_| {});
    for (offer, text) in [
        (manual(300), "between 400 and 1000000 inclusive in increments of 100"),
        (manual(450), "increments of 100"),
        (manual(1_000_100), "between 400 and 1000000"),
        (manual(-5), "Please enter valid positive integer"),
        (autoscale(1500), "increments of 1000"),
        (
            autoscale(-200),
            "Requested throughput -200 is less than required minimum throughput 1000",
        ),
        (
            OfferHeaders { manual: Some("400".into()), ..autoscale(1000) },
            "cannot both be specified",
        ),
    ] {
        f.create_container("c", json!({}), offer).assert_refused(400, text);
    }
    assert!(f.account.stats().containers.is_empty());
}

#[test]
fn the_minimum_follows_the_highest_ever_set() {
    let f = provisioned(manual(90_000));
    replace_offer(&f, json!({ "offerThroughput": 800 }), None)
        .assert_refused(400, "between 900 and");
    let answer = replace_offer(&f, json!({ "offerThroughput": 900 }), None);
    assert!(matches!(answer.ok(), Outcome::Resource(offer) if offer.min_throughput == Some(900)));
}

#[test]
fn only_a_migration_changes_the_kind() {
    let f = provisioned(manual(1400));
    let as_autoscale = json!({ "offerAutopilotSettings": { "maxThroughput": 4000 } });
    replace_offer(&f, as_autoscale, None).assert_refused(400, "Updating offer to autoscale");
    let content = replace_offer(&f, json!({ "offerThroughput": -1 }), Some(Migration::ToAutoscale))
        .json()["content"]
        .clone();
    assert_eq!(
        (&content["offerThroughput"], f.stats().throughput),
        (&json!(200), Throughput::Autoscale(2000))
    );
    replace_offer(&f, json!({ "offerThroughput": 400 }), None)
        .assert_refused(400, "Updating offer to manually");
    replace_offer(&f, content, Some(Migration::ToManual)).ok();
    assert_eq!(f.stats().throughput, Throughput::Manual(2000));
}

#[test]
fn twenty_five_containers_share_a_database_offer() {
    let f = Fixture::empty(|_| {});
    f.create_database("d", manual(400)).ok();
    (0..25).for_each(|n| {
        assert_eq!(
            f.create_container(&n.to_string(), json!({}), OfferHeaders::default()).status(),
            201
        );
    });
    assert_eq!(f.create_container("c", json!({}), OfferHeaders::default()).status(), 400);
    f.create_container("c", json!({}), manual(400)).ok();
    assert_eq!(offers(&f).rows().len(), 2);
    f.metadata(
        MetadataFeed::Databases,
        MetadataAction::Delete { name: "d".into() },
        OfferHeaders::default(),
    )
    .ok();
    assert!(offers(&f).rows().is_empty());
}

#[test]
fn serverless_has_no_offers() {
    let f = Fixture::serverless(json!({}));
    offers(&f).assert_refused(400, "Reading or replacing offers is not supported");
    f.create_container("other", json!({}), autoscale(1000))
        .assert_refused(400, "on container is not supported");
    f.create_database("other", manual(400))
        .assert_refused(400, "Shared throughput database creation");
}

#[test]
fn a_container_that_shares_throughput_goes_on_from_the_lsn_of_those_before_it() {
    let f = Fixture::empty(|_| {});
    f.create_database("d", manual(400)).ok();
    for expected in [2, 3] {
        f.create_container("c", json!({}), OfferHeaders::default()).ok();
        assert_eq!(f.create(json!({ "id": "a" })).lsn(), expected);
        f.delete_container().ok();
    }
    f.create_container("c", json!({}), manual(400)).ok();
    assert_eq!(f.create(json!({ "id": "a" })).lsn(), 2);
}
