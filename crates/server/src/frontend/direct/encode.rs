//! Encodes an answer as a reply frame.

use std::fmt::Display;
use std::time::Duration;

use bytes::{Buf, Bytes};
use cosmolite_engine::{Error, Receipt, Result};
use cosmolite_model::SessionToken;

use crate::codec::rntbd::token_ids::TRANSPORT_REQUEST_ID;
use crate::codec::rntbd::{Head, Kind, Token};
use crate::protocol::headers::reply::{self as header, ReplyHeader};
use crate::protocol::quota::QuotaReport;
use crate::protocol::{Answer, Content, Replica, escape_component};

/// A reply has its own id for this token.
const PAYLOAD_PRESENT: u16 = 0x00;
/// This token of a request holds the client's session token.
const SENT_SESSION_TOKEN: u16 = 0x05;
const TEXT_BYTES_MAX: usize = u16::MAX as usize;

/// A whole reply. Its body is not copied, so that it stays counted until it has been sent.
pub(crate) struct Frame {
    head: Bytes,
    body: Bytes,
}

impl Frame {
    pub(super) fn new(head: &Head, body: Bytes) -> Self {
        Self { head: head.to_frame_start(body.len()).into(), body }
    }

    pub(crate) fn into_bytes(self) -> impl Buf {
        self.head.chain(self.body)
    }
}

/// Fails if a value is too long for its token.
pub(super) fn encode(
    answer: Answer,
    request: &Head,
    replica: Replica,
    took: Duration,
) -> Result<Frame> {
    let code = answer.status_code().into();
    let mut tokens = Tokens(Vec::with_capacity(28));
    let request_id = request.integer(TRANSPORT_REQUEST_ID).unwrap_or_default();
    tokens.count(header::TRANSPORT_REQUEST_ID, Some(request_id as u32));
    tokens.double(header::REQUEST_DURATION_MS, took.as_secs_f64() * 1000.0);
    tokens.count(header::SUBSTATUS, answer.substatus());
    let names_owner_rid = answer.names_owner_rid();
    tokens.position(&answer.receipt, request, replica)?;
    tokens.receipt(answer.receipt, names_owner_rid)?;
    let body = match answer.result {
        Ok(content) => tokens.content(content)?,
        Err(error) => {
            tokens.count(header::RETRY_AFTER_MS, error.retry_after_ms);
            error.replica_message().into()
        }
    };
    tokens.0.push(Token::byte(PAYLOAD_PRESENT, (!body.is_empty()).into()));
    Ok(Frame::new(&Head { code, activity_id: request.activity_id, tokens: tokens.0 }, body))
}

struct Tokens(Vec<Token>);

impl Tokens {
    fn receipt(&mut self, receipt: Receipt, names_owner_rid: bool) -> Result<()> {
        let Receipt {
            charge,
            owner,
            // These two make up the position, which every reply has in some form.
            range: _,
            regional: _,
            usage,
            script_log,
            // SDKs change databases, containers and offers through the gateway.
            catalog_lsn: _,
            offer_replace_pending: _,
            shares_throughput,
            index_progress,
            script_count,
            journal_position: _,
        } = receipt;
        self.double(header::REQUEST_CHARGE, charge.as_ru());
        if let Some(owner) = owner {
            self.text(header::OWNER_RID, names_owner_rid.then_some(owner.rid))?;
            self.text(header::OWNER_PATH, Some(&owner.path))?;
        }
        let report = QuotaReport::of(usage, script_count);
        self.text(header::QUOTA, report.map(QuotaReport::quotas))?;
        self.text(header::USAGE, report.map(QuotaReport::usage))?;
        self.flag(header::SHARES_THROUGHPUT, shares_throughput.then_some(true));
        self.count(header::INDEX_PROGRESS, index_progress);
        self.text(header::SCRIPT_LOG, script_log.as_deref().map(escape_and_cut))
    }

    /// Clients judge every reply, errors too, by how far its replica has got, and ask again if it
    /// seems to lag. A reply that reached no range has no position. It then repeats the client's
    /// session token, which the only replica cannot be behind.
    fn position(&mut self, receipt: &Receipt, request: &Head, replica: Replica) -> Result<()> {
        let range = receipt.range;
        // To .NET, an LSN of 0 marks a replica that is not ready.
        let lsn = range.map_or(0, |range| range.lsn).max(1);
        let (local_lsn, committed_lsn, read_regions) = match &receipt.regional {
            Some(it) => (it.local_lsn.max(1), it.global_committed_lsn.max(1), it.read_regions),
            None => (lsn, lsn, 0),
        };
        // A region's one replica is its own quorum.
        self.lsn(header::LSN, Some(lsn));
        self.lsn(header::LOCAL_LSN, Some(local_lsn));
        self.lsn(header::QUORUM_LSN, Some(lsn));
        self.lsn(header::QUORUM_LOCAL_LSN, Some(local_lsn));
        self.lsn(header::GLOBAL_COMMITTED_LSN, Some(committed_lsn));
        self.count(header::REPLICA_SET_SIZE, Some(1));
        self.count(header::WRITE_QUORUM, Some(1));
        self.count(header::READ_REGIONS, Some(read_regions));

        let range_id = range.map_or_else(|| replica.range_id(), |range| range.id.to_string());
        self.text(header::RANGE_ID, Some(range_id))?;
        let sent = || SessionToken::parse_list(request.text(SENT_SESSION_TOKEN)?)?.pop();
        let token = receipt.session_token().or_else(sent);
        let token = token.unwrap_or_else(|| SessionToken::new(None, 0));
        // Java puts the range's id in front, whether or not it is there. A token that the client
        // sent can be too long only if it is nonsense, so it is then left out.
        drop(self.text(header::SESSION_TOKEN, Some(SessionToken { range: None, ..token })));
        Ok(())
    }

    /// Returns the body.
    fn content(&mut self, content: Content) -> Result<Bytes> {
        let Content {
            status: _,
            substatus: _,
            body,
            // Direct mode has no tokens for what these four decide.
            is_in_rows: _,
            is_resource_read: _,
            is_account: _,
            min_throughput: _,
            is_failed_batch: _,
            etag,
            item_lsn,
            item_count,
            continuation,
            query_metrics,
            index_metrics,
            query_advice,
            requires_distribution,
        } = content;
        self.text(header::ETAG, etag)?;
        self.lsn(header::ITEM_LSN, item_lsn);
        self.count(header::ITEM_COUNT, item_count);
        self.text(header::CONTINUATION, continuation)?;
        self.text(header::QUERY_METRICS, query_metrics)?;
        self.text(header::INDEX_METRICS, index_metrics)?;
        self.text(header::QUERY_ADVICE, query_advice)?;
        self.flag(header::REQUIRES_DISTRIBUTION, requires_distribution);
        Ok(body)
    }

    fn text(&mut self, name: ReplyHeader, value: Option<impl Display>) -> Result<()> {
        let Some((id, value)) = name.token.zip(value) else { return Ok(()) };
        let too_long = || {
            let text = format!("The reply's '{}' is too long for Direct mode.", name.name);
            Error::plain_bad_request(text)
        };
        let token = Token::new(id, Kind::String, value.to_string().as_bytes());
        self.0.push(token.ok_or_else(too_long)?);
        Ok(())
    }

    fn count(&mut self, name: ReplyHeader, value: Option<impl TryInto<u32>>) {
        let value = value.map(|value| value.try_into().unwrap_or(u32::MAX));
        self.0.extend(name.token.zip(value).map(|(id, value)| Token::ulong(id, value)));
    }

    fn lsn(&mut self, name: ReplyHeader, value: Option<u64>) {
        let token = |(id, lsn): (u16, u64)| Token::long_long(id, lsn.cast_signed());
        self.0.extend(name.token.zip(value).map(token));
    }

    fn flag(&mut self, name: ReplyHeader, value: Option<bool>) {
        self.0.extend(name.token.zip(value).map(|(id, value)| Token::byte(id, value.into())));
    }

    fn double(&mut self, name: ReplyHeader, value: f64) {
        self.0.extend(name.token.and_then(|id| Token::new(id, Kind::Double, &value.to_le_bytes())));
    }
}

/// The script has committed, so a long log is cut, between two escapes, and fails nothing.
fn escape_and_cut(log: &str) -> String {
    let mut escaped = escape_component(log).to_string();
    if escaped.len() > TEXT_BYTES_MAX {
        escaped.truncate(TEXT_BYTES_MAX);
        let cut_escape = escaped.rfind('%').filter(|start| start + "%XX".len() > TEXT_BYTES_MAX);
        escaped.truncate(cut_escape.unwrap_or(TEXT_BYTES_MAX));
    }
    escaped
}
