use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

use cosmolite_engine::{Event, ItemState, Journal, RangeState, Resource, VersionState};
use cosmolite_model::{Document, Etag, Rid};
use redb::backends::InMemoryBackend;
use redb::{BackendError, ReadableDatabase, ReadableTableMetadata, StorageBackend};

use super::*;
use crate::{format, load, sweep};

const ETAG: Etag = Etag { nonce: 0, ts: 0 };

/// Keeps its bytes when the store is closed. While it is full, it refuses writes, unless a reserve
/// has been given up.
#[derive(Clone, Debug, Default)]
struct TestDisk {
    bytes: Arc<InMemoryBackend>,
    is_full: Arc<AtomicBool>,
    can_reserve: bool,
    reserve_is_free: Arc<AtomicBool>,
}

impl Disk for TestDisk {
    fn open(&mut self) -> Result<Database, Error> {
        Ok(Database::builder().create_with_backend(self.clone())?)
    }

    fn store_bytes(&self) -> io::Result<u64> {
        self.bytes.len().map_err(io::Error::other)
    }

    fn allow_notes(&mut self) -> io::Result<()> {
        Ok(())
    }

    fn keep_reserve(&mut self) -> io::Result<()> {
        if self.reserve_is_free.load(SeqCst) && self.is_full.load(SeqCst) {
            return Err(io::ErrorKind::StorageFull.into());
        }
        self.reserve_is_free.store(false, SeqCst);
        Ok(())
    }

    fn give_up_reserve(&mut self) -> bool {
        self.can_reserve && !self.reserve_is_free.swap(true, SeqCst)
    }
}

impl StorageBackend for TestDisk {
    fn len(&self) -> Result<u64, BackendError> {
        self.bytes.len()
    }

    fn read(&self, offset: u64, out: &mut [u8]) -> Result<(), BackendError> {
        self.bytes.read(offset, out)
    }

    fn set_len(&self, len: u64) -> Result<(), BackendError> {
        self.bytes.set_len(len)
    }

    fn sync_data(&self) -> Result<(), BackendError> {
        Ok(())
    }

    fn write(&self, offset: u64, data: &[u8]) -> Result<(), BackendError> {
        if self.is_full.load(SeqCst) && !self.reserve_is_free.load(SeqCst) {
            return Err(io::Error::from(io::ErrorKind::StorageFull).into());
        }
        self.bytes.write(offset, data)
    }
}

fn database_record(number: u32) -> Record {
    let (rid, document) = (Rid::database(number), Document::from_stored("{}"));
    Record::Resource(Arc::new(Resource { rid, sequence: 0, id: "d".into(), etag: ETAG, document }))
}

/// A container's layout, and that many items with their history.
fn container_records(container: Rid, items: usize) -> [Record; 2] {
    let (parents, history_after) = (Vec::new(), Some(0));
    let range = RangeState { id: 0, etag: ETAG, parents, hashes: [0, 1], lsn: 1, history_after };
    let change = |number| VersionState {
        lsn: 1,
        position: 0,
        event: Event::Written,
        item: ItemState { number, lsn: 1, etag: ETAG, document: Document::from_stored("{}") },
        previous_lsn: None,
        at: 0,
    };
    let changes = (0..items as u64).map(change).collect();
    [
        Record::Ranges { container, ranges: vec![range], next_number: 0 },
        Record::Commit { container, range_id: 0, changes, keeps_history: true },
    ]
}

fn stored_resources(mut disk: TestDisk) -> usize {
    disk.is_full.store(false, SeqCst);
    load::image(&disk.open().unwrap()).unwrap().resources.len()
}

fn item_and_version_rows(database: &Database) -> [usize; 2] {
    let transaction = database.begin_read().unwrap();
    let items = transaction.open_table(format::ITEMS).unwrap().len();
    let versions = transaction.open_table(format::VERSIONS).unwrap().len();
    [items, versions].map(|count| count.unwrap() as usize)
}

fn items_by_container(database: &Database) -> Vec<usize> {
    load::image(database).unwrap().containers.iter().map(|image| image.items.len()).collect()
}

/// Saves one record, fills the disk, appends a second, and returns what closing says after `test`.
fn with_a_full_disk(disk: &TestDisk, test: impl FnOnce(&Queue)) -> Result<()> {
    let (queue, disk) = (Arc::new(Queue::new(Path::new("data"))), disk.clone());
    let (shared, is_full) = (Arc::clone(&queue), Arc::clone(&disk.is_full));
    let writer = std::thread::spawn(move || run(&shared, disk));
    queue.append(database_record(1));
    queue.wait_until_durable().unwrap();
    is_full.store(true, SeqCst);
    queue.append(database_record(2));
    test(&queue);
    queue.close();
    writer.join().unwrap()
}

fn make_room(disk: &TestDisk, queue: &Queue) {
    disk.is_full.store(false, SeqCst);
    while queue.check_writable().is_err() {
        std::thread::yield_now();
    }
}

#[test]
fn the_reserve_saves_an_accepted_write_and_later_ones_are_refused_until_there_is_room() {
    let disk = TestDisk { can_reserve: true, ..TestDisk::default() };
    let closed = with_a_full_disk(&disk, |queue| {
        queue.wait_until_durable().unwrap();
        let text = queue.check_writable().unwrap_err().text;
        assert!(text.contains("data folder data") && text.contains("changed nothing"), "{text}");
        make_room(&disk, queue);
    });
    assert_eq!((closed.is_ok(), stored_resources(disk)), (true, 2));
}

#[test]
fn a_write_that_cannot_be_saved_has_an_unknown_outcome_and_is_saved_when_there_is_room() {
    let disk = TestDisk::default();
    let closed = with_a_full_disk(&disk, |queue| {
        assert!(queue.wait_until_durable().unwrap_err().text.contains("outcome is unknown"));
        assert!(queue.check_writable().is_err());
        make_room(&disk, queue);
    });
    assert_eq!((closed.is_ok(), stored_resources(disk)), (true, 2));
}

#[test]
fn closing_says_that_a_write_was_lost() {
    let disk = TestDisk::default();
    let closed = with_a_full_disk(&disk, |queue| assert!(queue.wait_until_durable().is_err()));
    assert!(closed.unwrap_err().text.contains("could not save"));
    assert_eq!(stored_resources(disk), 1);
}

#[test]
fn a_group_that_never_ends_is_never_written() {
    let (disk, queue) = (TestDisk::default(), Queue::new(Path::new("data")));
    for record in [database_record(1), Record::Begin, database_record(2)] {
        queue.append(record);
    }
    queue.close();
    run(&queue, disk.clone()).unwrap();
    assert_eq!(stored_resources(disk), 1);
    assert!(queue.wait_until_durable().is_err());
}

#[test]
fn a_deleted_container_is_gone_at_once_and_its_rows_go_in_steps() {
    let database = TestDisk::default().open().unwrap();
    let [kept, deleted] = [1, 2].map(|number| Rid::container(Rid::database(1), number));
    let count = 2 * sweep::STEP_ROWS + 1;
    apply::commit(&database, &container_records(kept, 3).map(Entry::Record), false).unwrap();
    apply::commit(&database, &container_records(deleted, count).map(Entry::Record), false).unwrap();

    apply::commit(&database, &[Entry::Record(Record::ResourceRemoved(deleted))], true).unwrap();
    assert_eq!(item_and_version_rows(&database), [3 + count - sweep::STEP_ROWS, 3 + count]);
    assert_eq!(items_by_container(&database), [3]);
    while apply::commit(&database, &[], true).unwrap() > 0 {}
    assert_eq!(item_and_version_rows(&database), [3, 3]);
}

#[test]
fn changes_that_only_begin_in_order_are_all_stored() {
    let database = TestDisk::default().open().unwrap();
    let container = Rid::container(Rid::database(1), 1);
    let [layout, Record::Commit { mut changes, .. }] = container_records(container, 6) else {
        panic!("no commit")
    };
    changes.swap(2, 4);
    changes[5].item.number = 1;
    changes[5].event = Event::Deleted;
    let commit = Record::Commit { container, range_id: 0, changes, keeps_history: false };
    apply::commit(&database, &[layout, commit].map(Entry::Record), false).unwrap();
    let stored = load::image(&database).unwrap().containers.remove(0).items;
    assert_eq!(Vec::from_iter(stored.iter().map(|item| item.number)), [0, 2, 3, 4]);
}

#[test]
fn items_that_are_read_on_several_cores_come_by_number() {
    let database = TestDisk::default().open().unwrap();
    let records = container_records(Rid::container(Rid::database(1), 1), 3000);
    apply::commit(&database, &records.map(Entry::Record), false).unwrap();
    let stored = load::image(&database).unwrap().containers.remove(0).items;
    assert!(stored.iter().map(|item| item.number).eq(0..3000));
}

#[test]
fn a_container_that_is_restored_before_the_sweep_has_none_of_its_old_rows() {
    let database = TestDisk::default().open().unwrap();
    let container = Rid::container(Rid::database(1), 1);
    apply::commit(&database, &container_records(container, 5).map(Entry::Record), false).unwrap();
    apply::commit(&database, &[Entry::Record(Record::ResourceRemoved(container))], false).unwrap();
    apply::commit(&database, &container_records(container, 2).map(Entry::Record), true).unwrap();
    assert_eq!(item_and_version_rows(&database), [2, 2]);
}
