//! Operations on items. Each is admitted against a budget, run, committed if it writes, and charged.

mod batch;
mod change_feed;
mod point;

use std::sync::Arc;

use cosmolite_model::{ChildKind, RidKind};

pub(crate) use point::item_reply;

use super::txn::{Call, paging};
use super::{metadata, query, scripts};
use crate::catalog::{Container, Feed};
use crate::metering::cost;
use crate::store::View;
use crate::support::pace::Pace;
use crate::{
    Account, ContainerPath, Context, DataCall, Error, Outcome, Page, Paging, Receipt, Result,
    Scope, Status, access,
};

pub(crate) fn execute(
    account: &Account,
    path: &ContainerPath,
    request: &DataCall,
    context: &Context,
    pace: Pace,
    receipt: &mut Receipt,
) -> Result<Outcome> {
    let catalog = account.catalog.read();
    let container = Arc::clone(
        catalog.container(path).map_err(|error| metadata::hide_absence(error, context))?,
    );
    let reach = access::check_data(&context.principal, &catalog, &container, request.writes())?;
    drop(catalog);
    // Before the key and the session token, which may both belong to a container that is gone.
    check_intended_container(&container, context)?;

    let mut call = Call::new(account, &container, context, reach, pace, !request.writes());
    let result = match request {
        DataCall::Item { key, operation, triggers } => {
            point::execute(&mut call, key.as_ref(), operation, triggers)
        }
        DataCall::Batch(batch) => batch::execute(&mut call, batch),
        DataCall::DeleteByKey { key } => point::delete_by_key(&mut call, key.as_ref()),
        DataCall::ReadFeed { scope, paging } => read_feed(&mut call, scope, paging),
        DataCall::ChangeFeed(request) => change_feed::execute(&mut call, request),
        DataCall::Query(request) => query::execute(&mut call, request),
        DataCall::QueryPlan { body, supported_features } => {
            query::plan(&call, body, supported_features.as_deref())
        }
        DataCall::Execute { procedure, key, arguments, log } => {
            scripts::execute(&mut call, procedure, key.as_ref(), arguments, *log)
        }
    };
    if !result.as_ref().is_err_and(Error::would_block) {
        *receipt = call.finish();
    }
    result
}

pub(crate) fn check_intended_container(container: &Container, context: &Context) -> Result<()> {
    match &context.intended_container {
        // After a 410 the client refreshes its routing and nothing else, so a rid that its
        // encryption layer supplies would be sent again for ever.
        Some(rid) if !container.has_rid(rid) && context.direct && !context.client_encrypted => {
            Err(container_replaced())
        }
        Some(rid) if !container.has_rid(rid) => {
            let text =
                "Collection rid provided by the user does not match the existing collection.";
            Err(Error::bad_request(text).with_substatus(1024))
        }
        _ => Ok(()),
    }
}

/// Makes a client look the container up by name again.
pub(crate) fn container_replaced() -> Error {
    Error::new(Status::Gone, "The collection has been deleted and created again.")
        .with_substatus(1000)
}

fn read_feed(call: &mut Call<'_>, scope: &Scope, paging: &Paging) -> Result<Outcome> {
    let first = paging::first_number(paging)?;
    let view = call.view(scope)?;
    // Expired items are passed over on the way to a page.
    call.pace.allow_items(paging.size.rows().max(view.contents.count_expired(view.now)))?;
    call.admit_view(&view)?;
    Ok(Outcome::Page(feed_page(call, &view, first, paging)))
}

/// Reads and charges one page of the items from number `first` on.
pub(crate) fn feed_page(call: &mut Call<'_>, view: &View, first: u64, paging: &Paging) -> Page {
    let feed = Feed::under(call.container.rid(), RidKind::Child(ChildKind::Item));
    let rows = view.scan(first).map(|item| (item.number, item.document.clone()));
    let page = paging::fill(feed, rows, paging);
    call.spend(cost::read(page.rows.len(), call.consistency()));
    page
}
