//! Address resolution: where a Direct client finds the replica of each key range. That is always
//! the port that it asked on, and the region that it asked.

use std::net::Ipv6Addr;

use cosmolite_engine::{Account, ContainerPath, Context, Error, RegionId, Result};
use http::uri::Authority;
use serde_json::{Value, json};

use super::{BaseUrl, Replica};

pub(crate) struct AddressLookup<'a> {
    /// With no container, the client wants the master partition.
    pub(super) container: Option<ContainerPath>,
    /// The ids are joined by commas. With none, the client wants every range.
    pub(super) range_ids: Option<&'a str>,
    pub(super) base_url: BaseUrl<'a>,
    pub(super) context: Context,
}

impl AddressLookup<'_> {
    /// A range that is gone is left out, which makes the client reload its routing map.
    pub(crate) fn resolve(&self, account: &Account) -> Result<Value> {
        let (rid, mut replicas) = match &self.container {
            None => {
                account.authorize_discovery(&self.context)?;
                (String::new(), vec![Replica::Master])
            }
            Some(path) => {
                let (container, ids) = account.range_ids(path, &self.context)?;
                let replicas = ids.into_iter().map(|id| Replica::Range { container, id });
                (container.to_string(), replicas.collect())
            }
        };
        if let Some(wanted) = self.range_ids {
            replicas.retain(|replica| wanted.split(',').any(|id| id == replica.range_id()));
        }
        let origin = origin(self.base_url)?;
        let region = self.context.region;
        let addresses: Vec<_> =
            replicas.into_iter().map(|it| describe(&origin, region, it)).collect();
        Ok(json!({ "_rid": rid, "Addresss": addresses, "_count": addresses.len() }))
    }
}

/// The misspellings, here and above, are the service's.
fn describe(origin: &str, region: Option<RegionId>, replica: Replica) -> Value {
    json!({
        "isPrimary": true,
        "protocol": "rntbd",
        "physcialUri": format!("{origin}{}", replica.path(region)),
        "partitionKeyRangeId": replica.range_id(),
        "partitionIndex": "0@0",
        "partitionTargetReplicaSetSize": 1,
    })
}

fn origin(base_url: BaseUrl<'_>) -> Result<String> {
    let authority: Authority = base_url.authority.parse().map_err(Error::invalid_input)?;
    let port = authority.port_u16().unwrap_or(base_url.scheme.default_port());
    // The .NET SDK refuses an address with an IPv6 literal.
    let is_loopback = authority.host().trim_matches(['[', ']']).parse() == Ok(Ipv6Addr::LOCALHOST);
    Ok(format!("rntbd://{}:{port}", if is_loopback { "localhost" } else { authority.host() }))
}
