//! Bodies, arguments, replies, errors, the log and the clock.

use cosmolite_engine::{DataCall, ScriptKind};
use serde_json::json;

use crate::fixture::{Fixture, START_MILLIS, key};

#[test]
fn a_body_is_a_function_in_any_of_its_forms() {
    let fixture = Fixture::new();
    for body in [
        "function (a, b) { __.response.setBody(a + b); }",
        "function sum(a, b) { __.response.setBody(a + b); };",
        "// Adds.\n/* function */ function(a, b) { total = a + b; __.response.setBody(total) } // end",
        "function (a, b) { reply(a + b); } function reply(v) { __.response.setBody(v); }",
        "async function sum(a, b) { __.response.setBody(await a + b); }",
        "(a, b) => __.response.setBody(a + b)",
    ] {
        assert_eq!(fixture.execute(body, "[1, 2]").ok(), 3, "{body}");
    }
}

#[test]
fn a_body_is_compiled_when_it_is_stored_and_not_run() {
    let fixture = Fixture::new();
    let script =
        |body| json!({ "id": "s", "body": body, "triggerType": "pre", "triggerOperation": "all" });
    for kind in [ScriptKind::StoredProcedure, ScriptKind::Trigger, ScriptKind::Udf] {
        let answer = fixture.store(kind, script("function () {\n var = 1; }"));
        answer.fails(400, "compiling Javascript. Exception = SyntaxError");
        answer.fails(400, "script.js:2");
        fixture.store(kind, script("var = ((( ;")).fails(400, "SyntaxError");
        fixture.store(kind, script("function () {} for (;;) {}")).ok();
    }
    fixture.store(ScriptKind::Udf, script("plain words")).fails(400, "SyntaxError");
    fixture.execute("plain words", "").fails(400, "compiling Javascript");
    fixture.execute("42", "").fails(400, "not a function");
}

#[test]
fn arguments_are_read_as_apply_reads_them() {
    let fixture = Fixture::new();
    let echo = "function (...all) { __.response.setBody(all); }";
    for (body, arguments) in [
        ("null", json!([])),
        (r#"{"a":1}"#, json!([])),
        (r#"{"0":"x","1":2,"2":3,"length":2}"#, json!(["x", 2])),
        (r#"{"0":"x","1":2,"length":"1"}"#, json!(["x"])),
    ] {
        assert_eq!(fixture.execute(echo, body).ok(), arguments);
    }
    fixture.execute(echo, r#"{"length":1e9}"#).fails(400, "must be a JSON array");
}

#[test]
fn a_call_needs_a_procedure_a_key_and_an_array() {
    let fixture = Fixture::new();
    fixture.execute("function () {}", "5").fails(400, "must be a JSON array");
    fixture.execute("function () {}", "[1,").fails(400, "payload is invalid");
    let call = |id: &str, key| {
        let arguments = Default::default();
        fixture.data(DataCall::Execute { procedure: id.into(), key, arguments, log: false })
    };
    call("absent", key("p")).fails(404, "Not Found");
    call("s", None).fails(400, "partition key");
    assert_eq!(call("s", key("p")).0.receipt.script_log, None);
}

#[test]
fn the_response_starts_empty_and_has_only_a_body_to_write() {
    let fixture = Fixture::with_items(2);
    assert_eq!(fixture.run("return 1").ok(), "");
    assert_eq!(
        fixture.run("__.response.appendBody(1); __.response.appendValue('Body', 2)").ok(),
        "12"
    );
    assert_eq!(fixture.run("reply({ a: [null] })").ok(), json!({ "a": [null] }));
    let usage = fixture.run("reply(__.response.getResourceQuotaCurrentUsage())").ok();
    assert!(usage.as_str().unwrap().contains("documentsCount=3;"));
    fixture.run("__.response.setValue('x', 1)").fails(400, "Cannot set new values: x");
    fixture.run("__.request.setBody(1)").fails(400, "Not a writable property: Body");
}

#[test]
fn an_error_passes_its_number_on_as_the_substatus() {
    let fixture = Fixture::new();
    for (statements, words, substatus) in [
        ("throw new Error('x')", "Exception = Error: x\r\nStack trace: Error: x\n", None),
        ("throw new Error(ErrorCodes.Conflict, 'x')", "Exception = Error: x", Some(409)),
        ("throw Error(7, 'x')", "Exception = Error: x", Some(7)),
        ("class E extends Error {}; throw new E(8, 'x')", "Exception = Error: x", Some(8)),
        ("throw 'x'", "Exception = x", None),
        ("throw { code: 1 }", r#"Exception = {"code":1}"#, None),
        ("__.readDocument(at('a'), (error) => { throw error; })", "does not exist", Some(404)),
        ("__.readDocument(at('a'))", "does not exist", Some(404)),
    ] {
        assert_eq!(fixture.run(statements).fails(400, words).substatus, substatus, "{statements}");
    }
    assert_eq!(fixture.run("reply(new TypeError('x') instanceof Error)").ok(), true);
}

#[test]
fn a_throw_or_an_abort_undoes_the_writes_and_is_charged() {
    let fixture = Fixture::new();
    let bare = fixture.run("").0.receipt.charge;
    assert_eq!(bare.as_ru(), 2.0);
    let write = fixture.run("add('kept')").0.receipt.charge;
    assert!(write.as_ru() > 7.0);
    for ending in ["throw new Error('no')", "try { getContext().abort(new Error('no')) } catch {}"]
    {
        let answer = fixture.run(&format!("add('a', () => {{ {ending} }})"));
        answer.fails(400, "Error: no");
        assert_eq!((answer.0.receipt.charge, fixture.count()), (write, 1));
    }
}

#[test]
fn promises_run_and_a_rejection_is_lost() {
    let fixture = Fixture::new();
    let body = "const added = (id) => new Promise((done) => add(id, (_, item) => done(item.id)));
        (async () => { reply([await added('a'), await added('b')]); throw new Error('lost'); })();";
    assert_eq!(fixture.run(body).ok(), json!(["a", "b"]));
}

#[test]
fn the_log_comes_back_even_from_a_failure() {
    let answer = Fixture::new().run("console.log('%s%% of %s', 5, 'é'); console.log(1); throw 0");
    answer.fails(400, "Exception = 0");
    assert_eq!(answer.0.receipt.script_log.unwrap(), "5% of é1");
}

#[test]
fn date_shows_the_emulators_clock() {
    let fixture = Fixture::new();
    fixture.account.advance_clock(60).unwrap();
    let now = START_MILLIS + 60_000;
    let body = "reply([Date.now(), +new Date(), Date.parse(Date()), +new Date(5)])";
    assert_eq!(fixture.run(body).ok(), json!([now, now, now, 5]));
    fixture.account.set_frozen(false);
    fixture.step_time_by(1);
    assert_eq!(fixture.run("const start = Date.now(); reply(Date.now() > start)").ok(), true);
}

#[test]
fn a_script_finds_no_host_and_no_earlier_run() {
    let fixture = Fixture::new();
    fixture.run("leftover = 1; Object.prototype.leftover = 1").ok();
    let names = "['leftover', 'std', 'os', 'require', 'process', 'fetch', 'setTimeout', 'print']";
    assert_eq!(
        fixture.run(&format!("reply({names}.filter((n) => n in globalThis))")).ok(),
        json!([])
    );
    assert_eq!(fixture.run("import('os').catch(() => reply('refused'))").ok(), "refused");
}
