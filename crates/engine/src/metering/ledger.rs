use crate::{BillEstimate, Charge, Prices, Throughput};

const SECS_PER_HOUR: u32 = 3600;

/// What a bill is worked out from: capacity and peak load by hour, and all RU consumed.
///
/// Hours count from the ledger's opening, so that 30 days are 720 of them whenever they start.
#[derive(Clone, Debug)]
pub(super) struct Ledger {
    pub(super) opened_at: u32,
    /// The first hour, and each later one with a request or a change of throughput.
    hours: Vec<Hour>,
    pub(super) consumed: Charge,
}

/// What is provisioned.
#[derive(Clone, Copy, Debug)]
pub(super) struct Capacity {
    /// RU/s in each region.
    pub(super) ru: u32,
    pub(super) regions: u32,
    pub(super) multi_write: bool,
}

#[derive(Clone, Copy, Debug)]
struct Hour {
    number: u32,
    /// The RU/s of the busiest region.
    peak: f64,
    /// Under dynamic autoscale, by how many RU/s all partitions of all regions passed their floors.
    above_floors: Option<f64>,
    highest: Capacity,
    /// This holds through the quiet hours that follow.
    last: Capacity,
}

impl Ledger {
    pub(super) fn open(second: u32, capacity: Capacity) -> Self {
        Self { opened_at: second, hours: vec![Hour::quiet(0, capacity)], consumed: Charge::ZERO }
    }

    pub(super) fn record_capacity(&mut self, second: u32, capacity: Capacity) {
        let Hour { highest, last, .. } = self.hour_mut(second);
        (highest.ru, highest.regions) =
            (highest.ru.max(capacity.ru), highest.regions.max(capacity.regions));
        highest.multi_write |= capacity.multi_write;
        *last = capacity;
    }

    /// The level is the RU/s that would give every partition what the busiest one used.
    pub(super) fn record_level(&mut self, second: u32, busiest: Charge, partitions: usize) {
        let level = busiest.as_ru() * partitions as f64;
        let hour = self.hour_mut(second);
        hour.peak = hour.peak.max(level);
    }

    /// Under dynamic autoscale each of the `partitions` in a region has a level of its own. This
    /// notes that one has spent so much in a second, and updates its `peak` for the hour.
    pub(super) fn record_own_level(
        &mut self,
        second: u32,
        (peak, spent): (&mut (u32, Charge), Charge),
        partitions: usize,
    ) {
        let hour = self.hour_mut(second);
        let before = if peak.0 == hour.number { peak.1 } else { Charge::ZERO };
        *peak = (hour.number, before.max(spent));
        let level = |spent| own_level(spent, hour.highest, partitions);
        let rise = level(peak.1) - level(before);
        *hour.above_floors.get_or_insert(0.0) += rise;
    }

    /// As [`Self::record_own_level`], for all the partitions of all regions at once.
    pub(super) fn record_own_levels(
        &mut self,
        second: u32,
        [home, elsewhere]: [[Charge; 2]; 2],
        partitions: usize,
    ) {
        let hour = self.hour_mut(second);
        let above = |spent| {
            own_level(spent, hour.highest, partitions)
                - own_level(Charge::ZERO, hour.highest, partitions)
        };
        let region =
            |[busiest, other]: [Charge; 2]| above(busiest) + above(other) * (partitions - 1) as f64;
        let total = region(home) + region(elsewhere) * f64::from(hour.highest.regions - 1);
        hour.above_floors = Some(total.max(hour.above_floors.unwrap_or(0.0)));
    }

    /// Prices the same traffic three ways. The capacity is the offer's; under serverless, which
    /// has none, it is the least that would have served the peak.
    pub(super) fn estimate(
        &self,
        throughput: Throughput,
        now: u32,
        prices: Prices,
    ) -> BillEstimate {
        let peak = self.hours.iter().map(|hour| hour.peak).fold(0.0, f64::max);
        let capacity = |setting: u32| match throughput {
            Throughput::Serverless(_) => {
                (peak.ceil() as u32).min(setting).next_multiple_of(100).max(400)
            }
            _ => setting,
        };
        let bill = |hour: Hour, count: u32| {
            let Capacity { ru, regions, multi_write } = hour.highest;
            let maximum = capacity(ru).next_multiple_of(1000);
            let level = match hour.above_floors {
                Some(above) => autoscale_level(0.0, maximum) + above / f64::from(regions),
                None => autoscale_level(hour.peak, maximum),
            };
            let hundreds =
                |ru_per_second: f64| ru_per_second / 100.0 * f64::from(count) * f64::from(regions);
            // With several write regions both kinds cost twice the manual price.
            let doubled = (multi_write && regions > 1).then_some(2.0 * prices.manual);
            BillEstimate {
                manual: hundreds(capacity(ru).into()) * doubled.unwrap_or(prices.manual),
                autoscale: hundreds(level) * doubled.unwrap_or(prices.autoscale),
                serverless: 0.0,
            }
        };
        let hours_begun = now.saturating_sub(self.opened_at).div_ceil(SECS_PER_HOUR);
        let ends = self.hours.iter().skip(1).map(|hour| hour.number).chain([hours_begun]);
        let serverless = self.consumed.as_ru() / 1e6 * prices.serverless;
        self.hours.iter().zip(ends).fold(
            BillEstimate { serverless, ..BillEstimate::default() },
            |total, (&hour, end)| {
                let quiet_hours = end.saturating_sub(hour.number + 1);
                total + bill(hour, 1) + bill(Hour::quiet(hour.number, hour.last), quiet_hours)
            },
        )
    }

    fn hour_mut(&mut self, second: u32) -> &mut Hour {
        let last = self.hours[self.hours.len() - 1];
        let number = second.saturating_sub(self.opened_at) / SECS_PER_HOUR;
        if last.number < number {
            self.hours.push(Hour::quiet(number, last.last));
        }
        let index = self.hours.len() - 1;
        &mut self.hours[index]
    }
}

impl Hour {
    fn quiet(number: u32, capacity: Capacity) -> Self {
        Self { number, peak: 0.0, above_floors: None, highest: capacity, last: capacity }
    }
}

/// The RU/s that one of these partitions scales to when it has spent so much in a second.
fn own_level(spent: Charge, capacity: Capacity, partitions: usize) -> f64 {
    let partitions = partitions as f64;
    autoscale_level(spent.as_ru() * partitions, capacity.ru.next_multiple_of(1000)) / partitions
}

fn autoscale_level(peak: f64, maximum: u32) -> f64 {
    peak.clamp(f64::from(maximum) / 10.0, maximum.into())
}
