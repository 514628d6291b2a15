use crate::fixture::{Served, assert_fails};

/// Each region's line, without its endpoint.
fn lines(table: &str) -> Vec<String> {
    let line = |line: &str| {
        Vec::from_iter(line.split_whitespace().filter(|it| !it.starts_with("http"))).join(" ")
    };
    table.lines().skip(1).map(line).collect()
}

#[test]
fn an_outage_and_a_failover_take_a_few_commands() {
    let served = Served::start(&["--region", "westus", "--clock-frozen"]);
    let region = |args: &[&str]| lines(&served.run(&[&["region"], args].concat()));
    assert_eq!(
        region(&["add", "East US", "--lag", "200ms"]),
        ["West US hub up - 0 0", "East US read up 0.2s 0 0"]
    );
    served.create("/dbs", r#"{"id":"d"}"#);
    served.create("/dbs/d/colls", r#"{"id":"c","partitionKey":{"paths":["/pk"]}}"#);
    served.create("/dbs/d/colls/c/docs", r#"{"id":"1","pk":"a"}"#);
    assert_eq!(region(&["lag", "eastus", "1m"])[1], "East US read up 60s 1 0");
    assert_eq!(region(&["down", "west us"])[0], "West US hub down - 0 0");

    assert_fails(&mut served.client(&["region", "failover", "eastus"]), "force a failover");
    assert_eq!(
        region(&["failover", "eastus", "--force"]),
        ["East US hub up - 0 0", "West US read down 0s 0 1"]
    );
    assert_eq!(region(&["up", "westus"])[1], "West US read up 0s 0 0");
    assert_eq!(region(&["remove", "westus"]), region(&[]));

    assert_fails(
        &mut served.client(&["region", "down", "mars/1"]),
        r#"The regions are ["East US"]"#,
    );
    assert_fails(&mut served.client(&["region", "remove", "eastus"]), "No other region");
    assert_fails(&mut served.client(&["region", "add", "eastus"]), "already");
}

#[test]
fn stats_give_each_region_its_spending_and_its_bill() {
    let served = Served::start(&["--region", "westus", "--region", "eastus", "--clock-frozen"]);
    served.run(&["create", "d/c"]);
    served.run(&["put", "d/c", r#"{"id":"1"}"#]);
    let stats = served.run(&["stats"]);
    let regions = stats.split("\n\n").find(|part| part.starts_with("REGION")).unwrap();
    assert_eq!(
        lines(regions),
        ["West US 5.52 0.00 0.032000 0.012000", "East US 0.00 5.52 0.032000 0.012000"]
    );
    assert!(stats.contains("not offered with several regions"), "{stats}");
}
