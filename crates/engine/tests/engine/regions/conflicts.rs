use cosmolite_engine::*;
use serde_json::{Value, json};

use super::*;

fn multi_write(settings: Value) -> Fixture {
    regions(settings, |config| config.regions.multi_write = true)
}

fn by_path(path: &str) -> Value {
    json!({ "conflictResolutionPolicy": { "mode": "LastWriterWins", "conflictResolutionPath": path } })
}

/// What every region holds once all writes have gone to the hub and back.
fn settled(f: &Fixture) -> Vec<Value> {
    f.advance(2 * LAG_SECS);
    let items = f.at(WEST).items();
    assert_eq!([f.at(EAST).items(), f.at(NORTH).items()], [items.clone(), items.clone()]);
    items
}

#[test]
fn a_tentative_write_shows_at_once_in_its_region_and_in_no_feed_until_confirmed() {
    let f = multi_write(json!({}));
    let written = f.at(EAST).upsert(json!({ "id": "a" }));
    assert_eq!(written.token(), "0:0#1#2=1#3=0");
    let codes = || [EAST, WEST, NORTH].map(|it| f.at(it).after(&written).read("a").status());
    let in_feed = || {
        let mut client = f.at(EAST).after(&written);
        client.context.reads_feed_metadata = true;
        client.changes(ChangeFeedMode::LatestVersion, "0").rows()
    };
    assert_eq!(f.at(NORTH).after(&written).upsert(json!({ "id": "b" })).code(), (404, Some(1002)));
    assert_eq!((codes(), in_feed().len()), ([200, 404, 404], 0));
    f.advance(LAG_SECS);
    assert_eq!((codes(), in_feed().len()), ([200, 200, 404], 0));
    assert_eq!(settled(&f), [written.json()]);
    assert_eq!(in_feed()[0]["metadata"]["crts"], u64::from(START) + LAG_SECS);

    let mut cautious = f.at(EAST);
    cautious.context.allows_tentative_writes = false;
    assert_eq!(cautious.upsert(json!({ "id": "b" })).code(), (403, Some(3)));
}

#[test]
fn the_last_writer_wins_and_a_tie_goes_to_the_hub() {
    for (policy, [west, east], pause, winner) in [
        (json!({}), [json!(1), json!(2)], 1, "east"),
        (json!({}), [json!(1), json!(2)], 0, "west"),
        (by_path("/n"), [json!(2), json!(1)], 1, "west"),
        (by_path("/n"), [json!(1), json!(2)], 0, "east"),
        (by_path("/n"), [json!(-5), json!("9")], 1, "west"),
    ] {
        for exists in [false, true] {
            let f = multi_write(policy.clone());
            if exists {
                f.create(json!({ "id": "a" })).ok();
                settled(&f);
            }
            f.at(WEST).upsert(json!({ "id": "a", "by": "west", "n": west })).ok();
            f.advance(pause);
            f.at(EAST).upsert(json!({ "id": "a", "by": "east", "n": east })).ok();
            let items = settled(&f);
            assert_eq!(
                (items.len(), &items[0]["by"], f.conflicts().len()),
                (1, &json!(winner), 0),
                "{policy} {pause}"
            );
        }
    }
}

#[test]
fn a_delete_beats_any_update_but_the_purge_does_not() {
    for [deleter, updater] in [[WEST, EAST], [EAST, WEST], [NORTH, EAST]] {
        let f = multi_write(json!({}));
        f.create(json!({ "id": "a" })).ok();
        settled(&f);
        f.at(deleter).item(ItemAction::Delete { name: "a".into() }).ok();
        f.advance(1);
        f.at(updater).upsert(json!({ "id": "a" })).ok();
        assert!(settled(&f).is_empty());
    }
    let f = multi_write(json!({ "defaultTtl": 30 }));
    f.create(json!({ "id": "a" })).ok();
    f.advance(29);
    f.at(EAST).upsert(json!({ "id": "a" })).ok();
    f.advance(3);
    assert_eq!((f.stats().expired_purged, settled(&f).len()), (1, 1));
}

#[test]
fn two_regions_can_take_one_unique_key_until_the_hub_has_both() {
    let f = multi_write(json!({ "uniqueKeyPolicy": { "uniqueKeys": [{ "paths": ["/sku"] }] } }));
    f.at(WEST).upsert(json!({ "id": "a", "sku": 1 })).ok();
    f.advance(1);
    f.at(EAST).upsert(json!({ "id": "b", "sku": 1 })).ok();
    f.advance(LAG_SECS - 1);
    assert_eq!(f.at(EAST).feed(Scope::default()).ids(), ["b"]);
    assert_eq!(Vec::from_iter(settled(&f).iter().map(|item| &item["id"])), ["b"]);
}

#[test]
fn patches_of_different_paths_are_merged() {
    let f = multi_write(json!({}));
    f.create(json!({ "id": "a", "deep": { "x": 0, "y": 0 }, "list": [], "old": 1 })).ok();
    settled(&f);
    let patch = |region, operations| {
        f.at(region).item(ItemAction::Patch { name: "a".into(), body: body(operations) })
    };
    let set = |path: &str, value| json!({ "op": "set", "path": path, "value": value });
    patch(WEST, json!([set("/deep/x", 1), set("/list/0", 1)])).ok();
    f.advance(1);
    patch(EAST, json!([set("/deep/y", 2), set("/list/0", 2), { "op": "remove", "path": "/old" }]))
        .ok();
    let item = settled(&f).remove(0);
    assert_eq!(
        (&item["deep"], &item["list"], item.get("old")),
        (&json!({ "x": 1, "y": 2 }), &json!([2]), None)
    );
}

#[test]
fn with_no_procedure_the_hub_keeps_its_version_and_the_feed_gets_the_other() {
    let missing =
        json!({ "mode": "Custom", "conflictResolutionProcedure": "dbs/d/colls/c/sprocs/absent" });
    for policy in [json!({ "mode": "Custom" }), missing] {
        let f = multi_write(json!({ "conflictResolutionPolicy": policy }));
        let kept = f.at(WEST).upsert(json!({ "id": "a" })).json();
        let loser = f.at(EAST).upsert(json!({ "id": "a" })).json();
        assert_eq!(settled(&f), std::slice::from_ref(&kept));
        let [conflict] = &f.conflicts()[..] else { panic!("not one conflict") };
        assert_eq!(
            (&conflict["content"], &conflict["operationType"]),
            (&json!(loser.to_string()), &json!("create"))
        );
        assert_ne!(loser["_rid"], kept["_rid"]);
        let delete = MetadataAction::Delete { name: conflict["id"].as_str().unwrap().into() };
        f.metadata(MetadataFeed::Conflicts { container: path() }, delete, OfferHeaders::default())
            .ok();
        assert_eq!((f.conflicts().len(), settled(&f)), (0, vec![kept]));
    }
}
