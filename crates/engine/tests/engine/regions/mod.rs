//! Several regions: lag, outages, failover and conflicts.

mod conflicts;
mod failover;
mod lag;
mod simulation;

use std::time::Duration;

use cosmolite_engine::*;
use serde_json::{Value, json};

use crate::fixture::*;

const LAG_SECS: u64 = 5;
const WEST: &str = "West US";
const EAST: &str = "East US";
const NORTH: &str = "North Europe";

/// West US is the hub. The others are five seconds away from it.
fn regions(settings: Value, configure: impl FnOnce(&mut Config)) -> Fixture {
    let configure = |config: &mut Config| {
        config.regions.names = vec!["westus".into(), EAST.into(), NORTH.into()];
        config.regions.replication_lag = Duration::from_secs(LAG_SECS);
        configure(config);
        config.check_regions().unwrap();
    };
    Fixture::configured(configure).with_container(settings, OfferHeaders::default())
}

/// A client of one region's endpoint.
struct Client<'a> {
    f: &'a Fixture,
    context: Context,
}

impl Fixture {
    fn at(&self, region: &str) -> Client<'_> {
        let region = self.account.topology().id_of(region);
        Client {
            f: self,
            context: Context { region, allows_tentative_writes: true, ..Context::default() },
        }
    }

    fn set_up(&self, name: &str, up: bool) {
        self.account.change_regions(&RegionChange::SetUp { name: name.into(), up }).unwrap();
    }

    fn fail_over(&self, name: &str, force: bool) -> Result<()> {
        self.account.change_regions(&RegionChange::Failover { name: name.into(), force })
    }

    fn conflicts(&self) -> Vec<Value> {
        let paging = Paging { size: PageSize::of(10_000), ..Paging::default() };
        self.metadata(
            MetadataFeed::Conflicts { container: path() },
            MetadataAction::List { paging },
            OfferHeaders::default(),
        )
        .rows()
    }
}

impl Client<'_> {
    fn after(mut self, answer: &Answer) -> Self {
        self.context.session_token = Some(answer.token());
        self
    }

    fn data(&self, call: DataCall) -> Answer {
        self.f.run_in(Operation::Data { container: path(), call }, self.context.clone())
    }

    fn item(&self, action: ItemAction) -> Answer {
        self.data(item_call(&json!("p"), action))
    }

    fn upsert(&self, item: Value) -> Answer {
        self.item(ItemAction::Upsert { body: body(keyed(item)) })
    }

    fn read(&self, id: &str) -> Answer {
        self.item(ItemAction::Read { name: id.into() })
    }

    fn feed(&self, scope: Scope) -> Answer {
        self.data(DataCall::ReadFeed {
            scope,
            paging: Paging { size: PageSize::of(1000), ..Paging::default() },
        })
    }

    fn items(&self) -> Vec<Value> {
        self.feed(Scope::default()).rows()
    }

    fn changes(&self, mode: ChangeFeedMode, after: &str) -> Answer {
        self.data(DataCall::ChangeFeed(ChangeFeedRequest {
            mode,
            if_none_match: Some(after.into()),
            ..Default::default()
        }))
    }
}

impl Answer {
    fn token(&self) -> String {
        self.0.receipt.session_token().unwrap().to_string()
    }

    fn code(&self) -> (u16, Option<u32>) {
        (self.status(), self.0.result.as_ref().err().and_then(|error| error.substatus))
    }
}
