use std::net::{Ipv6Addr, TcpListener};
use std::sync::Arc;

use cosmolite_server::{AccountKey, Config, Listeners, crypto_provider};
use rustls::version::{TLS12, TLS13};
use rustls::{ClientConfig, RootCertStore, SupportedProtocolVersion};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;
use tokio_rustls::client::TlsStream;

use crate::fixture::{ITEM, Server};

const ENDPOINT: &str = "/writableLocations/0/databaseAccountEndpoint";

async fn plain(server: &Server) -> TcpStream {
    TcpStream::connect(server.address).await.unwrap()
}

pub(crate) async fn secure(
    server: &Server,
    version: &'static SupportedProtocolVersion,
    alpn: Option<&str>,
) -> TlsStream<TcpStream> {
    secure_over(plain(server).await, server, version, alpn).await
}

pub(crate) async fn secure_over(
    socket: TcpStream,
    server: &Server,
    version: &'static SupportedProtocolVersion,
    alpn: Option<&str>,
) -> TlsStream<TcpStream> {
    let mut roots = RootCertStore::empty();
    roots.add(server.certificate.clone()).unwrap();
    let mut config = ClientConfig::builder_with_provider(crypto_provider().into())
        .with_protocol_versions(&[version])
        .unwrap()
        .with_root_certificates(roots)
        .with_no_client_auth();
    config.alpn_protocols.extend(alpn.map(Vec::from));
    let connector = TlsConnector::from(Arc::new(config));
    let stream = connector.connect("localhost".try_into().unwrap(), socket).await;
    let stream = stream.unwrap();
    assert_eq!(stream.get_ref().1.alpn_protocol(), alpn.map(str::as_bytes));
    stream
}

async fn rest_of(socket: &mut TcpStream) -> String {
    let mut text = String::new();
    socket.read_to_string(&mut text).await.unwrap();
    text
}

#[tokio::test]
async fn one_port_speaks_every_protocol_and_advertises_what_was_dialled() {
    let server = Server::start(Config::default());
    let call = || server.get("/").header("host", "cosmos:9000");
    let answers = [
        ("http", call().over_http1(plain(&server).await).await),
        ("http", call().over_http2("http", plain(&server).await).await),
        ("https", call().over_http1(secure(&server, &TLS12, None).await).await),
        ("https", call().over_http1(secure(&server, &TLS13, Some("http/1.1")).await).await),
        ("https", call().over_http2("https", secure(&server, &TLS13, Some("h2")).await).await),
    ];
    for (scheme, answer) in answers {
        assert_eq!(answer.text(ENDPOINT), format!("{scheme}://cosmos:9000/"));
    }
}

#[tokio::test]
async fn a_gateway_endpoint_overrides_what_was_dialled() {
    let gateway_endpoint = Some("https://proxy.test".parse().unwrap());
    let server = Server::seeded(Config { gateway_endpoint, ..Config::default() }).await;
    assert_eq!(server.get("/").expect(200).await.text(ENDPOINT), "https://proxy.test/");
    let item = server.get(ITEM).key("a").expect(200).await;
    assert_eq!(item.header("content-location"), format!("https://proxy.test{ITEM}"));
}

#[tokio::test]
async fn loopback_means_both_families_where_there_are_two() {
    let server = Server::start(Config::default());
    let has_ipv6 = TcpListener::bind((Ipv6Addr::LOCALHOST, 0)).is_ok();
    let socket = TcpStream::connect((Ipv6Addr::LOCALHOST, server.address.port())).await;
    assert_eq!(socket.is_ok(), has_ipv6);
    if let Ok(socket) = socket {
        assert_eq!(server.get("/").over_http1(socket).await.status, 200);
        let holder = TcpListener::bind((Ipv6Addr::LOCALHOST, 0)).unwrap();
        assert!(Listeners::bind(None, holder.local_addr().unwrap().port()).is_err());
    }
}

#[tokio::test]
async fn a_request_may_arrive_byte_by_byte_and_without_a_host() {
    let server = Server::start(Config::default());
    let mut socket = plain(&server).await;
    socket.set_nodelay(true).unwrap();
    for byte in b"GET /_cosmolite/health HTTP/1.0\r\n\r\n" {
        socket.write_u8(*byte).await.unwrap();
        tokio::task::yield_now().await;
    }
    assert!(rest_of(&mut socket).await.starts_with("HTTP/1.0 200"));
}

#[tokio::test]
async fn a_client_that_has_closed_its_half_is_still_answered() {
    let server = Server::start(Config::default());
    let (mut socket, key) = (plain(&server).await, AccountKey::default());
    let head =
        format!("GET /_cosmolite/stats HTTP/1.1\r\nauthorization: Bearer {}\r\n\r\n", key.as_str());
    socket.write_all(head.as_bytes()).await.unwrap();
    socket.shutdown().await.unwrap();
    assert!(rest_of(&mut socket).await.starts_with("HTTP/1.1 200"));
}

#[tokio::test]
async fn stalled_requests_time_out() {
    let server = Server::start(Config::default());
    for (start, reply) in [
        ("GET", ""),
        ("\x16\x03\x01", ""),
        ("PRI * HTTP/2.0", ""),
        ("GET /dbs HTTP/1.1\r\nhost: loc", ""),
        ("POST /dbs HTTP/1.1\r\ncontent-length: 9\r\n\r\n{", "HTTP/1.1 408"),
    ] {
        let mut socket = plain(&server).await;
        socket.write_all(start.as_bytes()).await.unwrap();
        // Once a later request has been answered, the server is waiting on this one.
        server.get("/").expect(200).await;
        tokio::time::pause();
        assert!(rest_of(&mut socket).await.starts_with(reply), "{start}");
        tokio::time::resume();
    }
}

#[tokio::test]
async fn a_head_that_is_too_long_is_refused() {
    let server = Server::start(Config::default());
    for (bytes, status) in [(256 * 1024, "200"), (256 * 1024 + 1, "431")] {
        let mut head = b"GET /_cosmolite/health HTTP/1.1\r\nlong: ".to_vec();
        head.resize(bytes - 4, b'x');
        head.extend(b"\r\n\r\n");
        let mut socket = plain(&server).await;
        socket.write_all(&head).await.unwrap();
        let mut reply = [0; "HTTP/1.1 200".len()];
        socket.read_exact(&mut reply).await.unwrap();
        assert!(reply.ends_with(status.as_bytes()), "{bytes} bytes");
    }
}

#[tokio::test]
async fn broken_and_stalled_clients_hold_up_nobody() {
    let server = Server::start(Config::default());
    let mut sockets = Vec::new();
    let openings: [&[u8]; 5] =
        [b"", b"GET", b"\x16\x03\x01 not TLS", b"\0\0\0\0\0\0\0\0\0", b"PRI * HTTP/2.0\r\n\r\nno"];
    for opening in openings {
        sockets.push(plain(&server).await);
        sockets.last_mut().unwrap().write_all(opening).await.unwrap();
    }
    server.get("/").expect(200).await;
}

#[tokio::test]
async fn a_body_that_is_too_large_is_refused_before_it_is_sent_if_the_client_asks() {
    let server = Server::start(Config::default());
    let mut socket = plain(&server).await;
    let head = "POST /dbs HTTP/1.1\r\nexpect: 100-continue\r\ncontent-length: 3000000\r\n\r\n";
    socket.write_all(head.as_bytes()).await.unwrap();
    let reply = rest_of(&mut socket).await;
    assert!(
        reply.starts_with("HTTP/1.1 413") && reply.contains("RequestEntityTooLarge"),
        "{reply}"
    );
}

#[tokio::test]
async fn stopping_answers_the_request_in_flight_and_closes_idle_connections() {
    let server = Server::start(Config::default());
    let (mut idle, mut busy) = (plain(&server).await, plain(&server).await);
    let head =
        "GET /_cosmolite/health HTTP/1.1\r\nexpect: 100-continue\r\ncontent-length: 2\r\n\r\n";
    busy.write_all(head.as_bytes()).await.unwrap();
    busy.read_exact(&mut [0; "HTTP/1.1 100 Continue\r\n\r\n".len()]).await.unwrap();

    let stopped = tokio::spawn(server.stop());
    assert_eq!(rest_of(&mut idle).await, "");
    busy.write_all(b"{}").await.unwrap();
    assert!(rest_of(&mut busy).await.starts_with("HTTP/1.1 200"));
    stopped.await.unwrap();
}
