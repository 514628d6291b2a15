use cosmolite_template::parse;
use serde_json::{Value, json};

use crate::fixture::{Store, evaluate};

#[test]
fn every_listed_expression_has_its_value_or_its_error() {
    let cases =
        include_str!("expressions.txt").lines().filter(|it| !it.is_empty() && !it.starts_with('#'));
    for case in cases {
        let (expression, expected) = case.split_once(" => ").unwrap();
        match (expected.strip_prefix("! "), evaluate(expression)) {
            (Some(words), Err(error)) => {
                assert!(error.to_string().contains(words), "{case}: {error}");
            }
            (None, Ok(value)) => assert_eq!(value, expected.parse::<Value>().unwrap(), "{case}"),
            (_, outcome) => panic!("{case}: {outcome:?}"),
        }
    }
}

#[test]
fn only_a_string_in_single_brackets_is_an_expression() {
    let value = json!(["[[a]", "[a] b", "[[a] b", { "[concat('k', 1)]": 1 }]);
    let template =
        json!({ "resources": [], "outputs": { "it": { "type": "array", "value": value } } });
    let outcome = Store::default().deploy(&template, &Value::Null).unwrap();
    assert_eq!(
        outcome.outputs["it"],
        json!({ "type": "Array", "value": ["[a]", "[a] b", "[[a] b", { "k1": 1 }] })
    );
}

#[test]
fn json_may_have_comments_bare_keys_and_strings_that_span_lines() {
    let text = "{ // a note\n template: /* more */ {\"a\": \"[concat(\n  'x')]\", \"url\": \"http://h\",}}";
    assert_eq!(
        parse(text).unwrap(),
        json!({ "template": { "a": "[concat(\n  'x')]", "url": "http://h" } })
    );
    assert_eq!(parse("{\n\"a\": 1\n\"b\": 2}").unwrap_err().line, 2);
}
