//! What a request is, in the words that fault rules and the request log use.

use cosmolite_engine::{Account, DataCall, ItemAction, Operation};
use cosmolite_model::Text;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
}

impl OperationKind {
    /// The others are what SDKs send to find their way.
    pub(crate) fn is_on_items(self) -> bool {
        !matches!(self, Self::QueryPlan | Self::KeyRanges | Self::Metadata)
    }
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Summary {
    pub(crate) operation: OperationKind,
    /// Ids, even for a request by rid. `None` for metadata.
    pub(crate) database: Option<Text>,
    pub(crate) container: Option<Text>,
}

impl Summary {
    pub(crate) fn of(operation: &Operation, account: &Account) -> Self {
        let (operation, path) = match operation {
            Operation::Metadata(_) => (OperationKind::Metadata, None),
            Operation::KeyRanges { container, .. } => (OperationKind::KeyRanges, Some(container)),
            Operation::Data { container, call } => (kind_of(call), Some(container)),
        };
        let (database, container) = path.and_then(|path| account.container_ids(path)).unzip();
        Self { operation, database, container }
    }
}

fn kind_of(call: &DataCall) -> OperationKind {
    match call {
        DataCall::Item { operation, .. } => match operation.action {
            ItemAction::Create { .. } => OperationKind::Create,
            ItemAction::Upsert { .. } => OperationKind::Upsert,
            ItemAction::Read { .. } => OperationKind::Read,
            ItemAction::Replace { .. } => OperationKind::Replace,
            ItemAction::Patch { .. } => OperationKind::Patch,
            ItemAction::Delete { .. } => OperationKind::Delete,
        },
        DataCall::Batch(_) => OperationKind::Batch,
        DataCall::DeleteByKey { .. } => OperationKind::DeleteByKey,
        DataCall::ReadFeed { .. } => OperationKind::ReadFeed,
        DataCall::ChangeFeed(_) => OperationKind::ChangeFeed,
        DataCall::Query(_) => OperationKind::Query,
        DataCall::QueryPlan { .. } => OperationKind::QueryPlan,
        DataCall::Execute { .. } => OperationKind::Execute,
    }
}
