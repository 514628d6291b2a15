use cosmolite_engine::*;
use serde_json::{Value, json};

use crate::fixture::*;

pub(crate) fn create(item: Value) -> ItemAction {
    ItemAction::Create { body: body(keyed(item)) }
}

#[test]
fn later_operations_see_earlier_ones_and_all_share_an_lsn() {
    let f = Fixture::new(json!({ "uniqueKeyPolicy": { "uniqueKeys": [{ "paths": ["/sku"] }] } }));
    let lsn = f.create(json!({ "id": "old", "sku": 1 })).lsn();
    let answer = f.batch(
        BatchMode::Atomic,
        vec![
            ItemAction::Replace {
                name: "old".into(),
                body: body(keyed(json!({ "id": "renamed", "sku": 2 }))),
            },
            create(json!({ "id": "old", "sku": 1 })),
            ItemAction::Delete { name: "renamed".into() },
            create(json!({ "id": "new", "sku": 2 })),
            ItemAction::Read { name: "new".into() },
        ],
    );
    assert_eq!((answer.status(), answer.batch_statuses()), (200, vec![200, 201, 204, 201, 200]));
    assert_eq!((answer.lsn(), f.ids()), (lsn + 1, vec!["old".to_owned(), "new".to_owned()]));
    assert_eq!(f.create(json!({ "id": "rival", "sku": 2 })).status(), 409);
}

#[test]
fn one_failure_undoes_an_atomic_batch_but_not_a_bulk_request() {
    let actions = || ["a", "a", "b"].map(|id| create(json!({ "id": id }))).to_vec();
    for (mode, statuses, kept) in [
        (BatchMode::Atomic, [424, 409, 424], &[][..]),
        (BatchMode::Bulk { continue_on_error: false }, [201, 409, 424], &["a"]),
        (BatchMode::Bulk { continue_on_error: true }, [201, 409, 201], &["a", "b"]),
    ] {
        let f = Fixture::new(json!({}));
        let answer = f.batch(mode, actions());
        assert_eq!((answer.status(), answer.batch_statuses()), (207, statuses.to_vec()));
        assert_eq!(answer.charge(), f.stats().request_ru.as_ru());
        assert_eq!(f.ids(), kept);
    }
}

#[test]
fn only_the_reads_of_a_batch_wait_for_the_session_token() {
    let f = Fixture::new(json!({}));
    let run = |mode, actions: Vec<ItemAction>| {
        let entry =
            |action: ItemAction| BatchEntry { key: None, operation: action.into(), minimal: false };
        let (scope, entries) =
            (Scope::of_key(key(&json!("p"))), actions.into_iter().map(entry).collect());
        let call = DataCall::Batch(Batch { mode, scope, entries });
        let context = Context { session_token: Some("0:-1#2000".into()), ..Context::default() };
        f.run_in(Operation::Data { container: path(), call }, context)
    };
    let upsert = |id: &str| ItemAction::Upsert { body: body(keyed(json!({ "id": id }))) };
    let read = || ItemAction::Read { name: "a".into() };
    assert_eq!(run(BatchMode::Atomic, vec![upsert("a")]).batch_statuses(), [201]);
    let refused = run(BatchMode::Atomic, vec![upsert("b"), read()]);
    assert!(refused.error().is(Status::NotFound, substatus::READ_SESSION_NOT_AVAILABLE));
    let bulk = run(BatchMode::Bulk { continue_on_error: true }, vec![read(), upsert("b")]);
    assert_eq!(bulk.batch_statuses(), [404, 201]);
}

#[test]
fn batches_have_limits() {
    let f = Fixture::new(json!({}));
    f.create(json!({ "id": "big", "text": "x".repeat(1_500_000) })).ok();
    let reads = |count| vec![ItemAction::Read { name: "big".into() }; count];
    f.batch(BatchMode::Atomic, reads(0)).assert_refused(400, "has no operations");
    f.batch(BatchMode::Atomic, reads(101))
        .assert_refused(400, "more operations than what is supported");
    assert_eq!(f.batch(BatchMode::Atomic, reads(4)).batch_statuses(), [424, 424, 424, 413]);
    assert_eq!(
        f.batch(BatchMode::Bulk { continue_on_error: true }, reads(4)).batch_statuses(),
        [200, 200, 200, 413]
    );
    let foreign = f.batch(BatchMode::Atomic, vec![create(json!({ "id": "a", "pk": "other" }))]);
    assert!(matches!(foreign.ok(), Outcome::Batch { substatus: Some(1001), .. }));
}

#[test]
fn bulk_for_a_range_that_has_split_writes_nothing() {
    let f = Fixture::new(json!({}));
    f.account.split(&path(), None).unwrap();
    let entry = |pk: u32| BatchEntry {
        key: Some(key(&json!(pk))),
        operation: create(json!({ "id": "a", "pk": pk })).into(),
        minimal: false,
    };
    for range_id in [0, 1] {
        let mode = BatchMode::Bulk { continue_on_error: true };
        let answer = f.data(DataCall::Batch(Batch {
            mode,
            scope: range(range_id),
            entries: (0..20).map(entry).collect(),
        }));
        assert_eq!((answer.status(), answer.error().substatus), (410, Some(1002)));
    }
    assert!(f.ids().is_empty());
}
