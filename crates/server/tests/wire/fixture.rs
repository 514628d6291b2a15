use std::collections::BTreeMap;
use std::fmt;
use std::net::SocketAddr;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, mpsc};
use std::time::SystemTime;

use bytes::Bytes;
use chrono::{DateTime, TimeDelta, Utc};
use cosmolite_engine::{Account, TimeSource};
use cosmolite_server::{AccountKey, Config, Identity, Listeners};
use http::{HeaderMap, Method, Request};
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use hyper::client::conn::{http1, http2};
use hyper_util::rt::{TokioExecutor, TokioIo};
use rustls::pki_types::CertificateDer;
use serde_json::{Value, json};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio::sync::oneshot;
use tokio::task::JoinHandle;

pub(crate) const CONTAINER: &str = "/dbs/d/colls/c";
pub(crate) const ITEMS: &str = "/dbs/d/colls/c/docs";
pub(crate) const ITEM: &str = "/dbs/d/colls/c/docs/1";
/// The emulator's clock stands here, years from the real time.
pub(crate) const START: u64 = 1_600_000_000;

/// The real time that the engine sees, in seconds since [`START`].
#[derive(Default)]
pub(crate) struct SetTime(pub(crate) AtomicU64);

impl TimeSource for SetTime {
    fn unix_millis(&self) -> u64 {
        (START + self.0.load(Ordering::SeqCst)) * 1000
    }
}

pub(crate) struct Server {
    pub(crate) address: SocketAddr,
    pub(crate) certificate: CertificateDer<'static>,
    pub(crate) elapsed: Arc<SetTime>,
    stop: oneshot::Sender<()>,
    task: JoinHandle<std::io::Result<()>>,
}

impl Server {
    pub(crate) fn start(config: Config) -> Self {
        Self::start_with(config, Account::new)
    }

    pub(crate) fn start_with(
        config: Config,
        open: impl FnOnce(cosmolite_engine::Config) -> Account,
    ) -> Self {
        let made = rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap();
        let certificate = made.cert.der().clone();
        let identity = Identity::new(vec![certificate.clone()], made.signing_key.into()).unwrap();
        let elapsed = Arc::new(SetTime::default());
        let account = open(cosmolite_engine::Config::new(elapsed.clone(), 7));
        let listeners = Listeners::bind(None, 0).unwrap();
        let address = listeners.address();
        let (stop, stopped) = oneshot::channel();
        let shutdown = async { drop(stopped.await) };
        let serve = cosmolite_server::serve(
            cosmolite_server::Control::new(account),
            config,
            listeners,
            identity,
            shutdown,
        );
        Self { address, certificate, elapsed, stop, task: tokio::spawn(serve) }
    }

    /// Has the container `d/c` with the key `/pk`, and in it the item `1` under the key `a`.
    pub(crate) async fn seeded(config: Config) -> Self {
        Self::start(config).seed().await
    }

    pub(crate) async fn seed(self) -> Self {
        self.post("/dbs").json(json!({ "id": "d" })).expect(201).await;
        let container =
            json!({ "id": "c", "partitionKey": { "paths": ["/pk"] }, "defaultTtl": 60 });
        self.post("/dbs/d/colls").json(container).expect(201).await;
        self.post(ITEMS).key("a").json(json!({ "id": "1", "pk": "a" })).expect(201).await;
        self
    }

    pub(crate) async fn stop(self) {
        drop(self.stop);
        self.task.await.unwrap().unwrap();
    }

    /// A request signed with the default key.
    pub(crate) fn call(&self, method: Method, path: &str) -> Call {
        let headers = BTreeMap::new();
        Call { address: self.address, method, path: path.to_owned(), headers, body: Bytes::new() }
            .header("host", &format!("localhost:{}", self.address.port()))
            .header("x-ms-version", "2020-07-15")
            .signed(&AccountKey::default(), 0)
    }

    pub(crate) fn get(&self, path: &str) -> Call {
        self.call(Method::GET, path)
    }

    pub(crate) fn post(&self, path: &str) -> Call {
        self.call(Method::POST, path)
    }

    pub(crate) fn control(&self, method: Method, route: &str) -> Call {
        let bearer = format!("Bearer {}", AccountKey::default().as_str());
        self.call(method, &format!("/_cosmolite/{route}")).header("authorization", &bearer)
    }
}

/// The server's timers stand until the result is dropped. A blocking task keeps a paused clock from skipping
/// ahead by itself.
pub(crate) fn stop_clock() -> mpsc::Sender<()> {
    tokio::time::pause();
    let (hold, held) = mpsc::channel();
    tokio::task::spawn_blocking(move || held.recv());
    hold
}

pub(crate) fn http_date(minutes_from_now: i64) -> String {
    let time = DateTime::<Utc>::from(SystemTime::now()) + TimeDelta::minutes(minutes_from_now);
    time.format("%a, %d %b %Y %T GMT").to_string()
}

#[derive(Clone)]
pub(crate) struct Call {
    address: SocketAddr,
    method: Method,
    path: String,
    pub(crate) headers: BTreeMap<&'static str, String>,
    body: Bytes,
}

impl Call {
    pub(crate) fn header(mut self, name: &'static str, value: &str) -> Self {
        self.headers.insert(name, value.to_owned());
        self
    }

    /// Sends it to where the server has said that a region is. Every host is this machine.
    pub(crate) fn to(mut self, url: &str) -> Self {
        let url: http::Uri = url.parse().unwrap();
        self.address.set_port(url.port_u16().unwrap());
        self.header("host", url.authority().unwrap().as_str())
    }

    pub(crate) fn without(mut self, name: &str) -> Self {
        self.headers.remove(name);
        self
    }

    pub(crate) fn signed(self, key: &AccountKey, minutes_from_now: i64) -> Self {
        self.signed_at(key, &http_date(minutes_from_now))
    }

    pub(crate) fn signed_at(self, key: &AccountKey, date: &str) -> Self {
        let authorization = key.authorization(&self.method, &self.path, date).unwrap();
        self.header("x-ms-date", date).header("authorization", &authorization)
    }

    pub(crate) fn key(self, key: &str) -> Self {
        self.header("x-ms-documentdb-partitionkey", &json!([key]).to_string())
    }

    pub(crate) fn body(self, body: impl Into<Bytes>) -> Self {
        Self { body: body.into(), ..self }
    }

    pub(crate) fn json(self, body: Value) -> Self {
        self.body(body.to_string())
    }

    pub(crate) async fn expect(self, status: u16) -> Answer {
        let request = self.to_string();
        let answer = self.send().await;
        assert_eq!(answer.status, status, "{request}: {:?}", answer.body);
        answer
    }

    pub(crate) async fn send(self) -> Answer {
        let socket = TcpStream::connect(self.address).await.unwrap();
        self.over_http1(socket).await
    }

    pub(crate) async fn gets_no_reply(self) -> bool {
        let socket = TokioIo::new(TcpStream::connect(self.address).await.unwrap());
        let (mut sender, connection) = http1::handshake(socket).await.unwrap();
        tokio::spawn(connection);
        sender.send_request(self.request("")).await.is_err()
    }

    pub(crate) async fn over_http1(self, stream: impl Stream) -> Answer {
        let (mut sender, connection) = http1::handshake(TokioIo::new(stream)).await.unwrap();
        tokio::spawn(connection);
        Answer::read(sender.send_request(self.request("")).await.unwrap()).await
    }

    pub(crate) async fn over_http2(mut self, scheme: &str, stream: impl Stream) -> Answer {
        let handshake = http2::handshake(TokioExecutor::new(), TokioIo::new(stream));
        let (mut sender, connection) = handshake.await.unwrap();
        tokio::spawn(connection);
        let origin = format!("{scheme}://{}", self.headers.remove("host").unwrap());
        Answer::read(sender.send_request(self.request(&origin)).await.unwrap()).await
    }

    pub(crate) fn request(self, origin: &str) -> Request<Full<Bytes>> {
        let request = Request::builder().method(self.method).uri(format!("{origin}{}", self.path));
        let request =
            self.headers.iter().fold(request, |it, (name, value)| it.header(*name, value));
        request.body(self.body.into()).unwrap()
    }
}

impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.method, self.path)
    }
}

pub(crate) trait Stream: AsyncRead + AsyncWrite + Unpin + Send + 'static {}
impl<S: AsyncRead + AsyncWrite + Unpin + Send + 'static> Stream for S {}

#[derive(Debug)]
pub(crate) struct Answer {
    pub(crate) status: u16,
    pub(crate) headers: HeaderMap,
    pub(crate) body: Bytes,
}

impl Answer {
    /// Also checks what SDKs rely on in every reply.
    async fn read(response: http::Response<Incoming>) -> Self {
        let (head, body) = response.into_parts();
        let body = body.collect().await.unwrap().to_bytes();
        let answer = Self { status: head.status.as_u16(), headers: head.headers, body };
        assert_eq!(answer.header("x-ms-activity-id").len(), 36);
        answer.header("x-ms-request-charge").parse::<f64>().unwrap();
        if answer.status >= 400 {
            assert_eq!(answer.header("content-type"), "application/json");
            assert_eq!(answer.header("content-length"), answer.body.len().to_string());
            // The service, Resource Manager and OAuth each have their own place for a code.
            let json = answer.json();
            assert!(
                [&json["code"], &json["error"]["code"], &json["error"]]
                    .iter()
                    .any(|it| it.is_string())
            );
        }
        answer
    }

    pub(crate) fn header(&self, name: &str) -> &str {
        self.headers.get(name).unwrap_or_else(|| panic!("no {name} in {self:?}")).to_str().unwrap()
    }

    pub(crate) fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap()
    }

    pub(crate) fn text(&self, pointer: &str) -> String {
        self.json().pointer(pointer).and_then(Value::as_str).unwrap().to_owned()
    }

    #[track_caller]
    pub(crate) fn says(&self, words: &str) {
        let pointer = if self.json()["error"].is_object() { "/error/message" } else { "/message" };
        assert!(self.text(pointer).contains(words), "no '{words}' in {:?}", self.body);
    }
}
