//! The route that forecasts a workload.

use cosmolite_engine::{Error, Result, Status};
use serde::Deserialize;
use serde_json::Value;

use crate::runtime::Runtime;

const DEFAULT_PERIOD_SECS: u32 = 30 * 86_400;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Question {
    workload: String,
    period_seconds: Option<u32>,
}

pub(super) fn forecast(runtime: &Runtime, question: Question) -> Result<Value> {
    // One runs at a time, so that the control API always has threads for its other routes.
    let forecaster = runtime.forecaster.try_lock().ok_or_else(|| {
        Error::plain(Status::TooManyRequests, "Another forecast is running; try again after it.")
    })?;
    let forecaster = forecaster.ok_or_else(|| {
        Error::plain_bad_request("An embedded emulator has no forecast; run 'cosmolite forecast'.")
    })?;
    forecaster(&question.workload, question.period_seconds.unwrap_or(DEFAULT_PERIOD_SECS))
        .map_err(Error::plain_bad_request)
}
