//! Request units by container, operation and query shape, since the server started.
//!
//! The same calls must give the same totals however their timing falls, so whatever depends on
//! timing is left out: attempts that an SDK repeats, polls that find nothing, and the requests by
//! which an SDK finds its way. A reset leaves the totals alone, since tests reset as they go.

use cosmolite_engine::{Charge, Outcome, Reply, Status};
use cosmolite_model::Text;
use foldhash::HashMap;
use parking_lot::Mutex;
use serde::Serialize;

use super::summary::Summary;
use crate::protocol::OperationKind;

/// Past this many lines, new ones are summed by their operation alone.
const LINES_MAX: usize = 10_000;
const SHAPE_BYTES_MAX: usize = 2000;
const OVERFLOW: &str = "(other)";

/// What one request adds to its line.
#[derive(Default)]
pub(super) struct Cost {
    shape: Option<Box<str>>,
    totals: Totals,
}

#[derive(Clone, Copy, Default, Serialize)]
struct Totals {
    /// The pages of a query or of the item feed count once together, and those of a change feed
    /// once each. A batch counts once for each operation.
    count: u64,
    charge: Charge,
    /// The pages that scanned.
    scans: u64,
}

impl Cost {
    /// `None` if the request does not count. `is_later_page` says that it has a continuation.
    pub(super) fn of(reply: &Reply, is_later_page: bool) -> Option<Self> {
        let Reply { result, receipt } = reply;
        let (count, charge) = (u64::from(!is_later_page), receipt.charge);
        let (mut shape, mut totals) = (None, Totals { count, charge, scans: 0 });
        match result {
            Err(error) if is_retried(error.status) || charge == Charge::ZERO => return None,
            Ok(Outcome::NotModified { is_feed: true, .. }) => return None,
            Ok(Outcome::Batch { results, .. }) => {
                let retried = results.iter().filter(|it| is_retried(it.status));
                totals.count = (results.len() - retried.clone().count()) as u64;
                totals.charge = charge.saturating_sub(retried.map(|it| it.charge).sum());
            }
            Ok(Outcome::Page(page)) => {
                shape = page.diagnostics.shape.as_deref().map(abridged);
                totals.charge = charge.saturating_sub(page.diagnostics.timeout_charge);
                totals.scans = page.diagnostics.scanned.into();
            }
            Ok(_) | Err(_) => {}
        }
        Some(Self { shape, totals })
    }
}

fn is_retried(status: Status) -> bool {
    matches!(status.code(), 408 | 410 | 429 | 449 | 500..)
}

/// A long shape ends in a checksum of the whole, so that two of them stay apart.
fn abridged(shape: &str) -> Box<str> {
    if shape.len() <= SHAPE_BYTES_MAX {
        return shape.into();
    }
    let start = &shape[..shape.floor_char_boundary(SHAPE_BYTES_MAX)];
    format!("{start}... #{:08x}", crc32fast::hash(shape.as_bytes())).into()
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
struct Heading {
    database: Text,
    container: Text,
    operation: OperationKind,
    query: Option<Box<str>>,
}

#[derive(Serialize)]
pub(crate) struct Line {
    #[serde(flatten)]
    heading: Heading,
    #[serde(flatten)]
    totals: Totals,
}

#[derive(Default)]
pub(crate) struct Costs(Mutex<HashMap<Heading, Totals>>);

impl Costs {
    pub(super) fn add(&self, summary: &Summary, Cost { shape, totals }: Cost) {
        let Summary { operation, database: Some(database), container: Some(container), .. } =
            summary
        else {
            return;
        };
        if !operation.is_on_items() {
            return;
        }
        let (database, container, operation) = (database.clone(), container.clone(), *operation);
        self.add_under(Heading { database, container, operation, query: shape }, totals);
    }

    fn add_under(&self, mut heading: Heading, totals: Totals) {
        let mut lines = self.0.lock();
        if lines.len() >= LINES_MAX && !lines.contains_key(&heading) {
            let (database, container) = (OVERFLOW.into(), OVERFLOW.into());
            heading = Heading { database, container, query: None, ..heading };
        }
        let line = lines.entry(heading).or_default();
        line.count += totals.count;
        line.charge += totals.charge;
        line.scans += totals.scans;
    }

    /// Sorted by heading.
    pub(crate) fn lines(&self) -> Vec<Line> {
        let copy = self.0.lock().clone();
        let mut lines: Vec<_> =
            copy.into_iter().map(|(heading, totals)| Line { heading, totals }).collect();
        lines.sort_unstable_by(|left, right| left.heading.cmp(&right.heading));
        lines
    }
}

#[cfg(test)]
mod tests {
    use cosmolite_engine::{Page, Receipt};
    use cosmolite_model::RidKind;

    use super::*;

    #[test]
    fn shapes_past_the_limit_share_a_line_and_lose_no_charge() {
        let costs = Costs::default();
        let operation = OperationKind::Query;
        for number in 0..LINES_MAX + 5 {
            let mut page = Page::empty(RidKind::Database, None);
            page.diagnostics.shape = Some(format!("{}{number}", "é".repeat(SHAPE_BYTES_MAX)));
            page.diagnostics.timeout_charge = Charge::from_ru(2.0);
            let receipt = Receipt { charge: Charge::from_ru(3.0), ..Receipt::default() };
            let reply = Reply { result: Ok(Outcome::Page(page)), receipt };
            let Cost { shape: query, totals } = Cost::of(&reply, false).unwrap();
            costs.add_under(
                Heading { database: "d".into(), container: "c".into(), operation, query },
                totals,
            );
        }
        let lines = costs.lines();
        assert_eq!((lines.len(), lines[0].totals.count), (LINES_MAX + 1, 5));
        let charge: Charge = lines.iter().map(|line| line.totals.charge).sum();
        assert_eq!(charge.as_ru(), (LINES_MAX + 5) as f64);
    }
}
