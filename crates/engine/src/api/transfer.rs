use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Error;

/// A resource as a team writes it down: by names, and with no system properties.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Declaration {
    #[serde(flatten)]
    pub place: Place,
    /// The body that creates it. A database or a container may also have `throughput` or
    /// `autoscaleMaxThroughput`.
    pub body: Value,
}

impl Declaration {
    pub const MANUAL_THROUGHPUT: &str = "throughput";
    pub const AUTOSCALE_THROUGHPUT: &str = "autoscaleMaxThroughput";
    /// A container with throughput of its own may have this too.
    pub const THROUGHPUT_BUCKETS: &str = "throughputBuckets";
    /// The definition of a global secondary index has two names. SDKs send both, and read either.
    pub(crate) const INDEX_MEMBERS: [&str; 2] =
        ["materializedViewDefinition", "globalSecondaryIndexDefinition"];

    /// Such a container is declared after its source, and gets its items only from there.
    pub fn is_secondary_index(&self) -> bool {
        Self::INDEX_MEMBERS.iter().any(|name| !self.body[name].is_null())
    }
}

/// What kind of resource it is, and the ids of its parents.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Place {
    Database,
    Container { database: String },
    User { database: String },
    Permission { database: String, user: String },
    Script { database: String, container: String, script: super::ScriptKind },
    EncryptionKey { database: String },
}

/// Why items were not imported.
#[derive(Debug)]
pub struct ImportError {
    /// Of the item at fault, if one is.
    pub index: Option<usize>,
    pub error: Error,
}

impl From<Error> for ImportError {
    fn from(error: Error) -> Self {
        Self { index: None, error }
    }
}

/// A page of a container's live items, without system properties.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct ExportPage {
    /// JSON Lines.
    pub lines: String,
    /// Where the next page starts, if there is one.
    pub next: Option<u64>,
}
