//! Picks the operation for a request about anything but a deployment.

use cosmolite_engine::{Migration, Status};
use cosmolite_template::Scope;
use serde_json::{Value, json};

use crate::accounts::{self, NamedAccount, keys, regions};
use crate::error::{Error, Result};
use crate::groups;
use crate::identity::SUBSCRIPTION;
use crate::path::split_scope;
use crate::plane::{Plane, Reply};
use crate::resources::Collection;
use crate::roles::{ASSIGNMENTS, DEFINITIONS, Roles};
use crate::throughput::Throughput;

const COSMOS: &str = "Microsoft.DocumentDB";

pub(crate) fn answer(plane: Plane<'_>, method: &str, path: &[&str], body: &Value) -> Result<Reply> {
    let Some((scope, rest)) = split_scope(path) else {
        return match (method, path) {
            ("GET", ["tenants"]) => Ok(Reply::list([groups::tenant()])),
            ("GET", ["subscriptions"]) => Ok(Reply::list([groups::subscription(SUBSCRIPTION)])),
            ("HEAD", ["providers", COSMOS, "databaseAccountNames", name]) => {
                let taken = Reply { status: Status::Ok, ..Reply::NO_CONTENT };
                accounts::is_taken(plane, name)
                    .then_some(taken)
                    .ok_or_else(|| Error::not_found(name))
            }
            _ => Err(unknown(method, path)),
        };
    };
    match (method, scope.group.is_some(), rest) {
        ("GET", _, ["resources"] | ["providers", COSMOS, "databaseAccounts"]) => {
            Ok(Reply::list(accounts::list(plane, &scope)))
        }
        ("GET", false, []) => Ok(Reply::ok(groups::subscription(&scope.subscription))),
        ("GET", false, ["locations"]) => Ok(groups::locations(&scope)),
        ("GET", false, ["resourceGroups"]) => Ok(groups::list(plane, &scope)),
        ("GET", false, ["providers"]) => Ok(Reply::list([groups::provider(&scope, COSMOS)])),
        ("GET", false, ["providers", namespace])
        | ("POST", false, ["providers", namespace, "register"]) => {
            Ok(Reply::ok(groups::provider(&scope, namespace)))
        }
        ("GET", false, ["providers", COSMOS, "locations", _, "operationsStatus", _]) => {
            Ok(Reply::ok(json!({ "status": "Succeeded" })))
        }
        ("GET", true, []) => groups::get(plane, &scope).map(Reply::ok),
        ("HEAD", true, []) => groups::get(plane, &scope).map(|_| Reply::NO_CONTENT),
        ("PUT", true, []) => groups::put(plane, &scope, body),
        ("PATCH", true, []) => groups::patch(plane, &scope, body),
        ("DELETE", true, []) => groups::delete(plane, &scope),
        (_, true, ["providers", COSMOS, "databaseAccounts", name, below @ ..]) => {
            let mut reply = on_account(plane, &scope, name, method, below, body)?;
            reply.operation =
                matches!(method, "PUT" | "PATCH").then(|| finished_operation(plane, &scope));
            Ok(reply)
        }
        _ => Err(unknown(method, rest)),
    }
}

fn on_account(
    plane: Plane<'_>,
    group: &Scope,
    name: &str,
    method: &str,
    path: &[&str],
    body: &Value,
) -> Result<Reply> {
    let (account, site) = (NamedAccount::new(plane, group, name), plane.site);
    match (method, path) {
        ("PUT", []) => return account.put(body).map(Reply::ok),
        ("DELETE", []) => return account.delete().map(no_content),
        _ => account.require()?,
    }
    match (method, path) {
        ("GET", []) => account.get().map(Reply::ok),
        ("PATCH", []) => account.patch(body).map(Reply::ok),
        ("POST", ["listKeys"]) => Ok(Reply::ok(keys::all(site))),
        ("POST" | "GET", ["readonlykeys"]) => Ok(Reply::ok(keys::read_only(site))),
        ("POST", ["listConnectionStrings"]) => Ok(Reply::ok(keys::connection_strings(site))),
        ("POST", ["failoverPriorityChange"]) => {
            regions::change_priorities(plane.account, body).map(no_content)
        }
        ("POST", [action @ ("offlineRegion" | "onlineRegion")]) => {
            regions::set_online(plane.account, body, *action == "onlineRegion")?;
            Ok(Reply { status: Status::Ok, ..Reply::NO_CONTENT })
        }
        (_, [word @ (DEFINITIONS | ASSIGNMENTS), rest @ ..]) => {
            let roles = Roles { account: plane.account, account_id: &account.id, word };
            match (method, rest) {
                ("GET", []) => Ok(Reply::list(roles.list())),
                ("GET", [id]) => roles.get(id).map(Reply::ok),
                ("PUT", [id]) => roles.put(id, body).map(Reply::ok),
                ("DELETE", [id]) => roles.delete(id).map(no_content),
                _ => Err(Error::method_not_allowed()),
            }
        }
        _ => on_resource(plane, &account.id, method, path, body),
    }
}

fn on_resource(
    plane: Plane<'_>,
    account_id: &str,
    method: &str,
    path: &[&str],
    body: &Value,
) -> Result<Reply> {
    let in_collection = |length| {
        let (collection, rest) = path.split_at_checked(length)?;
        Some((Collection::at(account_id, collection)?, rest))
    };
    let found = [5, 3, 1].into_iter().find_map(in_collection);
    let (collection, rest) = found.ok_or_else(|| unknown(method, path))?;
    match (method, rest) {
        ("GET", []) => collection.list(plane),
        ("GET", [name]) => collection.get(plane, name).map(Reply::ok),
        ("PUT", [name]) => collection.put(plane, name, body).map(Reply::ok),
        ("DELETE", [name]) => collection.delete(plane, name).map(no_content),
        (_, [name, "throughputSettings", default, action @ ..])
            if collection.can_have_throughput() && default.eq_ignore_ascii_case("default") =>
        {
            let throughput = Throughput::of(plane, collection.get(plane, name)?)?;
            match (method, action) {
                ("GET", []) => throughput.get(),
                ("PUT", []) => throughput.put(body),
                ("POST", ["migrateToAutoscale"]) => throughput.migrate(Migration::ToAutoscale),
                ("POST", ["migrateToManualThroughput"]) => throughput.migrate(Migration::ToManual),
                _ => Err(unknown(method, path)),
            }
            .map(Reply::ok)
        }
        _ => Err(unknown(method, path)),
    }
}

/// No operation is kept, since each is complete before its reply.
fn finished_operation(plane: Plane<'_>, scope: &Scope) -> String {
    let subscription = Scope { group: None, ..scope.clone() }.id();
    format!(
        "{subscription}/providers/{COSMOS}/locations/{}/operationsStatus/done",
        plane.location()
    )
}

fn no_content((): ()) -> Reply {
    Reply::NO_CONTENT
}

/// It is no 404, which a client would take to mean that it may create the resource.
pub(crate) fn unknown(method: &str, path: &[&str]) -> Error {
    Error::unsupported(&format!(
        "{method} on '{}'. Its Resource Manager has resource groups, deployments, and Cosmos DB \
         accounts of the NoSQL API",
        path.join("/")
    ))
}
