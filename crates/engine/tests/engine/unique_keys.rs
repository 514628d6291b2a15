//! Unique keys whose paths lead through arrays.

use serde_json::{Value, json};

use crate::fixture::*;

fn unique_on(paths: &[&str]) -> Fixture {
    Fixture::new(json!({ "uniqueKeyPolicy": { "uniqueKeys": [{ "paths": paths }] } }))
}

fn put(f: &Fixture, id: &str, mut members: Value) -> u16 {
    members["id"] = id.into();
    f.upsert(members).status()
}

#[test]
fn no_two_items_share_an_element_but_one_may_repeat_it() {
    let f = unique_on(&["/tags/[]"]);
    assert_eq!(put(&f, "1", json!({ "tags": ["a", "b", "a"] })), 201);
    assert_eq!(put(&f, "2", json!({ "tags": ["c", "b"] })), 409);
    assert_eq!(put(&f, "1", json!({ "tags": ["a"] })), 200);
    assert_eq!(put(&f, "2", json!({ "tags": ["c", "b"] })), 201);
    assert_eq!([put(&f, "3", json!({ "tags": [] })), put(&f, "4", json!({}))], [201, 409]);
}

#[test]
fn paths_through_one_array_take_their_values_from_one_element() {
    let f = unique_on(&["/phones/[]/kind", "/country", "/phones/[]/number"]);
    let phone = |kind, number| json!({ "kind": kind, "number": number });
    let owner = |country, phones| json!({ "country": country, "phones": phones });
    assert_eq!(put(&f, "1", owner("NO", vec![phone("home", 1), phone("work", 2)])), 201);
    assert_eq!(put(&f, "2", owner("NO", vec![phone("home", 2)])), 201);
    assert_eq!(put(&f, "3", owner("SE", vec![phone("work", 2)])), 201);
    assert_eq!(put(&f, "4", owner("NO", vec![phone("work", 2)])), 409);
}

#[test]
fn too_many_combinations_are_refused() {
    let (f, many) = (unique_on(&["/a/[]", "/b/[]"]), Vec::from_iter(0..101));
    f.create(json!({ "id": "1", "a": many, "b": many })).assert_refused(400, "10000 values");
}
