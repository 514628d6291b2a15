//! The flags for regions, and regions in a data folder.

use std::net::TcpListener;

use cosmolite::{CertificateSource, Config, Emulator, RegionChange, RegionUpdate};
use serde_json::{Value, json};
use tempfile::tempdir;

use crate::data_folder::{copy_of, fixture, serve};
use crate::fixture::*;
use crate::sample::{self, ids};

#[rustfmt::skip]
pub(crate) const FLAGS: [&str; 10] = [
    "--clock-frozen", "--clock-start", "2030-01-01",
    "--region", "westus", "--region", "eastus", "--multi-write", "--replication-lag", "10",
];
const CARTS: &str = "/dbs/shop/colls/carts";

fn regions(served: &Served) -> Vec<Value> {
    served.get("/_cosmolite/regions")["regions"].as_array().unwrap().clone()
}

fn port_of(region: &Value) -> u16 {
    let url: http::Uri = region["endpoint"].as_str().unwrap().parse().unwrap();
    url.port_u16().unwrap()
}

/// Leaves a conflict in the feed, and East US down with a write that the hub has not confirmed.
pub(crate) fn populate(served: &Served) {
    let container = json!({
        "id": "carts", "partitionKey": { "paths": ["/pk"] },
        "conflictResolutionPolicy": { "mode": "Custom" },
    });
    served.create("/dbs/shop/colls", &container.to_string());
    let create = |place: usize, id: &str| {
        let (port, item) =
            (port_of(&regions(served)[place]), json!({ "id": id, "pk": "a", "from": place }));
        let headers = [KEY_A, "x-ms-cosmos-allow-tentative-writes: true"];
        let reply = rest(port, "POST", &format!("{CARTS}/docs"), &headers, &item.to_string());
        assert_eq!(reply.unwrap().0, 201);
    };
    create(0, "both");
    create(1, "both");
    served.run(&["clock", "advance", "20"]);
    create(1, "tentative");
    served.call("PATCH", "/_cosmolite/regions/eastus", &[], r#"{"status":"down"}"#);
}

pub(crate) fn observe(served: &Served) -> Value {
    let mut seen = sample::observe(served);
    for feed in ["docs", "conflicts"].map(|feed| format!("{CARTS}/{feed}")) {
        seen[&feed] = served.get(&feed);
    }
    let members = ["name", "status", "writable", "lagSeconds", "unconfirmedWrites"];
    let lasting = |region: &Value| members.map(|it| (it, region[it].clone())).into_iter().collect();
    seen["regions"] = regions(served).iter().map(lasting).collect::<Vec<Value>>().into();
    seen
}

#[test]
fn a_stored_tentative_write_is_confirmed_once_its_region_is_back() {
    let copy = copy_of(&fixture("2"));
    let served = serve(copy.path(), &FLAGS);
    let east = port_of(&regions(&served)[1]);
    assert_eq!(rest(east, "GET", "/", &[], "").unwrap().0, 503);
    assert_eq!(served.get(&format!("{CARTS}/conflicts"))["_count"], 1);
    assert_eq!(ids(&served, CARTS), ["both"]);
    served.call("PATCH", "/_cosmolite/regions/eastus", &[], r#"{"status":"up"}"#);
    assert_eq!(ids(&served, CARTS), ["both", "tentative"]);
}

#[test]
fn a_region_that_was_added_has_its_endpoint_after_a_restart() {
    let folder = tempdir().unwrap();
    serve(folder.path(), &[]).call("POST", "/_cosmolite/regions", &[], r#"{"name":"uksouth"}"#);
    let served = serve(folder.path(), &[]);
    let (status, account) = rest(port_of(&regions(&served)[1]), "GET", "/", &[], "").unwrap();
    assert_eq!((status, &account["id"]), (200, &json!("cosmolite-uksouth")));
}

#[test]
fn the_banner_the_log_and_the_rules_name_regions() {
    let mut command = cosmolite(&["--region-url", "eastus=https://east:1"]);
    let served = Served::spawn(command.env("COSMOLITE_REGION", "westus, East US"));
    let port = port_of(&regions(&served)[0]);
    for line in [
        format!("Region West US (reads and writes): https://localhost:{port}/"),
        "Region East US (reads): https://east:1/".to_owned(),
    ] {
        assert!(served.banner.contains(&line), "{:?}", served.banner);
    }
    served.run(&[
        "fault",
        "add",
        "--status",
        "502",
        "--region",
        "westus",
        "--operation",
        "account",
    ]);
    assert_eq!(rest(port, "GET", "/", &[], "").unwrap().0, 502);
    let log = served.run(&["requests"]);
    assert!(log.starts_with("REGION ") && log.contains("\nWest US  account "), "{log}");
}

#[test]
fn the_flags_reach_the_account() {
    let flags = "--region a --region b --consistency BoundedStaleness --replication-lag 250ms \
                 --max-staleness-prefix 3 --max-staleness-interval 1m";
    let served = Served::start(&Vec::from_iter(flags.split(' ')));
    let policy = &served.get("/")["userConsistencyPolicy"];
    assert_eq!([&policy["maxStalenessPrefix"], &policy["maxIntervalInSeconds"]], [3, 60]);
    assert_eq!(regions(&served)[1]["lagSeconds"], 0.25);

    let served = Served::start(&["--clock-frozen", "--stale-reads", "1", "--stale-reads-lag", "2"]);
    served.create("/dbs", r#"{"id":"shop"}"#);
    served.create("/dbs/shop/colls", r#"{"id":"carts","partitionKey":{"paths":["/pk"]}}"#);
    served.create(&format!("{CARTS}/docs"), r#"{"id":"1","pk":"a"}"#);
    for count in [0, 0, 1] {
        assert_eq!(ids(&served, CARTS).len(), count);
        served.run(&["clock", "advance", "1"]);
    }
}

#[test]
fn regions_that_the_service_would_not_give_are_refused() {
    for (flags, words) in [
        ("--region a --region b --billing serverless", "A serverless account has one region"),
        ("--multi-write --consistency Strong", "cannot go with Strong"),
        ("--region westus --region WestUS", "has that region already"),
        ("--region a.b", "cannot name a region"),
        ("--per-partition-failover", "a read region"),
        ("--stale-reads 2", "between 0 and 1"),
        ("--stale-reads-lag 2", "--stale-reads <SHARE>"),
        ("--region-url westus=http://a", "add it with --region"),
        ("--region-url http://a", "expected NAME=URL"),
    ] {
        assert_fails(cosmolite(&["--port", "0"]).args(flags.split(' ')), words);
    }
}

#[test]
fn the_certificate_that_is_printed_is_the_one_served_for_names() {
    let flags = ["--region", "a,b", "--region-endpoints", "names", "--cert-name", "shop.example"];
    let path = stdout_of(cosmolite(&["cert", "--path"]).args(flags));
    assert!(Served::start(&flags).banner.contains(&format!("Certificate: {}", path.trim())));
    let der = cosmolite(&["cert", "--der"]).args(flags).output().unwrap().stdout;
    for name in ["shop-a.example", "shop-b.example", "*.documents.localhost"] {
        assert!(String::from_utf8_lossy(&der).contains(name), "{name}");
    }
}

#[test]
fn a_region_takes_the_port_beside_the_main_one_if_that_is_free() {
    let folder = tempdir().unwrap();
    let start_on = |port| {
        let certificate =
            CertificateSource::Generated { folder: Some(folder.path().into()), names: vec![] };
        Emulator::start(Config { port, certificate, ..Config::default() }).ok()
    };
    let add = RegionChange::Add { name: "uksouth".into(), lag: None };
    // Any of the ports may be another program's, so it takes a few tries.
    let is_as_promised = (0..20).any(|_| {
        let taken = TcpListener::bind("127.0.0.1:0").unwrap();
        let main = taken.local_addr().unwrap().port() - 2;
        let Some(emulator) = start_on(main) else { return false };
        let list = emulator.change_regions(&add).unwrap();
        let url = |port| format!("https://localhost:{port}/");
        assert!(![url(main), url(main + 2)].contains(&list.regions[1].endpoint));
        let down = RegionUpdate { up: Some(false), ..RegionUpdate::default() };
        assert_eq!(emulator.update_region("UK South", down).unwrap().regions[1].status, "down");
        list.regions[0].endpoint == url(main + 1)
    });
    assert!(is_as_promised);
}
