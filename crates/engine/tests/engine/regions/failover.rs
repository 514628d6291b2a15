use cosmolite_engine::*;
use serde_json::json;

use super::*;

fn order(f: &Fixture) -> Vec<String> {
    f.account.topology().regions.iter().map(|region| region.name.clone()).collect()
}

#[test]
fn a_planned_failover_drains_the_lag_and_needs_both_regions() {
    let f = regions(json!({}), |_| {});
    let written = f.at(WEST).upsert(json!({ "id": "a" }));
    f.set_up(NORTH, false);
    assert_eq!(f.at(NORTH).read("a").status(), 503);
    assert_eq!(f.fail_over(NORTH, false).unwrap_err().status, Status::Conflict);
    f.fail_over(EAST, false).unwrap();
    assert_eq!(order(&f), [EAST, WEST, NORTH]);
    assert_eq!(f.at(EAST).after(&written).read("a").token(), "0:1#2");
    assert_eq!([WEST, EAST].map(|it| f.at(it).upsert(json!({ "id": "b" })).status()), [403, 201]);
    f.set_up(NORTH, true);
    assert_eq!(f.at(NORTH).items().len(), 2);
}

#[test]
fn a_forced_failover_loses_what_had_not_arrived_and_the_old_hub_reports_it() {
    let f = regions(json!({ "changeFeedPolicy": { "retentionDuration": 10 } }), |_| {});
    let kept = f.at(WEST).upsert(json!({ "id": "a", "n": 1 }));
    f.advance(LAG_SECS);
    f.at(WEST).upsert(json!({ "id": "a", "n": 2 })).ok();
    let lost = f.at(WEST).upsert(json!({ "id": "b" }));
    f.set_up(WEST, false);
    f.advance(100);
    assert_eq!((f.upsert(json!({ "id": "c" })).status(), f.at(EAST).items().len()), (503, 1));

    f.fail_over(EAST, true).unwrap();
    assert_eq!(f.at(EAST).after(&lost).items(), [kept.json()]);
    assert_eq!(f.at(EAST).changes(ChangeFeedMode::AllVersionsAndDeletes, "1").rows().len(), 1);
    assert!(f.at(EAST).upsert(json!({ "id": "c" })).lsn() > lost.lsn());
    assert!(f.conflicts().is_empty());

    f.set_up(WEST, true);
    assert_eq!(f.at(WEST).items(), f.at(EAST).items());
    let conflicts = f.conflicts();
    assert_eq!(
        Vec::from_iter(conflicts.iter().map(|it| &it["operationType"])),
        ["replace", "create"]
    );
    assert_eq!(conflicts[1]["content"], lost.json().to_string());
    assert_eq!(conflicts[0]["resourceId"], kept.json()["_rid"]);
}

#[test]
fn strong_writes_need_a_majority_and_are_never_lost() {
    let f = regions(json!({}), |config| config.consistency = Consistency::Strong);
    let write = |region| f.at(region).upsert(json!({ "id": "a" })).status();
    f.set_up(NORTH, false);
    assert_eq!((write(WEST), f.at(EAST).read("a").status()), (201, 200));
    f.set_up(EAST, false);
    assert_eq!(write(WEST), 503);
    f.set_up(WEST, false);
    f.set_up(NORTH, true);
    f.fail_over(NORTH, true).unwrap();
    assert_eq!((f.at(NORTH).read("a").status(), write(NORTH)), (200, 503));
    f.set_up(EAST, true);
    assert_eq!(write(NORTH), 200);
}

#[test]
fn regions_come_and_go_with_their_ids_and_raise_the_version() {
    let f = Fixture::new(json!({}));
    let change = |change| f.account.change_regions(&change);
    assert_eq!(f.create(json!({ "id": "a" })).token(), "0:-1#2");
    assert!(change(RegionChange::Remove { name: Region::DEFAULT_NAME.into() }).is_err());
    change(RegionChange::Add { name: "eastus".into(), lag: None }).unwrap();
    assert_eq!(f.at(EAST).read("a").token(), "0:0#2");
    let east = f.account.topology().id_of(EAST);
    change(RegionChange::Remove { name: EAST.into() }).unwrap();
    assert_eq!(f.at(EAST).read("a").code(), (403, Some(1008)));
    change(RegionChange::Add { name: EAST.into(), lag: None }).unwrap();
    change(RegionChange::Remove { name: Region::DEFAULT_NAME.into() }).unwrap();
    assert_eq!((Some(f.account.topology().hub), f.read("a").token()), (east, "0:3#2".into()));
}

#[test]
fn per_partition_failover_moves_writes_and_leaves_the_order_of_regions() {
    let f = regions(json!({}), |config| config.regions.per_partition_failover = true);
    let write = |region, pk: usize| {
        let upsert = ItemAction::Upsert { body: body(json!({ "id": "a", "pk": pk })) };
        f.at(region).data(item_call(&json!(pk), upsert)).status() < 300
    };
    let moved = f.account.split(&path(), None).unwrap()[0];
    f.account
        .change_regions(&RegionChange::MoveRange {
            container: path(),
            range_id: moved,
            name: EAST.into(),
        })
        .unwrap();
    let taken: Vec<_> = (0..8).map(|pk| [write(WEST, pk), write(EAST, pk)]).collect();
    assert!(taken.contains(&[true, false]) && taken.contains(&[false, true]));
    assert_eq!(f.at(EAST).feed(range(moved)).rows().len(), taken.iter().filter(|it| it[1]).count());

    f.set_up(WEST, false);
    assert!((0..8).all(|pk| write(EAST, pk)));
    assert_eq!(order(&f), [WEST, EAST, NORTH]);
    f.set_up(WEST, true);
    assert!((0..8).all(|pk| write(WEST, pk) && !write(EAST, pk)));
}

#[test]
fn a_restore_brings_back_the_regions_and_gives_each_the_same_items() {
    let f = regions(json!({}), |config| config.regions.multi_write = true);
    f.at(WEST).upsert(json!({ "id": "saved" })).ok();
    f.account.save_snapshot("s").unwrap();
    f.fail_over(EAST, false).unwrap();
    let dropped = f.at(WEST).upsert(json!({ "id": "later" }));
    f.set_up(NORTH, false);
    f.account.restore_snapshot("s").unwrap();
    f.advance(100);
    assert_eq!(
        (order(&f), f.account.topology().version),
        (vec![WEST.into(), EAST.into(), NORTH.into()], 2)
    );
    for region in [WEST, EAST, NORTH] {
        assert_eq!(f.at(region).after(&dropped).feed(Scope::default()).ids(), ["saved"]);
    }
}
