//! Reads under the first levels of a hierarchical key.

use cosmolite_engine::*;
use serde_json::{Value, json};

use crate::fixture::*;
use crate::queries::{all_rows, in_scope};

/// Tenant 0 has every second item, which is too many to sort for each page. Tenant 1 has a few.
fn tenant_of(n: usize) -> usize {
    if n.is_multiple_of(2) { 0 } else { n % 99 + 1 }
}

fn item(n: usize) -> Value {
    json!({ "id": n.to_string(), "tenant": tenant_of(n), "user": n % 50, "n": n, "odd": n % 3 == 1 })
}

#[test]
fn every_way_of_reading_a_prefix_gives_just_its_items() {
    let f = Fixture::new(
        json!({ "partitionKey": { "paths": ["/tenant", "/user"], "kind": "MultiHash", "version": 2 } }),
    );
    for (stored, added) in [(0, 2400), (2400, 2600)] {
        let lines: Vec<_> = (stored..added).map(|n| item(n).to_string()).collect();
        f.account.import_items(&path(), &lines, false).unwrap();
        for tenant in [0, 1] {
            let scope = Scope::of_key(key(&json!(tenant)));
            let own = || (0..added).filter(|n| tenant_of(*n) == tenant);
            let ids: Vec<_> = own().map(|n| n.to_string()).collect();
            assert_eq!(f.ids_in(&scope, 170), ids);
            assert_eq!(
                f.changes(ChangeFeedMode::LatestVersion, scope.clone(), None, 5000).ids(),
                ids
            );

            let rows = |text| all_rows(&f, in_scope(text, scope.clone()), 90);
            let odd: Vec<_> = own().filter(|n| n % 3 == 1).collect();
            assert_eq!(rows("SELECT VALUE c.n FROM c"), Vec::from_iter(own()));
            assert_eq!(rows("SELECT VALUE c.n FROM c WHERE c.odd = true"), odd);
            assert_eq!(rows("SELECT VALUE COUNT(1) FROM c WHERE c.odd = true"), [odd.len()]);
            assert_eq!(
                rows("SELECT VALUE c.n FROM c ORDER BY c.n DESC"),
                Vec::from_iter(own().rev())
            );
        }
    }
}
