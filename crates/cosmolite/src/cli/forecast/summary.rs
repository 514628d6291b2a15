//! The words, rows and charts that every form of the report shares.

use cosmolite_engine::{Sizing, Throughput};

use super::chart::{Chart, Line};
use super::choice::{Choices, Forecast};
use super::figures::{byte_unit, bytes, count, money, percent, period, wait};
use super::outcome::{Outcome, Point};
use super::samples;

pub(super) const CAVEAT: &str = "Charges come from a model fitted to figures that others have published, not \
    from Azure. Check them against a real account, and the prices against today's list.";
pub(super) const NO_OFFER: &str =
    "no offer both serves the busiest partition and holds all that is stored";
pub(super) const NO_SERVERLESS: &str = "not available with several regions";

#[rustfmt::skip]
pub(super) const HEADINGS: [&str; 7] =
    ["Billing", "RU/s", "Cost", "For storage", "For expiry", "Peak backlog", "Longest wait"];

pub(super) fn title(forecast: &Forecast<'_>) -> String {
    let workload = forecast.workload;
    let regions = match (workload.regions, workload.multi_write) {
        (1, _) => String::new(),
        (regions, false) => format!(" in {regions} regions"),
        (regions, true) => format!(" in {regions} write regions"),
    };
    format!("Forecast for {}{regions}, in {}", period(forecast.period), workload.currency)
}

/// The figures of one container that hold under any billing, each after its label.
pub(super) fn facts(forecast: &Forecast<'_>, choices: &Choices<'_>) -> [[String; 2]; 4] {
    let (charges, last, outcome) =
        (&choices.model.charges, choices.model.last_step(), forecast.chosen(choices));
    let queries: String =
        charges.queries.iter().map(|it| format!(", query {}", it.charge)).collect();
    let (create, read, update, delete) =
        (charges.create, charges.read, charges.update, charges.delete);
    let expiry_ru = expiry_ru(choices);
    let share = percent(expiry_share(forecast, choices));
    [
        (
            "RU each",
            format!("create {create}, read {read}, update {update}, delete {delete}{queries}"),
        ),
        (
            "Requests",
            format!(
                "{} RU, at a peak of {} RU/s",
                count(outcome.request_ru),
                count(outcome.peak.as_ru())
            ),
        ),
        (
            "Expiry",
            format!("{} RU for {} items, {share} of all RU", count(expiry_ru), count(last.expired)),
        ),
        (
            "Stored",
            format!(
                "{} items in {} at the end",
                count(last.live),
                bytes(last.live * charges.item_bytes)
            ),
        ),
    ]
    .map(|(label, text)| [label.to_owned(), text])
}

/// What it costs to purge all that expires in the period.
pub(super) fn expiry_ru(choices: &Choices<'_>) -> f64 {
    choices.model.last_step().expired * choices.model.charges.delete.as_ru()
}

pub(super) fn expiry_share(forecast: &Forecast<'_>, choices: &Choices<'_>) -> f64 {
    let total = expiry_ru(choices) + forecast.chosen(choices).request_ru;
    if total > 0.0 { expiry_ru(choices) / total } else { 0.0 }
}

/// Each kind of billing by its name, with its outcome or the reason that it has none.
pub(super) fn modes<'c>(
    choices: &'c Choices<'_>,
) -> Vec<(String, Result<&'c Outcome, &'static str>)> {
    let mut modes = vec![
        ("manual".to_owned(), choices.manual.as_ref().ok_or(NO_OFFER)),
        ("autoscale".to_owned(), choices.autoscale.as_ref().ok_or(NO_OFFER)),
        ("serverless".to_owned(), choices.serverless().ok_or(NO_SERVERLESS)),
    ];
    modes.extend(choices.given.iter().map(|it| (format!("given {}", kind(it.sizing)), Ok(it))));
    modes
}

pub(super) fn kind(sizing: Sizing) -> &'static str {
    match sizing.throughput() {
        Throughput::Manual(_) => "manual",
        Throughput::Autoscale(_) => "autoscale",
        Throughput::Serverless(_) => "serverless",
    }
}

/// There is a row under [`HEADINGS`] for each of the [`modes`].
pub(super) fn rows(choices: &Choices<'_>) -> Vec<[String; HEADINGS.len()]> {
    let row = |(name, outcome): (String, Result<&Outcome, _>)| {
        let Ok(outcome) = outcome else {
            return std::array::from_fn(
                |column| if column == 0 { name.clone() } else { "-".to_owned() },
            );
        };
        let ru = count(outcome.sizing.throughput().ru_per_second());
        let is_manual = matches!(outcome.sizing.throughput(), Throughput::Manual(_));
        [
            name,
            if is_manual { ru } else { format!("up to {ru}") },
            money(outcome.cost()),
            money(outcome.storage_cost),
            money(outcome.expiry_cost),
            count(outcome.peak_backlog),
            wait(outcome.longest_wait_secs),
        ]
    };
    modes(choices).into_iter().map(row).collect()
}

/// What goes wrong under each kind of billing, and then what the figures leave out.
pub(super) fn notes(forecast: &Forecast<'_>, choices: &Choices<'_>) -> Vec<String> {
    let mut notes = Vec::new();
    for (name, outcome) in modes(choices) {
        let faults = outcome.map_or_else(|reason| vec![reason.to_owned()], faults);
        notes.extend(faults.into_iter().map(|fault| format!("{name}: {fault}.")));
    }
    let (container, last) = (choices.model.container, choices.model.last_step());
    if container.lifetime.is_some_and(|it| it >= forecast.period)
        && container.rates.creates > container.rates.deletes
    {
        notes.push("No new item expires within the period. The offers leave room for the purge that follows.".to_owned());
    }
    if container.rates.deletes > container.rates.creates && last.live < 1.0 {
        notes.push(
            "The deletes empty the container, and are charged as if each found an item.".to_owned(),
        );
    }
    if choices.model.peak_live_bytes() as f64 * container.hot_key_share
        > Sizing::KEY_BYTES_MAX as f64
    {
        notes.push("The hottest key outgrows the 20 GB that Azure allows one key.".to_owned());
    }
    let key = samples::key_values(&container.key_paths, &container.items[0].item);
    for (path, _) in container.key_paths.iter().zip(key).filter(|(_, value)| value.is_none()) {
        notes.push(format!("The sample has nothing at the partition key {path}."));
    }
    for (query, measured) in container.queries.iter().zip(&choices.model.charges.queries) {
        let (sql, items) = (&query.sql, count(query.items as f64));
        if measured.scanned {
            notes.push(format!(
                "`{sql}` scans. It is charged for {items} items, and costs more over more."
            ));
        } else if measured.rows == 0 && query.items > 0 {
            notes.push(format!(
                "`{sql}` does not match the sample, so it is charged for finding nothing."
            ));
        }
    }
    notes
}

fn faults(outcome: &Outcome) -> Vec<String> {
    let mut faults = Vec::new();
    if outcome.excess_ru > 0.0 {
        let share = percent(outcome.excess_ru / outcome.request_ru);
        faults.push(format!("requests are throttled, with {share} of their RU over the budget"));
    } else if outcome.throttles {
        faults.push("requests are throttled in the busiest seconds".to_owned());
    }
    if !outcome.keeps_up {
        let backlog = count(outcome.backlog);
        faults.push(format!("the purge falls behind, and {backlog} expired items wait at the end"));
    }
    if outcome.is_below_minimum() {
        faults.push(format!(
            "what is stored raises the minimum to {} RU/s",
            count(outcome.sizing.minimum())
        ));
    }
    faults
}

/// One sentence.
pub(super) fn recommendation(forecast: &Forecast<'_>) -> String {
    let (totals, currency) = (forecast.totals(), &forecast.workload.currency);
    let offers = forecast.containers.iter().map(|choices| {
        let (name, sizing) =
            (&choices.model.container.name, choices.provisioned().ok_or(choices)?.sizing);
        let ru = count(sizing.throughput().ru_per_second());
        Ok(match sizing.throughput() {
            Throughput::Manual(_) => format!("manual throughput of {ru} RU/s for {name}"),
            _ => format!("autoscale up to {ru} RU/s for {name}"),
        })
    });
    let (choice, cost) = match offers.collect::<Result<Vec<_>, &Choices<'_>>>() {
        _ if totals.favours_serverless() => ("serverless".to_owned(), totals.serverless),
        Ok(offers) => (offers.join(" and "), totals.provisioned),
        Err(unserved) => {
            let name = &unserved.model.container.name;
            return format!(
                "No billing serves {name} for {} at any price in {currency}: spread its load over more \
                 partition keys or containers.",
                period(forecast.period)
            );
        }
    };
    let others = [
        ("manual", totals.manual),
        ("autoscale", totals.autoscale),
        ("serverless", totals.serverless),
    ];
    let others: Vec<_> = others
        .into_iter()
        .filter(|(_, other)| *other != cost)
        .filter_map(|(name, other)| Some(format!("{} under {name}", money(other?))))
        .collect();
    let against = if others.is_empty() {
        String::new()
    } else {
        format!(", against {}", others.join(" and "))
    };
    let (cost, period) = (money(cost.unwrap_or_default()), period(forecast.period));
    format!("Choose {choice}: about {cost} {currency} for {period}{against}.")
}

pub(super) fn charts(forecast: &Forecast<'_>, choices: &Choices<'_>) -> [Chart; 3] {
    let line = |name: &str, outcome: &Outcome, value: &dyn Fn(&Point) -> f64| Line {
        name: name.to_owned(),
        points: outcome.points.iter().map(|point| (point.end, value(point))).collect(),
    };
    let modes: Vec<_> =
        modes(choices).into_iter().filter_map(|(name, it)| Some((name, it.ok()?))).collect();
    let by_mode = |value: &dyn Fn(&Point) -> f64| {
        Vec::from_iter(modes.iter().map(|(name, it)| line(name, it, value)))
    };
    let (unit, unit_name) =
        byte_unit(modes.iter().map(|(_, it)| it.peak_bytes).max().unwrap_or(0) as f64);
    let shown = choices.given.as_ref().unwrap_or(forecast.chosen(choices));
    let given = if choices.given.is_some() { "given " } else { "" };
    let load = vec![
        line("requests", shown, &|point| point.request_ru),
        line("with the purge", shown, &|point| point.total_ru),
        line("throughput", shown, &|point| point.throughput),
    ];
    [
        (format!("RU/s under {given}{}", kind(shown.sizing)), load),
        ("Expired items that wait for the purge".to_owned(), by_mode(&|point| point.backlog)),
        (format!("Stored size in {unit_name}"), by_mode(&|point| point.bytes / unit)),
    ]
    .map(|(title, lines)| Chart { title, lines })
}
