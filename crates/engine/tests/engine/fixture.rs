use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use bytes::Bytes;
use cosmolite_engine::*;
use cosmolite_model::PartitionKey;
use serde_json::{Value, json};

/// On the hour, so that a test decides which hours it is billed for.
pub(crate) const START: u32 = 1_800_000_000;

pub(crate) struct RealTime(pub(crate) AtomicU64);

impl TimeSource for RealTime {
    fn unix_millis(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }
}

/// An account with database `d`, and mostly a container `c` in it whose key is `/pk`.
pub(crate) struct Fixture {
    pub(crate) account: Account,
    pub(crate) real_time: Arc<RealTime>,
}

impl Fixture {
    pub(crate) fn new(settings: Value) -> Self {
        Self::configured(|_| {}).with_container(settings, OfferHeaders::default())
    }

    pub(crate) fn empty(configure: impl FnOnce(&mut Config)) -> Self {
        let real_time = Arc::new(RealTime(AtomicU64::new(u64::from(START) * 1000)));
        let mut config = Config { clock_frozen: true, ..Config::new(real_time.clone(), 1) };
        configure(&mut config);
        Self { account: Account::new(config), real_time }
    }

    pub(crate) fn configured(configure: impl FnOnce(&mut Config)) -> Self {
        let fixture = Self::empty(configure);
        fixture.create_database("d", OfferHeaders::default()).ok();
        fixture
    }

    pub(crate) fn serverless(settings: Value) -> Self {
        let fixture = Self::configured(|config| config.billing = Billing::Serverless);
        fixture.with_container(settings, OfferHeaders::default())
    }

    pub(crate) fn with_container(self, settings: Value, offer: OfferHeaders) -> Self {
        self.create_container("c", settings, offer).ok();
        self
    }

    pub(crate) fn run(&self, operation: Operation) -> Answer {
        self.run_in(operation, Context::default())
    }

    pub(crate) fn run_in(&self, operation: Operation, context: Context) -> Answer {
        let request = Request { operation, context };
        Answer(self.account.try_execute(&request).unwrap_or_else(|| self.account.execute(&request)))
    }

    pub(crate) fn metadata(
        &self,
        feed: MetadataFeed,
        action: MetadataAction,
        offer: OfferHeaders,
    ) -> Answer {
        let options = MetadataOptions { offer, ..MetadataOptions::default() };
        self.run(Operation::Metadata(MetadataCall { feed, action, options }))
    }

    pub(crate) fn create_database(&self, id: &str, offer: OfferHeaders) -> Answer {
        self.metadata(
            MetadataFeed::Databases,
            MetadataAction::Create { body: body(json!({ "id": id })) },
            offer,
        )
    }

    pub(crate) fn create_container(
        &self,
        id: &str,
        settings: Value,
        offer: OfferHeaders,
    ) -> Answer {
        self.metadata(
            containers(),
            MetadataAction::Create { body: definition(id, settings) },
            offer,
        )
    }

    pub(crate) fn replace_container(&self, settings: Value) -> Answer {
        let action = MetadataAction::Replace { name: "c".into(), body: definition("c", settings) };
        self.metadata(containers(), action, OfferHeaders::default())
    }

    pub(crate) fn delete_container(&self) -> Answer {
        self.metadata(
            containers(),
            MetadataAction::Delete { name: "c".into() },
            OfferHeaders::default(),
        )
    }

    pub(crate) fn data(&self, call: DataCall) -> Answer {
        self.run(Operation::Data { container: path(), call })
    }

    pub(crate) fn item(&self, pk: &Value, operation: impl Into<ItemOperation>) -> Answer {
        self.data(item_call(pk, operation))
    }

    /// The item's key is its `pk`, or `p` if it has none.
    pub(crate) fn create(&self, item: Value) -> Answer {
        let item = keyed(item);
        self.item(&item["pk"], ItemAction::Create { body: body(item.clone()) })
    }

    pub(crate) fn upsert(&self, item: Value) -> Answer {
        let item = keyed(item);
        self.item(&item["pk"], ItemAction::Upsert { body: body(item.clone()) })
    }

    pub(crate) fn replace(&self, id: &str, item: Value) -> Answer {
        self.item(&json!("p"), ItemAction::Replace { name: id.into(), body: body(keyed(item)) })
    }

    pub(crate) fn patch(&self, id: &str, patch: Value) -> Answer {
        self.item(&json!("p"), ItemAction::Patch { name: id.into(), body: body(patch) })
    }

    pub(crate) fn read(&self, id: &str) -> Answer {
        self.item(&json!("p"), ItemAction::Read { name: id.into() })
    }

    pub(crate) fn delete(&self, id: &str) -> Answer {
        self.item(&json!("p"), ItemAction::Delete { name: id.into() })
    }

    pub(crate) fn batch(&self, mode: BatchMode, actions: Vec<ItemAction>) -> Answer {
        let entry =
            |action: ItemAction| BatchEntry { key: None, operation: action.into(), minimal: false };
        let entries = actions.into_iter().map(entry).collect();
        self.data(DataCall::Batch(Batch { mode, scope: Scope::of_key(key(&json!("p"))), entries }))
    }

    /// The ids in the read feed, taken `page_rows` at a time.
    pub(crate) fn ids_in(&self, scope: &Scope, page_rows: usize) -> Vec<String> {
        let (mut ids, mut paging) =
            (Vec::new(), Paging { size: PageSize::of(page_rows), ..Paging::default() });
        loop {
            let answer =
                self.data(DataCall::ReadFeed { scope: scope.clone(), paging: paging.clone() });
            ids.extend(answer.ids());
            paging.continuation = answer.page().continuation.clone();
            if paging.continuation.is_none() {
                return ids;
            }
        }
    }

    pub(crate) fn ids(&self) -> Vec<String> {
        self.ids_in(&Scope::default(), 100)
    }

    pub(crate) fn changes(
        &self,
        mode: ChangeFeedMode,
        scope: Scope,
        position: Option<&str>,
        rows: usize,
    ) -> Answer {
        let paging = Paging { size: PageSize::of(rows), ..Paging::default() };
        let if_none_match = position.map(Into::into);
        self.data(DataCall::ChangeFeed(ChangeFeedRequest {
            mode,
            scope,
            if_none_match,
            paging,
            modified_since: None,
        }))
    }

    pub(crate) fn key_ranges(&self) -> Vec<Value> {
        self.run(Operation::KeyRanges { container: path(), if_none_match: None }).rows()
    }

    pub(crate) fn advance(&self, secs: u64) {
        self.account.advance_clock(secs).unwrap();
    }

    pub(crate) fn stats(&self) -> ContainerStats {
        self.account.stats().containers.remove(0)
    }

    /// Spends exactly that many RU, one missing item at a time.
    pub(crate) fn spend(&self, ru: usize) {
        (0..ru).for_each(|_| assert_eq!(self.read("no such item").charge(), 1.0));
    }
}

pub(crate) struct Answer(pub(crate) Reply);

impl Answer {
    pub(crate) fn status(&self) -> u16 {
        self.0.result.as_ref().map_or_else(|error| error.status, Outcome::status).code()
    }

    #[track_caller]
    pub(crate) fn ok(&self) -> &Outcome {
        self.0.result.as_ref().unwrap()
    }

    #[track_caller]
    pub(crate) fn error(&self) -> &Error {
        self.0.result.as_ref().unwrap_err()
    }

    #[track_caller]
    pub(crate) fn assert_refused(&self, status: u16, text: &str) {
        assert_eq!(self.status(), status, "{:?}", self.0.result);
        assert!(self.error().text.contains(text), "{:?} lacks {text:?}", self.error().text);
    }

    pub(crate) fn charge(&self) -> f64 {
        self.0.receipt.charge.as_ru()
    }

    pub(crate) fn lsn(&self) -> u64 {
        self.0.receipt.range.unwrap().lsn
    }

    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        let Outcome::Resource(resource) = self.ok() else { panic!("{:?}", self.0) };
        serde_json::from_str(resource.document.as_str()).unwrap()
    }

    #[track_caller]
    pub(crate) fn page(&self) -> &Page {
        let Outcome::Page(page) = self.ok() else { panic!("{:?}", self.0) };
        page
    }

    #[track_caller]
    pub(crate) fn rows(&self) -> Vec<Value> {
        if self.status() == 304 {
            Vec::new()
        } else {
            serde_json::from_str(&format!("[{}]", self.page().rows)).unwrap()
        }
    }

    #[track_caller]
    pub(crate) fn ids(&self) -> Vec<String> {
        self.rows().iter().map(|row| row["id"].as_str().unwrap().to_owned()).collect()
    }

    /// Where a change feed has got to.
    #[track_caller]
    pub(crate) fn position(&self) -> String {
        match self.ok() {
            Outcome::NotModified { etag, .. } => etag.clone(),
            _ => self.page().etag.clone().unwrap(),
        }
    }

    #[track_caller]
    pub(crate) fn batch_statuses(&self) -> Vec<u16> {
        let Outcome::Batch { results, .. } = self.ok() else { panic!("{:?}", self.0) };
        results.iter().map(|result| result.status.code()).collect()
    }
}

pub(crate) fn body(value: Value) -> Bytes {
    value.to_string().into()
}

pub(crate) fn keyed(mut item: Value) -> Value {
    item.as_object_mut().unwrap().entry("pk").or_insert("p".into());
    item
}

pub(crate) fn key(value: &Value) -> PartitionKey {
    PartitionKey::parse(&json!([value]).to_string()).unwrap()
}

pub(crate) fn item_call(pk: &Value, operation: impl Into<ItemOperation>) -> DataCall {
    DataCall::Item {
        key: Some(key(pk)),
        operation: operation.into(),
        triggers: Triggers::default(),
    }
}

pub(crate) fn path() -> ContainerPath {
    ContainerPath::by_id("d", "c")
}

pub(crate) fn containers() -> MetadataFeed {
    MetadataFeed::Containers { database: "d".into() }
}

pub(crate) fn range(id: impl ToString) -> Scope {
    Scope { range_id: Some(id.to_string()), ..Scope::default() }
}

pub(crate) fn manual(ru: i64) -> OfferHeaders {
    OfferHeaders { manual: Some(ru.to_string()), ..OfferHeaders::default() }
}

pub(crate) fn autoscale(ru: i64) -> OfferHeaders {
    OfferHeaders {
        autoscale: Some(json!({ "maxThroughput": ru }).to_string()),
        ..OfferHeaders::default()
    }
}

fn definition(id: &str, mut settings: Value) -> Bytes {
    let members = settings.as_object_mut().unwrap();
    members.entry("id").or_insert(id.into());
    members.entry("partitionKey").or_insert(json!({ "paths": ["/pk"], "version": 2 }));
    body(settings)
}

impl Fixture {
    /// With the container `c`, which has these settings.
    pub(crate) fn featuring(settings: Value, choose: impl FnOnce(&mut Features)) -> Self {
        let fixture = Self::configured(|config| choose(&mut config.features));
        fixture.with_container(settings, OfferHeaders::default())
    }

    pub(crate) fn read_container(&self, id: &str) -> Answer {
        let action = MetadataAction::Read { name: id.into() };
        let options = MetadataOptions { quota_info: true, ..MetadataOptions::default() };
        self.run(Operation::Metadata(MetadataCall { feed: containers(), action, options }))
    }

    /// Reads the first offer, or replaces it with one that has these members.
    pub(crate) fn first_offer(&self, replacement: Option<Value>) -> Answer {
        let on_offers =
            |action| self.metadata(MetadataFeed::Offers, action, OfferHeaders::default());
        let name =
            on_offers(MetadataAction::List { paging: Paging::default() }).ids()[0].as_str().into();
        on_offers(match replacement {
            Some(members) => MetadataAction::Replace { name, body: body(members) },
            None => MetadataAction::Read { name },
        })
    }
}
