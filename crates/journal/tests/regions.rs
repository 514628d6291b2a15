//! An account with several regions, through restarts.
#![cfg(test)]

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use cosmolite_engine::*;
use cosmolite_journal::DataFolder;
use cosmolite_model::PartitionKey;
use serde_json::{Value, json};

struct FixedTime;

impl TimeSource for FixedTime {
    fn unix_millis(&self) -> u64 {
        1_800_000_000_000
    }
}

/// The folder comes last, so that it is closed after the account.
struct Running(Account, #[expect(dead_code, reason = "dropping it saves")] DataFolder);

fn start(folder: &Path, names: &[&str], multi_write: bool) -> Running {
    let mut config = Config::new(Arc::new(FixedTime), fastrand::u64(..));
    let names = names.iter().map(|name| (*name).to_owned()).collect();
    config.regions = RegionsConfig {
        names,
        multi_write,
        replication_lag: Duration::from_secs(5),
        ..Default::default()
    };
    config.continuous_backup = true;
    let (folder, image) = DataFolder::open(folder).unwrap();
    let account = Account::open(config, image, folder.journal()).unwrap();
    if account.declarations().is_empty() {
        let container = json!({ "id": "c", "partitionKey": { "paths": ["/pk"] }, "conflictResolutionPolicy": { "mode": "Custom" } });
        account
            .declare(&Declaration { place: Place::Database, body: json!({ "id": "d" }) })
            .unwrap();
        account
            .declare(&Declaration {
                place: Place::Container { database: "d".into() },
                body: container,
            })
            .unwrap();
    }
    Running(account, folder)
}

impl Running {
    fn run(&self, region: &str, operation: Operation) -> Reply {
        let region = self.0.topology().id_of(region);
        self.0.execute(&Request {
            operation,
            context: Context { region, allows_tentative_writes: true, ..Context::default() },
        })
    }

    fn data(&self, region: &str, call: DataCall) -> Reply {
        self.run(region, Operation::Data { container: ContainerPath::by_id("d", "c"), call })
    }

    fn write(&self, region: &str, id: &str, n: u32) -> String {
        let operation =
            ItemAction::Upsert { body: json!({ "id": id, "pk": "p", "n": n }).to_string().into() }
                .into();
        let key = PartitionKey::parse(r#"["p"]"#).ok();
        let reply =
            self.data(region, DataCall::Item { key, operation, triggers: Triggers::default() });
        reply.result.unwrap();
        reply.receipt.session_token().unwrap().to_string()
    }

    /// The `n` of each item.
    fn numbers(&self, region: &str) -> Vec<Value> {
        let feed = DataCall::ReadFeed { scope: Scope::default(), paging: Paging::default() };
        rows(self.data(region, feed)).iter().map(|item| item["n"].clone()).collect()
    }

    fn conflicts(&self) -> usize {
        let feed = MetadataFeed::Conflicts { container: ContainerPath::by_id("d", "c") };
        let call = MetadataCall {
            feed,
            action: MetadataAction::List { paging: Paging::default() },
            options: Default::default(),
        };
        rows(self.run("", Operation::Metadata(call))).len()
    }

    fn change(&self, change: RegionChange) {
        self.0.change_regions(&change).unwrap();
    }
}

fn rows(reply: Reply) -> Vec<Value> {
    let Ok(Outcome::Page(page)) = reply.result else { panic!("{reply:?}") };
    serde_json::from_str(&format!("[{}]", page.rows)).unwrap()
}

fn format_of(folder: &Path) -> String {
    std::fs::read_to_string(folder.join("cosmolite.format")).unwrap()
}

const BOTH: [&str; 2] = ["West US", "East US"];
const WEST: &str = BOTH[0];
const EAST: &str = BOTH[1];

#[test]
fn a_folder_becomes_format_2_only_with_its_second_region() {
    let folder = tempfile::tempdir().unwrap();
    start(folder.path(), &[], false).write("", "a", 1);
    assert_eq!(format_of(folder.path()), "1\n");
    start(folder.path(), &[], false).change(RegionChange::Add { name: EAST.into(), lag: None });
    assert_eq!(format_of(folder.path()), "2\n");
    assert_eq!(start(folder.path(), &[], false).numbers(EAST), [1]);
}

#[test]
fn tentative_writes_their_conflicts_and_their_lsns_outlast_restarts() {
    let folder = tempfile::tempdir().unwrap();
    let restart = || start(folder.path(), &BOTH, true);
    let account = restart();
    account.write(WEST, "a", 1);
    account.write(EAST, "a", 2);
    assert_eq!(account.write(EAST, "b", 3), "0:0#1#2=2");
    drop(account);

    let account = restart();
    assert_eq!([account.numbers(WEST), account.numbers(EAST)], [vec![1], vec![2, 3]]);
    account.0.advance_clock(10).unwrap();
    drop(account);

    let account = restart();
    assert_eq!((account.numbers(EAST), account.conflicts()), (vec![json!(1), json!(3)], 1));
    assert_eq!(account.write(EAST, "c", 4), "0:0#3#2=3");
    drop(account);

    // Other flags give other regions, and lose no write on the way.
    assert_eq!(start(folder.path(), &[WEST], false).numbers(WEST), [1, 3, 4]);
}

#[test]
fn what_a_forced_failover_lost_stays_lost_and_is_reported_after_a_restart() {
    let folder = tempfile::tempdir().unwrap();
    let account = start(folder.path(), &BOTH, false);
    account.write(WEST, "a", 1);
    account.0.advance_clock(5).unwrap();
    account.write(WEST, "a", 2);
    account.write(WEST, "b", 3);
    account.change(RegionChange::SetUp { name: WEST.into(), up: false });
    account.change(RegionChange::Failover { name: EAST.into(), force: true });
    drop(account);

    let account = start(folder.path(), &BOTH, false);
    let mode = ChangeFeedMode::AllVersionsAndDeletes;
    let history = ChangeFeedRequest { mode, if_none_match: Some("1".into()), ..Default::default() };
    assert_eq!(rows(account.data(EAST, DataCall::ChangeFeed(history))).len(), 1);
    assert_eq!((account.numbers(EAST), account.conflicts()), (vec![json!(1)], 0));
    assert_eq!(account.write(EAST, "c", 4), "0:1#5");
    account.change(RegionChange::SetUp { name: WEST.into(), up: true });
    assert_eq!((account.numbers(WEST), account.conflicts()), (vec![json!(1), json!(4)], 2));
}
