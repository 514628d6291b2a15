use std::ops::Range;

use parking_lot::Mutex;

use super::budget::{Budget, PurgeBudget};
use super::ledger::Ledger;
use crate::support::clock::Moment;
use crate::{BillEstimate, Charge, Prices, Throughput};

const SERVERLESS_PARTITION_RU: u32 = 5000;

/// The budgets and the bill of one offer, or of one serverless container.
pub(crate) struct Meter {
    /// It is a database's, and its containers may have more key ranges than it has budgets.
    pub(crate) shared: bool,
    state: Mutex<State>,
}

struct State {
    throughput: Throughput,
    /// One for each physical partition, in key order.
    budgets: Vec<Budget>,
    ledger: Ledger,
    /// The first second whose leftovers the purge has not had yet.
    unsettled: u32,
    /// The clock's era when the meter last restarted.
    era: u32,
    /// The highest LSN that a container reached before it was deleted.
    retired_lsn: u64,
}

impl Meter {
    pub(crate) fn new(throughput: Throughput, partitions: usize, shared: bool, now: u32) -> Self {
        let budgets = vec![Budget::default(); partitions];
        let ledger = Ledger::open(now, throughput.ru_per_second());
        let state = State { throughput, budgets, ledger, unsettled: now, era: 0, retired_lsn: 0 };
        Self { shared, state: Mutex::new(state) }
    }

    pub(crate) fn serverless(now: u32) -> Self {
        Self::new(Throughput::Serverless(SERVERLESS_PARTITION_RU), 1, false, now)
    }

    /// Forgets all spending. The clock may have gone back.
    pub(crate) fn restart(&self, now: Moment) {
        let mut state = self.state.lock();
        state.budgets.fill(Budget::default());
        state.ledger = Ledger::open(now.second(), state.throughput.ru_per_second());
        (state.unsettled, state.era) = (now.second(), now.era);
    }

    pub(crate) fn throughput(&self) -> Throughput {
        self.state.lock().throughput
    }

    pub(crate) fn partitions(&self) -> usize {
        self.state.lock().budgets.len()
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
        let mut state = self.state.lock();
        state.throughput = throughput;
        state.ledger.record_setting(now, throughput.ru_per_second());
        if self.shared && state.budgets.len() < partitions_min {
            state.budgets.resize_with(partitions_min, Budget::default);
        }
    }

    /// A container's partition at `index` has become two, which makes `count` in all.
    pub(crate) fn follow_split(&self, index: usize, count: usize) {
        let mut state = self.state.lock();
        if self.shared {
            return;
        }
        state.budgets.insert(index + 1, Budget::default());
        if let Throughput::Serverless(limit) = &mut state.throughput {
            *limit = SERVERLESS_PARTITION_RU * count as u32;
        }
    }

    /// The budgets that these of a container's `count` partitions draw on. If one has no positive
    /// balance, it also gives the milliseconds until all have.
    pub(crate) fn admit(
        &self,
        serving: Range<usize>,
        count: usize,
        now: Moment,
    ) -> (Range<usize>, Option<u64>) {
        let state = self.state.lock();
        let budget = |index| Self::budget_index(state.budgets.len(), index, count);
        let budgets = budget(serving.start)..budget(serving.end - 1) + 1;
        let open = |budget: &Budget| budget.next_open_second(now.second(), state.rate());
        let second = state.budgets[budgets.clone()].iter().map(open).max();
        let closed_until = second.filter(|second| *second > now.second().into());
        (budgets, closed_until.map(|second| now.millis_until(second)))
    }

    /// Spreads a request's charge over the budgets. Debt carries over only while throttling is on.
    pub(crate) fn spend(&self, budgets: Range<usize>, charge: Charge, now: Moment, throttle: bool) {
        let state = &mut *self.state.lock();
        // The request began before a restore, in a second that may now lie in the future.
        if now.era < state.era {
            return;
        }
        let now = now.second();
        let (rate, partitions) = (state.rate(), state.budgets.len());
        let share = Charge::from_hundredths(charge.hundredths().div_ceil(budgets.len() as u64));
        for budget in state.budgets.get_mut(budgets).into_iter().flatten() {
            let spent = budget.spend(now.max(state.unsettled), share, rate);
            state.ledger.record_level(now, spent.as_ru() * partitions as f64);
            if !throttle {
                budget.forgive_debt(rate);
            }
        }
        state.ledger.consumed += charge;
    }

    pub(crate) fn forgive_debt(&self) {
        let mut state = self.state.lock();
        let rate = state.rate();
        state.budgets.iter_mut().for_each(|budget| budget.forgive_debt(rate));
    }

    /// Counts RU that only serverless bills. They raise no level and throttle no request.
    pub(crate) fn record_purge(&self, cost: Charge) {
        self.state.lock().ledger.consumed += cost;
    }

    /// The seconds that have ended since the purge last ran.
    pub(crate) fn unsettled_seconds(&self, now: u32) -> Range<u32> {
        self.state.lock().unsettled..now
    }

    /// What requests left of a budget in that second. Under autoscale that is of the maximum.
    pub(crate) fn purge_budget(&self, budget: usize, second: u32) -> PurgeBudget {
        let state = self.state.lock();
        let (rate, budget) = (state.rate(), &state.budgets[budget]);
        let taken = match state.throughput {
            Throughput::Manual(_) | Throughput::Autoscale(_) => budget.load(second, rate),
            Throughput::Serverless(_) => Charge::ZERO,
        };
        PurgeBudget { left: rate.saturating_sub(taken), idle_second: rate, deposit: budget.deposit }
    }

    pub(crate) fn keep_deposit(&self, budget: usize, spent: &PurgeBudget) {
        self.state.lock().budgets[budget].deposit = spent.deposit;
    }

    /// The purge has had every second before `now`.
    pub(crate) fn settle(&self, now: u32) {
        let mut state = self.state.lock();
        state.unsettled = now;
        state.budgets.iter_mut().for_each(|budget| budget.settle(now));
    }

    pub(crate) fn estimate(&self, now: u32, prices: Prices) -> BillEstimate {
        let state = self.state.lock();
        state.ledger.estimate(state.throughput, now, prices)
    }
}

impl State {
    /// One partition's budget for a second, whatever share of the keys it holds.
    fn rate(&self) -> Charge {
        let hundredths = u64::from(self.throughput.ru_per_second()) * 100;
        Charge::from_hundredths(hundredths / self.budgets.len() as u64)
    }
}
