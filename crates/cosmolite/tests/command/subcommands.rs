use std::fs;

use crate::fixture::{Served, assert_fails, cosmolite, stdout_of};

fn shop() -> Served {
    let served = Served::start(&["--clock-start", "2030-01-01", "--clock-frozen"]);
    served.create("/dbs", r#"{"id":"shop"}"#);
    served.create("/dbs/shop/colls", r#"{"id":"my carts","partitionKey":{"paths":["/pk"]}}"#);
    served.create("/dbs/shop/colls/my%20carts/docs", r#"{"id":"1","pk":"a"}"#);
    served
}

/// The columns of the one container from TTL to PURGED.
fn expiry_columns(served: &Served) -> String {
    let stats = served.run(&["stats"]);
    let row = stats.lines().find(|line| line.starts_with("shop/my carts")).unwrap();
    row.split_whitespace().collect::<Vec<_>>()[4..8].join(" ")
}

#[test]
fn ninety_days_pass_in_a_few_commands() {
    let served = shop();
    assert_eq!(expiry_columns(&served), "off 1 0 0");
    assert_eq!(served.run(&["ttl", "shop", "my carts", "90d"]), "shop/my carts: TTL 90d\n");
    assert_eq!(served.run(&["clock", "advance", "90d"]), "2030-04-01T00:00:00Z (frozen)\n");
    assert_eq!(expiry_columns(&served), "90d 0 1 0");
    served.run(&["clock", "advance", "1"]);
    assert_eq!(expiry_columns(&served), "90d 0 0 1");

    served.run(&["reset"]);
    assert!(served.run(&["stats"]).contains("no containers"));
}

#[test]
fn each_setting_shows_as_it_was_typed() {
    let served = shop();
    for setting in ["on", "1h30m", "off"] {
        served.run(&["ttl", "shop", "my carts", setting]);
        assert_eq!(
            served.run(&["ttl", "shop", "my carts"]),
            format!("shop/my carts: TTL {setting}\n")
        );
    }
    assert!(served.run(&["clock", "resume"]).ends_with("(running)\n"));
    assert!(served.run(&["clock", "freeze"]).ends_with("(frozen)\n"));
}

#[test]
fn split_adds_a_partition() {
    let served = shop();
    assert!(served.run(&["split", "shop", "my carts"]).contains("1 and 2"));
    assert!(served.run(&["split", "shop", "my carts", "--range", "2"]).contains("3 and 4"));
    assert!(served.run(&["stats", "--json"]).contains(r#""partitions": 3"#));
}

#[test]
fn failures_name_their_cause() {
    let served = shop();
    for (args, words) in [
        (&["ttl", "shop", "absent", "on"][..], "cannot read shop/absent: Resource Not Found"),
        (&["ttl", "shop", "my carts", "0"], "cannot change shop/my carts"),
        (&["ttl", "shop", "my carts", "never"], "or off, or on"),
        (&["clock", "advance", "40000d"], "cannot pass"),
        (&["stats", "--key", "b3RoZXI="], "pass it with --key"),
    ] {
        assert_fails(&mut served.client(args), words);
    }
    // Nothing can listen on port 0.
    assert_fails(&mut cosmolite(&["stats", "--port", "0"]), "start one with 'cosmolite'");
}

#[test]
fn cert_exports_what_is_served_without_its_key() {
    let served = Served::start(&[]);
    let path = served.banner[2].strip_prefix("Certificate: ").unwrap();
    let pem = stdout_of(&mut cosmolite(&["cert"]));
    assert_eq!(pem, fs::read_to_string(path).unwrap());
    assert!(pem.starts_with("-----BEGIN CERTIFICATE-----") && !pem.contains("PRIVATE"));
    assert_eq!(stdout_of(&mut cosmolite(&["cert", "--path"])).trim_end(), path);

    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("cosmolite.cer");
    stdout_of(cosmolite(&["cert", "--der", "--out"]).arg(&file));
    assert_eq!(fs::read(file).unwrap()[..2], [0x30, 0x82], "a DER sequence");
}

#[test]
fn faults_and_requests_are_listed() {
    let served = Served::start(&[]);
    let added =
        served.run(&["fault", "add", "--status", "503", "--operation", "metadata", "--count", "1"]);
    assert_eq!(added, "Added fault rule 1.\n");
    assert_fails(&mut served.client(&["fault", "add", "--status", "200"]), "from 400 to 599");
    let statuses =
        [(); 2].map(|()| crate::fixture::rest(served.port, "GET", "/dbs", &[], "").unwrap().0);
    assert_eq!(statuses, [503, 200]);
    assert!(served.run(&["fault"]).ends_with("\"status\":503}     1\n"));
    let log = served.run(&["requests", "--costliest"]);
    let columns = |line: &str| line.split_whitespace().take(3).collect::<Vec<_>>().join(" ");
    assert_eq!(
        log.lines().skip(1).map(columns).collect::<Vec<_>>(),
        ["metadata 200 2.00", "metadata 503 0.00"]
    );
    served.run(&["fault", "clear"]);
    assert_eq!(served.run(&["fault"]).lines().count(), 1);
}
