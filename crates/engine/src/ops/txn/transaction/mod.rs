//! Changes to one logical partition, staged in private and committed as one.

mod import;
mod operations;
mod validation;

use std::sync::Arc;

use cosmolite_model::json::JsonView;
use cosmolite_model::{EpkRange, PartitionKey, Text};
use foldhash::HashMap;

pub(crate) use import::import;
pub(crate) use operations::{Applied, ItemOutcome, read};

use super::call::{Call, LogicalKey};
use crate::access::Reach;
use crate::catalog::{Container, KeyGuard};
use crate::metering::cost;
use crate::schema::{Definition, UniqueValue};
use crate::store::{Change, Contents, Item, Store, View};
use crate::support::pace::Pace;
use crate::{Account, Consistency, Error, Event, Name, Result, Status};

/// Later operations see earlier ones, and nobody else sees any until [`Self::commit`]. Dropping it
/// undoes everything.
pub(crate) struct Transaction<'a> {
    container: &'a Container,
    account: &'a Account,
    reach: Reach,
    pace: Pace,
    consistency: Consistency,
    now: u32,
    key: PartitionKey,
    lock: KeyGuard<'a>,
    definition: Arc<Definition>,
    generation: u64,
    changes: Vec<Change>,
    /// For each item touched, the index of its last change.
    latest_change: HashMap<u64, usize>,
    /// The items that took these in this transaction. They may have let go of them since.
    claims: HashMap<Claim, u64>,
    /// A private copy of the container, and how many of the changes it shows.
    preview: Option<(Arc<Contents>, usize)>,
}

/// Something that only one item of a logical partition can have.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Claim {
    Id(Text),
    Unique(UniqueValue),
}

impl<'a> Transaction<'a> {
    /// Waits for the writer before it on this key, if the call's pace allows.
    pub(crate) fn begin(call: &Call<'a>, key: LogicalKey) -> Result<Self> {
        let container = call.container;
        let lock = container.key_locks.lock(key.epk, call.pace)?;
        let store = container.store.read();
        Ok(Self {
            container,
            account: call.account,
            reach: call.reach.clone(),
            pace: call.pace,
            consistency: call.consistency(),
            // Read after the wait, so that `_ts` never falls from one version of an item to the next.
            now: call.account.clock.now().second(),
            key: key.value,
            lock,
            definition: Arc::clone(&store.contents().definition),
            generation: store.generation().ok_or_else(Error::owner_not_found)?,
            changes: Vec::new(),
            latest_change: HashMap::default(),
            claims: HashMap::default(),
            preview: None,
        })
    }

    /// Returns the transaction's LSN, or `None` if it changed nothing.
    pub(crate) fn commit(self) -> Result<Option<u64>> {
        // While it is held, the store would have to copy what it changes.
        drop(self.preview);
        if self.changes.is_empty() {
            return Ok(None);
        }
        let expired = self.changes.iter().filter(|change| change.event == Event::Expired);
        let purge_costs: Vec<_> = expired
            .map(|change| cost::create_or_delete(&change.item, &self.definition.indexing))
            .collect();
        let mut store = self.container.store.write();
        if store.generation().ok_or_else(Error::owner_not_found)? != self.generation {
            return Err(Error::new(
                Status::RetryWith,
                "The container was restored during the request.",
            ));
        }
        let lsn = store.commit(&self.lock.key, self.changes, self.now, &self.account.recorder);
        drop(store);
        if !purge_costs.is_empty() {
            self.container.record_purge(&purge_costs);
        }
        Ok(Some(lsn))
    }

    pub(crate) fn key(&self) -> &PartitionKey {
        &self.key
    }

    /// The logical partition as it would be after a commit. Takes time in the number of changes
    /// since the last call.
    pub(crate) fn view(&mut self) -> View {
        let (contents, shown) = self.preview.get_or_insert_with(|| (self.container.snapshot(), 0));
        for Change { event, item } in &self.changes[*shown..] {
            let contents = Arc::make_mut(contents);
            match event {
                Event::Written => contents.put(item),
                Event::Deleted | Event::Expired => contents.remove(item.number),
            };
        }
        *shown = self.changes.len();
        let keys = EpkRange::point(self.lock.key.clone());
        View { contents: Arc::clone(contents), keys, now: self.now }
    }

    /// Makes the next view start from the container as it is by then, with any new indexes.
    pub(crate) fn forget_view(&mut self) {
        self.preview = None;
    }

    /// The live item of that name.
    fn find(&self, name: &Name) -> Option<Arc<Item>> {
        let item = match name {
            Name::Id(id) => self.holder(&Claim::Id(id.clone())),
            Name::Rid(rid) => {
                self.current(&self.container.store.read(), self.container.item_number(*rid)?)
            }
        };
        item.filter(|item| !self.is_expired(item))
    }

    /// The item that has this id or unique value, expired or not.
    fn holder(&self, claim: &Claim) -> Option<Arc<Item>> {
        let (store, key) = (self.container.store.read(), &self.lock.key);
        let number = match (self.claims.get(claim), claim) {
            (Some(number), _) => *number,
            (None, Claim::Unique(value)) => store.claims.number_with_value(key, value)?,
            (None, Claim::Id(id)) if self.changes.is_empty() => {
                return store.claims.item_with_id(key, id).cloned();
            }
            (None, Claim::Id(id)) => store.claims.item_with_id(key, id)?.number,
        };
        self.current(&store, number).filter(|item| {
            claims_of(&self.definition, &item.id, item.document.view()).any(|held| held == *claim)
        })
    }

    fn current(&self, store: &Store, number: u64) -> Option<Arc<Item>> {
        match self.latest_change.get(&number).map(|&index| &self.changes[index]) {
            Some(change) => (change.event == Event::Written).then(|| Arc::clone(&change.item)),
            None => store
                .contents()
                .by_number
                .get(&number)
                .filter(|item| item.key == self.lock.key)
                .cloned(),
        }
    }

    fn is_expired(&self, item: &Item) -> bool {
        self.definition.ttl.is_expired(item, self.now)
    }

    fn stage(&mut self, event: Event, item: Arc<Item>) {
        if event == Event::Written {
            let claims = claims_of(&self.definition, &item.id, item.document.view());
            self.claims.extend(claims.map(|claim| (claim, item.number)));
        }
        self.latest_change.insert(item.number, self.changes.len());
        self.changes.push(Change { event, item });
    }
}

fn claims_of<'a>(
    definition: &'a Definition,
    id: &Text,
    body: JsonView<'a>,
) -> impl Iterator<Item = Claim> + use<'a> {
    std::iter::once(Claim::Id(id.clone()))
        .chain(definition.unique_keys.values(body).map(Claim::Unique))
}
