//! Rules that make chosen requests fail or wait, so that a test can show an application a bad day.

use std::time::Duration;

use cosmolite_engine::{Account, Error, RegionId, Result, Status, substatus};
use http::StatusCode;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::summary::Summary;
use crate::protocol::OperationKind;

const RULES_MAX: usize = 100;
const DELAY_MS_MAX: u64 = 10 * 60 * 1000;
const DEFAULT_RETRY_AFTER_MS: u64 = 100;
/// The service's own errors. Two of them never come without a substatus, and have their usual one.
const STATUSES: [(Status, Option<u32>); 15] = [
    (Status::BadRequest, None),
    (Status::Unauthorized, None),
    (Status::Forbidden, None),
    (Status::NotFound, None),
    (Status::MethodNotAllowed, None),
    (Status::RequestTimeout, None),
    (Status::Conflict, None),
    (Status::PreconditionFailed, None),
    (Status::RequestEntityTooLarge, None),
    (Status::FailedDependency, None),
    (Status::Gone, Some(substatus::PARTITION_KEY_RANGE_GONE)),
    (Status::TooManyRequests, Some(substatus::RU_BUDGET_EXCEEDED)),
    (Status::RetryWith, None),
    (Status::InternalServerError, None),
    (Status::ServiceUnavailable, None),
];

/// A rule as it is given. A filter that is left out matches everything.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct RuleSpec {
    /// An empty list stands for every operation on items.
    #[serde(default)]
    operations: Vec<OperationKind>,
    database: Option<String>,
    container: Option<String>,
    region: Option<String>,
    /// The rule applies this many times in all.
    count: Option<u64>,
    /// The rule applies to this share of the requests that match it.
    rate: Option<f64>,
    #[serde(default)]
    seed: u64,
    status: Option<u16>,
    substatus: Option<u32>,
    retry_after_ms: Option<u64>,
    delay_ms: Option<u64>,
    drop: Option<DropPoint>,
}

/// When the connection is dropped: before the request has had any effect, or after all of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum DropPoint {
    Before,
    After,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Rule {
    id: u64,
    #[serde(flatten)]
    spec: RuleSpec,
    /// The rule has applied this many times.
    hits: u64,
    #[serde(skip)]
    region: Option<RegionId>,
    #[serde(skip)]
    fault: Fault,
    #[serde(skip)]
    random: fastrand::Rng,
}

/// What is done to one request.
#[derive(Clone, Debug, Default)]
pub(crate) struct Fault {
    pub(crate) delay: Option<Duration>,
    pub(crate) error: Option<Error>,
    /// The rule's status, if it is none of the service's.
    pub(crate) foreign_status: Option<StatusCode>,
    pub(crate) drop: Option<DropPoint>,
}

#[derive(Default)]
pub(crate) struct FaultRules(Mutex<Rules>);

#[derive(Default)]
struct Rules {
    list: Vec<Rule>,
    last_id: u64,
}

impl FaultRules {
    pub(crate) fn add(&self, spec: RuleSpec, account: &Account) -> Result<Rule> {
        let invalid = |cause| Error::plain_bad_request(format!("The rule is invalid: {cause}."));
        let fault = spec.fault().map_err(invalid)?;
        let region =
            spec.region.as_deref().map(|name| account.topology().named(name).map(|it| it.id));
        let region = region.transpose().map_err(|error| Error::plain_bad_request(error.text))?;
        let mut rules = self.0.lock();
        if rules.list.len() >= RULES_MAX {
            rules.list.retain(|rule| !rule.is_spent());
        }
        if rules.list.len() >= RULES_MAX {
            return Err(Error::plain_bad_request(format!(
                "There are {RULES_MAX} fault rules already; delete some."
            )));
        }
        rules.last_id += 1;
        let rule = Rule {
            id: rules.last_id,
            random: fastrand::Rng::with_seed(spec.seed),
            spec,
            hits: 0,
            region,
            fault,
        };
        rules.list.push(rule.clone());
        Ok(rule)
    }

    pub(crate) fn list(&self) -> Vec<Rule> {
        self.0.lock().list.clone()
    }

    pub(crate) fn remove(&self, id: &str) -> Result<()> {
        let list = &mut self.0.lock().list;
        let index = list.iter().position(|rule| id.parse() == Ok(rule.id));
        list.remove(index.ok_or_else(|| {
            Error::plain(Status::NotFound, format!("There is no fault rule {id}."))
        })?);
        Ok(())
    }

    pub(crate) fn clear(&self) {
        self.0.lock().list.clear();
    }

    /// Returns the fault of the oldest rule that applies to this request, and counts the hit.
    pub(super) fn fault_for(&self, request: &Summary, account: &Account) -> Option<Fault> {
        self.0.lock().list.iter_mut().find_map(|rule| rule.apply(request, account))
    }
}

impl Rule {
    fn is_spent(&self) -> bool {
        self.spec.count.is_some_and(|count| self.hits >= count)
    }

    fn apply(&mut self, request: &Summary, account: &Account) -> Option<Fault> {
        let applies = !self.is_spent()
            && self.spec.matches(request)
            && self.region.is_none_or(|region| request.region_id(account) == Some(region))
            && self.spec.rate.is_none_or(|rate| self.random.f64() < rate);
        self.hits += u64::from(applies);
        applies.then(|| self.fault.clone())
    }
}

impl RuleSpec {
    fn matches(&self, request: &Summary) -> bool {
        let is_meant =
            |wanted: &Option<String>, id: Option<&str>| wanted.is_none() || wanted.as_deref() == id;
        let has_operation = match &self.operations[..] {
            [] => request.operation.is_on_items(),
            listed => listed.contains(&request.operation),
        };
        has_operation
            && is_meant(&self.database, request.database.as_deref())
            && is_meant(&self.container, request.container.as_deref())
    }

    fn fault(&self) -> Result<Fault, String> {
        let checks = [
            (
                self.status.is_some() || self.drop.is_some() || self.delay_ms.is_some(),
                "it needs a status, a delay or a drop",
            ),
            (
                self.status.is_none() || self.drop.is_none(),
                "a dropped connection carries no status",
            ),
            (
                self.status.is_some() || (self.substatus, self.retry_after_ms) == (None, None),
                "a substatus or a retry delay needs a status",
            ),
            (
                self.status.is_none_or(|code| (400..600).contains(&code)),
                "the status must be an error, from 400 to 599",
            ),
            (
                self.rate.is_none_or(|rate| (0.0..=1.0).contains(&rate)),
                "the rate must be from 0 to 1",
            ),
            (
                self.delay_ms.is_none_or(|ms| ms <= DELAY_MS_MAX),
                "the delay must be at most ten minutes",
            ),
        ];
        if let Some((_, cause)) = checks.iter().find(|(holds, _)| !holds) {
            return Err((*cause).to_owned());
        }
        let own = STATUSES.into_iter().find(|(status, _)| Some(status.code()) == self.status);
        let foreign = self.status.filter(|_| own.is_none());
        let (status, usual_substatus) = own.unwrap_or((Status::InternalServerError, None));
        Ok(Fault {
            delay: self.delay_ms.map(Duration::from_millis),
            error: self.status.map(|_| self.error(status, usual_substatus)),
            foreign_status: foreign.and_then(|code| StatusCode::from_u16(code).ok()),
            drop: self.drop,
        })
    }

    fn error(&self, status: Status, usual_substatus: Option<u32>) -> Error {
        let mut error = Error::new(status, "A fault rule of Cosmolite refused this request.");
        error.substatus = self.substatus.or(usual_substatus);
        error.retry_after_ms = self
            .retry_after_ms
            .or((status == Status::TooManyRequests).then_some(DEFAULT_RETRY_AFTER_MS));
        error
    }
}
