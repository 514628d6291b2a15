//! A blocking HTTP/1.1 client that sends the headers of an SDK, and signs every request.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, ensure};
use chrono::{DateTime, Utc};
use cosmolite::AccountKey;
use serde_json::{Value, json};

pub(crate) const CONTAINER: &str = "/dbs/shop/colls/orders";
pub(crate) const DOCS: &str = "/dbs/shop/colls/orders/docs";
const REPLY_TIMEOUT: Duration = Duration::from_secs(300);

pub(crate) struct Connection {
    stream: BufReader<TcpStream>,
    key: AccountKey,
    date: String,
}

pub(crate) struct Reply {
    pub(crate) status: u16,
    pub(crate) continuation: Option<String>,
    pub(crate) body: String,
}

impl Reply {
    pub(crate) fn expect(self, status: u16) -> Result<Self> {
        ensure!(self.status == status, "expected {status}, got {}: {}", self.status, self.body);
        Ok(self)
    }

    pub(crate) fn json(self) -> Result<Value> {
        Ok(self.expect(200)?.body.parse()?)
    }
}

pub(crate) fn key_header(key: usize) -> String {
    format!("x-ms-documentdb-partitionkey: [\"key-{key}\"]\r\n")
}

/// How an SDK asks one key range, once it has the plan.
pub(crate) fn range_header(id: usize) -> String {
    format!("x-ms-documentdb-partitionkeyrangeid: {id}\r\n")
}

/// The RU/s at which a new container has so many key ranges.
pub(crate) fn throughput_for(ranges: usize) -> usize {
    6000 * ranges
}

pub(crate) fn definition(default_ttl: Option<u32>) -> String {
    let container = json!({
        "id": "orders",
        "partitionKey": { "paths": ["/pk"], "kind": "Hash", "version": 2 },
        "indexingPolicy": { "fullTextIndexes": [{ "path": "/note" }] },
        "fullTextPolicy": { "fullTextPaths": [{ "path": "/note" }] },
        "defaultTtl": default_ttl,
    });
    container.to_string()
}

impl Connection {
    pub(crate) fn open(port: u16) -> Result<Self> {
        let socket = TcpStream::connect(("127.0.0.1", port))?;
        socket.set_nodelay(true)?;
        socket.set_read_timeout(Some(REPLY_TIMEOUT))?;
        let date =
            DateTime::<Utc>::from(SystemTime::now()).format("%a, %d %b %Y %T GMT").to_string();
        Ok(Self { stream: BufReader::new(socket), key: AccountKey::default(), date })
    }

    pub(crate) fn create_container(&mut self, ranges: usize) -> Result<()> {
        self.send("POST", "/dbs", "", r#"{"id":"shop"}"#)?.expect(201)?;
        let throughput = format!("x-ms-offer-throughput: {}\r\n", throughput_for(ranges));
        self.send("POST", "/dbs/shop/colls", &throughput, &definition(None))?.expect(201).map(drop)
    }

    /// The number that `read` finds in each row, of every page of each scope in turn.
    pub(crate) fn all_rows(
        &mut self,
        scopes: &[String],
        query: &str,
        read: impl Fn(&Value) -> Option<usize>,
    ) -> Result<Vec<usize>> {
        let mut found = Vec::new();
        for scope in scopes {
            let mut page = Some(self.query(scope, query, None)?);
            while let Some(mut reply) = page {
                let next = reply.continuation.take();
                for row in reply.json()?["Documents"].as_array().context("no rows")? {
                    found.push(read(row).with_context(|| format!("an unexpected row: {row}"))?);
                }
                page = next.map(|token| self.query(scope, query, Some(&token))).transpose()?;
            }
        }
        Ok(found)
    }

    pub(crate) fn query(
        &mut self,
        scope: &str,
        query: &str,
        continuation: Option<&str>,
    ) -> Result<Reply> {
        let mut headers = format!(
            "{scope}x-ms-documentdb-isquery: true\r\nx-ms-max-item-count: 100\r\n\
             x-ms-documentdb-query-enablecrosspartition: true\r\n"
        );
        headers.extend(continuation.map(|token| format!("x-ms-continuation: {token}\r\n")));
        self.send("POST", DOCS, &headers, &json!({ "query": query, "parameters": [] }).to_string())?
            .expect(200)
    }

    /// Each of `headers` ends in CRLF.
    pub(crate) fn send(
        &mut self,
        method: &str,
        path: &str,
        headers: &str,
        body: &str,
    ) -> Result<Reply> {
        let authorization = if path.starts_with("/_cosmolite/") {
            format!("Bearer {}", self.key.as_str())
        } else {
            self.key.authorization(&method.parse()?, path, &self.date)?
        };
        let content_type = if headers.contains("isquery") { "query+json" } else { "json" };
        let request = format!(
            "{method} {path} HTTP/1.1\r\nhost: localhost\r\naccept: application/json\r\n\
             authorization: {authorization}\r\nx-ms-date: {}\r\nx-ms-version: 2020-07-15\r\n\
             x-ms-activity-id: 00112233-4455-6677-8899-aabbccddeeff\r\nuser-agent: cosmolite-bench\r\n\
             content-type: application/{content_type}\r\n{headers}content-length: {}\r\n\r\n{body}",
            self.date,
            body.len()
        );
        self.stream.get_mut().write_all(request.as_bytes())?;
        self.receive()
    }

    fn receive(&mut self) -> Result<Reply> {
        let status = self.line()?.split(' ').nth(1).context("no status line")?.parse()?;
        let (mut length, mut continuation) = (None, None);
        while let Some((name, value)) = self.line()?.split_once(": ") {
            if name.eq_ignore_ascii_case("content-length") {
                length = Some(value.parse()?);
            } else if name.eq_ignore_ascii_case("x-ms-continuation") {
                continuation = Some(value.to_owned());
            }
        }
        let body = match length {
            Some(length) => self.bytes(length)?,
            None if status == 204 => Vec::new(),
            None => self.chunks()?,
        };
        Ok(Reply { status, continuation, body: String::from_utf8(body)? })
    }

    fn chunks(&mut self) -> Result<Vec<u8>> {
        let mut body = Vec::new();
        loop {
            let length = usize::from_str_radix(&self.line()?, 16)?;
            body.extend(self.bytes(length)?);
            self.line()?;
            if length == 0 {
                return Ok(body);
            }
        }
    }

    fn line(&mut self) -> Result<String> {
        let mut line = String::new();
        self.stream.read_line(&mut line)?;
        line.truncate(line.trim_end().len());
        Ok(line)
    }

    fn bytes(&mut self, count: usize) -> Result<Vec<u8>> {
        let mut bytes = vec![0; count];
        self.stream.read_exact(&mut bytes)?;
        Ok(bytes)
    }
}
