//! Putting a replica into a state that it had before: from a journal, or from a snapshot.

use std::sync::Arc;

use itertools::Itertools;

use super::unique_index::UniqueIndex;
use super::{Change, Contents, Fork, Item, Partition, Stamp, State, Version, fetched_ahead};
use crate::schema::Definition;
use crate::support::parallel;
use crate::support::recorder::Recorder;
use crate::{ContainerImage, Event, Record, VersionState};

const VERSIONS_PER_RECORD: usize = 1024;

impl State {
    pub(crate) fn load(definition: Arc<Definition>, image: ContainerImage) -> Self {
        let schema = &definition.key.schema;
        let partitions = image.ranges.iter().map(|state| Partition::load(state, schema.version));
        let mut contents = Contents::new(Arc::clone(&definition), partitions);
        let items = parallel::map(image.items, |state| Arc::new(Item::load(state, schema)));
        let next_number = items.last().map_or(0, |last| last.number + 1).max(image.next_number);
        let mut unique = UniqueIndex::with_room_for(items.len());
        parallel::both(
            items.len(),
            || items.iter().for_each(|it| unique.update(None, Some(it), &definition.unique_keys)),
            || contents.fill(&items),
        );
        let mut loaded = Self::new(image.rid, contents, next_number);
        loaded.unique = unique;
        let contents = Arc::make_mut(&mut loaded.contents);
        for state in image.versions.into_iter().filter(|_| definition.history_secs.is_some()) {
            let stored = Item::load(state.item, schema);
            let current =
                contents.item(&stored.key, stored.number).filter(|it| it.etag == stored.etag);
            let item = current.cloned().unwrap_or_else(|| Arc::new(stored));
            let index = contents.partition_index(&item.key);
            let version = Version {
                event: state.event,
                item,
                previous_lsn: state.previous_lsn,
                at: state.at,
            };
            contents.partition_mut(index).history.push((state.lsn, state.position), version);
        }
        loaded
    }
}

impl Fork<'_> {
    /// Tells a journal that has never heard of the container all that it holds.
    pub(crate) fn record_whole(&mut self, recorder: &Recorder) {
        self.state.log = None;
        self.state.record_layout(recorder);
        let (container, partitions) = (self.state.container, &self.state.contents.partitions);
        let record = |range_id, versions: &mut dyn Iterator<Item = VersionState>, keeps_history| {
            for some in &versions.chunks(VERSIONS_PER_RECORD) {
                let changes = some.collect();
                recorder.record(|| Record::Commit { container, range_id, changes, keeps_history });
            }
        };
        partitions.iter().for_each(|it| record(it.range.id, &mut it.history.states(), true));
        // A journal stores items quickest by number, whichever range they are in.
        let items = partitions.iter().map(|it| it.items()).kmerge_by(|a, b| a.number < b.number);
        let current = |item: &Arc<Item>| {
            let (lsn, at, event, item) = (item.lsn, item.ts(), Event::Written, item.state());
            VersionState { lsn, position: 0, event, item, previous_lsn: None, at }
        };
        record(partitions[0].range.id, &mut fetched_ahead(items).map(current), false);
        // Those records were not in the order of LSNs, so the ranges must say theirs again.
        self.state.record_layout(recorder);
    }

    /// Commits whatever makes the items equal to those saved. They keep their rids, etags and
    /// times, and take new LSNs, so that connected clients see them as writes. Key ranges stay.
    pub(crate) fn restore(&mut self, saved: &Contents, now: u32, recorder: &Recorder) {
        // Followers start again from the result, so they need no log of this.
        self.state.log = None;
        self.redefine(Arc::clone(&saved.definition), recorder);
        for index in 0..self.state.contents.partitions.len() {
            let current = &self.state.contents.partitions[index];
            // Ranges are split and never merged, so one saved partition holds all of this one's keys.
            for change in changes_back(current, saved.partition_of(&current.range.keys.start)) {
                self.state.commit(
                    &change.item.key.clone(),
                    [change],
                    Stamp::free_at(now),
                    recorder,
                );
            }
        }
    }
}

/// What turns the items of `current` into those that `saved` has for its keys.
fn changes_back(current: &Partition, saved: &Partition) -> Vec<Change> {
    let mut differing: Vec<_> = if current.range.id == saved.range.id {
        saved.by_number.missing_from(&current.by_number).collect()
    } else {
        saved.items_in(&current.range.keys).map(|((_, number), ())| saved.item(*number)).collect()
    };
    differing
        .retain(|item| current.by_number.get(&item.number).is_none_or(|now| now.etag != item.etag));
    differing.sort_by_cached_key(|item| item.number);
    let unshared = current.by_number.unshared_with(&saved.by_number);
    let added =
        unshared.filter(|(number, _)| saved.by_number.get(number).is_none()).map(|(_, item)| item);
    let change = |event| move |item: &Arc<Item>| Change::new(event, Arc::clone(item));
    added
        .map(change(Event::Deleted))
        .chain(differing.into_iter().map(change(Event::Written)))
        .collect()
}
