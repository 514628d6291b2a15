//! Listing items in the order of their creation.

use cosmolite_model::{ChildKind, RidKind};

use crate::access::masked;
use crate::catalog::Feed;
use crate::metering::cost;
use crate::ops::txn::{Call, paging};
use crate::store::View;
use crate::store::index::SortedIndex;
use crate::support::halt::Attempt;
use crate::{Outcome, Page, Paging, Scope, Work};

pub(crate) fn execute(call: &mut Call<'_>, scope: &Scope, paging: &Paging) -> Attempt<Outcome> {
    let first = paging::first_number(paging)?;
    let mut view = call.view(scope)?;
    if let Some(order) = view.missing_scan_order() {
        call.thread.require(Work::Read)?;
        call.build_index::<SortedIndex>(&order, &view.keys);
        view = call.view(scope)?;
    }
    call.thread.allow_items(paging.size.rows().max(view.hidden_max()), Work::Read)?;
    call.admit_view(&view)?;
    Ok(Outcome::Page(page(call, &view, first, paging)))
}

/// Reads and charges one page of the items from number `first` on.
pub(crate) fn page(call: &mut Call<'_>, view: &View, first: u64, paging: &Paging) -> Page {
    let feed = Feed::under(call.container.rid(), RidKind::Child(ChildKind::Item));
    let mask = call.access.mask.as_deref();
    let rows = view.scan(first).map(|item| (item.number, masked(&item.document, mask)));
    let page = paging::fill(feed, rows, paging);
    call.spend(cost::read(page.rows.len(), call.consistency()));
    page
}
