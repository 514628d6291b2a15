//! Nobody waits for somebody else's work: what yields, to where, and what goes on meanwhile.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Barrier, Mutex};
use std::thread;

use cosmolite_engine::*;
use serde_json::json;

use crate::fixture::*;
use crate::queries::in_scope;

/// Its procedures meet the test at the barrier, create the item in their arguments, and meet it again.
struct PausedScripts(Barrier);

impl ScriptEngine for PausedScripts {
    fn check(&self, _: &str) -> Result<()> {
        Ok(())
    }

    fn run(&self, invocation: Invocation, host: &mut dyn ScriptHost) -> Result<Option<String>> {
        let ScriptRole::Procedure { arguments } = invocation.role else { panic!("a trigger") };
        let body = arguments.trim_matches(['[', ']']).to_owned().into();
        self.0.wait();
        host.perform(ScriptOperation::Item(ItemAction::Create { body }.into())).unwrap()?;
        self.0.wait();
        Ok(None)
    }

    fn load_udfs(&self, _: &[String], _: &ScriptTimer) -> Result<Vec<Udf>> {
        Ok(Vec::new())
    }
}

/// Runs `meanwhile` while a procedure holds key `p`. The procedure ends when the barrier is met.
fn while_a_script_holds_the_key(meanwhile: impl FnOnce(&Fixture, &Barrier)) -> Fixture {
    let scripts = Arc::new(PausedScripts(Barrier::new(2)));
    let f = Fixture::configured(|config| config.scripts = Some(scripts.clone())).with_container(
        json!({ "uniqueKeyPolicy": { "uniqueKeys": [{ "paths": ["/sku"] }] } }),
        OfferHeaders::default(),
    );
    let feed = MetadataFeed::Scripts { container: path(), kind: ScriptKind::StoredProcedure };
    let action = MetadataAction::Create { body: body(json!({ "id": "s", "body": "" })) };
    f.metadata(feed, action, OfferHeaders::default()).ok();
    thread::scope(|scope| {
        scope.spawn(|| assert_eq!(f.data(procedure()).status(), 200));
        scripts.0.wait();
        meanwhile(&f, &scripts.0);
    });
    f
}

fn procedure() -> DataCall {
    let arguments = body(json!([{ "id": "by the script", "pk": "p", "sku": 1 }]));
    DataCall::Execute { procedure: "s".into(), key: Some(key(&json!("p"))), arguments, log: false }
}

fn attempt(f: &Fixture, call: DataCall, thread: Thread) -> Result<Reply, Yield> {
    let operation = Operation::Data { container: path(), call };
    f.account.attempt(&Request { operation, context: Context::default() }, thread)
}

fn pool_for(f: &Fixture, call: DataCall, thread: Thread) -> Option<Work> {
    match attempt(f, call, thread) {
        Ok(_) => None,
        Err(Yield::Work(work)) => Some(work),
        Err(busy) => panic!("{busy:?}"),
    }
}

#[test]
fn the_compiled_query_decides_the_thread_however_it_is_spelt() {
    let matches =
        json!({ "name": "matches", "query": "SELECT VALUE RegexMatch(c.id, 'a+') FROM c" });
    let f = Fixture::new(json!({ "computedProperties": [matches] }));
    let query = |text: &str| {
        DataCall::Query(QueryRequest { body: text.to_owned().into(), ..in_scope("", range(0)) })
    };
    for (text, work) in [
        (r#"{"query":"SELECT VALUE udf .f()"}"#, Work::Script),
        (r#"{"query":"SELECT VALUE \u0075df.f()"}"#, Work::Script),
        (r#"{"query":"SELECT VALUE \u0052egexMatch(c.id, 'a+') FROM c"}"#, Work::Read),
        (r#"{"query":"SELECT VALUE c.matches FROM c"}"#, Work::Read),
        (r#"{"query":"SELECT VALUE ST_DISTANCE(c.a, c.b) FROM c"}"#, Work::Read),
    ] {
        assert_eq!(pool_for(&f, query(text), Thread::Io), Some(work), "{text}");
        assert_eq!(pool_for(&f, query(text), Thread::Pool(work)), None, "{text}");
    }
    let long = format!(r#"{{"query":"SELECT VALUE udf.f(){}"}}"#, " ".repeat(9000));
    assert_eq!(pool_for(&f, query(&long), Thread::Io), Some(Work::Read));
    assert_eq!(pool_for(&f, query(&long), Thread::Pool(Work::Read)), Some(Work::Script));
}

#[test]
fn writers_of_a_busy_key_wait_without_a_thread_and_nobody_else_waits() {
    let upsert = |pk: &str| ItemAction::Upsert { body: body(json!({ "id": "a", "pk": pk })) };
    let batch = |mode| {
        let entries = vec![BatchEntry { key: None, operation: upsert("p").into(), minimal: false }];
        DataCall::Batch(Batch { mode, scope: Scope::of_key(key(&json!("p"))), entries })
    };
    let mut releases = Vec::new();
    let f = while_a_script_holds_the_key(|f, script_may_end| {
        let bulk = BatchMode::Bulk { continue_on_error: true };
        for call in [
            item_call(&json!("p"), upsert("p")),
            batch(BatchMode::Atomic),
            batch(bulk),
            procedure(),
        ] {
            for thread in [Thread::Io, Thread::Pool(Work::Script)] {
                releases.push(attempt(f, call.clone(), thread));
            }
        }
        let others = [
            item_call(&json!("q"), upsert("q")),
            item_call(&json!("p"), ItemAction::Read { name: "a".into() }),
        ];
        let went_on = others.map(|call| attempt(f, call, Thread::Io).is_ok());
        script_may_end.wait();
        assert_eq!(went_on, [true, true]);
    });
    for yielded in releases {
        let Err(Yield::Busy(release)) = yielded else { panic!("{yielded:?}") };
        pollster::block_on(release);
    }
    assert_eq!(f.stats().items, 2, "a yield has no effect");
}

#[test]
fn an_import_that_loses_a_unique_key_to_a_script_stores_nothing() {
    let f = while_a_script_holds_the_key(|f, script_may_end| {
        /// It lets the script end when the import reads it, which is before the import's checks
        /// against stored items could see the script's.
        struct Line<'a>(&'a str, Option<&'a Barrier>);
        impl AsRef<[u8]> for Line<'_> {
            fn as_ref(&self) -> &[u8] {
                self.1.map(Barrier::wait);
                self.0.as_bytes()
            }
        }
        let lines = [
            Line(r#"{"id":"1","pk":"q"}"#, None),
            Line(r#"{"id":"2","pk":"p","sku":1}"#, Some(script_may_end)),
        ];
        let refusal = f.account.import_items(&path(), &lines, false).unwrap_err();
        assert_eq!((refusal.index, refusal.error.status), (Some(1), Status::Conflict));
    });
    assert_eq!(f.ids(), ["by the script"]);
}

/// Calls a hook as each commit is recorded.
#[derive(Default)]
struct Watcher(Mutex<Option<Box<dyn Fn() + Send>>>);

impl Journal for Watcher {
    fn append(&self, record: Record) {
        if let (Record::Commit { .. }, Some(hook)) = (record, &*self.0.lock().unwrap()) {
            hook();
        }
    }

    fn ticket(&self) -> Option<Ticket> {
        None
    }

    fn check_writable(&self) -> Result<()> {
        Ok(())
    }
}

#[test]
fn during_a_restore_reads_see_the_old_state_whole_and_writes_wait() {
    let (Fixture { account, real_time }, watcher) =
        (Fixture::empty(|_| {}), Arc::new(Watcher::default()));
    let account =
        Account::open(account.config().clone(), Image::default(), watcher.clone()).unwrap();
    let f = Fixture { account, real_time };
    f.create_database("d", OfferHeaders::default()).ok();
    let f = Arc::new(f.with_container(json!({}), OfferHeaders::default()));
    f.create(json!({ "id": "saved" })).ok();
    f.account.save_snapshot("s").unwrap();
    f.delete("saved").ok();
    f.create(json!({ "id": "later" })).ok();

    let (reader, seen) = (f.clone(), Arc::new(Mutex::new(Vec::new())));
    let notes = seen.clone();
    *watcher.0.lock().unwrap() = Some(Box::new(move || {
        let write = attempt(
            &reader,
            item_call(&json!("p"), ItemAction::Delete { name: "later".into() }),
            Thread::Io,
        );
        notes.lock().unwrap().push((reader.ids(), matches!(write, Err(Yield::Busy(_)))));
    }));
    f.account.restore_snapshot("s").unwrap();
    watcher.0.lock().unwrap().take();
    assert_eq!(*seen.lock().unwrap(), vec![(vec!["later".to_owned()], true); 2]);
    assert_eq!(f.ids(), ["saved"]);
}

#[test]
fn splits_and_index_builds_catch_up_with_the_writes_beside_them() {
    let f =
        Fixture::new(json!({ "defaultTtl": 100, "changeFeedPolicy": { "retentionDuration": 10 } }));
    let item =
        |n: usize, round: usize| json!({ "id": n.to_string(), "pk": n % 50, "round": round });
    let lines: Vec<_> = (0..3000).map(|n| item(n, 0).to_string()).collect();
    f.account.import_items(&path(), &lines, false).unwrap();
    let everything = || Scope { epk: Some(cosmolite_model::EpkRange::full()), ..Scope::default() };
    let rewritten = || {
        f.data(DataCall::Query(in_scope(
            "SELECT VALUE COUNT(1) FROM c WHERE c.round > 0",
            everything(),
        )))
        .rows()
    };
    let done = AtomicBool::new(false);
    let writes = thread::scope(|scope| {
        let writer = scope.spawn(|| {
            let rounds = (0..).take_while(|_| !done.load(Ordering::Relaxed));
            rounds.map(|n| assert_eq!(f.upsert(item(n % 3000, 1)).status(), 200)).count()
        });
        for _ in 0..7 {
            f.account.split(&path(), None).unwrap();
            rewritten();
        }
        done.store(true, Ordering::Relaxed);
        writer.join().unwrap()
    });
    assert_eq!(rewritten(), [writes.min(3000)]);
    let count_in_feeds = |mode| -> usize {
        let count = |it: &serde_json::Value| {
            f.changes(mode, range(it["id"].as_str().unwrap()), Some("1"), 1 << 20).rows().len()
        };
        f.key_ranges().iter().map(count).sum()
    };
    assert_eq!(count_in_feeds(ChangeFeedMode::LatestVersion), 3000);
    assert_eq!(count_in_feeds(ChangeFeedMode::AllVersionsAndDeletes), 3000 + writes);
    f.advance(1000);
    assert_eq!((f.stats().expired_purged, f.stats().items), (3000, 0));
}

#[test]
fn a_new_ttl_property_path_reorders_the_purge() {
    let f = Fixture::new(json!({ "defaultTtl": 100 }));
    f.create(json!({ "id": "old", "since": START - 90 })).ok();
    f.create(json!({ "id": "new" })).ok();
    f.replace_container(json!({ "defaultTtl": 100, "ttlPropertyPath": "/since" })).ok();
    f.advance(20);
    assert_eq!((f.ids(), f.stats().expired_purged), (vec!["new".to_owned()], 1));
    assert_eq!(f.create(json!({ "id": "after" })).status(), 201);
}
