//! The control API under `/_cosmolite/`: what a test or a person does to the emulator, as opposed
//! to what an application asks of the service.

mod account;

use std::borrow::Cow;
use std::str::FromStr;
use std::sync::Arc;

use bytes::Bytes;
use cosmolite_engine::{Account, ContainerPath, Error, ImportError, Result, Status};
use http::{Method, Response};
use percent_encoding::percent_decode_str;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::gateway::json_response;
use crate::runtime::executor::Executor;
use crate::runtime::scheduler::Purger;
use crate::runtime::work::blocking;

const ROUTES: [&str; 11] = [
    "health",
    "clock",
    "stats",
    "settings",
    "reset",
    "split",
    "snapshots",
    "faults",
    "requests",
    "declarations",
    "items",
];

/// The name of the control route that `path` is for, if any.
pub(crate) fn route(path: &str) -> Option<&str> {
    let rest = path.trim_start_matches('/').strip_prefix("_cosmolite")?;
    (rest.is_empty() || rest.starts_with('/')).then(|| rest.trim_matches('/'))
}

/// Whether the route needs no key.
pub(crate) fn is_open(route: &str) -> bool {
    route == "health"
}

/// An account with its fault rules, request log and purge. Clones share them.
#[derive(Clone)]
pub struct Control {
    pub(crate) executor: Arc<Executor>,
    pub(crate) purger: Arc<Purger>,
}

impl Control {
    pub fn new(account: Account) -> Self {
        let account = Arc::new(account);
        let purger = Arc::new(Purger::new(Arc::clone(&account)));
        Self { executor: Arc::new(Executor::new(account)), purger }
    }

    /// For reading. A change goes through [`Self::apply`].
    pub fn account(&self) -> &Account {
        &self.executor.account
    }

    /// Makes a change on this thread, and tells the purge that the clock may have moved.
    pub fn apply<T>(&self, change: impl FnOnce(&Account) -> T) -> T {
        let outcome = change(self.account());
        self.purger.reschedule();
        outcome
    }

    /// The part of a reset that lies outside the account.
    pub fn clear_faults_and_log(&self) {
        self.executor.faults.clear();
        self.executor.log.clear();
    }

    /// `query` is the part of the URL after `?`.
    pub(crate) async fn answer(
        &self,
        method: &Method,
        route: &str,
        query: &str,
        body: Bytes,
    ) -> Result<Response<Bytes>> {
        let decoded: Vec<Cow<'_, str>> = route
            .split('/')
            .map(|segment| percent_decode_str(segment).decode_utf8_lossy())
            .collect();
        let segments: Vec<&str> = decoded.iter().map(AsRef::as_ref).collect();
        let Executor { account, faults, log, .. } = &*self.executor;
        match (method.as_str(), &segments[..]) {
            ("GET" | "HEAD", ["health"]) => {
                reply(json!({ "status": "ready", "version": env!("CARGO_PKG_VERSION") }))
            }
            ("GET", ["clock"]) => reply(account.clock()),
            ("POST", ["clock"]) => self.change(parse(&body)?, account::change_clock).await,
            ("GET", ["stats"]) => reply(blocking(account, Account::stats).await?),
            ("GET", ["settings"]) => reply(account.settings()),
            ("PATCH", ["settings"]) => self.change(parse(&body)?, account::change_settings).await,
            ("POST", ["split"]) => self.change(parse(&body)?, account::split).await,
            ("POST", ["reset"]) => self
                .change(parse(&body)?, account::reset)
                .await
                .inspect(|_| self.clear_faults_and_log()),

            ("GET", ["snapshots"]) => reply(snapshots(account)),
            ("PUT", ["snapshots", name]) => self.on_snapshot(name, Account::save_snapshot).await,
            ("DELETE", ["snapshots", name]) => {
                self.on_snapshot(name, Account::delete_snapshot).await
            }
            ("POST", ["snapshots", name, "restore"]) => {
                self.on_snapshot(name, Account::restore_snapshot).await
            }

            ("GET", ["faults"]) => reply(json!({ "faults": faults.list() })),
            ("POST", ["faults"]) => reply(faults.add(parse(&body)?)?),
            ("DELETE", ["faults"]) => {
                faults.clear();
                reply(json!({}))
            }
            ("DELETE", ["faults", id]) => faults.remove(id).and_then(|()| reply(json!({}))),
            ("GET", ["requests"]) => {
                reply(json!({ "requests": log.after(parameter(query, "after")?) }))
            }
            ("DELETE", ["requests"]) => {
                log.clear();
                reply(json!({}))
            }

            ("GET", ["declarations"]) => {
                reply(json!({ "declarations": blocking(account, Account::declarations).await? }))
            }
            ("POST", ["declarations"]) => {
                self.change(parse(&body)?, |account, declared| {
                    account.declare(&declared).map(|()| json!({}))
                })
                .await
            }
            ("GET", ["items", database, container]) => {
                let (path, first) =
                    (ContainerPath::by_id(database, container), parameter(query, "from")?);
                reply(blocking(account, move |account| account.export_items(&path, first)).await??)
            }
            ("POST", ["items", database, container]) => {
                let path = ContainerPath::by_id(database, container);
                self.change((path, body, parameter(query, "check")?), import).await
            }

            (_, [name, ..]) if ROUTES.contains(name) => Err(Error::method_not_allowed()),
            _ => {
                let text = format!("The control API has the routes {}.", ROUTES.join(", "));
                Err(Error::new(Status::NotFound, text).bare())
            }
        }
    }

    async fn on_snapshot(
        &self,
        name: &str,
        act: fn(&Account, &str) -> Result<()>,
    ) -> Result<Response<Bytes>> {
        self.change(name.to_owned(), move |account, name| {
            act(account, &name).map(|()| snapshots(account))
        })
        .await
    }

    /// Runs off the I/O threads, and answers once the change is durable.
    async fn change<Input, Answer>(
        &self,
        input: Input,
        apply: impl FnOnce(&Account, Input) -> Result<Answer> + Send + 'static,
    ) -> Result<Response<Bytes>>
    where
        Input: Send + 'static,
        Answer: Serialize + Send + 'static,
    {
        let control = self.clone();
        let work = move |_: &Account| control.apply(|account| apply(account, input));
        let answer = blocking(&self.executor.account, work).await??;
        self.executor.durable().await?;
        reply(answer)
    }
}

fn reply(answer: impl Serialize) -> Result<Response<Bytes>> {
    Ok(json_response(&answer))
}

fn snapshots(account: &Account) -> Value {
    json!({ "snapshots": account.snapshot_names() })
}

/// The body is JSON Lines.
fn import(
    account: &Account,
    (path, body, only_check): (ContainerPath, Bytes, bool),
) -> Result<Value> {
    let lines = (1..)
        .zip(body.split(|&byte| byte == b'\n'))
        .filter(|(_, line)| !line.trim_ascii().is_empty());
    let (numbers, items): (Vec<usize>, Vec<_>) = lines.unzip();
    account.import_items(&path, &items, only_check).map_err(
        |ImportError { index, mut error }| {
            if let Some(index) = index {
                error.text = format!("Line {}: {}", numbers[index], error.text);
            }
            error
        },
    )?;
    Ok(json!({ "items": items.len() }))
}

/// Its type's default if it is absent.
fn parameter<T: FromStr + Default>(query: &str, name: &str) -> Result<T> {
    let text = query.split('&').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='));
    let invalid = |_| Error::bad_request(format!("The parameter '{name}' is invalid.")).bare();
    text.map_or_else(|| Ok(T::default()), |text| text.parse().map_err(invalid))
}

/// No body counts as `{}`.
fn parse<Body: DeserializeOwned>(body: &[u8]) -> Result<Body> {
    let refuse = |cause: &dyn std::fmt::Display| {
        Error::bad_request(format!("The body is invalid: {cause}.")).bare()
    };
    match body.trim_ascii() {
        [] => serde_json::from_slice(b"{}"),
        object @ [b'{', ..] => serde_json::from_slice(object),
        _ => return Err(refuse(&"it must be a JSON object")),
    }
    .map_err(|cause| refuse(&cause))
}
