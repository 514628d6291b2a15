//! The engine's own writes to a global secondary index. They are charged, and never throttled.

use cosmolite_model::{Document, Text};

use super::Transaction;
use crate::catalog::Keys;
use crate::ops::txn::{Call, Lease, LogicalKey};
use crate::support::halt::{Halt, until_done};
use crate::{Conditions, Name, Result};

/// Stores the item unless it is there as it is. The inner result is its id, or why it is refused.
pub(crate) fn put_copy(call: &mut Call<'_>, copy: &Document) -> Result<Result<Text>> {
    on_key_of(call, copy, |transaction| {
        let draft = transaction.draft(copy.as_ref())?;
        let (id, members) = (draft.id.clone(), draft.body.as_str().strip_suffix('}'));
        let stored = transaction.find(&Name::Id(id.clone()));
        if stored.as_ref().map(|item| item.document.user_members()) != members {
            transaction.upsert(draft, &Conditions::default()).map_err(Halt::into_error)?;
        }
        Ok(id)
    })
}

/// Deletes the item that has the key and the id of this one, if any does.
pub(crate) fn remove_copy(call: &mut Call<'_>, copy: &Document) -> Result<()> {
    on_key_of(call, copy, |transaction| {
        let id = copy.view().get("id").and_then(|id| id.as_str()).unwrap_or_default();
        if let Some(item) = transaction.find(&Name::Id(id.into())) {
            transaction.delete(item);
        }
    })
}

fn on_key_of<T>(
    call: &mut Call<'_>,
    item: &Document,
    work: impl FnOnce(&mut Transaction<'_>) -> T,
) -> Result<T> {
    let schema = &call.container.key.schema;
    let value = schema.extract(item.view());
    let epk = schema.hash(&value);
    let lease = until_done(|_| Halt::separate(Lease::on_hub(call, Keys::One(epk.clone()))))??;
    let mut transaction = Transaction::begin(call, &lease, LogicalKey::new(value, epk.clone()));
    let (outcome, charge) = (work(&mut transaction), transaction.charge);
    if transaction.commit(call)?.is_some() {
        call.spend_unasked(&epk, charge);
    }
    Ok(outcome)
}
