//! Encodes an answer as a status, headers and a body.

use std::iter;

use bytes::Bytes;
use cosmolite_engine::{Error, Receipt, Status};
use cosmolite_model::SessionToken;
use http::Response;

use crate::protocol::headers::reply as header;
use crate::protocol::quota::QuotaReport;
use crate::protocol::response::ResponseBuilder;
use crate::protocol::{
    Answer, BaseUrl, Call, Content, ResourcePath, escape_component, escape_path,
};
use crate::runtime::Trace;

/// The catalog's session tokens have a range id that no container has. Some SDKs file the token of
/// a container's creation under that container, and its ranges must not be held to it.
const CATALOG_RANGE_ID: u32 = i32::MAX.cast_unsigned();

pub(super) fn answer(
    answer: Answer,
    call: &Call<'_>,
    base_url: BaseUrl<'_>,
    trace: &Trace<'_>,
) -> Response<Bytes> {
    let mut response = ResponseBuilder::new();
    response.foreign_status = answer.foreign_status;
    let micros = trace.elapsed().as_micros() as u64;
    let (mut whole, mut fraction) = (itoa::Buffer::new(), itoa::Buffer::new());
    // The added thousand keeps the zeros that the fraction starts with.
    let millis = [whole.format(micros / 1000), ".", &fraction.format(1000 + micros % 1000)[1..]];
    response.joined(header::REQUEST_DURATION_MS, millis.into_iter());
    let names_owner_rid = answer.names_owner_rid();
    receipt(&mut response, answer.receipt, names_owner_rid);
    match answer.result {
        Ok(served) => content(response, served, location(base_url, &call.path)),
        Err(error) => refusal(response, &error, Some(&call.path), trace),
    }
}

/// The gateway follows the message with diagnostics. Clients read the resource type there, to tell
/// a missing item from a missing container.
pub(super) fn refusal(
    response: ResponseBuilder,
    error: &Error,
    path: Option<&ResourcePath<'_>>,
    trace: &Trace<'_>,
) -> Response<Bytes> {
    let mut message = format!("{}\r\nActivityId: {}", error.gateway_message(), trace.activity_id);
    let is_missing = error.status == Status::NotFound && error.substatus.is_none();
    if let Some(name) = path.filter(|_| is_missing).and_then(resource_type_name) {
        message.extend([", ResourceType: ", name]);
    }
    response.refuse(error, &message)
}

fn resource_type_name(path: &ResourcePath<'_>) -> Option<&'static str> {
    Some(match path.resource_type() {
        _ if path.is_feed() => return None,
        "dbs" => "Database",
        "colls" => "Collection",
        "docs" => "Document",
        _ => return None,
    })
}

fn receipt(response: &mut ResponseBuilder, receipt: Receipt, names_owner_rid: bool) {
    let session_token = receipt.session_token();
    let Receipt {
        charge,
        owner,
        range,
        usage,
        script_log,
        catalog_lsn,
        shares_throughput,
        index_progress,
        script_count,
        offer_replace_pending,
        journal_position: _,
        // The session token is all that a client of one region needs of this.
        regional: _,
    } = receipt;
    response.header(header::REQUEST_CHARGE, charge);
    if let Some(owner) = owner {
        response.optional(header::OWNER_RID, names_owner_rid.then_some(owner.rid));
        response.joined(header::OWNER_PATH, escape_path(&owner.path));
    }
    if let Some(range) = range {
        response.optional(header::SESSION_TOKEN, session_token);
        response.number(header::RANGE_ID, Some(range.id));
        response.number(header::LSN, Some(range.lsn));
    } else if let Some(lsn) = catalog_lsn {
        response.header(header::SESSION_TOKEN, SessionToken::new(Some(CATALOG_RANGE_ID), lsn));
        response.header(header::LSN, lsn);
    }
    if let Some(report) = QuotaReport::of(usage, script_count) {
        response.header(header::QUOTA, report.quotas());
        response.header(header::USAGE, report.usage());
    }
    response.optional(header::SHARES_THROUGHPUT, shares_throughput.then_some(true));
    response.optional(header::OFFER_REPLACE_PENDING, offer_replace_pending.then_some(true));
    response.optional(header::INDEX_PROGRESS, index_progress);
    response.optional(header::SCRIPT_LOG, script_log.as_deref().map(escape_component));
}

fn content<'a>(
    mut response: ResponseBuilder,
    content: Content,
    location: impl Iterator<Item = &'a str>,
) -> Response<Bytes> {
    let Content {
        status,
        substatus,
        body,
        is_in_rows,
        is_failed_batch: _,
        is_resource_read,
        is_account,
        etag,
        item_lsn,
        min_throughput,
        item_count,
        continuation,
        query_metrics,
        index_metrics,
        query_advice,
        requires_distribution,
    } = content;
    response.optional(header::SUBSTATUS, substatus);
    response.optional(header::CONTENT_TYPE, is_in_rows.then_some("application/octet-stream"));
    if is_resource_read {
        response.joined(header::CONTENT_LOCATION, location);
    }
    response.optional(header::ETAG, etag);
    response.number(header::ITEM_LSN, item_lsn);
    response.optional(header::MIN_THROUGHPUT, min_throughput);
    response.number(header::ITEM_COUNT, item_count);
    response.optional(header::CONTINUATION, continuation);
    response.optional(header::QUERY_METRICS, query_metrics);
    response.optional(header::INDEX_METRICS, index_metrics);
    response.optional(header::QUERY_ADVICE, query_advice);
    response.optional(header::REQUIRES_DISTRIBUTION, requires_distribution);
    if is_account {
        // Attachments are refused, so they have no room and use none. Java needs both numbers.
        response.header(header::MEDIA_QUOTA_MB, 0);
        response.header(header::MEDIA_USAGE_MB, 0);
    }
    response.finish(status, body)
}

fn location<'a>(base: BaseUrl<'a>, path: &'a ResourcePath<'_>) -> impl Iterator<Item = &'a str> {
    let path = path.segments().flat_map(|segment| iter::once("/").chain(escape_component(segment)));
    [base.scheme.as_str(), "://", base.authority].into_iter().chain(path)
}
