//! Accounts with several regions. What each region holds is for the engine's tests.

mod conflicts;
mod control;
mod direct;
mod endpoints;
mod outages;
mod requests;

use std::time::Duration;

use cosmolite_engine::{Account, RegionsConfig};
use cosmolite_server::{Config, RegionEndpoints};
use http::Method;
use serde_json::{Value, json};

use crate::fixture::*;

const WEST: &str = "West US";
const EAST: &str = "East US";

/// West US is the hub, and East US is ten seconds behind it.
fn two_regions(config: &mut cosmolite_engine::Config) {
    config.regions = RegionsConfig {
        names: vec![WEST.into(), EAST.into()],
        replication_lag: Duration::from_secs(10),
        ..RegionsConfig::default()
    };
}

fn by_name() -> Config {
    Config { region_endpoints: RegionEndpoints::Names, ..Config::default() }
}

/// The seed has not yet reached East US.
async fn start_with(config: Config, change: impl FnOnce(&mut cosmolite_engine::Config)) -> Server {
    let open = |mut account| {
        two_regions(&mut account);
        change(&mut account);
        Account::new(account)
    };
    Server::start_with(config, open).seed().await
}

async fn start() -> Server {
    start_with(Config::default(), |_| {}).await
}

/// One member of each entry of a list.
fn column(list: &Value, member: &str) -> Value {
    list.as_array().unwrap().iter().map(|entry| entry[member].clone()).collect()
}

fn urls_in(account: &Answer) -> Value {
    column(&account.json()["readableLocations"], "databaseAccountEndpoint")
}

impl Server {
    async fn regions(&self) -> Value {
        self.control(Method::GET, "regions").expect(200).await.json()["regions"].take()
    }

    /// The URLs of the first regions, in the account's order.
    async fn urls<const N: usize>(&self) -> [String; N] {
        let urls = urls_in(&self.get("/").expect(200).await);
        std::array::from_fn(|place| urls[place].as_str().unwrap().to_owned())
    }

    fn patch_region(&self, name: &str, body: Value) -> Call {
        self.control(Method::PATCH, &format!("regions/{name}")).json(body)
    }

    fn act(&self, route: &str, body: Value) -> Call {
        self.control(Method::POST, route).json(body)
    }

    async fn advance(&self, seconds: u32) {
        self.act("clock", json!({ "advanceSeconds": seconds })).expect(200).await;
    }

    fn read(&self) -> Call {
        self.get(ITEM).key("a")
    }

    fn create(&self, id: &str, key: &str) -> Call {
        self.post(ITEMS).key(key).json(json!({ "id": id, "pk": key }))
    }
}

impl Call {
    async fn expect_refusal(self, status: u16, substatus: &str) -> Answer {
        let answer = self.expect(status).await;
        assert_eq!(answer.header("x-ms-substatus"), substatus);
        answer
    }

    fn tentative(self) -> Self {
        self.header("x-ms-cosmos-allow-tentative-writes", "true")
    }
}
