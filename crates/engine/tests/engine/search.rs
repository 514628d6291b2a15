//! Vector and full-text search in a container: its policies, kept vectors and expiry.

use std::collections::BTreeMap;

use cosmolite_engine::*;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::fixture::*;
use crate::queries::{all_rows, in_scope};

/// More than one run of lanes, and some over.
const DIMENSIONS: usize = 19;

fn vector_settings(metric: &str, dimensions: usize, index_type: &str) -> Value {
    let embedding = json!({
        "path": "/v", "dataType": "float32", "dimensions": dimensions, "distanceFunction": metric,
    });
    json!({
        "vectorEmbeddingPolicy": { "vectorEmbeddings": [embedding] },
        "indexingPolicy": { "vectorIndexes": [{ "path": "/v", "type": index_type }] },
        "defaultTtl": -1,
    })
}

fn rows(f: &Fixture, text: &str, page_rows: usize) -> Vec<Value> {
    all_rows(f, in_scope(text, range(0)), page_rows)
}

#[test]
fn faulty_policies_are_refused() {
    let f = Fixture::configured(|_| {});
    let text_policy = |entry| json!({ "fullTextPolicy": { "fullTextPaths": [entry] } });
    for (settings, reason) in [
        (vector_settings("nearest", 3, "flat"), "invalid DistanceFunction:nearest"),
        (vector_settings("cosine", 0, "flat"), "Dimensions:0"),
        (vector_settings("cosine", 4097, "diskANN"), "Dimensions:4097"),
        (vector_settings("cosine", 506, "flat"), "at most 505 dimensions"),
        (vector_settings("cosine", 3, "round"), "Index Type::round is invalid"),
        (json!({ "indexingPolicy": { "vectorIndexes": [{ "path": "/v" }] } }), "not matching"),
        (json!({ "indexingPolicy": { "fullTextIndexes": [{ "path": "/*" }] } }), "invalid path"),
        (text_policy(json!({ "path": "t" })), "invalid Path: t"),
        (text_policy(json!({ "path": "/t", "language": "xx" })), "unsupported language xx"),
    ] {
        f.create_container("c", settings, OfferHeaders::default()).assert_refused(400, reason);
    }
}

#[test]
fn a_replace_may_add_or_drop_a_vector_path_but_not_change_it() {
    let f = Fixture::new(json!({}));
    f.replace_container(vector_settings("cosine", 3, "flat")).ok();
    f.replace_container(vector_settings("Cosine", 3, "Flat")).ok();
    f.replace_container(vector_settings("cosine", 4, "flat"))
        .assert_refused(400, "existing embedding policy");
    f.replace_container(vector_settings("cosine", 3, "diskANN"))
        .assert_refused(400, "existing vector indexing policy");
    f.replace_container(json!({})).ok();
}

#[test]
fn each_path_is_searched_in_its_language() {
    let paths = json!([{ "path": "/de", "language": "de-DE" }]);
    let f = Fixture::new(json!({ "fullTextPolicy": { "fullTextPaths": paths } }));
    f.create(json!({ "id": "a", "de": "Alte Häuser", "en": "Alte Häuser" })).ok();
    let text =
        "SELECT VALUE [FullTextContains(c.de, 'Haus'), FullTextContains(c.en, 'Haus')] FROM c";
    assert_eq!(rows(&f, text, 10), [json!([true, false])]);
}

#[test]
fn expired_items_count_in_no_statistic() {
    let f = Fixture::new(json!({ "defaultTtl": -1 }));
    for (id, word, ttl) in [("a", "cat", -1), ("b", "dog", -1), ("c", "dog", -1)] {
        f.create(json!({ "id": id, "t": word, "ttl": ttl })).ok();
    }
    for id in ["x", "y"] {
        f.create(json!({ "id": id, "t": "cat", "ttl": 5 })).ok();
    }
    // The rarer word wins.
    let best = "SELECT TOP 1 VALUE c.id FROM c ORDER BY RANK FullTextScore(c.t, 'cat', 'dog')";
    assert_eq!(rows(&f, best, 10), ["b"]);
    f.advance(6);
    assert_eq!(rows(&f, best, 10), ["a"]);
}

/// Less is nearer. The numbers are whole, so their sums are exact in any order.
fn remoteness(metric: &str, left: &[i32], right: &[i32]) -> f64 {
    let dot = |a: &[i32], b: &[i32]| f64::from(a.iter().zip(b).map(|(x, y)| x * y).sum::<i32>());
    match metric {
        "cosine" => -dot(left, right) / (dot(left, left).sqrt() * dot(right, right).sqrt()),
        "dotproduct" => -dot(left, right),
        _ => dot(left, left) + dot(right, right) - 2.0 * dot(left, right),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Default::default() })]

    /// The first round makes the engine keep the vectors, and the others change them.
    #[test]
    fn the_top_k_are_the_start_of_a_plain_sort(
        seed: u64,
        metric in select(&["cosine", "dotproduct", "euclidean"][..]),
        k in 1..40_usize,
        page_rows in 1..20_usize,
    ) {
        let f = Fixture::new(vector_settings(metric, DIMENSIONS, "flat"));
        let mut random = fastrand::Rng::with_seed(seed);
        let vector = |random: &mut fastrand::Rng| [(); DIMENSIONS].map(|()| random.i32(-9..=9));
        let mut live = BTreeMap::new();
        for writes in [200, 40, 40] {
            for _ in 0..writes {
                let (n, v) = (random.usize(..150), vector(&mut random));
                let (id, ttl) = (n.to_string(), if random.u8(..8) == 0 { 1 } else { -1 });
                f.upsert(json!({ "id": id, "n": n, "v": v, "ttl": ttl })).ok();
                live.insert(n, v);
                let is_deleted = random.u8(..8) == 0;
                if is_deleted {
                    f.delete(&id).ok();
                }
                if is_deleted || ttl > 0 {
                    live.remove(&n);
                }
            }
            f.advance(2);
            let target = vector(&mut random);
            let measure = |n: usize| remoteness(metric, &live[&n], &target);
            let mut expected: Vec<_> = live.keys().filter(|n| *n % 5 > 0).map(|n| measure(*n)).collect();
            expected.sort_by(f64::total_cmp);
            expected.truncate(k);

            let order = format!("ORDER BY VectorDistance(c.v, {target:?})");
            let text = format!("SELECT TOP {k} VALUE c.n FROM c WHERE c.n % 5 > 0 {order}");
            let found = rows(&f, &text, page_rows).into_iter();
            let found: Vec<_> = found.map(|n| measure(n.as_u64().unwrap() as usize)).collect();
            prop_assert_eq!(found, expected);
        }
    }
}

#[test]
fn a_search_is_charged_as_a_lookup_if_the_policy_has_its_index() {
    let f = Fixture::new(json!({}));
    for n in 0..200 {
        let place = json!({ "type": "Point", "coordinates": [f64::from(n) / 2.0, 0] });
        f.create(json!({ "id": n.to_string(), "n": n, "text": format!("w{n}"), "place": place }))
            .ok();
    }
    let charge = |filter: &str| {
        let request = in_scope(&format!("SELECT VALUE c.n FROM c WHERE {filter}"), range(0));
        let answer = f.data(DataCall::Query(request));
        assert_eq!(answer.rows(), [json!(20)]);
        answer.charge()
    };
    let (lookup, scan) = (charge("c.n = 20"), charge("c.n + 1 = 21"));
    assert!(lookup < 3.0 && scan > 5.0);
    let searches = [
        "FullTextContains(c.text, 'w20')",
        "ST_DISTANCE(c.place, {type: 'Point', coordinates: [10, 0]}) < 1000",
    ];
    assert_eq!(searches.map(charge), [scan, lookup]);

    let nothing = json!([{ "path": "/*" }]);
    let policy = json!({ "excludedPaths": nothing, "fullTextIndexes": [{ "path": "/text" }] });
    f.replace_container(json!({ "indexingPolicy": policy })).ok();
    assert_eq!(searches.map(charge), [lookup, scan]);

    let policy = json!({ "excludedPaths": nothing, "spatialIndexes": [{ "path": "/place/*" }] });
    f.replace_container(json!({ "indexingPolicy": policy })).ok();
    assert_eq!(searches.map(charge), [scan, lookup]);
}
