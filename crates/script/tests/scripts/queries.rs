//! SQL in scripts, and user-defined functions in SQL.

use serde_json::json;

use crate::fixture::Fixture;

#[test]
fn a_query_sees_the_partition_with_the_scripts_own_writes() {
    // Enough items for an index, which is built between the writes.
    let fixture = Fixture::with_items(100);
    let body = "const seen = []; reply(seen);
        const query = 'SELECT VALUE c.id FROM c WHERE c.n < @n ORDER BY c.n DESC';
        const ask = () => __.queryDocuments(link, { query, parameters: [{ name: '@n', value: 2 }] },
          (_, ids) => seen.push(ids));
        __.createDocument(link, { id: 'a', pk: 'p', n: -1 }); ask();
        __.deleteDocument(at(1)); ask();
        __.queryDocuments(link, 'SELECT VALUE COUNT(1) FROM c', (_, count) => seen.push(count));
        __.queryDocuments(link, 'SELECT * FROM c WHERE c.pk = \"q\"', (_, rows) => seen.push(rows));";
    assert_eq!(fixture.run(body).ok(), json!([["1", "0", "a"], ["0", "a"], [100], []]));
}

#[test]
fn a_query_in_a_script_pages_calls_udfs_and_reports_its_faults() {
    let fixture = Fixture::with_items(3);
    fixture.define_udf("twice", "function (n) { return 2 * n; }");
    let body = "const pages = []; reply(pages);
        (function page(continuation) {
          __.queryDocuments(link, 'SELECT VALUE udf.twice(c.n) FROM c', { pageSize: 2, continuation },
            (_, rows, options) => { pages.push(rows); if (options.continuation) page(options.continuation); });
        })()";
    assert_eq!(fixture.run(body).ok(), json!([[0, 2], [4]]));
    assert_eq!(
        fixture.run("__.queryDocuments(link, 'SELEC')").fails(400, "SC1001").substatus,
        Some(400)
    );
}

#[test]
fn every_kind_of_value_goes_into_a_udf_and_comes_back() {
    let fixture = Fixture::with_items(2);
    fixture.define_udf("same", "function (value) { return value; }");
    for value in [json!(null), json!(true), json!(3), json!(0.5), json!("é"), json!([{ "a": [1] }])]
    {
        assert_eq!(fixture.query(&format!("SELECT VALUE udf.same({value})")).ok(), json!([value]));
    }
    assert_eq!(fixture.query("SELECT udf.same(undefined) AS a").ok(), json!([{}]));
    assert_eq!(
        fixture.query("SELECT VALUE c.id FROM c WHERE udf.same(c).n = 1").ok(),
        json!(["1"])
    );
}

#[test]
fn a_udf_has_the_clock_but_no_context_and_no_state_of_another() {
    let fixture = Fixture::new();
    fixture.define_udf("a", "function () { mark = 1; return new Date(); }");
    fixture.define_udf("b", "() => [typeof mark, typeof getContext, typeof __].join()");
    let rows = fixture.query("SELECT VALUE [udf.a(), udf.b()]").ok();
    assert_eq!(rows, json!([["2027-01-15T08:00:00.000Z", "undefined,undefined,undefined"]]));
}

#[test]
fn a_udf_that_fails_or_passes_a_limit_fails_the_query() {
    let fixture = Fixture::new();
    assert_eq!(fixture.query("SELECT VALUE udf.f() FROM c").ok(), json!([]), "no row needs it");
    fixture.query("SELECT VALUE udf.f()").fails(400, "function 'f' is not present");
    let failing = |statements: &str| {
        fixture.define_udf("f", &format!("function f() {{ {statements} }}"));
        fixture.query("SELECT VALUE udf.f()")
    };
    failing("throw new Error('no')").fails(400, "Exception = Error: no");
    failing("f()").fails(400, "1 MB of stack");
    failing("new Uint8Array(2e8)").fails(400, "128 MB of memory");
    failing("return 'x'.repeat(5e6)").fails(400, "larger than");
    failing("let a = []; for (let i = 0; i < 200; i++) a = [a]; return a").fails(400, "nesting");
    fixture.step_time_by(250);
    failing("for (;;) {}").fails(408, "5000 ms");
}

/// QuickJS looks at the time only every few thousand steps, which here is after minutes.
#[test]
fn a_udf_with_slow_steps_is_left_behind_when_its_time_is_up() {
    let fixture = Fixture::new();
    let sorts = "function () { const all = new Float64Array(2e5).map(Math.random); for (;;) all.slice().sort(); }";
    fixture.define_udf("slow", sorts);
    fixture.step_time_by(100);
    for spelling in ["udf.slow()", "udf .slow()", "udf\n.slow()"] {
        fixture.query(&format!("SELECT VALUE {spelling}")).fails(408, "5000 ms");
    }
    fixture
        .run("__.queryDocuments(link, 'SELECT VALUE udf.slow()', () => {})")
        .fails(408, "5000 ms");
    assert!(!fixture.is_key_held());
}

#[test]
fn a_udf_is_not_called_with_an_undefined_argument() {
    let fixture = Fixture::with_items(2);
    fixture.define_udf("shout", "function (text) { return text.toUpperCase(); }");
    assert_eq!(fixture.query("SELECT udf.shout(c.absent) AS a FROM c").ok(), json!([{}, {}]));
}
