//! The document that describes the account.

use cosmolite_engine::{AccountOptions, Consistency, RegionId, Topology, region_label};
use cosmolite_model::limits::{QUERY_JOINS_MAX, QUERY_TEXT_BYTES_MAX, QUERY_UDFS_MAX};
use serde_json::{Value, json};

pub(crate) const ACCOUNT_ID: &str = "cosmolite";

/// The reply to `GET /`. SDKs send all later requests to the endpoints that it names.
///
/// `urls` are those of the topology's regions. `asked` is `None` at the global endpoint.
pub(crate) fn account_document(
    options: AccountOptions,
    topology: &Topology,
    urls: &[String],
    asked: Option<RegionId>,
) -> Value {
    let regions = topology.regions.iter().zip(urls);
    let locations: Vec<_> = regions
        .map(|(region, url)| json!({ "name": region.name, "databaseAccountEndpoint": url }))
        .collect();
    let id = match asked.and_then(|id| topology.region(id)) {
        Some(region) => format!("{ACCOUNT_ID}-{}", region_label(&region.name)),
        None => ACCOUNT_ID.to_owned(),
    };
    // The second `s` of `maxReplicasetSize` is lower case, or SDKs assume four replicas.
    json!({
        "_self": "",
        // With the id `localhost`, the JavaScript SDK would read the account before every call.
        "id": id,
        "_rid": "cosmolite.localhost",
        "media": "//media/",
        "addresses": "//addresses/",
        "_dbs": "//dbs/",
        "writableLocations": locations[..topology.writable().len()],
        "readableLocations": locations,
        "enableMultipleWriteLocations": topology.multi_write,
        "continuousBackupEnabled": options.continuous_backup,
        "enableNRegionSynchronousCommit": false,
        "enablePerPartitionFailoverBehavior": topology.per_partition_failover,
        "userReplicationPolicy":
            { "asyncReplication": false, "minReplicaSetSize": 1, "maxReplicasetSize": 1 },
        "userConsistencyPolicy": consistency_policy(options.consistency, topology),
        "systemReplicationPolicy": { "minReplicaSetSize": 1, "maxReplicasetSize": 1 },
        "readPolicy": { "primaryReadCoefficient": 1, "secondaryReadCoefficient": 1 },
        "queryEngineConfiguration": query_engine_configuration().to_string(),
    })
}

fn consistency_policy(level: Consistency, topology: &Topology) -> Value {
    let mut policy = json!({ "defaultConsistencyLevel": level.name() });
    // A lone region is never behind, so it has no bounds.
    if level == Consistency::BoundedStaleness && topology.regions.len() > 1 {
        policy["maxStalenessPrefix"] = topology.staleness_bound.writes.into();
        policy["maxIntervalInSeconds"] = topology.staleness_bound.seconds.into();
    }
    policy
}

/// The .NET SDK configures its own query planner from this.
fn query_engine_configuration() -> Value {
    json!({
        "allowNewKeywords": true,
        "maxJoinsPerSqlQuery": QUERY_JOINS_MAX,
        "maxQueryRequestTimeoutFraction": 0.9,
        "maxSqlQueryInputLength": QUERY_TEXT_BYTES_MAX,
        "maxUdfRefPerSqlQuery": QUERY_UDFS_MAX,
        "queryMaxInMemorySortDocumentCount": -1000,
        "spatialMaxGeometryPointCount": 256,
        "sqlAllowNonFiniteNumbers": false,
        "sqlDisableOptimizationFlags": 0,
        "enableSpatialIndexing": true,
        "maxInExpressionItemsCount": i32::MAX,
        "maxLogicalAndPerSqlQuery": i32::MAX,
        "maxLogicalOrPerSqlQuery": i32::MAX,
        "maxSpatialQueryCells": i32::MAX,
        "sqlAllowAggregateFunctions": true,
        "sqlAllowGroupByClause": true,
        "sqlAllowLike": true,
        "sqlAllowSubQuery": true,
        "sqlAllowScalarSubQuery": true,
        "sqlAllowTop": true,
    })
}
