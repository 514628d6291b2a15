//! The report for programs.

use cosmolite_engine::Throughput;
use serde_json::{Value, json};

use super::choice::{Choices, Forecast};
use super::outcome::Outcome;
use super::summary::{self, CAVEAT, NO_OFFER, NO_SERVERLESS};

pub(super) fn report(forecast: &Forecast<'_>) -> Value {
    let (workload, totals) = (forecast.workload, forecast.totals());
    let mut prices = json!(workload.prices);
    prices["storage"] = workload.storage_price.into();
    let billing = match totals.favours_serverless() {
        true => Some("serverless"),
        false => totals.provisioned.map(|_| "provisioned"),
    };
    json!({
        "periodSeconds": forecast.period,
        "currency": workload.currency,
        "prices": prices,
        "containers": Value::from_iter(forecast.containers.iter().map(|it| container(forecast, it))),
        "totals": {
            "manual": totals.manual.map(money),
            "autoscale": totals.autoscale.map(money),
            "provisioned": totals.provisioned.map(money),
            "serverless": totals.serverless.map(money),
        },
        "billing": billing,
        "recommendation": summary::recommendation(forecast),
        "caveat": CAVEAT,
    })
}

fn container(forecast: &Forecast<'_>, choices: &Choices<'_>) -> Value {
    let (charges, last, chosen) =
        (&choices.model.charges, choices.model.last_step(), forecast.chosen(choices));
    let or_else = |found: Option<&Outcome>, reason: &str| {
        found.map_or_else(|| json!({ "available": false, "cost": null, "reason": reason }), outcome)
    };
    json!({
        "name": choices.model.container.name,
        "charges": {
            "create": charges.create,
            "read": charges.read,
            "update": charges.update,
            "delete": charges.delete,
            "queries": Value::from_iter(charges.queries.iter().map(|it| it.charge.as_ru())),
        },
        "requestRu": rounded(chosen.request_ru, 2),
        "expiryRu": rounded(summary::expiry_ru(choices), 2),
        "expiryShare": rounded(summary::expiry_share(forecast, choices), 4),
        "peakRuPerSecond": chosen.peak,
        "expiredItems": whole(last.expired),
        "storedItems": whole(last.live),
        "storedBytes": whole(last.live * charges.item_bytes),
        "manual": or_else(choices.manual.as_ref(), NO_OFFER),
        "autoscale": or_else(choices.autoscale.as_ref(), NO_OFFER),
        "serverless": or_else(choices.serverless(), NO_SERVERLESS),
        "given": choices.given.as_ref().map(outcome),
        "notes": summary::notes(forecast, choices),
    })
}

fn outcome(outcome: &Outcome) -> Value {
    let throughput = outcome.sizing.throughput();
    let member = match throughput {
        Throughput::Manual(_) => "throughput",
        Throughput::Autoscale(_) => "maxThroughput",
        Throughput::Serverless(_) => "limit",
    };
    json!({
        "available": true,
        member: throughput.ru_per_second(),
        "partitions": outcome.sizing.partitions(),
        "cost": money(outcome.cost()),
        "throughputCost": money(outcome.throughput_cost),
        "storageCost": money(outcome.storage_cost),
        "expiryCost": money(outcome.expiry_cost),
        "requestRu": rounded(outcome.request_ru, 2),
        "expiryRu": rounded(outcome.expiry_ru, 2),
        "throttles": outcome.throttles,
        "excessRu": rounded(outcome.excess_ru, 2),
        "purgeKeepsUp": outcome.keeps_up,
        "backlog": whole(outcome.backlog),
        "peakBacklog": whole(outcome.peak_backlog),
        "longestWaitSeconds": whole(outcome.longest_wait_secs),
        "peakBytes": outcome.peak_bytes,
    })
}

fn money(amount: f64) -> f64 {
    rounded(amount, 8)
}

fn rounded(number: f64, decimals: i32) -> f64 {
    (number * 10_f64.powi(decimals)).round() / 10_f64.powi(decimals)
}

fn whole(number: f64) -> u64 {
    number.round() as u64
}
