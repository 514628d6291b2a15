//! The most that a logical partition may hold.

use cosmolite_engine::*;
use serde_json::{Value, json};

use crate::fixture::*;

fn kilobyte(id: &str) -> Value {
    keyed(json!({ "id": id, "text": "x".repeat(800) }))
}

fn full() -> Fixture {
    let f = Fixture::featuring(json!({ "defaultTtl": 60 }), |it| it.key_storage_bytes = 2500);
    ["a", "b", "c"].into_iter().for_each(|id| assert_eq!(f.create(kilobyte(id)).status(), 201));
    f
}

#[test]
fn a_full_key_cannot_grow_and_others_can() {
    let f = full();
    assert!(f.create(json!({ "id": "d" })).error().is(Status::Forbidden, 1014));
    let longer = json!({ "operations": [{ "op": "add", "path": "/more", "value": 1 }] });
    assert_eq!(f.patch("a", longer).status(), 403);
    assert_eq!(f.create(json!({ "id": "d", "pk": "q" })).status(), 201);
    assert_eq!((f.read("a").status(), f.replace("a", kilobyte("a")).status()), (200, 200));
}

#[test]
fn room_comes_back_by_a_delete_a_smaller_version_or_the_purge() {
    let ways: [fn(&Fixture); 3] =
        [|f| drop(f.delete("a")), |f| drop(f.upsert(json!({ "id": "a" }))), |f| f.advance(61)];
    for make_room in ways {
        let f = full();
        f.account.split(&path(), None).unwrap();
        assert_eq!(f.create(kilobyte("d")).status(), 403);
        make_room(&f);
        assert_eq!(f.create(kilobyte("d")).status(), 201);
    }
}

#[test]
fn a_batch_may_use_the_room_that_it_has_made() {
    let (create, delete) =
        (ItemAction::Create { body: body(kilobyte("d")) }, ItemAction::Delete { name: "a".into() });
    let statuses = |actions| full().batch(BatchMode::Atomic, actions).batch_statuses();
    assert_eq!(statuses(vec![create.clone(), delete.clone()]), [403, 424]);
    assert_eq!(statuses(vec![delete, create]), [204, 201]);
}
