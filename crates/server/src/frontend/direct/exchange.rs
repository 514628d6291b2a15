//! What is said on a connection: one context frame and its reply, and then requests.

use std::sync::Arc;

use bytes::Bytes;
use cosmolite_engine::{Error, Result, Status};
use cosmolite_model::Guid;
use http::Response;

use super::operation::Operation;
use super::{headers, operation, reply};
use crate::codec::rntbd::{Head, Kind, Request, Token};
use crate::frontend::gateway::ResponseBuilder;
use crate::protocol::activity::ActivityId;
use crate::protocol::{Call, Replica, RequestHeaders};
use crate::router::Service;
use crate::runtime::faults::DropConnection;
use crate::transport::BodyError;

/// In the context frame and its reply.
const CLIENT_VERSION: u16 = 1;
const REPLICA_PATH: u16 = 0x13;

/// What the client said of itself when it connected.
#[derive(Clone)]
pub(crate) struct Context {
    api_version: Option<Arc<str>>,
}

/// Whether a connection starts with a context frame: a short length, and a code of zero. The first
/// two bytes may be any, letters too.
pub(crate) fn is_opening(bytes: &[u8]) -> bool {
    matches!(bytes, [_, _, 0, 0, 0, 0, 0, 0])
}

/// Reads the context frame, and makes its reply.
pub(crate) fn greet(head: &Head) -> (Context, Vec<u8>) {
    let api_version = head.text(CLIENT_VERSION);
    let text = |id, text: &str| Token::new(id, Kind::SmallString, text.as_bytes());
    let tokens = [
        // The version of the protocol.
        Some(Token::ulong(0, 1)),
        text(CLIENT_VERSION, api_version.unwrap_or_default()),
        text(2, "Cosmolite"),
        text(3, env!("CARGO_PKG_VERSION")),
        // The service's timeouts in seconds, for an idle connection and for one that has sent no
        // request yet. We close neither.
        Some(Token::ulong(4, 120)),
        Some(Token::ulong(5, 25)),
    ];
    let (code, tokens) = (Status::Ok.code().into(), tokens.into_iter().flatten().collect());
    let reply = Head { code, activity_id: head.activity_id, tokens };
    (Context { api_version: api_version.map(Arc::from) }, reply.to_frame(&[]))
}

/// The whole frame that answers `request`.
pub(crate) async fn answer(
    service: Arc<Service>,
    context: Context,
    request: Request,
) -> Result<Vec<u8>, DropConnection> {
    let head = &request.head;
    let activity_id = ActivityId::Guid(Guid::from_le_bytes(head.activity_id));
    let replica = head.text(REPLICA_PATH).and_then(Replica::parse).unwrap_or(Replica::Master);
    let refuse = |error: Error| {
        let mut response = ResponseBuilder::new().refuse(&error, activity_id);
        crate::frontend::gateway::stamp(&mut response, activity_id);
        response
    };
    let response =
        call(&service, &context, &request, replica, activity_id).await.unwrap_or_else(refuse);
    if let Some(&dropped) = response.extensions().get() {
        return Err(dropped);
    }
    let frame = reply::encode(head, replica, &response)
        .or_else(|error| reply::encode(head, replica, &refuse(error)));
    Ok(frame.expect("a refusal has no long header"))
}

async fn call(
    service: &Service,
    context: &Context,
    request: &Request,
    replica: Replica,
    activity_id: ActivityId<'_>,
) -> Result<Response<Bytes>> {
    let body = request.body.clone().ok_or(BodyError::TooLarge)?;
    let operation = Operation::of(&request.head)?;
    if operation == Operation::ReadFeed && !body.is_empty() {
        return Err(Error::unsupported("a change feed with a query"));
    }

    let (sent, range_id) = (headers::translate(&request.head, operation)?, replica.range_id());
    let mut headers = RequestHeaders::of_pairs(sent.iter().map(|(name, value)| (*name, &**value)));
    headers.version = headers.version.or(context.api_version.as_deref());
    // A replica holds one range, and a read that names no part of the container is about that.
    if operation.reads_many() && replica != Replica::Master && headers.partition_key.is_none() {
        headers.range_id.get_or_insert(&range_id);
    }

    let (method, base_url) = (&operation.method(), service.own_url());
    let path = operation::path(&request.head, operation)?;
    let call = Call { method, path, headers: &headers, body, base_url, activity_id, direct: true };
    Ok(service.answer_direct(&call).await)
}
