//! One page of a query over the items of a container.

use std::sync::Arc;
use std::time::{Duration, Instant};

use cosmolite_model::{ChildKind, RidKind};
use cosmolite_sql::{Query, QueryError, Udfs};
use serde_json::{Value, json};

use super::index_metrics::IndexUse;
use super::source::ViewSource;
use super::wanted::Wanted;
use super::{compile, gateway, into_reply, run_page, udfs};
use crate::catalog::{CompiledQuery, Feed};
use crate::metering::{QueryPage, cost};
use crate::ops::txn::{Call, Deadline};
use crate::schema::{Definition, policy};
use crate::store::View;
use crate::support::clock::Moment;
use crate::support::halt::Attempt;
use crate::{
    Charge, Outcome, Page, Paging, QueryDiagnostics, QueryMetrics, QueryRequest, ScriptTimer, Work,
    Yield,
};

pub(crate) fn execute(call: &mut Call<'_>, request: &QueryRequest) -> Attempt<Outcome> {
    let definition = call.container.replica.definition();
    let prepared = PreparedQuery::new(call, &definition, request)?;
    let view = prepared.indexed_view(call)?;
    let timer = prepared.udf_timer(call);
    let goes_range_by_range =
        gateway::serves(call, request) && prepared.query().runs_range_by_range();
    let mut run = |view: &View, paging: &Paging| {
        call.admit_view(view)?;
        prepared.run(call, view, paging, timer.as_ref())
    };
    let page = match goes_range_by_range {
        true => gateway::walk(&view, &request.paging, run)?,
        false => Some(run(&view, &request.paging)?),
    };
    let mut page = match page {
        Some(page) => page,
        None => {
            call.admit_view(&view)?;
            prepared.reply(call, empty_page())
        }
    };
    page.diagnostics.shape = Some(prepared.compiled.shape.clone());
    Ok(Outcome::Page(page))
}

fn empty_page() -> cosmolite_sql::Page {
    let (rows, row_count, continuation, work) = Default::default();
    cosmolite_sql::Page { rows, row_count, continuation, work }
}

/// A query that has been compiled and found fit to run, for a client or for a script.
pub(crate) struct PreparedQuery<'a> {
    request: &'a QueryRequest,
    definition: &'a Definition,
    compiled: Arc<CompiledQuery>,
    compiling: Duration,
    planning: Duration,
    prepared_at: Instant,
}

impl<'a> PreparedQuery<'a> {
    /// Yields if what the query calls needs another thread.
    pub(crate) fn new(
        call: &Call<'_>,
        definition: &'a Arc<Definition>,
        request: &'a QueryRequest,
    ) -> Attempt<Self> {
        let started_at = Instant::now();
        let (body, mask) = (&request.body, call.access.mask.as_deref());
        let schema = policy::ForCaller(definition, mask);
        let compile = || compile(body, &schema, call.thread, Work::Read).map(CompiledQuery::new);
        let compiled = match mask {
            None => call.shared.queries.get_or_compile(definition, body, compile)?,
            Some(_) => compile()?,
        };
        let query = &compiled.query;
        let compiling = started_at.elapsed();
        gateway::check(call, query, request)?;
        query.check_sortable()?;
        policy::check_order(definition, query.order())?;
        if !query.udf_names().is_empty() {
            call.thread.require(Work::Script)?;
        } else if query.has_slow_calls() {
            call.thread.require(Work::Read)?;
        }
        let prepared_at = Instant::now();
        let planning = prepared_at - started_at - compiling;
        Ok(Self { request, definition, compiled, compiling, planning, prepared_at })
    }

    fn query(&self) -> &Query {
        &self.compiled.query
    }

    /// The scope, narrowed to the key that the filter names, with the indexes that it can use.
    pub(super) fn indexed_view(&self, call: &Call<'_>) -> Attempt<View> {
        let mut view = call.view(&self.request.scope)?;
        view.shows_keys_being_deleted = self.query().only_counts();
        let pinned = self.query().pinned_keys(&call.container.key.schema);
        if let Some(keys) = pinned.filter(|keys| view.keys.covers(keys)) {
            view.keys = keys;
        }
        if !self.build_indexes(call, &view)? {
            return Ok(view);
        }
        Ok(View { contents: call.view(&self.request.scope)?.contents, ..view })
    }

    pub(super) fn udf_timer(&self, call: &Call<'_>) -> Option<ScriptTimer> {
        (!self.query().udf_names().is_empty()).then(|| call.shared.clock.script_timer())
    }

    /// Says whether the view lacked any. Only later snapshots have them.
    pub(crate) fn build_indexes(&self, call: &Call<'_>, view: &View) -> Result<bool, Yield> {
        let wanted = Wanted::by(self.query(), view);
        if wanted.is_empty() {
            return Ok(false);
        }
        call.thread.require(Work::Read)?;
        wanted.build(call, &view.keys);
        Ok(true)
    }

    /// Runs and charges one page. `timer` is that of the JavaScript involved, if any is.
    pub(crate) fn run(
        &self,
        call: &mut Call<'_>,
        view: &View,
        paging: &Paging,
        timer: Option<&ScriptTimer>,
    ) -> Attempt<Page> {
        let (page, ran_out_of_time) = self.read(call, view, paging, timer)?;
        let mut page = self.reply(call, page);
        if ran_out_of_time && page.continuation.is_some() {
            page.diagnostics.timeout_charge = self.charge(call, &empty_page());
        }
        Ok(page)
    }

    /// Runs one page with no charge, and says whether its time ran out.
    pub(super) fn read(
        &self,
        call: &mut Call<'_>,
        view: &View,
        paging: &Paging,
        timer: Option<&ScriptTimer>,
    ) -> Attempt<(cosmolite_sql::Page, bool)> {
        let (thread, now) = (call.thread, call.now);
        let deadline = match timer {
            Some(timer) => Deadline::after(timer.time_for_page(), thread),
            None => Deadline::starting_now(thread),
        };
        Ok(match timer.filter(|_| !self.query().udf_names().is_empty()) {
            Some(timer) => {
                let (compiled, view, paging) =
                    (Arc::clone(&self.compiled), view.clone(), paging.clone());
                udfs::supervised(call, self.query().udf_names(), timer, move |udfs| {
                    read_page(&compiled.query, &view, Some(udfs), &paging, now, &deadline)
                })?
            }
            None => deadline
                .settle(read_page(self.query(), view, None, paging, now, &deadline), Work::Read)?,
        })
    }

    pub(super) fn charge(&self, call: &Call<'_>, page: &cosmolite_sql::Page) -> Charge {
        cost::query(self.query(), page, call.consistency())
    }

    pub(super) fn scanned(&self, page: &cosmolite_sql::Page) -> bool {
        // The partition key's own index serves a query for all the items under a key.
        let reads_whole_key = self.is_by_key() && !self.query().has_filter();
        let uses_index = reads_whole_key
            || self.query().access().lookups > 0
            || !self.query().order().is_empty();
        let picked_by_index = if uses_index { page.work.documents_matched } else { 0 };
        page.work.documents_loaded > picked_by_index
    }

    fn reply(&self, call: &mut Call<'_>, page: cosmolite_sql::Page) -> Page {
        let counted = QueryPage {
            text: &self.compiled.text,
            body: &self.request.body,
            is_first: self.request.paging.continuation.as_deref().is_none_or(str::is_empty),
            by_key: self.is_by_key(),
            items_loaded: page.work.documents_loaded,
        };
        call.spend_on_query(&counted, self.charge(call, &page));
        let diagnostics = self.diagnostics(&page);
        into_reply(
            page,
            Feed::under(call.container.rid(), RidKind::Child(ChildKind::Item)),
            diagnostics,
        )
    }

    fn is_by_key(&self) -> bool {
        self.request.scope.key.as_ref().is_some_and(|key| !key.parts().is_empty())
    }

    fn diagnostics(&self, page: &cosmolite_sql::Page) -> QueryDiagnostics {
        let Self { request, definition, compiling, planning, prepared_at, .. } = *self;
        let (query, by_key) = (self.query(), self.is_by_key());
        let metrics = || QueryMetrics { compiling, planning, running: prepared_at.elapsed(), page };
        let advice = request.advice.then(|| query.advice()).filter(|advice| !advice.is_empty());
        let entry = |advice: &cosmolite_sql::Advice| json!({ "Id": advice.id, "Params": [] });
        QueryDiagnostics {
            advice: advice.map(|advice| Value::from_iter(advice.iter().map(entry)).to_string()),
            metrics: request.metrics.then(|| metrics().to_string()),
            index_metrics: request
                .index_metrics
                .map(|it| IndexUse::of(query, definition, by_key).to_json(it)),
            scanned: self.scanned(page),
            requires_distribution: request
                .optimistic_direct_execution
                .then(|| query.needs_merging()),
            ..QueryDiagnostics::default()
        }
    }
}

fn read_page(
    query: &Query,
    view: &View,
    udfs: Option<&dyn Udfs>,
    paging: &Paging,
    now: Moment,
    deadline: &Deadline,
) -> Result<(cosmolite_sql::Page, bool), QueryError> {
    let source = ViewSource::new(view, deadline, query.documents_wanted(paging.size.rows()));
    Ok((run_page(query, &source, udfs, paging, now, deadline)?, deadline.was_reached()))
}
