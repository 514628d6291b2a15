use cosmolite_engine::{Context, ItemAction, Operation, Request};
use serde_json::{Value, json};

use crate::fixture::*;

fn patched(operations: Value) -> (Answer, Value) {
    let f = Fixture::new(json!({ "defaultTtl": -1 }));
    f.create(json!({ "id": "a", "v": { "n": 1, "list": [1, 2], "a/b": "text" } })).ok();
    (f.patch("a", json!({ "operations": operations })), f.read("a").json()["v"].clone())
}

#[test]
fn each_operation_on_members_and_elements() {
    for (op, path, value, member, expected) in [
        ("add", "/v/new", json!(null), "new", json!(null)),
        ("add", "/v/list/0", json!(0), "list", json!([0, 1, 2])),
        ("add", "/v/list/-", json!(3), "list", json!([1, 2, 3])),
        ("set", "/v/list/0", json!(0), "list", json!([0, 2])),
        ("set", "/v/list/2", json!(3), "list", json!([1, 2, 3])),
        ("replace", "/v/a~1b", json!({ "x": 1 }), "a/b", json!({ "x": 1 })),
        ("remove", "/v/list/0", json!(null), "list", json!([2])),
        ("incr", "/v/n", json!(0.5), "n", json!(1.5)),
        ("incr", "/v/n", json!(9_007_199_254_740_992i64), "n", json!(9_007_199_254_740_993i64)),
        ("incr", "/v/new", json!(-2), "new", json!(-2)),
        ("move", "/v/list/1", json!(null), "list", json!([1, 1, 2])),
    ] {
        let (answer, stored) =
            patched(json!([{ "op": op, "path": path, "value": value, "from": "/v/n" }]));
        assert_eq!(answer.json()["v"], stored);
        assert_eq!(stored.get(member), Some(&expected), "{op} {path}");
        assert_eq!(stored.get("n").is_none(), op == "move");
    }
}

#[test]
fn a_fault_undoes_the_operations_before_it() {
    for (operation, text) in [
        (
            json!({ "op": "replace", "path": "/v/x", "value": 1 }),
            "For Operation(2): Node('x') to be replaced is absent.",
        ),
        (
            json!({ "op": "remove", "path": "/v/x" }),
            "Path(from 'x') on which patch operation has to be applied is absent.",
        ),
        (json!({ "op": "incr", "path": "/v/list", "value": 1 }), "Node('list') is not a number."),
        (
            json!({ "op": "add", "path": "/x/y", "value": 1 }),
            "Add Operation can only create a child",
        ),
        (
            json!({ "op": "add", "path": "/v/list/5", "value": 1 }),
            "Index('5') to operate on is out of array bounds.",
        ),
        (json!({ "op": "move", "from": "/v", "path": "/v/inner" }), "cannot lie under"),
        (json!({ "op": "set", "path": "/id", "value": "b" }), "Cannot patch system property 'id'."),
        (
            json!({ "op": "set", "path": "/pk", "value": "q" }),
            "doesn't match the one specified in the header",
        ),
        (json!({ "op": "set", "path": "/ttl", "value": 0 }), "The input ttl '0' is invalid"),
        (json!({ "op": "copy", "path": "/x" }), "'op' property in patch request: 'copy'"),
        (json!({ "op": "set", "value": 1 }), "The required property 'path' could not be found"),
    ] {
        let (answer, stored) =
            patched(json!([{ "op": "incr", "path": "/v/n", "value": 1 }, operation]));
        answer.assert_refused(400, text);
        assert_eq!(stored["n"], 1);
    }
}

#[test]
fn a_patch_has_one_to_ten_operations() {
    let increments =
        |count| patched(vec![json!({ "op": "incr", "path": "/v/n", "value": 1 }); count].into());
    assert_eq!([0, 10, 11].map(|count| increments(count).0.status()), [304, 200, 400]);
}

#[test]
fn long_work_is_left_to_a_thread_that_may_block() {
    let f = Fixture::new(json!({}));
    f.create(json!({ "id": "small" })).ok();
    f.create(json!({ "id": "large", "text": "x".repeat(100_000) })).ok();
    let spent = f.stats().request_ru;
    let try_patch = |id: &str, condition: String| {
        let operations = json!([{ "op": "incr", "path": "/n", "value": 1 }]);
        let body = body(json!({ "condition": condition, "operations": operations }));
        let call = item_call(&json!("p"), ItemAction::Patch { name: id.into(), body });
        let operation = Operation::Data { container: path(), call };
        f.account.try_execute(&Request { operation, context: Context::default() })
    };
    assert!(try_patch("large", String::new()).is_none());
    assert!(try_patch("small", format!("from c where {}true", "true and ".repeat(1000))).is_none());
    assert!(try_patch("small", "from c where RegexMatch(c.id, 's')".into()).is_none());
    assert_eq!(f.stats().request_ru, spent);
    assert!(try_patch("small", String::new()).unwrap().result.is_ok());
    assert_eq!(f.read("small").json()["n"], 1);
}

#[test]
fn a_path_is_a_json_pointer_to_the_letter() {
    let f = Fixture::new(json!({}));
    f.create(json!({ "id": "a" })).ok();
    let set = |path: &str| f.patch("a", json!([{ "op": "set", "path": path, "value": 3 }]));
    assert_eq!(set("/").json()[""], 3);
    assert_eq!(set("/~01").json()["~1"], 3);
    for path in ["/a~2", "/a~"] {
        set(path).assert_refused(400, "write '~0' for '~'");
    }
    set("/absent/child")
        .assert_refused(400, "'absent'. Learn more: https://aka.ms/cosmosdbpatchdocs");
}
