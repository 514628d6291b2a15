//! The actions that change the write region, and that take a region offline.

use cosmolite_engine::{Account, RegionChange};
use serde_json::Value;

use super::properties::by_priority;
use crate::error::{Error, Result};
use crate::json::required;

pub(crate) fn change_priorities(account: &Account, body: &Value) -> Result<()> {
    let topology = account.topology();
    let mut layout = topology.layout();
    layout.names = by_priority(&required::<Vec<Value>>(body, "failoverPolicies")?)?;
    let is_known = |name: &String| topology.named(name).is_ok();
    if layout.names.len() != topology.regions.len() || !layout.names.iter().all(is_known) {
        let names = topology.layout().names.join(", ");
        return Err(Error::bad_request(format!(
            "The policies must list the account's regions: {names}."
        )));
    }
    Ok(account.configure(account.options(), &layout)?)
}

/// The next region takes over from a write region that goes offline.
pub(crate) fn set_online(account: &Account, body: &Value, up: bool) -> Result<()> {
    let (topology, name) = (account.topology(), required::<String>(body, "region")?);
    if !up && topology.named(&name)?.id == topology.hub {
        let successor = topology.regions.iter().find(|it| it.id != topology.hub && it.is_up());
        let successor = successor
            .ok_or_else(|| Error::bad_request("No other region is online to take over."))?;
        account.change_regions(&RegionChange::Failover {
            name: successor.name.clone(),
            force: false,
        })?;
    }
    Ok(account.change_regions(&RegionChange::SetUp { name, up })?)
}
