use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use cosmolite_engine::*;
use cosmolite_model::PartitionKey;
use cosmolite_script::QuickJs;
use serde_json::{Value, json};

pub(crate) const START_MILLIS: u64 = 1_800_000_000_000;

/// Real time that stands still, or takes a step whenever it is read.
pub(crate) struct SteppedTime {
    pub(crate) millis: AtomicU64,
    pub(crate) step_millis: AtomicU64,
}

impl TimeSource for SteppedTime {
    fn unix_millis(&self) -> u64 {
        self.millis.fetch_add(self.step_millis.load(Ordering::Relaxed), Ordering::Relaxed)
    }
}

/// An account with a frozen clock and one container, `dbs/d/colls/c`, whose key is `/pk`.
/// Requests go to the logical partition `p`.
pub(crate) struct Fixture {
    pub(crate) account: Account,
    pub(crate) time: Arc<SteppedTime>,
}

impl Fixture {
    pub(crate) fn new() -> Self {
        Self::with_regions(RegionsConfig::default(), Value::Null)
    }

    pub(crate) fn with_regions(regions: RegionsConfig, conflict_policy: Value) -> Self {
        let time = Arc::new(SteppedTime { millis: START_MILLIS.into(), step_millis: 0.into() });
        let mut config = Config::new(time.clone(), 1);
        (config.clock_frozen, config.regions) = (true, regions);
        config.settings.purge_delay_seconds = 3600;
        config.scripts = Some(Arc::new(QuickJs));
        let fixture = Self { account: Account::new(config), time };
        let mut container =
            json!({ "id": "c", "partitionKey": { "paths": ["/pk"] }, "defaultTtl": -1 });
        container["conflictResolutionPolicy"] = conflict_policy;
        fixture.put(MetadataFeed::Databases, json!({ "id": "d" }), false).ok();
        fixture.put(MetadataFeed::Containers { database: "d".into() }, container, false).ok();
        fixture
    }

    /// With items `0` to `count - 1`, each with its number as `n`, and one in another partition.
    pub(crate) fn with_items(count: usize) -> Self {
        let fixture = Self::new();
        for n in 0..count {
            fixture.write(create(json!({ "id": n.to_string(), "pk": "p", "n": n })), "", "").ok();
        }
        fixture.create_elsewhere().ok();
        fixture
    }

    pub(crate) fn create_elsewhere(&self) -> Answer {
        let operation = create(json!({ "id": "other", "pk": "q", "n": 0 })).into();
        self.data(DataCall::Item { key: key("q"), operation, triggers: Triggers::default() })
    }

    pub(crate) fn step_time_by(&self, millis: u64) {
        self.time.step_millis.store(millis, Ordering::Relaxed);
    }

    pub(crate) fn store(&self, kind: ScriptKind, script: Value) -> Answer {
        self.put(MetadataFeed::Scripts { container: path(), kind }, script, true)
    }

    /// Stores and runs a whole body, with logging on.
    pub(crate) fn execute(&self, body: &str, arguments: &str) -> Answer {
        self.store(ScriptKind::StoredProcedure, json!({ "id": "s", "body": body })).ok();
        self.execute_again(arguments)
    }

    pub(crate) fn execute_again(&self, arguments: &str) -> Answer {
        let arguments = arguments.to_owned().into();
        self.data(DataCall::Execute { procedure: "s".into(), key: key("p"), arguments, log: true })
    }

    /// Runs statements that may use `link` (the container's), `at(id)` (an item's), `add(id)` and
    /// `reply(value)`.
    pub(crate) fn run(&self, statements: &str) -> Answer {
        let helpers = "const link = __.getSelfLink(), at = (id) => `${__.getAltLink()}/docs/${id}`;
            const add = (id, then) => __.createDocument(link, { id: `${id}`, pk: 'p' }, then);
            const reply = (value) => getContext().getResponse().setBody(value);";
        self.execute(&format!("function () {{ {helpers} {statements} }}"), "")
    }

    pub(crate) fn define_udf(&self, id: &str, body: &str) {
        self.store(ScriptKind::Udf, json!({ "id": id, "body": body })).ok();
    }

    pub(crate) fn query(&self, sql: &str) -> Answer {
        let body = json!({ "query": sql }).to_string().into();
        let scope = Scope { key: key("p"), ..Scope::default() };
        self.data(DataCall::Query(QueryRequest { body, scope, ..QueryRequest::default() }))
    }

    /// An empty name stands for no trigger.
    pub(crate) fn write(&self, action: ItemAction, pre: &str, post: &str) -> Answer {
        let [pre, post] = [pre, post].map(|id| (!id.is_empty()).then(|| id.to_owned()));
        let triggers = Triggers { pre, post };
        self.data(DataCall::Item { key: key("p"), operation: action.into(), triggers })
    }

    pub(crate) fn read(&self, id: &str) -> Answer {
        self.write(ItemAction::Read { name: id.into() }, "", "")
    }

    /// Whether a write to `p` would have to wait.
    pub(crate) fn is_key_held(&self) -> bool {
        let operation = ItemAction::Delete { name: "absent".into() }.into();
        let call = DataCall::Item { key: key("p"), operation, triggers: Triggers::default() };
        let operation = Operation::Data { container: path(), call };
        self.account.try_execute(&Request { operation, context: Context::default() }).is_none()
    }

    /// The live items of the whole container.
    pub(crate) fn count(&self) -> u64 {
        self.account.stats().containers[0].items
    }

    pub(crate) fn data(&self, call: DataCall) -> Answer {
        self.send(Operation::Data { container: path(), call })
    }

    fn put(&self, feed: MetadataFeed, body: Value, replaces: bool) -> Answer {
        let body = body.to_string().into();
        let action = if replaces {
            MetadataAction::Upsert { body }
        } else {
            MetadataAction::Create { body }
        };
        self.send(Operation::Metadata(MetadataCall { feed, action, options: Default::default() }))
    }

    fn send(&self, operation: Operation) -> Answer {
        let request = Request { operation, context: Context::default() };
        Answer(self.account.try_execute(&request).unwrap_or_else(|| self.account.execute(&request)))
    }
}

pub(crate) struct Answer(pub(crate) Reply);

impl Answer {
    /// The body of a success.
    #[track_caller]
    pub(crate) fn ok(&self) -> Value {
        let text = match self.0.result.as_ref().unwrap() {
            Outcome::Json(text) => text.clone(),
            Outcome::Resource(resource) => resource.document.as_str().to_owned(),
            Outcome::Page(page) => format!("[{}]", page.rows),
            _ => return Value::Null,
        };
        serde_json::from_str(&text).unwrap()
    }

    #[track_caller]
    pub(crate) fn fails(&self, status: u16, words: &str) -> &Error {
        let error = self.0.result.as_ref().unwrap_err();
        assert!(error.status.code() == status && error.text.contains(words), "{error:?}");
        error
    }
}

pub(crate) fn create(item: Value) -> ItemAction {
    ItemAction::Create { body: item.to_string().into() }
}

pub(crate) fn key(value: &str) -> Option<PartitionKey> {
    Some(PartitionKey::parse(&json!([value]).to_string()).unwrap())
}

pub(crate) fn path() -> ContainerPath {
    ContainerPath::by_id("d", "c")
}
