//! Paging groups and distinct rows: the same rows at any page size, for reading each item about once.

use std::cell::Cell;
use std::cmp::Ordering;

use cosmolite_model::Value as Key;
use cosmolite_sql::{
    Environment, OrderKey, PageRequest, Position, Predicate, Query, Row, Rows, Source,
};
use serde_json::{Value, json};

use crate::fixture::{Items, compile, drain, items, rows};

/// Has an index for the query's order, and counts the documents that it hands out.
struct Indexed<'a> {
    sorted: Vec<(Position, Row<'a>)>,
    read: Cell<usize>,
}

fn compare(left: &Position, right: &Position, order: &[OrderKey]) -> Ordering {
    let directed = |by: Ordering, key: &OrderKey| if key.descending { by.reverse() } else { by };
    let keys = left.keys.iter().zip(&right.keys).zip(order);
    keys.fold(Ordering::Equal, |so_far, ((left, right), key)| {
        so_far.then(directed(left.cmp(right), key))
    })
    .then(directed(left.number.cmp(&right.number), &order[0]))
}

impl<'a> Indexed<'a> {
    fn new(items: &'a Items, order: &[OrderKey]) -> Self {
        let entries = items.iter().map(|(number, document)| {
            let mut keys = Vec::<Key>::new();
            for path in order.iter().filter_map(OrderKey::stored_path) {
                path.for_each_key(document.view(), &mut |key| keys.push(key));
            }
            (Position { keys, number: *number }, Row { number: *number, document })
        });
        let mut sorted = Vec::from_iter(entries);
        sorted.sort_by(|(left, _), (right, _)| compare(left, right, order));
        Self { sorted, read: Cell::new(0) }
    }
}

impl Source for Indexed<'_> {
    fn rows<'a>(&'a self, _: &Predicate, first_number: u64) -> Rows<'a> {
        let found = self.sorted.iter().find(|(_, row)| row.number == first_number);
        Box::new(found.into_iter().map(|(_, row)| Ok(*row)))
    }

    fn sorted_rows<'a>(
        &'a self,
        _: &Predicate,
        order: &[OrderKey],
        from: Option<&Position>,
    ) -> Option<Rows<'a>> {
        let is_before = |at: &Position| from.is_some_and(|from| compare(at, from, order).is_lt());
        let first = self.sorted.partition_point(|(at, _)| is_before(at));
        Some(Box::new(self.sorted[first..].iter().map(|(_, row)| {
            self.read.set(self.read.get() + 1);
            Ok(*row)
        })))
    }
}

fn drain_indexed(query: &Query, source: &Indexed<'_>, rows_max: usize) -> Vec<Value> {
    let (mut all, mut token) = (Vec::new(), None::<String>);
    loop {
        let request = PageRequest { rows_max, continuation: token.as_deref() };
        let page = query.run_page(source, request, Environment::at(0)).unwrap();
        all.extend(rows(&page));
        token = page.continuation;
        if token.is_none() {
            return all;
        }
    }
}

#[test]
fn paging_is_linear_when_the_first_key_has_few_values() {
    let item =
        |n: usize| json!({ "kind": n % 2, "name": n, "long": format!("{n:04}").repeat(300) });
    let items = items((0..1000).map(item));
    for text in [
        "SELECT DISTINCT c.kind, c.name FROM c",
        "SELECT DISTINCT c.kind + 1 AS next, c.kind, c.kind AS again, c.name FROM c",
        "SELECT DISTINCT c.kind, c.long FROM c",
        "SELECT DISTINCT VALUE c.name FROM c ORDER BY c.name DESC",
        "SELECT c.kind, c.name, COUNT(1) AS n FROM c GROUP BY c.kind, c.name",
        "SELECT VALUE c.name FROM c GROUP BY c.kind + 1, c.name",
        "SELECT VALUE c.name FROM c GROUP BY c.name, c.kind ORDER BY c.kind DESC",
    ] {
        let query = compile(text).unwrap();
        let source = Indexed::new(&items, query.reading_order());
        let rows = drain_indexed(&query, &source, 20);
        assert_eq!(rows, drain(&query, &items, 1000, None).unwrap(), "{text}");
        assert_eq!(rows.len(), 1000, "{text}");
        assert!(source.read.get() < 1200, "{text} read {} items", source.read.get());
    }
}

#[test]
fn keys_of_every_type_give_the_same_rows_at_any_page_size() {
    let long = |end: &str| json!("x".repeat(700) + end);
    let mut values = vec![json!(null), json!(true), json!(1), json!("x"), long("a"), long("b")];
    values.extend([json!([]), json!([2]), json!([long("c")]), json!({}), json!({ "a": 1 })]);
    let pairs = values.iter().flat_map(|a| values.iter().map(move |b| json!({ "a": a, "b": b })));
    let items =
        items(pairs.clone().rev().chain([json!({ "b": 1 }), json!({ "a": 1 })]).chain(pairs));
    for text in [
        "SELECT DISTINCT c.a, c.b FROM c",
        "SELECT DISTINCT [c.a] AS a, c.b FROM c",
        "SELECT DISTINCT c.a, c.b FROM c ORDER BY c.b DESC",
        "SELECT c.a, c.b FROM c GROUP BY c.a, c.b",
        "SELECT c.a, c.b FROM c GROUP BY c.a, c.b ORDER BY c.b DESC",
        "SELECT c.a, c.b FROM c GROUP BY c.a, c.b ORDER BY c.a, c.b DESC",
        "SELECT DISTINCT c.a, c.b FROM c GROUP BY c.a, c.b ORDER BY c.a DESC",
    ] {
        let query = compile(text).unwrap();
        let whole = drain(&query, &items, 1000, None).unwrap();
        assert_eq!(whole.len(), values.len() * values.len() + 2, "{text}");
        for rows_max in [1, 7] {
            assert!(drain(&query, &items, rows_max, None).unwrap() == whole, "{text}");
        }
    }
}
