//! The engine's side of server-side JavaScript.
//!
//! The engine holds no interpreter: it is handed a [`ScriptEngine`](crate::ScriptEngine). It finds
//! the script, opens a transaction, and lends that to the script as a
//! [`ScriptHost`](crate::ScriptHost). What a script asks for are the operations of any other
//! request, so they follow the same rules and cost the same.

mod host;
pub(crate) mod triggers;

use cosmolite_model::{EpkRange, PartitionKey, Value, json};

use self::host::Host;
use super::txn::{Call, Lease, LogicalKey};
use crate::catalog::Keys;
use crate::schema::Script;
use crate::support::halt::Attempt;
use crate::{Error, Name, Outcome, Result, ScriptKind, ScriptRole, Work};

/// An interpreter refuses a call with more.
const ARGUMENTS_MAX: usize = 65_535;

/// Runs a stored procedure as one transaction.
pub(crate) fn execute(
    call: &mut Call<'_>,
    procedure: &Name,
    key: Option<&PartitionKey>,
    arguments: &[u8],
    log: bool,
) -> Attempt<Outcome> {
    let key = call.admit_key(key)?;
    call.access.check_keys(&EpkRange::point(key.epk.clone()))?;
    let procedure =
        call.find_script(ScriptKind::StoredProcedure, procedure).and_then(|it| it.script());
    let procedure = procedure.ok_or_else(Error::not_found)?;
    let lease = Lease::acquire_for(call, Keys::One(key.epk.clone()), Work::Script)?;
    let arguments = argument_list(arguments)?;
    call.script_log = log.then(String::new);

    let body = run_procedure(call, &lease, key, procedure, arguments)?;
    Ok(Outcome::Json(body.unwrap_or_else(|| r#""""#.to_owned())))
}

/// Commits what it wrote unless it fails, and returns the body that it set.
pub(crate) fn run_procedure(
    call: &mut Call<'_>,
    lease: &Lease<'_>,
    key: LogicalKey,
    procedure: &Script,
    arguments: String,
) -> Result<Option<String>> {
    let mut host = Host::begin(call, lease, key);
    let body = host.run(procedure, ScriptRole::Procedure { arguments })?;
    host.commit().map(|_| body)
}

/// Reads a body as JavaScript's `Function.prototype.apply` reads its list of arguments.
fn argument_list(text: &[u8]) -> Result<String> {
    let given = if text.trim_ascii().is_empty() { Value::Null } else { json::parse(text)? };
    let refusal = || Error::invalid_input("a stored procedure's arguments must be a JSON array");
    match &given {
        Value::Array(_) => Ok(given.to_string()),
        Value::Null => Ok("[]".to_owned()),
        Value::Object(_) => {
            let number = |it: &Value| it.as_f64().or_else(|| it.as_str()?.trim().parse().ok());
            let length = given.get("length").and_then(number).map_or(0, |it| it as usize);
            let length =
                Some(length).filter(|length| *length <= ARGUMENTS_MAX).ok_or_else(refusal)?;
            let argument =
                |index: usize| given.get(&index.to_string()).cloned().unwrap_or(Value::Null);
            Ok(Value::from((0..length).map(argument).collect::<Vec<_>>()).to_string())
        }
        _ => Err(refusal()),
    }
}
