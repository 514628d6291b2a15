//! The control API under `/_cosmolite/`: what a test or a person does to the emulator, as opposed
//! to what an application asks of the service.

mod access;
mod account;
mod explain;
mod forecast;
mod regions;
mod request;
mod transfer;

use std::borrow::Cow;

use bytes::Bytes;
use cosmolite_engine::{Account, ContainerPath, Error, RegionChange, Result, Status};
use http::Response;
use http::request::Parts;
use percent_encoding::percent_decode_str;
use serde::Serialize;
use serde_json::{Value, json};

use self::request::{parameter, parse};
use crate::auth::Credentials;
use crate::protocol::response::json_response;
use crate::protocol::{Viewpoint, overloaded};
use crate::runtime::{Client, Control, DialledSite, Runtime};

const ROUTES: &str = "health, clock, stats, settings, reset, split, snapshots, faults, requests, \
                      costs, explain, declarations, items, regions, failover, roles, tokens, \
                      options, templates, forecast";

/// The name of the control route that `path` is for, if any.
pub(crate) fn route(path: &str) -> Option<&str> {
    let rest = path.trim_start_matches('/').strip_prefix("_cosmolite")?;
    (rest.is_empty() || rest.starts_with('/')).then(|| rest.trim_matches('/'))
}

/// Whether the route needs no key.
pub(crate) fn is_open(route: &str) -> bool {
    route == "health"
}

pub(crate) async fn answer(
    control: &Control,
    credentials: &Credentials,
    route: &str,
    head: &Parts,
    body: Bytes,
    viewpoint: Viewpoint<'_>,
    client: &Client,
) -> Result<Response<Bytes>> {
    let decode = |segment| percent_decode_str(segment).decode_utf8_lossy();
    let decoded: Vec<Cow<'_, str>> = route.split('/').map(decode).collect();
    let segments: Vec<&str> = decoded.iter().map(AsRef::as_ref).collect();
    let query = head.uri.query().unwrap_or_default();
    let Runtime { account, faults, log, .. } = &*control.runtime;
    let api = Api { control, client };
    let site = DialledSite::new(viewpoint, credentials);
    match (head.method.as_str(), &segments[..]) {
        ("GET" | "HEAD", ["health"]) => {
            reply(json!({ "status": "ready", "version": env!("CARGO_PKG_VERSION") }))
        }
        ("GET", ["clock"]) => reply(account.clock()),
        ("POST", ["clock"]) => {
            api.change(move |it| account::change_clock(&it.account, parse(&body)?)).await
        }
        ("GET", ["stats"]) => api.inspect(|it| Ok(it.account.stats())).await,
        ("GET", ["settings"]) => reply(account.settings()),
        ("PATCH", ["settings"]) => {
            api.change(move |it| account::change_settings(&it.account, parse(&body)?)).await
        }
        ("POST", ["split"]) => {
            api.change(move |it| account::split(&it.account, parse(&body)?)).await
        }
        ("POST", ["reset"]) => api.change(move |it| account::reset(it, parse(&body)?)).await,

        ("GET", ["snapshots"]) => api.inspect(|it| Ok(snapshots(&it.account))).await,
        ("PUT", ["snapshots", name]) => api.on_snapshot(name, Account::save_snapshot).await,
        ("DELETE", ["snapshots", name]) => api.on_snapshot(name, Account::delete_snapshot).await,
        ("POST", ["snapshots", name, "restore"]) => {
            api.on_snapshot(name, Account::restore_snapshot).await
        }

        ("GET", ["regions"]) => api.inspect(move |it| Ok(it.regions(site.viewpoint()))).await,
        ("POST", ["regions"]) => api.on_regions(site, move |it| regions::add(it, &body)).await,
        ("PATCH", ["regions", name]) => {
            let name = (*name).to_owned();
            api.on_regions(site, move |it| regions::update(it, &name, &body)).await
        }
        ("DELETE", ["regions", name]) => {
            let removal = RegionChange::Remove { name: (*name).to_owned() };
            api.on_regions(site, move |it| it.account.change_regions(&removal)).await
        }
        ("POST", ["failover"]) => {
            api.on_regions(site, move |it| regions::fail_over(it, &body)).await
        }

        ("GET", ["roles"]) => api.inspect(|it| Ok(access::roles(&it.account))).await,
        ("POST", ["roles", "definitions"]) => {
            api.on_roles(move |it| access::define(it, &body)).await
        }
        ("POST", ["roles", "assignments"]) => {
            api.on_roles(move |it| access::assign(it, &body)).await
        }
        ("DELETE", ["roles", kind @ ("definitions" | "assignments"), name]) => {
            let remove = if *kind == "definitions" { access::undefine } else { access::unassign };
            let name = (*name).to_owned();
            api.on_roles(move |it| remove(it, &name)).await
        }
        ("POST", ["tokens"]) => reply(access::token(credentials, viewpoint.dialled, &body)?),
        ("GET", ["options"]) => reply(account.options()),
        ("PATCH", ["options"]) => {
            api.change(move |it| account::change_options(&it.account, parse(&body)?)).await
        }
        ("POST", ["templates"]) => api.change(move |it| transfer::deploy(it, &site, &body)).await,

        ("GET", ["faults"]) => reply(json!({ "faults": faults.list() })),
        ("POST", ["faults"]) => reply(faults.add(parse(&body)?, account)?),
        ("DELETE", ["faults"]) => {
            faults.clear();
            reply(json!({}))
        }
        ("DELETE", ["faults", id]) => faults.remove(id).and_then(|()| reply(json!({}))),
        ("GET", ["requests"]) => {
            let sequence = parameter(query, "after")?;
            api.inspect(move |it| Ok(json!({ "requests": it.log.after(sequence, &it.account) })))
                .await
        }
        ("DELETE", ["requests"]) => {
            log.clear();
            reply(json!({}))
        }

        ("GET", ["costs"]) => api.inspect(|it| Ok(json!({ "costs": it.costs.lines() }))).await,
        ("POST", ["explain", database, container]) => {
            let path = ContainerPath::by_id(database, container);
            api.inspect(move |it| explain::explain(&it.account, &path, parse(&body)?)).await
        }
        ("POST", ["forecast"]) => {
            api.inspect(move |it| forecast::forecast(it, parse(&body)?)).await
        }

        ("GET", ["declarations"]) => {
            api.inspect(|it| Ok(json!({ "declarations": it.account.declarations() }))).await
        }
        ("POST", ["declarations"]) => {
            api.change(move |it| transfer::declare(&it.account, &body)).await
        }
        ("GET", ["items", database, container]) => {
            let path = ContainerPath::by_id(database, container);
            let first = parameter(query, "from")?;
            let export = match parameter(query, "keepTs")? {
                true => Account::export_items_with_ts,
                false => Account::export_items,
            };
            api.inspect(move |it| export(&it.account, &path, first)).await
        }
        ("POST", ["items", database, container]) => {
            let path = ContainerPath::by_id(database, container);
            let (only_check, keep_ts) = (parameter(query, "check")?, parameter(query, "keepTs")?);
            let import = move |it: &Runtime| {
                transfer::import(&it.account, &path, &body, only_check, keep_ts)
            };
            if only_check { api.inspect(import).await } else { api.change(import).await }
        }

        (_, [name, ..]) if ROUTES.split(", ").any(|route| route == *name) => {
            Err(Error::method_not_allowed())
        }
        _ => {
            Err(Error::plain(Status::NotFound, format!("The control API has the routes {ROUTES}.")))
        }
    }
}

/// Runs a route off the I/O threads, and writes its JSON there too.
struct Api<'a> {
    control: &'a Control,
    client: &'a Client,
}

impl Api<'_> {
    async fn inspect<T: Serialize>(
        &self,
        work: impl FnOnce(&Runtime) -> Result<T> + Send + 'static,
    ) -> Result<Response<Bytes>> {
        let json = self.control.inspect(move |runtime| work(runtime).map(to_json)).await?;
        self.client.hold_reply(json).map(json_response).ok_or_else(|| overloaded("unread replies"))
    }

    async fn change<T: Serialize>(
        &self,
        work: impl FnOnce(&Runtime) -> Result<T> + Send + 'static,
    ) -> Result<Response<Bytes>> {
        let json = self.control.change(move |runtime| work(runtime).map(to_json)).await?;
        Ok(json_response(self.client.hold_confirmation(json)))
    }

    /// The reply has the URLs that this client would find in the account document.
    async fn on_regions(
        &self,
        site: DialledSite,
        change: impl FnOnce(&Runtime) -> Result<()> + Send + 'static,
    ) -> Result<Response<Bytes>> {
        self.change(move |it| change(it).map(|()| it.regions(site.viewpoint()))).await
    }

    async fn on_roles(
        &self,
        change: impl FnOnce(&Account) -> Result<()> + Send + 'static,
    ) -> Result<Response<Bytes>> {
        self.change(move |it| change(&it.account).map(|()| access::roles(&it.account))).await
    }

    async fn on_snapshot(
        &self,
        name: &str,
        act: fn(&Account, &str) -> Result<()>,
    ) -> Result<Response<Bytes>> {
        let name = name.to_owned();
        self.change(move |it| act(&it.account, &name).map(|()| snapshots(&it.account))).await
    }
}

fn reply(answer: impl Serialize) -> Result<Response<Bytes>> {
    Ok(json_response(to_json(answer)))
}

fn to_json(answer: impl Serialize) -> Bytes {
    serde_json::to_vec(&answer).expect("our replies have only string keys").into()
}

fn snapshots(account: &Account) -> Value {
    json!({ "snapshots": account.snapshot_names() })
}
