//! Queries against a container: the gateway, the indexing policy, expiry, charges and metrics.

use std::sync::atomic::{AtomicBool, Ordering};

use cosmolite_engine::*;
use serde_json::{Value, json};

use crate::fixture::*;

/// With no scope.
pub(crate) fn ask(text: &str) -> QueryRequest {
    let body = body(json!({ "query": text }));
    QueryRequest { body, cross_partition: true, ..QueryRequest::default() }
}

pub(crate) fn in_scope(text: &str, scope: Scope) -> QueryRequest {
    QueryRequest { scope, ..ask(text) }
}

pub(crate) fn all_rows(f: &Fixture, mut request: QueryRequest, page_rows: usize) -> Vec<Value> {
    request.paging.size = PageSize::of(page_rows);
    let mut rows = Vec::new();
    loop {
        let answer = f.data(DataCall::Query(request.clone()));
        assert!(answer.page().count <= page_rows);
        rows.extend(answer.rows());
        request.paging.continuation = answer.page().continuation.clone();
        if request.paging.continuation.is_none() {
            return rows;
        }
    }
}

/// In the one range, with every kind of metrics.
fn run(f: &Fixture, text: &str) -> Answer {
    let index_metrics = Some(IndexMetricsFormat::V2);
    f.data(DataCall::Query(QueryRequest {
        metrics: true,
        index_metrics,
        ..in_scope(text, range(0))
    }))
}

fn loaded(answer: &Answer) -> u64 {
    let metrics = answer.page().diagnostics.metrics.as_deref().unwrap();
    let count = metrics.split(';').find_map(|pair| pair.strip_prefix("retrievedDocumentCount="));
    count.unwrap().parse().unwrap()
}

/// Items numbered from 0 in both `n` and `copy`.
fn filled(settings: Value, count: usize) -> Fixture {
    let f = Fixture::new(settings);
    for n in 0..count {
        f.create(json!({ "id": n.to_string(), "pk": n % 2, "n": n, "copy": n })).ok();
    }
    f
}

fn without_copy() -> Value {
    let (included, excluded) = (json!([{ "path": "/*" }]), json!([{ "path": "/copy/?" }]));
    json!({ "indexingPolicy": { "includedPaths": included, "excludedPaths": excluded } })
}

#[test]
fn the_gateway_leaves_merging_to_the_client() {
    let f = filled(json!({}), 4);
    let send = |request| f.data(DataCall::Query(request));
    assert_eq!(send(ask("SELECT VALUE c.n FROM c")).rows(), [0, 1, 2, 3]);
    assert_eq!(
        send(ask("SELECT VALUE c.n FROM c WHERE c.pk = 1 ORDER BY c.n DESC")).rows(),
        [3, 1]
    );
    assert_eq!(send(ask("SELECT VALUE COUNT(1) FROM c WHERE c.pk = 1")).rows(), [2]);
    for request in [
        ask("SELECT TOP 1 * FROM c"),
        ask("SELECT * FROM c ORDER BY c.n"),
        ask("SELECT VALUE COUNT(1) FROM c"),
        ask("SELECT DISTINCT c.n FROM c WHERE c.pk = 1"),
        QueryRequest { parallelize: true, ..ask("SELECT * FROM c") },
        QueryRequest {
            continuation_expected: Some(false),
            ..ask("SELECT VALUE COUNT(1) FROM c WHERE c.pk = 1")
        },
    ] {
        let refused = send(request);
        assert_eq!(refused.error().substatus, Some(1004));
        assert!(refused.error().additional_info.as_ref().unwrap().contains("queryRanges"));
    }
    send(ask("SELECT COUNT(1) FROM c"))
        .assert_refused(400, "only supports 'VALUE <AggregateFunc>'");
    let disabled = |text| send(QueryRequest { cross_partition: false, ..ask(text) });
    disabled("SELECT * FROM c").assert_refused(400, "required but disabled");
    assert_eq!(disabled("SELECT VALUE c.n FROM c WHERE c.pk = 0").rows(), [0, 2]);
}

#[test]
fn the_gateway_takes_one_range_at_a_time_even_as_they_split() {
    let f = Fixture::configured(|_| {}).with_container(json!({}), manual(12_000));
    (0..40).for_each(|n| drop(f.create(json!({ "id": n.to_string(), "pk": n }))));
    let mut request = ask("SELECT VALUE c.pk FROM c");
    let first = f.data(DataCall::Query(request.clone()));
    assert_eq!(first.rows(), run(&f, "SELECT VALUE c.pk FROM c").rows());

    request.paging.continuation = first.page().continuation.clone();
    (0..4).for_each(|_| drop(f.account.split(&path(), None)));
    let mut rows = [first.rows(), all_rows(&f, request, 3)].concat();
    rows.sort_by_key(Value::as_u64);
    assert_eq!(rows, Vec::from_iter(0..40));

    // A range with no match still takes a page.
    let nothing = f.data(DataCall::Query(ask("SELECT * FROM c WHERE c.id = 'none'")));
    assert_eq!((nothing.page().count, nothing.page().continuation.is_some()), (0, true));
}

#[test]
fn a_plan_needs_the_features_that_it_uses() {
    let body = ask("SELECT TOP 1 c.a FROM c GROUP BY c.a").body;
    let call = DataCall::QueryPlan { body, supported_features: Some("OrderBy, Top".into()) };
    let answer = Fixture::new(json!({})).data(call);
    answer
        .assert_refused(400, "Query contained GroupBy, which the calling client does not support.");
    assert!(!answer.error().text.contains("contained Top"));
}

#[test]
fn an_order_needs_its_index() {
    let mut settings = without_copy();
    settings["indexingPolicy"]["compositeIndexes"] =
        json!([[{ "path": "/pk" }, { "path": "/n", "order": "descending" }]]);
    let f = filled(settings, 4);
    let ordered = |keys| run(&f, &format!("SELECT VALUE c.n FROM c ORDER BY {keys}"));
    assert_eq!(ordered("c.pk, c.n DESC").rows(), [2, 0, 3, 1]);
    assert_eq!(ordered("c.pk DESC, c.n").rows(), [1, 3, 0, 2]);
    ordered("c.pk, c.n").assert_refused(400, "corresponding composite index");
    ordered("c.n DESC, c.pk").assert_refused(400, "corresponding composite index");
    ordered("c.copy").assert_refused(400, "order-by item is excluded");
}

#[test]
fn charges_and_metrics_follow_the_policy() {
    // Indexes are built for the larger container and not for the smaller.
    for count in [10, 200] {
        let f = filled(without_copy(), count);
        let indexed = run(&f, "SELECT VALUE c.n FROM c WHERE c.n < 4 AND c.n % 2 = 1");
        assert_eq!(
            (indexed.rows(), loaded(&indexed), indexed.charge()),
            (vec![json!(1), json!(3)], 4, 2.86)
        );
        let counted = run(&f, "SELECT VALUE COUNT(1) FROM c WHERE c.n < 4");
        assert_eq!((counted.rows(), loaded(&counted), counted.charge()), (vec![json!(4)], 0, 2.8));

        let scanned = run(&f, "SELECT VALUE c.n FROM c WHERE c.copy = 3");
        assert_eq!((scanned.rows(), loaded(&scanned)), (vec![json!(3)], count as u64));
        let index_metrics = scanned.page().diagnostics.index_metrics.as_deref().unwrap();
        let index_metrics: Value = serde_json::from_str(index_metrics).unwrap();
        assert_eq!(index_metrics["PotentialIndexes"]["SingleIndexes"][0]["IndexSpec"], "/copy/?");
        assert_eq!(index_metrics["UtilizedIndexes"]["SingleIndexes"], json!([]));
    }
}

#[test]
fn expired_items_are_in_no_row_and_no_count() {
    let f = filled(json!({ "defaultTtl": 10 }), 100);
    f.create(json!({ "id": "lasting", "n": 1, "ttl": -1 })).ok();
    let texts = [
        "VALUE COUNT(1) FROM c",
        "VALUE COUNT(1) FROM c WHERE c.n > 0",
        "TOP 1 VALUE c.n FROM c ORDER BY c.n",
    ];
    let answers = || texts.map(|text| run(&f, &format!("SELECT {text}")).rows().remove(0));
    assert_eq!(answers(), [101, 100, 0]);
    f.advance(10);
    assert_eq!(f.stats().expired_pending, 100);
    assert_eq!(answers(), [1, 1, 1]);
}

#[test]
fn a_token_serves_both_halves_of_a_split() {
    let f = Fixture::new(json!({}));
    (0..100).for_each(|n| drop(f.create(json!({ "id": "i", "pk": n }))));
    let mut request = in_scope("SELECT VALUE c.pk FROM c ORDER BY c.pk", range(0));
    request.paging.size = PageSize::of(40);
    request.paging.continuation =
        f.data(DataCall::Query(request.clone())).page().continuation.clone();
    let halves = f.account.split(&path(), None).unwrap().into_iter();
    let rest =
        halves.flat_map(|id| all_rows(&f, QueryRequest { scope: range(id), ..request.clone() }, 9));
    let mut rest = Vec::from_iter(rest.map(|row| row.as_u64().unwrap()));
    rest.sort_unstable();
    assert_eq!(rest, Vec::from_iter(40..100));
}

#[test]
fn an_index_built_during_writes_misses_none_of_them() {
    let f = filled(json!({}), 600);
    let building = AtomicBool::new(true);
    let filters = Vec::from_iter((0..20).map(|path| format!("c.list[{path}]")));
    std::thread::scope(|threads| {
        threads.spawn(|| {
            for n in (0..100_000).take_while(|_| building.load(Ordering::Relaxed)) {
                f.upsert(
                    json!({ "id": (n % 900).to_string(), "pk": n % 2, "list": vec![n % 7; 20] }),
                )
                .ok();
                f.item(
                    &json!(0),
                    ItemAction::Delete { name: (n * 7 % 900).to_string().as_str().into() },
                );
            }
        });
        for path in &filters {
            run(&f, &format!("SELECT * FROM c WHERE {path} = 1")).ok();
        }
        building.store(false, Ordering::Relaxed);
    });
    let count =
        |filter: &str| run(&f, &format!("SELECT VALUE COUNT(1) FROM c WHERE {filter}")).rows();
    for path in &filters {
        assert_eq!(count(&format!("{path} < 3")), count(&format!("{path} + 0 < 3")));
        assert_eq!(
            count(&format!("NOT IS_DEFINED({path})")),
            count(&format!("NOT IS_DEFINED({path} + 0)"))
        );
    }
}

#[test]
fn computed_properties_are_there_for_queries_only() {
    let defined = |name: &str, query: &str| json!({ "computedProperties": [{ "name": name, "query": query }] });
    let mut settings = defined("down", "SELECT VALUE -item.n FROM item");
    let f = filled(settings.clone(), 3);
    assert_eq!(run(&f, "SELECT VALUE c.down FROM c WHERE c.down < 0").rows(), [-1, -2]);
    assert_eq!(run(&f, "SELECT * FROM c").rows()[0].get("down"), None);

    let ordered = || run(&f, "SELECT VALUE c.n FROM c ORDER BY c.down");
    ordered().assert_refused(400, "excluded");
    settings["indexingPolicy"] =
        json!({ "includedPaths": [{ "path": "/*" }, { "path": "/down/?" }] });
    f.replace_container(settings).ok();
    assert_eq!(ordered().rows(), [2, 1, 0]);

    for (name, query, reason) in [
        ("id", "SELECT VALUE 1 FROM c", "not free"),
        ("x", "SELECT c.n FROM c", "must have the form"),
        ("x", "SELECT VALUE c.n FROM c WHERE c.n > 0", "must have the form"),
        ("x", "SELECT VALUE COUNT(1) FROM c", "must have the form"),
        ("x", "SELECT VALUE RAND() FROM c", "must have the form"),
        ("x", "SELECT VALUE other.n FROM c", "SC2001"),
    ] {
        f.replace_container(defined(name, query)).assert_refused(400, reason);
    }
}

#[test]
fn through_the_gateway_an_empty_page_follows_a_full_last_one() {
    let f = filled(json!({}), 6);
    let page_sizes = |mut request: QueryRequest| {
        request.paging.size = PageSize::of(3);
        let mut sizes = Vec::new();
        while sizes.is_empty() || request.paging.continuation.is_some() {
            let answer = f.data(DataCall::Query(request.clone()));
            sizes.push(answer.page().count);
            request.paging.continuation = answer.page().continuation.clone();
        }
        sizes
    };
    assert_eq!(page_sizes(ask("SELECT * FROM c")), [3, 3, 0]);
    assert_eq!(page_sizes(in_scope("SELECT * FROM c", range(0))), [3, 3]);
}

#[test]
fn a_sort_key_with_no_index_is_refused_with_the_reason() {
    let f = filled(json!({}), 1);
    run(&f, "SELECT c.id FROM c ORDER BY c._rid").assert_refused(400, "Primary key order-by");
    let f = filled(json!({ "indexingPolicy": { "indexingMode": "none" } }), 1);
    run(&f, "SELECT c.id FROM c ORDER BY c.n").assert_refused(400, "indexing mode 'none'");
}

#[test]
fn the_steps_that_took_place_have_a_time() {
    let answer = run(&filled(json!({}), 1), "SELECT * FROM c");
    let metrics = answer.page().diagnostics.metrics.as_deref().unwrap();
    let millis = |step: &str| {
        let (_, rest) = metrics.split_once(&format!("{step}TimeInMs=")).unwrap();
        rest.split(';').next().unwrap().parse::<f64>().unwrap()
    };
    for step in ["queryCompile", "queryLogicalPlanBuild", "documentLoad"] {
        assert!(millis(step) > 0.0, "{step} in {metrics}");
    }
    // The SDKs' "runtime execution time" is the difference.
    assert!(millis("VMExecution") > millis("documentLoad"), "{metrics}");
}
