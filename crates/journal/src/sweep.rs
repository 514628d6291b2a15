//! Removes the rows of deleted containers, a few in each commit.
//!
//! Deleting a container removes only its layout, so that the writes behind it need not wait for a
//! million rows to go. Loading passes over rows that have no layout.

use std::ops::RangeInclusive;

use redb::{Error, Key, ReadableTable, Table, Value, WriteTransaction};

use crate::format::{self, ContainerKey};

/// One step ends at whichever of these it reaches first.
pub(crate) const STEP_ROWS: usize = 1000;
const STEP_BYTES: usize = 4 * 1024 * 1024;

/// Returns the size of the documents that it removed, which is zero only if none was left.
pub(crate) fn step(transaction: &WriteTransaction) -> Result<usize, Error> {
    let layouts = transaction.open_table(format::LAYOUTS)?;
    let mut items = transaction.open_table(format::ITEMS)?;
    if let Some(deleted) = first_deleted(&layouts, &items, format::items_of, |key| key.0)? {
        return remove_some(&mut items, deleted, |row| row.3.len());
    }
    let mut versions = transaction.open_table(format::VERSIONS)?;
    if let Some(deleted) = first_deleted(&layouts, &versions, format::versions_of, |key| key.0)? {
        return remove_some(&mut versions, deleted, |row| row.3.3.len());
    }
    Ok(0)
}

/// The keys of the first container that has rows and no layout. It reads one row of each container.
fn first_deleted<K: RowKey, V: Value + 'static>(
    layouts: &Table<'_, ContainerKey, &'static str>,
    rows: &Table<'_, K, V>,
    keys_of: fn(ContainerKey) -> RangeInclusive<K>,
    container_of: fn(K) -> ContainerKey,
) -> Result<Option<RangeInclusive<K>>, Error> {
    let mut next = rows.first()?;
    while let Some((key, _)) = next {
        let container = container_of(key.value());
        if layouts.get(container)?.is_none() {
            return Ok(Some(keys_of(container)));
        }
        // No row has the very last key of a container, so this finds one of the next container.
        next = rows.range(*keys_of(container).end()..)?.next().transpose()?;
    }
    Ok(None)
}

fn remove_some<K: RowKey, V: Value + 'static>(
    rows: &mut Table<'_, K, V>,
    keys: RangeInclusive<K>,
    bytes_of: fn(V::SelfType<'_>) -> usize,
) -> Result<usize, Error> {
    let (first, mut last, mut bytes) = (*keys.start(), *keys.start(), 0);
    for entry in rows.range(keys)?.take(STEP_ROWS) {
        let (key, row) = entry?;
        last = key.value();
        bytes += bytes_of(row.value());
        if bytes >= STEP_BYTES {
            break;
        }
    }
    rows.retain_in(first..=last, |_, _| false)?;
    Ok(bytes)
}

/// A key that borrows nothing from the page that it was read from.
trait RowKey: for<'a> Key<SelfType<'a> = Self> + Copy + 'static {}

impl<K: for<'a> Key<SelfType<'a> = K> + Copy + 'static> RowKey for K {}
