//! What the properties of a request mean for the data plane. One that is left out changes nothing,
//! so the emulator's flags hold wherever a template is silent.

use cosmolite_engine::{
    Account, AccountOptions, Billing, Consistency, Priority, RegionLayout, StalenessBound,
};
use cosmolite_template::member;
use serde_json::Value;

use crate::error::{Error, Result};
use crate::json::{optional, required};

pub(super) const SERVERLESS: &str = "EnableServerless";
const OTHER_APIS: [&str; 4] = ["EnableMongo", "EnableCassandra", "EnableGremlin", "EnableTable"];

pub(super) struct Wanted {
    pub(super) options: AccountOptions,
    pub(super) regions: RegionLayout,
}

pub(super) fn read(
    account: &Account,
    kind: &Value,
    properties: &Value,
    exists: bool,
) -> Result<Wanted> {
    if !kind.as_str().is_some_and(|kind| kind.eq_ignore_ascii_case("GlobalDocumentDB")) {
        return Err(Error::unsupported(&format!(
            "an account of the kind {kind}, only the NoSQL API"
        )));
    }
    if is(properties, "createMode", "Restore")? == Some(true) {
        return Err(Error::unsupported("the restore of an account"));
    }
    let (before, mut regions) = (account.options(), account.topology().layout());
    let mut options = before;
    for (name, flag) in [
        ("disableLocalAuth", &mut options.disable_local_auth),
        ("disableKeyBasedMetadataWriteAccess", &mut options.disable_key_metadata_writes),
        ("enableBurstCapacity", &mut options.features.burst_capacity),
        ("enablePriorityBasedExecution", &mut options.features.priority_execution),
        ("enablePerRegionPerPartitionAutoscale", &mut options.features.dynamic_autoscale),
        ("enableMultipleWriteLocations", &mut regions.multi_write),
        ("enablePerPartitionAutomaticFailover", &mut regions.per_partition_failover),
    ] {
        *flag = optional(properties, name)?.unwrap_or(*flag);
    }
    if let Some(is_low) = is(properties, "defaultPriorityLevel", "Low")? {
        options.features.default_priority = if is_low { Priority::Low } else { Priority::High };
    }
    if let Some(locations) = optional::<Vec<Value>>(properties, "locations")? {
        regions.names = by_priority(&locations)?;
    }
    if let Some(limit) = optional::<i64>(member(properties, "capacity"), "totalThroughputLimit")? {
        options.total_throughput_limit = limit.try_into().ok();
    }
    options.billing = billing(properties)?.unwrap_or(options.billing);
    let is_continuous = is(member(properties, "backupPolicy"), "type", "Continuous")?;
    options.continuous_backup = is_continuous.unwrap_or(options.continuous_backup);
    read_consistency(member(properties, "consistencyPolicy"), &mut options, &mut regions)?;

    if exists && options.billing != before.billing {
        return Err(Error::bad_request(format!(
            "{SERVERLESS} cannot change once the account exists."
        )));
    }
    if exists && before.continuous_backup && !options.continuous_backup {
        return Err(Error::bad_request(
            "An account with continuous backup cannot return to periodic backup.",
        ));
    }
    warn_of_network_rules(properties);
    Ok(Wanted { options, regions })
}

/// The names of locations or of failover policies, the write region first.
pub(super) fn by_priority(locations: &[Value]) -> Result<Vec<String>> {
    let read = |(place, location): (usize, &Value)| {
        let priority = optional(location, "failoverPriority")?.unwrap_or(place);
        Ok((priority, required::<String>(location, "locationName")?))
    };
    let mut ranked = locations.iter().enumerate().map(read).collect::<Result<Vec<_>>>()?;
    ranked.sort();
    if ranked.iter().enumerate().any(|(place, (priority, _))| place != *priority) {
        return Err(Error::bad_request(
            "The failover priorities must differ, and run from 0 with no gap.",
        ));
    }
    Ok(ranked.into_iter().map(|(_, name)| name).collect())
}

fn billing(properties: &Value) -> Result<Option<Billing>> {
    let capabilities = optional::<Vec<Value>>(properties, "capabilities")?;
    let names = capabilities.iter().flatten().map(|it| required::<String>(it, "name"));
    let names = names.collect::<Result<Vec<_>>>()?;
    let has = |wanted: &str| names.iter().any(|name| name.eq_ignore_ascii_case(wanted));
    if let Some(api) = OTHER_APIS.into_iter().find(|api| has(api)) {
        return Err(Error::unsupported(&format!("the capability {api}, only the NoSQL API")));
    }
    let by_capability = capabilities.is_some().then(|| has(SERVERLESS));
    let is_serverless = by_capability.max(is(properties, "capacityMode", "Serverless")?);
    Ok(is_serverless.map(|it| if it { Billing::Serverless } else { Billing::Provisioned }))
}

fn read_consistency(
    policy: &Value,
    options: &mut AccountOptions,
    regions: &mut RegionLayout,
) -> Result<()> {
    let Some(name) = optional::<String>(policy, "defaultConsistencyLevel")? else { return Ok(()) };
    let level = Consistency::ALL.into_iter().find(|it| it.name().eq_ignore_ascii_case(&name));
    let names = Consistency::ALL.map(Consistency::name).join(", ");
    options.consistency = level.ok_or_else(|| {
        Error::bad_request(format!("'{name}' is not a consistency level. The levels are {names}."))
    })?;
    if options.consistency == Consistency::BoundedStaleness {
        let (writes, seconds) =
            (required(policy, "maxStalenessPrefix")?, required(policy, "maxIntervalInSeconds")?);
        let least = match regions.names.len() {
            ..=1 => StalenessBound { writes: 10, seconds: 5 },
            _ => StalenessBound::default(),
        };
        if writes < least.writes || !(least.seconds..=86_400).contains(&seconds) {
            return Err(Error::bad_request(format!(
                "With these regions, Bounded Staleness needs a maxStalenessPrefix of at least {} \
                 and a maxIntervalInSeconds from {} to 86400.",
                least.writes, least.seconds
            )));
        }
        regions.staleness_bound = StalenessBound { writes, seconds };
    }
    Ok(())
}

/// Nearly every template for production has these, and a refusal would only have them edited out.
fn warn_of_network_rules(properties: &Value) {
    let is_set = |name: &&str| match member(properties, name) {
        Value::Array(rules) => !rules.is_empty(),
        other => other == "Disabled",
    };
    let set: Vec<_> = ["publicNetworkAccess", "ipRules", "virtualNetworkRules", "cors"]
        .into_iter()
        .filter(is_set)
        .collect();
    if !set.is_empty() {
        tracing::warn!(
            "the account keeps {} without applying it; --host and --cors-origin say who can connect",
            set.join(" and ")
        );
    }
}

/// Whether the member is this word, if it is there.
fn is(object: &Value, name: &str, word: &str) -> Result<Option<bool>> {
    Ok(optional::<String>(object, name)?.map(|it| it.eq_ignore_ascii_case(word)))
}
