//! The body of a reply that is no refusal, and the facts that go beside it.

use std::fmt;

use crate::codec::binary_json;
use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use bytes::Bytes;
use cosmolite_engine::{Error, Outcome, Page, QueryDiagnostics, ResourceReply, Result, Status};
use cosmolite_model::json::JsonView;
use cosmolite_model::{ChildKind, Document, Etag, RidKind};
use http::Method;

use super::escape_component;
use crate::protocol::headers::is_true;
use crate::protocol::{Call, batch};

/// The system properties that a client can ask to have left out of an item.
const LINK_PROPERTIES: [&str; 2] = ["_self", "_attachments"];

pub(crate) struct Content {
    pub(crate) status: Status,
    pub(crate) substatus: Option<u32>,
    pub(crate) body: Bytes,
    /// The body is HybridRow, and not JSON.
    pub(crate) is_in_rows: bool,
    /// No operation of the batch succeeded.
    pub(crate) is_failed_batch: bool,
    /// The body is one whole resource, as the call's path names it.
    pub(crate) is_resource_read: bool,
    /// The body describes the account.
    pub(crate) is_account: bool,
    pub(crate) etag: Option<EntityTag>,
    pub(crate) item_lsn: Option<u64>,
    pub(crate) min_throughput: Option<u32>,
    pub(crate) item_count: Option<usize>,
    pub(crate) continuation: Option<String>,
    pub(crate) query_metrics: Option<String>,
    /// The JSON is encoded as the client's version of these metrics expects.
    pub(crate) index_metrics: Option<String>,
    /// The JSON is percent-encoded.
    pub(crate) query_advice: Option<String>,
    pub(crate) requires_distribution: Option<bool>,
}

pub(crate) enum EntityTag {
    Resource(Etag),
    /// The engine has written this one, as it does the position of a feed.
    Text(String),
}

impl fmt::Display for EntityTag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Resource(etag) => etag.fmt(f),
            Self::Text(text) => f.write_str(text),
        }
    }
}

impl Content {
    pub(crate) fn new(status: Status, body: Bytes) -> Self {
        Self {
            status,
            substatus: None,
            body,
            is_in_rows: false,
            is_failed_batch: false,
            is_resource_read: false,
            is_account: false,
            etag: None,
            item_lsn: None,
            min_throughput: None,
            item_count: None,
            continuation: None,
            query_metrics: None,
            index_metrics: None,
            query_advice: None,
            requires_distribution: None,
        }
    }

    /// Renders an outcome as the call asked.
    pub(crate) fn of(call: &Call<'_>, outcome: Outcome) -> Result<Self> {
        let empty = Self::new(outcome.status(), Bytes::new());
        Ok(match outcome {
            Outcome::Resource(reply) => {
                let is_binary = reply.item_lsn.is_some() && call.headers.takes_only_binary();
                empty.with_resource(call, reply).in_binary_if(is_binary)
            }
            Outcome::Page(page) => {
                let is_query = page.diagnostics.shape.is_some();
                let is_binary = page.kind == RidKind::Child(ChildKind::Item)
                    && (is_query && call.headers.takes_only_binary()
                        || call.headers.names_binary());
                empty.with_page(call, page)?.in_binary_if(is_binary)
            }
            Outcome::Deleted | Outcome::Done => empty,
            Outcome::NotModified { etag, is_feed } => Self {
                etag: Some(EntityTag::Text(etag)),
                // The .NET SDK throws on a feed reply with no count.
                item_count: is_feed.then_some(0),
                ..empty
            },
            Outcome::Batch { status: _, substatus, results } => Self {
                substatus,
                body: batch::encode(call, &results).into(),
                is_in_rows: batch::is_in_rows(call),
                is_failed_batch: results.iter().all(|result| result.status.is_error()),
                ..empty
            },
            Outcome::Json(json) => Self { body: json.into(), ..empty },
        })
    }

    fn in_binary_if(self, is_binary: bool) -> Self {
        let json = (is_binary && !self.body.is_empty()).then(|| str::from_utf8(&self.body).ok());
        match json.flatten().map(JsonView::of_canonical) {
            Some(json) => Self { body: binary_json::from_text(json).into(), ..self },
            None => self,
        }
    }

    fn with_resource(self, call: &Call<'_>, reply: ResourceReply) -> Self {
        let ResourceReply { created: _, document, etag, item_lsn, min_throughput } = reply;
        let (is_item, is_resource_read) = (item_lsn.is_some(), call.method == Method::GET);
        let body = if is_item && !is_resource_read && call.headers.prefers_minimal() {
            Bytes::new()
        } else if is_item && is_true(call.headers.exclude_system_properties) {
            without_links(&document).into()
        } else {
            Bytes::from_owner(document)
        };
        let etag = Some(EntityTag::Resource(etag));
        Self { body, is_resource_read, etag, item_lsn, min_throughput, ..self }
    }

    fn with_page(self, call: &Call<'_>, page: Page) -> Result<Self> {
        let body = envelope(&page).into();
        let Page { kind: _, parent: _, rows: _, count, continuation, etag, diagnostics } = page;
        let QueryDiagnostics { metrics, index_metrics, requires_distribution, advice, .. } =
            diagnostics;
        if continuation.is_some() {
            check_continuation_limit(call)?;
        }
        let encode = |json: String| match is_true(call.headers.index_metrics_v2) {
            true => escape_component(&json).to_string(),
            false => STANDARD.encode(json),
        };
        Ok(Self {
            body,
            etag: etag.map(EntityTag::Text),
            item_count: Some(count),
            continuation,
            query_metrics: metrics,
            index_metrics: index_metrics.map(encode),
            query_advice: advice.map(|json| escape_component(&json).to_string()),
            requires_distribution,
            ..self
        })
    }
}

fn envelope(page: &Page) -> String {
    let parent = page.parent.map(|rid| rid.to_string()).unwrap_or_default();
    let count = &mut itoa::Buffer::new();
    let (name, rows, count) = (page.array_name(), &page.rows, count.format(page.count));
    [r#"{"_rid":""#, &parent, r#"",""#, name, r#"":["#, rows, r#"],"_count":"#, count, "}"].concat()
}

/// The limit makes the service leave out the optional part of a token, and ours have none. Only a
/// limit of zero is refused, since the JavaScript SDK always sends a limit of 1 KB.
fn check_continuation_limit(call: &Call<'_>) -> Result<()> {
    if call.headers.continuation_limit_kb.is_none_or(|limit| limit.parse() != Ok(0)) {
        return Ok(());
    }
    Err(Error::bad_request(
        "The continuation token limit specified is not large enough to serialize the required \
         attributes into the continuation token. Please provide a higher limit.",
    ))
}

fn without_links(item: &Document) -> String {
    let kept = item.view().members().filter(|it| !LINK_PROPERTIES.contains(&it.escaped_name()));
    let members: Vec<_> =
        kept.map(|it| format!("\"{}\":{}", it.escaped_name(), it.value.text())).collect();
    format!("{{{}}}", members.join(","))
}
