//! Runs a query to its end, under the present indexing policy and under a better one. Both runs
//! read one snapshot, and neither is charged.

use std::sync::Arc;
use std::time::{Duration, Instant};

use cosmolite_sql::Query;

use super::index_metrics::{IndexUse, describe};
use super::items::PreparedQuery;
use super::{compile, suggestions};
use crate::catalog::Shared;
use crate::ops::txn::Call;
use crate::schema::{Definition, policy};
use crate::store::View;
use crate::support::halt::{Attempt, Halt, until_done};
use crate::{
    Charge, ContainerPath, Context, Error, Explanation, Paging, QueryRequest, Result, Status,
    Thread, Work,
};

/// Each of the two runs may take this long.
const RUN_TIME_MAX: Duration = Duration::from_secs(45);

pub(crate) fn explain(
    shared: &Shared,
    path: &ContainerPath,
    request: &QueryRequest,
) -> Result<Explanation> {
    let (catalog, context) = (shared.catalog(), Context::default());
    let container = catalog.container(path)?;
    let mut call = Call::at_hub(shared, &catalog, container, &context);
    let request = QueryRequest { merge_ranges: true, ..request.clone() };
    until_done(|_| Halt::separate(compare(&mut call, &request)))?
}

fn compare(call: &mut Call<'_>, request: &QueryRequest) -> Attempt<Explanation> {
    let present = call.container.replica.definition();
    let (query, _) = compile(&request.body, &*present, call.thread, Work::Read)?;
    query.check_sortable()?;
    let better = suggest(&query, &present, request).map(Arc::new);
    let (now, refusal) = match policy::check_order(&present, query.order()) {
        Err(refusal) if better.is_some() => (None, Some(refusal.text)),
        _ => (Some(PreparedQuery::new(call, &present, request)?), None),
    };
    let then = better.as_ref().map(|it| PreparedQuery::new(call, it, request)).transpose()?;

    let mut view = None;
    for prepared in now.iter().chain(&then) {
        view = Some(prepared.indexed_view(call)?);
    }
    let mut run = |prepared: &Option<PreparedQuery<'_>>| {
        let both = prepared.as_ref().zip(view.as_ref());
        both.map(|(prepared, view)| all_pages(call, prepared, view, &request.paging)).transpose()
    };
    let (totals, suggested) = (run(&now)?, run(&then)?);

    let indexes = IndexUse::of(&query, &present, false);
    let mut potential_indexes = indexes.potential();
    potential_indexes.extend(suggestions::missing_order(&query, &present).iter().map(describe));
    Ok(Explanation {
        indexes_used: if now.is_some() { indexes.used() } else { Vec::new() },
        potential_indexes,
        refusal,
        advice: query.advice().iter().map(|it| format!("{}: {}", it.id, it.text)).collect(),
        suggested_policy: better.as_ref().map(|it| it.members["indexingPolicy"].clone()),
        suggested_charge: suggested.as_ref().and_then(|it| it.charge),
        suggested_items_loaded: suggested.map(|it| it.items_loaded),
        ..totals.unwrap_or_default()
    })
}

/// The definition that has the indexes which the query lacks, and which it would then use.
fn suggest(query: &Query, present: &Definition, request: &QueryRequest) -> Option<Definition> {
    let composite = suggestions::missing_order(query, present);
    let mut paths = suggestions::missing_paths(query, present);
    let widest = suggestions::with_indexes(present, &paths, composite.as_ref())?;
    let (served, _) = compile(&request.body, &widest, Thread::ANY, Work::Read).ok()?;
    policy::check_order(&widest, served.order()).ok()?;
    // An index is of no use to one side of an OR whose other side needs every item.
    paths.retain(|path| {
        served.access().indexed_paths.contains(path)
            || served.order().iter().any(|key| key.path.as_ref() == Some(path))
    });
    if paths.is_empty() && composite.is_none() {
        return None;
    }
    suggestions::with_indexes(present, &paths, composite.as_ref())
}

fn all_pages(
    call: &mut Call<'_>,
    prepared: &PreparedQuery<'_>,
    view: &View,
    first: &Paging,
) -> Attempt<Explanation> {
    let (started_at, mut paging) = (Instant::now(), first.clone());
    let (mut totals, mut charge) = (Explanation::default(), Charge::ZERO);
    while started_at.elapsed() < RUN_TIME_MAX {
        let timer = prepared.udf_timer(call);
        let (page, _) = prepared.read(call, view, &paging, timer.as_ref())?;
        charge += prepared.charge(call, &page);
        totals.pages += 1;
        totals.items_loaded += page.work.documents_loaded;
        totals.items_returned += page.row_count as u64;
        totals.scanned |= prepared.scanned(&page);
        paging.continuation = page.continuation;
        if paging.continuation.is_none() {
            return Ok(Explanation { charge: Some(charge.as_ru()), ..totals });
        }
    }
    let secs = RUN_TIME_MAX.as_secs();
    let text = format!("The query did not end in {secs} seconds. Narrow it, or use larger pages.");
    Err(Error::plain(Status::RequestTimeout, text).into())
}
