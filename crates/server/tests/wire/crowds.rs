//! Writers that wait for a partition key hold no thread.

use std::sync::{Arc, mpsc};

use cosmolite_engine::{
    Account, Error, Invocation, KeyRelease, Result, ScriptEngine, ScriptHost, ScriptTimer, Udf,
};
use cosmolite_server::{BLOCKING_THREADS, Config};
use http::Method;
use parking_lot::Mutex;
use serde_json::json;
use tokio::sync::Notify;
use tokio::task::JoinSet;

use crate::fixture::{CONTAINER, Call, ITEMS, Server, stop_clock};

/// Every procedure holds its key until the test lets go.
struct Holder {
    started: Notify,
    release: Mutex<mpsc::Receiver<()>>,
}

impl ScriptEngine for Holder {
    fn check(&self, _: &str) -> Result<()> {
        Ok(())
    }

    fn run(&self, _: Invocation, _: &mut dyn ScriptHost) -> Result<Option<String>> {
        self.started.notify_one();
        self.release.lock().recv().ok();
        Ok(None)
    }

    fn load_udfs(&self, _: &[String], _: &ScriptTimer) -> Result<Vec<Udf>> {
        Err(Error::unsupported("UDFs"))
    }
}

/// The key `a` is held until the sender is dropped.
async fn with_key_held() -> (Server, mpsc::Sender<()>) {
    let (release, released) = mpsc::channel();
    let holder = Arc::new(Holder { started: Notify::new(), release: Mutex::new(released) });
    let open =
        |config| Account::new(cosmolite_engine::Config { scripts: Some(holder.clone()), ..config });
    let server = Server::start_with(Config::default(), open).seed().await;
    let procedures = format!("{CONTAINER}/sprocs");
    server.post(&procedures).json(json!({ "id": "p", "body": "function () {}" })).expect(201).await;
    tokio::spawn(server.post(&format!("{procedures}/p")).key("a").send());
    holder.started.notified().await;
    (server, release)
}

/// A batch always goes to a pool, where it learns that its key is taken.
fn batch(server: &Server, key: &str, id: usize) -> Call {
    let item = json!({ "id": format!("i{id}"), "pk": key });
    let call = server.post(ITEMS).key(key).header("x-ms-cosmos-is-batch-request", "True");
    call.json(json!([{ "operationType": "Create", "resourceBody": item }]))
}

#[tokio::test]
async fn a_crowd_on_one_key_holds_up_no_other_key() {
    let (server, release) = with_key_held().await;
    let _clock = stop_clock();
    let mut crowd = JoinSet::new();
    for id in 0..2 * BLOCKING_THREADS {
        crowd.spawn(batch(&server, "a", id).expect(200));
        // This round trip also lets the writer before it reach the server.
        batch(&server, "b", id).expect(200).await;
    }
    assert!(crowd.try_join_next().is_none());
    drop(release);
    crowd.join_all().await;
}

#[tokio::test]
async fn a_writer_gives_up_on_a_key_that_stays_busy() {
    let (server, _release) = with_key_held().await;
    tokio::time::pause();
    let writer = tokio::spawn(batch(&server, "a", 0).expect(449));
    while !writer.is_finished() {
        server.control(Method::GET, "health").expect(200).await;
        tokio::time::advance(KeyRelease::WAIT_MAX).await;
    }
    writer.await.unwrap().says("kept the partition key busy");
}
