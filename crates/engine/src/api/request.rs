use std::fmt;

use cosmolite_model::limits::PAGE_ROWS_DEFAULT;
use cosmolite_model::{Etag, Rid, Text};

use super::{
    Consistency, DataCall, Error, MetadataCall, Principal, ReadStrategy, RegionId, Result,
};

/// The rows in a page whose size the client leaves to the server.
const PAGE_ROWS_CHOSEN: usize = 1000;

pub struct Request {
    pub operation: Operation,
    pub context: Context,
}

pub enum Operation {
    /// Databases, containers, users, permissions, scripts, conflicts and offers.
    Metadata(MetadataCall),
    /// The `pkranges` feed. `if_none_match` is the etag of the list that the client holds.
    KeyRanges { container: ContainerPath, if_none_match: Option<String> },
    /// Work on a container's items, paid for from its throughput.
    Data { container: ContainerPath, call: DataCall },
}

impl Operation {
    /// Whether it may change anything.
    pub fn writes(&self) -> bool {
        match self {
            Self::Metadata(call) => call.action.writes(),
            Self::KeyRanges { .. } => false,
            Self::Data { call, .. } => call.writes(),
        }
    }
}

/// What holds for a request whatever its operation.
#[derive(Clone, Debug, Default)]
pub struct Context {
    pub principal: Principal,
    pub consistency: Option<Consistency>,
    /// As sent. Only calls on items read it, so only they refuse a malformed one.
    pub session_token: Option<String>,
    /// The rid that the client believes the container has, as sent.
    pub intended_container: Option<String>,
    /// The client encrypts its items with the keys of `intended_container`.
    pub client_encrypted: bool,
    /// The client reads every change feed as `current` beside `metadata`, the latest versions too.
    pub reads_feed_metadata: bool,
    /// The request went straight to a replica, not through the gateway.
    pub direct: bool,
    /// The region whose endpoint the request came to. `None` is the global endpoint.
    pub region: Option<RegionId>,
    /// The client can cope with a write that the hub has yet to confirm.
    pub allows_tentative_writes: bool,
    /// A region other than the hub must refuse this read.
    pub hub_region_only: bool,
    /// It takes the place of `consistency`.
    pub read_strategy: Option<ReadStrategy>,
    /// With [`Principal::Entra`], the GUID in lower case whose roles decide what it may do.
    pub identity: Option<Text>,
    /// The request comes from the emulator's own tools, which a ban on keys does not stop.
    pub is_operator: bool,
    pub throughput_bucket: Option<u8>,
    pub priority: Option<super::Priority>,
    /// A write asks to be left out of the index, and so is charged for no index terms.
    pub skips_indexing: bool,
}

impl Context {
    pub(crate) fn principal_id(&self) -> Option<&str> {
        self.identity.as_deref().filter(|_| self.principal == Principal::Entra)
    }
}

/// One segment of a path: what the user called the resource, or what the service did.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Name {
    Id(Text),
    Rid(Rid),
}

impl From<&str> for Name {
    fn from(id: &str) -> Self {
        Self::Id(id.into())
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Id(id) => id.fmt(f),
            Self::Rid(rid) => rid.fmt(f),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ContainerPath {
    pub database: Name,
    pub container: Name,
}

impl ContainerPath {
    pub fn by_id(database: &str, container: &str) -> Self {
        Self { database: database.into(), container: container.into() }
    }
}

/// Etags as sent, with their quotes.
#[derive(Clone, Debug, Default)]
pub struct Conditions {
    pub if_match: Option<String>,
    pub if_none_match: Option<String>,
}

impl Conditions {
    pub fn check_write(&self, current: Etag) -> Result<()> {
        match &self.if_match {
            Some(expected) if !current.matches(expected) => Err(Error::precondition_failed()),
            _ => Ok(()),
        }
    }

    /// Whether a read may answer 304.
    pub fn client_has(&self, current: Etag) -> bool {
        self.if_none_match.as_ref().is_some_and(|cached| current.matches(cached))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Paging {
    pub size: PageSize,
    pub continuation: Option<String>,
}

/// The most rows that a page may hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PageSize(usize);

impl PageSize {
    /// Reads `x-ms-max-item-count`: -1 leaves the size to the server, and 0 counts as absent.
    pub fn parse(text: &str) -> Result<Self> {
        match text.trim().parse::<i32>() {
            Ok(-1) => Ok(Self(PAGE_ROWS_CHOSEN)),
            Ok(rows @ 0..) => Ok(Self::of(rows as usize)),
            _ => Err(Error::bad_request(format!(
                "The input PageSize {text} is invalid. Ensure to pass a valid page size which \
                 must be a positive integer or -1 for a dynamic page size."
            ))
            .bare()),
        }
    }

    pub fn of(rows: usize) -> Self {
        Self(if rows == 0 { PAGE_ROWS_DEFAULT } else { rows })
    }

    pub fn rows(self) -> usize {
        self.0
    }
}

impl Default for PageSize {
    fn default() -> Self {
        Self(PAGE_ROWS_DEFAULT)
    }
}
