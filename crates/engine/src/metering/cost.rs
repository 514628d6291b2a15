//! The charge of each operation. The service publishes no formula; this one is fitted to charges
//! that have been observed on it.

use cosmolite_sql::{Page, Query};

use crate::schema::IndexingPolicy;
use crate::store::{Item, terms};
use crate::{Charge, Consistency};

/// By size in KB, up to 1, 2, 4 and so on: charges rise in steps at powers of two.
const READ_RU: [f64; 12] = [1.0, 1.05, 1.14, 1.3, 1.67, 2.2, 5.0, 10.0, 20.0, 41.0, 82.0, 164.0];
const WRITE_RU: [f64; 12] =
    [104.0 / 21.0, 132.0 / 21.0, 6.5, 6.8, 9.1, 14.0, 22.9, 48.3, 98.2, 185.0, 370.0, 740.0];
const INDEX_TERM_RU: f64 = 4.0 / 21.0;

/// A write that the store refuses.
pub(crate) const FAILED_WRITE: Charge = Charge::from_hundredths(124);
pub(crate) const THROTTLED: Charge = Charge::from_hundredths(38);
/// A stored procedure or a trigger, besides the operations that it issues.
pub(crate) const SCRIPT_RUN: Charge = Charge::from_hundredths(200);
/// Reading a database, or listing databases or containers.
pub(crate) const CATALOG_READ: Charge = Charge::from_hundredths(200);

/// A read, or a page of a feed, of that many bytes.
pub(crate) fn read(bytes: usize, consistency: Consistency) -> Charge {
    Charge::from_ru(replicas_read(consistency) * by_size(&READ_RU, bytes))
}

/// One page of a query.
pub(crate) fn query(query: &Query, page: &Page, level: Consistency) -> Charge {
    let lookups = query.access().lookups as f64;
    let index = if lookups > 0.0 { 0.56 + 0.11 * (lookups - 1.0) } else { 0.0 };
    let scripts = if query.udf_names().is_empty() { 0.0 } else { 0.46 };
    let per_document = if query.order().is_empty() { 0.014 } else { 0.014 + 0.016 };
    let ru = 2.24
        + index
        + scripts
        + per_document * page.work.documents_loaded as f64
        + 0.008 * page.work.bytes_loaded as f64 / 1024.0
        + 0.0095 * page.rows.len() as f64 / 1024.0;
    Charge::from_ru(replicas_read(level) * ru)
}

/// The two strongest levels read from two replicas.
pub(crate) fn replicas_read(consistency: Consistency) -> f64 {
    if consistency >= Consistency::BoundedStaleness { 2.0 } else { 1.0 }
}

/// Also what the purge pays.
pub(crate) fn create_or_delete(item: &Item, indexing: &IndexingPolicy) -> Charge {
    write(&[item.user_bytes as usize], terms::of_item(item, indexing))
}

pub(crate) fn replace(old: &Item, new: &Item, indexing: &IndexingPolicy) -> Charge {
    write(&[old.user_bytes as usize, new.user_bytes as usize], terms::changed(old, new, indexing))
}

/// A write that asks to be left out of the index.
pub(crate) fn unindexed(old: Option<&Item>, new: &Item) -> Charge {
    write(&Vec::from_iter(old.into_iter().chain([new]).map(|it| it.user_bytes as usize)), 0)
}

/// What the source of a global secondary index pays more, to keep a version that goes.
pub(crate) fn kept_version(old: &Item) -> Charge {
    Charge::from_ru(by_size(&WRITE_RU, old.user_bytes as usize) / 2.0)
}

/// Writing or removing versions of these sizes, and that many index terms.
pub(crate) fn write(version_bytes: &[usize], terms: u32) -> Charge {
    let versions: f64 = version_bytes.iter().map(|&bytes| by_size(&WRITE_RU, bytes)).sum();
    Charge::from_ru(versions + INDEX_TERM_RU * f64::from(terms))
}

fn by_size(steps: &[f64; 12], bytes: usize) -> f64 {
    let step = bytes.div_ceil(1024).next_power_of_two().ilog2() as usize;
    // Only a page is larger than the last step, and the charge keeps doubling.
    let last = steps.len() - 1;
    steps[step.min(last)] * f64::from(1 << step.saturating_sub(last))
}
