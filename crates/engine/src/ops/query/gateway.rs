//! A query with no scope. The gateway refuses one whose answers would need merging, and runs any
//! other on one key range after another.

use cosmolite_model::{Epk, EpkRange};
use cosmolite_sql::{GatewayOptions, GatewayRefusal, Query};
use serde::{Deserialize, Serialize};

use crate::ops::txn::Call;
use crate::store::View;
use crate::{Error, Page, Paging, QueryRequest, Result, Scope};

/// A Direct query, or one with a scope, goes straight to its partition.
pub(super) fn is_in_charge(call: &Call<'_>, request: &QueryRequest) -> bool {
    let Scope { key, range_id, epk } = &request.scope;
    let names_keys = call.container.key.range(key.as_ref()) != Ok(None);
    !call.context.direct && !names_keys && range_id.is_none() && epk.is_none()
}

pub(super) fn check(call: &Call<'_>, query: &Query, request: &QueryRequest) -> Result<()> {
    if !is_in_charge(call, request) {
        return Ok(());
    }
    let options = GatewayOptions {
        cross_partition: request.cross_partition,
        parallelize: request.parallelize,
        continuation_expected: request.continuation_expected.unwrap_or(true),
    };
    query.gateway_refusal(&call.container.key.schema, options)?.map_or(Ok(()), |it| Err(it.into()))
}

impl From<GatewayRefusal> for Error {
    fn from(refusal: GatewayRefusal) -> Self {
        let mut error = Self::bad_request(refusal.to_string()).bare();
        (error.substatus, error.additional_info) = match refusal {
            GatewayRefusal::NonValueAggregate => (None, None),
            GatewayRefusal::CrossPartitionDisabled { plan } => (None, plan),
            GatewayRefusal::NeedsClient { plan } => (Some(1004), Some(plan)),
        };
        error
    }
}

/// One page, from the next key range of the view. Even a range with no rows takes a page.
pub(super) fn walk(
    view: &View,
    paging: &Paging,
    run: impl FnOnce(&View, &Paging) -> Result<Page>,
) -> Result<Page> {
    let mut leg = Leg::resumed(view, paging.continuation.as_deref())?;
    let part = View { keys: leg.keys(), ..view.clone() };
    let mut page = run(&part, &Paging { continuation: leg.token.take(), ..*paging })?;
    let rest = leg.after(page.continuation.take(), view);
    page.continuation = rest.and_then(|rest| rest.into_continuation(view));
    Ok(page)
}

/// The keys that one page reads, and how far it has got in them. As JSON it is the gateway's
/// continuation. It names keys rather than a range id, so it survives a split.
#[derive(Debug, Serialize, Deserialize)]
struct Leg {
    token: Option<String>,
    range: Bounds,
}

#[derive(Debug, Serialize, Deserialize)]
struct Bounds {
    min: Epk,
    max: Epk,
}

impl Leg {
    /// Where a walk over the view's key ranges starts or goes on.
    fn resumed(view: &View, continuation: Option<&str>) -> Result<Self> {
        match continuation.filter(|token| !token.is_empty()) {
            None => Ok(Self::starting_at(view.keys.start.clone(), view)),
            Some(wrapped) if wrapped.starts_with('{') => {
                let leg = serde_json::from_str(wrapped).ok();
                let fits =
                    |leg: &Self| leg.range.min < leg.range.max && view.keys.covers(&leg.keys());
                leg.filter(fits).ok_or_else(Error::invalid_continuation)
            }
            // A token is left unwrapped while one range has all of the view.
            Some(plain) => {
                let range = Bounds { min: view.keys.start.clone(), max: view.keys.end.clone() };
                Ok(Self { token: Some(plain.to_owned()), range })
            }
        }
    }

    fn starting_at(min: Epk, view: &View) -> Self {
        let partition = &view.contents.partitions[view.contents.partition_index(&min)];
        let max = (&partition.range.keys.end).min(&view.keys.end).clone();
        Self { token: None, range: Bounds { min, max } }
    }

    fn keys(&self) -> EpkRange {
        EpkRange { start: self.range.min.clone(), end: self.range.max.clone() }
    }

    /// What is left after a page that ended with `token`.
    fn after(self, token: Option<String>, view: &View) -> Option<Self> {
        match token {
            Some(_) => Some(Self { token, ..self }),
            None => {
                (self.range.max < view.keys.end).then(|| Self::starting_at(self.range.max, view))
            }
        }
    }

    fn into_continuation(self, view: &View) -> Option<String> {
        if self.keys() == view.keys { self.token } else { serde_json::to_string(&self).ok() }
    }
}
