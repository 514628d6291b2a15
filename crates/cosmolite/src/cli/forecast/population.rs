//! How many items live, and how many expire, step by step.
//!
//! Updates and deletes pick live items at random, so with `N` items each is picked at the rate
//! `(updates + deletes) / N`. That is the hazard. An item expires if nothing has picked it for one
//! lifetime, so the items that expire at `t` are the writes of `t - lifetime`, times `exp(-H)`,
//! where `H` is the hazard summed over the time between.
//!
//! Each step takes its hazard from the count at its own end (backward Euler). That keeps it stable
//! and keeps the steady state exact, even when a lifetime is far shorter than a step.

use super::workload::{Container, SECS_PER_HOUR};

/// Steps are as short as this many allow. A year then has steps of a quarter of an hour.
const STEPS_MAX: u32 = 40_000;
const BISECTIONS: u32 = 24;
/// It keeps the hazard finite in an empty container.
const ITEMS_MIN: f64 = 1e-3;

/// A stretch of time within one hour.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub(super) start: u32,
    pub(super) end: u32,
    /// The items that live at its end.
    pub(super) live: f64,
    /// All that have expired by its end.
    pub(super) expired: f64,
}

/// There is at least one step.
pub(super) fn steps(container: &Container, period: u32) -> Vec<Step> {
    let fits = |secs: &u32| SECS_PER_HOUR.is_multiple_of(*secs) && period / secs <= STEPS_MAX;
    let step_secs = (1..SECS_PER_HOUR).find(fits).unwrap_or(SECS_PER_HOUR);
    let mut history = container.lifetime.map(|lifetime| History {
        lifetime,
        step_secs,
        writes_before: container.stored_items / f64::from(lifetime),
        spans: Vec::new(),
    });
    let (rates, mut live, mut expired) = (container.rates, container.stored_items, 0.0);
    let step = |start: u32| {
        let end = period.min(start + step_secs);
        let (secs, factor) = (f64::from(end - start), container.hourly[container.hour_of(start)]);
        live = (live + (rates.creates - rates.deletes) * factor * secs).max(0.0);
        if let Some(history) = &mut history {
            let writes = (rates.creates + rates.updates) * factor;
            let expiring =
                history.advance(writes, (rates.updates + rates.deletes) * factor, live, secs);
            (live, expired) = (live - expiring, expired + expiring);
        }
        Step { start, end, live, expired }
    };
    (0..period).step_by(step_secs as usize).map(step).collect()
}

struct History {
    lifetime: u32,
    step_secs: u32,
    /// The rate of writes, before the start, that accounts for the items stored then.
    writes_before: f64,
    /// There is one for each step so far.
    spans: Vec<Span>,
}

#[derive(Clone, Copy)]
struct Span {
    writes: f64,
    hazard: f64,
    /// The hazard summed over all time before this step.
    hazard_before: f64,
}

impl History {
    /// Takes a step with these writes and picks a second, and returns how many items expire in it.
    /// `items` would be left if none did.
    fn advance(&mut self, writes: f64, picks: f64, items: f64, secs: f64) -> f64 {
        let summed = |span: &Span| span.hazard_before + span.hazard * f64::from(self.step_secs);
        let hazard_before = self.spans.last().map_or(0.0, summed);
        let span = |expiring: f64| Span {
            writes,
            hazard: picks / (items - expiring).max(ITEMS_MIN),
            hazard_before,
        };
        // The more expire, the higher the hazard, and the fewer expire. So there is one solution.
        let mut expiring = self.expiring(span(0.0), secs).min(items);
        if picks > 0.0 && expiring > 0.0 {
            let mut low = 0.0;
            for _ in 0..BISECTIONS {
                let middle = f64::midpoint(low, expiring);
                if self.expiring(span(middle), secs) > middle {
                    low = middle;
                } else {
                    expiring = middle;
                }
            }
        }
        self.spans.push(span(expiring));
        expiring
    }

    /// The items that expire in the next step, were it like `now`. They were written in two
    /// adjacent steps, of which the later may be that very step.
    fn expiring(&self, now: Span, secs: f64) -> f64 {
        let steps_back = (self.lifetime / self.step_secs) as usize;
        let (turn, step_secs) =
            (f64::from(self.lifetime % self.step_secs), f64::from(self.step_secs));
        let earlier = |steps_back: usize| match self.spans.len().checked_sub(steps_back) {
            Some(index) => self.spans.get(index).copied().unwrap_or(now),
            None => Span { writes: self.writes_before, hazard: 0.0, hazard_before: 0.0 },
        };
        // The survivors of `length` seconds of writes, from these offsets into each step.
        let survivors = |then: Span, offset_then: f64, offset_now: f64, length: f64| {
            if length <= 0.0 {
                return 0.0;
            }
            let first = (now.hazard_before - then.hazard_before) + now.hazard * offset_now
                - then.hazard * offset_then;
            let rise = (now.hazard - then.hazard) * length;
            let mean = if rise == 0.0 { 1.0 } else { -(-rise.abs()).exp_m1() / rise.abs() };
            then.writes * length * (-(first + rise.min(0.0)).max(0.0)).exp() * mean
        };
        survivors(earlier(steps_back + 1), step_secs - turn, 0.0, turn.min(secs))
            + survivors(earlier(steps_back), 0.0, turn, secs - turn)
    }
}
