//! The document that describes the account.

use cosmolite_engine::Config;
use cosmolite_model::limits::{QUERY_JOINS_MAX, QUERY_TEXT_BYTES_MAX, QUERY_UDFS_MAX};
use serde_json::{Value, json};

use super::BaseUrl;

/// The reply to `GET /`. SDKs send all later requests to the endpoint that it names.
pub(crate) fn account_document(config: &Config, base_url: BaseUrl<'_>) -> Value {
    let endpoint = format!("{base_url}/");
    let locations = json!([{ "name": "South Central US", "databaseAccountEndpoint": endpoint }]);
    // The second `s` of `maxReplicasetSize` is lower case, or SDKs assume four replicas.
    json!({
        "_self": "",
        // With the id `localhost`, the JavaScript SDK would read the account before every call.
        "id": "cosmolite",
        "_rid": "cosmolite.localhost",
        "media": "//media/",
        "addresses": "//addresses/",
        "_dbs": "//dbs/",
        "writableLocations": locations,
        "readableLocations": locations,
        "enableMultipleWriteLocations": false,
        "continuousBackupEnabled": config.continuous_backup,
        "enableNRegionSynchronousCommit": false,
        "enablePerPartitionFailoverBehavior": false,
        "userReplicationPolicy":
            { "asyncReplication": false, "minReplicaSetSize": 1, "maxReplicasetSize": 1 },
        "userConsistencyPolicy": { "defaultConsistencyLevel": config.consistency.name() },
        "systemReplicationPolicy": { "minReplicaSetSize": 1, "maxReplicasetSize": 1 },
        "readPolicy": { "primaryReadCoefficient": 1, "secondaryReadCoefficient": 1 },
        "queryEngineConfiguration": query_engine_configuration().to_string(),
    })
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
