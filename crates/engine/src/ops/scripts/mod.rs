//! The engine's side of server-side JavaScript.
//!
//! The engine holds no interpreter: it is handed a [`ScriptEngine`]. It finds the script, opens a
//! transaction, and lends that to the script as a [`ScriptHost`]. What a script asks for are the
//! operations of any other request, so they follow the same rules and cost the same.

mod session;
pub(crate) mod triggers;

use crate::ScriptEngine;
use crate::ScriptRole;
use std::sync::Arc;

use cosmolite_model::{EpkRange, PartitionKey, json};

use session::Session;

use super::txn::Call;
use crate::catalog::Feed;
use crate::{Account, Error, Name, Outcome, Resource, Result, ScriptKind};

/// Refuses a body that does not compile.
pub(crate) fn check(account: &Account, source: &str) -> Result<()> {
    account.config.scripts.as_ref().map_or(Ok(()), |engine| engine.check(source))
}

/// Runs a stored procedure as one transaction.
pub(crate) fn execute(
    call: &mut Call<'_>,
    procedure: &Name,
    key: Option<&PartitionKey>,
    arguments: &[u8],
    log: bool,
) -> Result<Outcome> {
    call.pace.allow_blocking()?;
    let key = call.admit_key(key)?;
    call.reach.check_keys(&EpkRange::point(key.epk.clone()))?;
    let procedure =
        find(call, ScriptKind::StoredProcedure, procedure).ok_or_else(Error::not_found)?;
    let arguments = argument_list(arguments)?;
    call.script_log = log.then(String::new);
    let mut session = Session::begin(call, key)?;
    let body = session.run(&procedure, ScriptRole::Procedure { arguments })?;
    session.commit()?;
    Ok(Outcome::Json(body.unwrap_or_else(|| r#""""#.to_owned())))
}

fn argument_list(text: &[u8]) -> Result<String> {
    if text.trim_ascii().is_empty() {
        return Ok("[]".to_owned());
    }
    let arguments = json::parse(text)?;
    if arguments.as_array().is_none() {
        return Err(Error::invalid_input("a stored procedure's arguments must be a JSON array"));
    }
    Ok(arguments.to_string())
}

/// Takes the catalog's lock, so it must come before a transaction begins.
fn find(call: &Call<'_>, kind: ScriptKind, name: &Name) -> Option<Arc<Resource>> {
    call.account.catalog.read().find(feed(call, kind), name).cloned()
}

pub(crate) fn feed(call: &Call<'_>, kind: ScriptKind) -> Feed {
    Feed::under(call.container.rid(), kind.rid_kind())
}

pub(crate) fn source(script: &Resource) -> String {
    script.text("body").unwrap_or_default()
}

pub(crate) fn engine(account: &Account) -> Result<&dyn ScriptEngine> {
    let engine = account.config.scripts.as_deref();
    engine.ok_or_else(|| Error::unsupported("running scripts without `Config::scripts`"))
}
