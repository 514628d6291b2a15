use bytes::Bytes;
use http::{HeaderMap, HeaderName, Method};
use serde_json::json;

use super::{Header, RequestHeaders, reply};
use crate::protocol::{Call, Channel, Replica, ResourcePath, batch};

/// Lists every name of this kind, each with its SDK.
fn sdk_names(kind: &str) -> Vec<(&'static str, &'static str)> {
    let (mut sdk, mut names) = ("", Vec::new());
    for line in include_str!("sdk_names.txt").lines() {
        match line.split_once(' ') {
            _ if line.starts_with('[') => sdk = line,
            Some((first, rest)) if first == kind => {
                names.extend(rest.split(' ').map(|name| (sdk, name)));
            }
            _ => {}
        }
    }
    assert!(!names.is_empty(), "no SDK has a line of the kind '{kind}'");
    names
}

#[track_caller]
fn assert_all(kind: &str, is_known: impl Fn(&str) -> bool) {
    let unknown: Vec<_> = sdk_names(kind).into_iter().filter(|(_, name)| !is_known(name)).collect();
    assert!(unknown.is_empty(), "{unknown:?}");
}

#[test]
fn every_header_that_an_sdk_sends_is_in_the_table() {
    assert_all("sends", |name| Header::named(name).is_some());
}

#[test]
fn every_token_that_an_sdk_sends_is_in_the_table() {
    assert_all("tokens", |id| Header::of_token(u16::from_str_radix(id, 16).unwrap()).is_some());
}

#[test]
fn every_header_that_an_sdk_reads_is_sent_or_known_to_be_optional() {
    assert_all("reads", |name| reply::SENT.contains(&name) != reply::OMITTED.contains(&name));
}

/// An unknown member is passed over, so a member is read if a senseless value for it is refused.
#[test]
fn every_member_that_an_sdk_writes_in_a_batch_is_read() {
    let is_accepted = |name: &str, value| {
        let mut operation = json!({ "operationType": "Create", "resourceBody": {} });
        operation[name] = value;
        let call = Call {
            region: None,
            channel: Channel::Replica(Replica::Master),
            method: &Method::POST,
            path: ResourcePath::parse("/").unwrap(),
            headers: &RequestHeaders::default(),
            body: Bytes::from(json!([operation]).to_string()),
        };
        batch::decode(&call).is_ok()
    };
    assert!(is_accepted("unknown", json!(7)));
    assert_all("batch", |name| {
        !is_accepted(name, if name == "resourceBody" { json!(null) } else { json!(7) })
    });
}

#[test]
fn values_are_checked_and_what_is_lacking_is_named() {
    let objection = |name: &'static str, value: &str| {
        let map = HeaderMap::from_iter([(HeaderName::from_static(name), value.parse().unwrap())]);
        RequestHeaders::read(&map).check().err().map(|error| error.text)
    };
    for (name, accepted, invalid) in [
        ("x-ms-documentdb-is-upsert", "TRUE", "yes"),
        ("x-ms-documentdb-query-enable-scan", "False", "Not a boolean"),
        ("x-ms-indexing-directive", "exclude", "nonsense"),
        // The Python SDK sends the number of its constant.
        ("x-ms-indexing-directive", "2", "3"),
        ("x-ms-cosmos-priority-level", "Low", "Medium"),
        ("x-ms-cosmos-priority-level", "", "0"),
        ("x-ms-cosmos-throughput-bucket", "5", "256"),
        ("x-ms-documentdb-content-serialization-format", "CosmosBinary", "Xml"),
        ("x-ms-documentdb-responsecontinuationtokenlimitinkb", "1", "-1"),
        ("x-ms-enumeration-direction", "Forward", "Up"),
    ] {
        assert_eq!(objection(name, accepted), None, "{name}");
        let text = format!("Value '{invalid}' specified for the header '{name}' is invalid.");
        assert_eq!(objection(name, invalid), Some(text));
    }
    assert_eq!(objection("x-made-up", "anything"), None);
    assert_eq!(
        objection("x-ms-offer-type", "S2").unwrap(),
        "Cosmolite does not support the offer types S1, S2 and S3 (the header 'x-ms-offer-type')."
    );
}
