//! What the journal keeps of regions: the topology, and the writes that the hub has not confirmed.
//!
//! These are [notes](crate::Journal::put_note) in JSON, so their shapes are part of the stored format.

use std::collections::BTreeMap;
use std::sync::Arc;

use cosmolite_model::{Document, Etag, KeySchema, Rid};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::store::{Change, Item, LocalLsns, Stamp, Tentative};
use crate::support::recorder::Recorder;
use crate::{Charge, Error, Event, ItemState, RegionId, RegionsConfig, Result, Topology};

const TOPOLOGY_KEY: &str = "topology";

/// The topology, and the configuration that the account had been started with.
#[derive(Serialize, Deserialize)]
pub(crate) struct TopologyNote {
    pub(crate) topology: Topology,
    pub(crate) configured: RegionsConfig,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct TentativeNote {
    origin: Option<(RegionId, u64)>,
    millis: u64,
    charge_hundredths: u64,
    was_lost: bool,
    changes: Vec<ChangeNote>,
}

#[derive(Serialize, Deserialize)]
struct ChangeNote {
    deletes: bool,
    item: ItemNote,
    replaces: Option<ItemNote>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct ItemNote {
    number: u64,
    etag: Etag,
    subsecond_millis: u16,
    patched: bool,
    document: String,
}

pub(crate) fn put_topology(recorder: &Recorder, topology: &Topology, configured: &RegionsConfig) {
    let note = || TopologyNote { topology: topology.clone(), configured: configured.clone() };
    put(recorder, || TOPOLOGY_KEY.to_owned(), Some(note));
}

pub(super) fn put_tentative(recorder: &Recorder, container: Rid, tentative: &Tentative) {
    let item = |item: &Arc<Item>| ItemNote {
        number: item.number,
        etag: item.etag,
        subsecond_millis: item.subsecond_millis,
        patched: item.patched,
        document: item.document.as_str().to_owned(),
    };
    let change = |change: &Change| ChangeNote {
        deletes: change.event != Event::Written,
        item: item(&change.item),
        replaces: change.replaces.as_ref().map(item),
    };
    let Stamp { millis, charge, origin } = tentative.stamp;
    let note = || TentativeNote {
        origin,
        millis,
        charge_hundredths: charge.hundredths(),
        was_lost: tentative.was_lost,
        changes: tentative.changes.iter().map(change).collect(),
    };
    put(recorder, || tentative_key(container, tentative), Some(note));
}

pub(crate) fn remove_tentative(recorder: &Recorder, container: Rid, tentative: &Tentative) {
    put(recorder, || tentative_key(container, tentative), None::<fn()>);
}

/// Local LSNs must not fall after a restart, since clients hold them in their tokens.
pub(crate) fn put_local_lsns(recorder: &Recorder, container: Rid, lsns: &LocalLsns) {
    if !lsns.all().is_empty() {
        put(recorder, || local_lsns_key(container), Some(|| lsns.all()));
    }
}

pub(super) fn remove_local_lsns(recorder: &Recorder, container: Rid, lsns: &LocalLsns) {
    if !lsns.all().is_empty() {
        put(recorder, || local_lsns_key(container), None::<fn()>);
    }
}

pub(super) fn put<T: Serialize>(
    recorder: &Recorder,
    key: impl FnOnce() -> String,
    note: Option<impl FnOnce() -> T>,
) {
    let to_json = |note: T| serde_json::to_string(&note).expect("a note has only strings as keys");
    recorder.put_note(|| (key(), note.map(|note| to_json(note()))));
}

fn local_lsns_key(container: Rid) -> String {
    format!("local-lsns/{container}")
}

/// The keys of one region's writes sort in the order in which it took them.
fn tentative_key(container: Rid, tentative: &Tentative) -> String {
    let region = tentative.stamp.origin.map_or(0, |(region, _)| region.0);
    format!("tentative/{container}/{region}/{:020}", tentative.local_lsn())
}

/// The notes that a journal held when it was opened.
pub(crate) struct Notes(pub(crate) BTreeMap<String, String>);

impl Notes {
    pub(crate) fn topology(&self) -> Result<Option<TopologyNote>> {
        self.get(TOPOLOGY_KEY)
    }

    pub(super) fn get<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        self.0.get(key).map(|text| parse(text)).transpose()
    }

    /// The notes whose keys have this prefix, by the rest of their keys.
    pub(super) fn under<T: DeserializeOwned>(&self, prefix: &str) -> Result<BTreeMap<String, T>> {
        let from = self.0.range(prefix.to_owned()..);
        let own = from.map_while(|(key, text)| Some((key.strip_prefix(prefix)?, text)));
        own.map(|(key, text)| Ok((key.to_owned(), parse(text)?))).collect()
    }

    pub(crate) fn local_lsns(&self, container: Rid) -> Result<Vec<(RegionId, u64)>> {
        self.get(&local_lsns_key(container)).map(Option::unwrap_or_default)
    }

    pub(crate) fn tentative(&self, container: Rid, schema: &KeySchema) -> Result<Vec<Tentative>> {
        let item = |ItemNote { number, etag, subsecond_millis, patched, document }| {
            let state =
                ItemState { number, lsn: 0, etag, document: Document::from_stored(&document) };
            Arc::new(Item { subsecond_millis, patched, ..Item::load(state, schema) })
        };
        let change = |note: ChangeNote| Change {
            event: if note.deletes { Event::Deleted } else { Event::Written },
            item: item(note.item),
            replaces: note.replaces.map(item),
        };
        let tentative =
            |TentativeNote { origin, millis, charge_hundredths, was_lost, changes }| Tentative {
                stamp: Stamp { millis, charge: Charge::from_hundredths(charge_hundredths), origin },
                changes: changes.into_iter().map(change).collect(),
                was_lost,
                journal_position: 0,
            };
        Ok(self.under(&format!("tentative/{container}/"))?.into_values().map(tentative).collect())
    }
}

fn parse<T: DeserializeOwned>(text: &str) -> Result<T> {
    serde_json::from_str(text).map_err(|error| Error::plain_bad_request(error.to_string()))
}
