//! Keeps each global secondary index in step with its source.
//!
//! As with regions, nothing runs at the moment that a change is due. Each tick, and each request to
//! an index, compares the state of the source that is due with the one that the index shows.

use std::sync::Arc;

use cosmolite_model::{Document, Epk, Text};
use foldhash::HashSet;

use super::replication;
use super::txn::{Call, transaction};
use crate::catalog::{Catalog, Container, Shared};
use crate::metering::cost;
use crate::schema::SecondaryIndex;
use crate::store::{Contents, Generation, Item, State};
use crate::{Consistency, Context, Result, Thread, Work, Yield};

/// Updates every index. `made_at` is the second of the latest changes, if that is known.
pub(crate) fn catch_up_all(shared: &Shared, made_at: Option<u32>) {
    let catalog = shared.catalog();
    for index in catalog.secondary_indexes() {
        update(shared, &catalog, index, made_at);
    }
}

/// Updates the container if it is an index without a lag. Only a tick makes a lagging change due.
pub(super) fn catch_up(
    shared: &Shared,
    catalog: &Catalog,
    container: &Container,
    thread: Thread,
) -> Result<(), Yield> {
    let has_lag = catalog.properties.options.features.secondary_index_lag_seconds > 0;
    let Some(source) = catalog.source_of(container.rid()).filter(|_| !has_lag) else {
        return Ok(());
    };
    if catalog.properties.topology.is_replicated() {
        replication::catch_up(shared, source, thread)?;
    }
    let is_current = source.replica.reading_inline(|| {
        let both = container.index_feed.try_lock().zip(look(source, container));
        both.is_some_and(|(feed, (state, generations))| {
            feed.has_seen(&state, generations) && feed.due(u32::MAX).is_none()
        })
    });
    if !is_current {
        thread.require(Work::Write)?;
        update(shared, catalog, container, None);
    }
    Ok(())
}

/// `None` while either is being restored, and once either has been deleted.
fn look(source: &Container, index: &Container) -> Option<(Arc<Contents>, [Generation; 2])> {
    let own = index.replica.read(State::generation).ok()?;
    source.replica.read(|state| Some((state.snapshot(), [state.generation().ok()?, own])))
}

fn update(shared: &Shared, catalog: &Catalog, index: &Container, made_at: Option<u32>) {
    let (mut feed, definition) = (index.index_feed.lock(), index.replica.definition());
    let both = catalog.source_of(index.rid()).zip(definition.secondary_index.as_ref());
    let Some((source, projection)) = both else { return };
    let Some((state, generations)) = look(source, index) else { return };
    let now = shared.clock.now().second();
    feed.offer(state, generations, made_at, now);

    let lag = catalog.properties.options.features.secondary_index_lag_seconds;
    let can_write = catalog.building(index.rid()).is_none()
        && catalog.properties.topology.is_up(catalog.properties.topology.hub)
        && shared.recorder.check_writable().is_ok();
    let second = now.saturating_sub(lag);
    let Some(due) = feed.due(second).filter(|_| can_write).cloned() else { return };
    let context = Context::default();
    let [reader, writer] = [source, index].map(|it| Call::at_hub(shared, catalog, it, &context));
    let mut copy = Copier { reader, writer, projection };
    let outcome = match feed.begin().filter(|old| old.next_range_id() == due.next_range_id()) {
        Some(applied) => copy.changes(&applied, &due),
        None => copy.everything(&due),
    };
    if outcome.is_ok() {
        feed.finish(second);
    }
    copy.reader.finish();
    copy.writer.finish();
}

/// Reads the source's items at its expense, and writes the index's at the index's.
struct Copier<'a> {
    reader: Call<'a>,
    writer: Call<'a>,
    projection: &'a SecondaryIndex,
}

impl Copier<'_> {
    /// Both states have the same key ranges.
    fn changes(&mut self, before: &Contents, after: &Contents) -> Result<()> {
        for (before, after) in before.partitions.iter().zip(&after.partitions) {
            let (before, after, key) =
                (&before.by_number, &after.by_number, &after.range.keys.start);
            for gone in before.missing_from(after).filter(|it| after.get(&it.number).is_none()) {
                self.copy(Some(gone), None)?;
            }
            let mut bytes = 0;
            for new in after.missing_from(before) {
                bytes += new.document.size_bytes();
                self.copy(before.get(&new.number).map(Arc::as_ref), Some(new))?;
            }
            if bytes > 0 {
                self.reader.spend_unasked(key, cost::read(bytes, Consistency::Session));
            }
        }
        Ok(())
    }

    /// Leaves alone whatever the index has right already.
    fn everything(&mut self, source: &Contents) -> Result<()> {
        let mut kept = HashSet::default();
        for item in source.partitions.iter().flat_map(|partition| partition.items()) {
            kept.extend(self.copy(None, Some(item))?);
        }
        let shown = self.writer.container.replica.read(State::snapshot);
        let mut strays = shown.partitions.iter().flat_map(|partition| partition.items());
        strays.try_for_each(|item| match kept.contains(&(item.key.clone(), item.id.clone())) {
            true => Ok(()),
            false => transaction::remove_copy(&mut self.writer, &item.document),
        })
    }

    /// Follows one item from one version to the next. Returns the key and the id of its copy.
    fn copy(&mut self, old: Option<&Item>, new: Option<&Item>) -> Result<Option<(Epk, Text)>> {
        let project = |item: &Item| Document::from_stored(&self.projection.project(&item.document));
        let (old, new) = (old.map(project), new.map(project));
        let schema = &self.writer.container.key.schema;
        let key = |copy: &Document| schema.hash(&schema.extract(copy.view()));
        let mut place = None;
        if let Some(new) = &new {
            match transaction::put_copy(&mut self.writer, new)? {
                Ok(id) => place = Some((key(new), id)),
                Err(refusal) => {
                    let path = &self.writer.container.owner.path;
                    tracing::warn!("{path} leaves out an item of its source: {refusal}");
                }
            }
        }
        if let Some(old) = old.filter(|old| place.as_ref().is_none_or(|(new, _)| *new != key(old)))
        {
            transaction::remove_copy(&mut self.writer, &old)?;
        }
        Ok(place)
    }
}
