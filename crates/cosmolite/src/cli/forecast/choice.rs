//! The cheapest offer of each kind that serves a container, and the cheapest billing for them all.

use cosmolite::seed::SeedError;
use cosmolite_engine::{Charge, Sizing};

use super::load::Hour;
use super::outcome::{Model, Outcome};
use super::samples;
use super::workload::Workload;

/// It is a hundred times the highest offer, so a workload beyond it is a slip.
const PEAK_MAX: Charge = Charge::from_hundredths(100_000_000 * 100);
/// It is about what the highest offer may hold.
const STORED_BYTES_MAX: u64 = 1 << 50;

pub(super) struct Forecast<'a> {
    pub(super) workload: &'a Workload,
    pub(super) period: u32,
    pub(super) containers: Vec<Choices<'a>>,
}

/// A kind of billing that cannot be had is `None`.
pub(super) struct Choices<'a> {
    pub(super) model: Model<'a>,
    pub(super) manual: Option<Outcome>,
    pub(super) autoscale: Option<Outcome>,
    /// It is worked out even for several regions, since it stands in when no offer serves.
    serverless: Outcome,
    /// What happens under the offer that the workload names.
    pub(super) given: Option<Outcome>,
}

/// What all containers together cost. It is `None` where one of them would not be served.
pub(super) struct Totals {
    pub(super) manual: Option<f64>,
    pub(super) autoscale: Option<f64>,
    /// Each container has the cheaper of those two.
    pub(super) provisioned: Option<f64>,
    /// An account is serverless as a whole, or not at all.
    pub(super) serverless: Option<f64>,
}

impl<'a> Forecast<'a> {
    pub(super) fn new(workload: &'a Workload, period: u32) -> Result<Self, SeedError> {
        let containers = workload.containers.iter().map(|container| {
            let charges = samples::measure(container, workload)?;
            let model = Model::new(workload, container, charges, period);
            if model.hours(Sizing::serverless()).iter().any(|hour| hour.peak > PEAK_MAX) {
                return Err(container
                    .origin
                    .error("this container needs over 100 million RU/s; check its rates"));
            }
            if model.peak_live_bytes() > STORED_BYTES_MAX {
                return Err(container
                    .origin
                    .error("this container grows past 1,024 TB; check its rates and default_ttl"));
            }
            let choices = Choices::new(model);
            workload.check_time().map_err(|cause| container.origin.error(cause))?;
            Ok(choices)
        });
        Ok(Self { workload, period, containers: containers.collect::<Result<_, SeedError>>()? })
    }

    pub(super) fn totals(&self) -> Totals {
        let total = |pick: for<'c> fn(&'c Choices<'a>) -> Option<&'c Outcome>| {
            self.containers
                .iter()
                .map(|it| pick(it).filter(|it| it.serves()).map(Outcome::cost))
                .sum()
        };
        Totals {
            manual: total(|it| it.manual.as_ref()),
            autoscale: total(|it| it.autoscale.as_ref()),
            provisioned: total(Choices::provisioned),
            serverless: total(Choices::serverless),
        }
    }

    /// The outcome that the recommendation gives this container, or else the nearest to it.
    pub(super) fn chosen<'c>(&self, choices: &'c Choices<'a>) -> &'c Outcome {
        choices
            .provisioned()
            .filter(|_| !self.totals().favours_serverless())
            .unwrap_or(&choices.serverless)
    }
}

impl Totals {
    pub(super) fn favours_serverless(&self) -> bool {
        self.serverless.is_some_and(|cost| self.provisioned.is_none_or(|other| cost < other))
    }
}

impl<'a> Choices<'a> {
    fn new(model: Model<'a>) -> Self {
        let with_expiry_cost = |offers: &[Sizing]| {
            let outcome = cheapest(&model, offers)?;
            let for_requests = lowest(&model, offers, model.peak_live_bytes(), |_| true)?;
            let expiry_cost =
                (outcome.throughput_cost - model.run(for_requests).throughput_cost).max(0.0);
            Some(Outcome { expiry_cost, ..outcome })
        };
        Self {
            manual: with_expiry_cost(&Vec::from_iter(Sizing::all_manual())),
            autoscale: with_expiry_cost(&Vec::from_iter(Sizing::all_autoscale())),
            serverless: model.run(Sizing::serverless()),
            given: model.container.offer.map(|offer| model.run(offer)),
            model,
        }
    }

    pub(super) fn serverless(&self) -> Option<&Outcome> {
        (self.model.workload.regions == 1).then_some(&self.serverless)
    }

    pub(super) fn provisioned(&self) -> Option<&Outcome> {
        self.manual.iter().chain(&self.autoscale).min_by(|a, b| a.cost().total_cmp(&b.cost()))
    }
}

fn cheapest(model: &Model<'_>, offers: &[Sizing]) -> Option<Outcome> {
    let mut bytes = model.peak_live_bytes();
    loop {
        // The caller checks the time too, so a search that is cut short is never reported.
        model.workload.check_time().ok()?;
        let outcome = model.run(lowest(model, offers, bytes, |hours| model.keeps_up(hours))?);
        // A backlog takes room too, which can add a partition or raise the minimum.
        if outcome.serves() || outcome.peak_bytes <= bytes {
            return Some(outcome);
        }
        bytes = outcome.peak_bytes;
    }
}

/// The lowest offer that can hold that much, throttles in no hour, and meets `is_enough`.
fn lowest(
    model: &Model<'_>,
    offers: &[Sizing],
    bytes: u64,
    is_enough: impl Fn(&[Hour]) -> bool,
) -> Option<Sizing> {
    let suits = |offer: &Sizing| {
        let grown = offer.holding(bytes);
        let hours = model.hours(grown);
        grown.throughput().ru_per_second() >= grown.minimum()
            && hours.iter().all(|hour| hour.busiest <= grown.budget())
            && is_enough(&hours)
    };
    // One more partition lowers each one's budget, so more is better only among offers that have
    // as many.
    let mut runs = offers.chunk_by(|a, b| a.partitions() == b.partitions());
    let run = runs.find(|run| run.last().is_some_and(suits))?;
    run.get(run.partition_point(|offer| !suits(offer))).copied()
}
