//! What a request is, in the words that fault rules and the request log use.

use cosmolite_engine::{Account, ContainerPath, MetadataFeed};
use cosmolite_model::Text;
use serde::Serialize;

use crate::protocol::{OperationKind, Route};

#[derive(Clone, Debug, Serialize)]
pub(super) struct Summary {
    pub(super) operation: OperationKind,
    /// These two are ids, even for a request by rid. A call on metadata has neither.
    pub(super) database: Option<Text>,
    pub(super) container: Option<Text>,
}

impl Summary {
    pub(super) fn of(operation: OperationKind, route: &Route, account: &Account) -> Self {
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
        Self { operation, database, container }
    }
}
