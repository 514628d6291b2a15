//! Calls on a container's items.

use cosmolite_engine::{
    Batch, BatchMode, ChangeFeedMode, ChangeFeedRequest, DataCall, Error, IndexMetricsFormat,
    ItemAction, ItemOperation, Name, QueryRequest, Result, Scope, Triggers,
};
use cosmolite_model::{Epk, EpkRange, PartitionKey};
use http::Method;

use super::owned;
use crate::protocol::headers::{is_true, parse_optional};
use crate::protocol::path::check_gateway_can_address;
use crate::protocol::{Call, RequestHeaders, batch, parse_http_date};

pub(super) fn on_item(call: &Call<'_>, name: Name) -> Result<DataCall> {
    if !call.direct {
        check_gateway_can_address(&name)?;
    }
    let action = match *call.method {
        Method::GET => ItemAction::Read { name },
        Method::PUT => ItemAction::Replace { name, body: call.json_body()? },
        Method::PATCH => ItemAction::Patch { name, body: call.json_body()? },
        Method::DELETE => ItemAction::Delete { name },
        _ => return Err(Error::method_not_allowed()),
    };
    item(call, action)
}

/// A plan request has the marks of a query too, so the order of the arms matters.
pub(super) fn on_feed(call: &Call<'_>) -> Result<DataCall> {
    let headers = call.headers;
    match *call.method {
        Method::GET => feed(call),
        Method::POST if is_true(headers.is_query_plan) => Ok(DataCall::QueryPlan {
            body: call.query_body()?,
            supported_features: owned(headers.query_features),
        }),
        Method::POST if is_true(headers.is_batch) => batch(call).map(DataCall::Batch),
        Method::POST if call.is_query() => query(call).map(DataCall::Query),
        Method::POST if is_true(headers.is_upsert) => {
            item(call, ItemAction::Upsert { body: call.json_body()? })
        }
        Method::POST => item(call, ItemAction::Create { body: call.json_body()? }),
        _ => Err(Error::method_not_allowed()),
    }
}

pub(super) fn delete_by_key(call: &Call<'_>) -> Result<DataCall> {
    Ok(DataCall::DeleteByKey { key: key(call.headers)? })
}

pub(super) fn execute(call: &Call<'_>, procedure: Name) -> Result<DataCall> {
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
    let (headers, scope, paging) = (call.headers, scope(call.headers)?, call.paging()?);
    let mode = |name: &str| match &*name.to_ascii_lowercase() {
        "incremental feed" if headers.change_feed_format.is_some() => {
            Some(ChangeFeedMode::LatestVersionWithMetadata)
        }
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

fn query(call: &Call<'_>) -> Result<QueryRequest> {
    let headers = call.headers;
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

fn scope(headers: &RequestHeaders<'_>) -> Result<Scope> {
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
