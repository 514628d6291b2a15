use std::sync::Arc;

use super::{Transaction, unique_entries, validation};
use crate::metering::cost;
use crate::ops::txn::patch::Patch;
use crate::store::{Change, Draft, Item};
use crate::support::halt::{Attempt, Halt};
use crate::{
    Charge, Conditions, Consistency, Error, Event, ItemAction, ItemOperation, Name, Result, Status,
    Work, Yield,
};

/// What one operation did, and what it costs whether or not it succeeded.
pub(crate) struct Applied {
    pub(crate) result: Result<ItemOutcome>,
    pub(crate) charge: Charge,
}

pub(crate) struct ItemOutcome {
    /// The status is 200, 201, 204 or 304.
    pub(crate) status: Status,
    /// The item as read or written, or as it was before it was deleted.
    pub(crate) item: Arc<Item>,
}

impl Applied {
    fn done(status: Status, item: Arc<Item>, charge: Charge) -> Self {
        Self { result: Ok(ItemOutcome { status, item }), charge }
    }
}

/// The outcome of a read that found this.
pub(crate) fn read(
    found: Option<Arc<Item>>,
    conditions: &Conditions,
    consistency: Consistency,
) -> Applied {
    let charge = |bytes: u32| cost::read(bytes as usize, consistency);
    match found {
        None => Applied { result: Err(Error::item_not_found()), charge: charge(0) },
        Some(item) if conditions.client_has(item.etag) => {
            Applied::done(Status::NotModified, item, charge(0))
        }
        Some(item) => {
            let charge = charge(item.user_bytes);
            Applied::done(Status::Ok, item, charge)
        }
    }
}

fn key_is_full() -> Error {
    let text = "Partition key reached maximum size. Delete some of its items, or use a key with \
                more values. Learn more: https://aka.ms/CosmosDB/sql/errors/full-pk";
    Error::new(Status::Forbidden, text).with_substatus(crate::substatus::PARTITION_KEY_FULL)
}

impl Transaction<'_> {
    /// An operation that fails stages nothing, so the transaction can go on.
    pub(crate) fn apply(&mut self, operation: &ItemOperation) -> Result<Applied, Yield> {
        let refused = |error| Applied { result: Err(error), charge: cost::FAILED_WRITE };
        Ok(Halt::separate(self.try_apply(operation))?.unwrap_or_else(refused))
    }

    fn try_apply(&mut self, operation: &ItemOperation) -> Attempt<Applied> {
        let conditions = &operation.conditions;
        Ok(match &operation.action {
            ItemAction::Read { name } => read(self.look_up(name)?, conditions, self.consistency),
            ItemAction::Create { body } => self.write(self.draft(body)?, None, false)?,
            ItemAction::Upsert { body } => self.upsert(self.draft(body)?, conditions)?,
            ItemAction::Replace { name, body } => {
                // The service looks the item up before it reads the body.
                let old = self.existing(name, &Conditions::default())?;
                let draft = self.draft(body)?;
                conditions.check_write(old.etag)?;
                self.write(draft, Some(old), false)?
            }
            ItemAction::Patch { name, body } => {
                let patch = Patch::parse(body, self.thread)?;
                let old = self.existing(name, conditions)?;
                match patch.apply(&old.document, self.lease.now)? {
                    Some(text) => self.write(self.draft(text.as_bytes())?, Some(old), true)?,
                    None => Applied::done(Status::NotModified, old, cost::FAILED_WRITE),
                }
            }
            ItemAction::Delete { name } => self.delete(self.existing(name, conditions)?),
        })
    }

    pub(super) fn upsert(&mut self, draft: Draft, conditions: &Conditions) -> Attempt<Applied> {
        let old = self.look_up(&Name::Id(draft.id.clone()))?;
        old.iter().try_for_each(|old| conditions.check_write(old.etag))?;
        Ok(self.write(draft, old, false)?)
    }

    pub(super) fn draft(&self, text: &[u8]) -> Result<Draft> {
        validation::draft(text, &self.lease.definition, Some(self.key())).map(|(draft, _)| draft)
    }

    pub(crate) fn look_up(&self, name: &Name) -> Attempt<Option<Arc<Item>>> {
        let found = self.find(name);
        self.check_access(name, found.as_deref())?;
        let bytes = found.as_ref().map_or(0, |item| item.document.size_bytes());
        self.thread.allow_bytes(bytes, Work::Write)?;
        Ok(found)
    }

    fn check_access(&self, name: &Name, item: Option<&Item>) -> Result<()> {
        self.access.check_item(self.container.rid(), name, item)
    }

    fn existing(&self, name: &Name, conditions: &Conditions) -> Attempt<Arc<Item>> {
        let item = self.look_up(name)?.ok_or_else(Error::item_not_found)?;
        conditions.check_write(item.etag)?;
        Ok(item)
    }

    /// Creates an item, or replaces `old`, which keeps its number even under a new id.
    pub(super) fn write(
        &mut self,
        draft: Draft,
        old: Option<Arc<Item>>,
        patched: bool,
    ) -> Result<Applied> {
        self.check_access(&Name::Id(draft.id.clone()), old.as_deref())?;
        let holders = unique_entries(&self.lease.definition, &draft.id, draft.body.view())
            .filter_map(|entry| self.holder(&entry));
        let rivals: Vec<_> = holders
            .filter(|rival| old.as_ref().is_none_or(|old| old.number != rival.number))
            .collect();
        if !rivals.iter().all(|rival| self.is_hidden(rival)) {
            return Err(Error::item_conflict());
        }
        let grows =
            old.as_ref().is_none_or(|old| draft.body.as_str().len() > old.user_bytes as usize);
        if grows && self.key.excess_bytes.is_some() {
            return Err(key_is_full());
        }
        // An expired item gives way at once, whatever the purge's budget. It may be a rival twice.
        for rival in rivals {
            if self.current(rival.number).is_some() {
                let is_deleted = rival.is_being_deleted(&self.lease.definition);
                let event = if is_deleted { Event::Deleted } else { Event::Expired };
                self.stage(Change::removal(event, rival));
            }
        }

        let number = old.as_ref().map_or_else(|| self.container.take_number(), |old| old.number);
        let item = Item::new(draft, self.container.rid(), number, self.shared.ids.etag(self.ts));
        let subsecond_millis = (self.lease.stamp.millis % 1000) as u16;
        let item = Arc::new(Item { subsecond_millis, patched, ..item });
        let indexing = &self.lease.definition.indexing;
        let charge = match &old {
            _ if self.skips_indexing => cost::unindexed(old.as_deref(), &item),
            Some(old) => cost::replace(old, &item, indexing),
            None => cost::create_or_delete(&item, indexing),
        };
        let charge = charge + self.keeping(old.as_deref());
        let status = if old.is_some() { Status::Ok } else { Status::Created };
        self.stage(Change { event: Event::Written, item: Arc::clone(&item), replaces: old });
        self.charge += charge;
        Ok(Applied::done(status, item, charge))
    }

    fn keeping(&self, old: Option<&Item>) -> Charge {
        old.filter(|_| self.keeps_versions).map_or(Charge::ZERO, cost::kept_version)
    }

    pub(super) fn delete(&mut self, item: Arc<Item>) -> Applied {
        self.stage(Change::removal(Event::Deleted, Arc::clone(&item)));
        let charge = cost::create_or_delete(&item, &self.lease.definition.indexing)
            + self.keeping(Some(&item));
        self.charge += charge;
        Applied::done(Status::NoContent, item, charge)
    }
}
