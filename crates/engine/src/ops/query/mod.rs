//! Queries. The language is in `cosmolite_sql`; here it meets snapshots, indexes, the indexing
//! policy and charges. A query reads one snapshot and holds no lock.

mod explain;
mod gateway;
mod index_metrics;
mod items;
mod selection;
mod source;
mod suggestions;
mod texts;
mod udfs;
mod wanted;

use cosmolite_model::Document;
use cosmolite_sql::{
    Environment, Features, PageRequest, Query, QueryError, QuerySpec, Schema, Schemaless, Source,
    Udfs,
};

pub(crate) use self::explain::explain;
pub(crate) use self::items::{PreparedQuery, execute};
use super::txn::{Call, Deadline};
use crate::catalog::Feed;
use crate::support::clock::Moment;
use crate::support::halt::Attempt;
use crate::{Outcome, Page, Paging, QueryDiagnostics, Thread, Work};

pub(crate) fn plan(
    call: &Call<'_>,
    body: &[u8],
    supported_features: Option<&str>,
) -> Attempt<Outcome> {
    let (query, _) = compile(body, &*call.container.replica.definition(), call.thread, Work::Read)?;
    let supported = Features::Listed(supported_features.unwrap_or_default());
    Ok(Outcome::Json(query.plan(&call.container.key.schema, supported)?.to_json()))
}

/// One page of a query over a metadata feed, whose rows come with their numbers in rising order.
pub(crate) fn over_resources(
    feed: Feed,
    rows: &[(u64, Document)],
    body: &[u8],
    paging: &Paging,
    now: Moment,
    thread: Thread,
) -> Attempt<Page> {
    let (query, _) = compile(body, &Schemaless, thread, Work::Metadata)?;
    if query.has_slow_calls() {
        thread.require(Work::Metadata)?;
    }
    let deadline = Deadline::starting_now(thread);
    let page =
        deadline.settle(run_page(&query, &rows, None, paging, now, &deadline), Work::Metadata)?;
    Ok(into_reply(page, feed, QueryDiagnostics::default()))
}

/// Also returns what the body asked for.
fn compile(
    body: &[u8],
    schema: &dyn Schema,
    thread: Thread,
    work: Work,
) -> Attempt<(Query, QuerySpec)> {
    Deadline::allow_compiling(body.len(), thread, work)?;
    let spec = QuerySpec::parse(body)?;
    Ok((Query::compile(&spec, schema)?, spec))
}

fn run_page(
    query: &Query,
    source: &dyn Source,
    udfs: Option<&dyn Udfs>,
    paging: &Paging,
    now: Moment,
    deadline: &Deadline,
) -> Result<cosmolite_sql::Page, QueryError> {
    let continuation = paging.continuation.as_deref().filter(|token| !token.is_empty());
    let request = PageRequest { rows_max: paging.size.rows(), continuation };
    let should_stop = &|| deadline.has_passed();
    let now_micros = now.millis.cast_signed() * 1000;
    query.run_page(source, request, Environment { now_micros, udfs, should_stop })
}

fn into_reply(page: cosmolite_sql::Page, feed: Feed, diagnostics: QueryDiagnostics) -> Page {
    let cosmolite_sql::Page { rows, row_count: count, continuation, .. } = page;
    Page { rows, count, continuation, diagnostics, ..Page::empty(feed.kind, feed.parent) }
}
