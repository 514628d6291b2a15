//! Random queries over random items, answered in ways that must agree.

use std::collections::BTreeMap;

use cosmolite_engine::*;
use cosmolite_model::{Document, Rid, json};
use cosmolite_sql::{Environment, PageRequest, Query, QuerySpec, Schemaless};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::fixture::*;
use crate::queries::{all_rows, ask, in_scope};

const VALUES: &[&str] = &[
    "null",
    "true",
    "false",
    "-1",
    "0",
    "1",
    "1.5",
    "2",
    r#""""#,
    r#""a""#,
    r#""ab""#,
    r#""b""#,
    "[]",
    "[1]",
    r#"[1, "a", 1]"#,
    r#"[{"x": 1}, {"x": 2, "y": 0}, 2]"#,
    r#"{"x": 1}"#,
];
/// `$` is a path and `#` a value.
const CONDITIONS: &[&str] = &[
    "$ = #",
    "$ != #",
    "$ < #",
    "# <= $",
    "$ > #",
    "$ IN (#, 2, 'b')",
    "($ BETWEEN 0 AND #)",
    "$ = undefined",
    "$",
    "IS_DEFINED($)",
    "IS_ARRAY($)",
    "IS_STRING($)",
    "ABS($) = #",
    "STARTSWITH($, #)",
    "StringEquals($, #)",
    "CONTAINS($, 'b')",
    "$ LIKE 'a%'",
    "$ LIKE 'a'",
    "ARRAY_CONTAINS($, #)",
    "ARRAY_CONTAINS($, #, true)",
    "ARRAY_CONTAINS([#, 0], $)",
    "EXISTS(SELECT VALUE e FROM e IN $ WHERE e.x >= # AND NOT IS_DEFINED(e.y))",
    "c.n % 2 = 0",
];
const PATHS: &[&str] = &["c.a", "c.a", "c.b", "c.b", "c.a.x", "c.b[0]", "c.pk", "c.n"];
/// `?` is the filter.
const QUERIES: &[&str] = &[
    "SELECT VALUE c.id FROM c WHERE ?",
    "SELECT VALUE COUNT(1) FROM c WHERE ?",
    "SELECT c.id, e FROM c JOIN e IN c.b WHERE e != 2 AND ?",
    "SELECT VALUE c.id FROM c WHERE ? ORDER BY c.a",
    "SELECT TOP 9 VALUE c.id FROM c WHERE ? ORDER BY c.a DESC",
    "SELECT c.id, e FROM c JOIN e IN c.b WHERE ? ORDER BY c.n DESC OFFSET 3 LIMIT 20",
    "SELECT VALUE c.id FROM c WHERE ? ORDER BY c.a, c.b DESC",
    "SELECT VALUE c.id FROM c WHERE ? ORDER BY c.a DESC, c.b",
    "SELECT DISTINCT c.a, c.b FROM c WHERE ?",
    "SELECT DISTINCT c.a, c.b FROM c WHERE ? ORDER BY c.a DESC",
    "SELECT c.a, c.b, COUNT(1) AS n FROM c WHERE ? GROUP BY c.b, c.a ORDER BY c.a DESC",
    "SELECT DISTINCT VALUE c.b FROM c WHERE ? ORDER BY c.a",
    "SELECT VALUE SUM(c.b) FROM c WHERE ? GROUP BY c.a, c.pk OFFSET 1 LIMIT 30",
];

fn filter() -> impl Strategy<Value = String> {
    let condition = (select(CONDITIONS), select(PATHS), select(VALUES))
        .prop_map(|(form, path, value)| form.replace('$', path).replace('#', value));
    condition.prop_recursive(2, 4, 2, |inner| {
        let forms = select(&["($ AND #)", "($ OR #)", "NOT ($ AND #)", "NOT ($)"][..]);
        (forms, inner.clone(), inner)
            .prop_map(|(form, left, right)| form.replace('$', &left).replace('#', &right))
    })
}

/// Writes random items over the same ids. Some lack members, and some will expire.
fn write(f: &Fixture, random: &mut fastrand::Rng, count: usize) {
    for _ in 0..count {
        let id = random.u8(..200);
        let mut item =
            json!({ "id": id.to_string(), "pk": i32::from(id % 5).min(2), "n": random.u8(..) });
        for name in ["a", "b"] {
            if let Some(value) = VALUES.get(random.usize(..=VALUES.len())) {
                item[name] = serde_json::from_str(value).unwrap();
            }
        }
        match random.u8(..10) {
            0 => drop(
                f.item(&item["pk"], ItemAction::Delete { name: id.to_string().as_str().into() }),
            ),
            1 => drop(f.upsert(json!({ "id": item["id"], "pk": item["pk"], "a": 1, "ttl": 1 }))),
            _ => drop(f.upsert(item)),
        }
    }
}

/// Large enough for indexes to be built. Expired items stay unpurged.
fn container(seed: u64) -> (Fixture, fastrand::Rng) {
    let composite = json!([[{ "path": "/a" }, { "path": "/b", "order": "descending" }]]);
    let settings = json!({ "defaultTtl": -1, "indexingPolicy": { "compositeIndexes": composite } });
    let (f, mut random) = (Fixture::new(settings), fastrand::Rng::with_seed(seed));
    f.account.update_settings(|settings| settings.purge_delay_seconds = 1000);
    write(&f, &mut random, 250);
    (f, random)
}

/// The rows by a scan of the read feed, with no schema and so no index.
fn scanned(f: &Fixture, text: &str) -> Vec<Value> {
    let paging = Paging { size: PageSize::of(1000), ..Paging::default() };
    let feed = f.data(DataCall::ReadFeed { scope: Scope::default(), paging }).rows();
    let numbered = |item: &Value| {
        let number = Rid::parse(item["_rid"].as_str().unwrap()).unwrap().number();
        (number, Document::parse(item.to_string().as_bytes()).unwrap())
    };
    let items = Vec::from_iter(feed.iter().map(numbered));
    let query = Query::compile(&QuerySpec::new(text), &Schemaless).unwrap();
    let (mut rows, mut token) = (Vec::new(), None::<String>);
    loop {
        let request = PageRequest { rows_max: 1000, continuation: token.as_deref() };
        let page = query.run_page(&items.as_slice(), request, Environment::at(0)).unwrap();
        rows.extend(serde_json::from_str::<Vec<Value>>(&format!("[{}]", page.rows)).unwrap());
        token = page.continuation;
        if token.is_none() {
            return rows;
        }
    }
}

/// Asks each range for the plan's rewritten query, and merges the answers as an SDK does.
fn fanned_out(f: &Fixture, text: &str) -> Vec<Value> {
    let supported_features = Some("Aggregate,GroupBy,NonValueAggregate,OrderBy".into());
    let plan = f.data(DataCall::QueryPlan { body: ask(text).body, supported_features });
    let Outcome::Json(plan) = plan.ok() else { panic!("not a plan") };
    let plan: Value = serde_json::from_str(plan).unwrap();
    let sent = plan["queryInfo"]["rewrittenQuery"].as_str().unwrap();
    let sent = sent.replace("{documentdb-formattableorderbyquery-filter}", "true");

    let mut rows = Vec::new();
    for own in f.key_ranges() {
        let (start, end) = (own["minInclusive"].as_str(), own["maxExclusive"].as_str());
        let overlaps = |it: &Value| it["min"].as_str() < end && it["max"].as_str() >= start;
        if plan["queryRanges"].as_array().unwrap().iter().any(overlaps) {
            rows.extend(all_rows(f, in_scope(&sent, range(own["id"].as_str().unwrap())), 7));
        }
    }
    let key = |items: &Value| json::parse(items.to_string().as_bytes()).unwrap();
    if text.contains("ORDER BY") {
        let number = |row: &Value| Rid::parse(row["_rid"].as_str().unwrap()).unwrap().number();
        rows.sort_by_key(|row| (key(&row["orderByItems"]), number(row)));
        return rows.iter().rev().map(|row| row["payload"].clone()).collect();
    }
    let mut counts = BTreeMap::<_, u64>::new();
    for row in &rows {
        *counts.entry(key(&row["groupByItems"])).or_default() +=
            row["payload"][0]["item"].as_u64().unwrap();
    }
    counts.into_values().map(Value::from).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Default::default() })]

    #[test]
    fn an_indexed_query_equals_a_full_scan(
        seed: u64,
        cases in prop::collection::vec((select(QUERIES), filter()), 60),
    ) {
        let (f, mut random) = container(seed);
        for (form, filter) in cases {
            let text = form.replace('?', &filter);
            prop_assert_eq!(all_rows(&f, in_scope(&text, range(0)), 1000), scanned(&f, &text), "{}", text);
            write(&f, &mut random, 3);
            f.advance(1);
        }
    }

    #[test]
    fn any_page_size_equals_one_page(
        seed: u64,
        cases in prop::collection::vec((select(QUERIES), filter(), 1..12_usize), 20),
    ) {
        let (f, _) = container(seed);
        for (form, filter, page_rows) in cases {
            let request = in_scope(&form.replace('?', &filter), range(0));
            prop_assert_eq!(all_rows(&f, request.clone(), page_rows), all_rows(&f, request, 1000), "{} {}", form, filter);
        }
    }

    #[test]
    fn a_query_over_several_partitions_equals_a_full_scan(
        seed: u64,
        cases in prop::collection::vec((select(QUERIES), filter(), 3..40_usize), 30),
    ) {
        let (f, mut random) = container(seed);
        let everything = Scope { epk: Some(cosmolite_model::EpkRange::full()), ..Scope::default() };
        for (step, (form, filter, page_rows)) in cases.into_iter().enumerate() {
            if step % 6 == 0 {
                f.account.split(&path(), None).unwrap();
            }
            let text = form.replace('?', &filter);
            prop_assert_eq!(all_rows(&f, in_scope(&text, everything.clone()), page_rows), scanned(&f, &text), "{}", text);
            write(&f, &mut random, 3);
        }
    }

    #[test]
    fn one_partition_equals_many(seed: u64, filters in prop::collection::vec(filter(), 8)) {
        let (f, _) = container(seed);
        let forms = [
            "SELECT VALUE c.id FROM c WHERE ? ORDER BY c.n DESC",
            "SELECT VALUE COUNT(1) FROM c WHERE ? GROUP BY c.a",
        ];
        let texts = filters.iter().flat_map(|filter| forms.map(|form| form.replace('?', filter)));
        let answers = Vec::from_iter(texts.map(|text| (all_rows(&f, in_scope(&text, range(0)), 1000), text)));
        for _ in 0..7 {
            f.account.split(&path(), None).unwrap();
        }
        for (from_one, text) in answers {
            prop_assert_eq!(fanned_out(&f, &text), from_one, "{}", text);
        }
    }
}
