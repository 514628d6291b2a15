//! The budgets and the bill of one offer, or of one serverless container.

use std::ops::Range;

use parking_lot::Mutex;

use super::budget::{self, Budget, PurgeBudget};
use super::ledger::{Capacity, Ledger};
use super::offer::SERVERLESS_PARTITION_RU;
use crate::support::clock::Moment;
use crate::{BillEstimate, Charge, Prices, RegionId, Throughput, Topology, WouldThrottle};

pub(crate) struct Meter {
    /// It is a database's, and its containers may have more key ranges than it has budgets.
    pub(crate) shared: bool,
    state: Mutex<State>,
}

struct State {
    throughput: Throughput,
    partitions: usize,
    /// Each region has the whole throughput. One appears here when it first spends.
    regions: Vec<RegionBudgets>,
    region_count: u32,
    multi_write: bool,
    ledger: Ledger,
    /// A request has found its budget spent under the next autoscale maximum up, too.
    exceeded_autoscale: bool,
    /// The first second whose leftovers the purge has not had yet.
    unsettled: u32,
    /// The clock's era when the meter last restarted.
    era: u32,
    /// The highest LSN that a container reached before it was deleted.
    retired_lsn: u64,
}

struct RegionBudgets {
    region: RegionId,
    /// There is one for each physical partition, in key order.
    budgets: Vec<Budget>,
    requests: Charge,
    replication: Charge,
}

impl Meter {
    pub(crate) fn new(throughput: Throughput, partitions: usize, shared: bool, now: u32) -> Self {
        let capacity = Capacity { ru: throughput.ru_per_second(), regions: 1, multi_write: false };
        let state = State {
            throughput,
            partitions,
            regions: Vec::new(),
            region_count: 1,
            multi_write: false,
            ledger: Ledger::open(now, capacity),
            exceeded_autoscale: false,
            unsettled: now,
            era: 0,
            retired_lsn: 0,
        };
        Self { shared, state: Mutex::new(state) }
    }

    pub(crate) fn serverless(now: u32) -> Self {
        Self::new(Throughput::Serverless(SERVERLESS_PARTITION_RU), 1, false, now)
    }

    /// Forgets all spending. The clock may have gone back.
    pub(crate) fn restart(&self, now: Moment) {
        let mut state = self.state.lock();
        state.regions.clear();
        state.exceeded_autoscale = false;
        state.ledger = Ledger::open(now.second(), state.capacity());
        (state.unsettled, state.era) = (now.second(), now.era);
    }

    pub(crate) fn throughput(&self) -> Throughput {
        self.state.lock().throughput
    }

    pub(crate) fn partitions(&self) -> usize {
        self.state.lock().partitions
    }

    pub(crate) fn retired_lsn(&self) -> u64 {
        self.state.lock().retired_lsn
    }

    pub(crate) fn retire_lsn(&self, lsn: u64) {
        let mut state = self.state.lock();
        state.retired_lsn = state.retired_lsn.max(lsn);
    }

    /// Which of that many `budgets` the partition at `index` of a container's `count` draws on.
    pub(crate) fn budget_index(budgets: usize, index: usize, count: usize) -> usize {
        index * budgets / count
    }

    /// A shared meter gets budgets up to `partitions_min`. Any other's follow its container's splits.
    pub(crate) fn set_throughput(&self, throughput: Throughput, partitions_min: usize, now: u32) {
        let state = &mut *self.state.lock();
        state.throughput = throughput;
        state.ledger.record_capacity(now, state.capacity());
        if self.shared && state.partitions < partitions_min {
            state.partitions = partitions_min;
            state
                .regions
                .iter_mut()
                .for_each(|it| it.budgets.resize_with(partitions_min, Budget::default));
        }
    }

    pub(crate) fn follow_regions(&self, topology: &Topology, now: u32) {
        let state = &mut *self.state.lock();
        (state.region_count, state.multi_write) =
            (topology.regions.len() as u32, topology.multi_write);
        state.ledger.record_capacity(now, state.capacity());
    }

    /// A container's partition at `index` has become two, which makes `count` in all.
    pub(crate) fn follow_split(&self, index: usize, count: usize) {
        let mut state = self.state.lock();
        if self.shared {
            return;
        }
        state.partitions += 1;
        state
            .regions
            .iter_mut()
            .for_each(|region| region.budgets.insert(index + 1, Budget::default()));
        if let Throughput::Serverless(limit) = &mut state.throughput {
            *limit = SERVERLESS_PARTITION_RU * count as u32;
        }
    }

    /// The budgets that these of a container's `count` partitions draw on. If one has no positive
    /// balance in the region, it also gives the milliseconds until all have.
    pub(crate) fn admit(
        &self,
        region: RegionId,
        serving: Range<usize>,
        count: usize,
        now: Moment,
    ) -> (Range<usize>, Option<u64>) {
        let mut state = self.state.lock();
        let (rate, partitions) = (state.rate(), state.partitions);
        let budget = |index| Self::budget_index(partitions, index, count);
        let budgets = budget(serving.start)..budget(serving.end - 1) + 1;
        let open = |budget: &Budget| budget.next_open_second(now.second(), rate);
        let second = state.region(region).budgets[budgets.clone()].iter().map(open).max();
        let closed_until = second.filter(|second| *second > now.second().into());
        if closed_until.is_some() {
            state.note_excess(region, budgets.clone(), now.second());
        }
        (budgets, closed_until.map(|second| now.millis_until(second)))
    }

    /// Spreads a request's charge over the budgets. Debt carries over only while throttling is on.
    pub(crate) fn spend(
        &self,
        region: RegionId,
        budgets: Range<usize>,
        charge: Charge,
        now: Moment,
        throttle: bool,
    ) {
        let mut state = self.state.lock();
        if state.draw(region, budgets, charge, now, throttle) {
            state.region(region).requests += charge;
            state.ledger.consumed += charge;
        }
    }

    /// Charges a region for a write that it receives in the partition at `index` of `count`.
    pub(crate) fn spend_on_replication(
        &self,
        region: RegionId,
        (index, count): (usize, usize),
        charge: Charge,
        at: Moment,
        throttle: bool,
    ) {
        let mut state = self.state.lock();
        let budget = Self::budget_index(state.partitions, index, count);
        if charge > Charge::ZERO && state.draw(region, budget..budget + 1, charge, at, throttle) {
            state.region(region).replication += charge;
        }
    }

    /// What a region has spent on requests, and on replication.
    pub(crate) fn spent_in(&self, region: RegionId) -> (Charge, Charge) {
        let state = self.state.lock();
        let found = state.regions.iter().find(|it| it.region == region);
        found.map(|it| (it.requests, it.replication)).unwrap_or_default()
    }

    pub(crate) fn forgive_debt(&self) {
        let mut state = self.state.lock();
        let rate = state.rate();
        state.budgets().for_each(|budget| budget.forgive_debt(rate));
    }

    /// Counts RU that only serverless bills. They raise no level and throttle no request.
    pub(crate) fn record_purge(&self, cost: Charge) {
        self.state.lock().ledger.consumed += cost;
    }

    /// The seconds that have ended since the purge last ran.
    pub(crate) fn unsettled_seconds(&self, now: u32) -> Range<u32> {
        self.state.lock().unsettled..now
    }

    /// What requests left of the hub's budget in that second.
    pub(crate) fn purge_budget(&self, hub: RegionId, budget: usize, second: u32) -> PurgeBudget {
        let mut state = self.state.lock();
        let (rate, throughput) = (state.rate(), state.throughput);
        let budget = &state.region(hub).budgets[budget];
        PurgeBudget::new(throughput, rate, budget.load(second, rate), budget.deposit)
    }

    pub(crate) fn keep_deposit(&self, hub: RegionId, budget: usize, spent: &PurgeBudget) {
        self.state.lock().region(hub).budgets[budget].deposit = spent.deposit;
    }

    /// The purge has had every second before `now`.
    pub(crate) fn settle(&self, now: u32) {
        let mut state = self.state.lock();
        state.unsettled = now;
        state.budgets().for_each(|budget| budget.settle(now));
    }

    /// The verdicts for a container whose requests have, or have not, found a budget spent.
    /// `highest_met` is the most that one found spent of its second, over all partitions.
    pub(crate) fn would_throttle(&self, over_budget: bool, highest_met: Charge) -> WouldThrottle {
        let state = self.state.lock();
        let serverless = match state.throughput {
            Throughput::Serverless(_) => over_budget,
            _ => highest_met >= Charge::from_ru(SERVERLESS_PARTITION_RU.into()),
        };
        let autoscale = over_budget && state.exceeded_autoscale;
        WouldThrottle { manual: over_budget, autoscale, serverless }
    }

    pub(crate) fn estimate(&self, now: u32, prices: Prices) -> BillEstimate {
        let state = self.state.lock();
        state.ledger.estimate(state.throughput, now, prices)
    }
}

impl State {
    fn rate(&self) -> Charge {
        budget::rate(self.throughput, self.partitions)
    }

    /// A request has found one of these budgets spent.
    fn note_excess(&mut self, region: RegionId, budgets: Range<usize>, second: u32) {
        let ru = self.throughput.ru_per_second();
        let maximum = ru.next_multiple_of(1000);
        let rate = budget::rate(Throughput::Autoscale(maximum), self.partitions);
        let is_spent = |budget: &Budget| budget.spent(second) >= rate;
        let exceeded = maximum == ru || self.region(region).budgets[budgets].iter().any(is_spent);
        self.exceeded_autoscale |= exceeded;
    }

    fn capacity(&self) -> Capacity {
        Capacity {
            ru: self.throughput.ru_per_second(),
            regions: self.region_count,
            multi_write: self.multi_write,
        }
    }

    fn region(&mut self, region: RegionId) -> &mut RegionBudgets {
        let place = self.regions.iter().position(|it| it.region == region).unwrap_or_else(|| {
            let budgets = vec![Budget::default(); self.partitions];
            self.regions.push(RegionBudgets {
                region,
                budgets,
                requests: Charge::ZERO,
                replication: Charge::ZERO,
            });
            self.regions.len() - 1
        });
        &mut self.regions[place]
    }

    fn budgets(&mut self) -> impl Iterator<Item = &mut Budget> {
        self.regions.iter_mut().flat_map(|region| &mut region.budgets)
    }

    /// Returns false for work that began before a restore, in a second that may now lie ahead.
    fn draw(
        &mut self,
        region: RegionId,
        budgets: Range<usize>,
        charge: Charge,
        now: Moment,
        throttle: bool,
    ) -> bool {
        if now.era < self.era {
            return false;
        }
        let (rate, partitions, second) =
            (self.rate(), self.partitions, now.second().max(self.unsettled));
        let share = Charge::from_hundredths(charge.hundredths().div_ceil(budgets.len() as u64));
        let mut busiest = Charge::ZERO;
        for budget in self.region(region).budgets.get_mut(budgets).into_iter().flatten() {
            busiest = busiest.max(budget.spend(second, share, rate));
            if !throttle {
                budget.forgive_debt(rate);
            }
        }
        self.ledger.record_level(now.second(), busiest, partitions);
        true
    }
}
