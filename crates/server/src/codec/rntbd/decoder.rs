//! Cuts the bytes of a connection into requests.

use bytes::{Buf, Bytes, BytesMut};
use cosmolite_model::limits::REQUEST_BYTES_MAX;

use super::frame::{FrameError, HEAD_BYTES_MAX, HEAD_BYTES_MIN, Head};
use super::token_ids::{PAYLOAD_PRESENT, TRANSPORT_REQUEST_ID};
use crate::codec::DISCARDED_BYTES_MAX;

const LENGTH_BYTES: usize = 4;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Request {
    pub head: Head,
    /// This is `None` if the body was over the limit, and has been dropped.
    pub body: Option<Bytes>,
}

/// It allocates nothing for a length that a frame announces: it waits until the bytes are there.
#[derive(Debug, Default)]
pub struct Decoder {
    state: State,
}

#[derive(Debug, Default)]
enum State {
    /// The first frame is awaited, whose tokens have other meanings and which has no body.
    #[default]
    Context,
    Head,
    Body(Head),
    /// So many more bytes are dropped, so that the client gets its refusal and keeps its connection.
    Discarding(Head, usize),
}

impl Decoder {
    /// Takes the next request from the front of `input`. `None` means that more bytes are needed.
    pub fn decode(&mut self, input: &mut BytesMut) -> Result<Option<Request>, FrameError> {
        let bodiless = |head| Some(Request { head, body: Some(Bytes::new()) });
        loop {
            match std::mem::replace(&mut self.state, State::Head) {
                State::Context => match take_head(input)? {
                    Some(head) => return Ok(bodiless(head)),
                    None => return self.wait_in(State::Context),
                },
                State::Head => match take_head(input)? {
                    Some(head) if has_body(&head)? => self.state = State::Body(head),
                    Some(head) => return Ok(bodiless(head)),
                    None => return Ok(None),
                },
                State::Body(head) => match peek_length(input) {
                    Some(length) if length > DISCARDED_BYTES_MAX => {
                        return Err(FrameError::BodyLength(length));
                    }
                    Some(length) if length > REQUEST_BYTES_MAX => {
                        self.state = State::Discarding(head, LENGTH_BYTES + length);
                    }
                    Some(length) if input.len() >= LENGTH_BYTES + length => {
                        input.advance(LENGTH_BYTES);
                        let body = Some(input.split_to(length).freeze());
                        return Ok(Some(Request { head, body }));
                    }
                    _ => return self.wait_in(State::Body(head)),
                },
                State::Discarding(head, left) => {
                    let dropped = left.min(input.len());
                    input.advance(dropped);
                    return match left - dropped {
                        0 => Ok(Some(Request { head, body: None })),
                        left => self.wait_in(State::Discarding(head, left)),
                    };
                }
            }
        }
    }

    /// Whether it has taken the start of a request and waits for the rest.
    pub fn is_in_request(&self) -> bool {
        matches!(self.state, State::Body(_) | State::Discarding(..))
    }

    /// Whether `input` holds the start of a body that will be kept.
    pub(crate) fn is_in_body(&self) -> bool {
        matches!(self.state, State::Body(_))
    }

    /// Drops the body that `input` holds the start of. Its request comes out with none.
    pub(crate) fn drop_body(&mut self, input: &[u8]) {
        self.state = match (std::mem::take(&mut self.state), peek_length(input)) {
            (State::Body(head), Some(length)) => State::Discarding(head, LENGTH_BYTES + length),
            (other, _) => other,
        };
    }

    fn wait_in(&mut self, state: State) -> Result<Option<Request>, FrameError> {
        self.state = state;
        Ok(None)
    }
}

fn peek_length(mut input: &[u8]) -> Option<usize> {
    input.try_get_u32_le().ok().map(|length| length as usize)
}

fn take_head(input: &mut BytesMut) -> Result<Option<Head>, FrameError> {
    let Some(length) = peek_length(input) else { return Ok(None) };
    if !(HEAD_BYTES_MIN..=HEAD_BYTES_MAX).contains(&length) {
        return Err(FrameError::HeadLength(length));
    }
    let Some(bytes) = input.get(LENGTH_BYTES..length) else { return Ok(None) };
    let head = Head::parse(bytes)?;
    input.advance(length);
    Ok(Some(head))
}

/// It also checks that the request can be answered: a client matches replies by the id alone.
fn has_body(head: &Head) -> Result<bool, FrameError> {
    head.integer(TRANSPORT_REQUEST_ID).ok_or(FrameError::Missing("TransportRequestID"))?;
    Ok(head.integer(PAYLOAD_PRESENT).ok_or(FrameError::Missing("PayloadPresent"))? != 0)
}
