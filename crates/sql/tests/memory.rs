//! A query stays within its memory, by the count of the allocator. That count is of the whole
//! process, so this file has one test.
#![cfg(test)]

use cosmolite_model::Document;
use cosmolite_sql::{Environment, PageRequest, Query, QuerySpec, Schemaless};
use peak_alloc::PeakAlloc;
use serde_json::{Value, json};

#[global_allocator]
static ALLOCATOR: PeakAlloc = PeakAlloc;

const QUERY_BYTES_MAX: usize = 256 << 20;

/// The rows of the first page, or the refusal.
fn run(text: &str, item: &Value, copies: u64) -> Result<String, String> {
    let document = Document::parse(item.to_string().as_bytes()).unwrap();
    let items = Vec::from_iter((0..copies).map(|number| (number, document.clone())));
    let before = ALLOCATOR.current_usage();

    ALLOCATOR.reset_peak_usage();
    let page = Query::compile(&QuerySpec::new(text), &Schemaless).and_then(|query| {
        let request = PageRequest { rows_max: 2, continuation: None };
        query.run_page(&items.as_slice(), request, Environment::at(0))
    });
    let peak = ALLOCATOR.peak_usage() - before;

    assert!(peak < QUERY_BYTES_MAX, "{} MB for {text:.200}", peak >> 20);
    page.map(|page| page.rows).map_err(|error| error.to_string())
}

fn joins(source: &str) -> String {
    (0..10).map(|n| format!(" JOIN {source} s{n}")).collect()
}

fn nested(opening: &str, innermost: &str, closing: &str) -> String {
    format!("{}{innermost}{}", opening.repeat(60), closing.repeat(60))
}

#[test]
fn a_query_stays_within_its_memory_however_it_is_spelt() {
    let text = json!({ "list": Vec::from_iter(0..100), "text": "x".repeat(1_000_000) });
    let tree = json!({ "list": Vec::from_iter(0..1000), "tree": vec![json!({ "": [[[[{ "": 0 }]]]] }); 3000] });
    let long = "(c.text || c.text || c.text || c.text || c.text || c.text)";
    let rows = joins("(SELECT VALUE CONCAT(c.text, 'y') FROM x IN c.list)");
    for (item, query) in [
        (&text, format!("SELECT TOP 1 VALUE 1 FROM c{rows}")),
        (&text, format!("SELECT VALUE {} FROM c", nested(&format!("{long} = ("), "1", ")"))),
        (&text, format!("SELECT VALUE {} FROM c", nested(&format!("LEFT({long}, "), "1", ")"))),
        (&text, format!("SELECT VALUE StringSplit({long}, 'x')[0] FROM c")),
        (&text, format!("SELECT VALUE FullTextContains({long}, 'y') FROM c")),
        (&text, format!("SELECT VALUE 'x' LIKE {long} FROM c")),
        (&text, format!("SELECT VALUE MAX({long}) FROM c JOIN x IN c.list GROUP BY x")),
        (&tree, "SELECT DISTINCT VALUE [x, c.tree] FROM c JOIN x IN c.list".into()),
        (
            &tree,
            "SELECT DISTINCT x, c.tree FROM c JOIN x IN c.list ORDER BY c.a OFFSET 999 LIMIT 1"
                .into(),
        ),
        (&tree, "SELECT VALUE x FROM c JOIN x IN c.list GROUP BY x, c.tree".into()),
        (&tree, "SELECT VALUE MAKELIST(c.tree) FROM c JOIN x IN c.list".into()),
        (&tree, format!("SELECT VALUE ARRAY_LENGTH([{}]) FROM c", ["c.tree"; 90].join(", "))),
        (
            &tree,
            "SELECT VALUE 1 FROM c JOIN (SELECT VALUE 1 FROM c JOIN x IN c.list JOIN y IN c.tree)"
                .into(),
        ),
    ] {
        let refusal = run(&query, item, 1).unwrap_err();
        assert!(refusal.contains("holds more than 256 MB"), "{refusal} for {query:.200}");
    }

    // What a query lets go of does not count, and a sort keeps only some of its keys at a time.
    for (query, copies, expected) in [
        (format!("SELECT VALUE COUNT(1) FROM c JOIN (SELECT VALUE {long}) s"), 50, "50"),
        ("SELECT TOP 1 VALUE 1 FROM c ORDER BY c.text".into(), 300, "1"),
        ("SELECT VALUE 1 FROM c ORDER BY c.text OFFSET 39 LIMIT 5".into(), 40, "1"),
    ] {
        assert_eq!(run(&query, &text, copies).as_deref(), Ok(expected), "{query}");
    }
}
