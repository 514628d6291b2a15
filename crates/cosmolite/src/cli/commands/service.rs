//! Requests to the service's REST API, made as an SDK makes them.

use std::time::Duration;

use anyhow::{Context, Result};
use bytes::Bytes;
use cosmolite_engine::Charge;
use cosmolite_model::{HashVersion, KeySchema, PartitionKey, PropertyPath};
use http::{HeaderMap, Method, Response, StatusCode};
use indexmap::IndexMap;
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::cli::client::Client;
use crate::cli::operands::ContainerName;
use crate::cli::output::Rows;

/// SDKs try a throttled request again this many times.
const RETRIES_MAX: usize = 9;
const RETRY_DELAY_MAX: Duration = Duration::from_secs(5);
const CONTINUATION: &str = "x-ms-continuation";

#[derive(Clone)]
pub(super) struct Call<'a> {
    method: Method,
    path: Vec<&'a str>,
    headers: Vec<(&'static str, String)>,
    body: String,
}

impl<'a> Call<'a> {
    pub(super) fn new(method: Method, path: Vec<&'a str>) -> Self {
        Self { method, path, headers: Vec::new(), body: String::new() }
    }

    /// A query of the whole container, whose key ranges the emulator merges.
    pub(super) fn query(name: &'a ContainerName, spec: &Value) -> Self {
        Self::new(Method::POST, name.path(&["docs"]))
            .header("content-type", "application/query+json")
            .header("x-ms-documentdb-isquery", true)
            .header("x-cosmolite-merge-ranges", true)
            .body(spec)
    }

    pub(super) fn header(mut self, name: &'static str, value: impl ToString) -> Self {
        self.headers.push((name, value.to_string()));
        self
    }

    /// A header is ASCII, so the key's other characters go as JSON escapes.
    pub(super) fn key(self, key: &PartitionKey) -> Self {
        let escape = |unit: u16| match u8::try_from(unit) {
            Ok(byte @ b' '..=b'~') => char::from(byte).to_string(),
            _ => format!("\\u{unit:04x}"),
        };
        let ascii: String = key.to_string().encode_utf16().map(escape).collect();
        self.header("x-ms-documentdb-partitionkey", ascii)
    }

    pub(super) fn body(self, body: impl ToString) -> Self {
        Self { body: body.to_string(), ..self }
    }
}

/// It adds up what its requests are charged.
pub(super) struct Service<'a> {
    pub(super) client: &'a Client,
    pub(super) charge: Charge,
}

impl<'a> Service<'a> {
    pub(super) fn new(client: &'a Client) -> Self {
        Self { client, charge: Charge::ZERO }
    }

    pub(super) async fn send(&mut self, call: &Call<'_>) -> Result<Response<Bytes>> {
        let mut retries = 0..RETRIES_MAX;
        loop {
            let mut request = self.client.signed(call.method.clone(), &call.path)?;
            for (name, value) in &call.headers {
                request = request.header(*name, value);
            }
            let reply = self.client.fetch(request, call.body.clone()).await?;
            if reply.status() != StatusCode::TOO_MANY_REQUESTS || retries.next().is_none() {
                self.charge += Charge::from_ru(number(reply.headers(), "x-ms-request-charge"));
                return self.client.accept(reply);
            }
            let delay =
                Duration::from_millis(number(reply.headers(), "x-ms-retry-after-ms") as u64);
            tokio::time::sleep(delay.min(RETRY_DELAY_MAX)).await;
        }
    }

    pub(super) async fn json<T: DeserializeOwned>(&mut self, call: &Call<'_>) -> Result<T> {
        Ok(serde_json::from_slice(self.send(call).await?.body())?)
    }

    /// Hands over the rows of each page of a feed or a query.
    pub(super) async fn each_page(
        &mut self,
        first: &Call<'_>,
        mut take: impl FnMut(Vec<&RawValue>) -> Result<()>,
    ) -> Result<()> {
        let mut call = first.clone();
        loop {
            let reply = self.send(&call).await?;
            let envelope: IndexMap<&str, &RawValue> = serde_json::from_slice(reply.body())?;
            let (_, rows) = envelope.iter().find(|(name, _)| !name.starts_with('_')).unzip();
            take(serde_json::from_str(rows.context("the reply has no rows")?.get())?)?;
            let Some(token) = reply.headers().get(CONTINUATION) else { return Ok(()) };
            call = first.clone().header(CONTINUATION, token.to_str()?);
        }
    }

    /// Returns how many rows it printed.
    pub(super) async fn print_rows(&mut self, call: &Call<'_>, mut rows: Rows) -> Result<u64> {
        self.each_page(call, |page| rows.extend(page.into_iter().map(RawValue::get))).await?;
        rows.finish()
    }

    /// A read of metadata, which is no part of the charge that a command reports.
    pub(super) async fn container(&self, name: &ContainerName) -> Result<Value> {
        let request = self.client.signed(Method::GET, &name.path(&[]))?;
        self.client.send(request, None).await.with_context(|| format!("cannot read {name}"))
    }

    /// Replaces the container, unless it has changed since it was read.
    pub(super) async fn replace_container(
        &self,
        name: &ContainerName,
        container: Value,
    ) -> Result<Value> {
        let etag = container["_etag"].as_str().unwrap_or_default();
        let request = self.client.signed(Method::PUT, &name.path(&[]))?.header("if-match", etag);
        let replaced = self.client.send(request, Some(container)).await;
        replaced.with_context(|| format!("cannot change {name}"))
    }

    /// Says where the container's items have their key. It is not for hashing one.
    pub(super) async fn key_schema(&self, name: &ContainerName) -> Result<KeySchema> {
        let read = self.container(name).await;
        let container = read.map_err(|error| Client::when_absent(error, || no_container(name)))?;
        let paths = container["partitionKey"]["paths"].as_array().into_iter().flatten();
        let paths = paths.filter_map(|path| PropertyPath::parse(path.as_str()?)).collect();
        Ok(KeySchema { paths, version: HashVersion::V2 })
    }
}

pub(super) fn no_container(name: &ContainerName) -> String {
    format!("there is no container {name}; 'cosmolite ls {}' lists them", name.database)
}

pub(super) fn no_database(id: &str) -> String {
    format!("there is no database {id}; 'cosmolite ls' lists them")
}

fn number(headers: &HeaderMap, name: &str) -> f64 {
    headers.get(name).and_then(|value| value.to_str().ok()?.parse().ok()).unwrap_or_default()
}
