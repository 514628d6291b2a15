//! A query with no scope. The gateway refuses one whose answers would need merging, and runs any
//! other on one key range after another.

use cosmolite_model::{Epk, EpkRange};
use cosmolite_sql::{GatewayOptions, Query};
use serde::{Deserialize, Serialize};

use crate::ops::txn::Call;
use crate::store::View;
use crate::support::halt::Attempt;
use crate::{Error, Page, Paging, QueryRequest, Result, Scope};

const AFTER_THE_LAST_ROW: &str = r#"{"token":null,"range":{"min":"FF","max":"FF"}}"#;

/// Whether the gateway runs it. A Direct query, or one with a scope, goes straight to its partition.
pub(super) fn serves(call: &Call<'_>, request: &QueryRequest) -> bool {
    let Scope { key, range_id, epk } = &request.scope;
    let names_keys = call.container.key.range(key.as_ref()) != Ok(None);
    let goes_straight = call.context.direct || request.merge_ranges;
    !goes_straight && !names_keys && range_id.is_none() && epk.is_none()
}

pub(super) fn check(call: &Call<'_>, query: &Query, request: &QueryRequest) -> Result<()> {
    if !serves(call, request) {
        return Ok(());
    }
    let options = GatewayOptions {
        cross_partition: request.cross_partition,
        parallelize: request.parallelize,
        continuation_expected: request.continuation_expected.unwrap_or(true),
    };
    query.gateway_refusal(&call.container.key.schema, options)?.map_or(Ok(()), |it| Err(it.into()))
}

/// One page, from the next key range of the view. Even a range with no rows takes a page.
///
/// The service's gateway does not look past a full page, so an empty one follows a full last page.
/// That is `None` here.
pub(super) fn walk(
    view: &View,
    paging: &Paging,
    run: impl FnOnce(&View, &Paging) -> Attempt<Page>,
) -> Attempt<Option<Page>> {
    if paging.continuation.as_deref() == Some(AFTER_THE_LAST_ROW) {
        return Ok(None);
    }
    let mut cursor = RangeCursor::resumed(view, paging.continuation.as_deref())?;
    let part = View { keys: cursor.keys(), ..view.clone() };
    let mut page = run(&part, &Paging { continuation: cursor.token.take(), ..*paging })?;
    page.continuation = match cursor.after(page.continuation.take(), view) {
        Some(rest) => rest.into_continuation(view),
        None => (page.count == paging.size.rows()).then(|| AFTER_THE_LAST_ROW.to_owned()),
    };
    Ok(Some(page))
}

/// The keys that one page reads, and how far it has got in them. As JSON it is the gateway's
/// continuation. It names keys rather than a range id, so it survives a split.
#[derive(Debug, Serialize, Deserialize)]
struct RangeCursor {
    token: Option<String>,
    range: Bounds,
}

#[derive(Debug, Serialize, Deserialize)]
struct Bounds {
    min: Epk,
    max: Epk,
}

impl RangeCursor {
    /// Where a walk over the view's key ranges starts or goes on.
    fn resumed(view: &View, continuation: Option<&str>) -> Result<Self> {
        match continuation.filter(|token| !token.is_empty()) {
            None => Ok(Self::starting_at(view.keys.start.clone(), view)),
            Some(wrapped) if wrapped.starts_with('{') => {
                let cursor = serde_json::from_str(wrapped).ok();
                let fits = |cursor: &Self| {
                    cursor.range.min < cursor.range.max && view.keys.covers(&cursor.keys())
                };
                cursor.filter(fits).ok_or_else(Error::invalid_continuation)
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
