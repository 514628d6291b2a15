//! The routes that change the regions.

use std::time::Duration;

use cosmolite_engine::{ContainerPath, RegionChange, Result};
use serde::{Deserialize, Deserializer};

use super::request::{invalid_body, parse};
use crate::runtime::{Outage, RegionUpdate, Runtime};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Patch {
    status: Option<Status>,
    lag_seconds: Option<f64>,
    #[serde(default, deserialize_with = "present")]
    endpoint: Option<Option<String>>,
    outage: Option<Outage>,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Status {
    Up,
    Down,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Addition {
    name: String,
    lag_seconds: Option<f64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Failover {
    region: String,
    #[serde(default)]
    force: bool,
    database: Option<String>,
    container: Option<String>,
    range: Option<u32>,
}

pub(super) fn update(runtime: &Runtime, name: &str, body: &[u8]) -> Result<()> {
    let Patch { status, lag_seconds, endpoint, outage } = parse(body)?;
    let url = |text: Option<String>| text.map(|text| text.parse()).transpose();
    let update = RegionUpdate {
        up: status.map(|status| status == Status::Up),
        lag: lag_seconds.map(lag).transpose()?,
        endpoint: endpoint.map(url).transpose().map_err(invalid_body)?,
        outage,
    };
    runtime.update_region(name, update)
}

pub(super) fn add(runtime: &Runtime, body: &[u8]) -> Result<()> {
    let Addition { name, lag_seconds } = parse(body)?;
    let lag = lag_seconds.map(lag).transpose()?;
    runtime.account.change_regions(&RegionChange::Add { name, lag })
}

pub(super) fn fail_over(runtime: &Runtime, body: &[u8]) -> Result<()> {
    let Failover { region: name, force, database, container, range } = parse(body)?;
    runtime.account.change_regions(&match (database, container, range) {
        (None, None, None) => RegionChange::Failover { name, force },
        (Some(_), Some(_), Some(_)) if force => {
            return Err(invalid_body("the move of one key range cannot be forced"));
        }
        (Some(database), Some(container), Some(range_id)) => {
            let container = ContainerPath::by_id(&database, &container);
            RegionChange::MoveRange { container, range_id, name }
        }
        _ => return Err(invalid_body("a key range needs `database`, `container` and `range`")),
    })
}

fn lag(seconds: f64) -> Result<Duration> {
    Duration::try_from_secs_f64(seconds)
        .map_err(|_| invalid_body("`lagSeconds` must be from 0 to 4,294,967,295"))
}

/// Tells a member that is `null` from one that is absent.
fn present<'de, D: Deserializer<'de>>(member: D) -> Result<Option<Option<String>>, D::Error> {
    Option::deserialize(member).map(Some)
}
