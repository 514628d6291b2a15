//! All that decides whether one physical partition admits a request: its budget, the caps of the
//! buckets, the priorities, and the capacity that it has saved for a burst.

use std::collections::BTreeMap;

use super::buckets::Bucket;
use super::budget::Budget;
use crate::{Charge, Context, Features, Priority};

/// A partition saves up to this many seconds of its budget.
const SAVED_SECS_MAX: u64 = 300;
/// What a partition can spend in a second of a burst, its own budget included.
const BURST_RATE: Charge = Charge::from_hundredths(300_000);

/// The terms on which a request draws on a meter.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Claim {
    /// Without it, the claim leaves no debt.
    pub(crate) throttle: bool,
    /// Only a client's request falls into a bucket.
    pub(super) is_request: bool,
    pub(super) bucket: Option<u8>,
    is_urgent: bool,
    pub(super) may_burst: bool,
    pub(super) scales_alone: bool,
}

impl Claim {
    pub(crate) fn of_request(context: &Context, features: &Features, throttle: bool) -> Self {
        let priority = context.priority.unwrap_or(features.default_priority);
        Self {
            is_request: true,
            bucket: context.throughput_bucket,
            is_urgent: features.priority_execution && priority == Priority::High,
            ..Self::of_engine(features, throttle)
        }
    }

    /// For replication and the other work that no client asks for.
    pub(crate) fn of_engine(features: &Features, throttle: bool) -> Self {
        let (may_burst, scales_alone) = (features.burst_capacity, features.dynamic_autoscale);
        Self { throttle, may_burst, scales_alone, ..Self::default() }
    }
}

/// One second of a partition's throughput, as it applies to one claim.
#[derive(Clone, Copy)]
pub(super) struct Terms {
    pub(super) second: u32,
    pub(super) rate: Charge,
    pub(super) bucket: Option<Bucket>,
    pub(super) claim: Claim,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Allowance {
    /// Every request draws on this.
    pub(super) budget: Budget,
    /// Requests of high priority wait only for each other. What they overdraw of the budget is a
    /// debt that those of low priority wait for.
    urgent: Budget,
    by_bucket: BTreeMap<u8, Budget>,
    savings: Savings,
    /// The hour of the bill in which it last spent, and the most that it spent in a second of that.
    pub(super) peak: (u32, Charge),
}

#[derive(Clone, Copy, Debug, Default)]
struct Savings {
    amount: Charge,
    /// What was left of the seconds before this one has been counted.
    second: u32,
    /// What bursts have taken in that second.
    taken: Charge,
}

impl Allowance {
    pub(super) fn opened_at(second: u32) -> Self {
        Self { savings: Savings { second, ..Savings::default() }, ..Self::default() }
    }

    /// For the other half of a partition that has been split.
    pub(super) fn sibling(&self) -> Self {
        Self::opened_at(self.savings.second)
    }

    /// The first second from now on in which the partition admits the claim.
    pub(super) fn next_open_second(&mut self, terms: Terms) -> u64 {
        if self.room_for_burst(terms) > Charge::ZERO {
            return terms.second.into();
        }
        let own = if terms.claim.is_urgent { &self.urgent } else { &self.budget };
        own.next_open_second(terms.second, terms.rate)
    }

    /// The first second from now on in which the claim's bucket has room.
    pub(super) fn next_second_in_bucket(&self, Terms { second, rate, bucket, .. }: Terms) -> u64 {
        let own = bucket.and_then(|it| Some((self.by_bucket.get(&it.id)?, it.share_of(rate))));
        own.map_or(second.into(), |(budget, rate)| budget.next_open_second(second, rate))
    }

    /// Returns what has been spent of the budget in this second so far.
    pub(super) fn spend(&mut self, charge: Charge, terms: Terms) -> Charge {
        let Terms { second, rate, bucket, claim } = terms;
        let draw = |budget: &mut Budget, charge, rate| {
            let owed_before = budget.load(second, rate);
            let spent = budget.spend(second, charge, rate);
            if !claim.throttle {
                budget.forgive_debt(owed_before.max(rate));
            }
            spent
        };
        if let Some(bucket) = bucket {
            draw(self.by_bucket.entry(bucket.id).or_default(), charge, bucket.share_of(rate));
        }
        let mut rest = charge;
        if claim.may_burst {
            let excess = (self.budget.load(second, rate) + charge).saturating_sub(rate).min(charge);
            let burst = excess.min(self.room_for_burst(terms));
            self.savings.amount = self.savings.amount.saturating_sub(burst);
            self.savings.taken += burst;
            rest = charge.saturating_sub(burst);
        }
        if claim.is_urgent {
            draw(&mut self.urgent, rest, rate);
        }
        draw(&mut self.budget, rest, rate)
    }

    /// What the purge has used of a second is not saved.
    pub(super) fn note_purge(&mut self, spent: Charge, second: u32, rate: Charge) {
        self.save_until(second + 1, rate);
        self.savings.amount = self.savings.amount.saturating_sub(spent);
    }

    pub(super) fn forgive_debt(&mut self, rate: Charge, buckets: &[Bucket]) {
        self.budget.forgive_debt(rate);
        self.urgent.forgive_debt(rate);
        for bucket in buckets {
            self.by_bucket.entry(bucket.id).or_default().forgive_debt(bucket.share_of(rate));
        }
    }

    /// Forgets what no second from `second` on depends on.
    pub(super) fn settle(&mut self, second: u32) {
        let all =
            [&mut self.budget, &mut self.urgent].into_iter().chain(self.by_bucket.values_mut());
        all.for_each(|budget| budget.settle(second));
    }

    fn room_for_burst(&mut self, Terms { second, rate, claim, .. }: Terms) -> Charge {
        if !claim.may_burst {
            return Charge::ZERO;
        }
        self.save_until(second, rate);
        self.savings.amount.min(BURST_RATE.saturating_sub(rate + self.savings.taken))
    }

    /// Nothing has been spent since the second that was last counted, or this would have run.
    fn save_until(&mut self, second: u32, rate: Charge) {
        let Savings { amount, second: first, .. } = self.savings;
        if second > first {
            let of_secs = |secs: u64| Charge::from_hundredths(rate.hundredths() * secs);
            let unused =
                of_secs((second - first).into()).saturating_sub(self.budget.load(first, rate));
            let amount = (amount + unused).min(of_secs(SAVED_SECS_MAX));
            self.savings = Savings { amount, second, taken: Charge::ZERO };
        }
    }
}
