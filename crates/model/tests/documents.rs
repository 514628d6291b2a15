#![cfg(test)]

use cosmolite_model::json::{self, JsonError, JsonKind, JsonView};
use cosmolite_model::{Body, Document, Etag, Number, Object, Rid, Value};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn stored(text: &str) -> String {
    Body::parse_user_members(text.as_bytes()).unwrap().as_str().to_owned()
}

#[test]
fn text_becomes_canonical() {
    assert_eq!(stored("\u{feff}{ \"a\" : [1.0, \"\\u00e9\\/\\n\"] }\r\n"), r#"{"a":[1,"é/\n"]}"#);
}

#[test]
fn the_later_of_two_members_wins() {
    assert_eq!(stored(r#"{"a":1,"b":{"c":1,"\u0063":2},"a":3}"#), r#"{"a":3,"b":{"c":2}}"#);
}

#[test]
fn system_properties_are_dropped_at_the_top_only() {
    assert_eq!(stored(r#"{"_rid":"x","a":{"_ts":1},"_ts":2,"_b":3}"#), r#"{"a":{"_ts":1},"_b":3}"#);
}

#[test]
fn bad_text_is_refused() {
    let malformed: [&[u8]; 6] =
        [b"", b"{", b"{\"a\":NaN}", b"{} x", b"{\"a\":1e999}", b"{\"a\":\"\xff\"}"];
    for text in malformed {
        assert!(matches!(Document::parse(text), Err(JsonError::Malformed { .. })), "{text:?}");
    }
    assert_eq!(Document::parse(b"[]"), Err(JsonError::NotAnObject));
}

#[test]
fn nesting_stops_at_the_limit() {
    let nested = |levels| format!("{{\"a\":{}{}}}", "[".repeat(levels), "]".repeat(levels));
    assert!(Document::parse(nested(128).as_bytes()).is_ok());
    for levels in [129, 100_000] {
        assert_eq!(Document::parse(nested(levels).as_bytes()), Err(JsonError::TooDeep));
        assert_eq!(json::parse(nested(levels).as_bytes()), Err(JsonError::TooDeep));
    }
}

#[test]
fn a_member_late_in_a_long_object_is_told_from_its_lookalikes() {
    for (members, expected) in [
        (r#""a":7"#, Some("7")),
        (r#""a":{"a":[1]},"b":"}""#, Some(r#"{"a":[1]}"#)),
        (r#""b":{"x":1,"a":2}"#, None),
        (r#""b":[{"x":1,"a":2}],"a":3"#, Some("3")),
        (r#""b,\"a":1"#, None),
        (r#""b":",\"a\":1""#, None),
    ] {
        let text = format!(r#"{{"fill":"{}",{members}}}"#, "x".repeat(400));
        let document = Document::parse(text.as_bytes()).unwrap();
        assert_eq!(document.view().get("a").map(JsonView::text), expected, "{members}");
    }
}

#[test]
fn a_census_counts_the_values_before_the_system_properties() {
    let text = br#"{"id":"a,[{","e":[],"o":{"x":1,"_rid":{}},"l":[1,[null]],"_rid":"r","_ts":1}"#;
    assert_eq!(Document::parse(text).unwrap().census(), json::Census { scalars: 4, containers: 5 });
}

#[test]
fn members_are_found_within_and_beyond_the_outline() {
    for (count, value_bytes) in [(0, 1), (21, 1), (22, 1), (60, 20), (8, 20_000)] {
        let value = |n| format!("\"{n}{}\"", "x".repeat(value_bytes));
        let members: Vec<_> = (0..count).map(|n| format!("\"m{n}\":{}", value(n))).collect();
        let body = Body::parse(format!("{{{}}}", members.join(",")).as_bytes()).unwrap();
        let item = body.into_item(Rid::database(1), Etag { nonce: 1, ts: 7 });
        assert_eq!(item, Document::from_stored(item.as_str()));
        assert_eq!(item, Document::parse(item.as_str().as_bytes()).unwrap());
        let view = item.view();
        assert!((0..count).all(|n| view.get(&format!("m{n}")).unwrap().text() == value(n)));
        assert_eq!((view.get("_ts").unwrap().text(), view.get("m")), ("7", None));
        assert_eq!(view.members().count(), count + Document::SYSTEM_PROPERTIES.len());
    }
}

#[test]
fn every_spelling_of_a_number_is_stored_as_it_prints() {
    let wholes = ["0", "-0", "7", "-10", "123456789012345", "9007199254740993"];
    let fractions = ["", ".0", ".5", ".50", ".000001", ".0000001", ".1234567890123456789", "e2"];
    for text in wholes.iter().flat_map(|whole| fractions.map(|it| format!("{whole}{it}"))) {
        let printed = Number::parse(&text).unwrap();
        assert_eq!(stored(&format!("{{\"n\":{text}}}")), format!("{{\"n\":{printed}}}"));
    }
}

const AWKWARD_TEXT: &str = r#"[ab"\\,:{}\[\]\n\x01é😀]{0,20}"#;

fn object_of(values: impl Strategy<Value = Value>) -> impl Strategy<Value = Value> {
    prop::collection::vec((AWKWARD_TEXT, values), 0..5).prop_map(|members| {
        members.into_iter().map(|(name, value)| (name.into(), value)).collect::<Object>().into()
    })
}

fn any_value() -> impl Strategy<Value = Value> {
    let scalar = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        prop::num::f64::NORMAL.prop_map(Value::from),
        AWKWARD_TEXT.prop_map(Value::from),
    ];
    scalar.prop_recursive(4, 32, 5, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..5).prop_map(Value::from),
            object_of(inner)
        ]
    })
}

fn rebuild(view: JsonView<'_>) -> Value {
    match view.kind() {
        JsonKind::Array => view.elements().map(rebuild).collect::<Vec<_>>().into(),
        JsonKind::Object => {
            let names = view.members().map(|member| member.name());
            let member = |name: &str| (name.into(), rebuild(view.get(name).unwrap()));
            names.map(|name| member(&name)).collect::<Object>().into()
        }
        _ => view.to_value(),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_view_reads_what_was_written(value in object_of(any_value())) {
        let text = value.to_string();
        let document = Document::parse(text.as_bytes()).unwrap();
        prop_assert_eq!(Body::parse(text.as_bytes()).unwrap().census(), document.census());
        prop_assert_eq!(&Document::from_stored(&text), &document);
        prop_assert_eq!(document.as_str(), text);
        prop_assert_eq!(&rebuild(document.view()), &value);
        prop_assert_eq!(document.view().to_value(), value);
    }
}

#[test]
fn a_string_may_hold_a_raw_tab_or_line_break() {
    let document = Document::parse(b"{\n\t\"a\tb\": \"\\\"c\r\n\\\\\",\r\n\"d\": 1}").unwrap();
    assert_eq!(document.as_str(), r#"{"a\tb":"\"c\r\n\\","d":1}"#);
    for refused in [&b"{\"a\": \"\x01\"}"[..], b"{\"a\": \"\\\n\"}", b"{\"a\": \"\n}"] {
        assert!(Document::parse(refused).is_err());
    }
}
