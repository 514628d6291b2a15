//! What a request is, in the words that fault rules and the request log use.

use cosmolite_engine::{Account, ContainerPath, MetadataFeed, RegionId};
use cosmolite_model::Text;
use serde::Serialize;

use super::Runtime;
use crate::protocol::{OperationKind, Route};

#[derive(Clone, Debug, Serialize)]
pub(super) struct Summary {
    pub(super) operation: OperationKind,
    /// These two are ids, even for a request by rid. A call on metadata has neither.
    pub(super) database: Option<Text>,
    pub(super) container: Option<Text>,
    /// The name of [`Self::region_id`], in an account that has had several regions.
    region: Option<String>,
    /// `None` is the global endpoint.
    #[serde(skip)]
    endpoint: Option<RegionId>,
}

impl Summary {
    pub(super) fn of(
        operation: OperationKind,
        route: &Route,
        endpoint: Option<RegionId>,
        runtime: &Runtime,
    ) -> Self {
        let account = &runtime.account;
        let path = match (operation, route) {
            (_, Route::Items { container, .. })
            | (_, Route::KeyRanges { container } | Route::DeleteByKey { container })
            | (
                OperationKind::Execute,
                Route::Metadata { feed: MetadataFeed::Scripts { container, .. }, .. },
            ) => Some(container),
            (
                OperationKind::Barrier,
                Route::Metadata { feed: MetadataFeed::Containers { database }, name: Some(name) },
            ) => Some(&ContainerPath { database: database.clone(), container: name.clone() }),
            _ => None,
        };
        let (database, container) = path.and_then(|path| account.container_ids(path)).unzip();
        let mut summary = Self { operation, database, container, region: None, endpoint };
        if runtime.endpoints.has_had_several() {
            let name = |id| Some(account.topology().name_of(id)?.to_owned());
            summary.region = summary.region_id(account).and_then(name);
        }
        summary
    }

    /// The hub serves what comes to the global endpoint, except the account's document.
    pub(super) fn region_id(&self, account: &Account) -> Option<RegionId> {
        let hub = || (self.operation != OperationKind::Account).then(|| account.topology().hub);
        self.endpoint.or_else(hub)
    }
}
