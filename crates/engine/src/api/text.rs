//! The fields of a request or a reply that are text as on the wire. They are read and written here
//! and nowhere else, so the rest of the engine sees only types.

use std::fmt;
use std::time::Duration;

use cosmolite_model::{Rid, SessionToken};
use serde_json::Value;

use super::{ChangeFeedRequest, Context, Error, OfferHeaders, Result, Scope, Triggers};

impl Context {
    pub(crate) fn session_tokens(&self) -> Result<Vec<SessionToken>> {
        let Some(text) = &self.session_token else { return Ok(Vec::new()) };
        SessionToken::parse_list(text).ok_or_else(|| {
            Error::bad_request(format!("The session token provided '{text}' is invalid."))
        })
    }

    /// Whether the client believes the container to have some other rid.
    pub(crate) fn intends_other_than(&self, container: Rid) -> bool {
        self.intended_container.as_ref().is_some_and(|rid| Rid::parse(rid) != Some(container))
    }
}

impl Scope {
    /// The id of the key range that it names in this container.
    pub(crate) fn range_in(&self, container: Rid) -> Result<Option<u32>> {
        let Some(text) = self.range_id.as_deref() else { return Ok(None) };
        let id = match text.split_once(',') {
            Some((rid, _)) if Rid::parse(rid) != Some(container) => {
                return Err(Error::container_replaced());
            }
            Some((_, id)) => id,
            None => text,
        };
        id.trim().parse().map(Some).map_err(|_| Error::range_gone())
    }
}

impl Triggers {
    /// The ids of the trigger before the write and the trigger after it.
    pub(crate) fn ids(&self) -> Result<(Option<&str>, Option<&str>)> {
        Ok((only_id(self.pre.as_deref())?, only_id(self.post.as_deref())?))
    }
}

fn only_id(list: Option<&str>) -> Result<Option<&str>> {
    let mut ids = list.unwrap_or_default().split(',').map(str::trim).filter(|id| !id.is_empty());
    match (ids.next(), ids.next()) {
        (id, None) => Ok(id),
        _ => Err(Error::bad_request(
            "Only one pre-trigger and one post-trigger can be specified for an operation.",
        )),
    }
}

/// Where a read of the change feed starts.
#[derive(Clone, Copy)]
pub(crate) enum FeedStart {
    Beginning,
    Now,
    After { lsn: u64 },
}

impl ChangeFeedRequest {
    pub(crate) fn start(&self) -> Result<FeedStart> {
        match self.if_none_match.as_deref().map(unquote) {
            None | Some("") => Ok(FeedStart::Beginning),
            Some("*") => Ok(FeedStart::Now),
            Some(lsn) => match lsn.parse::<i128>().map(|lsn| u64::try_from(lsn.max(0))) {
                Ok(Ok(lsn)) => Ok(FeedStart::After { lsn }),
                _ => Err(Error::bad_request("Change feed token format is invalid")),
            },
        }
    }
}

/// The etag of a feed, which is a position in it.
pub(crate) fn feed_etag(position: u64) -> String {
    format!("\"{position}\"")
}

pub(crate) fn feed_position(etag: &str) -> Option<u64> {
    unquote(etag).parse().ok()
}

fn unquote(etag: &str) -> &str {
    etag.trim().trim_matches('"')
}

/// Throughput as somebody asks for it, in RU/s. Whether it is allowed depends on the account.
#[derive(Clone, Debug)]
pub(crate) enum WantedThroughput {
    Manual(i64),
    Autoscale { maximum: i64, upgrade_policy: Option<Value> },
}

impl WantedThroughput {
    pub(crate) fn manual(ru: &Value) -> Result<Self> {
        whole_number(ru).map(Self::Manual)
    }

    /// Reads `{"maxThroughput": ..., "autoUpgradePolicy": ...}`.
    pub(crate) fn autoscale(settings: &Value) -> Result<Self> {
        let upgrade_policy = settings.get("autoUpgradePolicy").filter(|it| !it.is_null()).cloned();
        Ok(Self::Autoscale { maximum: whole_number(&settings["maxThroughput"])?, upgrade_policy })
    }

    pub(crate) fn one_of(
        manual: Option<Result<Self>>,
        autoscale: Option<Result<Self>>,
    ) -> Option<Result<Self>> {
        let both = "Offer throughput and autopilot settings cannot both be specified.";
        match (manual, autoscale) {
            (Some(_), Some(_)) => Some(Err(Error::bad_request(both))),
            (manual, autoscale) => manual.or(autoscale),
        }
    }
}

impl OfferHeaders {
    /// `None` if they ask for no throughput.
    pub(crate) fn wanted(&self) -> Option<Result<WantedThroughput>> {
        let manual = |ru: &String| {
            let ru = ru.trim().parse().ok().filter(|ru| *ru > 0);
            ru.map(WantedThroughput::Manual).ok_or_else(not_a_throughput)
        };
        let autoscale = |settings: &String| {
            WantedThroughput::autoscale(
                &serde_json::from_str(settings).map_err(|_| not_a_throughput())?,
            )
        };
        WantedThroughput::one_of(
            self.manual.as_ref().map(manual),
            self.autoscale.as_ref().map(autoscale),
        )
    }
}

fn whole_number(value: &Value) -> Result<i64> {
    let number = value.as_f64().map(cosmolite_model::Number::Float);
    number.and_then(cosmolite_model::Number::as_i64).ok_or_else(not_a_throughput)
}

fn not_a_throughput() -> Error {
    Error::bad_request(
        "The value of offer throughput specified is invalid. Please enter valid positive integer.",
    )
}

/// What one page of a query took. It prints as [`QueryDiagnostics::metrics`](super::QueryDiagnostics).
pub(crate) struct QueryMetrics<'a> {
    pub(crate) compiling: Duration,
    pub(crate) planning: Duration,
    pub(crate) running: Duration,
    pub(crate) page: &'a cosmolite_sql::Page,
}

impl fmt::Display for QueryMetrics<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { compiling, planning, running, page } = *self;
        let work = page.work;
        // A step that took place never shows as zero, however quick it was.
        let millis = |time: Duration| (time.as_secs_f64() * 1e5).ceil().max(1.0) / 100.0;
        // Documents are tested as they are read, so each of the two is given half of the time.
        // SDKs report what execution took beyond loading, which therefore must not be all of it.
        let loading = if work.documents_loaded > 0 { millis(running / 2) } else { 0.0 };
        let running = millis(running).max(2.0 * loading);
        let utilization = match work.documents_loaded {
            0 => 1.0,
            loaded => work.documents_matched as f64 / loaded as f64,
        };
        let [compiling, planning] = [compiling, planning].map(millis);
        write!(
            f,
            "totalExecutionTimeInMs={:.2};queryCompileTimeInMs={compiling:.2};\
             queryLogicalPlanBuildTimeInMs={planning:.2};queryPhysicalPlanBuildTimeInMs=0.00;\
             queryOptimizationTimeInMs=0.00;VMExecutionTimeInMs={running:.2};indexLookupTimeInMs=0.00;\
             documentLoadTimeInMs={loading:.2};systemFunctionExecuteTimeInMs=0.00;\
             userFunctionExecuteTimeInMs=0.00;retrievedDocumentCount={};retrievedDocumentSize={};\
             outputDocumentCount={};outputDocumentSize={};writeOutputTimeInMs=0.00;\
             indexUtilizationRatio={utilization:.2}",
            compiling + planning + running,
            work.documents_loaded,
            work.bytes_loaded,
            page.row_count,
            page.rows.len(),
        )
    }
}
