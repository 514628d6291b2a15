//! A Direct client that sends what the .NET SDK once sent, readdressed and signed afresh.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use bytes::{Bytes, BytesMut};
use cosmolite_server::AccountKey;
use cosmolite_server::rntbd::{Decoder, Head, Kind, Token};
use http::Method;
use rustls::version::TLS12;
use serde_json::Value;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio_rustls::client::TlsStream;

use crate::fixture::{Answer, CONTAINER, Server, http_date};
use crate::transport::secure_over;

/// Tokens of a request.
pub(crate) mod sent {
    pub(crate) const AUTHORIZATION: u16 = 0x01;
    pub(crate) const DATE: u16 = 0x03;
    pub(crate) const SESSION_TOKEN: u16 = 0x05;
    pub(crate) const CONTINUATION: u16 = 0x06;
    pub(crate) const MATCH: u16 = 0x08;
    pub(crate) const REPLICA_PATH: u16 = 0x13;
    pub(crate) const DATABASE: u16 = 0x15;
    pub(crate) const CONTAINER: u16 = 0x16;
    pub(crate) const ITEM: u16 = 0x17;
    pub(crate) const RANGE_ID: u16 = 0x2C;
    pub(crate) const CONTAINER_RID: u16 = 0x35;
    pub(crate) const REQUEST_ID: u16 = 0x4D;
    pub(crate) const TENTATIVE_WRITES: u16 = 0x66;
    pub(crate) const HUB_ONLY: u16 = 0xEF;
    pub(crate) const READ_STRATEGY: u16 = 0xFE;
}

/// Tokens of a reply.
pub(crate) mod got {
    pub(crate) const PAYLOAD_PRESENT: u16 = 0x00;
    pub(crate) const CONTINUATION: u16 = 0x03;
    pub(crate) const ETAG: u16 = 0x04;
    pub(crate) const RETRY_AFTER_MS: u16 = 0x0C;
    pub(crate) const LSN: u16 = 0x13;
    pub(crate) const ITEM_COUNT: u16 = 0x14;
    pub(crate) const CHARGE: u16 = 0x15;
    pub(crate) const OWNER_PATH: u16 = 0x17;
    pub(crate) const SUBSTATUS: u16 = 0x1C;
    pub(crate) const REPLICAS: u16 = 0x1F;
    pub(crate) const RANGE_ID: u16 = 0x21;
    pub(crate) const GLOBAL_COMMITTED_LSN: u16 = 0x29;
    pub(crate) const READ_REGIONS: u16 = 0x30;
    pub(crate) const REQUEST_ID: u16 = 0x35;
    pub(crate) const LOCAL_LSN: u16 = 0x3A;
    pub(crate) const QUORUM_LOCAL_LSN: u16 = 0x3B;
    pub(crate) const SESSION_TOKEN: u16 = 0x3E;
}

fn recording(name: &str) -> Vec<u8> {
    let mut lines = include_str!("dotnet-requests.txt").lines();
    let text = lines.find_map(|line| line.strip_prefix(name)?.strip_prefix(' '));
    BASE64_STANDARD.decode(text.unwrap()).unwrap()
}

#[derive(Clone, Debug)]
pub(crate) struct Frame {
    pub(crate) head: Head,
    pub(crate) body: Bytes,
}

impl Frame {
    pub(crate) fn recorded(name: &str) -> Self {
        let mut input = BytesMut::from(&[recording("context"), recording(name)].concat()[..]);
        let mut decoder = Decoder::default();
        decoder.decode(&mut input).unwrap();
        let request = decoder.decode(&mut input).unwrap().unwrap();
        Self { head: request.head, body: request.body.unwrap() }
    }

    pub(crate) fn without(mut self, id: u16) -> Self {
        self.head.tokens.retain(|token| token.id() != id);
        self
    }

    pub(crate) fn with(self, id: u16, text: &str) -> Self {
        self.with_token(Token::new(id, Kind::String, text.as_bytes()).unwrap())
    }

    pub(crate) fn with_token(self, token: Token) -> Self {
        let mut frame = self.without(token.id());
        frame.head.tokens.push(token);
        frame
    }

    pub(crate) fn signed(self, method: Method, path: &str) -> Self {
        let date = http_date(0);
        let authorization = AccountKey::default().authorization(&method, path, &date).unwrap();
        self.with(sent::AUTHORIZATION, &authorization).with(sent::DATE, &date)
    }

    pub(crate) fn text(&self, id: u16) -> &str {
        self.head.text(id).unwrap_or_else(|| panic!("no token {id:#x} in {self:?}"))
    }

    pub(crate) fn integer(&self, id: u16) -> i64 {
        self.head.integer(id).unwrap_or_else(|| panic!("no token {id:#x} in {self:?}"))
    }

    pub(crate) fn text_of_error(&self) -> String {
        self.json()["Errors"][0].as_str().unwrap().to_owned()
    }

    pub(crate) fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap()
    }
}

pub(crate) struct Client {
    pub(crate) stream: TlsStream<TcpStream>,
    container_rid: String,
    replica_path: String,
    is_regional: bool,
}

impl Client {
    /// Talks to the first range of the container `d/c`.
    pub(crate) async fn connect(server: &Server) -> Self {
        Self::connect_to(server, super::resolve_items(server, "0").await).await
    }

    /// Talks to the first replica among the addresses.
    pub(crate) async fn connect_to(server: &Server, addresses: Answer) -> Self {
        let uri: http::Uri = addresses.text("/Addresss/0/physcialUri").parse().unwrap();
        let socket = TcpStream::connect((server.address.ip(), uri.port_u16().unwrap())).await;
        let mut client = Self {
            stream: secure_over(socket.unwrap(), server, &TLS12, None).await,
            is_regional: uri.path().contains("/region"),
            container_rid: addresses.text("/_rid"),
            replica_path: uri.path().trim_end_matches('/').to_owned(),
        };
        client.stream.write_all(&recording("context")).await.unwrap();
        let context = Head::parse(&client.read_counted(4).await).unwrap();
        assert_eq!((context.code, context.tokens.len()), (200, 6));
        assert_eq!(context.text(1), Some("2020-07-15"));
        client
    }

    /// A recorded request for `tail`, which is a path below the container.
    pub(crate) fn request(&self, name: &str, method: Method, tail: &str) -> Frame {
        Frame::recorded(name)
            .with(sent::DATABASE, "d")
            .with(sent::CONTAINER, "c")
            .with(sent::CONTAINER_RID, &self.container_rid)
            .with(sent::REPLICA_PATH, &self.replica_path)
            .without(sent::SESSION_TOKEN)
            .signed(method, &format!("{CONTAINER}/{tail}"))
    }

    pub(crate) async fn replay(
        &mut self,
        name: &str,
        method: Method,
        tail: &str,
        status: u32,
    ) -> Frame {
        let request = self.request(name, method, tail);
        self.expect(&request, status).await
    }

    pub(crate) async fn expect(&mut self, request: &Frame, status: u32) -> Frame {
        self.send(request).await;
        let reply = self.receive().await;
        assert_eq!(reply.head.code, status, "{:?}", reply.body);
        assert_eq!(reply.head.activity_id, request.head.activity_id);
        assert_eq!(reply.integer(got::REQUEST_ID), request.integer(sent::REQUEST_ID));
        reply
    }

    pub(crate) async fn send(&mut self, request: &Frame) {
        self.stream.write_all(&request.head.to_frame(&request.body)).await.unwrap();
        self.stream.flush().await.unwrap();
    }

    /// Also checks what SDKs rely on in every reply.
    pub(crate) async fn receive(&mut self) -> Frame {
        let head = Head::parse(&self.read_counted(4).await).unwrap();
        let mut reply = Frame { head, body: Bytes::new() };
        if reply.integer(got::PAYLOAD_PRESENT) == 1 {
            reply.body = self.read_counted(0).await.into();
        }
        let lsn = reply.integer(got::LSN);
        assert!(lsn >= 1);
        assert_eq!(reply.integer(got::LOCAL_LSN), reply.integer(got::QUORUM_LOCAL_LSN));
        assert_eq!(reply.integer(got::REPLICAS), 1);
        if !self.is_regional {
            assert_eq!(reply.integer(got::LOCAL_LSN), lsn);
            assert!(reply.text(got::SESSION_TOKEN).starts_with("-1#"));
        }
        assert!(!reply.text(got::RANGE_ID).is_empty());
        assert_eq!(reply.head.token(got::CHARGE).unwrap().value().len(), 8);
        assert!(reply.head.code < 400 || reply.json().is_object());
        reply
    }

    pub(crate) async fn is_closed(&mut self) -> bool {
        self.stream.read_u8().await.is_err()
    }

    /// A length, of which `counted` bytes are its own, and then the rest.
    async fn read_counted(&mut self, counted: usize) -> Vec<u8> {
        let mut bytes = vec![0; self.stream.read_u32_le().await.unwrap() as usize - counted];
        self.stream.read_exact(&mut bytes).await.unwrap();
        bytes
    }
}
