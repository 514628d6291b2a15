//! From a response to a reply frame. A header that has no token cannot reach a Direct client.

use bytes::Bytes;
use cosmolite_engine::{Error, Result};
use http::Response;
use percent_encoding::percent_decode;

use super::headers::SESSION_TOKEN;
use crate::codec::rntbd::decoder::TRANSPORT_REQUEST_ID;
use crate::codec::rntbd::{Head, Kind, Token};
use crate::protocol::Replica;

const PAYLOAD_PRESENT: u16 = 0x00;
const ECHOED_REQUEST_ID: u16 = 0x35;
const RANGE_ID: u16 = 0x21;
const REACHED_SESSION_TOKEN: u16 = 0x3E;
/// The global, the local, the two that a quorum has acknowledged, and the one committed in every
/// region. With one replica they are all the same.
const LSNS: [u16; 5] = [0x13, 0x3A, 0x1A, 0x3B, 0x29];
/// The size of the replica set, the write quorum, and the number of regions that only read.
const TOPOLOGY: [(u16, u32); 3] = [(0x1F, 1), (0x1E, 1), (0x30, 0)];
/// In a request: the LSNs that a barrier waits for.
const TARGET_LSNS: [u16; 2] = [0x4B, 0x4C];

/// Fails if a header is too long for its token.
pub(super) fn encode(
    request: &Head,
    replica: Replica,
    response: &Response<Bytes>,
) -> Result<Vec<u8>> {
    let mut tokens = Vec::with_capacity(28);
    tokens.push(Token::byte(PAYLOAD_PRESENT, (!response.body().is_empty()).into()));
    let request_id = request.integer(TRANSPORT_REQUEST_ID).unwrap_or_default();
    tokens.push(Token::ulong(ECHOED_REQUEST_ID, request_id as u32));
    tokens.extend(TOPOLOGY.map(|(id, value)| Token::ulong(id, value)));
    position(&mut tokens, request, replica, response);
    for (name, value) in response.headers() {
        let Some((id, convert)) = token(name.as_str()) else { continue };
        tokens.push(convert(id, value.as_bytes()).ok_or_else(|| {
            Error::bad_request(format!("The reply's '{name}' is too long for Direct mode.")).bare()
        })?);
    }
    let code = response.status().as_u16().into();
    Ok(Head { code, activity_id: request.activity_id, tokens }.to_frame(response.body()))
}

/// Clients judge every reply, errors too, by how far its replica has got, and ask again if it seems
/// to lag. A response that reached no range has no position. It then gets the one that the client
/// asked for, which the only replica cannot be behind.
fn position(tokens: &mut Vec<Token>, request: &Head, replica: Replica, response: &Response<Bytes>) {
    let header = |name| response.headers().get(name).and_then(|value| value.to_str().ok());
    let target = || TARGET_LSNS.iter().filter_map(|&id| request.integer(id)).max();
    // To .NET, an LSN of 0 marks a replica that is not ready.
    let lsn = header("lsn").and_then(|lsn| lsn.parse().ok()).or_else(target).unwrap_or(0).max(1);
    tokens.extend(LSNS.map(|id| Token::long_long(id, lsn)));

    let range_id = header("x-ms-documentdb-partitionkeyrangeid");
    let range_id = range_id.map_or_else(|| replica.range_id(), str::to_owned);
    tokens.extend(text(RANGE_ID, range_id.as_bytes()));

    let session = header("x-ms-session-token").or(request.text(SESSION_TOKEN));
    // Java puts the range's id in front, whether or not it is there.
    let session = session.and_then(|token| token.rsplit(':').next()).filter(|it| !it.is_empty());
    tokens.extend(text(REACHED_SESSION_TOKEN, session.unwrap_or("-1#0").as_bytes()));
}

type Convert = fn(u16, &[u8]) -> Option<Token>;

fn token(header: &str) -> Option<(u16, Convert)> {
    Some(match header {
        "x-ms-continuation" => (0x03, text),
        "etag" => (0x04, text),
        "x-ms-retry-after-ms" => (0x0C, count),
        "x-ms-resource-quota" => (0x0E, text),
        "x-ms-resource-usage" => (0x0F, text),
        "x-ms-item-count" => (0x14, count),
        "x-ms-request-charge" => (0x15, double),
        "x-ms-alt-content-path" => (0x17, unescaped),
        "x-ms-content-path" => (0x18, text),
        "x-ms-substatus" => (0x1C, count),
        "x-ms-documentdb-script-log-results" => (0x25, log),
        "x-ms-documentdb-query-metrics" => (0x28, text),
        "x-ms-item-lsn" => (0x32, lsn),
        "x-ms-cosmos-index-utilization" => (0x44, text),
        "x-ms-cosmos-query-requiresdistribution" => (0x66, flag),
        _ => return None,
    })
}

fn text(id: u16, value: &[u8]) -> Option<Token> {
    Token::new(id, Kind::String, value)
}

fn unescaped(id: u16, value: &[u8]) -> Option<Token> {
    text(id, &percent_decode(value).collect::<Vec<_>>())
}

/// The script has committed, so a long log is cut, between two escapes, and fails nothing.
fn log(id: u16, value: &[u8]) -> Option<Token> {
    let Some(kept) = value.get(..usize::from(u16::MAX)) else { return text(id, value) };
    let cut_escape = kept.iter().rev().take(2).position(|&byte| byte == b'%');
    text(id, &kept[..kept.len() - cut_escape.map_or(0, |back| back + 1)])
}

fn flag(id: u16, value: &[u8]) -> Option<Token> {
    Some(Token::byte(id, (value == b"true").into()))
}

fn count(id: u16, value: &[u8]) -> Option<Token> {
    Some(Token::ulong(id, u32::try_from(number::<u64>(value)?).unwrap_or(u32::MAX)))
}

fn lsn(id: u16, value: &[u8]) -> Option<Token> {
    Some(Token::long_long(id, number(value)?))
}

fn double(id: u16, value: &[u8]) -> Option<Token> {
    Token::new(id, Kind::Double, &number::<f64>(value)?.to_le_bytes())
}

fn number<T: std::str::FromStr>(value: &[u8]) -> Option<T> {
    str::from_utf8(value).ok()?.parse().ok()
}
