//! One container through the whole period, under one offer.

use cosmolite_engine::{Bill, Charge, Sizing};

use super::load::{self, Hour};
use super::population::{self, Step};
use super::samples::Charges;
use super::workload::{Container, SECS_PER_HOUR, Workload};

/// A chart has at most this many points, or else one a day.
const POINTS_MAX: u32 = 744;
const SECS_PER_DAY: u32 = 24 * SECS_PER_HOUR;

/// All that does not depend on the offer.
pub(super) struct Model<'a> {
    pub(super) workload: &'a Workload,
    pub(super) container: &'a Container,
    pub(super) charges: Charges,
    steps: Vec<Step>,
}

pub(super) struct Outcome {
    /// It is as the period leaves it, with the partitions that storage has added.
    pub(super) sizing: Sizing,
    pub(super) throughput_cost: f64,
    pub(super) storage_cost: f64,
    /// The part of the throughput's cost that it would not have if nothing had to be purged.
    pub(super) expiry_cost: f64,
    pub(super) request_ru: f64,
    pub(super) expiry_ru: f64,
    pub(super) peak: Charge,
    pub(super) throttles: bool,
    /// The request units by which requests pass the budgets.
    pub(super) excess_ru: f64,
    pub(super) keeps_up: bool,
    /// The expired items that wait for the purge at the end.
    pub(super) backlog: f64,
    pub(super) peak_backlog: f64,
    pub(super) longest_wait_secs: f64,
    pub(super) peak_bytes: u64,
    pub(super) points: Vec<Point>,
}

/// The highest figures of a stretch of time.
#[derive(Clone, Copy, Default)]
pub(super) struct Point {
    pub(super) end: u32,
    pub(super) request_ru: f64,
    /// The RU/s of requests and the purge together.
    pub(super) total_ru: f64,
    pub(super) throughput: f64,
    pub(super) backlog: f64,
    pub(super) bytes: f64,
}

impl Outcome {
    pub(super) fn cost(&self) -> f64 {
        self.throughput_cost + self.storage_cost
    }

    pub(super) fn is_below_minimum(&self) -> bool {
        self.sizing.throughput().ru_per_second() < self.sizing.minimum()
    }

    pub(super) fn serves(&self) -> bool {
        !self.throttles && self.keeps_up && !self.is_below_minimum()
    }
}

impl<'a> Model<'a> {
    pub(super) fn new(
        workload: &'a Workload,
        container: &'a Container,
        charges: Charges,
        period: u32,
    ) -> Self {
        Self { workload, container, charges, steps: population::steps(container, period) }
    }

    pub(super) fn last_step(&self) -> Step {
        self.steps[self.steps.len() - 1]
    }

    /// The most that is stored if the purge never lags.
    pub(super) fn peak_live_bytes(&self) -> u64 {
        (self.steps.iter().map(|step| step.live).fold(0.0, f64::max) * self.charges.item_bytes)
            as u64
    }

    pub(super) fn hours(&self, sizing: Sizing) -> Vec<Hour> {
        load::hours(self.container, &self.charges, sizing, &self.container.hourly)
    }

    /// Whether the purge clears, in each round of these hours, all that expires in one.
    pub(super) fn keeps_up(&self, hours: &[Hour]) -> bool {
        let hot_rate: f64 = hours.iter().map(|hour| hour.purge_rates[0]).sum();
        hot_rate / hours.len() as f64 >= self.expiring_per_second() * (1.0 - 1e-9)
    }

    /// In the long run every item that is not deleted expires, however often it is updated. The
    /// items that were stored at the start expire during the first lifetime, and may be more.
    fn expiring_per_second(&self) -> f64 {
        let Container { lifetime: Some(lifetime), rates, ref hourly, .. } = *self.container else {
            return 0.0;
        };
        let mean_factor = hourly.iter().sum::<f64>() / hourly.len() as f64;
        let first_lifetime =
            self.steps[..self.steps.partition_point(|it| it.end <= lifetime)].last();
        let at_first = first_lifetime.map_or(0.0, |step| step.expired / f64::from(step.end));
        ((rates.creates - rates.deletes) * mean_factor).max(at_first)
    }

    /// Every request counts as served in its own second, as it is with throttling off.
    pub(super) fn run(&self, mut sizing: Sizing) -> Outcome {
        let Self { workload, container, charges, steps } = self;
        let period = self.last_step().end;
        let mut bill = Bill::open(sizing, workload.regions, workload.multi_write);
        let mut outcome = Outcome::at_start(sizing);
        sizing = sizing.holding((container.stored_items * charges.item_bytes) as u64);
        // Each hour is worked out when it is first met, and again after every split.
        let mut hours = vec![None; container.hourly.len()];
        let mut queues = [PurgeQueue::default(); 2];
        for (index, step) in steps.iter().enumerate() {
            let (place, secs) = (container.hour_of(step.start), f64::from(step.end - step.start));
            let factor = &container.hourly[place..=place];
            let hour = &*hours[place]
                .get_or_insert_with(|| load::hours(container, charges, sizing, factor)[0]);
            let [hot, other] =
                [0, 1].map(|it| queues[it].advance(&steps[..=index], hour.purge_rates[it] * secs));
            let hot_share = load::hot_share(container, sizing);
            let backlog = hot_share * hot + (1.0 - hot_share) * other;
            let expiry_ru = (step.expired - backlog) * charges.delete.as_ru();
            let point = Point {
                end: step.end,
                request_ru: hour.request_ru,
                total_ru: hour.request_ru + (expiry_ru - outcome.expiry_ru) / secs,
                throughput: sizing.throughput().ru_per_second().into(),
                backlog,
                bytes: (step.live + backlog) * charges.item_bytes,
            };
            outcome.record(point, point_secs(period), hour, secs);
            outcome.expiry_ru = expiry_ru;
            outcome.throttles |= hour.busiest > sizing.budget();
            outcome.longest_wait_secs =
                outcome.longest_wait_secs.max(queues[0].wait_secs(&steps[..=index]));
            bill.record_load(step.start, sizing, hour.busiest);
            if workload.dynamic_autoscale {
                bill.record_dynamic_load(step.start, sizing, hour.own_peaks);
            }
            bill.record_storage(step.start, point.bytes as u64);
            let grown = sizing.holding(point.bytes as u64);
            if grown.partitions() > sizing.partitions() {
                hours.fill(None);
            }
            sizing = grown;
        }
        bill.record_spending(Charge::from_ru(outcome.request_ru));
        let without_purge = bill.throughput_cost(period, workload.prices);
        bill.record_spending(Charge::from_ru(outcome.expiry_ru));
        let throughput_cost = bill.throughput_cost(period, workload.prices);
        Outcome {
            sizing,
            throughput_cost,
            storage_cost: bill.storage_cost(workload.storage_price),
            expiry_cost: throughput_cost - without_purge,
            keeps_up: self.keeps_up(&self.hours(sizing)),
            ..outcome
        }
    }
}

impl Outcome {
    fn at_start(sizing: Sizing) -> Self {
        Self {
            sizing,
            throughput_cost: 0.0,
            storage_cost: 0.0,
            expiry_cost: 0.0,
            request_ru: 0.0,
            expiry_ru: 0.0,
            peak: Charge::ZERO,
            throttles: false,
            excess_ru: 0.0,
            keeps_up: true,
            backlog: 0.0,
            peak_backlog: 0.0,
            longest_wait_secs: 0.0,
            peak_bytes: 0,
            points: Vec::new(),
        }
    }

    /// Adds a step of `secs` seconds, which ends at `point`.
    fn record(&mut self, point: Point, point_secs: u32, hour: &Hour, secs: f64) {
        self.request_ru += hour.request_ru * secs;
        self.excess_ru += hour.excess_ru * secs;
        self.peak = self.peak.max(hour.peak);
        self.backlog = point.backlog;
        self.peak_backlog = self.peak_backlog.max(point.backlog);
        self.peak_bytes = self.peak_bytes.max(point.bytes as u64);
        match self.points.last_mut() {
            Some(last) if last.end.div_ceil(point_secs) == point.end.div_ceil(point_secs) => {
                *last = Point {
                    request_ru: last.request_ru.max(point.request_ru),
                    total_ru: last.total_ru.max(point.total_ru),
                    backlog: last.backlog.max(point.backlog),
                    bytes: last.bytes.max(point.bytes),
                    ..point
                };
            }
            _ => self.points.push(point),
        }
    }
}

/// The time that one point of a chart stands for. Days keep a daily shape from making a false beat.
fn point_secs(period: u32) -> u32 {
    let fits = |secs: &u32| period / secs <= POINTS_MAX;
    [1, 10, 60, 600, SECS_PER_HOUR].into_iter().find(fits).unwrap_or(SECS_PER_DAY)
}

/// How far a partition's purge has got. It counts in the whole container's expired items, of
/// which the partition has a fixed share, so a split leaves the count true.
#[derive(Clone, Copy, Default)]
struct PurgeQueue {
    purged: f64,
    /// The step in which the next item to be purged expired.
    step: usize,
}

impl PurgeQueue {
    /// Purges up to that many items in the last of these steps, and returns how many are left.
    fn advance(&mut self, steps: &[Step], items: f64) -> f64 {
        let expired = steps[steps.len() - 1].expired;
        self.purged = expired.min(self.purged + items);
        while self.step < steps.len() && steps[self.step].expired <= self.purged {
            self.step += 1;
        }
        expired - self.purged
    }

    /// How long the oldest expired item has waited by the end of these steps.
    fn wait_secs(&self, steps: &[Step]) -> f64 {
        let now = steps[steps.len() - 1];
        // What is left of an item is a rounding error.
        let Some(step) = steps.get(self.step).filter(|_| now.expired - self.purged >= 0.5) else {
            return 0.0;
        };
        let before = self.step.checked_sub(1).map_or(0.0, |index| steps[index].expired);
        let part = (self.purged - before) / (step.expired - before);
        f64::from(now.end - step.start) - part * f64::from(step.end - step.start)
    }
}
