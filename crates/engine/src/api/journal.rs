//! What the engine tells a durable copy of itself, and what it needs back to start from one.

use std::collections::BTreeMap;
use std::pin::Pin;
use std::sync::Arc;

use cosmolite_model::{Document, Etag, Rid, Text};

use super::{Billing, Result, Settings};

/// Completes when some records are durable, or with the reason why they cannot be made so.
pub type Ticket = Pin<Box<dyn Future<Output = Result<()>> + Send>>;

/// Receives every change, in the order in which it took effect.
pub trait Journal: Send + Sync {
    /// Called under the engine's locks, so it must only queue the record.
    fn append(&self, record: Record);

    /// For everything appended so far. `None` if that is durable already.
    fn ticket(&self) -> Option<Ticket>;

    /// How many records have been appended, less the marks of groups. A journal that counts them
    /// lets a read wait only for the records that it depends on.
    fn appended(&self) -> u64 {
        u64::MAX
    }

    /// How many of those are durable.
    fn durable(&self) -> u64 {
        0
    }

    /// For the first `count` records. `None` if they are durable already.
    fn ticket_for(&self, _count: u64) -> Option<Ticket> {
        self.ticket()
    }

    /// An error while records cannot be written. The engine then refuses writes.
    fn check_writable(&self) -> Result<()>;

    /// Blocks while many records wait to be written. Long background work calls it between its
    /// steps, with no latch held, so that a request's record is never far back in the queue.
    fn wait_for_backlog(&self) {}

    /// Keeps `text` under `key`, or with `None` removes the key. It counts as a record, in the same
    /// order and groups. Notes hold what no [`Record`] does, such as the regions and their
    /// unconfirmed writes, so a journal that ignores them loses those at a restart.
    fn put_note(&self, _key: String, _text: Option<String>) {}

    /// The notes that it held when it was opened. [`Account::open`](crate::Account::open) calls it once.
    fn take_notes(&self) -> BTreeMap<String, String> {
        BTreeMap::new()
    }
}

/// Each record survives a crash whole or not at all, and never without those before it.
#[derive(Debug)]
pub enum Record {
    /// The records up to the matching `End` survive together. Groups may nest and overlap.
    Begin,
    End,
    Account(AccountState),
    Resource(Arc<Resource>),
    /// For a container, all that it held goes with it.
    ResourceRemoved(Rid),
    /// Replaces the container's key ranges. If they keep no history, its versions go.
    Ranges {
        container: Rid,
        ranges: Vec<RangeState>,
        next_number: u64,
    },
    /// One transaction. `keeps_history` says that the changes are versions to be kept, too.
    Commit {
        container: Rid,
        range_id: u32,
        changes: Vec<VersionState>,
        keeps_history: bool,
    },
    VersionsForgotten {
        container: Rid,
        versions: Vec<VersionState>,
    },
}

/// The state that all the records so far add up to.
#[derive(Debug, Default)]
pub struct Image {
    /// `None` in a journal that has never been written to.
    pub account: Option<AccountState>,
    pub resources: Vec<Arc<Resource>>,
    pub containers: Vec<ContainerImage>,
}

#[derive(Debug)]
pub struct ContainerImage {
    pub rid: Rid,
    pub ranges: Vec<RangeState>,
    /// Above the number of every item that the container has ever had.
    pub next_number: u64,
    /// By number.
    pub items: Vec<ItemState>,
    /// By LSN, and then by position.
    pub versions: Vec<VersionState>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AccountState {
    pub billing: Billing,
    pub clock: ClockState,
    pub settings: Settings,
    /// What the account was started with. Where a later start differs from these, it overrides.
    pub configured_settings: Settings,
    pub configured_frozen: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ClockState {
    /// From real time.
    pub offset_millis: i64,
    pub frozen: bool,
    /// The last reading. It is the time while frozen, and holds the clock when real time steps back.
    pub latest_millis: u64,
}

/// A database, container, user, permission, script or offer, as clients read it.
#[derive(Debug)]
pub struct Resource {
    pub rid: Rid,
    /// Its place in its feed. Rids are random, so they cannot give the order of creation.
    pub sequence: u64,
    pub id: Text,
    pub etag: Etag,
    pub document: Document,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RangeState {
    pub id: u32,
    pub etag: Etag,
    pub parents: Vec<u32>,
    /// Its first hash, and the next range's.
    pub hashes: [u128; 2],
    pub lsn: u64,
    /// The LSN after which it has every version, if the container keeps history.
    pub history_after: Option<u64>,
}

#[derive(Clone, Debug)]
pub struct ItemState {
    pub number: u64,
    pub lsn: u64,
    pub etag: Etag,
    pub document: Document,
}

/// One change to one item.
#[derive(Clone, Debug)]
pub struct VersionState {
    pub lsn: u64,
    /// Within its transaction.
    pub position: u32,
    pub event: Event,
    /// As written, or as it was before it went.
    pub item: ItemState,
    pub previous_lsn: Option<u64>,
    /// Unix seconds on the emulator's clock.
    pub at: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    Written,
    Deleted,
    Expired,
}
