//! Loading items that come with no request: from a seed, or from a file. They are not charged.

use foldhash::HashSet;

use super::{Claim, Transaction, claims_of, validation};
use crate::access::Reach;
use crate::catalog::Container;
use crate::ops::txn::call::{Call, LogicalKey};
use crate::store::Draft;
use crate::support::pace::Pace;
use crate::{Account, Conditions, Context, Error, ImportError, Result, Status};

/// Checks every item before it upserts any, so that a bad one leaves the container as it was.
pub(crate) fn import<T: AsRef<[u8]>>(
    account: &Account,
    container: &Container,
    items: &[T],
    only_check: bool,
) -> Result<(), ImportError> {
    let context = Context::default();
    let call = Call::new(account, container, &context, Reach::default(), Pace::Blocking, false);
    let definition = container.definition();
    let blame = |index| move |error| ImportError { index: Some(index), error };

    let mut claimed = HashSet::default();
    let mut drafts = Vec::with_capacity(items.len());
    for (index, text) in items.iter().enumerate() {
        let (draft, value) =
            validation::draft(text.as_ref(), &definition, None).map_err(blame(index))?;
        for claim in claims_of(&definition, &draft.id, draft.body.view()) {
            check_unrivalled(&call, &draft, &claim).map_err(blame(index))?;
            if !claimed.insert((draft.key.clone(), claim)) {
                let text =
                    "An earlier item under the same partition key has this id or unique key.";
                return Err(blame(index)(Error::new(Status::Conflict, text)));
            }
        }
        drafts.push((draft, value));
    }
    if only_check {
        return Ok(());
    }
    let _atomic = account.recorder.group();
    for (index, (draft, value)) in drafts.into_iter().enumerate() {
        let mut transaction =
            Transaction::begin(&call, LogicalKey { value, epk: draft.key.clone() })?;
        transaction.upsert(draft, &Conditions::default()).map_err(blame(index))?;
        transaction.commit()?;
    }
    Ok(())
}

/// An item replaces the one with its id, but must not take another's unique key.
fn check_unrivalled(call: &Call<'_>, draft: &Draft, claim: &Claim) -> Result<()> {
    let Claim::Unique(value) = claim else { return Ok(()) };
    let store = call.container.store.read();
    let contents = store.contents();
    let holder = store
        .claims
        .number_with_value(&draft.key, value)
        .and_then(|number| contents.by_number.get(&number));
    match holder.filter(|holder| !contents.definition.ttl.is_expired(holder, call.now.second())) {
        Some(holder) if holder.id != draft.id => Err(Error::new(
            Status::Conflict,
            format!("The stored item '{}' has the same unique key.", holder.id),
        )),
        _ => Ok(()),
    }
}
