//! Decodes calls on databases, containers, users, permissions, scripts, conflicts and offers.

use std::sync::Arc;

use cosmolite_engine::{
    Error, MetadataAction, MetadataCall, MetadataFeed, MetadataOptions, Migration, Name,
    OfferHeaders, Result, Scope, TokenMint,
};
use http::Method;

use super::{data, owned};
use crate::protocol::headers::is_true;
use crate::protocol::{Call, RequestHeaders};

pub(super) fn decode(
    call: &Call<'_>,
    feed: MetadataFeed,
    name: Option<Name>,
    mint: impl FnOnce() -> Result<Arc<dyn TokenMint>>,
) -> Result<MetadataCall> {
    let (action, headers) = (action(call, name)?, call.headers);
    let options = MetadataOptions {
        conditions: call.conditions(),
        offer: offer_headers(headers)?,
        api_version: owned(headers.version),
        quota_info: is_true(headers.quota_info),
        partition_statistics: is_true(headers.partition_statistics),
        lacks_scope: headers.partition_key.or(headers.range_id).is_none()
            && !is_true(headers.cross_partition),
        scope: match feed {
            MetadataFeed::Conflicts { .. } => data::scope(headers)?,
            _ => Scope::default(),
        },
        tokens: matches!(feed, MetadataFeed::Permissions { .. }).then(mint).transpose()?,
    };
    Ok(MetadataCall { feed, action, options })
}

fn action(call: &Call<'_>, name: Option<Name>) -> Result<MetadataAction> {
    Ok(match (call.method, name) {
        (&Method::GET, None) => MetadataAction::List { paging: call.paging()? },
        (&Method::POST, None) if call.headers.marks_query() => {
            MetadataAction::Query { body: call.query_body()?, paging: call.paging()? }
        }
        (&Method::POST, None) if is_true(call.headers.is_upsert) => {
            MetadataAction::Upsert { body: call.json_body()? }
        }
        (&Method::POST, None) => MetadataAction::Create { body: call.json_body()? },
        (&Method::GET, Some(name)) => MetadataAction::Read { name },
        (&Method::PUT, Some(name)) => MetadataAction::Replace { name, body: call.json_body()? },
        (&Method::DELETE, Some(name)) => MetadataAction::Delete { name },
        _ => return Err(Error::method_not_allowed()),
    })
}

fn offer_headers(headers: &RequestHeaders<'_>) -> Result<OfferHeaders> {
    let migration = match [headers.migrate_to_autoscale, headers.migrate_to_manual].map(is_true) {
        [false, false] => None,
        [true, false] => Some(Migration::ToAutoscale),
        [false, true] => Some(Migration::ToManual),
        [true, true] => return Err(Error::invalid_input("both migration headers are set")),
    };
    let (manual, autoscale) = (owned(headers.offer_throughput), owned(headers.offer_autoscale));
    Ok(OfferHeaders { manual, autoscale, migration })
}
