//! Changes to one logical partition, staged in private and committed as one.

mod conflicts;
mod copies;
mod import;
mod operations;
mod validation;

use std::sync::Arc;

use cosmolite_model::json::JsonView;
use cosmolite_model::{Epk, EpkRange, PartitionKey, Text};
use foldhash::HashMap;

pub(crate) use conflicts::Conflict;
pub(crate) use copies::{put_copy, remove_copy};
pub use import::PreparedImport;
pub(crate) use import::{finish_import, import, prepare_import};
pub(crate) use operations::{Applied, ItemOutcome, read};

use super::{Call, Lease, LogicalKey};
use crate::access::AccessScope;
use crate::catalog::{Container, Shared};
use crate::metering::cost;
use crate::schema::{Definition, UniqueValue};
use crate::store::{Change, Contents, Item, Replica, State, View};
use crate::{Charge, Consistency, Event, Name, Result, Thread};

/// Later operations see earlier ones, and nobody else sees any until [`Self::commit`]. Dropping it
/// undoes everything.
pub(crate) struct Transaction<'a> {
    shared: &'a Shared,
    container: &'a Container,
    replica: &'a Replica,
    lease: &'a Lease<'a>,
    access: AccessScope,
    thread: Thread,
    consistency: Consistency,
    /// The service keeps each replaced version for the container's global secondary indexes.
    keeps_versions: bool,
    skips_indexing: bool,
    key: LogicalKey,
    /// The `_ts` of what it writes. Only an import sets it to anything but the present.
    ts: u32,
    changes: Vec<Change>,
    /// What those changes cost.
    charge: Charge,
    /// For each item touched, the index of its last change. This and `taken` leave out the very last
    /// change, since most transactions have only one.
    latest_change: HashMap<u64, usize>,
    /// The items that took these in this transaction. They may have let go of them since.
    taken: HashMap<UniqueEntry, u64>,
    /// A private copy of the container, and how many of the changes it shows.
    preview: Option<(Arc<Contents>, usize)>,
}

/// Something that only one item of a logical partition can have.
#[derive(Clone, PartialEq, Eq, Hash)]
enum UniqueEntry {
    Id(Text),
    Value(UniqueValue),
}

impl UniqueEntry {
    /// The stored item that has it, expired or not.
    fn holder(&self, state: &State, key: &Epk) -> Option<Arc<Item>> {
        match self {
            Self::Id(id) => state.unique.item_with_id(key, id).cloned(),
            Self::Value(value) => state.unique.item_with_value(key, value).cloned(),
        }
    }
}

impl<'a> Transaction<'a> {
    /// The lease must hold the key.
    pub(crate) fn begin<'c: 'a>(
        call: &mut Call<'c>,
        lease: &'a Lease<'a>,
        key: LogicalKey,
    ) -> Self {
        call.observe(call.route.replica.read(|state| state.contents().observe_key(&key.epk)));
        Self {
            shared: call.shared,
            container: call.container,
            replica: call.route.replica,
            lease,
            access: call.access.clone(),
            thread: call.thread,
            consistency: call.consistency(),
            keeps_versions: call.has_secondary_indexes(),
            skips_indexing: call.context.skips_indexing,
            key,
            ts: lease.now,
            changes: Vec::new(),
            charge: Charge::ZERO,
            latest_change: HashMap::default(),
            taken: HashMap::default(),
            preview: None,
        }
    }

    /// Returns the transaction's LSN, or `None` if it changed nothing.
    pub(crate) fn commit(self, call: &mut Call<'_>) -> Result<Option<u64>> {
        // While the preview is held, the replica would have to copy what it changes.
        drop(self.preview);
        if self.changes.is_empty() {
            return Ok(None);
        }
        // Only the hub purges.
        let (definition, purges) = (&self.lease.definition, call.route.follower.is_none());
        let expired = self.changes.iter().filter(|change| purges && change.event == Event::Expired);
        let purge_costs: Vec<_> = expired
            .map(|change| cost::create_or_delete(&change.item, &definition.indexing))
            .collect();
        let lsn = call.commit(self.lease, &self.key.epk, self.changes, self.charge)?;
        if !purge_costs.is_empty() {
            self.container.record_purge(&purge_costs);
        }
        Ok(Some(lsn))
    }

    pub(crate) fn key(&self) -> &PartitionKey {
        &self.key.value
    }

    /// The logical partition as it would be after a commit. Takes time in the number of changes
    /// since the last call.
    pub(crate) fn view(&mut self) -> View {
        let snapshot = || (self.replica.read(State::snapshot), 0);
        let (contents, shown) = self.preview.get_or_insert_with(snapshot);
        for change in &self.changes[*shown..] {
            Arc::make_mut(contents).apply(change);
        }
        *shown = self.changes.len();
        let keys = EpkRange::point(self.key.epk.clone());
        View::new(Arc::clone(contents), keys, self.lease.now)
    }

    /// Makes the next view start from the container as it is by then, with any new indexes.
    pub(crate) fn forget_view(&mut self) {
        self.preview = None;
    }

    /// The live item of that name.
    fn find(&self, name: &Name) -> Option<Arc<Item>> {
        let item = match name {
            Name::Id(id) => self.holder(&UniqueEntry::Id(id.clone())),
            Name::Rid(rid) => self.current(self.container.item_number(*rid)?),
        };
        item.filter(|item| !self.is_hidden(item))
    }

    /// The item that has this id or unique value, expired or not.
    fn holder(&self, entry: &UniqueEntry) -> Option<Arc<Item>> {
        let stored = || self.replica.read(|state| entry.holder(state, &self.key.epk));
        let Some(last) = self.changes.last() else { return stored() };
        let holds = |item: &Arc<Item>| {
            unique_entries(&self.lease.definition, &item.id, item.document.view())
                .any(|held| held == *entry)
        };
        if last.event == Event::Written && holds(&last.item) {
            return Some(Arc::clone(&last.item));
        }
        let number = self.taken.get(entry).copied().or_else(|| Some(stored()?.number))?;
        self.current(number).filter(holds)
    }

    fn current(&self, number: u64) -> Option<Arc<Item>> {
        let last = self.changes.last().filter(|change| change.item.number == number);
        match last.or_else(|| Some(&self.changes[*self.latest_change.get(&number)?])) {
            Some(change) => (change.event == Event::Written).then(|| Arc::clone(&change.item)),
            None => self.replica.read(|it| it.contents().item(&self.key.epk, number).cloned()),
        }
    }

    fn is_hidden(&self, item: &Item) -> bool {
        item.is_hidden(&self.lease.definition, self.lease.now)
    }

    fn stage(&mut self, change: Change) {
        if let Some(Change { event, item, .. }) = self.changes.last() {
            self.latest_change.insert(item.number, self.changes.len() - 1);
            if *event == Event::Written {
                let entries =
                    unique_entries(&self.lease.definition, &item.id, item.document.view());
                self.taken.extend(entries.map(|entry| (entry, item.number)));
            }
        }
        let item = &change.item;
        let bytes = |it: &Arc<Item>| it.document.size_bytes() as u64;
        let written = (change.event == Event::Written).then(|| bytes(item));
        let removed = change.replaces.as_ref().map_or(0, bytes);
        let excess = self.key.excess_bytes.map(|it| it + written.unwrap_or(0));
        self.key.excess_bytes = excess.and_then(|it| it.checked_sub(removed));
        self.changes.push(change);
    }
}

fn unique_entries<'a>(
    definition: &'a Definition,
    id: &Text,
    body: JsonView<'a>,
) -> impl Iterator<Item = UniqueEntry> + use<'a> {
    let values = definition.unique_keys.values(body).map(UniqueEntry::Value);
    std::iter::once(UniqueEntry::Id(id.clone())).chain(values)
}
