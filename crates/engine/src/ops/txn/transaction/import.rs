//! Loading items that come with no request: from a seed, or from a file. They are not charged.

use std::sync::Arc;

use cosmolite_model::{Body, PartitionKey};
use foldhash::HashSet;
use itertools::Itertools;

use super::{Transaction, unique_entries, validation};
use crate::catalog::{Container, Keys, Shared};
use crate::metering::cost;
use crate::ops::txn::{Call, Lease, LogicalKey};
use crate::schema::Definition;
use crate::store::{Change, Draft, Item};
use crate::support::halt::{Halt, until_done};
use crate::support::parallel;
use crate::{Conditions, ContainerPath, Context, Error, Event, ImportError, Result, Status};

/// Items that have been parsed and checked against each other, and that are ready to be stored.
pub struct PreparedImport {
    container: Arc<Container>,
    drafts: Vec<(Draft, PartitionKey)>,
}

pub(crate) fn import<T: AsRef<[u8]>>(
    shared: &Shared,
    path: &ContainerPath,
    items: &[T],
    only_check: bool,
    keep_ts: bool,
) -> Result<(), ImportError> {
    let prepared = prepare_import(shared, path, items)?;
    let ts_of = |index: usize, now| match keep_ts {
        true => stated_ts(items[index].as_ref(), now),
        false => Ok(now),
    };
    finish_import(shared, prepared, only_check, ts_of)
}

/// It holds no lock, so the next items can be prepared while others are stored.
pub(crate) fn prepare_import<T: AsRef<[u8]>>(
    shared: &Shared,
    path: &ContainerPath,
    items: &[T],
) -> Result<PreparedImport, ImportError> {
    shared.recorder.check_writable()?;
    let catalog = shared.catalog();
    let container = Arc::clone(catalog.container(path)?);
    catalog.check_not_an_index(container.rid())?;
    let drafts = drafts(items.iter().map(T::as_ref).collect(), &container.replica.definition())?;
    Ok(PreparedImport { container, drafts })
}

/// Upserts all the items or none. It holds all their keys from its last check to its last write,
/// so nothing can come between the two. `ts_of` gives an item's `_ts`, from its index and the time.
pub(crate) fn finish_import(
    shared: &Shared,
    PreparedImport { container, drafts }: PreparedImport,
    only_check: bool,
    ts_of: impl Fn(usize, u32) -> Result<u32>,
) -> Result<(), ImportError> {
    let (catalog, context, container) = (shared.catalog(), Context::default(), &container);
    catalog.get(container.rid()).ok_or_else(Error::owner_not_found)?;
    let mut call = Call::at_hub(shared, &catalog, container, &context);
    let keys: Keys = drafts.iter().map(|(draft, _)| draft.key.clone()).collect();
    let lease = until_done(|_| Halt::separate(Lease::on_hub(&call, keys.clone())))??;
    let check = |(index, (draft, _)): (usize, &(Draft, _))| {
        Ok((ts_of(index, lease.now)?, has_rivals(container, &lease.definition, lease.now, draft)?))
    };
    let checked = drafts.iter().enumerate().map(|it| check(it).map_err(at(it.0)));
    let checked: Vec<_> = checked.try_collect()?;
    if only_check {
        return Ok(());
    }
    // The wait for the keys may have been long.
    shared.recorder.check_writable()?;
    let _atomic = shared.recorder.group();
    let identity = |(ts, has_rivals): &(u32, bool)| {
        (!has_rivals).then(|| (container.take_number(), shared.ids.etag(*ts)))
    };
    let (rid, subsecond_millis) = (container.rid(), (lease.stamp.millis % 1000) as u16);
    let numbered = drafts.into_iter().zip(checked.iter().map(identity)).collect();
    let writes = parallel::map(numbered, |((draft, key), identity)| match identity {
        Some((number, etag)) => {
            Write::New(Arc::new(Item { subsecond_millis, ..Item::new(draft, rid, number, etag) }))
        }
        None => Write::Upsert(Box::new((draft, key))),
    });
    for (index, write) in writes.into_iter().enumerate() {
        write.commit(&mut call, &lease, checked[index].0).map_err(at(index))?;
    }
    Ok(())
}

enum Write {
    /// No stored item has its id or a unique value of it, so it could be made on any core.
    New(Arc<Item>),
    Upsert(Box<(Draft, PartitionKey)>),
}

impl Write {
    fn commit(self, call: &mut Call<'_>, lease: &Lease<'_>, ts: u32) -> Result<()> {
        match self {
            Self::New(item) => {
                let charge = cost::create_or_delete(&item, &lease.definition.indexing);
                let key = item.key.clone();
                call.commit(lease, &key, vec![Change::new(Event::Written, item)], charge)?;
            }
            Self::Upsert(both) => {
                let (draft, value) = *both;
                let key = LogicalKey::new(value, draft.key.clone());
                let mut transaction = Transaction::begin(call, lease, key);
                transaction.ts = ts;
                transaction.upsert(draft, &Conditions::default()).map_err(Halt::into_error)?;
                transaction.commit(call)?;
            }
        }
        Ok(())
    }
}

/// An item with no `_ts` is new. One from the future is refused, since its next write would take
/// its `_ts` backwards.
fn stated_ts(text: &[u8], now: u32) -> Result<u32> {
    let body = Body::parse(text)?;
    let Some(stated) = body.view().get("_ts") else { return Ok(now) };
    let seconds = stated.as_number().and_then(|number| u32::try_from(number.as_i64()?).ok());
    match seconds {
        Some(ts) if ts <= now => Ok(ts),
        Some(ts) => Err(Error::bad_request(format!(
            "The _ts {ts} is later than the emulator's time. Advance the clock by {} seconds first.",
            ts - now
        ))),
        None => Err(Error::bad_request("A _ts must be a whole number of seconds since 1970.")),
    }
}

fn at(index: usize) -> impl Fn(Error) -> ImportError {
    move |error| ImportError { index: Some(index), error }
}

/// Checks each item, and that no two collide.
fn drafts(
    texts: Vec<&[u8]>,
    definition: &Definition,
) -> Result<Vec<(Draft, PartitionKey)>, ImportError> {
    let parsed = parallel::map(texts, |text| validation::draft(text, definition, None));
    let mut taken = HashSet::with_capacity_and_hasher(parsed.len(), Default::default());
    let draft = |(index, parsed): (usize, Result<(Draft, _)>)| {
        let (draft, value) = parsed.map_err(at(index))?;
        for entry in unique_entries(definition, &draft.id, draft.body.view()) {
            if !taken.insert((draft.key.clone(), entry)) {
                let text =
                    "An earlier item under the same partition key has this id or unique key.";
                return Err(at(index)(Error::new(Status::Conflict, text)));
            }
        }
        Ok((draft, value))
    };
    parsed.into_iter().enumerate().map(draft).collect()
}

/// Whether a stored item has the draft's id or a unique value of it. An item replaces the one with
/// its id, but must not take another's unique key.
fn has_rivals(
    container: &Container,
    definition: &Definition,
    now: u32,
    draft: &Draft,
) -> Result<bool> {
    let mut has_any = false;
    for entry in unique_entries(definition, &draft.id, draft.body.view()) {
        let Some(holder) = container.replica.read(|it| entry.holder(it, &draft.key)) else {
            continue;
        };
        if holder.id != draft.id && !holder.is_hidden(definition, now) {
            let text = format!("The stored item '{}' has the same unique key.", holder.id);
            return Err(Error::new(Status::Conflict, text));
        }
        has_any = true;
    }
    Ok(has_any)
}
