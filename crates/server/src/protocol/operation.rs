//! Which operation a call asks for. Its verb, route and headers tell, so the body is not read.

use cosmolite_engine::{MetadataFeed, ScriptKind};
use http::Method;
use serde::{Deserialize, Serialize};

use super::headers::is_true;
use super::{Call, Channel, Route};

/// Fault rules and the request log use these names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum OperationKind {
    Create,
    Upsert,
    Read,
    Replace,
    Patch,
    Delete,
    Batch,
    DeleteByKey,
    ReadFeed,
    ChangeFeed,
    Query,
    Execute,
    QueryPlan,
    KeyRanges,
    Metadata,
    Account,
    Addresses,
    Barrier,
}

impl OperationKind {
    /// `None` if the route does not take the call's verb.
    pub(crate) fn of(call: &Call<'_>, route: &Route) -> Option<Self> {
        Some(match (call.channel, call.method, route) {
            (Channel::AddressLookup { .. }, &Method::GET, _) => Self::Addresses,
            (Channel::AddressLookup { .. }, ..) => return None,
            (Channel::Replica(_), &Method::HEAD, _) => Self::Barrier,
            (_, &Method::GET, Route::Account) => Self::Account,
            (_, &Method::GET, Route::Items { name: Some(_), .. }) => Self::Read,
            (_, &Method::PUT, Route::Items { name: Some(_), .. }) => Self::Replace,
            (_, &Method::PATCH, Route::Items { name: Some(_), .. }) => Self::Patch,
            (_, &Method::DELETE, Route::Items { name: Some(_), .. }) => Self::Delete,
            (_, &Method::GET, Route::Items { name: None, .. }) => match call.headers.change_feed {
                Some(_) => Self::ChangeFeed,
                None => Self::ReadFeed,
            },
            (_, &Method::POST, Route::Items { name: None, .. }) => Self::of_post_to_items(call),
            (_, &Method::POST, Route::DeleteByKey { .. }) => Self::DeleteByKey,
            (_, &Method::GET, Route::KeyRanges { .. }) => Self::KeyRanges,
            (
                _,
                &Method::POST,
                Route::Metadata {
                    feed: MetadataFeed::Scripts { kind: ScriptKind::StoredProcedure, .. },
                    name: Some(_),
                },
            ) => Self::Execute,
            (_, _, Route::Metadata { .. }) => Self::Metadata,
            _ => return None,
        })
    }

    /// A plan request has the marks of a query too, so the order of the tests matters.
    fn of_post_to_items(call: &Call<'_>) -> Self {
        let headers = call.headers;
        if is_true(headers.is_query_plan) {
            Self::QueryPlan
        } else if is_true(headers.is_batch) {
            Self::Batch
        } else if headers.marks_query() {
            Self::Query
        } else if is_true(headers.is_upsert) {
            Self::Upsert
        } else {
            Self::Create
        }
    }

    /// The other operations are those by which an SDK finds its way.
    pub(crate) fn is_on_items(self) -> bool {
        use OperationKind::{Account, Addresses, Barrier, KeyRanges, Metadata, QueryPlan};
        !matches!(self, QueryPlan | KeyRanges | Metadata | Account | Addresses | Barrier)
    }
}
