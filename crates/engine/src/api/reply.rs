use std::fmt;
use std::sync::Arc;

use cosmolite_model::{ChildKind, Document, Etag, Rid, RidKind, SessionToken};

use super::{Charge, RegionalPosition, Result, ScriptKind, Status};

#[derive(Debug)]
pub struct Reply {
    pub result: Result<Outcome>,
    pub receipt: Receipt,
}

/// What a reply says whether or not the operation succeeded.
#[derive(Clone, Debug, Default)]
pub struct Receipt {
    pub charge: Charge,
    pub owner: Option<Arc<Owner>>,
    /// The key range that served the request.
    pub range: Option<RangePosition>,
    pub usage: Option<Usage>,
    /// What a script logged, if the request asked for it.
    pub script_log: Option<String>,
    /// For a change to a database or a container, the LSN that the catalog has reached.
    pub catalog_lsn: Option<u64>,
    /// For a container, whether it draws on its database's throughput.
    pub shares_throughput: bool,
    /// For a read of a container with its quotas, how far its indexes follow its policy, in percent.
    pub index_progress: Option<u8>,
    /// For a call on a script, how many of its kind the container holds.
    pub script_count: Option<(ScriptKind, usize)>,
    /// How many of the journal's records the reply may depend on. See [`Account::ticket_for`].
    ///
    /// [`Account::ticket_for`]: crate::Account::ticket_for
    pub journal_position: u64,
    /// What goes with `range` in an account that has had several regions.
    pub regional: Option<RegionalPosition>,
    /// For an offer, whether a change of it is still under way.
    pub offer_replace_pending: bool,
}

impl Receipt {
    pub fn session_token(&self) -> Option<SessionToken> {
        let regional = self.regional.as_ref().map(|regional| regional.token.clone());
        regional.or_else(|| self.range.map(RangePosition::session_token))
    }
}

/// The parent of the resource or feed, by which SDKs file their session tokens.
#[derive(Debug, PartialEq, Eq)]
pub struct Owner {
    pub rid: Rid,
    /// By names and not escaped, such as `dbs/d/colls/c`.
    pub path: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RangePosition {
    pub id: u32,
    /// The LSN that the request read at, or wrote.
    pub lsn: u64,
}

impl RangePosition {
    pub fn session_token(self) -> SessionToken {
        SessionToken::new(Some(self.id), self.lsn)
    }
}

/// As a session token.
impl fmt::Display for RangePosition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.session_token().fmt(f)
    }
}

/// What a container holds, expired items included until they are purged.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    pub items: u64,
    pub item_bytes: u64,
    /// UDFs, stored procedures and triggers. Only a read of the container counts them.
    pub scripts: Option<[usize; 3]>,
}

impl Usage {
    /// The most that a container may hold, as a quota header lists it. Sizes are in kilobytes.
    pub const ITEM_QUOTAS: &str =
        "documentSize=10240;documentsSize=10485760;documentsCount=-1;collectionSize=10485760;";

    /// The present figures, under the names of [`Self::ITEM_QUOTAS`].
    pub fn item_figures(self) -> impl fmt::Display {
        let (items, kb) = (self.items, self.item_bytes.div_ceil(1024));
        let mb = kb / 1024;
        fmt::from_fn(move |f| {
            write!(f, "documentSize={mb};documentsSize={kb};")?;
            write!(f, "documentsCount={items};collectionSize={kb};")
        })
    }
}

#[derive(Debug)]
pub enum Outcome {
    Resource(ResourceReply),
    /// 204
    Deleted,
    /// 200 with no body.
    Done,
    /// 304. Feeds set `is_feed`, since their 304 must still count zero items.
    NotModified {
        etag: String,
        is_feed: bool,
    },
    Page(Page),
    /// One result for each operation, in order. `status` is 200 or 207.
    Batch {
        status: Status,
        substatus: Option<u32>,
        results: Vec<BatchResult>,
    },
    /// 200 with this JSON text: a query plan, or what a stored procedure returned.
    Json(String),
}

impl Outcome {
    pub fn status(&self) -> Status {
        match self {
            Self::Resource(ResourceReply { created: true, .. }) => Status::Created,
            Self::Resource(_) | Self::Done | Self::Page(_) | Self::Json(_) => Status::Ok,
            Self::Deleted => Status::NoContent,
            Self::NotModified { .. } => Status::NotModified,
            Self::Batch { status, .. } => *status,
        }
    }
}

#[derive(Debug)]
pub struct ResourceReply {
    pub created: bool,
    pub document: Document,
    pub etag: Etag,
    /// For an item, the LSN of its last write.
    pub item_lsn: Option<u64>,
    /// For an offer, the lowest RU/s that it can be set to.
    pub min_throughput: Option<u32>,
}

#[derive(Debug)]
pub struct Page {
    /// The kind of resource that the feed lists.
    pub kind: RidKind,
    pub parent: Option<Rid>,
    /// JSON values joined by commas.
    pub rows: String,
    pub count: usize,
    pub continuation: Option<String>,
    /// The position that a change feed, or the key ranges, have been read to.
    pub etag: Option<String>,
    pub diagnostics: QueryDiagnostics,
}

impl Page {
    pub fn empty(kind: RidKind, parent: Option<Rid>) -> Self {
        let diagnostics = QueryDiagnostics::default();
        Self {
            kind,
            parent,
            rows: String::new(),
            count: 0,
            continuation: None,
            etag: None,
            diagnostics,
        }
    }

    pub fn push_row(&mut self, json: &str) {
        if self.count > 0 {
            self.rows.push(',');
        }
        self.rows.push_str(json);
        self.count += 1;
    }

    /// The name of the envelope's array.
    pub fn array_name(&self) -> &'static str {
        match self.kind {
            RidKind::Offer => "Offers",
            RidKind::Database => "Databases",
            RidKind::Container => "DocumentCollections",
            RidKind::User => "Users",
            RidKind::EncryptionKey => "ClientEncryptionKeys",
            RidKind::Permission => "Permissions",
            RidKind::Child(ChildKind::Item) => "Documents",
            RidKind::Child(ChildKind::Conflict) => "Conflicts",
            RidKind::Child(ChildKind::KeyRange) => "PartitionKeyRanges",
            RidKind::Child(ChildKind::Udf) => "UserDefinedFunctions",
            RidKind::Child(ChildKind::Trigger) => "Triggers",
            RidKind::Child(ChildKind::StoredProcedure) => "StoredProcedures",
        }
    }
}

/// An optional member is present when the query asked for it.
#[derive(Debug, Default)]
pub struct QueryDiagnostics {
    /// `name=value` pairs joined by `;`.
    pub metrics: Option<String>,
    /// JSON in the format asked for, not yet encoded for a header.
    pub index_metrics: Option<String>,
    pub requires_distribution: Option<bool>,
    /// It read items that no index had picked, or that its filter then dropped.
    pub scanned: bool,
    /// JSON, not yet encoded for a header. It is absent if there is no advice to give.
    pub advice: Option<String>,
    /// The text without its values. Every query of a client on items has it.
    pub shape: Option<String>,
    /// What the page cost only because its time ran out, so that another page has to follow.
    pub timeout_charge: Charge,
}

#[derive(Clone, Debug)]
pub struct BatchResult {
    pub status: Status,
    pub substatus: Option<u32>,
    pub charge: Charge,
    pub etag: Option<Etag>,
    pub document: Option<Document>,
    pub retry_after_ms: Option<u64>,
    /// Why it failed.
    pub message: Option<String>,
}
