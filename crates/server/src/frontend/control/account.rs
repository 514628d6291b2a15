//! The routes that change the account as a whole.

use cosmolite_engine::{
    Account, AccountOptions, ClockReading, ContainerPath, Error, Result, Settings, Status,
};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::runtime::Runtime;

// A misspelt member is refused, since a test that ran without its setting would prove nothing.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct ClockChange {
    frozen: Option<bool>,
    advance_seconds: Option<u64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct SettingsChange {
    throttle: Option<bool>,
    purge_delay_seconds: Option<u32>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Reset {
    #[serde(default)]
    force: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Split {
    database: String,
    container: String,
    range: Option<u32>,
}

pub(super) fn change_clock(account: &Account, change: ClockChange) -> Result<ClockReading> {
    let was_frozen = account.clock().frozen;
    if let Some(frozen) = change.frozen {
        account.set_frozen(frozen);
    }
    if let Some(seconds) = change.advance_seconds {
        // A refused request leaves no part of its change behind.
        account.advance_clock(seconds).inspect_err(|_| account.set_frozen(was_frozen))?;
    }
    Ok(account.clock())
}

pub(super) fn change_settings(account: &Account, change: SettingsChange) -> Result<Settings> {
    account.update_settings(|settings| {
        settings.throttle = change.throttle.unwrap_or(settings.throttle);
        settings.purge_delay_seconds =
            change.purge_delay_seconds.unwrap_or(settings.purge_delay_seconds);
    });
    Ok(account.settings())
}

/// Sets the members that `changes` has, and leaves the others.
pub(super) fn change_options(
    account: &Account,
    changes: Map<String, Value>,
) -> Result<AccountOptions> {
    let mut options = json!(account.options());
    for (name, value) in changes {
        if options.get(&name).is_none() {
            let known: Vec<_> = options.as_object().into_iter().flat_map(Map::keys).collect();
            let text = format!("There is no option '{name}'. The options are {known:?}.");
            return Err(Error::plain_bad_request(text));
        }
        options[name] = value;
    }
    let options = serde_json::from_value(options).map_err(Error::invalid_input)?;
    account.configure(options, &account.topology().layout()).map(|()| account.options())
}

pub(super) fn reset(runtime: &Runtime, reset: Reset) -> Result<ClockReading> {
    let account = &runtime.account;
    if account.is_durable() && !reset.force {
        let text = "A reset would delete the data in the emulator's --data-path. To do that, send \
                    {\"force\": true}, or run 'cosmolite reset --force'.";
        return Err(Error::plain(Status::Conflict, text));
    }
    runtime.reset()?;
    Ok(account.clock())
}

pub(super) fn split(account: &Account, split: Split) -> Result<Value> {
    let container = ContainerPath::by_id(&split.database, &split.container);
    let children = account.split(&container, split.range)?;
    Ok(json!({ "children": children.iter().map(u32::to_string).collect::<Vec<_>>() }))
}
