//! What is said on a connection: one context frame and its reply, and then requests.

use std::pin::pin;
use std::sync::Arc;

use bytes::Bytes;
use cosmolite_engine::{RegionId, Result, Status};
use cosmolite_model::Guid;

use super::Frame;
use super::encode::encode;
use super::headers::TokenValues;
use super::operation::{self, DirectOperation};
use crate::codec::rntbd::token_ids::REPLICA_PATH;
use crate::codec::rntbd::{Head, Kind, Token};
use crate::protocol::{ActivityId, Answer, BodyError, Call, Channel, DropConnection, Replica};
use crate::runtime::{Client, Pipeline, Trace, contain_panic};

/// The context frame and its reply both have this token.
const CLIENT_VERSION: u16 = 1;

/// Whether a connection starts with a context frame: a short length, and a code of zero. The first
/// two bytes may be any, letters too.
pub(crate) fn is_opening(bytes: &[u8]) -> bool {
    matches!(bytes, [_, _, 0, 0, 0, 0, 0, 0])
}

/// What the requests of one connection share.
pub(crate) struct Session {
    pipeline: Arc<Pipeline>,
    client: Client,
    /// The region whose port the connection has come to.
    region: Option<RegionId>,
    /// The client names its version when it connects, and need not repeat it.
    api_version: Option<String>,
}

impl Session {
    /// Reads the context frame, and makes its reply.
    pub(crate) fn open(
        pipeline: Arc<Pipeline>,
        client: Client,
        region: Option<RegionId>,
        head: &Head,
    ) -> (Self, Frame) {
        let api_version = head.text(CLIENT_VERSION);
        let text = |id, text: &str| Token::new(id, Kind::SmallString, text.as_bytes());
        let tokens = [
            // This is the version of the protocol.
            Some(Token::ulong(0, 1)),
            text(CLIENT_VERSION, api_version.unwrap_or_default()),
            text(2, "Cosmolite"),
            text(3, env!("CARGO_PKG_VERSION")),
            // These are the service's timeouts in seconds, for an idle connection and for one that
            // has sent no request yet. We close neither.
            Some(Token::ulong(4, 120)),
            Some(Token::ulong(5, 25)),
        ];
        let (code, tokens) = (Status::Ok.code().into(), tokens.into_iter().flatten().collect());
        let reply = Head { code, activity_id: head.activity_id, tokens };
        let session =
            Self { pipeline, client, region, api_version: api_version.map(str::to_owned) };
        (session, Frame::new(&reply, Bytes::new()))
    }

    pub(crate) async fn answer(
        &self,
        head: &Head,
        body: Result<Bytes, BodyError>,
    ) -> Result<Frame, DropConnection> {
        let trace = Trace::start(ActivityId::Guid(Guid::from_le_bytes(head.activity_id)));
        let replica = head.text(REPLICA_PATH).and_then(Replica::parse).unwrap_or(Replica::Master);
        let answer = contain_panic(pin!(self.call(head, body, replica, &trace))).await;
        let answer = answer.unwrap_or_else(|error| Ok(error.into()))?;
        let frame = encode(answer, head, replica, trace.elapsed())
            .or_else(|error| encode(error.into(), head, replica, trace.elapsed()));
        Ok(frame.expect("a refusal has no long token"))
    }

    /// The outer error is for a request that cannot be made into a call.
    async fn call(
        &self,
        head: &Head,
        body: Result<Bytes, BodyError>,
        replica: Replica,
        trace: &Trace<'_>,
    ) -> Result<Result<Answer, DropConnection>> {
        let (body, operation) = (body?, DirectOperation::of(head)?);
        let (values, range_id) = (TokenValues::read(head)?, replica.range_id());
        let mut headers = values.as_headers(operation);
        headers.version = headers.version.or(self.api_version.as_deref());
        // A replica holds one range, and a read that names no part of the container is about that.
        if operation.reads_many() && replica != Replica::Master && headers.partition_key.is_none() {
            headers.range_id.get_or_insert(&range_id);
        }

        let (method, path) = (&operation.method(), operation::path(head, operation)?);
        // A frame has no `Host`, so where regions share a port only the path tells them apart.
        let region = self.region.or_else(|| Replica::region(head.text(REPLICA_PATH)?));
        let call = Call {
            channel: Channel::Replica(replica),
            region,
            method,
            path,
            headers: &headers,
            body,
        };
        Ok(self.pipeline.answer(&call, &self.client, trace).await.inspect(|answer| {
            let request = format_args!("{method} {}", call.path);
            trace.finish(request, answer.status_code(), answer.receipt.charge);
        }))
    }
}
