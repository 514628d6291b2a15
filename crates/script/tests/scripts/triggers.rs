use cosmolite_engine::{ItemAction, ScriptKind};
use serde_json::json;

use crate::fixture::{Fixture, create};

fn define(fixture: &Fixture, id: &str, [when, operation]: [&str; 2], statements: &str) {
    let body = format!("function () {{ {statements} }}");
    let trigger =
        json!({ "id": id, "body": body, "triggerType": when, "triggerOperation": operation });
    fixture.store(ScriptKind::Trigger, trigger).ok();
}

fn new_item() -> ItemAction {
    create(json!({ "id": "a", "pk": "p" }))
}

#[test]
fn a_pre_trigger_sees_the_stored_item_of_a_delete_and_its_link_in_a_replace() {
    let fixture = Fixture::new();
    let stored = fixture.write(new_item(), "", "").ok();
    define(
        &fixture,
        "tell",
        ["Pre", "All"],
        "const it = __.request.getBody(); throw new Error(it.id + it.n + it._self)",
    );
    let link = stored["_self"].as_str().unwrap();
    let delete = |id: &str| fixture.write(ItemAction::Delete { name: id.into() }, "tell", "");
    let body = json!({ "id": "a", "pk": "p", "n": 2 }).to_string().into();
    let replace = fixture.write(ItemAction::Replace { name: "a".into(), body }, "tell", "");
    for (answer, told) in [(delete("a"), "aundefined"), (replace, "a2")] {
        answer.fails(400, &format!("{told}{link}"));
    }
    delete("absent").fails(404, "");
}

#[test]
fn a_pre_trigger_rewrites_the_item_and_a_post_trigger_only_the_reply() {
    let fixture = Fixture::new();
    let rename = "if (getContext().getResponse) throw 0;
        __.request.setBody({ ...__.request.getBody(), id: 'b' })";
    define(&fixture, "pre", ["pre", "create"], rename);
    let report =
        "__.response.setBody({ sent: __.request.getBody(), ts: __.response.getBody()._ts })";
    define(&fixture, "post", ["Post", "All"], report);
    let reply = fixture.write(new_item(), "pre", "post").ok();
    let stored = fixture.read("b").ok();
    assert_eq!(reply, json!({ "sent": { "id": "b", "pk": "p" }, "ts": stored["_ts"] }));
}

#[test]
fn a_body_that_is_left_alone_keeps_its_large_integers() {
    let fixture = Fixture::new();
    define(&fixture, "pre", ["Pre", "All"], "__.request.setBody(__.request.getBody())");
    let item = json!({ "id": "a", "pk": "p", "n": i64::MAX });
    assert_eq!(fixture.write(create(item), "pre", "").ok()["n"], i64::MAX);
}

#[test]
fn every_kind_of_write_runs_its_triggers() {
    let fixture = Fixture::new();
    for when in ["Pre", "Post"] {
        let id = format!("'{when}' + __.request.getOperationType()");
        let note = format!("__.createDocument(__.getSelfLink(), {{ id: {id}, pk: 'p' }})");
        define(&fixture, when, [when, "All"], &note);
    }
    let (name, body) = (|| "a".into(), || r#"{"id":"a","pk":"p"}"#.into());
    let patch = r#"[{"op":"set","path":"/n","value":1}]"#.into();
    for (action, operation) in [
        (new_item(), "Create"),
        (ItemAction::Upsert { body: body() }, "Upsert"),
        (ItemAction::Replace { name: name(), body: body() }, "Replace"),
        (ItemAction::Patch { name: name(), body: patch }, "Patch"),
        (ItemAction::Delete { name: name() }, "Delete"),
    ] {
        fixture.write(action, "Pre", "Post").ok();
        fixture.read(&format!("Pre{operation}")).ok();
        fixture.read(&format!("Post{operation}")).ok();
    }
    fixture.write(ItemAction::Read { name: "PreCreate".into() }, "absent", "").ok();
}

#[test]
fn a_failure_anywhere_undoes_the_triggers_and_the_write() {
    let fixture = Fixture::with_items(1);
    define(&fixture, "note", ["Pre", "All"], "__.createDocument(__.getSelfLink(), { pk: 'p' })");
    define(&fixture, "move", ["Pre", "All"], "__.request.setBody({ id: 'a', pk: 'q' })");
    define(&fixture, "veto", ["Post", "All"], "throw new Error(403, 'no')");
    fixture.write(create(json!({ "id": "0", "pk": "p" })), "note", "").fails(409, "");
    fixture.write(new_item(), "move", "").fails(400, "PartitionKey");
    assert_eq!(fixture.write(new_item(), "note", "veto").fails(400, "no").substatus, Some(403));
    assert_eq!(fixture.count(), 2);
}

#[test]
fn the_trigger_must_be_one_of_the_right_type_and_operation() {
    let fixture = Fixture::new();
    define(&fixture, "t", ["Pre", "Delete"], "");
    fixture.write(new_item(), "x", "").fails(400, "'x' for the document is not present");
    fixture.write(new_item(), "", "t").fails(400, "triggerType");
    fixture.write(new_item(), "t", "").fails(400, "triggerOperation");
    fixture.write(new_item(), "t,t", "").fails(400, "Only one");
    assert_eq!(fixture.count(), 0);
}
