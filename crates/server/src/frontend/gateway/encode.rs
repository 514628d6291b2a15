//! From the engine's reply to a status, headers and a body.

use std::fmt::{self, Display};

use base64::display::Base64Display;
use base64::engine::general_purpose::STANDARD;
use bytes::Bytes;
use cosmolite_engine::{Outcome, Page, QueryDiagnostics, Receipt, Reply, ResourceReply, Usage};
use cosmolite_model::limits::{STORED_PROCEDURES_MAX, UDFS_MAX};
use http::header::{CONTENT_LOCATION, ETAG, HeaderName, HeaderValue};
use http::{Method, Response};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::ResponseBuilder;
use super::response::REQUEST_CHARGE;
use crate::protocol::headers::is_true;
use crate::protocol::{Call, batch};

/// Makes the name at compile time.
macro_rules! name {
    ($name:literal) => {
        const { HeaderName::from_static($name) }
    };
}

/// What JavaScript's `encodeURIComponent` escapes, and a little more.
const COMPONENT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
const PATH: &AsciiSet = &COMPONENT.remove(b'/');

const TRIGGERS_QUOTA: usize = 25;

pub(crate) fn encode(call: &Call<'_>, reply: Reply) -> Response<Bytes> {
    let mut response = ResponseBuilder::new();
    receipt(&mut response, &reply.receipt);
    let outcome = match reply.result {
        Ok(outcome) => outcome,
        Err(error) => return response.refuse(&error, call.activity_id),
    };
    let status = outcome.status();
    let body = match outcome {
        Outcome::Resource(reply) => resource(&mut response, call, reply),
        Outcome::Deleted | Outcome::Done => Bytes::new(),
        Outcome::NotModified { etag, is_feed } => {
            response.header(ETAG, etag);
            // The .NET SDK throws on a feed reply with no count.
            response.optional(name!("x-ms-item-count"), is_feed.then_some(0));
            Bytes::new()
        }
        Outcome::Page(reply) => page(&mut response, call, &reply),
        Outcome::Batch { substatus, results, .. } => {
            response.substatus(substatus);
            batch::encode(&mut response, call, &results).into()
        }
        Outcome::Json(json) => json.into(),
    };
    response.finish(status, body)
}

fn receipt(response: &mut ResponseBuilder, receipt: &Receipt) {
    response.header(REQUEST_CHARGE, receipt.charge);
    if let Some(owner) = &receipt.owner {
        response.header(name!("x-ms-content-path"), owner.rid);
        response.header(name!("x-ms-alt-content-path"), utf8_percent_encode(&owner.path, PATH));
    }
    if let Some(range) = receipt.range {
        response.header(name!("x-ms-session-token"), range);
        response.header(name!("x-ms-documentdb-partitionkeyrangeid"), range.id);
        response.header(name!("lsn"), range.lsn);
    }
    if let Some(used) = receipt.usage {
        usage(response, used);
    }
    let log = receipt.script_log.as_deref().map(component);
    response.optional(name!("x-ms-documentdb-script-log-results"), log);
}

fn usage(response: &mut ResponseBuilder, usage: Usage) {
    let (quota_name, usage_name) = (name!("x-ms-resource-quota"), name!("x-ms-resource-usage"));
    let Some(script_counts) = usage.scripts else {
        response.constant(quota_name, const { HeaderValue::from_static(Usage::ITEM_QUOTAS) });
        return response.header(usage_name, usage.item_figures());
    };
    let scripts = |[udfs, procedures, triggers]: [usize; 3]| {
        format!("functions={udfs};storedProcedures={procedures};triggers={triggers};")
    };
    let quotas = scripts([UDFS_MAX, STORED_PROCEDURES_MAX, TRIGGERS_QUOTA]);
    response.header(quota_name, quotas + Usage::ITEM_QUOTAS);
    response.header(usage_name, format_args!("{}{}", scripts(script_counts), usage.item_figures()));
    // A change of indexing policy takes effect at once.
    response.header(name!("x-ms-documentdb-collection-index-transformation-progress"), 100);
}

fn resource(response: &mut ResponseBuilder, call: &Call<'_>, reply: ResourceReply) -> Bytes {
    response.header(ETAG, reply.etag);
    response.optional(name!("x-ms-item-lsn"), reply.item_lsn);
    response.optional(name!("x-ms-cosmos-min-throughput"), reply.min_throughput);
    if call.method == Method::GET {
        response.header(CONTENT_LOCATION, location(call));
    } else if reply.item_lsn.is_some() && call.headers.prefers_minimal() {
        return Bytes::new();
    }
    Bytes::from_owner(reply.document)
}

fn location(call: &Call<'_>) -> impl Display {
    fmt::from_fn(|f| {
        call.base_url.fmt(f)?;
        call.path.segments().try_for_each(|segment| f.write_str("/").and(component(segment).fmt(f)))
    })
}

fn page(response: &mut ResponseBuilder, call: &Call<'_>, page: &Page) -> Bytes {
    response.header(name!("x-ms-item-count"), page.count);
    response.optional(name!("x-ms-continuation"), page.continuation.as_ref());
    response.optional(ETAG, page.etag.as_ref());
    diagnostics(response, call, &page.diagnostics);

    let parent = page.parent.map(|rid| rid.to_string()).unwrap_or_default();
    let count = &mut itoa::Buffer::new();
    let (name, rows, count) = (page.array_name(), &page.rows, count.format(page.count));
    [r#"{"_rid":""#, &parent, r#"",""#, name, r#"":["#, rows, r#"],"_count":"#, count, "}"]
        .concat()
        .into()
}

fn diagnostics(response: &mut ResponseBuilder, call: &Call<'_>, found: &QueryDiagnostics) {
    response.optional(name!("x-ms-documentdb-query-metrics"), found.metrics.as_ref());
    response.optional(name!("x-ms-cosmos-query-requiresdistribution"), found.requires_distribution);
    if let Some(json) = &found.index_metrics {
        let name = name!("x-ms-cosmos-index-utilization");
        if is_true(call.headers.index_metrics_v2) {
            response.header(name, component(json));
        } else {
            response.header(name, Base64Display::new(json.as_bytes(), &STANDARD));
        }
    }
}

fn component(text: &str) -> impl Display {
    utf8_percent_encode(text, COMPONENT)
}
