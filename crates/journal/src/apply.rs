//! Turns records into rows. Applying a record twice does no harm, so a failed batch can be retried.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::ops::Bound;

use cosmolite_engine::{Event, Record, VersionState};
use cosmolite_model::{Rid, RidKind};
use redb::{CursorError, Database, Error, ReadableTable, Table, WriteTransaction};

use crate::format::{
    self, AccountRow, ContainerKey, ItemRow, LayoutRow, ResourceRow, VersionKey, VersionRow,
};
use crate::sweep;

/// Returns once the records are on the disk. With `sweeps`, the commit also takes a step of the
/// [`sweep`], and the result is how many bytes that removed.
pub(crate) fn commit(
    database: &Database,
    entries: &[format::Entry],
    sweeps: bool,
) -> Result<usize, Error> {
    let mut transaction = database.begin_write()?;
    // With one phase, damage to the last commit would look like a crash during it, and the store
    // would go back to the commit before without a word.
    transaction.set_two_phase_commit(true);
    let mut rows = Rows::open(&transaction)?;
    for entry in entries {
        match entry {
            format::Entry::Record(record) => rows.apply(record)?,
            format::Entry::Note(key, text) => put_note(&transaction, key, text.as_deref())?,
        }
    }
    rows.finish()?;
    let swept_bytes = if sweeps { sweep::step(&transaction)? } else { 0 };
    transaction.commit()?;
    Ok(swept_bytes)
}

fn put_note(transaction: &WriteTransaction, key: &str, text: Option<&str>) -> Result<(), Error> {
    let mut notes = transaction.open_table(format::NOTES)?;
    match text {
        Some(text) => notes.insert(key, text)?,
        None => notes.remove(key)?,
    };
    Ok(())
}

struct Rows<'a> {
    account: Table<'a, (), &'static str>,
    resources: Table<'a, &'static str, &'static str>,
    layouts: Table<'a, ContainerKey, &'static str>,
    items: Table<'a, (ContainerKey, u64), ItemRow<'static>>,
    versions: Table<'a, VersionKey, VersionRow<'static>>,
    /// Every commit changes these, so they are written once, at the end.
    changed_account: Option<AccountRow>,
    changed_layouts: BTreeMap<ContainerKey, LayoutRow>,
}

impl<'a> Rows<'a> {
    fn open(transaction: &'a WriteTransaction) -> Result<Self, Error> {
        let account = transaction.open_table(format::ACCOUNT)?;
        let changed_account =
            account.get(())?.map(|row| format::from_json(row.value())).transpose()?;
        Ok(Self {
            account,
            resources: transaction.open_table(format::RESOURCES)?,
            layouts: transaction.open_table(format::LAYOUTS)?,
            items: transaction.open_table(format::ITEMS)?,
            versions: transaction.open_table(format::VERSIONS)?,
            changed_account,
            changed_layouts: BTreeMap::new(),
        })
    }

    fn apply(&mut self, record: &Record) -> Result<(), Error> {
        match record {
            Record::Begin | Record::End => {}
            Record::Account(state) => self.changed_account = Some((*state).into()),
            Record::Resource(resource) => {
                let row = format::to_json(&ResourceRow::from(&**resource));
                self.resources.insert(&*resource.rid.to_string(), &*row)?;
            }
            Record::ResourceRemoved(rid) => self.remove_resource(*rid)?,
            Record::Ranges { container, ranges, next_number } => {
                let key = format::container_key(*container)?;
                // A restore can bring a container back before the sweep has taken its old rows.
                let is_new =
                    !self.changed_layouts.contains_key(&key) && self.layouts.get(key)?.is_none();
                if is_new {
                    self.items.retain_in(format::items_of(key), |_, _| false)?;
                }
                if is_new || ranges.iter().all(|range| range.history_after.is_none()) {
                    self.versions.retain_in(format::versions_of(key), |_, _| false)?;
                }
                let ranges = ranges.iter().cloned().map(Into::into).collect();
                self.changed_layouts
                    .insert(key, LayoutRow { rid: *container, next_number: *next_number, ranges });
            }
            Record::Commit { container, range_id, changes, keeps_history } => {
                let key = format::container_key(*container)?;
                let appended = self.append_items(key, changes)?;
                for change in &changes[appended..] {
                    self.change_item(key, change)?;
                }
                for change in changes {
                    if *keeps_history {
                        self.versions.insert(
                            format::version_key(key, change),
                            format::version_row(change),
                        )?;
                    }
                    self.advance_counters(key, *range_id, change)?;
                }
            }
            Record::VersionsForgotten { container, versions } => {
                for version in versions {
                    self.versions
                        .remove(format::version_key(format::container_key(*container)?, version))?;
                }
            }
        }
        Ok(())
    }

    /// Stores the first changes, for as long as they add items that follow one another in the table.
    /// A cursor does that several times quicker. Returns how many it took.
    fn append_items(
        &mut self,
        container: ContainerKey,
        changes: &[VersionState],
    ) -> Result<usize, Error> {
        let [first, _, ..] = changes else { return Ok(0) };
        let mut cursor =
            self.items.lower_bound_mut(Bound::Included((container, first.item.number)))?;
        let mut count = 0;
        for VersionState { item, .. } in changes.iter().take_while(|it| it.event == Event::Written)
        {
            match cursor.insert_before((container, item.number), format::item_row(item)) {
                Err(CursorError::UnorderedKey) => break,
                inserted => inserted?,
            }
            count += 1;
        }
        cursor.close()?;
        Ok(count)
    }

    fn change_item(&mut self, container: ContainerKey, change: &VersionState) -> Result<(), Error> {
        let key = (container, change.item.number);
        match change.event {
            Event::Written => self.items.insert(key, format::item_row(&change.item))?,
            Event::Deleted | Event::Expired => self.items.remove(key)?,
        };
        Ok(())
    }

    /// Neither the clock, an LSN nor an item number may fall after a restart.
    fn advance_counters(
        &mut self,
        container: ContainerKey,
        range_id: u32,
        change: &VersionState,
    ) -> Result<(), Error> {
        if let Some(account) = &mut self.changed_account {
            account.clock_latest_millis =
                account.clock_latest_millis.max(u64::from(change.at) * 1000);
        }
        let layout = match self.changed_layouts.entry(container) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => match self.layouts.get(container)? {
                Some(row) => entry.insert(format::from_json(row.value())?),
                // A retried batch may have removed the container on its first attempt.
                None => return Ok(()),
            },
        };
        layout.next_number = layout.next_number.max(change.item.number + 1);
        if let Some(range) = layout.ranges.iter_mut().find(|range| range.id == range_id) {
            range.lsn = change.lsn;
        }
        Ok(())
    }

    fn remove_resource(&mut self, rid: Rid) -> Result<(), Error> {
        self.resources.remove(&*rid.to_string())?;
        if rid.kind() == RidKind::Container {
            let key = format::container_key(rid)?;
            self.changed_layouts.remove(&key);
            self.layouts.remove(key)?;
        }
        Ok(())
    }

    fn finish(mut self) -> Result<(), Error> {
        if let Some(account) = &self.changed_account {
            self.account.insert((), &*format::to_json(account))?;
        }
        for (key, layout) in &self.changed_layouts {
            self.layouts.insert(key, &*format::to_json(layout))?;
        }
        Ok(())
    }
}
