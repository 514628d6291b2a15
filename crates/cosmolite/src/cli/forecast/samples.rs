//! Finds what each operation costs by running it in an account of its own.

use bytes::Bytes;
use cosmolite::seed::SeedError;
use cosmolite_engine::{
    Account, Charge, Config, ContainerPath, Context, DataCall, Declaration, Error, ItemAction,
    Name, Operation, Outcome, Paging, Place, QueryRequest, Receipt, Request, Scope, Triggers,
};
use cosmolite_model::PartitionKey;
use serde_json::{Value, json};

use super::workload::{Container, Query, Workload, path_names};

/// The copies of the sample that one query runs over may take this much.
const COPIES_BYTES_MAX: usize = 64 << 20;

/// The averages over a container's samples.
pub(super) struct Charges {
    pub(super) create: Charge,
    pub(super) read: Charge,
    pub(super) update: Charge,
    /// The purge pays the same.
    pub(super) delete: Charge,
    /// The size with system properties.
    pub(super) item_bytes: f64,
    /// They are in the order of the container's queries.
    pub(super) queries: Vec<QueryCharge>,
}

#[derive(Default)]
pub(super) struct QueryCharge {
    /// The sum over all its pages.
    pub(super) charge: Charge,
    /// What a partition that has none of its items charges.
    pub(super) when_empty: Charge,
    pub(super) rows: usize,
    pub(super) scanned: bool,
}

pub(super) fn measure(container: &Container, workload: &Workload) -> Result<Charges, SeedError> {
    let bench = Bench::new(container, workload).map_err(|it| container.origin.error(it.text))?;
    let (mut totals, mut bytes) = ([Charge::ZERO; 4], 0);
    for sample in &container.items {
        let receipts =
            bench.live_through(&sample.item).map_err(|it| sample.origin.error(it.text))?;
        bytes += receipts[1].usage.unwrap_or_default().item_bytes;
        totals.iter_mut().zip(receipts).for_each(|(total, receipt)| *total += receipt.charge);
    }
    let count = container.items.len() as f64;
    let [create, read, update, delete] = totals.map(|total| Charge::from_ru(total.as_ru() / count));
    let queries = container.queries.iter().map(|query| {
        let measured = Bench::new(container, workload).and_then(|bench| bench.measure(query));
        measured.map_err(|refusal| query.origin.error(sentence(refusal)))
    });
    let queries = queries.collect::<Result<_, _>>()?;
    Ok(Charges { create, read, update, delete, item_bytes: bytes as f64 / count, queries })
}

/// The service words a fault in a query as JSON.
fn sentence(refusal: Error) -> String {
    let wrapped = refusal.text.parse::<Value>().unwrap_or_default();
    let message = wrapped["errors"][0]["message"].as_str().or(wrapped["Errors"][0].as_str());
    message.map_or(refusal.text, str::to_owned)
}

/// The value at each level of the item's partition key, where it has one.
pub(super) fn key_values<'a>(paths: &[String], item: &'a Value) -> Vec<Option<&'a Value>> {
    let find = |path: &String| path_names(path).iter().try_fold(item, |it, name| it.get(&**name));
    paths.iter().map(find).collect()
}

/// An account that holds only this container, empty at first.
struct Bench<'a> {
    account: Account,
    path: ContainerPath,
    container: &'a Container,
    workload: &'a Workload,
}

impl<'a> Bench<'a> {
    fn new(container: &'a Container, workload: &'a Workload) -> Result<Self, Error> {
        let (defaults, consistency) = (cosmolite::Config::default().account, workload.consistency);
        let account = Account::new(Config { consistency, clock_frozen: true, ..defaults });
        account.declare(&Declaration { place: Place::Database, body: json!({ "id": "d" }) })?;
        let mut body = container.settings.clone();
        body["id"] = "c".into();
        account.declare(&Declaration { place: Place::Container { database: "d".into() }, body })?;
        Ok(Self { account, path: ContainerPath::by_id("d", "c"), container, workload })
    }

    fn run(&self, call: DataCall) -> Result<(Outcome, Receipt), Error> {
        self.workload.check_time().map_err(Error::bad_request)?;
        let operation = Operation::Data { container: self.path.clone(), call };
        let reply = self.account.execute(&Request { operation, context: Context::default() });
        Ok((reply.result?, reply.receipt))
    }

    /// Creates, reads, updates and deletes the item. What is deleted is the item as it was created.
    fn live_through(&self, item: &Value) -> Result<[Receipt; 4], Error> {
        let values = key_values(&self.container.key_paths, item);
        let header: Value = values.into_iter().map(|it| it.cloned().unwrap_or(json!({}))).collect();
        let key = PartitionKey::parse(&header.to_string())?;
        let send = |action: ItemAction| {
            let (key, triggers) = (Some(key.clone()), Triggers::default());
            Ok::<_, Error>(self.run(DataCall::Item { key, operation: action.into(), triggers })?.1)
        };
        let name = || Name::from(item["id"].as_str().unwrap_or_default());
        let body = |item: &Value| Bytes::from(item.to_string());
        let create = send(ItemAction::Create { body: body(item) })?;
        let read = send(ItemAction::Read { name: name() })?;
        let update = send(ItemAction::Replace { name: name(), body: body(&self.updated(item)) })?;
        send(ItemAction::Replace { name: name(), body: body(item) })?;
        Ok([create, read, update, send(ItemAction::Delete { name: name() })?])
    }

    /// Unless the workload says what an update sets, it changes one value.
    fn updated(&self, item: &Value) -> Value {
        let mut members = item.as_object().cloned().unwrap_or_default();
        let is_fixed = |name: &str| {
            let starts_key =
                |path: &String| path_names(path).first().is_some_and(|it| &**it == name);
            matches!(name, "id" | "ttl")
                || name.starts_with('_')
                || self.container.key_paths.iter().any(starts_key)
        };
        match &self.container.update {
            Some(update) => members.extend(update.clone()),
            None => {
                _ = members.iter_mut().any(|(name, value)| !is_fixed(name) && change_one(value));
            }
        }
        members.into()
    }

    fn measure(&self, query: &Query) -> Result<QueryCharge, Error> {
        let when_empty = self.query(query)?.charge;
        let sample = &self.container.items[0].item;
        if query.items * sample.to_string().len() > COPIES_BYTES_MAX {
            let text = "that many copies of the sample take over 64 MB; lower 'items'";
            return Err(Error::bad_request(text));
        }
        // The first copy keeps its id, so that a look-up finds it.
        let copy = |number: usize| {
            let mut item = sample.clone();
            if number > 0 {
                let width = sample["id"].as_str().map_or(0, str::len).saturating_sub(1);
                item["id"] = format!("~{number:0width$}").into();
            }
            item.to_string()
        };
        let copies: Vec<_> = (0..query.items).map(copy).collect();
        self.account.import_items(&self.path, &copies, false).map_err(|refusal| refusal.error)?;
        Ok(QueryCharge { when_empty, ..self.query(query)? })
    }

    fn query(&self, query: &Query) -> Result<QueryCharge, Error> {
        let parameters =
            query.parameters.iter().map(|(name, value)| json!({ "name": name, "value": value }));
        let body = json!({ "query": query.sql, "parameters": Vec::from_iter(parameters) });
        let mut request = QueryRequest {
            body: body.to_string().into(),
            scope: Scope { range_id: Some("0".to_owned()), ..Scope::default() },
            cross_partition: true,
            ..QueryRequest::default()
        };
        let mut total = QueryCharge::default();
        while let (Outcome::Page(page), receipt) = self.run(DataCall::Query(request.clone()))? {
            total.charge += receipt.charge;
            total.rows += page.count;
            total.scanned |= page.diagnostics.scanned;
            if page.continuation.is_none() {
                break;
            }
            // No partition could serve it in a second, and its pages might have no end.
            if total.charge > Charge::from_ru(10_000.0) {
                return Err(Error::bad_request("this query costs over 10,000 RU; lower 'items'"));
            }
            request.paging = Paging { continuation: page.continuation, ..request.paging };
        }
        Ok(total)
    }
}

/// Changes the first scalar in the value, at about the same size. Says whether there was one.
fn change_one(value: &mut Value) -> bool {
    match value {
        Value::Array(elements) => return elements.iter_mut().any(change_one),
        Value::Object(members) => return members.values_mut().any(change_one),
        Value::String(text) => {
            let last = text.pop();
            text.push(if last == Some('a') { 'b' } else { 'a' });
        }
        Value::Number(number) => *number = u8::from(number.as_f64() == Some(0.0)).into(),
        Value::Bool(switch) => *switch = !*switch,
        Value::Null => *value = true.into(),
    }
    true
}
