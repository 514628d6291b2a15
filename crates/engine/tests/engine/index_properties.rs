//! Every kind of index against a scan: the pages, their tokens and what they are charged for must
//! be the same.

use cosmolite_engine::*;
use cosmolite_model::{Document, EpkRange, Rid};
use cosmolite_sql::{Environment, ItemPath, PageRequest, Query, QuerySpec, Schema};
use fastrand::Rng;
use serde_json::{Value, json};

use crate::fixture::*;
use crate::queries::in_scope;

const WORDS: &[&str] = &[
    "red",
    "bicycle",
    "Bicycles",
    "bicycling",
    "bycicle",
    "tandem",
    "the",
    "café",
    "road",
    "roads",
];
/// Longitudes and latitudes are drawn near these, so that shapes meet the poles and the antimeridian.
const PLACES: &[(f64, f64)] =
    &[(0.0, 0.0), (179.0, 10.0), (-179.0, 10.0), (40.0, 88.0), (90.0, -1.0)];

/// Capitals after `$` stand for a Number, a Term, a Shape, a Distance, a Vector, a Metric and a Filter.
const CONDITIONS: &[&str] = &[
    "c.a = $N",
    "c.b = $N",
    "c.b > $N",
    "c.a IN ($N, $N, 9)",
    "c.b IN (0, 2, 4, 6, 8, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, $N)",
    "ARRAY_CONTAINS(c.tags, $N)",
    "c.pk IN (1, 7)",
    "c.b % 2 = 0",
    "FullTextContains(c.text, $T)",
    "FullTextContainsAll(c.text, $T, $T)",
    "FullTextContainsAny(c.text, $T, $T) = true",
    "FullTextContains(c.unindexed, $T)",
    "EXISTS(SELECT VALUE r FROM r IN c.reviews WHERE FullTextContains(r, $T))",
    "ST_DISTANCE(c.shape, $S) < $D",
    "$D >= ST_DISTANCE($S, c.shape)",
    "ST_WITHIN(c.shape, $S)",
    "ST_WITHIN($S, c.shape)",
    "ST_INTERSECTS(c.shape, $S)",
];
const FILTERS: &[&str] = &[
    "$C",
    "$C",
    "$C",
    "true",
    "($C AND $C)",
    "($C AND $C)",
    "($C OR $C)",
    "($C AND ($C OR $C))",
    "NOT ($C)",
];
const QUERIES: &[&str] = &[
    "SELECT VALUE c.id FROM c WHERE $F",
    "SELECT TOP 7 VALUE c.id FROM c WHERE $F",
    "SELECT c.id, t FROM c JOIN t IN c.tags WHERE $F",
    "SELECT VALUE COUNT(1) FROM c WHERE $F",
    "SELECT VALUE c.id FROM c WHERE $F ORDER BY c.b DESC",
    "SELECT c.a, COUNT(1) AS n FROM c WHERE $F GROUP BY c.a",
    "SELECT VALUE c.id FROM c WHERE $F ORDER BY VectorDistance(c.v, $V, false, $M)",
    "SELECT TOP 9 VALUE c.id FROM c WHERE $F ORDER BY _VectorScore(c.v, $V, false, $M) DESC",
    "SELECT VALUE c.id FROM c WHERE $F ORDER BY RANK VectorDistance(c.v, $V, false, $M)",
    "SELECT VALUE c.id FROM c WHERE $F ORDER BY RANK FullTextScore(c.text, 'tandem', 'red road')",
    "SELECT VALUE c.id FROM c WHERE $F ORDER BY _FullTextScore(c.text, [$T, $T], 5, 40, [$N, 2]) DESC",
    "SELECT TOP 20 VALUE c.id FROM c WHERE $F ORDER BY RANK RRF(VectorDistance(c.v, $V), FullTextScore(c.text, 'cafe', 'roads'))",
    "SELECT COUNT(1) AS n, SUM(_FullTextWordCount(c.text)) AS w, COUNTIF(FullTextContains(c.text, $T)) AS h FROM c",
    "SELECT SUM(_FullTextWordCount(c.unindexed)) AS w FROM c",
];

fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

fn text(random: &mut Rng, words_max: usize) -> String {
    Vec::from_iter((0..random.usize(1..=words_max)).map(|_| pick(random, WORDS))).join(" ")
}

fn shape(random: &mut Rng) -> Value {
    let ((x, y), size) = (pick(random, PLACES), pick(random, &[0.5, 3.0, 60.0]));
    let mut position = || {
        let (east, north) = (size * (random.f64() - 0.5), size * (random.f64() - 0.5));
        json!([(x + east + 180.0).rem_euclid(360.0) - 180.0, (y + north).clamp(-90.0, 90.0)])
    };
    let [a, b, c] = [position(), position(), position()];
    match random.u8(..4) {
        0 => json!({ "type": "LineString", "coordinates": [a, b] }),
        1 => json!({ "type": "Polygon", "coordinates": [[a, b, c, a]] }),
        _ => json!({ "type": "Point", "coordinates": a }),
    }
}

/// Some are equal, some differ by less than a quantized number can show, and some are too short.
fn vector(random: &mut Rng) -> Value {
    let (len, noise) = (pick(random, &[3, 3, 3, 3, 2]), pick(random, &[0.0, 1e-3, 1.0]));
    (0..len).map(|_| f64::from(random.i8(-1..=1)) + noise * random.f64()).collect()
}

fn fill(form: &str, random: &mut Rng) -> String {
    let mut pieces = form.split('$');
    let start = pieces.next().unwrap().to_owned();
    pieces.fold(start, |text_so_far, piece| {
        let filling = match &piece[..1] {
            "F" => fill(pick(random, FILTERS), random),
            "C" => fill(pick(random, CONDITIONS), random),
            "N" => random.u8(..7).to_string(),
            "T" if random.u8(..4) == 0 => {
                json!({ "term": text(random, 2), "distance": 2 }).to_string()
            }
            "T" => json!(text(random, 2)).to_string(),
            "S" => shape(random).to_string(),
            "D" => pick(random, &["0", "1.5", "80000", "3000000"]).to_owned(),
            "V" => vector(random).to_string(),
            _ => {
                json!({ "distanceFunction": pick(random, &["cosine", "dotproduct", "euclidean"]) })
                    .to_string()
            }
        };
        text_so_far + &filling + &piece[1..]
    })
}

/// Writes over the same ids. Some items lack members, and some will expire.
fn write(f: &Fixture, random: &mut Rng, count: usize) {
    for _ in 0..count {
        let id = random.u8(..220);
        let mut item = json!({ "id": id.to_string(), "pk": i32::from(id % 5).min(2) / 2 });
        let members = json!({
            "a": random.u8(..3), "b": random.u8(..30), "tags": [random.u8(..7), random.u8(..7)],
            "text": text(random, 4), "unindexed": text(random, 2), "reviews": [text(random, 2), 1, text(random, 1)],
            "shape": shape(random), "v": vector(random),
        });
        let kept = members.as_object().unwrap().clone().into_iter().filter(|_| random.u8(..8) > 0);
        item.as_object_mut().unwrap().extend(kept);
        match random.u8(..40) {
            0..4 => drop(
                f.item(&item["pk"], ItemAction::Delete { name: id.to_string().as_str().into() }),
            ),
            kind => {
                item["ttl"] = json!(if kind == 4 { 1 } else { -1 });
                f.upsert(item).ok();
            }
        }
    }
}

/// The container's policy, for a query that runs over a plain list.
struct Policy(cosmolite_sql::SearchPolicy);

impl Schema for Policy {
    fn computed_property(&self, _: &str) -> Option<&str> {
        None
    }

    fn is_indexed(&self, _: &ItemPath, _: bool) -> bool {
        true
    }

    fn has_text_index(&self, path: &ItemPath) -> bool {
        path.to_string() != "/unindexed"
    }

    fn has_spatial_index(&self, _: &ItemPath) -> bool {
        true
    }

    fn search_policy(&self) -> &cosmolite_sql::SearchPolicy {
        &self.0
    }
}

fn assert_same_pages(f: &Fixture, policy: &Policy, text: &str, scope: &Scope, rows_max: usize) {
    let paging = Paging { size: PageSize::of(1000), ..Paging::default() };
    let feed = f.data(DataCall::ReadFeed { scope: scope.clone(), paging }).rows();
    let numbered = |item: &Value| {
        let number = Rid::parse(item["_rid"].as_str().unwrap()).unwrap().number();
        (number, Document::parse(item.to_string().as_bytes()).unwrap())
    };
    let items = Vec::from_iter(feed.iter().map(numbered));
    let query = Query::compile(&QuerySpec::new(text), policy).unwrap();
    let mut request = QueryRequest { metrics: true, ..in_scope(text, scope.clone()) };
    request.paging.size = PageSize::of(rows_max);
    loop {
        let asked = PageRequest { rows_max, continuation: request.paging.continuation.as_deref() };
        let scanned = query.run_page(&items.as_slice(), asked, Environment::at(0)).unwrap();
        let answer = f.data(DataCall::Query(request.clone()));
        let Page { rows, continuation, diagnostics, .. } = answer.page();
        assert_eq!((rows, continuation), (&scanned.rows, &scanned.continuation), "{text}");
        let (count, bytes) = (scanned.work.documents_loaded, scanned.work.bytes_loaded);
        let work = format!("retrievedDocumentCount={count};retrievedDocumentSize={bytes};");
        let metrics = diagnostics.metrics.as_deref().unwrap();
        assert!(metrics.contains(&work), "{text}: {metrics} lacks {work}");
        request.paging.continuation = scanned.continuation;
        if request.paging.continuation.is_none() {
            return;
        }
    }
}

fn check(seed: u64, planar: bool) {
    let indexes = json!([{ "path": "/text" }, { "path": "/reviews/[]" }]);
    let f = Fixture::new(json!({
        "defaultTtl": -1,
        "indexingPolicy": { "fullTextIndexes": indexes },
        "geospatialConfig": { "type": if planar { "Geometry" } else { "Geography" } },
    }));
    let policy = Policy(cosmolite_sql::SearchPolicy {
        planar,
        ..cosmolite_sql::SearchPolicy::DEFAULT.clone()
    });
    let everything = Scope { epk: Some(EpkRange::full()), ..Scope::default() };
    let scopes = [everything.clone(), everything, Scope::of_key(key(&json!(1)))];
    let random = &mut Rng::with_seed(seed);
    write(&f, random, 350);
    for step in 0..150 {
        match step {
            // From here on expired items stay in the indexes.
            50 => f.account.update_settings(|settings| settings.purge_delay_seconds = 1000),
            90 | 120 => _ = f.account.split(&path(), None).unwrap(),
            _ => {}
        }
        let text = fill(pick(random, QUERIES), random);
        assert_same_pages(&f, &policy, &text, &scopes[step % 3], pick(random, &[45, 1000]));
        write(&f, random, 4);
        f.advance(2);
    }
}

#[test]
fn indexes_change_no_page_on_the_earth() {
    (0..2).for_each(|seed| check(seed, false));
}

#[test]
fn indexes_change_no_page_on_a_plane() {
    check(9, true);
}

#[test]
fn filters_with_more_parts_than_the_planner_takes_change_no_page() {
    let indexes = json!([{ "path": "/text" }]);
    let f =
        Fixture::new(json!({ "defaultTtl": -1, "indexingPolicy": { "fullTextIndexes": indexes } }));
    let (policy, random) =
        (Policy(cosmolite_sql::SearchPolicy::DEFAULT.clone()), &mut Rng::with_seed(4));
    write(&f, random, 150);
    let tags = "ARRAY_CONTAINS(c.tags, 1) AND ".repeat(40);
    let words =
        Vec::from_iter((0..40).map(|n| format!("'tandem{}'", "s".repeat(n % 20)))).join(", ");
    for filter in [
        format!("{tags} ARRAY_CONTAINS(c.tags, 2)"),
        format!("{tags} FullTextContainsAny(c.text, {words})"),
        format!("FullTextContains(c.text, '{}')", "road ".repeat(40)),
    ] {
        for selected in ["c.id", "COUNT(1)"] {
            let text = format!("SELECT VALUE {selected} FROM c WHERE {filter}");
            assert_same_pages(&f, &policy, &text, &range(0), 5);
        }
    }
}
