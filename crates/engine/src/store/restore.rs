//! Putting a replica into a state that it had before: from a journal, or from a snapshot.

use std::sync::Arc;

use super::{Change, Contents, Fork, Item, Partition, Stamp, State, Version};
use crate::schema::Definition;
use crate::support::recorder::Recorder;
use crate::{ContainerImage, Event};

impl State {
    pub(crate) fn load(definition: Arc<Definition>, image: ContainerImage) -> Self {
        let schema = &definition.key.schema;
        let partitions = image.ranges.iter().map(|state| Partition::load(state, schema.version));
        let contents = Contents::new(Arc::clone(&definition), partitions);
        let mut loaded = Self::new(image.rid, contents, image.next_number);
        for state in image.items {
            loaded.change_item(&Change::new(Event::Written, Arc::new(Item::load(state, schema))));
        }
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
        saved.items_in(&current.range.keys).map(|(_, item)| item).collect()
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
