//! Drives the emulator that the run script started, through the official Rust SDK.

use std::num::NonZeroU32;
use std::ops::Range;
use std::time::{Duration, UNIX_EPOCH};

use azure_data_cosmos::clients::ContainerClient;
use azure_data_cosmos::models::{
    ChangeFeedItem, ChangeFeedOperationType, ChangeFeedPolicy, ContainerProperties,
    ThroughputProperties, TimeToLive,
};
use azure_data_cosmos::options::{
    ChangeFeedMode, ChangeFeedOptions, ChangeFeedStartFrom, CreateContainerOptions,
    MaxItemCountHint, QueryOptions,
};
use azure_data_cosmos::{
    AccountReference, CosmosClient, FeedScope, Query, RoutingStrategy, TransactionalBatch,
};
use azure_identity::{
    ClientSecretCredential, ManagedIdentityCredential, ManagedIdentityCredentialOptions,
    UserAssignedId,
};
use futures::TryStreamExt;
use reqwest::Method;
use serde_json::{Value, json};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The well-known emulator key.
const KEY: &str =
    "C2y6yDjf5/R+ob0N8A7Cgv30VRDJIWEHLM+4QDU5DE2nQ9nDuVTqobD4b8mGGyPMbIZnqyMsEcaGQy67XIw/Jw==";

async fn control(route: &str, body: Value) -> Result {
    send(Method::POST, route, body).await
}

async fn send(method: Method, route: &str, body: Value) -> Result {
    let url = format!("{}/_cosmolite/{route}", std::env::var("EMULATOR_URL")?);
    let request =
        reqwest::Client::new().request(method, url).bearer_auth(KEY).body(body.to_string());
    request.send().await?.error_for_status()?;
    Ok(())
}

async fn advance(seconds: u32) -> Result {
    control("clock", json!({"advanceSeconds": seconds})).await
}

fn settings(ttl: TimeToLive) -> ContainerProperties {
    ContainerProperties::new("items", "/pk".into()).with_default_ttl(ttl)
}

/// The SDK caches containers by name for the whole process, so each test has a new name.
fn database_name() -> String {
    std::thread::current().name().unwrap_or("db").to_owned()
}

async fn connect(account: AccountReference) -> Result<CosmosClient> {
    let nearest = RoutingStrategy::ProximityTo("East US".into());
    Ok(CosmosClient::builder().build(account, nearest).await?)
}

/// Empties the account, freezes its clock and makes a container.
async fn container(ttl: TimeToLive, throughput: u64) -> Result<ContainerClient> {
    control("reset", json!({})).await?;
    control("clock", json!({"frozen": true})).await?;
    let account =
        AccountReference::with_authentication_key(std::env::var("EMULATOR_URL")?.parse()?, KEY);
    let client = connect(account).await?;
    let name = database_name();
    client.create_database(&name, None).await?;
    let database = client.database_client(&name);
    let offer =
        CreateContainerOptions::default().with_throughput(ThroughputProperties::manual(throughput));
    database.create_container(settings(ttl), Some(offer)).await?;
    Ok(database.container_client("items", None).await?)
}

fn item(id: &str) -> Value {
    json!({"id": id, "pk": "p"})
}

async fn rows(items: &ContainerClient, sql: &str) -> Result<Vec<Value>> {
    let rows = items.query_items(Query::from(sql), FeedScope::full_container(), None).await?;
    Ok(rows.try_collect().await?)
}

async fn ids(items: &ContainerClient) -> Result<Vec<Value>> {
    rows(items, "SELECT VALUE c.id FROM c").await
}

fn refusal<T>(outcome: azure_data_cosmos::Result<T>) -> Option<u16> {
    outcome.err().map(|error| error.status().status_code().into())
}

#[tokio::test]
async fn time_to_live() -> Result {
    let items = container(TimeToLive::Seconds(100), 400).await?;
    items.create_item("p", "default", item("default"), None).await?;
    items.create_item("p", "rewritten", item("rewritten"), None).await?;
    items.create_item("p", "brief", json!({"id": "brief", "pk": "p", "ttl": 10}), None).await?;

    advance(60).await?;
    assert_eq!(ids(&items).await?, ["default", "rewritten"]);
    items.upsert_item("p", "rewritten", item("rewritten"), None).await?;
    advance(40).await?;
    assert_eq!(ids(&items).await?, ["rewritten"]);

    items.replace(settings(TimeToLive::Forever), None).await?;
    advance(1000).await?;
    // The item that had expired, but had not yet been purged, comes back.
    assert_eq!(ids(&items).await?, ["default", "rewritten"]);
    Ok(())
}

#[tokio::test]
async fn an_item_from_create_to_delete() -> Result {
    let items = container(TimeToLive::Forever, 400).await?;
    items.create_item("p", "a", item("a"), None).await?;
    assert_eq!(refusal(items.create_item("p", "a", item("a"), None).await), Some(409));

    // The SDK sends binary JSON, which has its own forms for each of these.
    let mixed = json!([null, true, -7, 300, 1e-3, i64::MAX, "", "é😀", [1, 2], {"k": {}}]);
    items.replace_item("p", "a", json!({"id": "a", "pk": "p", "mixed": mixed}), None).await?;
    assert_eq!(items.read_item("p", "a", None).await?.into_model::<Value>()?["mixed"], mixed);

    items.delete_item("p", "a", None).await?;
    assert_eq!(refusal(items.read_item("p", "a", None).await), Some(404));
    Ok(())
}

async fn create_numbered(items: &ContainerClient, numbers: Range<u32>) -> Result {
    for n in numbers {
        let key = format!("key{n}");
        items.create_item(key.clone(), "a", json!({"id": "a", "pk": key, "n": n}), None).await?;
    }
    Ok(())
}

#[tokio::test]
async fn queries_across_partitions() -> Result {
    let items = container(TimeToLive::Forever, 18_000).await?;
    create_numbered(&items, 0..20).await?;
    assert_eq!(rows(&items, "SELECT * FROM c WHERE c.n >= 5").await?.len(), 15);
    assert_eq!(
        rows(&items, "SELECT VALUE c.n FROM c WHERE c.n < 4 ORDER BY c.n DESC").await?,
        [3, 2, 1, 0]
    );
    Ok(())
}

#[tokio::test]
async fn a_batch_is_all_or_nothing() -> Result {
    let items = container(TimeToLive::Forever, 400).await?;
    for (first, second, expected) in [("a", "b", [201, 201]), ("c", "a", [424, 409])] {
        let batch =
            TransactionalBatch::new("p").create_item(item(first))?.create_item(item(second))?;
        let reply = items.execute_transactional_batch(batch, None).await?.into_model()?;
        let statuses: Vec<_> = reply.results().iter().map(|result| result.status_code()).collect();
        assert_eq!(statuses, expected);
    }
    assert_eq!(ids(&items).await?, ["a", "b"]);
    Ok(())
}

#[tokio::test]
async fn a_throttled_write_is_retried() -> Result {
    let items = container(TimeToLive::Forever, 400).await?;
    control("faults", json!({"status": 429, "retryAfterMs": 5, "count": 2})).await?;
    items.create_item("p", "a", item("a"), None).await?;
    control("faults", json!({"status": 429, "retryAfterMs": 5})).await?;
    assert_eq!(refusal(items.create_item("p", "b", item("b"), None).await), Some(429));
    Ok(())
}

#[tokio::test]
async fn work_goes_on_across_a_split() -> Result {
    let items = container(TimeToLive::Forever, 400).await?;
    // More than one page.
    create_numbered(&items, 0..120).await?;
    let ordered = Query::from("SELECT VALUE c.n FROM c WHERE c.n < 120 ORDER BY c.n");
    let mut numbers = items.query_items::<u32>(ordered, FeedScope::full_container(), None).await?;
    assert_eq!(numbers.try_next().await?, Some(0));

    control("split", json!({"database": database_name(), "container": "items"})).await?;
    create_numbered(&items, 120..130).await?;
    assert_eq!(numbers.try_collect::<Vec<_>>().await?, Vec::from_iter(1..120));
    assert_eq!(ids(&items).await?.len(), 130);
    Ok(())
}

#[tokio::test]
async fn every_scalar_type_is_paged_by_token_in_both_directions() -> Result {
    let items = container(TimeToLive::Forever, 18_000).await?;
    let mut stored: Vec<Value> =
        serde_json::from_str(include_str!("../../fixtures/every-type.json"))?;
    // Across ranges the SDK refuses to sort by an array or an object.
    stored.retain(|each| !each["v"].is_array() && !each["v"].is_object());
    for each in &stored {
        let text = |name: &str| each[name].as_str().unwrap_or_default().to_owned();
        items.create_item(text("pk"), &text("id"), each, None).await?;
    }
    let ranks = |rows: &[Value]| Vec::from_iter(rows.iter().map(|row| row["rank"].as_u64()));
    let mut expected = ranks(&stored);
    expected.sort();
    for direction in ["ASC", "DESC"] {
        let sql = format!("SELECT * FROM c ORDER BY c.v {direction}");
        let found = page_by_token(&items, &sql).await?;
        assert_eq!(ranks(&found), expected, "{direction}");
        assert!(stored.iter().all(|each| found.iter().any(|row| row["id"] == each["id"])));
        expected.reverse();
    }
    Ok(())
}

/// Each page comes from a new query, as it would in a web application.
async fn page_by_token(items: &ContainerClient, sql: &str) -> Result<Vec<Value>> {
    let mut options =
        QueryOptions::default().with_max_item_count(MaxItemCountHint::Limit(NonZeroU32::MIN));
    let mut found = Vec::new();
    while found.len() < 100 {
        let scope = FeedScope::full_container();
        let rows = items.query_items(Query::from(sql), scope, Some(options.clone())).await?;
        let mut pages = rows.into_pages();
        let Some(page) = pages.try_next().await? else { break };
        found.extend(page.into_items());
        options = options.with_continuation_token(pages.to_continuation_token()?);
    }
    Ok(found)
}

/// The changes up to the end of one range's feed, and the options that go on from there.
async fn changes(
    items: &ContainerClient,
    start: ChangeFeedStartFrom,
    options: ChangeFeedOptions,
) -> Result<(Vec<ChangeFeedItem<Value>>, ChangeFeedOptions)> {
    let scope = FeedScope::full_container();
    let mut pages = items.query_change_feed(scope, start, Some(options.clone())).await?;
    let mut found = Vec::new();
    while let Some(page) = pages.try_next().await?.filter(|page| !page.items().is_empty()) {
        found.extend(page.into_items());
    }
    Ok((found, options.with_continuation_token(pages.to_continuation_token()?)))
}

#[tokio::test]
async fn latest_versions_are_read_from_each_kind_of_start() -> Result {
    use ChangeFeedStartFrom::{Beginning, Now, PointInTime};
    let items = container(TimeToLive::Forever, 400).await?;
    create_numbered(&items, 0..2).await?;
    let (_, token) = changes(&items, Now, ChangeFeedOptions::default()).await?;
    advance(100).await?;
    create_numbered(&items, 2..4).await?;

    let written = rows(&items, "SELECT VALUE c._ts FROM c").await?[0].as_u64().ok_or("no _ts")?;
    let between = UNIX_EPOCH + Duration::from_secs(written + 50);
    for (start, options, first) in [
        (Beginning, ChangeFeedOptions::default(), 0),
        (PointInTime(between.into()), ChangeFeedOptions::default(), 2),
        (Now, token, 2),
    ] {
        let (found, _) = changes(&items, start, options).await?;
        let numbers = found.iter().filter_map(|change| change.current()?["n"].as_u64());
        assert_eq!(Vec::from_iter(numbers), Vec::from_iter(first..4));
    }
    Ok(())
}

#[tokio::test]
async fn all_versions_are_read() -> Result {
    use ChangeFeedOperationType::{Create, Delete, Replace};
    let items = container(TimeToLive::Forever, 400).await?;
    let policy = ChangeFeedPolicy::default().with_retention_duration(Duration::from_secs(600));
    items.replace(settings(TimeToLive::Forever).with_change_feed_policy(policy), None).await?;
    let mode = ChangeFeedOptions::default().with_mode(ChangeFeedMode::AllVersionsAndDeletes);
    let (_, token) = changes(&items, ChangeFeedStartFrom::Now, mode).await?;

    items.create_item("p", "a", item("a"), None).await?;
    items.upsert_item("p", "a", item("a"), None).await?;
    items.delete_item("p", "a", None).await?;
    let (found, _) = changes(&items, ChangeFeedStartFrom::Now, token).await?;
    let operations = Vec::from_iter(found.iter().filter_map(ChangeFeedItem::operation_type));
    assert_eq!(operations, [Create, Replace, Delete]);
    Ok(())
}

#[tokio::test]
async fn each_principal_may_do_what_its_role_allows() -> Result {
    const READER: &str = "00000001-0000-4000-8000-000000000000";
    const WRITER: &str = "00000002-0000-4000-8000-000000000000";
    // Without these, which the run script sets, the credentials would ask the cloud.
    for name in ["AZURE_AUTHORITY_HOST", "IDENTITY_ENDPOINT", "IDENTITY_HEADER"] {
        std::env::var(name)?;
    }
    let with_key = container(TimeToLive::Forever, 400).await?;
    // The SDK's cache keeps the first credential that a container was opened with, so each has its own.
    let endpoint = std::env::var("EMULATOR_URL")?;
    let owner = connect(AccountReference::with_authentication_key(endpoint.parse()?, KEY)).await?;
    for name in [READER, WRITER] {
        let properties = ContainerProperties::new(name, "/pk".into());
        owner.database_client(&database_name()).create_container(properties, None).await?;
    }
    send(Method::PATCH, "options", json!({"disableLocalAuth": true})).await?;
    control("roles/assignments", json!({"principal": WRITER, "role": "contributor"})).await?;
    control("roles/assignments", json!({"principal": READER, "role": "reader"})).await?;

    let (tenant, secret) = (std::env::var("AZURE_TENANT_ID")?, KEY.into());
    let writer = ClientSecretCredential::new(&tenant, WRITER.into(), secret, None)?;
    let reader = ManagedIdentityCredential::new(Some(ManagedIdentityCredentialOptions {
        user_assigned_id: Some(UserAssignedId::ClientId(READER.into())),
        ..Default::default()
    }))?;
    let writer = connect(AccountReference::with_credential(endpoint.parse()?, writer)).await?;
    let writer = writer.database_client(&database_name()).container_client(WRITER, None).await?;
    let reader = connect(AccountReference::with_credential(endpoint.parse()?, reader)).await?;
    let reader = reader.database_client(&database_name()).container_client(READER, None).await?;

    writer.create_item("p", "a", item("a"), None).await?;
    assert_eq!(ids(&writer).await?, ["a"]);
    assert!(ids(&reader).await?.is_empty());
    for (items, statuses) in [(reader, (403, Some(5302))), (with_key, (401, Some(5202)))] {
        let refused = items.create_item("p", "b", item("b"), None).await.err();
        let status = refused.ok_or("the write was allowed")?.status();
        let substatus = status.sub_status().map(|it| it.value());
        assert_eq!((u16::from(status.status_code()), substatus), statuses);
    }
    Ok(())
}
