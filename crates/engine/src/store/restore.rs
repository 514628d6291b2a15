//! Putting a store into a state that it had before: from a journal, or from a snapshot.

use std::sync::Arc;

use super::{Change, Contents, Item, Partition, Store, Version};
use crate::schema::Definition;
use crate::support::recorder::Recorder;
use crate::{ContainerImage, Event};

impl Store {
    pub(crate) fn load(definition: Definition, image: ContainerImage) -> Self {
        let definition = Arc::new(definition);
        let schema = &definition.key.schema;
        let partitions =
            image.ranges.iter().map(|state| Partition::load(state, schema.version)).collect();
        let mut store = Self::new(image.rid, Contents::new(Arc::clone(&definition), partitions));
        let contents = Arc::make_mut(&mut store.contents);
        for state in image.items {
            let item = Arc::new(Item::load(state, schema));
            contents.put(&item);
            store.claims.add(&item, &definition.unique_keys);
        }
        for state in image.versions.into_iter().filter(|_| definition.history_secs.is_some()) {
            let current = contents
                .by_number
                .get(&state.item.number)
                .filter(|item| item.etag == state.item.etag);
            let item = current.cloned().unwrap_or_else(|| Arc::new(Item::load(state.item, schema)));
            let index = contents.partition_index(&item.key);
            let version = Version {
                event: state.event,
                item,
                previous_lsn: state.previous_lsn,
                at: state.at,
            };
            contents.partitions[index].history.push((state.lsn, state.position), version);
        }
        store
    }

    /// Commits whatever makes the items equal to those saved. They keep their rids, etags and
    /// times, and take new LSNs, so that connected clients see them as writes.
    pub(crate) fn restore(&mut self, saved: &Contents, now: u32, recorder: &Recorder) {
        self.generation += 1;
        self.retired = false;
        let (current, saved) = (&self.contents.by_number, &saved.by_number);
        let added = current.unshared_with(saved).filter(|(number, _)| saved.get(number).is_none());
        let changed = saved
            .unshared_with(current)
            .filter(|(number, item)| current.get(number).is_none_or(|now| now.etag != item.etag));
        let change =
            |event| move |(_, item): &(u64, Arc<Item>)| Change { event, item: Arc::clone(item) };
        let changes: Vec<_> =
            added.map(change(Event::Deleted)).chain(changed.map(change(Event::Written))).collect();
        for change in changes {
            self.commit(&change.item.key.clone(), [change], now, recorder);
        }
    }
}
