//! What differs between the baseline and a run, and which of it is a regression.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use cosmolite_engine::Charge;

use super::totals::{Amount, Heading, Totals};

pub(super) struct Change {
    pub(super) heading: Heading,
    pub(super) before: Option<Amount>,
    pub(super) now: Option<Amount>,
    pub(super) is_regression: bool,
}

pub(super) struct Comparison {
    /// Regressions come first, and then the largest changes.
    pub(super) changes: Vec<Change>,
    pub(super) total_before: Charge,
}

impl Comparison {
    /// `tolerance` is in percent. With none, nothing is a regression.
    pub(super) fn of(before: &Totals, now: &Totals, tolerance: Option<f64>) -> Self {
        let exceeds = |before: Charge, now: Charge| {
            let rise = now.saturating_sub(before).hundredths() as f64;
            tolerance.is_some_and(|percent| rise * 100.0 > before.hundredths() as f64 * percent)
        };
        let (sums_before, sums_now) = (before.by_operation(), now.by_operation());
        let total_exceeds = exceeds(before.charge(), now.charge());
        // A new line has no charge of its own to be held to. An edited query is such a line, so it
        // answers for its container's queries together, and failing those for the whole run.
        let is_too_dear = |heading: &Heading| {
            let group = (&*heading.container, &*heading.operation);
            total_exceeds
                || sums_before.get(&group).is_some_and(|sum| exceeds(*sum, sums_now[&group]))
        };
        let change = |heading: &Heading| {
            let (before, now) =
                (before.lines.get(heading).copied(), now.lines.get(heading).copied());
            let is_regression = match (before, now) {
                (Some(before), Some(now)) => exceeds(before.charge, now.charge),
                (None, Some(_)) => is_too_dear(heading),
                (_, None) => false,
            };
            (before != now).then(|| Change { heading: heading.clone(), before, now, is_regression })
        };
        let headings: BTreeSet<_> = before.lines.keys().chain(now.lines.keys()).collect();
        let mut changes: Vec<_> = headings.into_iter().filter_map(change).collect();
        changes.sort_by_key(|change| {
            let [before, now] =
                [change.before, change.now].map(|it| it.unwrap_or_default().charge.hundredths());
            Reverse((change.is_regression, before.abs_diff(now)))
        });
        Self { changes, total_before: before.charge() }
    }

    pub(super) fn regressions(&self) -> usize {
        self.changes.iter().filter(|change| change.is_regression).count()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn regressions(before: &[(&str, &str, f64)], now: &[(&str, &str, f64)]) -> usize {
        let line = |&(operation, query, ru): &(&str, &str, f64)| {
            let heading =
                Heading { operation: operation.into(), query: query.into(), ..Heading::default() };
            (heading, Amount { charge: Charge::from_ru(ru), ..Amount::default() })
        };
        let [before, now] = [before, now].map(|it| Totals { lines: it.iter().map(line).collect() });
        Comparison::of(&before, &now, Some(10.0)).regressions()
    }

    #[test]
    fn a_large_line_hides_no_rise_in_a_small_one() {
        let seeding = ("create", "", 10_000.0);
        let before = [seeding, ("query", "A", 3.0)];
        for (now, expected) in [
            (&[seeding, ("query", "A", 3.3)][..], 0),
            (&[seeding, ("query", "A", 3.31)], 1),
            (&[seeding, ("query", "B", 3.2)], 0),
            (&[seeding, ("query", "B", 9.0)], 1),
            (&[seeding, ("query", "A", 3.0), ("read", "", 1.0)], 0),
            (&[seeding, ("query", "A", 3.0), ("read", "", 2000.0)], 1),
            (&[], 0),
        ] {
            assert_eq!(regressions(&before, now), expected, "{now:?}");
        }
    }
}
