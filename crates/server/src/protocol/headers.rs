use std::time::{SystemTime, UNIX_EPOCH};

use chrono::DateTime;
use cosmolite_engine::{Error, Result};
use http::HeaderMap;
use httpdate::HttpDate;

macro_rules! request_headers {
    ($($field:ident: $name:literal,)*) => {
        /// The headers that the server reads, found in one pass. An empty one counts as absent,
        /// and unknown ones are ignored, since every SDK sends some.
        #[derive(Default)]
        pub(crate) struct RequestHeaders<'a> {
            $(pub(crate) $field: Option<&'a str>,)*
            /// Whether any `Sec-Fetch-*` header is present.
            pub(crate) has_fetch_metadata: bool,
        }

        impl<'a> RequestHeaders<'a> {
            pub(crate) fn read(map: &'a HeaderMap) -> Self {
                Self::of_pairs(map.iter().map(|(name, value)| (name.as_str(), value.as_bytes())))
            }

            /// The names are in lower case.
            pub(crate) fn of_pairs(pairs: impl Iterator<Item = (&'a str, &'a [u8])>) -> Self {
                let mut headers = Self::default();
                for (name, value) in pairs {
                    let field = match name {
                        $($name => &mut headers.$field,)*
                        other => {
                            headers.has_fetch_metadata |= other.starts_with("sec-fetch-");
                            continue;
                        }
                    };
                    // What is not UTF-8 must not pass for absent. This stand-in parses as nothing.
                    let text = str::from_utf8(value).unwrap_or("\u{fffd}");
                    *field = Some(text).filter(|text| !text.is_empty());
                }
                headers
            }
        }
    };
}

request_headers! {
    host: "host",
    origin: "origin",
    cors_request_headers: "access-control-request-headers",
    authorization: "authorization",
    date: "date",
    ms_date: "x-ms-date",
    version: "x-ms-version",
    activity_id: "x-ms-activity-id",
    content_type: "content-type",
    consistency: "x-ms-consistency-level",
    session_token: "x-ms-session-token",
    intended_container: "x-ms-cosmos-intended-collection-rid",

    client_encrypted: "x-ms-cosmos-is-client-encrypted",
    if_match: "if-match",
    if_none_match: "if-none-match",
    if_modified_since: "if-modified-since",
    prefer: "prefer",
    is_upsert: "x-ms-documentdb-is-upsert",
    pre_triggers: "x-ms-documentdb-pre-trigger-include",
    post_triggers: "x-ms-documentdb-post-trigger-include",
    script_logging: "x-ms-documentdb-script-enable-logging",

    partition_key: "x-ms-documentdb-partitionkey",
    range_id: "x-ms-documentdb-partitionkeyrangeid",
    start_epk: "x-ms-start-epk",
    end_epk: "x-ms-end-epk",
    read_key_type: "x-ms-read-key-type",
    page_size: "x-ms-max-item-count",
    continuation: "x-ms-continuation",
    change_feed: "a-im",
    change_feed_format: "x-ms-cosmos-changefeed-wire-format-version",

    is_batch: "x-ms-cosmos-is-batch-request",
    batch_atomic: "x-ms-cosmos-batch-atomic",
    batch_continue_on_error: "x-ms-cosmos-batch-continue-on-error",

    is_query: "x-ms-documentdb-isquery",
    is_query_plan: "x-ms-cosmos-is-query-plan-request",
    query_features: "x-ms-cosmos-supported-query-features",
    cross_partition: "x-ms-documentdb-query-enablecrosspartition",
    parallelize: "x-ms-documentdb-query-parallelizecrosspartitionquery",
    continuation_expected: "x-ms-documentdb-query-iscontinuationexpected",
    optimistic_direct_execution: "x-ms-cosmos-query-optimisticdirectexecute",
    query_metrics: "x-ms-documentdb-populatequerymetrics",
    index_metrics: "x-ms-cosmos-populateindexmetrics",
    index_metrics_v2: "x-ms-cosmos-populateindexmetrics-v2",

    offer_throughput: "x-ms-offer-throughput",
    offer_autoscale: "x-ms-cosmos-offer-autopilot-settings",
    migrate_to_autoscale: "x-ms-cosmos-migrate-offer-to-autopilot",
    migrate_to_manual: "x-ms-cosmos-migrate-offer-to-manual-throughput",
    quota_info: "x-ms-documentdb-populatequotainfo",
    partition_statistics: "x-ms-documentdb-populatepartitionstatistics",
    token_lifetime: "x-ms-documentdb-expiry-seconds",
}

impl RequestHeaders<'_> {
    pub(crate) fn is_from_browser(&self) -> bool {
        self.origin.is_some() || self.has_fetch_metadata
    }

    /// Whether `Content-Type` is `expected`, parameters aside.
    pub(crate) fn has_media_type(&self, expected: &str) -> bool {
        let media_type = self.content_type.and_then(|value| value.split(';').next());
        media_type.is_some_and(|media_type| media_type.trim().eq_ignore_ascii_case(expected))
    }

    pub(crate) fn prefers_minimal(&self) -> bool {
        let is_minimal =
            |preference: &str| preference.trim().eq_ignore_ascii_case("return=minimal");
        self.prefer.is_some_and(|list| list.split(',').any(is_minimal))
    }
}

/// SDKs send both `True` and `true`.
pub(crate) fn is_true(header: Option<&str>) -> bool {
    header.is_some_and(|value| value.eq_ignore_ascii_case("true"))
}

/// Reads a header that may be absent, and refuses one that `parse` cannot read.
pub(crate) fn parse_optional<T>(
    name: &str,
    header: Option<&str>,
    parse: impl FnOnce(&str) -> Option<T>,
) -> Result<Option<T>> {
    let refuse = |value| {
        Error::bad_request(format!("Value '{value}' specified for the header '{name}' is invalid."))
    };
    header.map(|value| parse(value).ok_or_else(|| refuse(value).bare())).transpose()
}

/// An RFC 1123 date, as Unix seconds.
pub(crate) fn parse_http_date(text: &str) -> Option<i64> {
    // SDKs send the fixed-width form, which has a parser several times faster.
    let fixed = (text.len() == "Thu, 01 Jan 2026 00:00:00 GMT".len())
        .then(|| text.parse::<HttpDate>().ok());
    match fixed.flatten() {
        Some(date) => {
            SystemTime::from(date).duration_since(UNIX_EPOCH).ok()?.as_secs().try_into().ok()
        }
        None => DateTime::parse_from_rfc2822(text).ok().map(|date| date.timestamp()),
    }
}
