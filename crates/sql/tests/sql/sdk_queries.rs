//! The queries that SDKs and their frameworks write by themselves, in the forms that they use.

use cosmolite_model::{ChildKind, Rid};
use cosmolite_sql::{Features, ItemPath, Query, QuerySpec, Schema, Schemaless};
use serde_json::{Value, json};

use crate::fixture::{Items, compile, drain, items, key};

const ORDER_FILTER: &str = "{documentdb-formattableorderbyquery-filter}";
/// One for each type, in the order of types.
const TYPE_TESTS: [&str; 7] =
    ["NOT IS_DEFINED", "IS_NULL", "IS_BOOLEAN", "IS_NUMBER", "IS_STRING", "IS_ARRAY", "IS_OBJECT"];

/// Each as an SDK spells it in a filter, with the index of its type. They ascend.
const SORT_VALUES: [(&str, usize); 12] = [
    ("undefined", 0),
    ("null", 1),
    ("false", 2),
    ("true", 2),
    ("-1.0E10", 3),
    ("1.5E-7", 3),
    ("9007199254740993", 3),
    (r#""""#, 4),
    (r#""it\u0027s \"b\"\\""#, 4),
    (r#""é""#, 4),
    ("[1]", 5),
    (r#"{"a":1}"#, 6),
];
/// SDKs can write a filter only for these. Past them they use a resume filter, or give up.
const SCALAR_COUNT: usize = 10;

/// Item `n` has the `n`th value at `a`.
fn sortable_items() -> Items {
    items(SORT_VALUES.iter().zip(0_u64..).map(|((text, _), n)| {
        let rid = Rid::child(Rid::container(Rid::database(1), 1), ChildKind::Item, n + 1);
        let mut item = json!({ "n": n, "same": 1, "_rid": rid });
        if let Ok(value) = serde_json::from_str(text) {
            item["a"] = value;
        }
        item
    }))
}

fn run(body: &Value, items: &Items) -> Vec<Value> {
    let spec = QuerySpec::parse(body.to_string().as_bytes()).unwrap();
    let query = Query::compile(&spec, &Schemaless).unwrap_or_else(|error| panic!("{error} {body}"));
    drain(&query, items, 3, None).unwrap()
}

fn plan(text: &str) -> Value {
    let plan = compile(text).unwrap().plan(&key(&["/pk"]), Features::Unstated).unwrap();
    serde_json::from_str(&plan.to_json()).unwrap()
}

/// The payloads that a range gives for the rewritten form of a query.
fn resumed(text: &str, filter: &str, resume_filter: Value) -> Vec<Value> {
    let query =
        plan(text)["queryInfo"]["rewrittenQuery"].as_str().unwrap().replace(ORDER_FILTER, filter);
    let rows = run(&json!({ "query": query, "resumeFilter": resume_filter }), &sortable_items());
    rows.into_iter().map(|row| row["payload"].clone()).collect()
}

fn numbers_from(at: usize, descending: bool, inclusive: bool) -> Vec<usize> {
    let mut all = Vec::from_iter(0..SORT_VALUES.len());
    if descending {
        all.reverse();
    }
    all.into_iter().skip_while(|n| *n != at).skip(usize::from(!inclusive)).collect()
}

/// As Java writes it, and .NET for a token that has no resume values.
fn filter_from(at: usize, descending: bool, inclusive: bool) -> String {
    let (value, type_index) = SORT_VALUES[at];
    let comparison = match (type_index, descending, inclusive) {
        (0, true, false) => "false".into(),
        (0, true, true) => "NOT IS_DEFINED(c.a)".into(),
        (0, false, false) => "IS_DEFINED(c.a)".into(),
        (0, false, true) => "true".into(),
        _ => {
            let operator = [[">", ">="], ["<", "<="]][usize::from(descending)];
            format!("c.a {} {value}", operator[usize::from(inclusive)])
        }
    };
    let later = if descending { &TYPE_TESTS[..type_index] } else { &TYPE_TESTS[type_index + 1..] };
    format!(
        "( {comparison}{} )",
        String::from_iter(later.iter().map(|it| format!(" OR {it}(c.a)")))
    )
}

#[test]
fn an_order_resumes_at_every_type_in_both_directions() {
    for (direction, descending) in [("ASC", false), ("DESC", true)] {
        let one_key = format!("SELECT VALUE c.n FROM c ORDER BY c.a {direction}");
        let two_keys = format!("SELECT VALUE c.n FROM c ORDER BY c.same, c.a {direction}");
        for (at, inclusive) in (0..SORT_VALUES.len()).flat_map(|at| [(at, false), (at, true)]) {
            let expected = numbers_from(at, descending, inclusive);
            // .NET and Rust send the place beside the text, with a hash for an array or an object.
            let value = match SORT_VALUES[at] {
                (_, 0) => json!([]),
                (_, 5) => {
                    json!({ "type": "array", "low": 3156792105152516121_i64, "high": -4093997899287633148_i64 })
                }
                (_, 6) => {
                    json!({ "type": "object", "low": 6626721030009087975_i64, "high": 3382389252530516517_i64 })
                }
                (text, _) => serde_json::from_str(text).unwrap(),
            };
            let place = json!({ "value": [1, value], "exclude": !inclusive });
            assert_eq!(resumed(&two_keys, "true", place), expected, "{value} {direction}");
            if at < SCALAR_COUNT {
                let filter = filter_from(at, descending, inclusive);
                assert_eq!(resumed(&one_key, &filter, Value::Null), expected, "{filter}");
                let filter =
                    format!("( c.same > 1 OR IS_STRING(c.same) ) OR ( c.same = 1 AND {filter} )");
                assert_eq!(resumed(&two_keys, &filter, Value::Null), expected, "{filter}");
            }
        }
    }
}

#[test]
fn javascript_resumes_among_the_values_of_one_type() {
    let text = "SELECT VALUE c.n FROM c ORDER BY c.a";
    assert_eq!(resumed(text, r#"(c.a >= 'it\u0027s "b"\\')"#, Value::Null), [8, 9]);
    assert_eq!(resumed(text, "(c.a > 1.5e-7)", Value::Null), [6]);
}

#[test]
fn ordered_groups_resume_like_ordered_items() {
    let text = "SELECT VALUE c.a FROM c WHERE IS_BOOL(c.a) GROUP BY c.a ORDER BY c.a DESC";
    let last = [json!({ "groupByItems": [{ "item": false }], "payload": false })];
    assert_eq!(resumed(text, "c.a < true", Value::Null), last);
    assert_eq!(resumed(text, "true", json!({ "value": [true], "exclude": true })), last);
}

#[test]
fn generated_filters_select_their_items() {
    let items = items([
        json!({ "id": "a", "pk": "p", "name": "Ash", "age": 3, "tags": ["x"], "ok": true }),
        json!({ "id": "b", "pk": null, "name": "Birch", "age": 7, "tags": ["x", "y"], "ok": false }),
        json!({ "id": "c", "name": null, "age": 9, "tags": [], "home": { "zip code": 1 } }),
    ]);
    let parameters = json!({
        "@param_id0": "a", "@param_id1": "b", "@param_id2": "c", "@param_pk00": "p", "@pk": "p",
        "@name0": "ash", "@_ts1": 5, "@age_start2": 8, "@tags3": "y", "@__ids_0": ["b", "c"],
    });
    let parameters = parameters.as_object().unwrap().iter();
    let parameters =
        Value::from_iter(parameters.map(|(name, value)| json!({ "name": name, "value": value })));
    for (query, expected) in [
        // Reading many items, in .NET, Java, Python and Go.
        ("SELECT * FROM c WHERE c.id IN ( @param_id0,@param_id2 )", "ac"),
        ("SELECT * FROM c WHERE c.pk = @pk AND c.id IN (@param_id0, @param_id1)", "a"),
        (
            r#"SELECT * FROM c WHERE ( ( c.id = @param_id0 AND  c["pk"] = @param_pk00 ) OR ( c.id = @param_id2 AND IS_DEFINED(c["pk"]) = false ) )"#,
            "ac",
        ),
        (
            "SELECT * FROM c WHERE (c.id = @param_id1 AND IS_NULL(c.pk)) OR (c.id = @param_id2 AND IS_NULL(c.pk))",
            "b",
        ),
        ("SELECT * FROM c WHERE false", ""),
        // The leases of a change feed processor.
        ("SELECT TOP @_ts1 * FROM c WHERE STARTSWITH(c.id, '') AND c.name <> null", "ab"),
        // Spring Data.
        ("SELECT * FROM ROOT r WHERE UPPER(r.name) = UPPER(@name0)", "a"),
        ("SELECT * FROM ROOT r WHERE STRINGEQUALS(r.name, @name0, true)", "a"),
        ("SELECT * FROM ROOT r WHERE NOT CONTAINS(r.name, @name0, true)", "b"),
        ("SELECT * FROM ROOT r WHERE ((r.age BETWEEN @_ts1 AND @age_start2) OR r.ok = true)", "ab"),
        ("SELECT * FROM ROOT r WHERE (NOT IS_NULL(r.name) AND r.id NOT IN (@param_id0))", "b"),
        ("SELECT * FROM ROOT r WHERE ARRAY_CONTAINS(r.tags, @tags3) AND r.age <> 3", "b"),
        ("SELECT * FROM ROOT r ORDER BY r.age DESC OFFSET 1 LIMIT 2", "ba"),
        // LINQ and EF Core.
        (r#"SELECT VALUE root FROM root WHERE (NOT (root["id"] IN ("a", "b")))"#, "c"),
        (r#"SELECT VALUE root FROM root WHERE ((root["home"]["zip code"] ?? 0) = 1)"#, "c"),
        (
            r#"SELECT VALUE root FROM root JOIN (SELECT VALUE EXISTS(SELECT VALUE t0 FROM root JOIN t0 IN root["tags"] WHERE (t0 = "y"))) AS v0 WHERE v0"#,
            "b",
        ),
        (
            r#"SELECT VALUE root FROM root JOIN (SELECT VALUE ARRAY(SELECT VALUE MIN(t0) FROM root JOIN t0 IN root["tags"])) AS v0 WHERE (v0[0] = "x")"#,
            "ab",
        ),
        (
            r#"SELECT VALUE c FROM root c WHERE (NOT(c["ok"]) AND ARRAY_CONTAINS(@__ids_0, c["id"]))"#,
            "b",
        ),
    ] {
        let rows = run(&json!({ "query": query, "parameters": parameters }), &items);
        let ids: String = rows.iter().map(|row| row["id"].as_str().unwrap()).collect();
        assert_eq!(ids, expected, "{query}");
    }
}

#[test]
fn a_hybrid_plan_runs_with_the_statistics_that_it_gathers() {
    let items = items([json!({ "_rid": "r", "t": "red fox" }), json!({ "_rid": "s", "t": "hen" })]);
    let plan = plan("SELECT TOP 2 c.t FROM c ORDER BY RANK FullTextScore(c.t, 'hen', 'owl')");
    let plan = &plan["hybridSearchQueryInfo"];
    let counts = json!([{ "totalWordCount": 3, "hitCounts": [1, 0] }]);
    assert_eq!(
        run(&json!({ "query": plan["globalStatisticsQuery"] }), &items),
        [json!({ "documentCount": 2, "fullTextStatistics": counts })]
    );
    let mut query = plan["componentQueryInfos"][0]["rewrittenQuery"].as_str().unwrap().to_owned();
    for (name, value) in
        [("totaldocumentcount", "2"), ("totalwordcount-0", "3"), ("hitcountsarray-0", "[1,0]")]
    {
        query =
            query.replace(&format!("{{documentdb-formattablehybridsearchquery-{name}}}"), value);
    }
    let rows = run(&json!({ "query": query.replace(ORDER_FILTER, "true") }), &items);
    assert_eq!(Vec::from_iter(rows.iter().map(|row| &row["_rid"])), ["s", "r"]);
}

struct AllIndexed;

impl Schema for AllIndexed {
    fn computed_property(&self, _: &str) -> Option<&str> {
        None
    }

    fn is_indexed(&self, _: &ItemPath, _: bool) -> bool {
        true
    }
}

#[test]
fn index_metrics_have_the_paths_of_aggregates_and_quote_unusual_names() {
    let spec = QuerySpec::new("SELECT VALUE SUM(c.n) FROM c WHERE c['größe'].a_1 = 1");
    let query = Query::compile(&spec, &AllIndexed).unwrap();
    let paths = Vec::from_iter(query.access().indexed_paths.iter().map(ItemPath::to_string));
    assert_eq!(paths, [r#"/"größe"/a_1"#, "/n"]);
}
