//! Every header and Direct token that an official SDK can send, and what the server does with it.
//!
//! A row has the header's name, after `|` the id of its token if it has one, and the form of its
//! value. Both transports decode by this table. A test holds it against `sdk_names.txt`.

use super::schema::Format::{self, Choice, Digits, Enum, Flag, Text, UpTo};
use super::schema::{Header, Support, request_headers};
use crate::codec::rntbd::token_ids as id;

const CONSISTENCY: Format =
    Choice(&["Strong", "BoundedStaleness", "Session", "Eventual", "ConsistentPrefix"]);
const READ_STRATEGY: Format =
    Enum(&["Default", "Eventual", "Session", "LatestCommitted", "GlobalStrong"]);
const KEY_TYPE: Format =
    Enum(&["", "ResourceId", "EffectivePartitionKey", "EffectivePartitionKeyRange"]);
const PREFERENCE: Format = Choice(&["return=representation", "return=minimal"]);
const DIRECTIVE: Format = Enum(&["Default", "Include", "Exclude"]);
const SERIALIZATION: Format = Enum(&["JsonText", "CosmosBinary", "HybridRow"]);
/// The token has a bit for each format.
const FORMATS: Format = Choice(&[
    "",
    "JsonText",
    "CosmosBinary",
    "JsonText,CosmosBinary",
    "HybridRow",
    "JsonText,HybridRow",
    "CosmosBinary,HybridRow",
    "JsonText,CosmosBinary,HybridRow",
]);
const PRIORITY: Format = Enum(&["", "High", "Low"]);
const DIRECTION: Format = Enum(&["", "Forward", "Reverse"]);

request_headers! {
    honoured {
        authorization: "authorization" | 0x01, Text;
        date: "date", Text;
        ms_date: "x-ms-date" | 0x03, Text;
        version: "x-ms-version" | 0x28, Text;
        content_type: "content-type" | 0xF7, Text;
        consistency: "x-ms-consistency-level" | 0x10, CONSISTENCY;
        session_token: "x-ms-session-token" | 0x05, Text;
        routed_container: "x-ms-documentdb-collection-rid" | 0x35, Text;
        intended_container: "x-ms-cosmos-intended-collection-rid" | 0x9D, Text;
        client_encrypted: "x-ms-cosmos-is-client-encrypted" | 0x87, Flag;
        read_strategy: "x-ms-cosmos-read-consistency-strategy" | 0xFE, READ_STRATEGY;
        allows_tentative_writes: "x-ms-cosmos-allow-tentative-writes" | 0x66, Flag;
        hub_region_only: "x-ms-cosmos-hub-region-processing-only" | 0xEF, Flag;

        priority: "x-ms-cosmos-priority-level" | 0xBF, PRIORITY;
        throughput_bucket: "x-ms-cosmos-throughput-bucket" | 0xDB, UpTo(255);
        indexing_directive: "x-ms-indexing-directive" | 0x07, DIRECTIVE;
        content_format: "x-ms-documentdb-content-serialization-format" | 0x65, SERIALIZATION;
        supported_formats: "x-ms-cosmos-supported-serialization-formats" | 0xC4, FORMATS;
        // On a read, the token stands for `if-none-match`.
        if_match: "if-match" | 0x08, Text;
        if_none_match: "if-none-match", Text;
        prefer: "prefer" | 0x82, PREFERENCE;
        is_upsert: "x-ms-documentdb-is-upsert", Flag;
        exclude_system_properties: "x-ms-exclude-system-properties" | 0x57, Flag;
        pre_triggers: "x-ms-documentdb-pre-trigger-include" | 0x09, Text;
        post_triggers: "x-ms-documentdb-post-trigger-include" | 0x0A, Text;
        script_logging: "x-ms-documentdb-script-enable-logging" | 0x3E, Flag;

        partition_key: "x-ms-documentdb-partitionkey" | 0x2B, Text;
        range_id: "x-ms-documentdb-partitionkeyrangeid" | 0x2C, Text;
        start_epk: "x-ms-start-epk" | 0x62, Text;
        end_epk: "x-ms-end-epk" | 0x63, Text;
        read_key_type: "x-ms-read-key-type" | 0x64, KEY_TYPE;
        page_size: "x-ms-max-item-count" | 0x04, Digits;
        continuation: "x-ms-continuation" | 0x06, Text;
        continuation_limit_kb:
            "x-ms-documentdb-responsecontinuationtokenlimitinkb" | 0x43, UpTo(u32::MAX);
        change_feed: "a-im" | 0x3F, Text;
        change_feed_format: "x-ms-cosmos-changefeed-wire-format-version" | 0xB2, Text;
        if_modified_since: "if-modified-since" | 0x47, Text;

        is_batch: "x-ms-cosmos-is-batch-request", Flag;
        batch_atomic: "x-ms-cosmos-batch-atomic" | 0x73, Flag;
        batch_continue_on_error: "x-ms-cosmos-batch-continue-on-error" | 0x74, Flag;

        is_query: "x-ms-documentdb-isquery", Flag;
        is_query_plan: "x-ms-cosmos-is-query-plan-request", Flag;
        query_features: "x-ms-cosmos-supported-query-features" | 0xFF, Text;
        cross_partition: "x-ms-documentdb-query-enablecrosspartition", Flag;
        parallelize: "x-ms-documentdb-query-parallelizecrosspartitionquery", Flag;
        continuation_expected: "x-ms-documentdb-query-iscontinuationexpected", Flag;
        optimistic_direct_execution: "x-ms-cosmos-query-optimisticdirectexecute" | 0xC8, Flag;
        query_metrics: "x-ms-documentdb-populatequerymetrics" | 0x42, Flag;
        index_metrics: "x-ms-cosmos-populateindexmetrics" | 0xA9, Flag;
        index_metrics_v2: "x-ms-cosmos-populateindexmetrics-v2" | 0xC2, Flag;
        query_advice: "x-ms-cosmos-populatequeryadvice" | 0xDA, Flag;
        // This is Cosmolite's own. `cosmolite query` sends it, having no SDK to merge key ranges.
        merge_ranges: "x-cosmolite-merge-ranges", Flag;
        // So is this. The subcommands and the explorer send it, to work while keys are turned off.
        is_operator: "x-cosmolite-operator", Flag;

        offer_throughput: "x-ms-offer-throughput", Text;
        offer_autoscale: "x-ms-cosmos-offer-autopilot-settings", Text;
        migrate_to_autoscale: "x-ms-cosmos-migrate-offer-to-autopilot" | 0x86, Flag;
        migrate_to_manual: "x-ms-cosmos-migrate-offer-to-manual-throughput" | 0x85, Flag;
        quota_info: "x-ms-documentdb-populatequotainfo" | 0x40, Flag;
        partition_statistics: "x-ms-documentdb-populatepartitionstatistics" | 0x44, Flag;
        token_lifetime: "x-ms-documentdb-expiry-seconds" | 0x14, Digits;
    }

    // The codec and the Direct front end read these, as HTTP has a request line.
    framing {
        "ResourceId" | id::RESOURCE_ID;
        "PayloadPresent" | id::PAYLOAD_PRESENT;
        "TransportRequestID" | id::TRANSPORT_REQUEST_ID;
        "ReplicaPath" | id::REPLICA_PATH;
        "DatabaseName" | id::DATABASE_NAME;
        "CollectionName" | id::CONTAINER_NAME;
        "DocumentName" | id::ITEM_NAME;
        "AttachmentName" | id::ATTACHMENT_NAME;
        "UserName" | id::USER_NAME;
        "PermissionName" | id::PERMISSION_NAME;
        "StoredProcedureName" | id::PROCEDURE_NAME;
        "UserDefinedFunctionName" | id::UDF_NAME;
        "TriggerName" | id::TRIGGER_NAME;
        "ConflictName" | id::CONFLICT_NAME;
    }

    ignored {
        // The transport and the router act on these, or nothing needs to.
        "accept", Text;
        "cache-control", Text;
        "content-encoding", Text;
        "content-length", Text;
        "if-range", Text;
        "if-unmodified-since", Text;
        "slug", Text;
        "x-ms-activity-id", Text;

        // These describe the client, or serve its diagnostics.
        "user-agent" | 0xF6, Text;
        "x-ms-user-agent", Text;
        "x-ms-useragent", Text;
        "x-ms-client-id", Text;
        "x-ms-cosmos-apitype", Text;
        "x-ms-cosmos-correlated-activityid" | 0xB0, Text;
        "x-ms-cosmos-sdk-supportedcapabilities" | 0xA2, Text;
        "x-ms-cosmos-query-version" | 0x100, Text;
        "x-ms-cosmos-database-rid", Text;
        // Java gives this one the token 0xDC.
        "x-ms-cosmos-workload-id" | 0xDC, Text;
        "x-ms-client-retry-attempt-count" | 0x4A, Text;
        "x-ms-remaining-time-in-ms-on-client" | 0x49, Text;
        "x-ms-profile-request" | 0x26, Flag;
        "x-ms-documentdb-query-emit-traces" | 0x1F, Flag;
        "x-ms-documentdb-query", Text;
        "x-ms-fault-injection-operation", Text;
        "x-docdb-entity-id" | 0x11, Text;
        "x-docdb-resource-id", Text;
        "GlobalDatabaseAccountName" | 0xCE, Text;

        // .NET reverses the ranges by itself, and its tests expect each to be read as usual.
        "x-ms-enumeration-direction" | 0x5E, DIRECTION;

        // A region has one replica, and there is no cache to refresh.
        "x-ms-target-lsn" | 0x4B, Text;
        "x-ms-target-global-committed-lsn" | 0x4C, Text;
        "x-ms-local-region-request", Text;
        "x-ms-cosmos-allow-cachedreads", Flag;
        "x-ms-force-refresh", Flag;
        "x-ms-collectionroutingmap-refresh", Flag;
        "x-ms-use-master-collection-resolver", Flag;
        "x-ms-noretry-449", Flag;
        "x-ms-dedicatedgateway-bypass-cache", Flag;
        "collection-partition-index" | 0x0C, Text;
        "collection-service-index" | 0x0D, Text;

        // The account does not advertise Gateway 2.0, though SDKs send some of these regardless.
        "x-ms-cosmos-use-thinclient", Text;
        "x-ms-thinclient-route-via-proxy", Text;
        "x-ms-thinclient-proxy-operation-type", Text;
        "x-ms-thinclient-proxy-resource-type", Text;
        "x-ms-thinclient-range-min", Text;
        "x-ms-thinclient-range-max", Text;
        "x-ms-thinclient-pkrange-min", Text;
        "x-ms-thinclient-pkrange-max", Text;

        // Only distributed transactions have these, and their route is refused.
        "x-ms-cosmos-idempotency-token" | 0xF8, Text;
        "x-ms-cosmos-operation-type", Text;
        "x-ms-cosmos-resource-type", Text;

        // These change how the service works or charges, and not what it answers.
        "x-ms-cosmos-batch-ordered" | 0x75, Flag;
        "x-ms-documentdb-query-enable-scan" | 0x1E, Flag;
        "x-ms-documentdb-force-query-scan" | 0x54, Flag;
        "x-ms-documentdb-query-enable-low-precision-order-by" | 0x27, Flag;
        "x-ms-documentdb-disable-ru-per-minute-usage" | 0x41, Flag;
        "x-ms-offer-is-ru-per-minute-throughput-enabled", Flag;
        "x-ms-documentdb-populatecollectionthroughputinfo" | 0x48, Flag;
        "x-ms-cosmosdb-populaterestorestatus", Flag;
        // A trigger runs only when a request includes it.
        "x-ms-documentdb-pre-trigger-exclude" | 0x0E, Text;
        "x-ms-documentdb-post-trigger-exclude" | 0x0F, Text;


        // The service's own nodes send these to each other. SDKs only have names for them.
        "x-ms-is-fanout-request" | 0x0B, Text;
        "x-ms-bind-replica" | 0x21, Text;
        "x-ms-primary-master-key" | 0x22, Text;
        "x-ms-secondary-master-key" | 0x23, Text;
        "x-ms-primary-readonly-key" | 0x24, Text;
        "x-ms-secondary-readonly-key" | 0x25, Text;
        "x-ms-cancharge" | 0x29, Text;
        "x-ms-canthrottle" | 0x2A, Text;
        "x-ms-migratecollection-directive" | 0x31, Text;
        "x-ms-documentdb-supportspatiallegacycoordinates" | 0x33, Text;
        "x-ms-documentdb-partitioncount" | 0x34, Text;
        "x-ms-documentdb-usepolygonssmallerthanahemisphere" | 0x3C, Text;
        "x-ms-gateway-signature" | 0x3D, Text;
        "x-ms-remote-storage-type" | 0x45, Text;
        "x-ms-share-throughput" | 0x50, Text;
        "x-ms-can-offer-replace-complete" | 0x56, Text;
        "x-ms-fanout-operation-state" | 0x61, Text;
        "x-ms-federation-for-auth", Text;
        "x-ms-cosmos-include-snapshot-directories", Text;
        "ResourceSchemaName" | 0x12, Text;
        "PartitionKeyRangeName" | 0x36, Text;
        "SchemaName" | 0x3A, Text;
        "CollectionRemoteStorageSecurityIdentifier" | 0x46, Text;
        "RestoreMetadataFilter" | 0x4E, Text;
        "RestoreParams" | 0x4F, Text;
        "PartitionResourceFilter" | 0x51, Text;
        "IsAutoScaleRequest" | 0x53, Text;
        "BinaryPassthroughRequest" | 0x5B, Text;
        "UserDefinedTypeName" | 0x5C, Text;
        "EnableDynamicRidRangeAllocation" | 0x5D, Text;
        "IsUserRequest" | 0x67, Text;
        "SharedOfferThroughput" | 0x68, Text;
    }

    // Ignoring one would give a wrong result.
    refused {
        "x-ms-dedicatedgateway-max-age", Text, "the dedicated gateway", unless Some("0");
        "x-ms-dedicatedgateway-shard-key", Text, "the dedicated gateway", unless None;
        // Only an SDK's internal or legacy options set the rest.
        "x-ms-offer-type", Text, "the offer types S1, S2 and S3", unless Some("Invalid");
        "x-ms-cosmos-offer-autopilot-tier", Text, "autopilot tiers", unless None;
        "x-ms-cosmos-offer-autopilot-autoupgrade", Flag, "autopilot tiers", unless Some("false");
        "x-ms-binary-id" | 0x58, Text, "binary ids", unless None;
        "x-ms-time-to-live-in-seconds" | 0x59, Digits, "a lifetime outside the item", unless None;
        "x-ms-effective-partition-key" | 0x5A, Text, "a key given by its hash", unless None;
        "x-ms-cosmos-start-epk-hash" | 0xD2, Text, "Gateway 2.0", unless None;
        "x-ms-cosmos-end-epk-hash" | 0xD3, Text, "Gateway 2.0", unless None;
        "x-ms-start-id" | 0x5F, Text, "feeds bounded by rids", unless None;
        "x-ms-end-id" | 0x60, Text, "feeds bounded by rids", unless None;
        "x-ms-documentdb-filterby-schema-rid" | 0x3B, Text, "schemas", unless None;
        "x-ms-cosmos-merge-static-id" | 0x72, Text, "merging by a static id", unless None;
        "x-ms-is-readonly-script" | 0x52, Flag, "read-only scripts", unless Some("false");
        "x-ms-cosmos-preserve-full-content" | 0x69, Flag, "keeping sent system properties",
            unless Some("false");
        "x-ms-cosmos-insert-systempartitionkey", Flag, "adding a system partition key",
            unless Some("false");
        "x-ms-source-database-id", Text, "restores", unless None;
        "x-ms-source-collection-id", Text, "restores", unless None;
        "x-ms-restore-point-in-time", Text, "restores", unless None;
    }
}
