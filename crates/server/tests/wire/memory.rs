//! Request bodies and unread replies share one bound, whatever carries them.

use std::time::Duration;

use bytes::Bytes;
use cosmolite_server::Config;
use http::{Method, Response};
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use hyper::client::conn::http2::{self, SendRequest};
use hyper_util::rt::{TokioExecutor, TokioIo};
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::direct::client::{Client, Frame, sent};
use crate::fixture::{Call, ITEM, ITEMS, Server, stop_clock};

const GRACE: Duration = Duration::from_secs(5);
const ITEM_BYTES: usize = 2_000_000;
/// Large messages may take 448 MB.
const REPLIES_THAT_FIT: usize = (448 << 20) / ITEM_BYTES;

fn large_item(id: &str) -> Bytes {
    json!({ "id": id, "pk": "p", "text": "x".repeat(ITEM_BYTES) }).to_string().into()
}

/// The connection takes only the first kilobyte of each reply that is not read.
async fn connect(server: &Server) -> SendRequest<Full<Bytes>> {
    let socket = TokioIo::new(TcpStream::connect(server.address).await.unwrap());
    let mut builder = http2::Builder::new(TokioExecutor::new());
    let (sender, connection) =
        builder.initial_stream_window_size(1024).handshake(socket).await.unwrap();
    tokio::spawn(connection);
    sender
}

async fn start_reading(sender: &mut SendRequest<Full<Bytes>>, read: &Call) -> Response<Incoming> {
    sender.send_request(read.clone().request("http://localhost")).await.unwrap()
}

/// Repeats a read until it is refused. The replies share the stored item, so this costs the test
/// no memory.
async fn leave_unread(server: &Server, read: &Call) -> Vec<Response<Incoming>> {
    let mut unread = Vec::new();
    loop {
        let mut sender = connect(server).await;
        for _ in 0..50 {
            let response = start_reading(&mut sender, read).await;
            if response.status() == 429 {
                return unread;
            }
            unread.push(response);
            assert!(unread.len() <= REPLIES_THAT_FIT);
        }
    }
}

#[tokio::test]
async fn unread_replies_are_bounded_and_give_way_after_five_seconds() {
    let server = Server::seeded(Config::default()).await;
    server.post(ITEMS).key("p").body(large_item("large")).expect(201).await;
    let read = server.get(&format!("{ITEMS}/large")).key("p");
    let mut direct = Client::connect(&server).await;
    let direct_read = direct.request("read", Method::GET, "docs/large").with(sent::ITEM, "large");
    let direct_create = direct.request("create", Method::POST, "docs");
    let direct_create = Frame { body: large_item("other"), ..direct_create };

    let _clock = stop_clock();
    let mut unread = leave_unread(&server, &read).await;
    assert_eq!(unread.len(), REPLIES_THAT_FIT);
    read.clone().expect(429).await.says("unread replies");
    server.post(ITEMS).key("p").body(large_item("other")).expect(429).await.says("large requests");
    direct.expect(&direct_read, 429).await;
    direct.expect(&direct_create, 429).await;
    server.get(ITEM).key("a").expect(200).await;

    tokio::time::advance(GRACE).await;
    direct.expect(&direct_create, 201).await;
    assert!(read.expect(200).await.body.len() > ITEM_BYTES);
    let (latest, oldest) = (unread.pop().unwrap(), unread.swap_remove(0));
    assert!(oldest.into_body().collect().await.is_err());
    assert!(latest.into_body().frame().await.unwrap().is_ok());
}

#[tokio::test]
async fn unfinished_bodies_give_way_on_both_transports() {
    let server = Server::seeded(Config::default()).await;
    server.post(ITEMS).key("p").body(large_item("large")).expect(201).await;
    let read = server.get(&format!("{ITEMS}/large")).key("p");
    let mut direct = Client::connect(&server).await;
    let create = direct.request("create", Method::POST, "docs");
    let frame = create.head.to_frame(&large_item("direct"));
    let mut http = TcpStream::connect(server.address).await.unwrap();
    let head = format!("POST /dbs HTTP/1.1\r\ncontent-length: {ITEM_BYTES}\r\n\r\n");

    let _clock = stop_clock();
    direct.stream.write_all(&frame[..frame.len() - 1]).await.unwrap();
    direct.stream.flush().await.unwrap();
    http.write_all(&[head.as_bytes(), &vec![b' '; ITEM_BYTES - 1]].concat()).await.unwrap();
    let mut unread = leave_unread(&server, &read).await;
    assert_eq!(unread.len(), REPLIES_THAT_FIT - 2);

    tokio::time::advance(GRACE).await;
    for _ in 0..2 {
        unread.push(start_reading(&mut connect(&server).await, &read).await);
    }
    assert!(direct.is_closed().await);
    let mut status = [0; 12];
    http.write_all(b" ").await.unwrap();
    http.read_exact(&mut status).await.unwrap();
    assert_eq!(&status, b"HTTP/1.1 429");
}
