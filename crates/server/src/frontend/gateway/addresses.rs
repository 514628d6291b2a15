//! Address resolution: where a Direct client finds the replica of each key range. That is always
//! the port that it asked on.

use std::net::Ipv6Addr;

use cosmolite_engine::{Account, Context, Error, MetadataFeed, Principal, Result};
use http::uri::Authority;
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use crate::config::BaseUrl;
use crate::protocol::{Replica, ResourcePath, Route};
use crate::transport::Scheme;

pub(crate) struct AddressRequest {
    /// The feed of databases, or of a container's items.
    target: String,
    /// Joined by commas.
    range_ids: Option<String>,
}

impl AddressRequest {
    /// `None` if the URL is about something else.
    pub(crate) fn parse(path: &str, query: &str) -> Option<Self> {
        // A `+` belongs to a rid, and is no space.
        let decode = |text| percent_decode_str(text).decode_utf8_lossy();
        let parameter = |wanted: &str| {
            let mut pairs = query.split('&').filter_map(|pair| pair.split_once('='));
            pairs.find(|(name, _)| decode(name) == wanted).map(|(_, value)| decode(value).into())
        };
        (path.trim_matches('/') == "addresses").then(|| Self {
            target: parameter("$resolveFor").unwrap_or_default(),
            range_ids: parameter("$partitionKeyRangeIds"),
        })
    }

    /// The path that the request's signature covers.
    pub(crate) fn target(&self) -> Result<ResourcePath<'_>> {
        ResourcePath::parse(&self.target)
    }

    /// A range that is gone is left out, which makes the client reload its routing map.
    pub(crate) fn answer(
        &self,
        account: &Account,
        principal: Principal,
        base_url: BaseUrl<'_>,
    ) -> Result<Value> {
        let (rid, mut replicas) = match self.target()?.route()? {
            Route::Metadata { feed: MetadataFeed::Databases, name: None } => {
                (String::new(), vec![Replica::Master])
            }
            Route::Items { container, name: None } => {
                let context = Context { principal, ..Context::default() };
                let (container, ids) = account.range_ids(&container, &context)?;
                let replicas = ids.into_iter().map(|id| Replica::Range { container, id });
                (container.to_string(), replicas.collect())
            }
            _ => return Err(Error::invalid_input("$resolveFor must be 'dbs' or a feed of items")),
        };
        if let Some(wanted) = &self.range_ids {
            replicas.retain(|replica| wanted.split(',').any(|id| id == replica.range_id()));
        }
        let origin = origin(base_url)?;
        let addresses: Vec<_> = replicas.into_iter().map(|it| describe(&origin, it)).collect();
        Ok(json!({ "_rid": rid, "Addresss": addresses, "_count": addresses.len() }))
    }
}

/// The misspellings, here and above, are the service's.
fn describe(origin: &str, replica: Replica) -> Value {
    json!({
        "isPrimary": true,
        "protocol": "rntbd",
        "physcialUri": format!("{origin}{replica}"),
        "partitionKeyRangeId": replica.range_id(),
        "partitionIndex": "0@0",
        "partitionTargetReplicaSetSize": 1,
    })
}

fn origin(base_url: BaseUrl<'_>) -> Result<String> {
    let authority: Authority = base_url.authority.parse().map_err(Error::invalid_input)?;
    let port = authority.port_u16().unwrap_or(match base_url.scheme {
        Scheme::Http => 80,
        Scheme::Https => 443,
    });
    // The .NET SDK refuses an address with an IPv6 literal.
    let is_loopback = authority.host().trim_matches(['[', ']']).parse() == Ok(Ipv6Addr::LOCALHOST);
    Ok(format!("rntbd://{}:{port}", if is_loopback { "localhost" } else { authority.host() }))
}
