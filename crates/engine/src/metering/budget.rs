use std::collections::VecDeque;

use crate::{Charge, Throughput};

/// One partition's budget for a second, whatever share of the keys it holds.
pub(super) fn rate(throughput: Throughput, partitions: usize) -> Charge {
    Charge::from_hundredths(u64::from(throughput.ru_per_second()) * 100 / partitions as u64)
}

/// The request units of one physical partition of an offer, an emulator second at a time.
///
/// Nothing refills it. It notes the seconds in which requests spent anything, and works out every
/// other second from those, so idle time costs no work.
#[derive(Clone, Debug, Default)]
pub(super) struct Budget {
    /// Oldest first: those that the purge has not seen yet, and the one before them.
    busy_seconds: VecDeque<BusySecond>,
    /// Paid so far towards an item that costs more than a whole second's budget.
    pub(super) deposit: Charge,
}

#[derive(Clone, Copy, Debug)]
struct BusySecond {
    second: u32,
    /// By the requests of this second.
    spent: Charge,
    /// That, plus the debt from earlier seconds. What exceeds the rate is the next second's debt.
    load: Charge,
}

impl Budget {
    /// How much of `second` is taken by its requests and by debt.
    pub(super) fn load(&self, second: u32, rate: Charge) -> Charge {
        let Some(busy) = self.busy_seconds.iter().rfind(|busy| busy.second <= second) else {
            return Charge::ZERO;
        };
        let repaid = rate.hundredths() * u64::from(second - busy.second);
        busy.load.saturating_sub(Charge::from_hundredths(repaid))
    }

    /// The first second from `second` on whose balance is positive.
    pub(super) fn next_open_second(&self, second: u32, rate: Charge) -> u64 {
        u64::from(second) + self.load(second, rate).hundredths() / rate.hundredths()
    }

    /// What requests have spent in the latest second, if that is `second`.
    pub(super) fn spent(&self, second: u32) -> Charge {
        let latest = self.busy_seconds.back().filter(|busy| busy.second >= second);
        latest.map_or(Charge::ZERO, |busy| busy.spent)
    }

    /// Returns what requests have spent in this second so far.
    pub(super) fn spend(&mut self, second: u32, charge: Charge, rate: Charge) -> Charge {
        match self.busy_seconds.back_mut() {
            // A long request may end after later ones have opened a new second.
            Some(busy) if busy.second >= second => {
                busy.spent += charge;
                busy.load += charge;
                busy.spent
            }
            _ => {
                let load = self.load(second, rate) + charge;
                self.busy_seconds.push_back(BusySecond { second, spent: charge, load });
                charge
            }
        }
    }

    /// Forgives whatever of the latest second's load is over `rate`.
    pub(super) fn forgive_debt(&mut self, rate: Charge) {
        if let Some(busy) = self.busy_seconds.back_mut() {
            busy.load = busy.load.min(rate);
        }
    }

    /// Forgets what no second from `second` on depends on.
    pub(super) fn settle(&mut self, second: u32) {
        while self.busy_seconds.get(1).is_some_and(|next| next.second <= second) {
            self.busy_seconds.pop_front();
        }
    }
}

/// What the purge may spend of one second.
pub(crate) struct PurgeBudget {
    pub(super) left: Charge,
    pub(super) at_first: Charge,
    /// What it would have if there were no requests.
    idle_second: Charge,
    pub(super) deposit: Charge,
}

impl PurgeBudget {
    /// What a second with that load leaves of `rate`. Under autoscale that is of the maximum.
    pub(super) fn new(throughput: Throughput, rate: Charge, load: Charge, deposit: Charge) -> Self {
        let taken = match throughput {
            Throughput::Manual(_) | Throughput::Autoscale(_) => load,
            Throughput::Serverless(_) => Charge::ZERO,
        };
        let left = rate.saturating_sub(taken);
        Self { left, at_first: left, idle_second: rate, deposit }
    }

    /// How many items of that cost [`Self::pay`] lets through, over many seconds like this one.
    pub(super) fn items_per_second(&self, cost: Charge) -> f64 {
        let items = self.left.hundredths() as f64 / cost.hundredths() as f64;
        if cost <= self.idle_second { items.floor() } else { items }
    }
    /// An item that no single second could pay for takes what is left, second after second.
    pub(crate) fn pay(&mut self, cost: Charge) -> bool {
        if cost <= self.idle_second {
            let affordable = cost <= self.left;
            if affordable {
                self.left = self.left.saturating_sub(cost);
            }
            return affordable;
        }
        let saved = self.deposit + self.left;
        let affordable = cost <= saved;
        self.left = saved.saturating_sub(cost).min(self.left);
        self.deposit = if affordable { Charge::ZERO } else { saved };
        affordable
    }
}
