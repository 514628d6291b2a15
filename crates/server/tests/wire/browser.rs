use cosmolite_server::Config;
use http::Method;

use crate::fixture::Server;

const PAGE: &str = "http://localhost:3000";

#[tokio::test]
async fn a_browser_must_use_a_name_of_ours() {
    let server = Server::start(Config { host_names: vec!["Cosmos".into()], ..Config::default() });
    for (host, status) in [
        ("localhost:8081", 200),
        ("app.localhost", 200),
        ("127.0.0.1:8081", 200),
        ("[::1]:8081", 200),
        ("cosmos:8081", 200),
        ("rebound.example:8081", 403),
        ("localhost.example", 403),
        ("notlocalhost", 403),
    ] {
        for call in [server.get("/dbs"), server.control(Method::GET, "clock")] {
            let call = call.header("host", host);
            for (name, value) in [
                ("origin", PAGE),
                ("sec-fetch-site", "same-origin"),
                ("referer", PAGE),
                ("user-agent", "Mozilla/5.0 (X11; Linux x86_64)"),
                ("accept-language", ""),
            ] {
                call.clone().header(name, value).expect(status).await;
            }
            for agent in ["azsdk-python-cosmos/4.17.1", "Mozilla/5.0 (Linux) PowerShell/7.5.0"] {
                call.clone().header("user-agent", agent).expect(200).await;
            }
        }
    }
}

#[tokio::test]
async fn only_listed_origins_get_cors() {
    for (listed, is_allowed) in
        [(None, false), (Some("http://other"), false), (Some(PAGE), true), (Some("*"), true)]
    {
        let cors_origins = listed.into_iter().map(String::from).collect();
        let server = Server::start(Config { cors_origins, ..Config::default() });
        let preflight = server.call(Method::OPTIONS, "/dbs").without("authorization");
        let preflight = preflight.header("access-control-request-headers", "authorization");
        let preflight =
            preflight.header("origin", PAGE).expect(if is_allowed { 204 } else { 403 }).await;
        let failure = server.get("/dbs/none").header("origin", PAGE).expect(404).await;

        for answer in [&preflight, &failure] {
            let shared_with = answer.headers.get("access-control-allow-origin");
            assert_eq!(
                shared_with.map(|origin| origin.to_str().unwrap()),
                is_allowed.then_some(PAGE)
            );
        }
        if is_allowed {
            assert_eq!(preflight.header("access-control-allow-headers"), "authorization");
        }
    }
}
