//! Spreads work on many items over every core. Work on few starts no thread.

use rayon::prelude::*;

const ITEMS_PER_TASK: usize = 256;

/// The results come in the order of the items.
pub(crate) fn map<T: Send, U: Send>(items: Vec<T>, work: impl Fn(T) -> U + Send + Sync) -> Vec<U> {
    match items.len() {
        ..=ITEMS_PER_TASK => items.into_iter().map(work).collect(),
        _ => items.into_par_iter().with_min_len(ITEMS_PER_TASK).map(work).collect(),
    }
}

/// Does two jobs, each of which goes through so many items.
pub(crate) fn both(items: usize, first: impl FnOnce() + Send, second: impl FnOnce() + Send) {
    match items {
        ..=ITEMS_PER_TASK => (first(), second()),
        _ => rayon::join(first, second),
    };
}
