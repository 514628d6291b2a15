//! The routes that bring resources and items in.

use cosmolite_engine::{Account, ContainerPath, Declaration, Error, ImportError, Result};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::request::{invalid_body, parse};
use crate::runtime::{DialledSite, Runtime};

pub(super) fn declare(account: &Account, body: &[u8]) -> Result<Value> {
    let declaration: Declaration = parse(body)?;
    // Serde cannot refuse an unknown member beside flattened ones. So a member is known if the
    // declaration writes it back.
    let (sent, known) = (parse::<Map<String, Value>>(body)?, json!(declaration));
    if let Some(unknown) = sent.keys().find(|name| known.get(name).is_none()) {
        let kind = known["kind"].as_str().unwrap_or_default();
        return Err(invalid_body(format!("a {kind} has no member `{unknown}`")));
    }
    account.declare(&declaration)?;
    Ok(json!({}))
}

/// The body is JSON Lines.
pub(super) fn import(
    account: &Account,
    path: &ContainerPath,
    body: &[u8],
    only_check: bool,
    keep_ts: bool,
) -> Result<Value> {
    let lines = (1..).zip(body.split(|&byte| byte == b'\n'));
    let (numbers, items): (Vec<usize>, Vec<_>) =
        lines.filter(|(_, line)| !line.trim_ascii().is_empty()).unzip();
    let name_line = |ImportError { index, mut error }| {
        if let Some(index) = index {
            error.text = format!("Line {}: {}", numbers[index], error.text);
        }
        error
    };
    let import = if keep_ts { Account::import_items_with_ts } else { Account::import_items };
    import(account, path, &items, only_check).map_err(name_line)?;
    Ok(json!({ "items": items.len() }))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Template {
    template: Value,
    #[serde(default)]
    parameters: Value,
}

pub(super) fn deploy(runtime: &Runtime, site: &DialledSite, body: &[u8]) -> Result<Value> {
    let Template { template, parameters } = parse(body)?;
    let outcome = runtime.manage(site, |manager| manager.deploy(&template, &parameters));
    let outcome = outcome.map_err(|error| Error::plain(error.status, error.message))?;
    Ok(
        json!({ "resources": outcome.resources, "outputs": outcome.outputs, "warnings": outcome.warnings }),
    )
}
