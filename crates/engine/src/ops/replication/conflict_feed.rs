//! The conflicts that no policy has settled. Each is a resource of its container.

use std::sync::Arc;

use cosmolite_model::{ChildKind, Rid};
use serde_json::json;

use crate::catalog::{Catalog, Entry, Shared, Spec, notes};
use crate::store::{Change, Tentative};
use crate::{Event, Result};

/// The changes of one tentative write that the hub did not take.
pub(crate) struct Unresolved {
    pub(super) container: Rid,
    pub(super) tentative: Arc<Tentative>,
    pub(super) losers: Vec<Change>,
    /// The LSN of the key range when the hub met them.
    pub(super) lsn: u64,
}

/// This takes the catalog's writer, so the caller must hold no lock that comes after that.
pub(crate) fn publish(shared: &Shared, all: Vec<Unresolved>) {
    if all.is_empty() {
        return;
    }
    let mut writer = shared.writer();
    let mut catalog = writer.draft();
    // Until here the journal holds each of them as its tentative write.
    let _atomic = shared.recorder.group();
    for unresolved in all {
        notes::remove_tentative(&shared.recorder, unresolved.container, &unresolved.tentative);
        if catalog.get(unresolved.container).is_none() {
            continue;
        }
        for loser in &unresolved.losers {
            match entry(shared, &catalog, &unresolved, loser) {
                Ok(entry) => catalog.put(Arc::new(entry)),
                Err(error) => {
                    tracing::error!(
                        "a conflict over '{}' cannot be stored: {error}",
                        loser.item.id
                    );
                }
            }
        }
    }
    writer.publish(catalog);
}

fn entry(
    shared: &Shared,
    catalog: &Catalog,
    Unresolved { container, lsn, .. }: &Unresolved,
    loser: &Change,
) -> Result<Entry> {
    let make = |number: u32| Rid::child(*container, ChildKind::Conflict, number.into());
    let rid = shared.ids.rid(make, |rid| catalog.get(rid).is_some());
    let operation = match (loser.event, &loser.replaces) {
        (Event::Written, None) => "create",
        (Event::Written, Some(_)) => "replace",
        (Event::Deleted | Event::Expired, _) => "delete",
    };
    let members = json!({
        "resourceType": "document",
        "operationType": operation,
        "resourceId": Rid::child(*container, ChildKind::Item, loser.item.number),
        "conflict_lsn": lsn,
        "content": loser.item.document.as_str(),
    });
    let etag = shared.ids.etag(shared.clock.now().second());
    Entry::new(rid, catalog.next_sequence(), &rid.to_string(), etag, &members, Spec::Plain)
}
