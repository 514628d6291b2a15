//! Loading items that come with no request: from a seed, or from a file. They are not charged.

use cosmolite_model::Body;
use foldhash::HashSet;

use super::{Transaction, UniqueEntry, unique_entries, validation};
use crate::catalog::{Keys, Shared};
use crate::ops::txn::{Call, Lease, LogicalKey};
use crate::schema::Definition;
use crate::store::Draft;
use crate::support::halt::{Halt, until_done};
use crate::{Conditions, ContainerPath, Context, Error, ImportError, Result, Status};

/// Upserts all the items or none. It holds all their keys from its last check to its last write,
/// so nothing can come between the two.
pub(crate) fn import<T: AsRef<[u8]>>(
    shared: &Shared,
    path: &ContainerPath,
    items: &[T],
    only_check: bool,
    keep_ts: bool,
) -> Result<(), ImportError> {
    shared.recorder.check_writable()?;
    let (catalog, context) = (shared.catalog(), Context::default());
    let container = catalog.container(path)?;
    catalog.check_not_an_index(container.rid())?;
    let mut call = Call::at_hub(shared, &catalog, container, &context);
    let drafts = drafts(items, &container.replica.definition())?;
    let keys: Keys = drafts.iter().map(|(draft, _)| draft.key.clone()).collect();
    let lease = until_done(|_| Halt::separate(Lease::on_hub(&call, keys.clone())))??;
    let mut times = vec![lease.now; items.len()];
    for (index, (draft, _)) in drafts.iter().enumerate() {
        if keep_ts {
            times[index] = stated_ts(items[index].as_ref(), lease.now).map_err(at(index))?;
        }
        check_unique_values(&call, &lease, draft).map_err(at(index))?;
    }
    if only_check {
        return Ok(());
    }
    // The wait for the keys may have been long.
    shared.recorder.check_writable()?;
    let _atomic = shared.recorder.group();
    for (index, (draft, key)) in drafts.into_iter().enumerate() {
        let mut transaction = Transaction::begin(&mut call, &lease, key);
        transaction.ts = times[index];
        transaction
            .upsert(draft, &Conditions::default())
            .map_err(Halt::into_error)
            .map_err(at(index))?;
        transaction.commit(&mut call)?;
    }
    Ok(())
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
fn drafts<T: AsRef<[u8]>>(
    items: &[T],
    definition: &Definition,
) -> Result<Vec<(Draft, LogicalKey)>, ImportError> {
    let mut taken = HashSet::default();
    let draft = |(index, text): (usize, &T)| {
        let (draft, value) =
            validation::draft(text.as_ref(), definition, None).map_err(at(index))?;
        for entry in unique_entries(definition, &draft.id, draft.body.view()) {
            if !taken.insert((draft.key.clone(), entry)) {
                let text =
                    "An earlier item under the same partition key has this id or unique key.";
                return Err(at(index)(Error::new(Status::Conflict, text)));
            }
        }
        let key = LogicalKey::new(value, draft.key.clone());
        Ok((draft, key))
    };
    items.iter().enumerate().map(draft).collect()
}

/// An item replaces the one with its id, but must not take another's unique key.
fn check_unique_values(call: &Call<'_>, lease: &Lease<'_>, draft: &Draft) -> Result<()> {
    for entry in unique_entries(&lease.definition, &draft.id, draft.body.view()) {
        let UniqueEntry::Value(value) = entry else { continue };
        let holder = call
            .container
            .replica
            .read(|it| it.unique.item_with_value(&draft.key, &value).cloned());
        if let Some(holder) =
            holder.filter(|it| it.id != draft.id && !it.is_hidden(&lease.definition, lease.now))
        {
            let text = format!("The stored item '{}' has the same unique key.", holder.id);
            return Err(Error::new(Status::Conflict, text));
        }
    }
    Ok(())
}
