use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use cosmolite_server::{AccountKey, Config, Credentials};
use http::Method;
use serde_json::{Value, json};

use super::{ACCOUNT, APP, GROUP};
use crate::fixture::Server;

fn claims(jwt: &str) -> Value {
    serde_json::from_slice(&URL_SAFE_NO_PAD.decode(jwt.split('.').nth(1).unwrap()).unwrap())
        .unwrap()
}

#[tokio::test]
async fn discovery_leads_to_a_token_under_the_host_that_was_dialled() {
    let server = Server::start(Config::default());
    let get = |path| server.get(path).without("authorization").header("host", "cosmos:9000");
    assert_eq!(
        get("//metadata/endpoints").expect(200).await.text("/resourceManager"),
        "http://cosmos:9000/"
    );
    for (document, endpoint) in [
        ("/contoso.com/v2.0/.well-known/openid-configuration", "/contoso.com/oauth2/v2.0/token"),
        ("/adfs/.well-known/openid-configuration", "/adfs/oauth2/token"),
    ] {
        assert_eq!(
            get(document).expect(200).await.text("/token_endpoint"),
            format!("http://cosmos:9000{endpoint}")
        );
        let form = format!(
            "grant_type=client_credentials&client_id={APP}&client_assertion=x&scope=https%3A%2F%2Fh%2F.default"
        );
        let claims =
            claims(&server.post(endpoint).body(form).expect(200).await.text("/access_token"));
        assert_eq!((&claims["oid"], &claims["aud"]), (&json!(APP), &json!("https://h")));
    }
    for (form, status, code) in [
        ("grant_type=password", 400, "unsupported_grant_type"),
        ("grant_type=client_credentials&client_secret=x&scope=s", 400, "invalid_request"),
        ("grant_type=client_credentials&client_id=a&scope=s", 401, "invalid_client"),
    ] {
        assert_eq!(server.ask_for_token(form).expect(status).await.text("/error"), code);
    }
}

#[tokio::test]
async fn a_name_is_the_same_principal_by_every_route() {
    let server = Server::start(Config::default());
    let managed =
        server.get("/msi/token?resource=r&mi_res_id=/a/b/Web").header("x-identity-header", "x");
    let issued = server
        .control(Method::POST, "tokens")
        .json(json!({ "principal": "web" }))
        .expect(200)
        .await;
    for token in [managed.expect(200).await.text("/access_token"), server.token("web").await] {
        assert_eq!(claims(&token)["oid"], issued.text("/principalId"));
    }
    assert_ne!(claims(&server.token("other").await)["oid"], issued.text("/principalId"));
}

#[tokio::test]
async fn a_token_follows_real_time_and_the_key() {
    let server = Server::start(Config::default());
    let token = server.token(APP).await;
    let manage = |server: &Server, token: &str| {
        server.arm("GET", "/subscriptions").header("authorization", &format!("Bearer {token}"))
    };
    server
        .control(Method::POST, "clock")
        .json(json!({ "advanceSeconds": 1_000_000_000 }))
        .expect(200)
        .await;
    manage(&server, &token).expect(200).await;
    manage(&Server::start(Config::default()), &token).expect(200).await;

    let spent = server
        .control(Method::POST, "tokens")
        .json(json!({ "lifetimeSeconds": 0 }))
        .expect(200)
        .await
        .text("/token");
    manage(&server, &spent).expect(401).await;
    assert_eq!(
        server.get("/").with_token(&spent).expect(401).await.header("x-ms-substatus"),
        "5006"
    );
}

#[tokio::test]
async fn with_a_key_of_its_own_nothing_is_given_to_a_caller_who_lacks_it() {
    let (key, read_only): (AccountKey, AccountKey) =
        ("++++c2VjcmV0".parse().unwrap(), "cmVhZA==".parse().unwrap());
    let credentials = Credentials {
        key: key.clone(),
        read_only_key: Some(read_only),
        entra_skip_signature_check: true,
    };
    let server = Server::start(Config { credentials, ..Config::default() });
    let form = |field: &str, secret: &str| {
        server.ask_for_token(&format!(
            "grant_type=client_credentials&client_id=a&scope=s&{field}={secret}"
        ))
    };
    let managed =
        |secret: &str| server.get("/msi/token?resource=r").header("x-identity-header", secret);
    let list_keys = |bearer: &str| {
        let path = ACCOUNT.replace("acct", "cosmolite") + "/listKeys";
        server.arm("POST", &path).header("authorization", &format!("Bearer {bearer}"))
    };
    let foreign = Server::start(Config::default()).token(APP).await;
    for wrong in ["x", "cmVhZA==", AccountKey::default().as_str(), &foreign] {
        let control = server
            .control(Method::POST, "tokens")
            .header("authorization", &format!("Bearer {wrong}"));
        for call in [
            form("client_secret", wrong),
            form("client_assertion", wrong),
            managed(wrong),
            list_keys(wrong),
            control,
        ] {
            call.expect(401).await;
        }
    }
    managed(key.as_str()).expect(200).await;
    let token = form("client_secret", key.as_str()).expect(200).await.text("/access_token");
    assert_eq!(list_keys(&token).expect(200).await.text("/primaryMasterKey"), key.as_str());
}

#[tokio::test]
async fn a_web_page_under_another_host_name_reaches_no_new_route() {
    let server = Server::start(Config::default());
    for call in [
        server.get("/metadata/endpoints"),
        server.get("/t/v2.0/.well-known/openid-configuration"),
        server.get("/msi/token?resource=r").header("x-identity-header", "x"),
        server.ask_for_token("grant_type=client_credentials&client_id=a&client_secret=x&scope=s"),
        server.arm("PUT", GROUP).json(json!({ "location": "westus" })),
    ] {
        let from_page = call.header("origin", "http://page.example");
        from_page.clone().header("host", "page.example").expect(403).await;
        assert!(!from_page.send().await.headers.contains_key("access-control-allow-origin"));
    }
}
