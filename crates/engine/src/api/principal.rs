use cosmolite_model::Rid;
use serde::{Deserialize, Serialize};

/// Who is asking. The caller has checked the credential; the engine decides what it allows.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Principal {
    #[default]
    MasterKey,
    ReadOnlyKey,
    /// An Entra ID token. It has the roles of [`Context::identity`](super::Context), or else the
    /// rights of a data contributor.
    Entra,
    ResourceToken(Grant),
}

/// What a resource token allows: its permission, as that stood when the token was made.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Grant {
    /// Deleting the permission revokes its tokens.
    pub permission: Rid,
    pub mode: PermissionMode,
    /// A link by names or by rids.
    pub resource: String,
    /// A partition key in the header's form.
    pub key: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum PermissionMode {
    Read,
    All,
}

/// Signs grants. Keys and lifetimes belong to the caller, since they run on real time.
pub trait TokenMint: Send + Sync {
    /// A `_token` that differs from every other.
    fn mint(&self, grant: &Grant) -> String;
}
