//! An account's keys. The secondary of each kind is the same as the primary.

use serde_json::{Value, json};

use crate::json::overlay;
use crate::plane::{Keys, Site};

pub(crate) fn read_only(site: &dyn Site) -> Value {
    let key = site.keys().read_only;
    json!({ "primaryReadonlyMasterKey": key, "secondaryReadonlyMasterKey": key })
}

pub(crate) fn all(site: &dyn Site) -> Value {
    let key = site.keys().read_write;
    let mut keys = json!({ "primaryMasterKey": key, "secondaryMasterKey": key });
    overlay(&mut keys, &read_only(site));
    keys
}

/// Terraform tells the strings apart by their descriptions.
pub(crate) fn connection_strings(site: &dyn Site) -> Value {
    let (Keys { read_write, read_only }, endpoint) = (site.keys(), site.endpoint());
    let strings = [
        ("Primary", "Primary", &read_write),
        ("Secondary", "Secondary", &read_write),
        ("Primary Read-Only", "PrimaryReadonly", &read_only),
        ("Secondary Read-Only", "SecondaryReadonly", &read_only),
    ]
    .map(|(title, kind, key)| {
        json!({
            "connectionString": format!("AccountEndpoint={endpoint};AccountKey={key};"),
            "description": format!("{title} SQL Connection String"),
            "keyKind": kind,
            "type": "Sql",
        })
    });
    json!({ "connectionStrings": strings })
}
