use std::time::Duration;

use cosmolite_engine::*;
use serde_json::json;

use super::*;
use crate::queries::in_scope;

#[test]
fn a_write_shows_in_another_region_exactly_when_its_lag_has_passed() {
    let f = regions(json!({ "changeFeedPolicy": { "retentionDuration": 10 } }), |_| {});
    let written = f.at(WEST).upsert(json!({ "id": "a" }));
    let seen = || {
        let east = f.at(EAST);
        let queried = east.data(DataCall::Query(in_scope("SELECT * FROM c", range(0)))).rows();
        let feeds = [ChangeFeedMode::LatestVersion, ChangeFeedMode::AllVersionsAndDeletes];
        (east.read("a").status(), queried.len(), feeds.map(|mode| east.changes(mode, "1").status()))
    };
    f.advance(LAG_SECS - 1);
    assert_eq!(seen(), (404, 0, [304, 304]));
    assert_eq!((written.token(), f.at(EAST).read("a").token()), ("0:0#2".into(), "0:0#1".into()));
    assert_eq!(f.at(EAST).after(&written).read("a").code(), (404, Some(1002)));
    assert_eq!(f.at(EAST).changes(ChangeFeedMode::LatestVersion, "2").position(), "\"2\"");
    f.advance(1);
    assert_eq!(seen(), (200, 1, [200, 200]));
    assert_eq!(f.at(EAST).after(&written).read("a").json(), written.json());
}

#[test]
fn only_the_hub_takes_writes_and_reads_that_ask_for_it() {
    let f = regions(json!({}), |_| {});
    assert_eq!(f.at(EAST).upsert(json!({ "id": "a" })).code(), (403, Some(3)));
    let hub_only = |region| {
        let mut client = f.at(region);
        client.context.hub_region_only = true;
        client.read("a").code()
    };
    assert_eq!([hub_only(EAST), hub_only(WEST)], [(403, Some(3)), (404, None)]);
    let action = MetadataAction::Delete { name: "c".into() };
    let delete = Operation::Metadata(MetadataCall {
        feed: containers(),
        action,
        options: MetadataOptions::default(),
    });
    assert_eq!(f.run_in(delete, f.at(EAST).context).code(), (403, Some(3)));
}

#[test]
fn bounded_staleness_refuses_writes_at_either_bound() {
    let bounded = |writes, seconds| {
        regions(json!({}), |config| {
            config.consistency = Consistency::BoundedStaleness;
            config.regions.staleness_bound = StalenessBound { writes, seconds };
        })
    };
    let write = |f: &Fixture| f.at(WEST).upsert(json!({ "id": "a" })).code();
    let f = bounded(2, 100);
    assert_eq!([write(&f), write(&f), write(&f)], [(201, None), (200, None), (429, Some(3074))]);
    assert_eq!((f.at(EAST).read("a").status(), f.at(EAST).read("a").charge()), (404, 2.0));
    let f = bounded(100, 3);
    let statuses = [0, 2, 1, 2].map(|secs| (f.advance(secs), write(&f).0).1);
    assert_eq!(statuses, [201, 200, 429, 429]);
    f.advance(2);
    assert_eq!(write(&f).0, 200);
}

#[test]
fn a_read_strategy_takes_the_place_of_the_level() {
    let f = regions(json!({}), |_| {});
    let written = f.at(WEST).upsert(json!({ "id": "a" }));
    let read = |strategy| {
        let mut client = f.at(EAST).after(&written);
        client.context.read_strategy = Some(strategy);
        let answer = client.read("a");
        (answer.code(), answer.charge())
    };
    assert_eq!(read(ReadStrategy::Session).0, (404, Some(1002)));
    assert_eq!(read(ReadStrategy::Eventual), ((404, None), 1.0));
    assert_eq!(read(ReadStrategy::LatestCommitted), ((404, None), 2.0));
    assert_eq!(read(ReadStrategy::GlobalStrong).0, (400, None));
}

#[test]
fn seeded_stale_reads_need_no_second_region_and_keep_a_session_safe() {
    let statuses = |seed| {
        let stale_reads = Some(StaleReads { share: 0.5, lag: Duration::from_secs(1), seed });
        let f = Fixture::configured(|config| config.regions.stale_reads = stale_reads);
        let f = f.with_container(json!({}), OfferHeaders::default());
        let written = f.create(json!({ "id": "a" }));
        let statuses: Vec<_> = (0..40).map(|_| f.read("a").status()).collect();
        let with_token = f.at(Region::DEFAULT_NAME).after(&written);
        assert!((0..20).all(|_| with_token.read("a").status() == 200));
        f.advance(1);
        assert!((0..20).all(|_| f.read("a").status() == 200));
        statuses
    };
    assert!(statuses(1).contains(&200) && statuses(1).contains(&404));
    assert_eq!(statuses(1), statuses(1));
    assert_ne!(statuses(1), statuses(2));
}

#[test]
fn each_region_hides_its_own_version_and_only_the_hub_purges() {
    let f = regions(json!({ "defaultTtl": 10 }), |_| {});
    f.at(WEST).upsert(json!({ "id": "a" })).ok();
    f.advance(9);
    f.at(WEST).upsert(json!({ "id": "a" })).ok();
    f.advance(1);
    assert_eq!([WEST, EAST].map(|it| f.at(it).read("a").status()), [200, 404]);
    f.advance(4);
    assert_eq!(f.at(EAST).read("a").status(), 200);
    f.set_up(WEST, false);
    f.advance(100);
    assert_eq!((f.stats().expired_purged, f.at(EAST).read("a").status()), (0, 404));
    f.set_up(WEST, true);
    f.advance(1 + LAG_SECS);
    assert_eq!(
        (f.stats().expired_purged, f.at(EAST).read("a").0.receipt.usage.unwrap().items),
        (1, 0)
    );
}

#[test]
fn each_region_has_the_whole_budget_and_pays_for_what_it_receives() {
    let f = regions(json!({}), |config| config.settings.throttle = true);
    (0..68)
        .for_each(|n| assert_eq!(f.at(WEST).upsert(json!({ "id": n.to_string() })).status(), 201));
    assert_eq!([WEST, EAST].map(|it| f.at(it).read("x").status()), [429, 404]);
    f.advance(LAG_SECS);
    assert_eq!([WEST, EAST].map(|it| f.at(it).read("0").status()), [200, 429]);
    let east = &f.account.stats().regions[1];
    assert_eq!((east.replication_ru.as_ru(), east.request_ru.as_ru()), (401.2, 1.0));
}

/// The figures are Microsoft's, for 400 RU/s in two regions.
#[test]
fn a_month_costs_what_the_price_list_says() {
    for (multi_write, cost) in [(false, 46.72), (true, 93.44)] {
        let f = regions(json!({}), |config| {
            config.regions.names.pop();
            config.regions.multi_write = multi_write;
        });
        f.advance(730 * 3600);
        let stats = f.account.stats();
        assert!((stats.estimated_bill.manual - cost).abs() < 1e-9, "{:?}", stats.estimated_bill);
        assert!((stats.regions[1].estimated_bill.manual - cost / 2.0).abs() < 1e-9);
    }
}

#[test]
fn what_the_service_would_not_sell_is_refused() {
    let refusal = |configure: fn(&mut Config)| {
        let mut config = Fixture::empty(|_| {}).account.config().clone();
        config.regions.names = vec![WEST.into(), EAST.into()];
        configure(&mut config);
        config.check_regions().unwrap_err().text
    };
    assert!(
        refusal(|it| it.billing = Billing::Serverless)
            .contains("serverless account has one region")
    );
    assert!(
        refusal(|it| (it.regions.multi_write, it.consistency) = (true, Consistency::Strong))
            .contains("Strong")
    );
    assert!(refusal(|it| it.regions.names.push("WESTUS".into())).contains("already"));
    assert!(refusal(|it| it.regions.names.push("<b>".into())).contains("cannot name a region"));
    let add = RegionChange::Add { name: EAST.into(), lag: None };
    assert!(Fixture::serverless(json!({})).account.change_regions(&add).is_err());
}
