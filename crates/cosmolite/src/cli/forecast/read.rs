//! Reads a workload file.

use cosmolite::seed::{self, ItemFile};
use cosmolite_engine::{Consistency, Prices, Sizing};
use cosmolite_model::PropertyPath;
use serde_json::{Map, Value, json};

use super::fields::{Field, Result, Source, Table};
use super::workload::{Container, Origin, QUERY_ITEMS_MAX, Query, Rates, Sample, Workload};

const RATE_MAX: f64 = 1e7;
const FACTOR_MAX: f64 = 1000.0;
const HOURS_MAX: usize = 31 * 24;
/// The first so many items of an `item_file` are its samples.
const SAMPLES_MAX: usize = 100;
/// The US list price of 2022 for a GB and a month, in dollars.
const STORAGE_PRICE: f64 = 0.25;
/// A sample with no id gets one as long as those that SDKs make up.
const GENERATED_ID: &str = "00000000-0000-4000-8000-000000000000";

#[rustfmt::skip]
const CONTAINER_SETTINGS: [&str; 19] = [
    "name", "partition_key", "default_ttl", "indexing_policy", "throughput",
    "autoscale_max_throughput", "item", "item_file", "update", "stored_items", "creates_per_second",
    "reads_per_second", "updates_per_second", "deletes_per_second", "queries_per_second", "query",
    "hourly", "burst", "hot_key_share",
];

pub(super) fn workload(source: Source<'_>) -> Result<Workload> {
    let document = source.parse()?;
    let root = source.root(&document);
    let listed = root.table(&[
        "container",
        "regions",
        "multi_write",
        "dynamic_autoscale",
        "consistency",
        "prices",
    ])?;
    let mut containers = Vec::<Container>::new();
    for field in listed.get("container").iter().flat_map(|it| it.each()) {
        let container = container(field.table(&CONTAINER_SETTINGS)?)?;
        if containers.iter().any(|other| other.name == container.name) {
            return Err(
                field.error(format!("a container above is called '{}' too", container.name))
            );
        }
        containers.push(container);
    }
    if containers.is_empty() {
        return Err(root.error("it has no [[container]]; 'cosmolite forecast --init' drafts one"));
    }
    let prices = listed.read("prices", |it| {
        it.table(&["currency", "manual", "autoscale", "serverless", "storage"])
    })?;
    let price = |name, default: f64| {
        prices.and_then(|it| it.get(name)).map_or(Ok(default), |it| it.number(0.0..=1e9))
    };
    let defaults = Prices::default();
    Ok(Workload {
        containers,
        regions: listed.read("regions", |it| it.whole_number(1.0..=100.0))?.unwrap_or(1.0) as u32,
        dynamic_autoscale: listed.read("dynamic_autoscale", Field::switch)?.unwrap_or_default(),
        multi_write: listed.read("multi_write", Field::switch)?.unwrap_or_default(),
        consistency: listed.read("consistency", consistency)?.unwrap_or_default(),
        prices: Prices {
            manual: price("manual", defaults.manual)?,
            autoscale: price("autoscale", defaults.autoscale)?,
            serverless: price("serverless", defaults.serverless)?,
        },
        storage_price: price("storage", STORAGE_PRICE)?,
        currency: prices.map_or(Ok("USD"), currency)?.to_owned(),
        deadline: None,
    })
}

/// The default prices are in dollars, so another currency needs all four of its own.
fn currency(prices: Table<'_>) -> Result<&str> {
    let Some(field) = prices.get("currency") else { return Ok("USD") };
    let missing = ["manual", "autoscale", "serverless", "storage"]
        .into_iter()
        .find(|it| prices.get(it).is_none());
    match (field.text()?, missing) {
        (name, Some(price)) if name != "USD" => {
            Err(field.error(format!("the default prices are in USD; give '{price}' in {name} too")))
        }
        (name, _) => Ok(name),
    }
}

fn consistency(field: Field<'_>) -> Result<Consistency> {
    let name = field.text()?.replace([' ', '_', '-'], "");
    let level = Consistency::ALL.into_iter().find(|it| it.name().eq_ignore_ascii_case(&name));
    let names = Consistency::ALL.map(Consistency::name).join(", ");
    level.ok_or_else(|| field.expected(format!("one of {names}")))
}

fn container(table: Table<'_>) -> Result<Container> {
    let name = table.require("name", "\"shop/carts\"")?.text()?.to_owned();
    let key_paths = table.require("partition_key", "\"/userId\"")?.each().into_iter().map(key_path);
    let key_paths = key_paths.collect::<Result<Vec<_>>>()?;
    let default_ttl = table.read("default_ttl", default_ttl)?.flatten();
    let mut settings = json!({
        "partitionKey": seed::key_definition(&key_paths),
        "defaultTtl": default_ttl,
    });
    if let Some(field) = table.get("indexing_policy") {
        settings["indexingPolicy"] = field.object()?.into();
        seed::check_settings("container", &mut settings, field.source.file)
            .map_err(|typo| field.error(typo.cause))?;
    }
    let items = samples(table)?;
    Ok(Container {
        name,
        origin: origin(table.field),
        settings,
        key_paths,
        lifetime: lifetime(default_ttl, &items)?,
        update: table.read("update", Field::object)?,
        rates: Rates {
            creates: rate(table, "creates_per_second")?,
            reads: rate(table, "reads_per_second")?,
            updates: rate(table, "updates_per_second")?,
            deletes: rate(table, "deletes_per_second")?,
        },
        queries: queries(table, &items[0].item)?,
        items,
        hourly: table.read("hourly", hourly)?.unwrap_or_else(|| vec![1.0]),
        burst: table.read("burst", |it| it.number(1.0..=FACTOR_MAX))?.unwrap_or(1.0),
        hot_key_share: table.read("hot_key_share", Field::share)?.unwrap_or_default(),
        stored_items: table
            .read("stored_items", |it| it.whole_number(0.0..=1e12))?
            .unwrap_or_default(),
        offer: offer(table)?,
    })
}

fn origin(field: Field<'_>) -> Origin {
    Origin { file: field.source.file.to_owned(), line: Some(field.line()) }
}

fn rate<'a>(table: Table<'a>, name: &'a str) -> Result<f64> {
    Ok(table.read(name, |it| it.number(0.0..=RATE_MAX))?.unwrap_or_default())
}

fn key_path(field: Field<'_>) -> Result<String> {
    let path = field.as_text().filter(|path| PropertyPath::parse(path).is_some());
    Ok(path.ok_or_else(|| field.expected("a path such as \"/userId\""))?.to_owned())
}

fn default_ttl(field: Field<'_>) -> Result<Option<i64>> {
    let seconds =
        field.as_duration().map(i64::from).filter(|it| (1..=i32::MAX.into()).contains(it));
    match field.as_text() {
        Some("off") => Ok(None),
        Some("on") => Ok(Some(-1)),
        _ if field.as_number() == Some(-1.0) => Ok(Some(-1)),
        _ if seconds.is_some() => Ok(seconds),
        _ => Err(field.expected(
            "\"off\", \"on\", or from 1 second to 68 years, written as 3600, \"90m\" or \"7d\"",
        )),
    }
}

fn lifetime(default_ttl: Option<i64>, items: &[Sample]) -> Result<Option<u32>> {
    let of = |sample: &Sample| {
        let default = default_ttl?;
        u32::try_from(sample.item["ttl"].as_f64().map_or(default, |ttl| ttl as i64)).ok()
    };
    match items.iter().find(|other| of(other) != of(&items[0])) {
        Some(other) => Err(other.origin.error(
            "this sample's ttl differs from the first one's, and a container is forecast with one lifetime",
        )),
        None => Ok(of(&items[0])),
    }
}

fn samples(table: Table<'_>) -> Result<Vec<Sample>> {
    let Some(field) = table.get("item_file") else {
        let field = table.require("item", "{ id = \"1\", total = 5 }, or an item_file")?;
        let mut item = field.object()?;
        let id = item.entry("id").or_insert(GENERATED_ID.into());
        if id.is_number() {
            *id = id.to_string().into();
        }
        return Ok(vec![Sample { item: item.into(), origin: origin(field) }]);
    };
    if table.get("item").is_some() {
        return Err(field.error("give 'item' or 'item_file', not both"));
    }
    if !field.source.may_name_files {
        return Err(field.error("only 'cosmolite forecast' reads an item_file; give an 'item'"));
    }
    // Windows takes either slash, so a file that was written there works everywhere.
    let path = field.source.file.with_file_name("").join(field.text()?.replace('\\', "/"));
    let file = ItemFile::read(&path).map_err(|error| field.error(error))?;
    let sample = |&text: &&str| {
        let item = text.parse::<Value>().map_err(|error| file.blame(text, error))?;
        Ok(Sample { item, origin: Origin { file: path.clone(), line: file.blame(text, "").line } })
    };
    let samples = file.items()?.iter().take(SAMPLES_MAX).map(sample).collect::<Result<Vec<_>>>()?;
    match samples.is_empty() {
        true => Err(field.error(format!("{} holds no items", path.display()))),
        false => Ok(samples),
    }
}

/// `queries_per_second` is the rate of `query = "..."`, or else of a look-up by id.
fn queries(table: Table<'_>, sample: &Value) -> Result<Vec<Query>> {
    let simple = |field, sql: &str| {
        Ok(vec![Query {
            origin: origin(field),
            sql: sql.to_owned(),
            parameters: Map::from_iter([("@id".to_owned(), sample["id"].clone())]),
            per_second: table.require("queries_per_second", "5")?.number(0.0..=RATE_MAX)?,
            items: 1,
            all_partitions: false,
        }])
    };
    match (table.get("query"), table.get("queries_per_second")) {
        (None, None) => Ok(Vec::new()),
        (None, Some(rate)) => simple(rate, "SELECT * FROM c WHERE c.id = @id"),
        (Some(field), _) if field.as_text().is_some() => simple(field, field.text()?),
        (Some(field), None) => field.each().into_iter().map(query).collect(),
        (Some(_), Some(rate)) => {
            Err(rate.error("each [[container.query]] has its own per_second; remove this line"))
        }
    }
}

fn query(field: Field<'_>) -> Result<Query> {
    let table = field.table(&["sql", "per_second", "parameters", "items", "all_partitions"])?;
    let sql = table.require("sql", "\"SELECT * FROM c\"")?;
    let parameters = table.read("parameters", Field::object)?.unwrap_or_default();
    let with_sign =
        |(name, value): (String, _)| (format!("@{}", name.trim_start_matches('@')), value);
    Ok(Query {
        origin: origin(sql),
        sql: sql.text()?.to_owned(),
        parameters: parameters.into_iter().map(with_sign).collect(),
        per_second: table.require("per_second", "5")?.number(0.0..=RATE_MAX)?,
        items: table.read("items", |it| it.whole_number(0.0..=QUERY_ITEMS_MAX))?.unwrap_or(1.0)
            as usize,
        all_partitions: table.read("all_partitions", Field::switch)?.unwrap_or_default(),
    })
}

fn hourly(field: Field<'_>) -> Result<Vec<f64>> {
    let factors = field.each();
    if !(1..=HOURS_MAX).contains(&factors.len()) {
        return Err(field.expected(format!("from 1 to {HOURS_MAX} factors")));
    }
    factors.into_iter().map(|factor| factor.number(0.0..=FACTOR_MAX)).collect()
}

fn offer(table: Table<'_>) -> Result<Option<Sizing>> {
    let (field, create): (_, fn(i64) -> _) =
        match (table.get("throughput"), table.get("autoscale_max_throughput")) {
            (None, None) => return Ok(None),
            (Some(field), None) => (field, Sizing::manual),
            (None, Some(field)) => (field, Sizing::autoscale),
            (Some(_), Some(field)) => {
                return Err(
                    field.error("give 'throughput' or 'autoscale_max_throughput', not both")
                );
            }
        };
    let ru = field.whole_number(0.0..=1e9)? as i64;
    create(ru).map(Some).map_err(|refusal| field.error(refusal.text))
}
