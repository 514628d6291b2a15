//! Decodes calls on a container's items.

use cosmolite_engine::{
    Batch, BatchMode, ChangeFeedMode, ChangeFeedRequest, DataCall, Error, IndexMetricsFormat,
    ItemAction, ItemOperation, Name, QueryRequest, Result, Scope, Triggers,
};
use cosmolite_model::{Epk, EpkRange, PartitionKey};

use super::owned;
use crate::protocol::headers::{is_true, parse_http_date, parse_optional};
use crate::protocol::path::check_gateway_can_address;
use crate::protocol::{Call, OperationKind, RequestHeaders, batch};

const SYSTEM_PROCEDURE_PREFIX: &str = "__.sys.";

/// With no `name`, the call is on the feed of items.
pub(super) fn on_items(
    call: &Call<'_>,
    kind: OperationKind,
    name: Option<Name>,
) -> Result<DataCall> {
    use OperationKind as Kind;
    if !call.is_direct() {
        name.iter().try_for_each(check_gateway_can_address)?;
        if matches!(kind, Kind::Read | Kind::ReadFeed | Kind::Query) {
            check_session_names_ranges(call.headers)?;
        }
    }
    let body = || call.json_body();
    match (kind, name) {
        (Kind::Create, _) => item(call, ItemAction::Create { body: body()? }),
        (Kind::Upsert, _) => item(call, ItemAction::Upsert { body: body()? }),
        (Kind::Read, Some(name)) => item(call, ItemAction::Read { name }),
        (Kind::Replace, Some(name)) => item(call, ItemAction::Replace { name, body: body()? }),
        (Kind::Patch, Some(name)) => item(call, ItemAction::Patch { name, body: body()? }),
        (Kind::Delete, Some(name)) => item(call, ItemAction::Delete { name }),
        (Kind::Batch, _) => batch(call).map(DataCall::Batch),
        (Kind::ReadFeed | Kind::ChangeFeed, _) => feed(call),
        (Kind::Query, _) => query(call).map(DataCall::Query),
        (Kind::QueryPlan, _) => Ok(DataCall::QueryPlan {
            body: call.query_body()?,
            supported_features: owned(call.headers.query_features),
        }),
        _ => Err(Error::method_not_allowed()),
    }
}

/// The gateway picks out the token of the range that it reads, so each token must name its range.
fn check_session_names_ranges(headers: &RequestHeaders<'_>) -> Result<()> {
    let list = headers.session_token.unwrap_or_default();
    if list.split(',').all(|token| token.contains(':') || token.trim().is_empty()) {
        return Ok(());
    }
    Err(Error::plain_bad_request(format!("The session token provided '{list}' is invalid.")))
}

pub(super) fn delete_by_key(call: &Call<'_>) -> Result<DataCall> {
    Ok(DataCall::DeleteByKey { key: key(call.headers)? })
}

pub(super) fn execute(call: &Call<'_>, procedure: Name) -> Result<DataCall> {
    if matches!(&procedure, Name::Id(id) if id.starts_with(SYSTEM_PROCEDURE_PREFIX)) {
        return Err(Error::unsupported(&format!(
            "system stored procedures, such as '{procedure}'"
        )));
    }
    let (key, log) = (key(call.headers)?, is_true(call.headers.script_logging));
    Ok(DataCall::Execute { procedure, key, arguments: call.json_body()?, log })
}

fn item(call: &Call<'_>, action: ItemAction) -> Result<DataCall> {
    let headers = call.headers;
    Ok(DataCall::Item {
        key: key(headers)?,
        operation: ItemOperation { action, conditions: call.conditions() },
        triggers: Triggers { pre: owned(headers.pre_triggers), post: owned(headers.post_triggers) },
    })
}

fn feed(call: &Call<'_>) -> Result<DataCall> {
    if call.is_direct() && !call.body.is_empty() {
        return Err(change_feed_query());
    }
    let (headers, scope, paging) = (call.headers, scope(call.headers)?, call.paging()?);
    let mode = |name: &str| match &*name.to_ascii_lowercase() {
        "incremental feed" => Some(ChangeFeedMode::LatestVersion),
        "full-fidelity feed" => Some(ChangeFeedMode::AllVersionsAndDeletes),
        _ => None,
    };
    let Some(mode) = parse_optional("A-IM", headers.change_feed, mode)? else {
        return Ok(DataCall::ReadFeed { scope, paging });
    };
    Ok(DataCall::ChangeFeed(ChangeFeedRequest {
        mode,
        scope,
        if_none_match: owned(headers.if_none_match),
        // The service ignores a date that it cannot read.
        modified_since: headers.if_modified_since.and_then(parse_http_date),
        paging,
    }))
}

/// The .NET SDK asks for this with a body on a feed read in Direct mode, and with `A-IM` on a query
/// at the gateway.
fn change_feed_query() -> Error {
    Error::unsupported("a change feed with a query")
}

fn query(call: &Call<'_>) -> Result<QueryRequest> {
    let headers = call.headers;
    if headers.change_feed.is_some() {
        return Err(change_feed_query());
    }
    let index_metrics_v1 = is_true(headers.index_metrics).then_some(IndexMetricsFormat::V1);
    let index_metrics_v2 = is_true(headers.index_metrics_v2).then_some(IndexMetricsFormat::V2);
    Ok(QueryRequest {
        body: call.query_body()?,
        scope: scope(headers)?,
        paging: call.paging()?,
        cross_partition: is_true(headers.cross_partition),
        parallelize: is_true(headers.parallelize),
        continuation_expected: headers.continuation_expected.map(|value| is_true(Some(value))),
        optimistic_direct_execution: is_true(headers.optimistic_direct_execution),
        metrics: is_true(headers.query_metrics),
        index_metrics: index_metrics_v2.or(index_metrics_v1),
        advice: is_true(headers.query_advice),
        merge_ranges: is_true(headers.merge_ranges),
    })
}

fn batch(call: &Call<'_>) -> Result<Batch> {
    let headers = call.headers;
    let mode = if headers.batch_atomic.is_none() || is_true(headers.batch_atomic) {
        BatchMode::Atomic
    } else {
        BatchMode::Bulk { continue_on_error: is_true(headers.batch_continue_on_error) }
    };
    let entries = batch::decode(call)?;
    Ok(Batch { mode, scope: scope(headers)?, entries })
}

fn key(headers: &RequestHeaders<'_>) -> Result<Option<PartitionKey>> {
    Ok(headers.partition_key.map(PartitionKey::parse).transpose()?)
}

pub(super) fn scope(headers: &RequestHeaders<'_>) -> Result<Scope> {
    Ok(Scope { key: key(headers)?, range_id: owned(headers.range_id), epk: epk_range(headers)? })
}

fn epk_range(headers: &RequestHeaders<'_>) -> Result<Option<EpkRange>> {
    let start = parse_optional("x-ms-start-epk", headers.start_epk, Epk::parse)?;
    let end = parse_optional("x-ms-end-epk", headers.end_epk, Epk::parse)?;
    if start.is_none() && end.is_none() {
        return Ok(None);
    }
    let is_range =
        |kind: &str| kind.eq_ignore_ascii_case("EffectivePartitionKeyRange").then_some(());
    parse_optional("x-ms-read-key-type", headers.read_key_type, is_range)?;
    Ok(Some(EpkRange { start: start.unwrap_or_else(Epk::min), end: end.unwrap_or_else(Epk::max) }))
}
