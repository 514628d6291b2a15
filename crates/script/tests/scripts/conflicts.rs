//! A stored procedure as a container's conflict resolver.

use std::time::Duration;

use cosmolite_engine::*;
use serde_json::{Value, json};

use crate::fixture::{Fixture, create, key, path};

/// The hub has item `a`, and so has the satellite.
fn resolved_by(statements: &str) -> Fixture {
    let (names, replication_lag) =
        (vec!["West US".into(), "East US".into()], Duration::from_secs(1));
    let regions = RegionsConfig { names, multi_write: true, replication_lag, ..Default::default() };
    let policy =
        json!({ "mode": "Custom", "conflictResolutionProcedure": "dbs/d/colls/c/sprocs/resolve" });
    let fixture = Fixture::with_regions(regions, policy);
    let body =
        format!("function (incoming, existing, isTombstone, conflicting) {{ {statements} }}");
    fixture.store(ScriptKind::StoredProcedure, json!({ "id": "resolve", "body": body })).ok();
    fixture.write(create(json!({ "id": "a", "pk": "p", "n": 0 })), "", "").ok();
    fixture.account.advance_clock(1).unwrap();
    fixture
}

fn race(fixture: &Fixture, at_hub: ItemAction, in_satellite: ItemAction) {
    fixture.write(at_hub, "", "").0.result.unwrap();
    let call = DataCall::Item {
        key: key("p"),
        operation: in_satellite.into(),
        triggers: Triggers::default(),
    };
    let context =
        Context { region: Some(RegionId(2)), allows_tentative_writes: true, ..Context::default() };
    let request = Request { operation: Operation::Data { container: path(), call }, context };
    fixture.account.execute(&request).result.unwrap();
    fixture.account.advance_clock(2).unwrap();
}

fn upsert(id: &str, n: u32) -> ItemAction {
    ItemAction::Upsert { body: json!({ "id": id, "pk": "p", "n": n }).to_string().into() }
}

fn conflicts(fixture: &Fixture) -> Value {
    let (feed, paging) = (MetadataFeed::Conflicts { container: path() }, Paging::default());
    let call =
        MetadataCall { feed, action: MetadataAction::List { paging }, options: Default::default() };
    let request = Request { operation: Operation::Metadata(call), context: Context::default() };
    crate::fixture::Answer(fixture.account.execute(&request)).ok()
}

#[test]
fn it_runs_once_with_both_versions_and_only_its_writes_take_effect() {
    let report = "const n = (it) => it && it.n;
        __.createDocument(__.getSelfLink(), { id: 'seen', pk: 'p', arguments: [n(incoming), n(existing), isTombstone, conflicting.map(n)] });";
    let delete = || ItemAction::Delete { name: "a".into() };
    for (at_hub, in_satellite, arguments, left) in [
        (upsert("a", 1), upsert("a", 2), json!([2, 1, false, []]), json!([1])),
        (upsert("b", 1), upsert("b", 2), json!([2, null, false, [1]]), json!([0, 1])),
        (delete(), upsert("a", 2), json!([2, null, true, []]), json!([])),
        (upsert("a", 1), delete(), json!([null, 1, false, []]), json!([1])),
    ] {
        let fixture = resolved_by(report);
        race(&fixture, at_hub, in_satellite);
        assert_eq!(fixture.read("seen").ok()["arguments"], arguments);
        assert_eq!(
            (fixture.query("SELECT VALUE c.n FROM c").ok(), conflicts(&fixture)),
            (left, json!([]))
        );
    }
}

#[test]
fn if_it_throws_it_writes_nothing_and_the_conflict_enters_the_feed() {
    let fixture = resolved_by(
        "__.replaceDocument(existing._self, incoming, () => { throw new Error('no'); })",
    );
    race(&fixture, upsert("a", 1), upsert("a", 2));
    assert_eq!(
        (&fixture.read("a").ok()["n"], &conflicts(&fixture)[0]["operationType"]),
        (&json!(1), &json!("replace"))
    );
}
