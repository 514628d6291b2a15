//! Turns rows into the image that the engine starts from.

use std::collections::BTreeMap;

use cosmolite_engine::{ContainerImage, Image};
use redb::{Database, Error, ReadTransaction, ReadableDatabase, ReadableTable, TableError};

use crate::format::{self, AccountRow, LayoutRow, ResourceRow};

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

fn container(transaction: &ReadTransaction, layout: LayoutRow) -> Result<ContainerImage, Error> {
    let LayoutRow { rid, next_number, ranges } = layout;
    let ranges = ranges.into_iter().map(Into::into).collect();
    let mut image =
        ContainerImage { rid, ranges, next_number, items: Vec::new(), versions: Vec::new() };
    let key = format::container_key(rid)?;
    for entry in transaction.open_table(format::ITEMS)?.range(format::items_of(key))? {
        let (key, row) = entry?;
        image.items.push(format::item_state(key.value().1, row.value()));
    }
    for entry in transaction.open_table(format::VERSIONS)?.range(format::versions_of(key))? {
        let (key, row) = entry?;
        image.versions.push(format::version_state(key.value(), row.value()));
    }
    Ok(image)
}
