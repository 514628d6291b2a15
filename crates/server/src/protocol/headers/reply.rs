//! Every header that the server puts in a reply, with the token that carries it in Direct mode.

use http::HeaderName;

pub(crate) struct ReplyHeader {
    pub(crate) name: HeaderName,
    /// `None` for a header that only the gateway sends.
    pub(crate) token: Option<u16>,
}

macro_rules! reply_headers {
    ($($constant:ident: $name:literal, $token:expr;)*) => {
        $(pub(crate) const $constant: ReplyHeader =
            ReplyHeader { name: HeaderName::from_static($name), token: $token };)*

        /// This lists the names and not the constants, so that one which no front end sends is
        /// reported as dead code.
        #[cfg(test)]
        pub(super) const SENT: &[&str] = &[$($name),*];
    };
}

reply_headers! {
    ACTIVITY_ID: "x-ms-activity-id", None;
    CONTENT_TYPE: "content-type", None;
    CONTENT_LOCATION: "content-location", None;
    REQUEST_CHARGE: "x-ms-request-charge", Some(0x15);
    REQUEST_DURATION_MS: "x-ms-request-duration-ms", Some(0x51);
    SUBSTATUS: "x-ms-substatus", Some(0x1C);
    RETRY_AFTER_MS: "x-ms-retry-after-ms", Some(0x0C);
    OWNER_RID: "x-ms-content-path", Some(0x18);
    OWNER_PATH: "x-ms-alt-content-path", Some(0x17);

    RANGE_ID: "x-ms-documentdb-partitionkeyrangeid", Some(0x21);
    SESSION_TOKEN: "x-ms-session-token", Some(0x3E);
    LSN: "lsn", Some(0x13);
    LOCAL_LSN: "x-ms-cosmos-llsn", Some(0x3A);
    QUORUM_LSN: "x-ms-quorum-acked-lsn", Some(0x1A);
    QUORUM_LOCAL_LSN: "x-ms-cosmos-quorum-acked-llsn", Some(0x3B);
    GLOBAL_COMMITTED_LSN: "x-ms-global-committed-lsn", Some(0x29);
    REPLICA_SET_SIZE: "x-ms-current-replica-set-size", Some(0x1F);
    WRITE_QUORUM: "x-ms-current-write-quorum", Some(0x1E);
    READ_REGIONS: "x-ms-number-of-read-regions", Some(0x30);
    TRANSPORT_REQUEST_ID: "x-ms-transport-request-id", Some(0x35);

    ETAG: "etag", Some(0x04);
    ITEM_LSN: "x-ms-item-lsn", Some(0x32);
    ITEM_COUNT: "x-ms-item-count", Some(0x14);
    CONTINUATION: "x-ms-continuation", Some(0x03);
    QUERY_METRICS: "x-ms-documentdb-query-metrics", Some(0x28);
    INDEX_METRICS: "x-ms-cosmos-index-utilization", Some(0x44);
    QUERY_ADVICE: "x-ms-cosmos-query-advice", Some(0x75);
    REQUIRES_DISTRIBUTION: "x-ms-cosmos-query-requiresdistribution", Some(0x66);
    SCRIPT_LOG: "x-ms-documentdb-script-log-results", Some(0x25);

    QUOTA: "x-ms-resource-quota", Some(0x0E);
    USAGE: "x-ms-resource-usage", Some(0x0F);
    MIN_THROUGHPUT: "x-ms-cosmos-min-throughput", None;
    OFFER_REPLACE_PENDING: "x-ms-offer-replace-pending", None;
    SHARES_THROUGHPUT: "x-ms-share-throughput", Some(0x36);
    INDEX_PROGRESS: "x-ms-documentdb-collection-index-transformation-progress", Some(0x1D);
    MEDIA_QUOTA_MB: "x-ms-max-media-storage-usage-mb", None;
    MEDIA_USAGE_MB: "x-ms-media-storage-usage-mb", None;
}

/// SDKs read these too, and do without them.
#[cfg(test)]
pub(super) const OMITTED: &[&str] = &[
    // These describe the service's own machines and versions.
    "x-docdb-owner-id",
    "x-ms-cosmos-internal-partition-id",
    "x-ms-cosmos-physical-partition-id",
    "x-ms-cosmos-max-content-length",
    "x-ms-cosmos-query-execution-info",
    "x-ms-databaseaccount-name",
    "x-ms-environment-name",
    "x-ms-gatewayversion",
    "x-ms-last-state-change-utc",
    "x-ms-new-resource-id",
    "x-ms-schemaversion",
    "x-ms-serviceversion",
    "x-ms-xp-role",
    // These matter only with several replicas or regions. SDKs take `lsn` in place of `x-ms-lsn`.
    "x-ms-cosmos-conflict-resolved-timestamp",
    "x-ms-cosmos-global-nregion-committed-glsn",
    "x-ms-cosmos-item-llsn",
    "x-ms-lsn",
    "x-ms-request-validation-failure",
    "x-ms-write-request-trigger-refresh",
    // These report background work that no SDK's public interface asks about.
    "x-ms-cosmos-is-partition-key-delete-pending",
    "x-ms-documentdb-collection-lazy-indexing-progress",
    "x-ms-restore-state",
    // These belong to features that Cosmolite lacks.
    "x-ms-databaseaccount-consumed-mb",
    "x-ms-databaseaccount-provisioned-mb",
    "x-ms-databaseaccount-reserved-mb",
    "x-ms-documentdb-is-ru-per-minute-used",
];
