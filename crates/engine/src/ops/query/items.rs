//! One page of a query over the items of a container.

use std::time::{Duration, Instant};

use cosmolite_model::{ChildKind, RidKind, Text};
use cosmolite_sql::Query;

use super::metrics::IndexUse;
use super::source::{ViewSource, missing_indexes, missing_vectors};
use super::{LoadedUdfs, UdfLibrary, compile, gateway, into_reply, metrics, run_page};
use crate::catalog::Feed;
use crate::metering::cost;
use crate::ops::txn::Call;
use crate::ops::txn::allowance::Allowance;
use crate::schema::{CompositeColumn, Definition, policy};
use crate::store::index::{Index, VectorColumn};
use crate::store::{View, index};
use crate::{Outcome, Page, Paging, QueryDiagnostics, QueryRequest, Result, Scope, ScriptTimer};

pub(crate) fn execute(call: &mut Call<'_>, request: &QueryRequest) -> Result<Outcome> {
    let definition = call.container.definition();
    let prepared = PreparedQuery::new(call, &definition, request)?;
    let (udfs, timer) = if prepared.udf_names().is_empty() {
        (LoadedUdfs::default(), None)
    } else {
        call.pace.allow_blocking()?;
        let timer = ScriptTimer::start(call.account);
        (UdfLibrary::of(call).load(call.account, prepared.udf_names(), &timer)?, Some(timer))
    };
    let view = indexed_view(call, &prepared, &request.scope)?;
    let goes_range_by_range =
        gateway::is_in_charge(call, request) && prepared.query.runs_range_by_range();
    let mut run = |view: &View, paging: &Paging| {
        call.admit_view(view)?;
        prepared.run(call, view, paging, &udfs, timer.as_ref())
    };
    if goes_range_by_range {
        gateway::walk(&view, &request.paging, run).map(Outcome::Page)
    } else {
        run(&view, &request.paging).map(Outcome::Page)
    }
}

/// A query that has been compiled and found fit to run, for a client or for a script.
pub(crate) struct PreparedQuery<'a> {
    request: &'a QueryRequest,
    query: Query,
    composite: Option<&'a [CompositeColumn]>,
    started: Instant,
    compiling: Duration,
}

impl<'a> PreparedQuery<'a> {
    pub(crate) fn new(
        call: &Call<'_>,
        definition: &'a Definition,
        request: &'a QueryRequest,
    ) -> Result<Self> {
        let started = Instant::now();
        let query = compile(&request.body, definition, call.pace)?;
        gateway::check(call, &query, request)?;
        query.check_sortable()?;
        let composite = policy::check_order(definition, query.order())?;
        Ok(Self { request, query, composite, started, compiling: started.elapsed() })
    }

    pub(crate) fn udf_names(&self) -> &[Text] {
        self.query.udf_names()
    }

    /// Says whether the view lacked any. Only later snapshots have them.
    pub(crate) fn build_indexes(&self, call: &Call<'_>, view: &View) -> Result<bool> {
        let missing = missing_indexes(&self.query, view);
        for columns in &missing {
            call.pace.allow_blocking()?;
            index::build::<Index>(call.container, columns);
        }
        let unparsed = missing_vectors(&self.query, view);
        for path in &unparsed {
            call.pace.allow_blocking()?;
            index::build::<VectorColumn>(call.container, path);
        }
        Ok(!missing.is_empty() || !unparsed.is_empty())
    }

    /// Runs and charges one page. `timer` is that of the JavaScript involved, if any is.
    pub(crate) fn run(
        &self,
        call: &mut Call<'_>,
        view: &View,
        paging: &Paging,
        udfs: &LoadedUdfs,
        timer: Option<&ScriptTimer>,
    ) -> Result<Page> {
        let allowance = match timer {
            Some(timer) => Allowance::lasting(timer.time_for_page(), call.pace),
            None => Allowance::starting_now(call.pace),
        };
        let wanted = self.query.documents_wanted(paging.size.rows());
        let source = ViewSource { view, allowance: &allowance, wanted };
        let page = run_page(&self.query, &source, Some(udfs), paging, call.now, &allowance)
            .map_err(|error| udfs.explain(error))?;

        call.spend(cost::query(&self.query, &page, call.consistency()));
        let diagnostics = self.diagnostics(&page);
        let feed = Feed::under(call.container.rid(), RidKind::Child(ChildKind::Item));
        Ok(into_reply(page, feed, diagnostics))
    }

    fn diagnostics(&self, page: &cosmolite_sql::Page) -> QueryDiagnostics {
        let Self { request, query, composite, started, compiling } = self;
        let by_key = request.scope.key.as_ref().is_some_and(|key| !key.parts().is_empty());
        let index_use = || IndexUse::of(query, *composite, by_key);
        let uses_index = query.access().lookups > 0 || !query.order().is_empty();
        let running = || started.elapsed() - *compiling;
        QueryDiagnostics {
            metrics: request.metrics.then(|| metrics::of_execution(page, *compiling, running())),
            index_metrics: request.index_metrics.map(|format| index_use().to_json(format)),
            scanned: page.work.documents_loaded
                > if uses_index { page.work.documents_matched } else { 0 },
            requires_distribution: request
                .optimistic_direct_execution
                .then(|| query.needs_merging()),
        }
    }
}

/// The scope, narrowed to the key that the filter names, with the indexes that the query can use.
fn indexed_view(call: &Call<'_>, prepared: &PreparedQuery<'_>, scope: &Scope) -> Result<View> {
    let mut view = call.view(scope)?;
    let pinned = prepared.query.pinned_keys(&call.container.key.schema);
    if let Some(keys) = pinned.filter(|keys| view.keys.covers(keys)) {
        view.keys = keys;
    }
    if !prepared.build_indexes(call, &view)? {
        return Ok(view);
    }
    let View { keys, .. } = view;
    Ok(View { keys, ..call.view(scope)? })
}
