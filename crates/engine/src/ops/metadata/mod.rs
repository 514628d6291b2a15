//! Operations on everything but items. They are charged, but draw on no container's budget.

mod body;
mod conflict_scope;
mod containers;
mod declare;
mod edit;
mod jobs;
pub(super) mod key_ranges;
mod locate;
mod offers;
mod read;
mod write;

pub(crate) use declare::{Strictness, declare};
pub(crate) use jobs::finish_jobs;

use crate::catalog::{Catalog, Shared};
use crate::support::halt::Attempt;
use crate::{Billing, Context, Error, MetadataCall, MetadataFeed, Outcome, Receipt, Thread, Work};

pub(super) fn execute(
    shared: &Shared,
    catalog: &Catalog,
    call: &MetadataCall,
    context: &Context,
    thread: Thread,
    receipt: &mut Receipt,
) -> Attempt<Outcome> {
    if call.feed == MetadataFeed::Offers
        && catalog.properties.options.billing == Billing::Serverless
    {
        let text = "Reading or replacing offers is not supported for serverless accounts.";
        return Err(Error::plain_bad_request(text).into());
    }
    let located = locate::locate(catalog, call, context, receipt)?;
    if !call.action.writes() {
        return read::execute(shared, catalog, call, &located, thread, receipt);
    }
    thread.require(Work::Metadata)?;
    let outcome = write::execute(shared, call, context, receipt);
    receipt.journal_position = shared.recorder.appended();
    Ok(outcome?)
}
