use std::fs;

use serde_json::{Value, json};

use crate::fixture::{Served, assert_fails, shop, text};

fn explain(served: &Served, sql: &str) -> Value {
    served.run(&["query", "shop/orders", sql, "--explain", "--json"]).parse().unwrap()
}

fn apply(served: &Served, policy: &Value) {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, policy.to_string()).unwrap();
    served.run(&["index", "shop/orders", text(file.path())]);
}

fn real_charge(served: &Served, sql: &str) -> f64 {
    let output = served.client(&["query", "shop/orders", sql]).output().unwrap();
    String::from_utf8(output.stderr).unwrap().split(' ').nth(2).unwrap().parse().unwrap()
}

#[test]
fn the_suggested_policy_once_applied_gives_the_predicted_charge() {
    let served = shop(300, &["--throughput", "20000"]);
    let path = |path: &str| json!({ "path": path });
    let kept =
        json!([[{ "path": "/x", "order": "ascending" }, { "path": "/y", "order": "descending" }]]);
    let policies = [
        json!({ "includedPaths": [path("/x/?")], "excludedPaths": [path("/*")], "compositeIndexes": kept }),
        json!({
            "includedPaths": [path("/*")],
            "excludedPaths": (["/\"n\"/?", "/tags/*", "/\"gift wrap\"/?"].map(path)),
            "compositeIndexes": kept,
        }),
        json!({ "indexingMode": "none" }),
    ];
    for policy in &policies {
        for sql in [
            "SELECT * FROM c WHERE c.n = 5",
            "SELECT c.id FROM c WHERE c['gift wrap'] AND ARRAY_CONTAINS(c.tags, 't7')",
            "SELECT VALUE COUNT(1) FROM c WHERE c.n > 9 OR c.id = '2'",
            "SELECT * FROM c ORDER BY c.n DESC",
            "SELECT * FROM c WHERE c.n > 20 ORDER BY c.customer, c.n DESC",
        ] {
            apply(&served, policy);
            let (settings, spent) =
                (served.run(&["get", "shop/orders"]), served.get("/_cosmolite/costs"));
            let before = explain(&served, sql);
            assert_eq!(
                (served.run(&["get", "shop/orders"]), served.get("/_cosmolite/costs")),
                (settings, spent)
            );
            assert_eq!(before["refusal"].is_string(), sql.contains("ORDER BY"), "{before}");
            if before["refusal"].is_null() {
                assert_eq!(
                    (&before["charge"], &before["itemsLoaded"]),
                    (&json!(real_charge(&served, sql)), &json!(300))
                );
                assert!(before["suggestedCharge"].as_f64() < before["charge"].as_f64(), "{before}");
            }
            assert_eq!(
                before["suggestedPolicy"]["compositeIndexes"][0] == kept[0],
                policy["compositeIndexes"] == kept
            );

            apply(&served, &before);
            assert_eq!(
                before["suggestedCharge"],
                real_charge(&served, sql),
                "{sql} under {policy}"
            );
            let after = explain(&served, sql);
            assert_eq!(
                (&after["suggestedPolicy"], &after["scanned"]),
                (&Value::Null, &json!(false)),
                "{after}"
            );
        }
    }
}

#[test]
fn what_no_index_can_help_gets_advice_and_no_policy() {
    let served = shop(10, &[]);
    apply(&served, &json!({ "excludedPaths": [{ "path": "/*" }] }));
    let sql = "SELECT * FROM c WHERE c.n = 1 OR UPPER(c.customer) = 'ANN'";
    let found = explain(&served, sql);
    assert_eq!(
        [&found["itemsLoaded"], &found["itemsReturned"], &found["suggestedPolicy"]],
        [&json!(10), &json!(5), &Value::Null]
    );
    let shown = served.run(&["query", "shop/orders", sql, "--explain"]);
    assert!(shown.contains("QA1006") && shown.contains("No other indexing policy"), "{shown}");

    let file = tempfile::NamedTempFile::new().unwrap();
    for (content, words) in [
        (found.to_string(), "holds no indexing policy"),
        (r#"{"includePaths":[]}"#.into(), "no 'includePaths'"),
    ] {
        fs::write(&file, content).unwrap();
        assert_fails(&mut served.client(&["index", "shop/orders", text(file.path())]), words);
    }
}

#[test]
fn a_composite_index_for_a_filter_is_potential_until_the_policy_has_it() {
    let served = shop(3, &[]);
    let sql = "SELECT * FROM c WHERE c.a > 1 AND c.id = '1' AND c.b = 2";
    assert_eq!(explain(&served, sql)["potentialIndexes"], json!(["/b ASC, /id ASC, /a ASC"]));
    let index = ["/id", "/b", "/a"].map(|path| json!({ "path": path }));
    apply(&served, &json!({ "compositeIndexes": [index] }));
    let found = explain(&served, sql);
    assert_eq!(
        (&found["potentialIndexes"], &found["indexesUsed"][3]),
        (&json!([]), &json!("/id ASC, /b ASC, /a ASC"))
    );
}
