//! Runs cases in a database of its own.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use cosmolite::AccountKey;
use http::{HeaderName, Request, Response, StatusCode};
use http_body_util::Full;
use serde_json::{Map, Value, json};
use tokio::time::sleep;

use super::account::Account;
use super::case::{Case, Step};
use super::expectation::number_in_header;
use crate::cli::rest;

/// The cases that need no settings of their own use this, each under its own partition key.
const COMMON_CONTAINER: &str = "common";
const REPEAT_AFTER: Duration = Duration::from_millis(100);
/// A step is repeated, or retried after a 429, for no longer than this.
const STEP_TIME_MAX: Duration = Duration::from_secs(30);

pub(super) enum Verdict {
    Agrees,
    /// It has a line for each check that went otherwise.
    Differs(Vec<String>),
    NotRun(String),
}

pub(super) struct Runner<'a> {
    account: &'a Account,
    read_only_key: Option<AccountKey>,
    pub(super) database: String,
    pub(super) request_units: f64,
    /// The values of `$key`, `$container` and whatever steps have saved, by their names.
    variables: BTreeMap<String, String>,
}

impl<'a> Runner<'a> {
    pub(super) fn new(account: &'a Account, read_only_key: Option<AccountKey>) -> Self {
        let database = format!("cosmolite-compare-{:016x}", fastrand::u64(..));
        let variables = [("$database".into(), database.clone())].into();
        Self { account, read_only_key, database, request_units: 0.0, variables }
    }

    pub(super) async fn create_database(&mut self) -> Result<()> {
        let step = Step::request("POST /dbs", Some(json!({ "id": self.database })));
        self.require(&step, "cannot create a database, which needs the account's read-write key")
            .await
    }

    pub(super) async fn create_common_container(&mut self) -> Result<()> {
        let step = create_container(COMMON_CONTAINER, Map::new(), None);
        self.require(&step, "cannot create a container").await
    }

    /// It is no error if the database was never made.
    pub(super) async fn delete_database(&mut self) -> Result<()> {
        let reply = self.send(&Step::request("DELETE /dbs/$database", None)).await?;
        match reply.status() {
            StatusCode::NO_CONTENT | StatusCode::NOT_FOUND => Ok(()),
            status => bail!("the endpoint answered {status}"),
        }
    }

    pub(super) async fn run(&mut self, case: &Case, number: usize) -> Result<Verdict> {
        if case.checks.is_empty() {
            return Ok(Verdict::NotRun(case.left_out.clone().unwrap_or_default()));
        }
        if self.read_only_key.is_none() && case.checks.iter().any(|step| step.read_only_key) {
            return Ok(Verdict::NotRun("It needs --read-only-key.".into()));
        }
        let name = format!("case{number}");
        let container = if case.container.is_some() { &name } else { COMMON_CONTAINER };
        self.variables
            .extend([("$key".into(), name.clone()), ("$container".into(), container.into())]);
        let Some(settings) = case.container.clone() else { return self.check(case).await };

        let create = create_container(&name, settings, case.autoscale_max_throughput);
        if let Some(difference) = self.take(&create).await? {
            return Ok(Verdict::NotRun(format!("The account refused its container: {difference}")));
        }
        let verdict = self.check(case).await?;
        // An account may have a cap on its total throughput, so each container goes at once.
        self.send(&Step::request("DELETE /dbs/$database/colls/$container", None)).await?;
        Ok(verdict)
    }

    async fn check(&mut self, case: &Case) -> Result<Verdict> {
        let creates = case.items.iter().cloned().map(|mut item| {
            item.insert("pk".into(), "$key".into());
            Step::request("POST docs", Some(item.into()))
        });
        for step in Vec::from_iter(creates).iter().chain(&case.given) {
            if let Some(difference) = self.take(step).await? {
                return Ok(Verdict::NotRun(format!("{}: {difference}", step.title())));
            }
        }
        let mut differences = Vec::new();
        for step in &case.checks {
            differences.extend(self.take(step).await?.map(|it| format!("{}: {it}", step.title())));
        }
        Ok(if differences.is_empty() { Verdict::Agrees } else { Verdict::Differs(differences) })
    }

    async fn require(&mut self, step: &Step, failure: &str) -> Result<()> {
        let Some(difference) = self.take(step).await? else { return Ok(()) };
        bail!("{failure}: {}", self.account.redact(&difference))
    }

    /// Returns how the reply differs from what the step expects.
    async fn take(&mut self, step: &Step) -> Result<Option<String>> {
        let (started, mut reply) = (Instant::now(), self.send(step).await?);
        while let Some(unfinished) = &step.repeat_while
            && unfinished.difference(&reply, |text| self.fill(text)).is_none()
            && started.elapsed() < STEP_TIME_MAX
        {
            sleep(REPEAT_AFTER).await;
            reply = self.send(step).await?;
        }
        let body: Value = serde_json::from_slice(reply.body()).unwrap_or_default();
        for (name, pointer) in &step.save {
            let value = body.pointer(pointer).and_then(Value::as_str);
            self.variables.extend(value.map(|value| (format!("${name}"), value.to_owned())));
        }
        Ok(step.expect.difference(&reply, |text| self.fill(text)))
    }

    /// Waits out a 429, unless that is what the step is after.
    async fn send(&mut self, step: &Step) -> Result<Response<Bytes>> {
        let started = Instant::now();
        loop {
            let reply = self.account.send(self.request(step)?).await?;
            self.request_units +=
                number_in_header(&reply, "x-ms-request-charge").unwrap_or_default();
            let is_throttled = reply.status() == 429 && step.expect.status != Some(429);
            if !is_throttled || started.elapsed() > STEP_TIME_MAX {
                return Ok(reply);
            }
            let millis = number_in_header(&reply, "x-ms-retry-after-ms").unwrap_or_default();
            sleep(Duration::from_millis(millis as u64).clamp(REPEAT_AFTER, STEP_TIME_MAX)).await;
        }
    }

    fn request(&self, step: &Step) -> Result<Request<Full<Bytes>>> {
        let send = step.send.as_deref().unwrap_or("POST docs");
        let (method, path) = send.split_once(' ').context("a step sends a method and a path")?;
        let mut defaults = vec![("content-type", "application/json")];
        let mut path = path.to_owned();
        if !path.starts_with('/') {
            path.insert_str(0, "/dbs/$database/colls/$container/");
            defaults.push(("x-ms-documentdb-partitionkey", r#"["$key"]"#));
        }
        if step.query.is_some() {
            defaults.extend([
                ("content-type", "application/query+json"),
                ("x-ms-documentdb-isquery", "true"),
            ]);
        }
        let json = step.query.as_ref().map(|query| json!({ "query": query })).or(step.body.clone());
        let body = match &step.body_base64 {
            Some(text) => BASE64_STANDARD.decode(text)?,
            None => {
                json.map(|json| self.fill_json(json).to_string()).unwrap_or_default().into_bytes()
            }
        };
        let key =
            self.read_only_key.as_ref().filter(|_| step.read_only_key).unwrap_or(&self.account.key);
        let mut request =
            rest::signed(key, method.parse()?, &self.fill(&path))?.body(body.into())?;
        let defaults = defaults.into_iter().map(|(name, value)| (name, Some(value)));
        let own = step.headers.iter().map(|(name, value)| (name.as_str(), value.as_deref()));
        for (name, value) in defaults.chain(own) {
            match value {
                Some(value) => request
                    .headers_mut()
                    .insert(name.parse::<HeaderName>()?, self.fill(value).parse()?),
                None => request.headers_mut().remove(name),
            };
        }
        Ok(request)
    }

    fn fill(&self, text: &str) -> String {
        self.variables.iter().fold(text.to_owned(), |text, (name, value)| text.replace(name, value))
    }

    /// Also makes `{"$repeat": [value, count]}` into a long string or array.
    fn fill_json(&self, value: Value) -> Value {
        if let (part, Some(count)) = (&value["$repeat"][0], value["$repeat"][1].as_u64()) {
            let count = count as usize;
            return part.as_str().map_or_else(
                || vec![part.clone(); count].into(),
                |text| text.repeat(count).into(),
            );
        }
        match value {
            Value::String(text) => self.fill(&text).into(),
            Value::Array(elements) => elements.into_iter().map(|it| self.fill_json(it)).collect(),
            Value::Object(members) => {
                members.into_iter().map(|(name, it)| (name, self.fill_json(it))).collect()
            }
            other => other,
        }
    }
}

/// With no throughput named, a provisioned account gives its least, and a serverless one needs none.
fn create_container(
    id: &str,
    mut settings: Map<String, Value>,
    autoscale_max: Option<u32>,
) -> Step {
    settings.insert("id".into(), id.into());
    settings
        .entry("partitionKey")
        .or_insert(json!({ "paths": ["/pk"], "kind": "Hash", "version": 2 }));
    let mut step = Step::request("POST /dbs/$database/colls", Some(settings.into()));
    let autoscale = autoscale_max.map(|max| json!({ "maxThroughput": max }).to_string());
    step.headers.insert("x-ms-cosmos-offer-autopilot-settings".into(), autoscale);
    step
}
