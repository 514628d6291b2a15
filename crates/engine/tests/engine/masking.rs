//! Dynamic data masking.

use cosmolite_engine::*;
use serde_json::{Value, json};

use crate::fixture::*;
use crate::queries::ask;

const READER: &str = "11111111-1111-4111-8111-111111111111";
const CONTRIBUTOR: &str = "22222222-2222-4222-8222-222222222222";

fn masked() -> Fixture {
    let f = Fixture::new(json!({
        "computedProperties": [{ "name": "loud", "query": "SELECT VALUE UPPER(c.city) FROM c" }],
        "dataMaskingPolicy": {
            "includedPaths": [
                { "path": "/" },
                { "path": "/email", "strategy": "Email" },
                { "path": "/jobs/[]/firm", "strategy": "MaskSubstring", "startPosition": 2, "length": 4 },
            ],
            "excludedPaths": [{ "path": "/id" }, { "path": "/jobs/[]/years" }],
        },
    }));
    for (principal, role) in
        [(READER, RoleDefinition::READER), (CONTRIBUTOR, RoleDefinition::CONTRIBUTOR)]
    {
        let (id, principal_id, role_id) = (principal.into(), principal.into(), role.into());
        let assignment = RoleAssignment { id, principal_id, role_id, scope: RoleScope::default() };
        f.account.change_roles(&RoleChange::Assign(assignment)).unwrap();
    }
    f.create(json!({
        "id": "1", "email": "alpha@contoso.com", "city": "Oslo", "pay": 95, "vip": true, "note": null,
        "jobs": [{ "firm": "Company2", "years": 3 }],
    }))
    .ok();
    f.create(json!({ "id": "2", "city": "Bergen", "pay": 7 })).ok();
    f
}

fn call_as(f: &Fixture, principal: &str, call: DataCall) -> Answer {
    let identity = Some(principal.into());
    let context = Context { principal: Principal::Entra, identity, ..Context::default() };
    f.run_in(Operation::Data { container: path(), call }, context)
}

fn read() -> DataCall {
    item_call(&json!("p"), ItemAction::Read { name: "1".into() })
}

#[test]
fn a_reader_without_unmask_sees_each_strategy_in_every_kind_of_read() {
    let f = masked();
    let mut wanted = f.read("1").json();
    assert_eq!(call_as(&f, CONTRIBUTOR, read()).json(), wanted);
    let hidden = json!({
        "email": "aXXXX@XXXXXXX.com", "city": "XXXX", "pay": 0, "vip": false, "pk": "XXXX",
        "jobs": [{ "firm": "CoXXXXy2", "years": 3 }],
    });
    wanted.as_object_mut().unwrap().extend(hidden.as_object().unwrap().clone());

    assert_eq!(call_as(&f, READER, read()).json(), wanted);
    let feed = DataCall::ReadFeed { scope: Scope::default(), paging: Paging::default() };
    assert_eq!(call_as(&f, READER, feed).rows()[0], wanted);
    assert_eq!(call_as(&f, READER, DataCall::Query(ask("SELECT * FROM c"))).rows()[0], wanted);
    let operation = ItemAction::Read { name: "1".into() }.into();
    let entries = vec![BatchEntry { key: None, operation, minimal: false }];
    let batch = Batch { mode: BatchMode::Atomic, scope: Scope::of_key(key(&json!("p"))), entries };
    let answer = call_as(&f, READER, DataCall::Batch(batch));
    let Outcome::Batch { results, .. } = answer.ok() else { panic!() };
    assert_eq!(results[0].document.as_ref().unwrap().as_str().parse::<Value>().unwrap(), wanted);
}

#[test]
fn a_query_filters_and_sorts_by_stored_values_and_returns_masked_ones() {
    let f = masked();
    for (text, rows) in [
        (
            "SELECT c.id, c.city FROM c WHERE c.city = 'Oslo'",
            json!([{ "id": "1", "city": "XXXX" }]),
        ),
        ("SELECT VALUE c.id FROM c ORDER BY c.pay", json!(["2", "1"])),
        ("SELECT VALUE LOWER(c.city) || c.loud FROM c WHERE c.pay > 9", json!(["xxxxXXXX"])),
        ("SELECT VALUE [j.firm, j.years] FROM c JOIN j IN c.jobs", json!([["CoXXXXy2", 3]])),
        ("SELECT VALUE c.jobs[0].firm FROM c", json!(["CoXXXXy2"])),
        ("SELECT VALUE SUM(c.pay) FROM c", json!([0])),
        ("SELECT DISTINCT VALUE c.city FROM c", json!(["XXXX"])),
        (
            "SELECT VALUE [c.city, COUNT(1)] FROM c GROUP BY c.city",
            json!([["XXXX", 1], ["XXXX", 1]]),
        ),
        (
            "SELECT VALUE ARRAY(SELECT VALUE j.firm FROM j IN c.jobs) FROM c",
            json!([["CoXXXXy2"], []]),
        ),
        (
            "SELECT * FROM (SELECT c.city, LEFT(c.email, 3) AS start FROM c) t WHERE t.city = 'Oslo'",
            json!([{ "city": "XXXX", "start": "aXX" }]),
        ),
        (
            "SELECT VALUE t FROM (SELECT DISTINCT VALUE c.email FROM c) t",
            json!(["aXXXX@XXXXXXX.com"]),
        ),
    ] {
        let request = QueryRequest { merge_ranges: true, ..ask(text) };
        assert_eq!(
            Value::from(call_as(&f, READER, DataCall::Query(request)).rows()),
            rows,
            "{text}"
        );
    }
}

#[test]
fn the_change_feed_needs_unmask() {
    let (f, feed) = (masked(), || DataCall::ChangeFeed(ChangeFeedRequest::default()));
    call_as(&f, READER, feed()).assert_refused(403, "unmask");
    assert_eq!(call_as(&f, CONTRIBUTOR, feed()).rows().len(), 2);
}

#[test]
fn a_policy_can_be_turned_off_and_a_senseless_one_is_refused() {
    let f = masked();
    let set = |policy| f.replace_container(json!({ "dataMaskingPolicy": policy }));
    set(json!({ "includedPaths": [{ "path": "/city" }], "isPolicyEnabled": false })).ok();
    assert_eq!(call_as(&f, READER, read()).json()["city"], "Oslo");
    for (entry, words) in [
        (json!({ "path": "/jobs/[]" }), "cannot end with []"),
        (json!({ "path": "/jobs/[1]/firm" }), "one element"),
        (json!({ "path": "/a", "strategy": "Hash" }), "MaskSubstring"),
        (
            json!({ "path": "/a", "strategy": "MaskSubstring", "startPosition": -1 }),
            "startPosition",
        ),
    ] {
        set(json!({ "includedPaths": [entry] })).assert_refused(400, words);
    }
    set(json!({ "includedPaths": [{ "path": "/a" }], "excludedPaths": [{ "path": "/a/b" }] }))
        .assert_refused(400, "only if it includes");
}
