//! Turns rows into the image that the engine starts from.

use std::collections::BTreeMap;

use cosmolite_engine::{ContainerImage, Image, ItemState};
use rayon::prelude::*;
use redb::{
    AccessGuard, Database, Error, ReadTransaction, ReadableDatabase, ReadableTable, TableError,
};

use crate::format::{self, AccountRow, ContainerKey, ItemRow, LayoutRow, ResourceRow};

const STRETCHES_MAX: u64 = 1024;
const STRETCH_NUMBERS_MIN: u64 = 1024;

pub(crate) fn image(database: &Database) -> Result<Image, Error> {
    let transaction = database.begin_read()?;
    let mut image = Image::default();
    if let Some(row) = transaction.open_table(format::ACCOUNT)?.get(())? {
        image.account = Some(format::from_json::<AccountRow>(row.value())?.into());
    }
    for entry in transaction.open_table(format::RESOURCES)?.iter()? {
        image.resources.push(format::from_json::<ResourceRow>(entry?.1.value())?.into());
    }
    for entry in transaction.open_table(format::LAYOUTS)?.iter()? {
        image.containers.push(container(&transaction, format::from_json(entry?.1.value())?)?);
    }
    Ok(image)
}

pub(crate) fn notes(database: &Database) -> Result<BTreeMap<String, String>, Error> {
    let table = match database.begin_read()?.open_table(format::NOTES) {
        Err(TableError::TableDoesNotExist(_)) => return Ok(BTreeMap::new()),
        table => table?,
    };
    let rows =
        table.iter()?.map(|row| row.map(|(key, text)| (key.value().into(), text.value().into())));
    Ok(rows.collect::<Result<_, _>>()?)
}

/// Reads them on every core, each of which takes some stretches of numbers.
fn items(transaction: &ReadTransaction, container: ContainerKey) -> Result<Vec<ItemState>, Error> {
    let table = transaction.open_table(format::ITEMS)?;
    let last = table.range(format::items_of(container))?.next_back().transpose()?;
    let end = last.map_or(0, |(key, _)| key.value().1 + 1);
    let width = end.div_ceil(STRETCHES_MAX).max(STRETCH_NUMBERS_MIN);
    let read = |stretch: u64| -> Result<Vec<_>, Error> {
        let rows = table.range((container, stretch * width)..(container, (stretch + 1) * width))?;
        let state =
            |(key, row): (AccessGuard<'_, (ContainerKey, u64)>, AccessGuard<'_, ItemRow<'_>>)| {
                format::item_state(key.value().1, row.value())
            };
        Ok(rows.map(|entry| entry.map(state)).collect::<Result<_, _>>()?)
    };
    // A small folder opens with no thread started.
    if end <= width {
        return read(0);
    }
    let stretches: Vec<_> =
        (0..end.div_ceil(width)).into_par_iter().map(read).collect::<Result<_, _>>()?;
    let mut items = Vec::with_capacity(stretches.iter().map(Vec::len).sum());
    items.extend(stretches.into_iter().flatten());
    Ok(items)
}

fn container(transaction: &ReadTransaction, layout: LayoutRow) -> Result<ContainerImage, Error> {
    let LayoutRow { rid, next_number, ranges } = layout;
    let ranges = ranges.into_iter().map(Into::into).collect();
    let mut image =
        ContainerImage { rid, ranges, next_number, items: Vec::new(), versions: Vec::new() };
    let key = format::container_key(rid)?;
    image.items = items(transaction, key)?;
    for entry in transaction.open_table(format::VERSIONS)?.range(format::versions_of(key))? {
        let (key, row) = entry?;
        image.versions.push(format::version_state(key.value(), row.value()));
    }
    Ok(image)
}
