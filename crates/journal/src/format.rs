//! The stored format. A change here needs a new [`VERSION`], a migration and a fixture.

use std::ops::RangeInclusive;
use std::sync::Arc;

use cosmolite_engine::{
    AccountState, Billing, ClockState, Event, ItemState, RangeState, Record, Resource, Settings,
    VersionState,
};
use cosmolite_model::{Document, Etag, Rid, RidKind};
use redb::TableDefinition;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub(crate) const VERSION: u32 = 2;
/// A folder keeps this format until it has a note or an encryption key, so that the first release can
/// open it.
pub(crate) const VERSION_WITHOUT_NOTES: u32 = 1;

/// What the engine hands over to be stored.
pub(crate) enum Entry {
    Record(Record),
    /// A key, and its text unless it is removed.
    Note(String, Option<String>),
}

impl Entry {
    pub(crate) fn is_new_in_format_2(&self) -> bool {
        match self {
            Self::Note(..) => true,
            Self::Record(Record::Resource(it)) => it.rid.kind() == RidKind::EncryptionKey,
            Self::Record(_) => false,
        }
    }
}

/// The bytes of a container's rid.
pub(crate) type ContainerKey = [u8; 8];
/// A container, an LSN, a position in that transaction, and the item's number.
pub(crate) type VersionKey = (ContainerKey, u64, u32, u64);

pub(crate) const ACCOUNT: TableDefinition<(), &str> = TableDefinition::new("account");
/// By the text of the rid.
pub(crate) const RESOURCES: TableDefinition<&str, &str> = TableDefinition::new("resources");
pub(crate) const LAYOUTS: TableDefinition<ContainerKey, &str> = TableDefinition::new("layouts");
/// By container and number.
pub(crate) const ITEMS: TableDefinition<(ContainerKey, u64), ItemRow> =
    TableDefinition::new("items");
pub(crate) const VERSIONS: TableDefinition<VersionKey, VersionRow> =
    TableDefinition::new("versions");

/// The engine chooses its keys and its texts. Format 1 has no such table.
pub(crate) const NOTES: TableDefinition<&str, &str> = TableDefinition::new("notes");

/// The LSN, the etag's nonce, `_ts`, and the document.
pub(crate) type ItemRow<'a> = (u64, u64, u32, &'a str);
/// The event, its time, the previous version's LSN, and the item.
pub(crate) type VersionRow<'a> = (u8, u32, Option<u64>, ItemRow<'a>);

pub(crate) fn container_key(rid: Rid) -> Result<ContainerKey, redb::Error> {
    rid.as_bytes()
        .try_into()
        .map_err(|_| redb::Error::Corrupted(format!("{rid} is no container's rid")))
}

pub(crate) fn items_of(container: ContainerKey) -> RangeInclusive<(ContainerKey, u64)> {
    (container, 0)..=(container, u64::MAX)
}

pub(crate) fn versions_of(container: ContainerKey) -> RangeInclusive<VersionKey> {
    (container, 0, 0, 0)..=(container, u64::MAX, u32::MAX, u64::MAX)
}

pub(crate) fn item_row(item: &ItemState) -> ItemRow<'_> {
    (item.lsn, item.etag.nonce, item.etag.ts, item.document.as_str())
}

pub(crate) fn item_state(number: u64, (lsn, nonce, ts, text): ItemRow<'_>) -> ItemState {
    ItemState { number, lsn, etag: Etag { nonce, ts }, document: Document::from_stored(text) }
}

pub(crate) fn version_key(container: ContainerKey, version: &VersionState) -> VersionKey {
    (container, version.lsn, version.position, version.item.number)
}

pub(crate) fn version_row(version: &VersionState) -> VersionRow<'_> {
    let event = match version.event {
        Event::Written => 0,
        Event::Deleted => 1,
        Event::Expired => 2,
    };
    (event, version.at, version.previous_lsn, item_row(&version.item))
}

pub(crate) fn version_state(key: VersionKey, row: VersionRow<'_>) -> VersionState {
    let ((_, lsn, position, number), (event, at, previous_lsn, item)) = (key, row);
    let event = match event {
        0 => Event::Written,
        1 => Event::Deleted,
        _ => Event::Expired,
    };
    VersionState { lsn, position, event, item: item_state(number, item), previous_lsn, at }
}

pub(crate) fn to_json(row: &impl Serialize) -> String {
    serde_json::to_string(row).expect("a row has only strings, numbers and lists")
}

pub(crate) fn from_json<Row: DeserializeOwned>(text: &str) -> Result<Row, redb::Error> {
    serde_json::from_str(text).map_err(|error| redb::Error::Corrupted(error.to_string()))
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct AccountRow {
    billing: Billing,
    clock_offset_millis: i64,
    clock_frozen: bool,
    pub(crate) clock_latest_millis: u64,
    settings: Settings,
    configured_settings: Settings,
    configured_frozen: bool,
}

impl From<AccountState> for AccountRow {
    fn from(state: AccountState) -> Self {
        Self {
            billing: state.billing,
            clock_offset_millis: state.clock.offset_millis,
            clock_frozen: state.clock.frozen,
            clock_latest_millis: state.clock.latest_millis,
            settings: state.settings,
            configured_settings: state.configured_settings,
            configured_frozen: state.configured_frozen,
        }
    }
}

impl From<AccountRow> for AccountState {
    fn from(row: AccountRow) -> Self {
        Self {
            billing: row.billing,
            clock: ClockState {
                offset_millis: row.clock_offset_millis,
                frozen: row.clock_frozen,
                latest_millis: row.clock_latest_millis,
            },
            settings: row.settings,
            configured_settings: row.configured_settings,
            configured_frozen: row.configured_frozen,
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct ResourceRow {
    rid: Rid,
    sequence: u64,
    id: String,
    etag: Etag,
    document: String,
}

impl From<&Resource> for ResourceRow {
    fn from(resource: &Resource) -> Self {
        let Resource { rid, sequence, etag, .. } = *resource;
        Self {
            rid,
            sequence,
            id: resource.id.to_string(),
            etag,
            document: resource.document.as_str().into(),
        }
    }
}

impl From<ResourceRow> for Arc<Resource> {
    fn from(ResourceRow { rid, sequence, id, etag, document }: ResourceRow) -> Self {
        Self::new(Resource {
            rid,
            sequence,
            id: id.into(),
            etag,
            document: Document::from_stored(&document),
        })
    }
}

/// A container's key ranges and counters.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct LayoutRow {
    pub(crate) rid: Rid,
    pub(crate) next_number: u64,
    pub(crate) ranges: Vec<RangeRow>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct RangeRow {
    pub(crate) id: u32,
    etag: Etag,
    parents: Vec<u32>,
    hashes: [u128; 2],
    pub(crate) lsn: u64,
    history_after: Option<u64>,
}

impl From<RangeState> for RangeRow {
    fn from(RangeState { id, etag, parents, hashes, lsn, history_after }: RangeState) -> Self {
        Self { id, etag, parents, hashes, lsn, history_after }
    }
}

impl From<RangeRow> for RangeState {
    fn from(RangeRow { id, etag, parents, hashes, lsn, history_after }: RangeRow) -> Self {
        Self { id, etag, parents, hashes, lsn, history_after }
    }
}
