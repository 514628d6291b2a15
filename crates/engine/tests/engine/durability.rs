//! Which of the journal's records a reply waits for, and what a failing journal refuses.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use cosmolite_engine::*;
use serde_json::json;

use crate::fixture::*;

/// It makes records durable only when the test says so.
#[derive(Default)]
struct SlowDisk {
    appended: AtomicU64,
    durable: AtomicU64,
    is_full: AtomicBool,
}

impl SlowDisk {
    fn sync(&self) {
        self.durable.store(self.appended(), Ordering::SeqCst);
    }
}

impl Journal for SlowDisk {
    fn append(&self, record: Record) {
        self.appended
            .fetch_add(u64::from(!matches!(record, Record::Begin | Record::End)), Ordering::SeqCst);
    }

    fn ticket(&self) -> Option<Ticket> {
        self.ticket_for(self.appended())
    }

    fn appended(&self) -> u64 {
        self.appended.load(Ordering::SeqCst)
    }

    fn durable(&self) -> u64 {
        self.durable.load(Ordering::SeqCst)
    }

    fn ticket_for(&self, count: u64) -> Option<Ticket> {
        (count > self.durable()).then(|| Box::pin(std::future::ready(Ok(()))) as Ticket)
    }

    fn check_writable(&self) -> Result<()> {
        match self.is_full.load(Ordering::SeqCst) {
            true => Err(Error::plain(Status::ServiceUnavailable, "full")),
            false => Ok(()),
        }
    }
}

/// Items `a` and `b` are on the disk.
fn on_slow_disk() -> (Fixture, Arc<SlowDisk>) {
    let (Fixture { account, real_time }, disk) =
        (Fixture::empty(|_| {}), Arc::new(SlowDisk::default()));
    let account = Account::open(account.config().clone(), Image::default(), disk.clone()).unwrap();
    let f = Fixture { account, real_time };
    f.create_database("d", OfferHeaders::default()).ok();
    let f = f.with_container(json!({ "defaultTtl": -1 }), OfferHeaders::default());
    for id in ["a", "b"] {
        f.create(json!({ "id": id })).ok();
    }
    disk.sync();
    (f, disk)
}

fn waits(f: &Fixture, answer: &Answer) -> bool {
    f.account.ticket_for(&answer.0.receipt).is_some()
}

#[test]
fn a_point_read_waits_only_for_the_write_that_it_saw() {
    let (f, disk) = on_slow_disk();
    let durable_lsn = f.read("a").lsn();
    let written = f.upsert(json!({ "id": "b" }));
    f.create_container("other", json!({}), OfferHeaders::default()).ok();
    assert!(waits(&f, &written) && waits(&f, &f.read("b")));
    assert!(!waits(&f, &f.read("a")) && !waits(&f, &f.read("absent")));
    assert_eq!(
        (f.read("a").lsn(), f.read("b").lsn()),
        (durable_lsn, written.lsn()),
        "a crash could undo any later token"
    );
    assert!(waits(
        &f,
        &f.data(DataCall::ReadFeed { scope: Scope::default(), paging: Paging::default() })
    ));
    disk.sync();
    assert!(!waits(&f, &f.read("b")));
    assert_eq!(f.read("a").lsn(), written.lsn());
}

#[test]
fn an_absence_waits_for_whatever_could_have_caused_it() {
    let causes: [fn(&Fixture); 5] = [
        |f| drop(f.delete("a")),
        |f| drop(f.replace("a", json!({ "id": "renamed" }))),
        |f| drop(f.data(DataCall::DeleteByKey { key: Some(key(&json!("p"))) })),
        |f| drop(f.delete_container()),
        |f| f.account.reset().unwrap(),
    ];
    for cause in causes {
        let (f, disk) = on_slow_disk();
        cause(&f);
        assert_eq!((f.read("a").status(), waits(&f, &f.read("a"))), (404, true));
        disk.sync();
        assert!(!waits(&f, &f.read("a")));
    }
}

#[test]
fn a_read_waits_for_a_move_of_the_clock_and_not_for_its_purge() {
    let (f, disk) = on_slow_disk();
    f.create(json!({ "id": "brief", "ttl": 1 })).ok();
    disk.sync();
    f.advance(10);
    assert!(waits(&f, &f.read("brief")));
    disk.durable.fetch_add(1, Ordering::SeqCst);
    assert!(
        f.account.ticket().is_some() && !waits(&f, &f.read("brief")) && !waits(&f, &f.read("a"))
    );
}

#[test]
fn on_a_full_disk_nothing_changes() {
    let (f, disk) = on_slow_disk();
    disk.is_full.store(true, Ordering::SeqCst);
    let account = &f.account;
    assert!(account.advance_clock(60).is_err() && account.split(&path(), None).is_err());
    assert!(account.reset().is_err() && account.declare(&account.declarations()[1]).is_err());
    assert!(account.import_items(&path(), &[r#"{"id":"c","pk":"p"}"#], false).is_err());
    assert_eq!((f.delete("a").status(), f.delete_container().status()), (503, 503));
    assert_eq!((account.clock().now, f.key_ranges().len(), f.ids().len()), (START, 1, 2));
    assert!(account.ticket().is_none());
}
