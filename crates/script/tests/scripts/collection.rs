use serde_json::json;

use crate::fixture::Fixture;

#[test]
fn each_write_sees_those_before_it_and_all_commit_as_one() {
    let fixture = Fixture::with_items(1);
    let lsn = fixture.read("0").0.receipt.range.unwrap().lsn;
    let answer = fixture.run(
        "__.createDocument(link, JSON.stringify({ id: 'a', pk: 'p', n: 1 }), (_, made) =>
          __.replaceDocument(made._self, { ...made, n: 2 }, { etag: made._etag }, () =>
            __.patchDocument(at('a'), [{ op: 'incr', path: '/n', value: 10 }], (_, patched) =>
              __.upsertDocument(__.getAltLink(), { id: 'b', pk: 'p', n: patched.n }, () =>
                __.deleteDocument(at(0), () =>
                  __.readDocuments(link, (_, items) => reply(items.map((i) => [i.id, i.n]))))))))",
    );
    assert_eq!(answer.ok(), json!([["a", 12], ["b", 12]]));
    assert_eq!(answer.0.receipt.range.unwrap().lsn, lsn + 1);
    assert_eq!(fixture.read("b").ok()["n"], 12);
    fixture.read("0").fails(404, "");
}

#[test]
fn callbacks_run_in_order_after_their_caller_has_returned() {
    let body = "const seen = []; reply(seen);
        add('a', () => { add('c', () => seen.push('c')); seen.push('a'); });
        add('b', () => seen.push('b'));
        seen.push('main');";
    assert_eq!(Fixture::new().run(body).ok(), json!(["main", "a", "b", "c"]));
}

#[test]
fn a_refused_operation_gives_its_status_and_the_script_goes_on() {
    let fixture = Fixture::with_items(1);
    for (call, status, words) in [
        ("add(0, then)", 409, "already exists"),
        ("__.readDocument(at('other'), then)", 404, "does not exist"),
        ("__.readDocument(link + 'docs/0', then)", 400, "is not a rid"),
        ("__.deleteDocument(at(0), { etag: 'stale' }, then)", 412, "precondition"),
        ("__.upsertDocument(link, { id: '0', pk: 'p' }, { etag: 'stale' }, then)", 412, ""),
        ("__.createDocument(link, { pk: 'q' }, then)", 400, "originating from scripts"),
        (
            "__.createDocument(link, {}, { disableAutomaticIdGeneration: true }, then)",
            400,
            "'id; '",
        ),
        ("__.createDocument(link, { pk: 'p', s: 'x'.repeat(3e6) }, then)", 413, "too large"),
        ("__.readDocuments(link, { continuation: 'x' }, then)", 400, "Continuation"),
        ("__.readDocuments(link, { pageSize: -2 }, then)", 400, "PageSize"),
    ] {
        let body = format!("const then = (error) => reply([error.number, error.body]); {call}");
        let error = fixture.run(&body).ok();
        assert!(
            error[0] == status && error[1].as_str().unwrap().contains(words),
            "{call}: {error}"
        );
    }
}

#[test]
fn a_malformed_call_throws() {
    let fixture = Fixture::new();
    for (call, words) in [
        ("__.readDocuments('dbs/d/colls/c2')", "outside current collection"),
        ("__.readDocument('dbs/d/colls/c2/docs/a')", "outside current collection"),
        ("__.readDocument(link)", "Invalid document link"),
        ("__.readDocuments()", "Invalid collection link"),
        ("__.createDocument(link, 1)", "must be an object or a string"),
        ("__.readDocuments(link, 1)", r#""options" parameter"#),
        ("__.readDocuments(link, {}, 1)", r#""callback" parameter"#),
        ("__.readAttachments(at('a'))", "does not support attachments"),
    ] {
        assert_eq!(fixture.run(call).fails(400, words).substatus, Some(400), "{call}");
    }
}

#[test]
fn an_item_without_an_id_gets_a_guid() {
    let body = "const item = { pk: 'p' };
        __.createDocument(link, item, (_, a) => __.upsertDocument(link, item, (_, b) =>
          reply([/^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/.test(a.id), a.id != b.id, item])))";
    assert_eq!(Fixture::new().run(body).ok(), json!([true, true, { "pk": "p" }]));
}

#[test]
fn a_read_can_be_conditional() {
    let body = "__.readDocument(at(0), (_, item) =>
        __.readDocument(at(0), { ifNoneMatch: item._etag }, (...answer) => reply(answer)))";
    assert_eq!(Fixture::with_items(1).run(body).ok(), json!([null, null, { "notModified": true }]));
}

#[test]
fn a_feed_pages_through_the_partition_while_it_is_deleted() {
    let fixture = Fixture::with_items(5);
    let body = "const sizes = []; reply(sizes);
        (function page(continuation) {
          __.readDocuments(link, { pageSize: 2, continuation }, (_, items, options) => {
            sizes.push(items.length);
            items.forEach((item) => __.deleteDocument(item._self));
            if (options.continuation) page(options.continuation);
          });
        })()";
    assert_eq!(fixture.run(body).ok(), json!([2, 2, 1]));
    assert_eq!(fixture.count(), 1);
}

#[test]
fn an_expired_item_is_hidden_and_gives_up_its_id() {
    let fixture = Fixture::new();
    fixture.run("__.createDocument(link, { id: 'a', pk: 'p', ttl: 10 })").ok();
    fixture.account.advance_clock(10).unwrap();
    let body = "const seen = []; reply(seen);
        __.readDocument(at('a'), (error) => seen.push(error.number));
        __.readDocuments(link, (_, items) => seen.push(items.length));
        add('a');
        __.readDocuments(link, (_, items) => seen.push(items.length));";
    assert_eq!(fixture.run(body).ok(), json!([404, 0, 1]));
}

#[test]
fn the_partition_key_definition_has_the_names_of_each_path() {
    let paths = Fixture::new().run("reply(__.getPartitionKeyDefinition())");
    assert_eq!(paths.ok(), json!([["pk"]]));
}
