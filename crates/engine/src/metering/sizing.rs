//! The rules of offers, budgets and bills, for traffic that is described and never sent.

use super::budget::{self, PurgeBudget};
use super::ledger::{Capacity, Ledger};
use super::offer::{Offer, OfferScope, SERVERLESS_PARTITION_RU};
use crate::{Charge, Prices, Result, Throughput, WantedThroughput};

const GB: u64 = 1 << 30;
const PARTITION_BYTES_MAX: u64 = 50 * GB;
const HOURS_PER_MONTH: f64 = 720.0;

/// A container's own throughput, and the physical partitions that share it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sizing {
    throughput: Throughput,
    partitions: usize,
    /// The lowest that the offer may be set to, for what the container holds.
    minimum: u32,
}

impl Sizing {
    /// The most that one partition key may hold on the service.
    pub const KEY_BYTES_MAX: u64 = cosmolite_model::limits::KEY_STORAGE_BYTES_MAX;

    /// A new container with that offer, or the refusal that creating it would get.
    pub fn manual(ru: i64) -> Result<Self> {
        Offer::new(&WantedThroughput::Manual(ru)).map(|offer| Self::of(&offer))
    }

    pub fn autoscale(maximum: i64) -> Result<Self> {
        let wanted = WantedThroughput::Autoscale { maximum, upgrade_policy: None };
        Offer::new(&wanted).map(|offer| Self::of(&offer))
    }

    pub fn serverless() -> Self {
        let throughput = Throughput::Serverless(SERVERLESS_PARTITION_RU);
        Self { throughput, partitions: 1, minimum: 0 }
    }

    /// Every manual offer that a container can be created with, lowest first.
    pub fn all_manual() -> impl Iterator<Item = Self> {
        Offer::all_manual().map(|offer| Self::of(&offer))
    }

    pub fn all_autoscale() -> impl Iterator<Item = Self> {
        Offer::all_autoscale().map(|offer| Self::of(&offer))
    }

    fn of(offer: &Offer) -> Self {
        Self {
            throughput: offer.throughput(),
            partitions: offer.partitions_at_creation(false),
            minimum: offer.minimum(OfferScope::default()),
        }
    }

    /// The same container once it has held that much. Partitions split, and are never merged.
    #[must_use]
    pub fn holding(self, stored_bytes: u64) -> Self {
        let partitions = self.partitions.max(stored_bytes.div_ceil(PARTITION_BYTES_MAX) as usize);
        let Some(offer) = Offer::with(self.throughput) else {
            let limit = SERVERLESS_PARTITION_RU.saturating_mul(partitions as u32);
            return Self { throughput: Throughput::Serverless(limit), partitions, ..self };
        };
        let minimum = offer.minimum(OfferScope { containers: 1, stored_bytes });
        Self { partitions, minimum: minimum.max(self.minimum), ..self }
    }

    pub fn throughput(self) -> Throughput {
        self.throughput
    }

    pub fn partitions(self) -> usize {
        self.partitions
    }

    pub fn minimum(self) -> u32 {
        self.minimum
    }

    /// What one partition may spend in a second.
    pub fn budget(self) -> Charge {
        budget::rate(self.throughput, self.partitions)
    }

    /// How many items of that cost a partition purges in each second that has this load.
    pub fn purged_per_second(self, load: Charge, cost: Charge) -> f64 {
        PurgeBudget::new(self.throughput, self.budget(), load, Charge::ZERO).items_per_second(cost)
    }
}

/// The bill of one container, whose time counts in seconds from its creation.
pub struct Bill {
    ledger: Ledger,
    throughput: Throughput,
    regions: u32,
    /// The most that was stored in each hour.
    stored_bytes: Vec<u64>,
}

impl Bill {
    pub fn open(sizing: Sizing, regions: u32, multi_write: bool) -> Self {
        let throughput = sizing.throughput;
        let capacity = Capacity { ru: throughput.ru_per_second(), regions, multi_write };
        Self { ledger: Ledger::open(0, capacity), throughput, regions, stored_bytes: Vec::new() }
    }

    /// Notes what requests spent in the busiest partition in that second. Seconds come in order.
    pub fn record_load(&mut self, second: u32, sizing: Sizing, busiest: Charge) {
        self.ledger.record_level(second, busiest, sizing.partitions);
    }

    /// Under dynamic autoscale, notes the `peaks` of the busiest partition and of any other: first
    /// in the region that takes the requests, and then in each region that only replays its writes.
    pub fn record_dynamic_load(&mut self, second: u32, sizing: Sizing, peaks: [[Charge; 2]; 2]) {
        self.ledger.record_own_levels(second, peaks, sizing.partitions);
    }

    /// Counts what requests or the purge have spent.
    pub fn record_spending(&mut self, charge: Charge) {
        self.ledger.consumed += charge;
    }

    pub fn record_storage(&mut self, second: u32, bytes: u64) {
        let hour = (second / 3600) as usize;
        self.stored_bytes.resize(self.stored_bytes.len().max(hour + 1), 0);
        self.stored_bytes[hour] = self.stored_bytes[hour].max(bytes);
    }

    /// What the throughput has cost by that second, under its own kind of pricing.
    pub fn throughput_cost(&self, second: u32, prices: Prices) -> f64 {
        let estimate = self.ledger.estimate(self.throughput, second, prices);
        match self.throughput {
            Throughput::Manual(_) => estimate.manual,
            Throughput::Autoscale(_) => estimate.autoscale,
            Throughput::Serverless(_) => estimate.serverless,
        }
    }

    /// Each hour's peak is billed, in every region. `price` is that of a GB for 30 days.
    pub fn storage_cost(&self, price: f64) -> f64 {
        let gb_hours: f64 = self.stored_bytes.iter().map(|&bytes| bytes as f64 / GB as f64).sum();
        gb_hours / HOURS_PER_MONTH * price * f64::from(self.regions)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn storage_adds_partitions_and_raises_the_minimum() {
        let manual = Sizing::manual(400).unwrap().holding(620 * GB).holding(0);
        assert_eq!((manual.partitions(), manual.minimum()), (13, 700));
        assert_eq!(Sizing::autoscale(1000).unwrap().holding(620 * GB).minimum(), 7000);
        let serverless = Sizing::serverless().holding(51 * GB);
        assert_eq!(serverless.throughput(), Throughput::Serverless(10_000));
    }

    #[test]
    fn the_rate_of_the_purge_is_what_paying_item_by_item_gives() {
        let sizing = Sizing::manual(400).unwrap();
        for (load, cost) in [(0.0, 5.9), (200.0, 5.9), (399.0, 5.9), (450.0, 5.9), (100.0, 740.0)] {
            let (load, cost) = (Charge::from_ru(load), Charge::from_ru(cost));
            let (mut deposit, mut items) = (Charge::ZERO, 0);
            for _ in 0..1000 {
                let mut budget =
                    PurgeBudget::new(sizing.throughput, sizing.budget(), load, deposit);
                items += std::iter::repeat(cost).take_while(|&cost| budget.pay(cost)).count();
                deposit = budget.deposit;
            }
            assert_eq!(items, (sizing.purged_per_second(load, cost) * 1000.0) as usize);
        }
    }
}
