use bytes::Bytes;
use cosmolite_model::{EpkRange, PartitionKey};

use super::{Conditions, Name, Paging};

/// A `key` is `None` when the request had no partition key header.
#[derive(Clone, Debug)]
pub enum DataCall {
    Item {
        key: Option<PartitionKey>,
        operation: ItemOperation,
        triggers: Triggers,
    },
    Batch(Batch),
    DeleteByKey {
        key: Option<PartitionKey>,
    },
    ReadFeed {
        scope: Scope,
        paging: Paging,
    },
    ChangeFeed(ChangeFeedRequest),
    Query(QueryRequest),
    /// `supported_features` is the header's comma-separated list.
    QueryPlan {
        body: Bytes,
        supported_features: Option<String>,
    },
    /// `arguments` is a JSON array, or empty.
    Execute {
        procedure: Name,
        key: Option<PartitionKey>,
        arguments: Bytes,
        log: bool,
    },
}

impl DataCall {
    /// Whether it may change an item.
    pub fn writes(&self) -> bool {
        match self {
            Self::Item { operation, .. } => operation.action.writes(),
            Self::Batch(batch) => batch.entries.iter().any(|entry| entry.operation.action.writes()),
            Self::DeleteByKey { .. } | Self::Execute { .. } => true,
            Self::ReadFeed { .. }
            | Self::ChangeFeed(_)
            | Self::Query(_)
            | Self::QueryPlan { .. } => false,
        }
    }

    /// Whether it reads for the client, and so must have caught up with a session token.
    pub(crate) fn reads(&self) -> bool {
        match self {
            Self::Batch(batch) => {
                batch.entries.iter().any(|entry| !entry.operation.action.writes())
            }
            _ => !self.writes(),
        }
    }
}

/// One operation on one item, alone, in a batch or from a script.
#[derive(Clone, Debug)]
pub struct ItemOperation {
    pub action: ItemAction,
    pub conditions: Conditions,
}

impl From<ItemAction> for ItemOperation {
    fn from(action: ItemAction) -> Self {
        Self { action, conditions: Conditions::default() }
    }
}

/// Bodies are JSON text, not yet checked.
#[derive(Clone, Debug)]
pub enum ItemAction {
    Create { body: Bytes },
    Upsert { body: Bytes },
    Read { name: Name },
    Replace { name: Name, body: Bytes },
    Patch { name: Name, body: Bytes },
    Delete { name: Name },
}

impl ItemAction {
    pub fn writes(&self) -> bool {
        !matches!(self, Self::Read { .. })
    }

    /// The item that it addresses. A create or an upsert names its item only in its body.
    pub fn name(&self) -> Option<&Name> {
        match self {
            Self::Create { .. } | Self::Upsert { .. } => None,
            Self::Read { name }
            | Self::Replace { name, .. }
            | Self::Patch { name, .. }
            | Self::Delete { name } => Some(name),
        }
    }

    pub fn body(&self) -> Option<&Bytes> {
        match self {
            Self::Read { .. } | Self::Delete { .. } => None,
            Self::Create { body }
            | Self::Upsert { body }
            | Self::Replace { body, .. }
            | Self::Patch { body, .. } => Some(body),
        }
    }

    pub(crate) fn body_mut(&mut self) -> Option<&mut Bytes> {
        match self {
            Self::Read { .. } | Self::Delete { .. } => None,
            Self::Create { body }
            | Self::Upsert { body }
            | Self::Replace { body, .. }
            | Self::Patch { body, .. } => Some(body),
        }
    }
}

/// The triggers that a write names: the two headers' comma-separated lists, as sent.
#[derive(Clone, Debug, Default)]
pub struct Triggers {
    pub pre: Option<String>,
    pub post: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Batch {
    pub mode: BatchMode,
    /// A key for a transactional batch, and a range for bulk.
    pub scope: Scope,
    pub entries: Vec<BatchEntry>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BatchMode {
    /// All operations, or none.
    Atomic,
    /// Each operation is a transaction of its own.
    Bulk { continue_on_error: bool },
}

#[derive(Clone, Debug)]
pub struct BatchEntry {
    /// The batch's key if `None`.
    pub key: Option<PartitionKey>,
    pub operation: ItemOperation,
    /// The result of a write leaves out the item.
    pub minimal: bool,
}

/// The part of a container that a request is about. With nothing set, all of it.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    /// A whole key, or the first levels of a hierarchical one.
    pub key: Option<PartitionKey>,
    /// As sent: `0`, or `<container rid>,0`.
    pub range_id: Option<String>,
    pub epk: Option<EpkRange>,
}

impl Scope {
    pub fn of_key(key: PartitionKey) -> Self {
        Self { key: Some(key), ..Self::default() }
    }
}

#[derive(Clone, Debug, Default)]
pub struct ChangeFeedRequest {
    pub mode: ChangeFeedMode,
    pub scope: Scope,
    /// The position as sent: `*` for now, or a quoted LSN.
    pub if_none_match: Option<String>,
    /// `If-Modified-Since`, in Unix seconds.
    pub modified_since: Option<i64>,
    pub paging: Paging,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ChangeFeedMode {
    #[default]
    LatestVersion,
    AllVersionsAndDeletes,
}

#[derive(Clone, Debug, Default)]
pub struct QueryRequest {
    /// `{"query": ..., "parameters": ..., "resumeFilter": ...}`, not yet checked.
    pub body: Bytes,
    pub scope: Scope,
    pub paging: Paging,
    pub cross_partition: bool,
    pub parallelize: bool,
    /// `None` when the header is absent.
    pub continuation_expected: Option<bool>,
    pub optimistic_direct_execution: bool,
    pub metrics: bool,
    pub index_metrics: Option<IndexMetricsFormat>,
    pub advice: bool,
    /// The engine merges the rows of all key ranges, which the service leaves to an SDK.
    pub merge_ranges: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IndexMetricsFormat {
    V1,
    V2,
}
