//! `cosmolite forecast`, and what `stats` and seeds do for the choice of billing.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::fixture::*;

const READINGS: &str = r#"[[container]]
name = "iot/readings"
partition_key = "/device"
default_ttl = "7d"
item = { id = "1", device = "a", celsius = 21.5 }
creates_per_second = 40
"#;

/// The command for a file with this content. The folder must outlive it.
fn forecast(content: impl AsRef<[u8]>, args: &[&str]) -> (Command, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("workload.toml");
    fs::write(&file, content).unwrap();
    (cosmolite(&[&["forecast", text(&file)], args].concat()), folder)
}

#[track_caller]
pub(crate) fn forecast_json(content: impl AsRef<[u8]>, period: &str) -> Value {
    stdout_of(&mut forecast(content, &["--json", "--for", period]).0).parse().unwrap()
}

#[track_caller]
fn month_of(content: &str) -> Value {
    forecast_json(content, "30d")["containers"][0].take()
}

#[track_caller]
fn assert_near(actual: &Value, expected: f64) {
    assert!(
        (actual.as_f64().unwrap() / expected - 1.0).abs() < 0.002,
        "{actual} is not {expected}"
    );
}

#[test]
fn the_manuals_example_prints_what_the_manual_shows() {
    let manual = include_str!("../../../../docs/forecast.md").replace('\r', "");
    let blocks = |kind: &str| -> Vec<String> {
        let opening = format!("```{kind}\n");
        manual
            .split(&opening)
            .skip(1)
            .map(|it| it.split("```").next().unwrap().to_owned())
            .collect()
    };
    let (files, outputs) = (blocks("toml"), blocks("text"));
    assert_eq!(stdout_of(&mut forecast(&files[0], &[]).0), outputs[0]);
    let given = stdout_of(&mut forecast(files[0].clone() + "throughput = 400\n", &[]).0);
    assert!(given.contains(&outputs[1]), "{given}");
    assert_eq!(month_of(&files[1])["notes"], json!([]));
}

#[test]
fn forty_readings_a_second_need_twice_what_the_requests_spend() {
    let month = month_of(&format!("{READINGS}throughput = 500"));
    let (each_day, create) = (40.0 * 86_400.0, 6.29);
    assert_near(&month["requestRu"], 30.0 * each_day * create);
    assert_near(&month["expiryRu"], 23.0 * each_day * create);
    assert_near(&month["storedItems"], 7.0 * each_day);
    assert_eq!(
        (&month["manual"]["throughput"], &month["autoscale"]["maxThroughput"]),
        (&json!(600), &json!(1000))
    );
    assert_near(&month["manual"]["throughputCost"], 720.0 * 6.0 * 0.008);
    assert_near(&month["autoscale"]["throughputCost"], 720.0 * 0.4 * create * 0.012);
    assert_near(&month["serverless"]["throughputCost"], 53.0 * each_day * create / 1e6 * 0.25);
    let gb = month["storedBytes"].as_f64().unwrap() / f64::from(1 << 30);
    assert_near(&month["manual"]["storageCost"], gb * 26.5 / 30.0 * 0.25);
    // 500 RU/s leave enough for 39 items a second.
    assert_near(&month["given"]["peakBacklog"], 23.0 * 86_400.0);
    assert_near(&month["given"]["longestWaitSeconds"], 23.0 * 86_400.0 / 40.0);
}

#[test]
fn updates_keep_items_alive_whatever_the_lifetime_is_to_a_step() {
    for ttl in [1, 70, 86_400] {
        let file = READINGS.replace("\"7d\"", &ttl.to_string())
            + "updates_per_second = 100\ndeletes_per_second = 10";
        // In the steady state, the writes that nothing picks for a lifetime are the 30 that remain.
        let items = 110.0 * f64::from(ttl) / (140.0_f64 / 30.0).ln();
        let year = forecast_json(file, "365d");
        assert!(
            (year["containers"][0]["storedItems"].as_f64().unwrap() - items).abs()
                < 1.0 + items / 1e4,
            "{year:#}"
        );
    }
}

#[test]
fn storage_a_hot_key_and_regions_each_change_the_offer() {
    let large = month_of(&READINGS.replace("default_ttl = \"7d\"", "stored_items = 5e9"));
    let gb = large["storedBytes"].as_u64().unwrap() >> 30;
    assert_eq!(large["manual"]["throughput"], gb.next_multiple_of(100));
    assert_eq!(large["manual"]["partitions"], (gb + 1).div_ceil(50));

    let busy = READINGS.replace("default_ttl = \"7d\"", "").replace("= 40", "= 1000");
    let at_share = |share| {
        forecast_json(format!("{busy}hot_key_share = {share}"), "1h")["containers"][0].take()
    };
    assert_eq!(at_share("0")["manual"]["throughput"], 6300);
    assert_eq!(at_share("'50%'")["manual"]["throughput"], 9500);
    assert_eq!(at_share("1")["manual"]["available"], false);
    assert_eq!(at_share("1")["autoscale"]["maxThroughput"], 7000);
    assert_eq!(at_share("0")["serverless"]["throttles"], true);

    let three = month_of(&format!("regions = 3\nmulti_write = true\n{READINGS}"));
    assert_near(&three["manual"]["throughputCost"], 720.0 * 6.0 * 0.016 * 3.0);
    assert_eq!(three["serverless"]["available"], false);
}

#[test]
fn dynamic_autoscale_bills_further_regions_and_cooler_partitions_for_their_own_peaks() {
    let cost = |settings: &str, rates: &str| {
        let file = format!("{settings}\n{READINGS}{rates}");
        forecast_json(file, "1h")["containers"][0]["given"]["throughputCost"].take()
    };
    let (writes, price) = (40.0 * 6.29, 0.012 / 100.0);
    let read = "reads_per_second = 500\nautoscale_max_throughput = 2000";
    assert_near(&cost("regions = 3", read), 3.0 * (writes + 500.0) * price);
    assert_near(
        &cost("regions = 3\ndynamic_autoscale = true", read),
        (3.0 * writes + 500.0) * price,
    );

    let hot = "reads_per_second = 5000\nhot_key_share = 1\nautoscale_max_throughput = 20000";
    assert_near(&cost("", hot), 2.0 * (writes + 5000.0) * price);
    assert_near(&cost("dynamic_autoscale = true", hot), (writes + 5000.0 + 1000.0) * price);
}

#[test]
fn the_recommendation_follows_the_traffic() {
    for (rate, words) in [
        ("0.1", "Choose serverless: about"),
        ("400\nhourly = [1, 0, 0, 0]", "Choose autoscale up to 3,000 RU/s for iot/readings"),
        ("5000\nhot_key_share = 1", "No billing serves iot/readings"),
    ] {
        let report = forecast_json(READINGS.replace("40", rate), "30d");
        assert!(report["recommendation"].as_str().unwrap().starts_with(words), "{report:#}");
    }
}

#[test]
fn a_file_is_read_however_it_was_saved_or_typed() {
    let expected = forecast_json(READINGS, "30d");
    let utf16 =
        format!("\u{feff}{READINGS}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    assert_eq!(forecast_json(utf16, "30d"), expected);
    let item = r#"{ id = "1", device = "a", celsius = 21.5 }"#;
    let as_json = r#"{"id": "1", "device": "a", "celsius": 21.5}"#;
    for file in [
        format!("\u{feff}{}", READINGS.replace('\n', "\r\n")),
        READINGS.replace("\"7d\"", "604_800").replace("40", "\"40\""),
        READINGS.replace("7d", "6d 24h").replace("[[container]]", "[container]"),
        READINGS.replace(item, &format!("'{as_json}'")),
    ] {
        assert_eq!(forecast_json(&file, "30d"), expected, "{file}");
    }
    let (mut command, folder) = forecast(
        READINGS.replace(&format!("item = {item}"), "item_file = 'one.json'"),
        &["--json"],
    );
    fs::write(folder.path().join("one.json"), format!("\u{feff}{as_json}")).unwrap();
    assert_eq!(stdout_of(&mut command).parse::<Value>().unwrap(), expected);
}

#[test]
fn a_bad_file_is_named_with_its_line_and_cause() {
    for (from, to, words) in [
        (
            "creates_per",
            "create_per",
            ":6: 'create_per_second' is not a setting; did you mean 'creates_per_second'?",
        ),
        (
            "[[container]]",
            "[[containers]]",
            ":1: 'containers' is not a setting; did you mean 'container'?",
        ),
        ("40", "-1", ":6: 'creates_per_second' is -1, and must be a number from 0"),
        ("40", "1e7\nhourly = [1000]", ":1: this container needs over 100 million RU/s"),
        ("40", "1e7", ":1: this container grows past 1,024 TB"),
        ("= 40", "=\u{a0}40", "replace the no-break space"),
        ("40", "nan", ":6: 'creates_per_second' is nan"),
        ("\"7d\"", "7d", ":4: this is not TOML"),
        ("\"7d\"", "“7d”", "write plain double quotes"),
        ("\"7d\"", "0", ":4: 'default_ttl' is 0, and must be"),
        ("\"7d\"", "\"7 days\"", ":4: 'default_ttl' is \"7 days\""),
        ("\"/device\"", "\"device\"", ":3: 'partition_key' is \"device\", and must be a path"),
        (
            "partition_key",
            "# partition_key",
            ":1: this container needs a line such as partition_key",
        ),
        ("celsius = 21.5", "ttl = 0", ":5: The input ttl '0' is invalid"),
        ("item =", "item_file = 'gone.json' #", "gone.json"),
        ("40", "40\nhourly = []", ":7: 'hourly' is [], and must be from 1"),
        ("40", "40\nhot_key_share = 20", ":7: 'hot_key_share' is 20, and must be a share"),
        ("40", "40\nthroughput = 450", ":7: The offer should have valid throughput"),
        (
            "40",
            "40\nindexing_policy = { excludePaths = [] }",
            ":7: 'indexingPolicy.excludePaths' is not a setting",
        ),
        ("40", "40\nquery = 'SELEC 1'\nqueries_per_second = 1", ":7: Syntax error"),
        (READINGS, "", "it has no [[container]]"),
        (READINGS, &READINGS.repeat(2), ":7: a container above is called 'iot/readings' too"),
        (
            READINGS,
            &format!("prices.currency = 'EUR'\n{READINGS}"),
            ":1: the default prices are in USD",
        ),
    ] {
        assert_fails(&mut forecast(READINGS.replace(from, to), &[]).0, words);
    }
    assert_fails(&mut forecast(READINGS, &["--for", "0"]).0, "from 1s to 3660d");
    assert_fails(&mut forecast(READINGS, &["--html", "no/such/page.html"]).0, "cannot write");
    assert_fails(&mut cosmolite(&["forecast", "gone.toml"]), "gone.toml");
    assert_fails(&mut cosmolite(&["forecast", "--init", "--port", "0"]), "no emulator answers");
}

#[test]
fn the_users_text_stays_text_in_the_page_and_the_table() {
    let file = READINGS.replace("iot/readings", r"<script>a</script>\u001b[2J\nb")
        + "query = \"SELECT * FROM c WHERE c.device = '<img src=x>'\"\nqueries_per_second = 1\n\
           [prices]\ncurrency = '</title><b>'\nmanual = 1\nautoscale = 1\nserverless = 1\nstorage = 1";
    let (mut command, folder) = forecast(file, &["--html", "page.html"]);
    let table = stdout_of(command.current_dir(folder.path()));
    assert!(
        table.contains(r"<script>a</script>\u{1b}[2J\nb") && !table.contains('\u{1b}'),
        "{table}"
    );
    let page = fs::read_to_string(folder.path().join("page.html")).unwrap();
    for tag in ["script", "img", "b"] {
        assert!(page.contains(&format!("&lt;{tag}")), "{tag}");
    }
    assert!(!["<script", "<img", "<b>"].iter().any(|tag| page.contains(tag)));
    assert_eq!(page.matches("<svg").count(), 3);
}

#[test]
fn a_draft_of_the_traffic_forecasts_that_traffic() {
    let served = Served::start(&["--clock-frozen"]);
    assert_fails(&mut served.client(&["forecast", "--init"]), "no containers");
    served.create("/dbs", r#"{"id": "shop"}"#);
    served.create("/dbs/shop/colls", r#"{"id": "idle", "partitionKey": {"paths": ["/pk"]}}"#);
    served.create(
        "/dbs/shop/colls",
        r#"{"id": "it's", "partitionKey": {"paths": ["/pk"]}, "defaultTtl": 86400}"#,
    );
    let docs = "/dbs/shop/colls/it's/docs";
    let query = r#"{"query": "SELECT * FROM c WHERE c.id = @id", "parameters": [{"name": "@id", "value": "0"}]}"#;
    let as_query = [KEY_A, "x-ms-documentdb-isquery: true", "content-type: application/query+json"];
    for id in 0..8 {
        served.create(docs, &json!({ "id": id.to_string(), "pk": "a", "note": null }).to_string());
        served.call("POST", docs, &as_query, query);
        if id == 5 {
            served.run(&["clock", "advance", "7199"]);
        }
    }
    let draft = served.run(&["forecast", "--init"]);
    assert!(
        draft.contains("hourly = [1.5, 0.5]\n") && draft.contains("hot_key_share = 1\n"),
        "{draft}"
    );
    let spent = served.get("/_cosmolite/stats")["containers"][1]["requestRu"].as_f64().unwrap();
    assert_near(&forecast_json(&draft, "2h")["containers"][1]["requestRu"], spent);

    let (_, folder) = forecast("mine", &[]);
    let [old, new] = ["workload.toml", "new.toml"].map(|name| folder.path().join(name));
    assert_fails(&mut served.client(&["forecast", "--init", text(&old)]), "exists already");
    served.run(&["forecast", "--init", text(&new)]);
    assert_eq!([old, new].map(|it| fs::read_to_string(it).unwrap()), ["mine".to_owned(), draft]);
}

#[test]
fn stats_call_only_what_was_refused_throttled() {
    let served = Served::start(&["--clock-frozen"]);
    served.create("/dbs", r#"{"id": "d"}"#);
    served.create("/dbs/d/colls", r#"{"id": "c", "partitionKey": {"paths": ["/pk"]}}"#);
    (0..70).for_each(|id| {
        served.create("/dbs/d/colls/c/docs", &format!(r#"{{"id": "{id}", "pk": "a"}}"#));
    });
    let stats = served.run(&["stats"]);
    let row = stats.lines().find(|line| line.starts_with("d/c")).unwrap();
    assert_eq!(row.split_whitespace().collect::<Vec<_>>()[10..], ["0", "2", "413.00", "0"]);
    let verdicts: Vec<_> =
        stats.lines().filter(|line| line.ends_with("would throttle d/c")).collect();
    assert!(verdicts.len() == 1 && verdicts[0].starts_with("  manual"), "{stats}");
}

#[test]
fn one_seed_serves_under_both_kinds_of_billing() {
    let seed = tempfile::tempdir().unwrap();
    fs::create_dir_all(seed.path().join("d/c")).unwrap();
    fs::write(seed.path().join("d/database.json"), r#"{"autoscaleMaxThroughput": 4000}"#).unwrap();
    let container = r#"{"partitionKey": {"paths": ["/pk"]}, "throughput": 700}"#;
    fs::write(seed.path().join("d/c/container.json"), container).unwrap();
    for (billing, ru, warnings) in [("provisioned", 700, 0), ("serverless", 5000, 2)] {
        let flags = ["--seed", text(seed.path()), "--billing", billing, "--stop-with-stdin"];
        let served = Served::spawn(cosmolite(&flags).stdin(std::process::Stdio::piped()));
        assert_eq!(
            served.get("/_cosmolite/stats")["containers"][0]["throughput"]["ruPerSecond"],
            ru
        );
        let log = String::from_utf8(served.stop().stderr).unwrap();
        assert_eq!(log.matches("is passed over").count(), warnings, "{log}");
    }
}

#[test]
fn a_quoted_name_in_a_key_path_may_hold_a_slash() {
    let quoted = READINGS.replace("\"/device\"", r#"'/"a/b"'"#).replace("device =", "\"a/b\" =");
    assert_eq!(month_of(&quoted)["notes"], json!([]));
    let unclosed = READINGS.replace("\"/device\"", r#"'/"a'"#);
    assert_fails(&mut forecast(unclosed, &[]).0, "a path such as");
}

fn served_forecast(served: &Served, question: &Value) -> (u16, Value) {
    rest(served.port, "POST", "/_cosmolite/forecast", &[], &question.to_string()).unwrap()
}

#[test]
fn the_control_api_gives_the_commands_forecast_with_its_charts() {
    let (status, report) = served_forecast(&Served::start(&[]), &json!({ "workload": READINGS }));
    assert_eq!(status, 200, "{report}");
    assert_eq!(report["recommendation"], forecast_json(READINGS, "30d")["recommendation"]);
    let requests = &report["containers"][0]["charts"][0]["lines"][0];
    assert_eq!(requests["points"][719][0], 30 * 86_400);
    assert_near(&requests["points"][719][1], 40.0 * 6.29);
}

#[test]
fn the_control_api_reads_no_file_and_bounds_the_workload() {
    let (served, folder) = (Served::start(&[]), tempfile::tempdir().unwrap());
    let items = folder.path().join("items.json");
    fs::write(&items, r#"{"id": "1"}"#).unwrap();
    let from_file = format!("item_file = '{}'\n#", text(&items));
    let many: String = (0..26).map(|it| READINGS.replace("iot", &it.to_string())).collect();
    for (workload, period, words) in [
        (READINGS.replace("item =", &from_file), 60, "Line 5: only 'cosmolite forecast' reads"),
        (READINGS.to_owned() + &" ".repeat(65_536), 60, "over 64 KB"),
        (many, 60, "over 25 containers"),
        (READINGS.to_owned(), 0, "from 1s to 3660d"),
        (READINGS.to_owned(), 3661 * 86_400, "from 1s to 3660d"),
    ] {
        let question = json!({ "workload": workload, "periodSeconds": period });
        let (status, reply) = served_forecast(&served, &question);
        assert!(status == 400 && reply["message"].as_str().unwrap().contains(words), "{reply}");
    }
}
