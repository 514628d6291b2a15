//! Builds an index while writes go on.

use std::sync::Arc;

use super::Indexes;
use crate::catalog::Container;
use crate::store::{Item, SnapshotMap};

pub(crate) type Items = SnapshotMap<u64, Arc<Item>>;

/// A kind of index.
pub(crate) trait Buildable: Sized {
    /// What one is on.
    type Subject;

    fn is_among(indexes: &Indexes, subject: &Self::Subject) -> bool;

    fn of_items(subject: &Self::Subject, items: &Items) -> Self;

    /// Follows one item from one version to the next. `None` is its absence.
    fn update(&mut self, old: Option<&Arc<Item>>, new: Option<&Arc<Item>>);

    /// Returns the index that it displaced, for the caller to drop where no lock is held.
    fn add_to(self, indexes: &mut Indexes) -> Option<Self>;
}

/// Indexes a snapshot with no latch held, and then catches up with the writes made since: first
/// still without the latch, so that little is left to do under it.
pub(crate) fn build<I: Buildable>(container: &Container, subject: &I::Subject) {
    let _one_at_a_time = container.index_builder.lock();
    let snapshot = container.snapshot();
    if I::is_among(&snapshot.indexes, subject) {
        return;
    }
    let indexed = snapshot.by_number.clone();
    drop(snapshot);
    let mut index = I::of_items(subject, &indexed);

    let recent = container.snapshot().by_number.clone();
    catch_up(&mut index, &indexed, &recent);
    let mut store = container.store.write();
    catch_up(&mut index, &recent, &store.contents().by_number);
    let displaced = index.add_to(store.indexes_mut());
    drop(store);
    drop(displaced);
}

fn catch_up(index: &mut impl Buildable, before: &Items, after: &Items) {
    let is_in = |items: &Items, (number, item): &(u64, Arc<Item>)| {
        items.get(number).is_some_and(|found| Arc::ptr_eq(found, item))
    };
    for (_, gone) in before.unshared_with(after).filter(|entry| !is_in(after, entry)) {
        index.update(Some(gone), None);
    }
    for (_, come) in after.unshared_with(before).filter(|entry| !is_in(before, entry)) {
        index.update(None, Some(come));
    }
}
