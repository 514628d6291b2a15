//! Queries that are too long, too deep or too greedy work or are refused, and never crash.

use std::cell::Cell;

use cosmolite_sql::{
    Condition, Environment, Features, PageRequest, Predicate, Query, QueryError, QuerySpec,
    Schemaless,
};
use serde_json::{Value, json};

use crate::fixture::{compile, drain, items, key};

/// Compiles, plans, runs and drops a query on the stack of an ordinary thread.
fn run(text: String) -> Result<Vec<Value>, QueryError> {
    let work = move || {
        let query = compile(&text)?;
        query.plan(&key(&["/a"]), Features::Unstated)?;
        drain(&query, &items([json!({ "a": 9999, "list": [1] })]), 10, None)
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(work).unwrap().join().unwrap()
}

#[track_caller]
fn assert_refused(outcome: Result<Vec<Value>, QueryError>, reason: &str) {
    let error = outcome.unwrap_err().to_string();
    assert!(error.contains(reason), "{error}");
}

fn terms(term: fn(usize) -> String, separator: &str) -> String {
    Vec::from_iter((0..10_000).map(term)).join(separator)
}

#[test]
fn ten_thousand_terms_work() {
    for filter in [
        terms(|n| format!("c.a = {n}"), " OR "),
        terms(|n| format!("c.a + 0 = {n}"), " OR "),
        terms(|n| format!("(c.a = {n} AND c.a > 0)"), " OR "),
        terms(|n| format!("c.a != -{n}"), " AND "),
        format!("c.a IN ({})", terms(|n| n.to_string(), ", ")),
    ] {
        assert_eq!(
            run(format!("SELECT VALUE c.a FROM c WHERE {filter} ORDER BY c.a")).unwrap(),
            [9999]
        );
    }
}

#[test]
fn the_rewritten_form_of_a_long_chain_compiles() {
    let text =
        format!("SELECT * FROM c WHERE {} ORDER BY c.a", terms(|n| format!("c.a = {n}"), " OR "));
    let plan = compile(&text).unwrap().plan(&key(&["/pk"]), Features::Unstated).unwrap();
    let plan: Value = serde_json::from_str(&plan.to_json()).unwrap();
    let rewritten = plan["queryInfo"]["rewrittenQuery"].as_str().unwrap();
    let sent = rewritten.replace("{documentdb-formattableorderbyquery-filter}", "true");
    assert_eq!(run(sent).unwrap()[0]["orderByItems"], json!([{ "item": 9999 }]));
}

#[test]
fn a_chain_with_every_link_in_parentheses_is_one_level() {
    let links: String = (9000..10_000).map(|n| format!(" OR (c.a = {n}))")).collect();
    let text = format!("SELECT VALUE c.a FROM c WHERE {}false{links}", "(".repeat(1000));
    assert_eq!(run(text).unwrap(), [9999]);
}

#[test]
fn every_kind_of_nesting_works_up_to_the_limit_and_is_refused_past_it() {
    for (opening, closing) in [
        ("(", ")"),
        ("(1 + ", ")"),
        ("", ".a"),
        ("NOT ", ""),
        ("ABS(", ")"),
        ("[", "][0]"),
        ("IS_ARRAY([", "])"),
        ("{a: ", "}.a"),
        ("c.a ? 1 : ", ""),
        ("c.a IN (", ")"),
        ("(c.a = 1 OR (c.a > 1 AND ", "))"),
        ("(SELECT VALUE ", ")"),
        ("EXISTS(SELECT x FROM x IN c.list WHERE x = 1 AND ", ")"),
        ("(SELECT VALUE COUNT(1) FROM (SELECT DISTINCT ", " AS y))"),
        ("(SELECT VALUE x FROM (SELECT VALUE ", ") x)"),
    ] {
        let nested = |levels: usize| {
            let value = format!("{}c.a{}", opening.repeat(levels), closing.repeat(levels));
            format!("SELECT VALUE {value} FROM c")
        };
        let levels = Vec::from_iter(0..10_000);
        let deepest = levels.partition_point(|&levels| compile(&nested(levels)).is_ok()) - 1;
        assert!(deepest >= 60, "{opening} nests only {deepest} times");
        run(nested(deepest)).unwrap();
        assert_refused(run(nested(deepest + 1)), "nested");
        assert_refused(run(nested(10_000)), "nested");
        // For the longer forms, the limit on the text comes first.
        assert_refused(run(nested(100_000)), "exceeded the maximum");
    }
}

#[test]
fn a_long_chain_of_any_other_operator_works() {
    for (term, operator, expected) in [
        ("c.a", " + ", json!(99_990_000)),
        ("c.a - 9998", " + ", json!(10_000)),
        ("'ab'", " || ", json!("ab".repeat(10_000))),
        ("c.b ?? c.a", " ?? ", json!(9999)),
        ("true", " = ", json!(true)),
    ] {
        let chain = vec![term; 10_000].join(operator);
        assert_eq!(run(format!("SELECT VALUE {chain} FROM c")).unwrap(), [expected]);
    }
    let wrapped = format!("{}c.a{}", "(".repeat(1000), " + 1)".repeat(1000));
    assert_eq!(run(format!("SELECT VALUE {wrapped} * 2 FROM c")).unwrap(), [21_998]);
}

#[test]
fn json_that_is_nested_too_deeply_is_not_read() {
    let nested = |opening: &str, closing: &str| opening.repeat(100_000) + &closing.repeat(100_000);
    let (array, object) = (nested("[", "]"), nested("{\"\":", "}").replacen(":}", ":1}", 1));
    for call in [format!("StringToArray('{array}')"), format!("StringToObject('{object}')")] {
        assert_eq!(run(format!("SELECT VALUE IS_DEFINED({call})")).unwrap(), [false]);
    }
    let body =
        format!(r#"{{"query": "SELECT @a", "parameters": [{{"name": "@a", "value": {array}}}]}}"#);
    assert!(QuerySpec::parse(body.as_bytes()).unwrap_err().to_string().contains("nesting"));
}

#[test]
fn a_short_text_cannot_stand_for_a_vast_program() {
    let long_name = "a".repeat(200_000);
    for text in [
        format!("SELECT VALUE CONTAINS_ANY_CI({})", terms(|_| "@long".into(), ", ")),
        format!("SELECT * FROM c WHERE {}", terms(|_| "STARTSWITH(c.a, @long)".into(), " OR ")),
        format!("SELECT * FROM c WHERE {}", ["c.a LIKE @long"; 10].join(" OR ")),
        format!(
            "SELECT * FROM c ORDER BY RANK FullTextScore(c.{long_name}, {})",
            terms(|_| "'a'".into(), ", ")
        ),
    ] {
        let mut spec = QuerySpec::new(text);
        spec.parameters.insert("@long".into(), "a".repeat(1_000_000).into());
        let error = Query::compile(&spec, &Schemaless).err().unwrap().to_string();
        assert_eq!(error.matches("too much memory to compile").count(), 1, "{error}");
    }
}

#[test]
fn a_join_takes_the_elements_of_a_subquery_one_by_one() {
    let items = items([json!({ "short": vec![0; 1000], "long": vec![7; 500_000] })]);
    let text =
        "SELECT TOP 1 VALUE x FROM c JOIN x IN (SELECT VALUE long FROM c.long JOIN y IN c.short)";
    assert_eq!(drain(&compile(text).unwrap(), &items, 10, None).unwrap(), [7]);
}

#[test]
fn whatever_a_group_keeps_counts_toward_the_limit() {
    let items = items([json!({ "list": Vec::from_iter(0..1000) })]);
    let long = "JOIN (SELECT VALUE REPLACE(REPLICATE('a', 1000), 'a', REPLICATE('a', 1000))) long";
    for text in [
        format!("SELECT VALUE x FROM c JOIN x IN c.list {long} GROUP BY x"),
        "SELECT VALUE MAX(REPLACE(REPLICATE('a', 1000), 'a', REPLICATE('a', 1000))) \
         FROM x IN c.list GROUP BY x"
            .to_owned(),
    ] {
        assert_refused(drain(&compile(&text).unwrap(), &items, 10, None), "holds more than");
    }
}

#[test]
fn a_test_of_constant_shapes_is_left_by_the_compiler_and_made_by_the_plan() {
    let text = "SELECT * FROM c WHERE ST_ISVALID({type: 'Point', coordinates: [0, 91]})";
    let query = compile(text).unwrap();
    assert_eq!(query.access().predicate, Predicate::EVERYTHING);
    let plan = query.plan(&key(&["/pk"]), Features::Unstated).unwrap().to_json();
    assert!(plan.contains(r#"[{"min":"","max":"","#), "{plan}");
}

#[test]
fn slow_calls_are_known_from_the_compiled_query() {
    let long_like = format!("c.a LIKE '%{}'", "a".repeat(100));
    for (filter, is_slow) in [
        ("RegexMatch(c.a, 'a')", true),
        ("regexmatch('a', 'a')", true),
        ("EXISTS(SELECT 1 FROM p IN c.places WHERE ST_ISVALID(p))", true),
        ("FullTextContains(c.a, 'a')", true),
        ("c.a LIKE c.b", true),
        (&long_like, true),
        ("c.a LIKE '%regex%'", false),
        ("CONTAINS(c.regex, 'ST_WITHIN')", false),
    ] {
        let clauses = format!("FROM c WHERE {filter}");
        assert_eq!(compile(&format!("SELECT * {clauses}")).unwrap().has_slow_calls(), is_slow);
        assert_eq!(Condition::parse(&clauses).unwrap().has_slow_calls(), is_slow);
    }
}

#[test]
fn a_text_over_the_limit_is_refused() {
    assert_refused(run(format!("SELECT '{}'", "x".repeat(512 * 1024))), "maximum limit");
}

#[test]
fn a_value_that_doubles_at_each_step_is_refused() {
    for doubled in ["[x, x]", "x || x"] {
        let start = "SELECT VALUE ToString(c.a) FROM c".to_owned();
        let text =
            (0..60).fold(start, |inner, _| format!("SELECT VALUE {doubled} FROM ({inner}) x"));
        let text = text.replace("ToString(c.a)", "REPLICATE(ToString(c.a), 2000)");
        assert_refused(run(text), "builds a value of more than");
    }
}

#[test]
fn runaway_work_ends_when_told_to() {
    let joins: String = (0..10).map(|n| format!(" JOIN x{n} IN c.list")).collect();
    let items = items([json!({ "list": vec![0; 100], "text": "a".repeat(1_000_000) })]);
    for text in [
        format!("SELECT VALUE COUNT(1) FROM c{joins}"),
        format!("SELECT VALUE 1 FROM c{joins} WHERE x9 = 1"),
        format!("SELECT VALUE c.text LIKE '%{}b' FROM c", "a".repeat(100_000)),
        // These have only constants, but must not run while the query is compiled.
        format!("SELECT VALUE '{}' LIKE '%{}b'", "a".repeat(300_000), "a".repeat(100_000)),
        format!("SELECT VALUE RegexExtractAll('{}', '.*[^A]|A')", "A".repeat(300_000)),
        format!("SELECT VALUE [{}]", terms(|n| format!("RegexMatch('', 'a{{{n}}}')"), ", ")),
        format!("SELECT VALUE CONTAINS_ANY_CS('a', {})", terms(|_| "'b'".into(), ", ")),
        format!("SELECT VALUE ARRAY_CONTAINS_ALL([0], {})", terms(|_| "0".into(), ", ")),
        // Few steps, each of which reads a large constant.
        format!(
            "SELECT VALUE 1 FROM x IN c.list WHERE ARRAY_CONTAINS([{}], x)",
            terms(|_| "1".into(), ",")
        ),
    ] {
        let checks = Cell::new(0);
        let should_stop = &|| checks.replace(checks.get() + 1) == 10;
        let environment = Environment { should_stop, ..Environment::at(0) };
        let request = PageRequest { rows_max: 10, continuation: None };
        let outcome = compile(&text).unwrap().run_page(&items.as_slice(), request, environment);
        assert_eq!(outcome, Err(QueryError::Stopped));
    }
}
