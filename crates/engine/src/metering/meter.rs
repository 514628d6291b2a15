//! The budgets and the bill of one offer, or of one serverless container.

use std::ops::Range;

use parking_lot::Mutex;

use super::allowance::{Allowance, Claim, Terms};
use super::buckets::Bucket;
use super::budget::{self, PurgeBudget};
use super::ledger::{Capacity, Ledger};
use super::offer::{Offer, SERVERLESS_PARTITION_RU};
use crate::support::clock::Moment;
use crate::{
    BillEstimate, Charge, Error, Prices, RegionId, Throughput, Topology, WouldThrottle, substatus,
};

pub(crate) struct Meter {
    /// It is a database's, and its containers may have more key ranges than it has budgets.
    pub(crate) shared: bool,
    state: Mutex<State>,
}

struct State {
    throughput: Throughput,
    buckets: Vec<Bucket>,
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
    budgets: Vec<Allowance>,
    requests: Charge,
    replication: Charge,
}

impl Meter {
    pub(crate) fn new(throughput: Throughput, partitions: usize, shared: bool, now: u32) -> Self {
        let capacity = Capacity { ru: throughput.ru_per_second(), regions: 1, multi_write: false };
        let state = State {
            throughput,
            buckets: Vec::new(),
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

    /// A shared meter gets the budgets that the offer needs. Any other's follow its container's splits.
    pub(crate) fn follow_offer(&self, offer: &Offer, now: u32) {
        let state = &mut *self.state.lock();
        (state.throughput, state.buckets) = (offer.throughput(), offer.buckets.clone());
        state.ledger.record_capacity(now, state.capacity());
        if self.shared && state.partitions < offer.partitions_min() {
            state.partitions = offer.partitions_min();
            for region in &mut state.regions {
                region.budgets.resize(state.partitions, Allowance::opened_at(now));
            }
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
        for region in &mut state.regions {
            region.budgets.insert(index + 1, region.budgets[index].sibling());
        }
        if let Throughput::Serverless(limit) = &mut state.throughput {
            *limit = SERVERLESS_PARTITION_RU * count as u32;
        }
    }

    /// The budgets that these of a container's `count` partitions draw on. If one has no room for
    /// the claim in the region, it also gives the refusal, which says when all will have.
    pub(crate) fn admit(
        &self,
        (region, claim): (RegionId, Claim),
        serving: Range<usize>,
        count: usize,
        now: Moment,
    ) -> (Range<usize>, Option<Error>) {
        let mut state = self.state.lock();
        let (terms, partitions) = (state.terms(claim, now.second()), state.partitions);
        let budget = |index| Self::budget_index(partitions, index, count);
        let budgets = budget(serving.start)..budget(serving.end - 1) + 1;
        let present = u64::from(now.second());
        let (mut opens_at, mut bucket_opens_at) = (present, present);
        for allowance in &mut state.region(region).budgets[budgets.clone()] {
            opens_at = opens_at.max(allowance.next_open_second(terms));
            bucket_opens_at = bucket_opens_at.max(allowance.next_second_in_bucket(terms));
        }
        if opens_at > present {
            state.note_excess(region, budgets.clone(), now.second());
        }
        let refusal = || Error::throttled(now.millis_until(opens_at.max(bucket_opens_at)));
        let refusal = match bucket_opens_at > present {
            true => Some(refusal().with_substatus(substatus::BUCKET_LIMIT_EXCEEDED)),
            false => (opens_at > present).then(refusal),
        };
        (budgets, refusal)
    }

    /// Spreads a request's charge over the budgets.
    pub(crate) fn spend(
        &self,
        (region, claim): (RegionId, Claim),
        budgets: Range<usize>,
        charge: Charge,
        now: Moment,
    ) {
        let mut state = self.state.lock();
        if state.draw(region, budgets, charge, now, claim) {
            state.region(region).requests += charge;
            state.ledger.consumed += charge;
        }
    }

    /// What a delete by partition key may spend in a second.
    pub(crate) fn background_allowance(&self) -> Charge {
        let state = self.state.lock();
        Charge::from_ru(f64::from(state.throughput.ru_per_second()) / 10.0).min(state.rate())
    }

    /// Charges a region for a write that it receives in the partition at `index` of `count`.
    pub(crate) fn spend_on_replication(
        &self,
        region: RegionId,
        (index, count): (usize, usize),
        charge: Charge,
        at: Moment,
        claim: Claim,
    ) {
        let mut state = self.state.lock();
        let budget = Self::budget_index(state.partitions, index, count);
        if charge > Charge::ZERO && state.draw(region, budget..budget + 1, charge, at, claim) {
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
        let (rate, buckets) = (state.rate(), state.buckets.clone());
        state.budgets().for_each(|budget| budget.forgive_debt(rate, &buckets));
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
        let budget = &state.region(hub).budgets[budget].budget;
        PurgeBudget::new(throughput, rate, budget.load(second, rate), budget.deposit)
    }

    /// The purge has had that second, and this is what remains of its budget.
    pub(crate) fn close_second(
        &self,
        hub: RegionId,
        budget: usize,
        second: u32,
        rest: &PurgeBudget,
    ) {
        let mut state = self.state.lock();
        let rate = state.rate();
        let allowance = &mut state.region(hub).budgets[budget];
        allowance.budget.deposit = rest.deposit;
        allowance.note_purge(rest.at_first.saturating_sub(rest.left), second, rate);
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

    fn terms(&self, mut claim: Claim, second: u32) -> Terms {
        if matches!(self.throughput, Throughput::Serverless(_)) {
            claim = Claim::of_engine(&Default::default(), claim.throttle);
        }
        let bucket = Bucket::for_request(&self.buckets, claim.bucket).filter(|_| claim.is_request);
        Terms { second, rate: self.rate(), bucket, claim }
    }

    /// A request has found one of these budgets spent.
    fn note_excess(&mut self, region: RegionId, budgets: Range<usize>, second: u32) {
        let ru = self.throughput.ru_per_second();
        let maximum = ru.next_multiple_of(1000);
        let rate = budget::rate(Throughput::Autoscale(maximum), self.partitions);
        let is_spent = |it: &Allowance| it.budget.spent(second) >= rate;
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
        let place = self.place_of(region);
        &mut self.regions[place]
    }

    fn place_of(&mut self, region: RegionId) -> usize {
        self.regions.iter().position(|it| it.region == region).unwrap_or_else(|| {
            let budgets = vec![Allowance::opened_at(self.ledger.opened_at); self.partitions];
            self.regions.push(RegionBudgets {
                region,
                budgets,
                requests: Charge::ZERO,
                replication: Charge::ZERO,
            });
            self.regions.len() - 1
        })
    }

    fn budgets(&mut self) -> impl Iterator<Item = &mut Allowance> {
        self.regions.iter_mut().flat_map(|region| &mut region.budgets)
    }

    /// Returns false for work that began before a restore, in a second that may now lie ahead.
    fn draw(
        &mut self,
        region: RegionId,
        budgets: Range<usize>,
        charge: Charge,
        now: Moment,
        claim: Claim,
    ) -> bool {
        if now.era < self.era {
            return false;
        }
        let terms = self.terms(claim, now.second().max(self.unsettled));
        let share = Charge::from_hundredths(charge.hundredths().div_ceil(budgets.len() as u64));
        let place = self.place_of(region);
        for allowance in self.regions[place].budgets.get_mut(budgets).into_iter().flatten() {
            let spent = allowance.spend(share, terms);
            self.ledger.record_level(now.second(), spent, self.partitions);
            if terms.claim.scales_alone {
                let own = (&mut allowance.peak, spent);
                self.ledger.record_own_level(now.second(), own, self.partitions);
            }
        }
        true
    }
}
