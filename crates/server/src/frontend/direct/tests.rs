use std::time::Duration;

use bytes::{Buf, Bytes, BytesMut};
use cosmolite_engine::{Receipt, Status};
use cosmolite_model::limits::REQUEST_BYTES_MAX;
use cosmolite_model::{Guid, Rid};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::encode::encode;
use super::operation::{self, DirectOperation};
use crate::codec::rntbd::frame::Layout;
use crate::codec::rntbd::token_ids::{PAYLOAD_PRESENT, TRANSPORT_REQUEST_ID};
use crate::codec::rntbd::*;
use crate::protocol::{Answer, Content, Replica};

fn head(code: u32, tokens: Vec<Token>) -> Head {
    Head { code, activity_id: [7; 16], tokens }
}

fn request(mut tokens: Vec<Token>, body: Vec<u8>) -> Request {
    tokens.push(Token::byte(PAYLOAD_PRESENT, (!body.is_empty()).into()));
    tokens.push(Token::ulong(TRANSPORT_REQUEST_ID, 1));
    Request { head: head(0x0001_0003, tokens), body: Some(body.into()) }
}

fn frame(request: &Request) -> Vec<u8> {
    request.head.to_frame(request.body.as_ref().unwrap())
}

/// What follows a context frame, arriving in pieces. Also gives the most that was ever buffered.
fn decode(bytes: &[u8], piece: usize) -> Result<(Vec<Request>, usize), FrameError> {
    let mut decoder = Decoder::default();
    let mut input = BytesMut::from(&head(0, Vec::new()).to_frame(&[])[..]);
    decoder.decode(&mut input)?.unwrap();
    let (mut requests, mut buffered) = (Vec::new(), 0);
    for piece in bytes.chunks(piece) {
        input.extend_from_slice(piece);
        buffered = buffered.max(input.capacity());
        while let Some(request) = decoder.decode(&mut input)? {
            requests.push(request);
        }
    }
    Ok((requests, buffered))
}

fn any_token() -> impl Strategy<Value = Token> {
    let parts = (0x100_u16.., prop::sample::select(&Kind::ALL), vec(any::<u8>(), 16..200));
    parts.prop_map(|(id, kind, bytes)| match kind.layout() {
        Layout::Fixed(width) => Token::new(id, kind, &bytes[..width]).unwrap(),
        Layout::Counted(_) => Token::new(id, kind, &bytes[16..]).unwrap(),
    })
}

fn any_request() -> impl Strategy<Value = Request> {
    (vec(any_token(), 0..6), vec(any::<u8>(), 0..20))
        .prop_map(|(tokens, body)| request(tokens, body))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn frames_round_trip_however_they_are_cut(sent in vec(any_request(), 1..4), piece in 1_usize..300) {
        let bytes: Vec<u8> = sent.iter().flat_map(frame).collect();
        prop_assert_eq!(decode(&bytes, piece).unwrap().0, sent);
    }

    #[test]
    fn a_frame_that_is_cut_short_is_never_a_request(sent in any_request(), end: prop::sample::Index) {
        let bytes = frame(&sent);
        prop_assert_eq!(decode(&bytes[..end.index(bytes.len())], 64).unwrap().0, []);
    }

    #[test]
    fn a_damaged_head_is_refused_or_means_what_it_says(sent in any_request(), at: prop::sample::Index, byte: u8) {
        let mut bytes = sent.head.to_frame(&[]);
        *at.get_mut(&mut bytes[4..]) = byte;
        if let Ok(head) = Head::parse(&bytes[4..]) {
            prop_assert_eq!(head.to_frame(&[]), bytes);
        }
    }
}

#[test]
fn senseless_frames_are_refused() {
    let with_tokens = |tokens: &[u8]| {
        [&(24 + tokens.len() as u32).to_le_bytes()[..], &[3, 0, 3, 0], &[0; 16], tokens].concat()
    };
    let announcing = |length: u32| {
        [&request(Vec::new(), vec![0]).head.to_frame(&[])[..], &length.to_le_bytes()].concat()
    };
    for (bytes, error) in [
        (vec![23, 0, 0, 0], FrameError::HeadLength(23)),
        (vec![1, 0, 4, 0], FrameError::HeadLength(256 * 1024 + 1)),
        (with_tokens(&[9, 0, 0x0F]), FrameError::UnknownKind(0x0F)),
        (with_tokens(&[9, 0, 0x0C, 255, 255, 255, 255]), FrameError::Truncated),
        (with_tokens(&[9, 0, 0, 0].repeat(513)), FrameError::TooManyTokens),
        (with_tokens(&[2, 0, 0, 0]), FrameError::Missing("TransportRequestID")),
        (with_tokens(&[0x4D, 0, 2, 1, 0, 0, 0]), FrameError::Missing("PayloadPresent")),
        (announcing(u32::MAX), FrameError::BodyLength(u32::MAX as usize)),
    ] {
        assert_eq!(decode(&bytes, 64), Err(error));
    }
    let (_, buffered) = decode(&announcing(REQUEST_BYTES_MAX as u32), 64).unwrap();
    assert!(buffered < 1024, "{buffered} bytes for a body that has not come");
}

#[test]
fn an_oversized_body_is_dropped_as_it_arrives() {
    let [large, next] = [REQUEST_BYTES_MAX + 1, 1].map(|size| request(Vec::new(), vec![1; size]));
    let (requests, buffered) = decode(&[frame(&large), frame(&next)].concat(), 4096).unwrap();
    let bodies: Vec<_> = requests.into_iter().map(|request| request.body).collect();
    assert_eq!(bodies, [None, Some(Bytes::from_static(&[1]))]);
    assert!(buffered <= 4 * 4096, "{buffered} bytes");
}

#[test]
fn a_path_is_made_of_names_or_else_of_rids() {
    let container = Rid::container(Rid::database(1), 1);
    let rid = Token::new(0, Kind::Bytes, container.as_bytes()).unwrap();
    let [d, c] = [(0x15, "d"), (0x16, "c%20")]
        .map(|(id, name)| Token::new(id, Kind::String, name.as_bytes()).unwrap());
    for (resource, operation, tokens, expected) in [
        (1, DirectOperation::ReadFeed, vec![], Some("/dbs")),
        (
            3,
            DirectOperation::Query,
            vec![rid.clone(), c.clone(), d.clone()],
            Some("/dbs/d/colls/c%20/docs"),
        ),
        (
            3,
            DirectOperation::Query,
            vec![rid.clone()],
            Some("/dbs/AQAAAA==/colls/AQAAAIEAAAA=/docs"),
        ),
        (2, DirectOperation::Head, vec![rid.clone()], Some("/dbs/AQAAAA==/colls/AQAAAIEAAAA=")),
        (3, DirectOperation::Read, vec![rid], None),
        (3, DirectOperation::Delete, vec![d, c], None),
    ] {
        let path = operation::path(&head(resource, tokens), operation).map(|it| it.to_string());
        assert_eq!(path.ok().as_deref(), expected);
    }
}

#[test]
fn a_replica_is_known_by_its_path() {
    let container = Rid::container(Rid::database(u32::MAX), 9);
    for replica in [Replica::Master, Replica::Range { container, id: 300 }] {
        assert_eq!(Replica::parse(replica.path(None).trim_end_matches('/')), Some(replica));
    }
}

#[test]
fn an_activity_id_prints_as_its_client_prints_it() {
    let bytes = 0x3322_1100_5544_7766_8899_aabb_ccdd_eeff_u128.to_be_bytes();
    assert_eq!(Guid::from_le_bytes(bytes).to_string(), "00112233-4455-6677-8899-aabbccddeeff");
}

#[test]
fn a_long_log_is_cut_but_a_long_continuation_is_refused() {
    let encode = |script_log, continuation| {
        let content = Content { continuation, ..Content::new(Status::Ok, Bytes::new()) };
        let receipt = Receipt { script_log, ..Receipt::default() };
        let answer = Answer::new(Ok(content), receipt);
        encode(answer, &head(0, Vec::new()), Replica::Master, Duration::ZERO)
    };
    let frame = encode(Some(format!("a{}", " ".repeat(30_000))), None).unwrap().into_bytes();
    let reply = Head::parse(&frame.chunk()[4..]).unwrap();
    assert_eq!(reply.text(0x25).unwrap(), format!("a{}", "%20".repeat(21_844)));
    assert!(encode(None, Some("a".repeat(65_536))).is_err());
}
