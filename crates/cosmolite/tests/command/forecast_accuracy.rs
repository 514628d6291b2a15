//! Holds the forecast against the engine itself, which is sent two hours of each workload.

use std::collections::VecDeque;

use cosmolite_engine::*;
use cosmolite_model::PartitionKey;
use serde_json::json;

use crate::forecast::forecast_json;

const PERIOD_SECS: u32 = 7200;
const TOLERANCE: f64 = 0.02;
const QUERY: &str = "SELECT * FROM c WHERE c.id = @id";

#[derive(Clone, Copy, Default)]
struct Workload {
    ttl: u32,
    /// Creates, reads, updates, deletes and queries, each second.
    rates: [f64; 5],
    hourly: [f64; 2],
    /// The numbers in each item. Their index terms let a few items fill a budget.
    numbers: usize,
    hot_key_share: f64,
    manual: u32,
    autoscale: u32,
}

impl Workload {
    fn item(&self, id: u32, key: &str, version: u32) -> String {
        let numbers = "0,".repeat(self.numbers);
        format!(r#"{{"id":"{id:07}","pk":"{key}","v":{version},"n":[{numbers}0]}}"#)
    }

    fn file(&self, offer: &str) -> String {
        let Self {
            ttl,
            rates: [creates, reads, updates, deletes, queries],
            hourly,
            hot_key_share,
            ..
        } = self;
        format!(
            "[[container]]\nname = 'd/c'\npartition_key = '/pk'\ndefault_ttl = {ttl}\nitem = '{}'\n\
             creates_per_second = {creates}\nreads_per_second = {reads}\n\
             updates_per_second = {updates}\ndeletes_per_second = {deletes}\n\
             queries_per_second = {queries}\nquery = '{QUERY}'\nhourly = {hourly:?}\n\
             hot_key_share = {hot_key_share}\n{offer}",
            self.item(0, "hot", 1)
        )
    }

    fn account(&self, offer: Option<(&str, u32)>) -> Account {
        let billing = if offer.is_some() { Billing::Provisioned } else { Billing::Serverless };
        let defaults = cosmolite::Config::default().account;
        let account = Account::new(Config { billing, clock_frozen: true, ..defaults });
        let mut body =
            json!({ "id": "c", "partitionKey": { "paths": ["/pk"] }, "defaultTtl": self.ttl });
        offer.into_iter().for_each(|(name, ru)| body[name] = ru.into());
        account
            .declare(&Declaration { place: Place::Database, body: json!({ "id": "d" }) })
            .unwrap();
        account
            .declare(&Declaration { place: Place::Container { database: "d".into() }, body })
            .unwrap();
        account
    }

    /// Operations are evenly spaced, and pick their items at random among those that live.
    fn drive(&self, account: &Account) -> ContainerStats {
        let mut random = fastrand::Rng::with_seed(7);
        // Each has the second of its last write, its id and its key, and the oldest is first.
        let mut live = VecDeque::<(u32, u32, String)>::new();
        let (mut owed, mut serial) = ([0.0; 5], 1);
        for second in 0..PERIOD_SECS {
            live.drain(..live.partition_point(|(written, ..)| written + self.ttl <= second));
            for (kind, owed) in owed.iter_mut().enumerate() {
                *owed += self.rates[kind] * self.hourly[second as usize / 3600];
                while *owed >= 1.0 && (kind == 0 || !live.is_empty()) {
                    (*owed, serial) = (*owed - 1.0, serial + 1);
                    let (id, key) = match kind {
                        0 if random.f64() < self.hot_key_share => (serial, "hot".to_owned()),
                        0 => (serial, random.u32(100..1000).to_string()),
                        2 | 3 => {
                            live.remove(random.usize(..live.len())).map(|it| (it.1, it.2)).unwrap()
                        }
                        _ => live
                            .get(random.usize(..live.len()))
                            .map(|it| (it.1, it.2.clone()))
                            .unwrap(),
                    };
                    let call =
                        Self::call(kind, &format!("{id:07}"), &key, self.item(id, &key, serial));
                    let operation =
                        Operation::Data { container: ContainerPath::by_id("d", "c"), call };
                    account
                        .execute(&Request { operation, context: Context::default() })
                        .result
                        .unwrap();
                    live.extend(matches!(kind, 0 | 2).then_some((second, id, key)));
                }
            }
            account.advance_clock(1).unwrap();
        }
        account.stats().containers.remove(0)
    }

    fn call(kind: usize, id: &str, key: &str, item: String) -> DataCall {
        let key = PartitionKey::parse(&format!(r#"["{key}"]"#)).unwrap();
        let (name, body) = (Name::from(id), item.into());
        let action = match kind {
            0 => ItemAction::Create { body },
            1 => ItemAction::Read { name },
            2 => ItemAction::Replace { name, body },
            3 => ItemAction::Delete { name },
            _ => {
                let query =
                    json!({ "query": QUERY, "parameters": [{ "name": "@id", "value": id }] });
                let (body, scope) = (query.to_string().into(), Scope::of_key(key));
                return DataCall::Query(QueryRequest { body, scope, ..QueryRequest::default() });
            }
        };
        DataCall::Item { key: Some(key), operation: action.into(), triggers: Triggers::default() }
    }

    /// Returns the peak backlog in each mode. `--nocapture` shows every error.
    fn check(&self, name: &str) -> [u64; 3] {
        let modes = [
            ("manual", Some(("throughput", self.manual)), format!("throughput = {}", self.manual)),
            (
                "autoscale",
                Some(("autoscaleMaxThroughput", self.autoscale)),
                format!("autoscale_max_throughput = {}", self.autoscale),
            ),
            ("serverless", None, String::new()),
        ];
        modes.map(|(mode, offer, line)| {
            let report = forecast_json(self.file(&line), "2h");
            let container = &report["containers"][0];
            let outcome = &container[if offer.is_some() { "given" } else { mode }];
            let real = self.drive(&self.account(offer));
            let figures = [
                ("request RU", &outcome["requestRu"], real.request_ru.as_ru()),
                ("expiry RU", &outcome["expiryRu"], real.expiry_ru.as_ru()),
                (
                    "bill",
                    &outcome["throughputCost"],
                    json!(real.estimated_bill)[mode].as_f64().unwrap(),
                ),
                ("peak backlog", &outcome["peakBacklog"], real.peak_backlog as f64),
                ("items", &container["storedItems"], real.items as f64),
            ];
            for (figure, forecast, real) in figures {
                let error = (forecast.as_f64().unwrap() - real).abs() / real.max(1e-9);
                println!(
                    "{name}, {mode}, {figure}: {forecast} for {real:.4}, {:.2}%",
                    error * 100.0
                );
                assert!(error <= TOLERANCE, "{name}, {mode}, {figure}: {forecast} for {real}");
            }
            assert_eq!(outcome["throttles"], real.throttled > 0, "{name}, {mode}");
            real.peak_backlog
        })
    }
}

fn small() -> Workload {
    Workload { hourly: [1.0; 2], manual: 400, autoscale: 1000, ..Workload::default() }
}

#[test]
fn updates_and_deletes_put_off_expiry() {
    let rates = [1.5, 0.5, 1.0, 0.5, 0.25];
    Workload { ttl: 1500, rates, hourly: [1.0, 0.5], numbers: 5, ..small() }.check("sessions");
}

#[test]
fn a_backlog_grows_under_an_offer_that_only_serves_the_requests() {
    let workload = Workload { ttl: 600, rates: [2.0, 0.0, 0.0, 0.0, 0.0], numbers: 300, ..small() };
    assert_eq!(workload.check("readings"), [6600, 0, 0]);
}

#[test]
fn a_backlog_of_the_busy_hour_drains_in_the_quiet_one() {
    let rates = [1.25, 0.0, 0.0, 0.0, 0.0];
    let workload = Workload { ttl: 1000, rates, hourly: [2.0, 0.2], numbers: 300, ..small() };
    assert!(workload.check("daily")[0] > 1000);
}

#[test]
fn a_hot_key_loads_one_of_several_partitions() {
    // Autoscale bills the hot partition's 630 RU/s twice, which is above a tenth of the maximum.
    let rates = [5.0, 0.0, 0.0, 0.0, 0.0];
    let hot = Workload {
        ttl: 600,
        rates,
        hourly: [1.0, 0.0],
        numbers: 315,
        hot_key_share: 1.0,
        ..small()
    };
    Workload { manual: 6100, autoscale: 11_000, ..hot }.check("hot key");
}
