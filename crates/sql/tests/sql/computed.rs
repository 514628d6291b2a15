//! Computed properties, new and stored.

use cosmolite_sql::{
    ItemPath, Query, QuerySpec, Schema, check_computed_property, check_stored_computed_property,
};
use serde_json::json;

use crate::fixture::{drain, items};

/// Defines the property `computed`.
struct Defined<'a>(&'a str);

impl Schema for Defined<'_> {
    fn computed_property(&self, name: &str) -> Option<&str> {
        (name == "computed").then_some(self.0)
    }

    fn is_indexed(&self, _: &ItemPath, _: bool) -> bool {
        false
    }
}

fn compile(text: &str, definition: &str) -> Query {
    Query::compile(&QuerySpec::new(text), &Defined(definition)).unwrap()
}

#[test]
fn a_stored_definition_works_though_a_new_one_like_it_is_refused() {
    for value in [
        "c.end - c.start = 3",
        "{when: c.start}.when = 2",
        "c.start BETWEEN 1 AND 3 AND true",
        "'5%' LIKE '5a%' ESCAPE LOWER('A')",
    ] {
        let definition = format!("SELECT VALUE {value} FROM c");
        assert!(check_computed_property(&definition).unwrap_err().to_string().contains("SC1001"));
        check_stored_computed_property(&definition).unwrap();
        let query = compile("SELECT VALUE c.computed FROM c", &definition);
        let rows = drain(&query, &items([json!({ "start": 2, "end": 5 })]), 10, None);
        assert_eq!(rows.unwrap(), [true], "{value}");
    }
}

#[test]
fn a_slow_call_in_a_definition_counts_only_where_it_is_used() {
    let definition = "SELECT VALUE RegexMatch(c.name, '^a') FROM c";
    assert!(compile("SELECT c.id FROM c WHERE c.computed", definition).has_slow_calls());
    assert!(!compile("SELECT * FROM c", definition).has_slow_calls());
}
