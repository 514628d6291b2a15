//! An account as clients read it: what was put, under what the data plane is doing now.
//!
//! Terraform plans a change for any property that does not come back as it was sent.

use cosmolite_engine::{AZURE_REGIONS, Billing, Consistency, Topology, region_label};
use cosmolite_template::member;
use serde_json::{Value, json};

use super::properties::SERVERLESS;
use crate::identity::{TENANT, principal_id};
use crate::json::overlay;
use crate::path::ACCOUNT_TYPE;
use crate::plane::Plane;

pub(super) fn of(plane: Plane<'_>, stored: &Value) -> Value {
    let name = stored["name"].as_str().unwrap_or_default();
    let mut properties = json!({
        "databaseAccountOfferType": "Standard",
        "publicNetworkAccess": "Enabled",
        "enableAutomaticFailover": false,
        "enableFreeTier": false,
        "enableAnalyticalStorage": false,
        "isVirtualNetworkFilterEnabled": false,
        "minimalTlsVersion": "Tls12",
        "ipRules": [],
        "virtualNetworkRules": [],
        "cors": [],
    });
    overlay(&mut properties, &stored["properties"]);
    let topology = plane.account.topology();
    overlay(&mut properties, &options(plane, &topology, &stored["properties"]));
    overlay(&mut properties, &regions(plane, &topology, name, &stored["properties"]));

    let mut document = json!({ "type": ACCOUNT_TYPE, "tags": {}, "identity": { "type": "None" } });
    overlay(&mut document, stored);
    let label = region_label(stored["location"].as_str().unwrap_or_default());
    if let Some(location) = AZURE_REGIONS.iter().find(|it| region_label(it) == label) {
        document["location"] = (*location).into();
    }
    if document["identity"]["type"].as_str().is_some_and(|it| it.contains("SystemAssigned")) {
        overlay(
            &mut document["identity"],
            &json!({ "principalId": principal_id(name), "tenantId": TENANT }),
        );
    }
    document["properties"] = properties;
    document
}

fn options(plane: Plane<'_>, topology: &Topology, sent: &Value) -> Value {
    let options = plane.account.options();
    let mut consistency = json!({ "maxIntervalInSeconds": 5, "maxStalenessPrefix": 100 });
    overlay(&mut consistency, member(sent, "consistencyPolicy"));
    overlay(&mut consistency, &json!({ "defaultConsistencyLevel": options.consistency.name() }));
    if options.consistency == Consistency::BoundedStaleness {
        let bound = topology.staleness_bound;
        overlay(
            &mut consistency,
            &json!({ "maxIntervalInSeconds": bound.seconds, "maxStalenessPrefix": bound.writes }),
        );
    }

    let mut capabilities = member(sent, "capabilities").as_array().cloned().unwrap_or_default();
    capabilities.retain(|it| {
        !member(it, "name").as_str().is_some_and(|it| it.eq_ignore_ascii_case(SERVERLESS))
    });
    capabilities
        .extend((options.billing == Billing::Serverless).then(|| json!({ "name": SERVERLESS })));

    let mut backup = match options.continuous_backup {
        true => {
            json!({ "type": "Continuous", "continuousModeProperties": { "tier": "Continuous7Days" } })
        }
        false => json!({ "type": "Periodic", "periodicModeProperties": {
            "backupIntervalInMinutes": 240,
            "backupRetentionIntervalInHours": 8,
            "backupStorageRedundancy": "Geo",
        }}),
    };
    if member(member(sent, "backupPolicy"), "type") == &backup["type"] {
        overlay(&mut backup, member(sent, "backupPolicy"));
    }

    let mut live = json!({
        "provisioningState": "Succeeded",
        "EnabledApiTypes": "Sql",
        "documentEndpoint": plane.site.endpoint(),
        "sqlEndpoint": plane.site.endpoint(),
        "disableLocalAuth": options.disable_local_auth,
        "disableKeyBasedMetadataWriteAccess": options.disable_key_metadata_writes,
        "enableBurstCapacity": options.features.burst_capacity,
        "enablePriorityBasedExecution": options.features.priority_execution,
        "defaultPriorityLevel": options.features.default_priority,
        "enablePerRegionPerPartitionAutoscale": options.features.dynamic_autoscale,
        "consistencyPolicy": consistency,
        "capabilities": capabilities,
        "backupPolicy": backup,
    });
    if let Some(limit) = options.total_throughput_limit {
        live["capacity"] = json!({ "totalThroughputLimit": limit });
    }
    live
}

fn regions(plane: Plane<'_>, topology: &Topology, account: &str, sent: &Value) -> Value {
    let (mut locations, mut policies) = (Vec::new(), Vec::new());
    let endpoints = plane.site.region_endpoints();
    for (priority, region) in topology.regions.iter().enumerate() {
        let label = region_label(&region.name);
        let is_it = |it: &&Value| {
            member(it, "locationName").as_str().is_some_and(|it| region_label(it) == label)
        };
        let as_sent = member(sent, "locations").as_array().into_iter().flatten().find(is_it);
        let policy = json!({ "id": format!("{account}-{label}"), "locationName": region.name, "failoverPriority": priority });
        let mut location = json!({
            "documentEndpoint": endpoints.get(priority),
            "provisioningState": if region.is_up() { "Succeeded" } else { "Offline" },
            "isZoneRedundant": as_sent.is_some_and(|it| member(it, "isZoneRedundant") == true),
        });
        overlay(&mut location, &policy);
        locations.push(location);
        policies.push(policy);
    }
    json!({
        "enableMultipleWriteLocations": topology.multi_write,
        "enablePerPartitionAutomaticFailover": topology.per_partition_failover,
        "writeLocations": locations[..topology.writable().len()],
        "readLocations": locations,
        "locations": locations,
        "failoverPolicies": policies,
    })
}
