//! Finds out why items were not found. It reads the whole container once, so no request runs it.

use cosmolite_model::Text;
use foldhash::{HashMap, HashSet};

use crate::catalog::{Container, ItemHash};
use crate::store::{Item, State};
use crate::{Absence, Miss};

/// One other key is enough to name, and the miss's own may be the first that is found.
const HOLDERS_PER_ID: usize = 2;

/// One answer for each miss.
pub(crate) fn explain(container: &Container, misses: &[Miss], now: u32) -> Vec<Option<Absence>> {
    let schema = &container.key.schema;
    // The purge buries an item before it removes it, so in this order none is overlooked.
    let stored_deadlines: Vec<_> = misses.iter().map(|it| stored_deadline(container, it)).collect();
    let hash = |miss: &Miss| ItemHash::of(&schema.hash(&miss.key), &miss.id);
    let wanted: HashSet<_> = misses.iter().map(hash).collect();
    let tombstones = container.tombstones.matching(|item| wanted.contains(&item));

    let contents = container.replica.read(State::snapshot);
    let mut holders: HashMap<&Text, Vec<&Item>> =
        misses.iter().map(|miss| (&miss.id, Vec::new())).collect();
    for item in contents.partitions.iter().flat_map(|partition| partition.items()) {
        if let Some(found) = holders.get_mut(&item.id)
            && found.len() < HOLDERS_PER_ID
            && !item.is_hidden(&contents.definition, now)
        {
            found.push(item);
        }
    }

    let explain = |(miss, stored): (&Miss, Option<u32>)| {
        let (key, item) = (schema.hash(&miss.key), hash(miss));
        let purged = tombstones.iter().filter(|it| it.item == item).map(|it| it.deadline);
        let expired = purged.chain(stored).filter_map(|it| miss.at.checked_sub(it)).min();
        expired.map(|secs| Absence::Expired { secs }).or_else(|| {
            let other = holders[&miss.id].iter().find(|item| item.key != key)?;
            Some(Absence::OtherKey(schema.extract(other.document.view())))
        })
    };
    misses.iter().zip(stored_deadlines).map(explain).collect()
}

fn stored_deadline(container: &Container, miss: &Miss) -> Option<u32> {
    let key = container.key.schema.hash(&miss.key);
    container.replica.read(|state| {
        let item = state.unique.item_with_id(&key, &miss.id)?;
        item.deadline(&state.contents().definition.ttl)?.try_into().ok()
    })
}
