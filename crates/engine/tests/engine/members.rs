//! No member of a database, a container or an offer is dropped in silence.

use cosmolite_engine::*;
use serde_json::{Value, json};

use crate::fixture::*;

fn keys() -> MetadataFeed {
    MetadataFeed::EncryptionKeys { database: "d".into() }
}

fn encryption_key(wrapped: &str) -> bytes::Bytes {
    body(json!({
        "id": "k",
        "encryptionAlgorithm": "AEAD_AES_256_CBC_HMAC_SHA256",
        "wrappedDataEncryptionKey": wrapped,
        "keyWrapMetadata": { "name": "vault" },
    }))
}

fn with_key(offer: OfferHeaders) -> Fixture {
    let f = Fixture::configured(|_| {}).with_container(json!({}), offer);
    f.metadata(
        keys(),
        MetadataAction::Create { body: encryption_key("AAEC") },
        OfferHeaders::default(),
    )
    .ok();
    f
}

fn send(resource: &str, mut members: Value) -> Answer {
    let f = with_key(if resource == "autoscale" { autoscale(1000) } else { manual(400) });
    match resource {
        "database" => {
            members.as_object_mut().unwrap().entry("id").or_insert("new".into());
            let create = MetadataAction::Create { body: body(members) };
            f.metadata(MetadataFeed::Databases, create, OfferHeaders::default())
        }
        "container" => f.create_container("new", members, OfferHeaders::default()),
        _ => f.first_offer(Some(members)),
    }
}

#[test]
fn every_member_is_kept_refused_by_name_or_the_services_own() {
    for line in
        include_str!("members.txt").lines().filter(|it| !it.is_empty() && !it.starts_with('#'))
    {
        let [resource, fate, pointer, members] = line.splitn(4, ' ').collect::<Vec<_>>()[..] else {
            panic!("{line}");
        };
        let members: Value = members.parse().unwrap();
        let (sent, answer) =
            (members.pointer(pointer).expect(line), send(resource, members.clone()));
        if fate == "refused" {
            answer.assert_refused(400, &format!("'{}'", pointer.rsplit('/').next().unwrap()));
        } else {
            assert_eq!(answer.json().pointer(pointer) == Some(sent), fate == "kept", "{line}");
        }
    }
}

#[test]
fn an_encryption_key_is_wrapped_again_and_never_deleted() {
    let f = with_key(manual(400));
    let on_keys = |action| f.metadata(keys(), action, OfferHeaders::default());
    f.advance(5);
    let key =
        on_keys(MetadataAction::Replace { name: "k".into(), body: encryption_key("AQID") }).json();
    assert_eq!((&key["_cts"], &key["_ts"]), (&json!(START), &json!(START + 5)));
    let rid = cosmolite_model::Rid::parse(key["_rid"].as_str().unwrap()).unwrap();
    assert_eq!(on_keys(MetadataAction::Read { name: Name::Rid(rid) }).json(), key);
    assert_eq!(on_keys(MetadataAction::List { paging: Paging::default() }).rows(), [key]);
    assert_eq!(on_keys(MetadataAction::Delete { name: "k".into() }).status(), 405);
    on_keys(MetadataAction::Create { body: body(json!({ "id": "x" })) })
        .assert_refused(400, "wrapped");
}

#[test]
fn an_encryption_policy_is_checked() {
    let f = with_key(manual(400));
    for (path, key, kind, words) in [
        ("/a", "absent", "Randomized", "id '[absent]' does not exist"),
        ("/a/b", "k", "Randomized", "top level"),
        ("/pk", "k", "Randomized", "Deterministic"),
        ("/id", "k", "Deterministic", "policyFormatVersion 2"),
    ] {
        let entry = json!({ "path": path, "clientEncryptionKeyId": key, "encryptionType": kind });
        let settings = json!({ "clientEncryptionPolicy": { "includedPaths": [entry] } });
        f.create_container("new", settings, OfferHeaders::default()).assert_refused(400, words);
    }
}
