//! Vectors, full text and shapes, against values worked out by hand or published.

use cosmolite_sql::{
    Features, ItemPath, Language, Query, QueryError, QuerySpec, Schema, SearchPolicy,
};
use serde_json::{Value, json};

use crate::fixture::{Items, compile, drain, items, key};

struct Policy(SearchPolicy);

impl Schema for Policy {
    fn computed_property(&self, _: &str) -> Option<&str> {
        None
    }

    fn is_indexed(&self, _: &ItemPath, _: bool) -> bool {
        false
    }

    fn search_policy(&self) -> &SearchPolicy {
        &self.0
    }
}

/// Null stands for undefined.
fn only_row(query: Result<Query, QueryError>) -> Value {
    drain(&query.unwrap(), &Items::new(), 1, None).unwrap().pop().unwrap_or_default()
}

fn value(expr: &str) -> Value {
    only_row(compile(&format!("SELECT VALUE {expr}")))
}

fn planar(expr: &str) -> Value {
    let plane = Policy(SearchPolicy { planar: true, ..SearchPolicy::DEFAULT.clone() });
    only_row(Query::compile(&QuerySpec::new(format!("SELECT VALUE {expr}")), &plane))
}

#[track_caller]
fn assert_near(found: Value, expected: f64) {
    assert!((found.as_f64().unwrap() / expected - 1.0).abs() < 1e-6, "{found}");
}

/// Pages of one row must give the same.
fn rows(text: &str, items: &Items) -> Value {
    let query = compile(text).unwrap();
    let rows = drain(&query, items, 100, None).unwrap();
    assert_eq!(drain(&query, items, 1, None).unwrap(), rows, "{text}");
    rows.into()
}

fn shape(kind: &str, coordinates: &str) -> String {
    format!("{{type: '{kind}', coordinates: {coordinates}}}")
}

fn point(x: f64, y: f64) -> String {
    shape("Point", &format!("[{x}, {y}]"))
}

/// Counter-clockwise from the south-west corner.
fn ring(west: i32, south: i32, east: i32, north: i32) -> Value {
    json!([[west, south], [east, south], [east, north], [west, north], [west, south]])
}

fn polygon(rings: &[Value]) -> String {
    shape("Polygon", &Value::from(rings).to_string())
}

#[test]
fn each_metric_measures_vectors_of_one_length() {
    let by = |metric| {
        value(&format!("VectorDistance([3, 4], [6, 8], true, {{distanceFunction: '{metric}'}})"))
    };
    assert_eq!([by("cosine"), by("dotProduct"), by("euclidean")], [1, 50, 5]);
    assert_eq!(value("VectorDistance([0, 0], [1, 2])"), 0);
    for other in ["[1]", "[1, '2']", "[1, 1e39]", "[]", "'text'"] {
        assert_eq!(value(&format!("VectorDistance([1, 2], {other})")), Value::Null, "{other}");
    }
}

#[test]
fn a_cosine_has_the_last_digit_of_the_service() {
    assert_eq!(value("VectorDistance([1, 2, 3], [2, 3, 4])"), 0.992_583_333_970_930_2);
}

#[test]
fn an_item_with_no_distance_sorts_as_the_least_value() {
    let items =
        items([json!({ "n": 0 }), json!({ "n": 1, "v": [0, 1] }), json!({ "n": 2, "v": [1, 0] })]);
    let text = "SELECT VALUE c.n FROM c ORDER BY VectorDistance(c.v, [1, 0]";
    assert_eq!(rows(&format!("{text})"), &items), json!([2, 1, 0]));
    let euclidean = format!("{text}, false, {{distanceFunction: 'euclidean'}})");
    assert_eq!(rows(&euclidean, &items), json!([0, 2, 1]));
}

#[test]
fn terms_match_whole_words_in_any_case_and_inflection() {
    for (call, expected) in [
        ("Contains(@, 'RUNS')", json!(true)),
        ("Contains(@, 'ada')", json!(true)),
        ("Contains(@, 'red bicycle')", json!(true)),
        ("Contains(@, 'bicycle red')", json!(false)),
        ("Contains(@, 'cycle')", json!(false)),
        ("Contains(@, 'the')", json!(false)),
        ("Contains(1, 'red')", Value::Null),
        ("ContainsAny('hello, my best new kettle', 'hello', 'best', 'new')", json!(false)),
        ("Contains(\"copper couldn’t 7 kettle\", 'copper kettle')", json!(true)),
        ("Contains(@, {term: 'rod', distance: 1})", json!(true)),
        ("Contains(@, {term: 'rod', distance: 0})", json!(false)),
        ("Contains(@, {term: 'bycicle', distance: 1})", json!(false)),
        ("Contains(@, {term: 'rod bycicle', distance: 2})", json!(true)),
        ("ContainsAll(@, 'red', {term: 'runing', distance: 1})", json!(true)),
        ("ContainsAll(@, 'bicycle', 'red')", json!(true)),
        ("ContainsAll(@, 'bicycle', 'blue')", json!(false)),
        ("ContainsAny(@, 'blue', 'red')", json!(true)),
    ] {
        let call = call.replace('@', r#""Ada's running after the red bicycles.""#);
        assert_eq!(value(&format!("FullText{call}")), expected, "{call}");
    }
}

#[test]
fn only_english_has_stop_words() {
    let default_language = Language::tagged("de-DE").unwrap();
    let policy = Policy(SearchPolicy { default_language, ..SearchPolicy::DEFAULT.clone() });
    let spec = QuerySpec::new("SELECT VALUE FullTextContainsAll('der Hund will', 'der', 'will')");
    assert_eq!(only_row(Query::compile(&spec, &policy)), true);
}

#[test]
fn a_search_too_costly_for_one_text_is_refused() {
    let items = items([json!({ "t": "ox ".repeat(8000) })]);
    let query = compile("SELECT VALUE FullTextContains(c.t, c.t) FROM c").unwrap();
    assert!(drain(&query, &items, 1, None).unwrap_err().to_string().contains("fewer terms"));
}

#[test]
fn the_score_is_bm25() {
    // The term is twice in a text of the mean length, and in 2 of 10 documents.
    let expected = (1.0_f64 + 8.5 / 2.5).ln() * 2.0 * 2.2 / (2.0 + 1.2);
    assert_near(value("_FullTextScore('cats chase the cat', ['cat'], 10, 30, [2])"), expected);
}

#[test]
fn a_partition_fuses_rankings_by_their_weights() {
    let items = items([
        json!({ "n": 0, "t": "dog", "v": [1, 0] }),
        json!({ "n": 1, "t": "cat cat", "v": [0, 1] }),
        json!({ "n": 2, "t": "cat and dog", "v": [1, 1] }),
        json!({ "n": 3 }),
    ]);
    let ranked = |rank: &str| rows(&format!("SELECT VALUE c.n FROM c {rank}"), &items);
    assert_eq!(ranked("ORDER BY RANK FullTextScore(c.t, 'cat')"), json!([1, 2, 0, 3]));
    assert_eq!(ranked("WHERE c.n > 1 ORDER BY RANK FullTextScore(c.t, 'cat')"), json!([2, 3]));
    let fused = "ORDER BY RANK RRF(FullTextScore(c.t, 'cat'), VectorDistance(c.v, [1, 0])";
    assert_eq!(ranked(&format!("{fused}, [5, 1])")), json!([1, 2, 0, 3]));
    assert_eq!(ranked(&format!("{fused}, [1, 5]) OFFSET 1 LIMIT 2")), json!([2, 1]));
}

#[test]
fn misplaced_scores_are_refused_by_code() {
    for (clause, code) in [
        ("WHERE @ > 1", 2240),
        ("ORDER BY @", 2240),
        ("ORDER BY RANK @ DESC", 2222),
        ("ORDER BY RANK ABS(c.n)", 2221),
        ("ORDER BY RANK RRF(@)", 2221),
        ("ORDER BY RANK RRF(@, @, [1])", 2229),
        ("ORDER BY RANK FullTextScore(c.t, c.u)", 2241),
        ("JOIN t IN c.tags ORDER BY RANK @", 2224),
        ("ORDER BY VectorDistance(c.v, [1]) ASC", 2214),
        ("JOIN v IN c.vs ORDER BY VectorDistance(v, [1])", 2206),
        ("ORDER BY VectorDistance(c.v, [1], false, {searchListSizeMultiplier: 0})", 2213),
        ("WHERE FullTextContains(c.t, {term: 'a', distance: 3})", 2241),
    ] {
        let text = format!("SELECT c.id FROM c {clause}").replace('@', "FullTextScore(c.t, 'x')");
        let Err(QueryError::Compile(faults)) = compile(&text) else { panic!("{text}") };
        assert_eq!(faults[0].code, code, "{text}");
    }
}

#[test]
fn a_hybrid_plan_has_a_query_for_each_score() {
    let rank = "RRF(VectorDistance(c.v, [1]), FullTextScore(c.t, 'x'), [2, 1])";
    let query = compile(&format!("SELECT TOP 70 c.id FROM c ORDER BY RANK {rank}")).unwrap();
    let plan = |features| query.plan(&key(&["/pk"]), Features::Listed(features));
    assert!(plan("HybridSearch").unwrap_err().to_string().contains("WeightedRankFusion"));

    let plan: Value =
        serde_json::from_str(&plan("HybridSearch, WeightedRankFusion").unwrap().to_json()).unwrap();
    let info = &plan["hybridSearchQueryInfo"];
    assert_eq!((&info["take"], &info["componentWeights"]), (&json!(70), &json!([2.0, 1.0])));
    let [vector, text] = [0, 1].map(|at| &info["componentQueryInfos"][at]);
    assert_eq!(vector["top"], 140);
    assert_eq!(vector["orderByExpressions"], json!(["_VectorScore(c.v, [1])"]));
    assert!(text["orderByExpressions"][0].as_str().unwrap().contains("totalwordcount-0}"));
}

#[test]
fn the_earth_is_the_wgs84_ellipsoid() {
    let (quarter_meridian, equator_degree, surface) =
        (10_001_965.729, 111_319.491, 5.100_656_217e14);
    let distance = |a: String, b: String| value(&format!("ST_DISTANCE({a}, {b})"));
    assert_near(distance(point(0.0, 0.0), point(0.0, 90.0)), quarter_meridian);
    assert_near(distance(point(179.5, 0.0), point(-179.5, 0.0)), equator_degree);
    assert_near(
        distance(point(1.0, 0.0), shape("LineString", "[[0, -5], [0, 9]]")),
        equator_degree,
    );
    let area = |ring| value(&format!("ST_AREA({})", shape("Polygon", ring)));
    assert_near(area("[[[0, 0], [90, 0], [0, 90], [0, 0]]]"), surface / 8.0);
    assert_near(area("[[[0, 0], [0, 90], [90, 0], [0, 0]]]"), surface * 7.0 / 8.0);
}

#[test]
fn polygons_may_span_the_antimeridian_or_a_pole() {
    let within = |point: String, ring: &Value| {
        value(&format!("ST_WITHIN({point}, {})", polygon(std::slice::from_ref(ring))))
    };
    let pacific = ring(170, -10, -170, 10);
    assert_eq!(within(point(180.0, 0.0), &pacific), true);
    assert_eq!(within(point(0.0, 0.0), &pacific), false);
    let arctic = json!([[0, 80], [120, 80], [-120, 80], [0, 80]]);
    assert_eq!(within(point(33.0, 90.0), &arctic), true);
    assert_eq!(within(point(33.0, -90.0), &arctic), false);
    let all_but_a_square = ring(10, 0, 0, 10);
    assert_eq!(within(point(5.0, 5.0), &all_but_a_square), false);
    assert_eq!(within(point(50.0, 5.0), &all_but_a_square), true);
}

#[test]
fn a_hole_is_no_part_of_its_polygon() {
    let frame = polygon(&[ring(0, 0, 10, 10), ring(4, 4, 6, 6)]);
    for (other, within, intersects) in [
        (point(2.0, 2.0), true, true),
        (point(5.0, 5.0), false, false),
        (point(0.0, 5.0), false, true),
        (shape("LineString", "[[1, 5], [9, 5]]"), false, true),
        (shape("LineString", "[[-1, 2], [11, 2]]"), false, true),
        (shape("MultiPoint", "[[1, 1], [20, 20]]"), false, true),
        (polygon(&[ring(1, 1, 3, 3)]), true, true),
        (polygon(&[ring(3, 3, 7, 7)]), false, true),
        (polygon(&[ring(4, 4, 6, 6)]), false, true),
        (polygon(&[ring(-5, -5, 15, 15)]), false, true),
        (frame.clone(), true, true),
    ] {
        let both = format!("[ST_WITHIN({other}, {frame}), ST_INTERSECTS({other}, {frame})]");
        assert_eq!(value(&both), json!([within, intersects]), "{other} on the Earth");
        assert_eq!(planar(&both), json!([within, intersects]), "{other} on a plane");
    }
    assert_eq!(planar(&format!("ST_AREA({frame})")), 96);
    assert_near(planar(&format!("ST_DISTANCE({}, {frame})", point(5.0, 5.5))), 0.5);
}

#[test]
fn bad_geojson_has_a_reason_and_no_distance() {
    let reason = |shape: &str| value(&format!("ST_ISVALIDDETAILED({shape}).reason")).to_string();
    for (bad, expected) in [
        (point(181.0, 0.0), "Longitude"),
        (shape("Circle", "[0, 0]"), "'type'"),
        (shape("Point", "[0, '0']"), "array of numbers"),
        (shape("LineString", "[[0, 0]]"), "two points"),
        (shape("Polygon", "[[[0, 0], [1, 0], [0, 0]]]"), "four points"),
        (shape("Polygon", "[[[0, 0], [1, 0], [1, 1], [0, 1]]]"), "not the same"),
    ] {
        assert!(reason(&bad).contains(expected), "{bad}");
        assert_eq!(value(&format!("ST_DISTANCE({bad}, {})", point(0.0, 0.0))), Value::Null);
    }
    let bow_tie = shape("Polygon", "[[[0, 0], [2, 2], [2, 0], [0, 2], [0, 0]]]");
    assert!(reason(&bow_tie).contains("cross"));
    assert_eq!(planar(&format!("ST_ISVALID({})", point(181.0, 0.0))), true);
}

#[test]
fn a_polygon_may_have_as_many_points_as_on_the_service() {
    let edge = (0..4093).map(|n| json!([f64::from(n) / 1000.0, 0]));
    let ring = Value::from_iter(edge.chain([json!([4, 5]), json!([0, 5]), json!([0, 0])]));
    assert_eq!(planar(&format!("ST_ISVALID({})", shape("Polygon", &format!("[{ring}]")))), true);
}

#[test]
fn shapes_too_complex_to_compare_are_refused() {
    let line = Value::from_iter((0..2100).map(|n| json!([n % 90, n % 7])));
    let items = items([json!({ "line": { "type": "LineString", "coordinates": line } })]);
    let query = compile("SELECT VALUE ST_INTERSECTS(c.line, c.line) FROM c").unwrap();
    assert!(drain(&query, &items, 1, None).unwrap_err().to_string().contains("Simplify"));
}
