//! Queries. The language is in `cosmolite_sql`; here it meets snapshots, indexes, the indexing
//! policy and charges. A query reads one snapshot and holds no lock.

mod gateway;
mod items;
mod metrics;
mod source;
mod udfs;

use cosmolite_model::Document;
use cosmolite_sql::{
    Environment, Features, PageRequest, Query, QueryError, QuerySpec, Schema, Schemaless, Source,
    Udfs,
};
pub(crate) use udfs::{LoadedUdfs, UdfLibrary};

pub(crate) use self::items::{PreparedQuery, execute};
use super::txn::Call;
use super::txn::allowance::Allowance;
use crate::catalog::Feed;
use crate::support::clock::Moment;
use crate::support::pace::Pace;
use crate::{Account, Error, Outcome, Page, Paging, QueryDiagnostics, Result};

pub(crate) fn plan(
    call: &Call<'_>,
    body: &[u8],
    supported_features: Option<&str>,
) -> Result<Outcome> {
    let query = compile(body, &*call.container.definition(), call.pace)?;
    let supported = Features::Listed(supported_features.unwrap_or_default());
    Ok(Outcome::Json(query.plan(&call.container.key.schema, supported)?.to_json()))
}

/// One page of a query over a metadata feed, whose rows come with their numbers in rising order.
pub(crate) fn over_resources(
    account: &Account,
    feed: Feed,
    rows: &[(u64, Document)],
    body: &[u8],
    paging: &Paging,
    pace: Pace,
) -> Result<Page> {
    let query = compile(body, &Schemaless, pace)?;
    let page =
        run_page(&query, &rows, None, paging, account.clock.now(), &Allowance::starting_now(pace))?;
    Ok(into_reply(page, feed, QueryDiagnostics::default()))
}

fn compile(body: &[u8], schema: &dyn Schema, pace: Pace) -> Result<Query> {
    Allowance::admit(body, pace)?;
    Ok(Query::compile(&QuerySpec::parse(body)?, schema)?)
}

fn run_page(
    query: &Query,
    source: &dyn Source,
    udfs: Option<&dyn Udfs>,
    paging: &Paging,
    now: Moment,
    allowance: &Allowance,
) -> Result<cosmolite_sql::Page> {
    let continuation = paging.continuation.as_deref().filter(|token| !token.is_empty());
    let request = PageRequest { rows_max: paging.size.rows(), continuation };
    let should_stop = &|| allowance.is_spent();
    let environment =
        Environment { now_micros: now.millis.cast_signed() * 1000, udfs, should_stop };
    allowance.settle(query.run_page(source, request, environment))
}

fn into_reply(page: cosmolite_sql::Page, feed: Feed, diagnostics: QueryDiagnostics) -> Page {
    let cosmolite_sql::Page { rows, row_count: count, continuation, .. } = page;
    Page { rows, count, continuation, diagnostics, ..Page::empty(feed.kind, feed.parent) }
}

/// The `from c where ...` of a conditional patch.
pub(crate) struct Condition(cosmolite_sql::Condition, Pace);

impl Condition {
    pub(crate) fn compile(text: &str, pace: Pace) -> Result<Self> {
        Allowance::admit(text.as_bytes(), pace)?;
        Ok(Self(cosmolite_sql::Condition::parse(text)?, pace))
    }

    /// `now` is in Unix seconds.
    pub(crate) fn holds(&self, item: &Document, now: u32) -> Result<bool> {
        let Self(condition, pace) = self;
        let allowance = Allowance::starting_now(*pace);
        let should_stop = &|| allowance.is_spent();
        let environment =
            Environment { should_stop, ..Environment::at(i64::from(now) * 1_000_000) };
        allowance.settle(condition.holds(item, environment))
    }
}

impl From<QueryError> for Error {
    fn from(error: QueryError) -> Self {
        let substatus = error.substatus();
        let mut error = match error {
            QueryError::Refused(reason) => Self::bad_request(reason),
            other => Self::bad_request(other.to_string()).already_json(),
        };
        error.substatus = substatus;
        error
    }
}
