use std::time::{Duration, SystemTime, UNIX_EPOCH};

use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use cosmolite_server::{AccountKey, Config, Credentials};
use http::Method;
use serde_json::{Value, json};

use crate::fixture::{CONTAINER, Call, ITEM, ITEMS, START, Server};

const PERMISSIONS: &str = "/dbs/d/users/u/permissions";

#[derive(Clone, Copy, Debug)]
enum Credential {
    Master,
    ReadOnly,
    Entra,
    /// A resource token, by its mode, its resource and its partition key.
    Token(&'static str, &'static str, Option<&'static str>),
    Bearer,
    WrongKey,
    Missing,
}

const CREDENTIALS: [Credential; 11] = [
    Credential::Master,
    Credential::ReadOnly,
    Credential::Entra,
    Credential::Token("All", "dbs/d/colls/c", None),
    Credential::Token("Read", "dbs/d/colls/c", None),
    Credential::Token("All", "dbs/d/colls/c", Some("b")),
    Credential::Token("All", "dbs/d/colls/c/docs/1", Some("a")),
    Credential::Token("All", "dbs/d/colls/other", None),
    Credential::Bearer,
    Credential::WrongKey,
    Credential::Missing,
];

/// Each route, with the status that each of [`CREDENTIALS`] gets there.
#[rustfmt::skip]
fn routes(server: &Server) -> Vec<(Call, [u16; 11])> {
    let item = |id: &str| json!({ "id": id, "pk": "a" });
    let on_item = |method| server.call(method, ITEM).key("a");
    let on_items = |name, value| server.post(ITEMS).key("a").header(name, value);
    let patch = json!([{ "op": "set", "path": "/n", "value": 1 }]);
    let batch = |operation: Value| on_items("x-ms-cosmos-is-batch-request", "true").json(json!([operation]));
    let query = json!({ "query": "SELECT * FROM c" });
    let under = |rest: &str| format!("{CONTAINER}/{rest}");
    vec![
        //                                                    master    Entra     Read      item      Bearer    none
        //                                                         read      All       key b     other     wrong
        (server.get("/"),                                     [200, 200, 200, 200, 200, 200, 200, 200, 401, 401, 401]),
        (server.get("/dbs"),                                  [200, 200, 200, 403, 403, 403, 403, 403, 401, 401, 401]),
        (server.post("/dbs").json(item("e")),                 [201, 401, 403, 403, 403, 403, 403, 403, 401, 401, 401]),
        (server.get("/offers"),                               [200, 200, 403, 403, 403, 403, 403, 403, 401, 401, 401]),
        (server.get(PERMISSIONS),                             [200, 401, 403, 403, 403, 403, 403, 403, 401, 401, 401]),
        (server.get(CONTAINER),                               [200, 200, 200, 200, 200, 200, 200, 403, 401, 401, 401]),
        (server.get(&under("pkranges")),                      [200, 200, 200, 200, 200, 200, 200, 403, 401, 401, 401]),
        (on_item(Method::GET),                                [200, 200, 200, 200, 200, 403, 200, 403, 401, 401, 401]),
        (server.get(ITEMS),                                   [200, 200, 200, 200, 200, 403, 403, 403, 401, 401, 401]),
        (server.get(ITEMS).header("a-im", "Incremental Feed").key("a"),
                                                              [200, 200, 200, 200, 200, 403, 403, 403, 401, 401, 401]),
        (on_items("x-ms-documentdb-isquery", "true").json(query),
                                                              [200, 200, 200, 200, 200, 403, 403, 403, 401, 401, 401]),
        (server.post(ITEMS).key("a").json(item("2")),         [201, 401, 201, 201, 403, 403, 403, 403, 401, 401, 401]),
        (on_item(Method::PUT).json(item("1")),                [200, 401, 200, 200, 403, 403, 200, 403, 401, 401, 401]),
        (on_item(Method::PATCH).json(patch),                  [200, 401, 200, 200, 403, 403, 200, 403, 401, 401, 401]),
        (batch(json!({ "operationType": "Upsert", "resourceBody": item("3") })),
                                                              [200, 401, 200, 200, 403, 403, 207, 403, 401, 401, 401]),
        (on_item(Method::DELETE),                             [204, 401, 204, 204, 403, 403, 204, 403, 401, 401, 401]),
        (server.post(&under("operations/partitionkeydelete")).key("a"),
                                                              [200, 401, 200, 200, 403, 403, 403, 403, 401, 401, 401]),
        (server.call(Method::DELETE, CONTAINER),              [204, 401, 403, 403, 403, 403, 403, 403, 401, 401, 401]),
        (server.get("/_cosmolite/health"),                    [200, 200, 200, 200, 200, 200, 200, 200, 200, 200, 200]),
        (server.get("/_cosmolite/stats"),                     [401, 401, 401, 401, 401, 401, 401, 401, 200, 401, 401]),
        (server.post("/_cosmolite/reset"),                    [401, 401, 401, 401, 401, 401, 401, 401, 200, 401, 401]),
    ]
}

#[tokio::test]
async fn every_credential_against_every_route() {
    let mut wrong = Vec::new();
    for (column, credential) in CREDENTIALS.into_iter().enumerate() {
        let read_only_key = Some(read_only_key());
        let server = with(Credentials { read_only_key, ..Credentials::default() }).await;
        let present = presenter(&server, credential).await;
        for (call, statuses) in routes(&server) {
            let (request, status) = (call.to_string(), present(call).send().await.status);
            if status != statuses[column] {
                wrong.push(format!("{credential:?} got {status} for {request}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

async fn presenter(server: &Server, credential: Credential) -> Box<dyn Fn(Call) -> Call> {
    server.post("/dbs/d/users").json(json!({ "id": "u" })).expect(201).await;
    let signed = |key: AccountKey| Box::new(move |call: Call| call.signed(&key, 0));
    let header = match credential {
        Credential::Master => return signed(AccountKey::default()),
        Credential::ReadOnly => return signed(read_only_key()),
        Credential::WrongKey => return signed("d3Jvbmc=".parse().unwrap()),
        Credential::Missing => return Box::new(|call| call.without("authorization")),
        Credential::Entra => entra(json!({}), AccountKey::default().as_str()),
        Credential::Bearer => format!("Bearer {}", AccountKey::default().as_str()),
        Credential::Token(mode, resource, key) => {
            let mut permission = json!({ "id": "p", "permissionMode": mode, "resource": resource });
            if let Some(key) = key {
                permission["resourcePartitionKey"] = json!([key]);
            }
            server.post(PERMISSIONS).json(permission).expect(201).await.text("/_token")
        }
    };
    Box::new(move |call| call.header("authorization", &header))
}

async fn with(credentials: Credentials) -> Server {
    Server::seeded(Config { credentials, ..Config::default() }).await
}

fn read_only_key() -> AccountKey {
    "cmVhZA==".parse().unwrap()
}

fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs()
}

/// A token in the form that Microsoft's emulator takes, with some claims changed.
fn entra(changes: Value, third_part: &str) -> String {
    let mut claims = json!({
        "aud": "https://localhost.localhost",
        "iss": "https://sts.fake-issuer.net/7b1999a1-dfd7-440e-8204-00170979b984",
        "nbf": now(),
        "exp": now() + 3600,
    });
    claims.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    let parts = [r#"{"alg":"RS256"}"#, &claims.to_string(), third_part];
    format!("type=aad&ver=1.0&sig={}", parts.map(|part| URL_SAFE_NO_PAD.encode(part)).join("."))
}

#[tokio::test]
async fn entra_faults_have_their_substatus_and_the_flag_forgives_only_the_signer() {
    let strict = with(Credentials::default()).await;
    let lenient =
        with(Credentials { entra_skip_signature_check: true, ..Credentials::default() }).await;
    let key = AccountKey::default();
    for (header, substatus, is_forgiven) in [
        ("type=aad&ver=1.0&sig=a.b".to_owned(), "5003", false),
        (entra(json!({ "exp": null }), key.as_str()), "5003", false),
        (entra(json!({}), "signed by Microsoft"), "5004", true),
        (entra(json!({ "nbf": now() + 1800 }), key.as_str()), "5005", false),
        (entra(json!({ "exp": now() - 1 }), key.as_str()), "5006", false),
        (entra(json!({ "iss": "https://sts.windows.net/t/" }), key.as_str()), "5007", true),
        (entra(json!({ "aud": "https://cosmos.azure.com" }), key.as_str()), "5008", true),
    ] {
        let read = |server: &Server| server.get(ITEM).key("a").header("authorization", &header);
        assert_eq!(read(&strict).expect(401).await.header("x-ms-substatus"), substatus);
        read(&lenient).expect(if is_forgiven { 200 } else { 401 }).await;
    }
}

#[tokio::test]
async fn a_signature_holds_for_fifteen_minutes_either_way() {
    let server = Server::start(Config::default());
    for (minutes, status) in [(-16, 403), (-14, 200), (14, 200), (16, 403)] {
        server.get("/dbs").signed(&AccountKey::default(), minutes).expect(status).await;
    }
}

#[tokio::test]
async fn a_signature_may_follow_the_emulators_clock() {
    let server = Server::start(Config::default());
    let advance = json!({ "advanceSeconds": 86_400 });
    server.control(Method::POST, "clock").json(advance).expect(200).await;
    let now = START + 86_400;
    for (signed_at, status) in [(START, 403), (now - 900, 200), (now + 900, 200), (now + 901, 403)]
    {
        let date = httpdate::fmt_http_date(UNIX_EPOCH + Duration::from_secs(signed_at));
        server.get("/dbs").signed_at(&AccountKey::default(), &date).expect(status).await;
    }
    let long_ago = "Mon, 01 Jan 1900 00:00:00 GMT";
    server.get("/dbs").signed_at(&AccountKey::default(), long_ago).expect(403).await;
}

#[tokio::test]
async fn a_refused_credential_is_in_the_log_without_its_secret() {
    let server = Server::seeded(Config::default()).await;
    server.control(Method::DELETE, "requests").expect(200).await;
    server.get("/").signed(&read_only_key(), 0).expect(401).await;
    server.get(ITEM).signed(&AccountKey::default(), 20).expect(403).await;
    server.post(ITEMS).header("authorization", "type=aad&ver=1.0&sig=secret").expect(401).await;

    let log = server.control(Method::GET, "requests").expect(200).await.json();
    let seen =
        |it: &Value| json!([it["operation"], it["container"], it["status"], it["substatus"]]);
    assert_eq!(
        log["requests"].as_array().unwrap().iter().map(seen).collect::<Value>(),
        json!([["account", null, 401, null], ["read", "c", 403, null], ["create", "c", 401, 5003]])
    );
    assert!(!log.to_string().contains("secret"));
}

#[tokio::test]
async fn a_bad_signature_says_what_is_wrong() {
    let server = Server::seeded(Config::default()).await;
    let call = || server.get("/dbs/d");
    let borrowed = |other: Call| call().header("authorization", &other.headers["authorization"]);
    for (call, words) in [
        (call().without("authorization"), "Required Header authorization is missing"),
        (call().header("authorization", "type=master"), "not in the form"),
        (call().without("x-ms-date"), "mandates Date headers"),
        (call().header("x-ms-date", "2026-01-01"), "date header is invalid"),
        (borrowed(server.get("/dbs/D")), "payload to sign: 'get\ndbs\ndbs/d\n"),
        (borrowed(server.call(Method::DELETE, "/dbs/d")), "can't serve the request"),
    ] {
        call.expect(401).await.says(words);
    }
}

#[tokio::test]
async fn deleting_a_permission_revokes_its_tokens() {
    let server = Server::seeded(Config::default()).await;
    let present = presenter(&server, Credential::Token("Read", "dbs/d/colls/c", None)).await;
    present(server.get(ITEM).key("a")).expect(200).await;
    server.call(Method::DELETE, &format!("{PERMISSIONS}/p")).expect(204).await;
    present(server.get(ITEM).key("a")).expect(403).await;
}
