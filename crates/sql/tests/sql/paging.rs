//! Continuations, resume filters and the size of a page.

use cosmolite_model::limits::PAGE_BYTES_MAX;
use cosmolite_model::{ChildKind, Rid};
use cosmolite_sql::{Environment, PageRequest, Query, QuerySpec, Schemaless};
use serde_json::{Value, json};

use crate::fixture::{Items, compile, drain, items, page, rows};

fn numbers(values: impl IntoIterator<Item = i64>) -> Items {
    items(values.into_iter().map(|n| json!({ "n": n })))
}

#[test]
fn writes_between_pages_neither_skip_nor_repeat_rows() {
    for text in [
        "SELECT VALUE c.n FROM c",
        "SELECT VALUE c.n FROM c ORDER BY c.n",
        "SELECT DISTINCT VALUE c.n FROM c",
        "SELECT VALUE c.n FROM c GROUP BY c.n",
    ] {
        let query = compile(text).unwrap();
        let first = page(&query, &numbers(1..=5), 3, None).unwrap();
        assert_eq!(rows(&first), [1, 2, 3]);
        let mut changed = numbers(1..=6);
        changed.retain(|(number, _)| ![1, 3].contains(number));
        assert_eq!(drain(&query, &changed, 3, first.continuation).unwrap(), [4, 5, 6], "{text}");
    }
}

#[test]
fn the_last_page_has_no_token_even_when_it_is_full() {
    let query = compile("SELECT VALUE c.n FROM c WHERE c.n < 3").unwrap();
    assert_eq!(page(&query, &numbers(1..=5), 2, None).unwrap().continuation, None);
}

#[test]
fn a_page_ends_after_the_row_that_passes_four_megabytes() {
    let items = items((0..5).map(|_| json!({ "text": "x".repeat(1_500_000) })));
    let query = compile("SELECT * FROM c").unwrap();
    let first = page(&query, &items, 100, None).unwrap();
    assert!(first.row_count == 3 && first.rows.len() > PAGE_BYTES_MAX);
    assert_eq!(drain(&query, &items, 100, first.continuation).unwrap().len(), 2);
    let tripled = page(&compile("SELECT VALUE [c, c, c] FROM c").unwrap(), &items, 100, None);
    assert!(tripled.unwrap_err().to_string().contains("larger than a page"));
}

fn long_keys() -> Items {
    items([3, 1, 4, 2].map(|n| json!({ "n": n, "key": format!("{}{n}", "\u{1}é".repeat(2000)) })))
}

#[test]
fn keys_too_long_for_a_token_still_page() {
    for (text, expected) in [
        ("SELECT VALUE c.n FROM c ORDER BY c.key", [1, 2, 3, 4]),
        ("SELECT VALUE c.n FROM c ORDER BY c.key DESC", [4, 3, 2, 1]),
        ("SELECT VALUE MAX(c.n) FROM c GROUP BY c.key", [1, 2, 3, 4]),
        ("SELECT VALUE MAX(c.n) FROM c GROUP BY c.n / 0, [c.key]", [1, 2, 3, 4]),
        ("SELECT VALUE MAX(c.n) FROM c GROUP BY c.key ORDER BY c.key DESC", [4, 3, 2, 1]),
    ] {
        assert_eq!(drain(&compile(text).unwrap(), &long_keys(), 1, None).unwrap(), expected);
    }
}

#[test]
fn no_row_is_lost_when_the_document_with_a_long_key_goes() {
    for (direction, expected) in [("ASC", [2, 3, 4]), ("DESC", [3, 2, 1])] {
        let query =
            compile(&format!("SELECT VALUE c.n FROM c ORDER BY c.key {direction}")).unwrap();
        let mut items = long_keys();
        let first = page(&query, &items, 1, None).unwrap();
        items.retain(|(_, item)| item.view().get("n").unwrap().text() != first.rows);
        assert_eq!(drain(&query, &items, 1, first.continuation).unwrap(), expected);
    }
}

#[test]
fn a_page_that_runs_out_of_time_goes_on_where_it_stopped() {
    let query = compile("SELECT VALUE c.n FROM c WHERE c.n % 1000 = 0").unwrap();
    let items = numbers(1..=3000);
    let environment = Environment { should_stop: &|| true, ..Environment::at(0) };
    let (mut all, mut token, mut pages) = (Vec::new(), None::<String>, 0);
    while pages == 0 || token.is_some() {
        let request = PageRequest { rows_max: 100, continuation: token.as_deref() };
        let page = query.run_page(&items.as_slice(), request, environment).unwrap();
        all.extend(rows(&page));
        (token, pages) = (page.continuation, pages + 1);
    }
    assert_eq!(all, [1000, 2000, 3000]);
    assert!(pages > 3);
}

#[test]
fn a_token_that_is_not_for_this_query_is_refused() {
    let items = numbers(1..=5);
    let unordered = page(&compile("SELECT * FROM c").unwrap(), &items, 1, None).unwrap();
    let ordered = compile("SELECT * FROM c ORDER BY c.n").unwrap();
    for token in
        ["nonsense", "-RID:~", "-RID:~AQAAAAAAAAA=#TRC:x", &unordered.continuation.unwrap()]
    {
        let error = page(&ordered, &items, 1, Some(token)).unwrap_err();
        assert_eq!(error.to_string(), r#"{"Errors":["Invalid Continuation Token"]}"#);
    }
}

#[test]
fn the_count_in_a_token_may_pass_32_bits() {
    let (query, items) = (compile("SELECT VALUE c.n FROM c").unwrap(), numbers(1..=4));
    let token = format!("-RID:~AQAAAAAAAAA=#TRC:{}", u32::MAX);
    assert_eq!(drain(&query, &items, 1, Some(token)).unwrap(), [2, 3, 4]);
}

#[test]
fn a_resume_filter_places_the_start_among_ties() {
    let items = items((1..).zip([1, 2, 2, 2, 3]).map(|(id, n)| json!({ "id": id, "n": n })));
    let third = Rid::child(Rid::container(Rid::database(1), 1), ChildKind::Item, 3);
    let ids = |direction: &str, filter: Value| {
        let text = format!("SELECT VALUE c.id FROM c ORDER BY c.n {direction}");
        let body = json!({ "query": text, "resumeFilter": filter }).to_string();
        let query = Query::compile(&QuerySpec::parse(body.as_bytes()).unwrap(), &Schemaless);
        drain(&query.unwrap(), &items, 1, None).unwrap()
    };
    assert_eq!(ids("ASC", json!({ "value": [2] })), [2, 3, 4, 5]);
    assert_eq!(ids("ASC", json!({ "value": [2], "exclude": true })), [5]);
    assert_eq!(ids("ASC", json!({ "value": [2], "rid": third })), [3, 4, 5]);
    assert_eq!(ids("ASC", json!({ "value": [2], "rid": third, "exclude": true })), [4, 5]);
    assert_eq!(ids("ASC", json!({ "value": [[]], "exclude": true })), [1, 2, 3, 4, 5]);
    assert_eq!(ids("DESC", json!({ "value": [2] })), [4, 3, 2, 1]);
    assert_eq!(ids("DESC", json!({ "value": [2], "rid": third })), [3, 2, 1]);
    assert_eq!(ids("DESC", json!({ "value": [2], "exclude": true })), [1]);
}

#[test]
fn arrays_and_objects_sort_and_resume_by_the_hash_of_the_dotnet_sdk() {
    let ascending = [
        ("array", json!([0]), 744847658927082520_i64, -5823992772122102489_i64),
        ("array", json!([1]), 3156792105152516121_i64, -4093997899287633148_i64),
        (
            "array",
            json!([null, true, false, "", -1.5]),
            6893068745218290000_i64,
            9097066154346930660_i64,
        ),
        ("array", json!([]), -6706074647855398782_i64, 9031114912533472255_i64),
        ("object", json!({}), 1457042291250783704_i64, 1493060239874959160_i64),
        ("object", json!({"a":1}), 6626721030009087975_i64, 3382389252530516517_i64),
    ];
    let items = items([3, 5, 0, 2, 4, 1].map(|at| json!({ "v": ascending[at].1 })));
    let mut expected = ascending.to_vec();
    for direction in ["ASC", "DESC"] {
        let text = format!("SELECT VALUE c.v FROM c ORDER BY c.v {direction}");
        for (at, (kind, _, low, high)) in expected.iter().enumerate() {
            let filter = json!({ "value": [{ "type": kind, "low": low, "high": high }] });
            let body = json!({ "query": text, "resumeFilter": filter }).to_string();
            let query = Query::compile(&QuerySpec::parse(body.as_bytes()).unwrap(), &Schemaless);
            let rest = Vec::from_iter(expected[at..].iter().map(|row| row.1.clone()));
            assert_eq!(drain(&query.unwrap(), &items, 1, None).unwrap(), rest, "{direction} {at}");
        }
        expected.reverse();
    }
}
