use std::sync::Arc;

use bytes::Bytes;
use cosmolite_model::limits::{STORED_PROCEDURES_MAX, TRIGGERS_MAX, UDFS_MAX};
use cosmolite_model::{ChildKind, RidKind};
use serde::{Deserialize, Serialize};

use super::{Conditions, ContainerPath, Name, Paging, Scope, TokenMint};

/// An action that a feed lacks, such as replacing a database, is answered with 405.
pub struct MetadataCall {
    pub feed: MetadataFeed,
    pub action: MetadataAction,
    pub options: MetadataOptions,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MetadataFeed {
    Databases,
    Containers { database: Name },
    Users { database: Name },
    Permissions { database: Name, user: Name },
    Scripts { container: ContainerPath, kind: ScriptKind },
    Conflicts { container: ContainerPath },
    Offers,
    EncryptionKeys { database: Name },
}

impl MetadataFeed {
    /// The kind of the resources that it lists.
    pub fn kind(&self) -> RidKind {
        match self {
            Self::Databases => RidKind::Database,
            Self::Containers { .. } => RidKind::Container,
            Self::Users { .. } => RidKind::User,
            Self::Permissions { .. } => RidKind::Permission,
            Self::Scripts { kind, .. } => kind.rid_kind(),
            Self::Conflicts { .. } => RidKind::Child(ChildKind::Conflict),
            Self::Offers => RidKind::Offer,
            Self::EncryptionKeys { .. } => RidKind::EncryptionKey,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ScriptKind {
    StoredProcedure,
    Trigger,
    Udf,
}

impl ScriptKind {
    pub const ALL: [Self; 3] = [Self::Udf, Self::StoredProcedure, Self::Trigger];

    /// How many of this kind a container may hold.
    pub fn count_max(self) -> usize {
        match self {
            Self::StoredProcedure => STORED_PROCEDURES_MAX,
            Self::Trigger => TRIGGERS_MAX,
            Self::Udf => UDFS_MAX,
        }
    }

    pub fn rid_kind(self) -> RidKind {
        RidKind::Child(match self {
            Self::StoredProcedure => ChildKind::StoredProcedure,
            Self::Trigger => ChildKind::Trigger,
            Self::Udf => ChildKind::Udf,
        })
    }
}

/// Bodies are JSON text, not yet checked.
#[derive(Clone, Debug)]
pub enum MetadataAction {
    Create {
        body: Bytes,
    },
    Upsert {
        body: Bytes,
    },
    Read {
        name: Name,
    },
    Replace {
        name: Name,
        body: Bytes,
    },
    Delete {
        name: Name,
    },
    List {
        paging: Paging,
    },
    /// The body is `{"query": ..., "parameters": ...}`.
    Query {
        body: Bytes,
        paging: Paging,
    },
}

impl MetadataAction {
    pub fn writes(&self) -> bool {
        !matches!(self, Self::Read { .. } | Self::List { .. } | Self::Query { .. })
    }
}

#[derive(Clone, Default)]
pub struct MetadataOptions {
    pub conditions: Conditions,
    pub offer: OfferHeaders,
    /// The request's API version as `YYYY-MM-DD`, which decides the partition keys that a new
    /// container may have. `None` stands for the newest.
    pub api_version: Option<String>,
    /// A container read also reports quotas and usage.
    pub quota_info: bool,
    /// A container read also lists the size of each physical partition.
    pub partition_statistics: bool,
    /// The request names no partition key or range, and does not enable a cross-partition query.
    pub lacks_scope: bool,
    /// The keys whose conflicts the call is about. No other feed heeds it.
    pub scope: Scope,
    /// Signs the `_token` of each permission in the reply.
    pub tokens: Option<Arc<dyn TokenMint>>,
}

/// Headers as sent, since what is wrong with them depends on the account.
#[derive(Clone, Debug, Default)]
pub struct OfferHeaders {
    /// `x-ms-offer-throughput`
    pub manual: Option<String>,
    /// `x-ms-cosmos-offer-autopilot-settings`
    pub autoscale: Option<String>,
    pub migration: Option<Migration>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Migration {
    ToAutoscale,
    ToManual,
}
