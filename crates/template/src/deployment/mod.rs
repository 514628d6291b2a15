//! Runs a template: its resources, its modules and its outputs.
//!
//! | Module | Job |
//! |---|---|
//! | `memo`, `run` | A value that is worked out once; what a template shares with its modules |
//! | `context`, `declaration` | `resourceGroup()` and its kin; the resources as the template lists them |
//! | `template` | One template with its parameters, and the deployment of its resources |

mod context;
mod declaration;
mod memo;
mod run;
mod template;

use self::run::Run;
use self::template::Template;
use crate::error::Result;
use crate::json::members;
use crate::provider::{Deployment, Outcome, Provider};
use crate::value::Value;

/// Validates the template, and then puts its resources.
pub fn deploy(deployment: &Deployment<'_>, provider: &dyn Provider) -> Result<Outcome> {
    validate(deployment, provider)?;
    carry_out(Run::new(deployment, provider, false))
}

/// Finds the faults that show before any resource is put. It changes nothing.
pub fn validate(deployment: &Deployment<'_>, provider: &dyn Provider) -> Result<Outcome> {
    carry_out(Run::new(deployment, provider, true))
}

fn carry_out(run: Run<'_>) -> Result<Outcome> {
    let Deployment { name, template, parameters, scope, .. } = run.deployment;
    let given = members(parameters).map(|(name, given)| Ok((name, Value::from_json(given)?)));
    let given = Value::object(given.collect::<Result<Vec<_>>>()?)?;
    let outputs = Template::new(&run, template, name, scope.clone(), &given, None)?.deploy()?;
    let mut stated = serde_json::Map::new();
    for (name, output) in outputs.as_object()?.iter() {
        let [kind, value] =
            ["type", "value"].map(|it| output.at(&it.into()).unwrap_or(Value::Null));
        let kind = kind.as_text()?;
        let mut output = serde_json::json!({ "type": kind });
        match value.to_json() {
            Ok(_) if kind.starts_with("Secure") => {}
            Ok(value) => output["value"] = value,
            Err(cause) => run.warn(format!("the output '{name}' has no value: it needs {cause}")),
        }
        stated.insert(name.to_owned(), output);
    }
    Ok(Outcome { outputs: stated, ..run.finish() })
}
