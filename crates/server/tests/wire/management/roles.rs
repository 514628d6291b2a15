use cosmolite_server::{AccountKey, Config};
use http::Method;
use serde_json::{Value, json};

use super::{ACCOUNT, APP};
use crate::direct::client::{Client, got, sent};
use crate::direct::resolve;
use crate::fixture::{Answer, CONTAINER, Call, ITEM, ITEMS, Server};

const PREFIX: &str = "Microsoft.DocumentDB/databaseAccounts/";
const ITEM_ACTIONS: [&str; 6] = ["read", "create", "replace", "upsert", "delete", "unmask"];
const CONTAINER_ACTIONS: [&str; 4] =
    ["executeQuery", "readChangeFeed", "executeStoredProcedure", "manageConflicts"];

/// A request, the actions that it needs, and how many ids lead to what it is about. With no
/// actions, no role allows it.
fn routes(server: &Server, by_rid: &str) -> Vec<(Call, &'static [&'static str], usize)> {
    let item = |id: &str| json!({ "id": id, "pk": "a" });
    let on_item = |method| server.call(method, ITEM).key("a");
    let on_items = |name| server.post(ITEMS).key("a").header(name, "true");
    let under = |rest: &str| format!("{CONTAINER}/{rest}");
    let query = json!({ "query": "SELECT * FROM c" });
    let batch = json!([{ "operationType": "Read", "id": "1" }, { "operationType": "Upsert", "resourceBody": item("3") }]);
    let container = json!({ "id": "c", "partitionKey": { "paths": ["/pk"] } });
    vec![
        (server.get("/"), &["readMetadata"], usize::MAX),
        (resolve(server, "dbs", ""), &["readMetadata"], usize::MAX),
        (server.get("/dbs"), &["readMetadata"], 0),
        (server.get("/dbs/d"), &["readMetadata"], 1),
        (server.get("/dbs/d/colls"), &["readMetadata"], 1),
        (server.get(CONTAINER), &["readMetadata"], 2),
        (server.get(&under("pkranges")), &["readMetadata"], 2),
        (resolve(server, &format!("{by_rid}docs"), ""), &["readMetadata"], 2),
        (on_item(Method::GET), &["read"], 2),
        (server.post(ITEMS).key("a").json(item("2")), &["create"], 2),
        (on_items("x-ms-documentdb-is-upsert").json(item("2")), &["upsert"], 2),
        (on_item(Method::PUT).json(item("1")), &["replace"], 2),
        (
            on_item(Method::PATCH).json(json!([{ "op": "set", "path": "/n", "value": 1 }])),
            &["replace"],
            2,
        ),
        (on_items("x-ms-cosmos-is-batch-request").json(batch), &["read", "upsert"], 2),
        (on_items("x-ms-documentdb-isquery").json(query.clone()), &["executeQuery"], 2),
        (
            on_items("x-ms-cosmos-is-query-plan-request").json(query),
            &["executeQuery", "readChangeFeed"],
            2,
        ),
        (server.get(ITEMS), &["readChangeFeed"], 2),
        (server.get(&format!("/{by_rid}docs")), &["readChangeFeed"], 2),
        (server.get(ITEMS).header("a-im", "Incremental Feed").key("a"), &["readChangeFeed"], 2),
        (server.post(&under("sprocs/none")).key("a"), &["executeStoredProcedure"], 2),
        (server.get(&under("conflicts")), &["manageConflicts"], 2),
        (server.call(Method::DELETE, &under("conflicts/none")).key("a"), &["manageConflicts"], 2),
        (on_item(Method::DELETE), &["delete"], 2),
        (server.post(&under("operations/partitionkeydelete")).key("b"), &["delete"], 2),
        (server.post("/dbs").json(item("e")), &[], 0),
        (server.call(Method::PUT, CONTAINER).json(container), &[], 0),
        (server.get(&under("sprocs")), &[], 0),
        (server.get("/dbs/d/users"), &[], 0),
        (server.get("/offers"), &[], 0),
    ]
}

fn refusal(answer: &Answer) -> Option<String> {
    matches!(answer.status, 401 | 403)
        .then(|| format!("{}/{}", answer.status, answer.header("x-ms-substatus")))
}

async fn grant(server: &Server, principal: &str, role: &str, scope: &str) {
    let assignment = json!({ "principal": principal, "role": role, "scope": scope });
    server.control(Method::POST, "roles/assignments").json(assignment).expect(200).await;
}

#[tokio::test]
async fn every_role_in_every_scope_against_every_route() {
    let server = Server::seeded(Config::default()).await;
    let by_rid = server.get(CONTAINER).expect(200).await.text("/_self");
    let singles = [&["readMetadata"][..], &ITEM_ACTIONS, &CONTAINER_ACTIONS].concat();
    let mut roles: Vec<_> = singles.iter().map(|action| (*action, vec![*action])).collect();
    roles
        .extend([("items/*", ITEM_ACTIONS.to_vec()), ("containers/*", CONTAINER_ACTIONS.to_vec())]);
    for (name, _) in &roles {
        server
            .control(Method::POST, "roles/definitions")
            .json(json!({ "name": name, "actions": [name] }))
            .expect(200)
            .await;
    }
    roles.extend([
        ("reader", vec!["readMetadata", "read", "executeQuery", "readChangeFeed"]),
        ("contributor", singles),
    ]);

    let mut wrong = Vec::new();
    // Each scope has the number of its ids, if they are those of the container.
    let scopes = [
        ("/", 0),
        ("/dbs/d", 1),
        ("/dbs/d/colls/c", 2),
        ("/dbs/d/colls/C", usize::MAX),
        ("/dbs/dd", usize::MAX),
    ];
    for (number, ((role, held), (scope, scope_depth))) in
        roles.iter().flat_map(|role| scopes.map(|it| (role, it))).enumerate()
    {
        grant(&server, &format!("p{number}"), role, scope).await;
        let token = server.token(&format!("p{number}")).await;
        for (call, needed, depth) in routes(&server, &by_rid) {
            let request = call.to_string();
            let expected = match needed {
                [] => Some("403/5300"),
                _ if scope_depth <= depth && needed.iter().all(|it| held.contains(it)) => None,
                ["readMetadata"] => Some("403/5301"),
                _ if request.contains(&by_rid) => Some("403/5303"),
                _ => Some("403/5302"),
            };
            let seen = refusal(&call.with_token(&token).send().await);
            wrong.extend(
                (seen.as_deref() != expected)
                    .then(|| format!("{role} in {scope} got {seen:?} for {request}")),
            );
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[tokio::test]
async fn with_keys_turned_off_only_tokens_and_the_emulators_own_tools_get_in() {
    let server = Server::seeded(Config::default()).await;
    let by_rid = server.get(CONTAINER).expect(200).await.text("/_self");
    server.post("/dbs/d/users").json(json!({ "id": "u" })).expect(201).await;
    let permission = json!({ "id": "p", "permissionMode": "All", "resource": "dbs/d/colls/c" });
    let resource_token = server
        .post("/dbs/d/users/u/permissions")
        .json(permission)
        .expect(201)
        .await
        .text("/_token");
    server.put_account(json!({ "disableLocalAuth": true })).expect(200).await;
    let read_only: AccountKey = server
        .below_account("POST", "readonlykeys")
        .expect(200)
        .await
        .text("/primaryReadonlyMasterKey")
        .parse()
        .unwrap();
    grant(&server, APP, "contributor", "/").await;
    let token = server.token(APP).await;

    let as_operator = |call: Call| call.header("x-cosmolite-operator", "true");
    for (call, needed, _) in routes(&server, &by_rid) {
        let by_resource_token = as_operator(call.clone().header("authorization", &resource_token));
        for refused in [call.clone(), by_resource_token] {
            assert_eq!(refusal(&refused.send().await).as_deref(), Some("401/5202"), "{call}");
        }
        assert_eq!(
            refusal(&call.clone().with_token(&token).send().await).is_some(),
            needed.is_empty(),
            "{call}"
        );
        assert_eq!(refusal(&as_operator(call.clone()).send().await), None, "{call}");
    }
    as_operator(server.get("/dbs").signed(&read_only, 0))
        .expect(401)
        .await
        .says("Local Authorization is disabled");
    server
        .control(Method::PATCH, "options")
        .json(json!({ "disableLocalAuth": false }))
        .expect(200)
        .await;
    server.get("/dbs").expect(200).await;
}

#[tokio::test]
async fn direct_mode_needs_the_same_actions() {
    let server = Server::seeded(Config::default()).await;
    let mut client = Client::connect(&server).await;
    grant(&server, APP, "reader", "/dbs/d").await;
    let authorization = format!("type=aad&ver=1.0&sig={}", server.token(APP).await);
    for (name, status) in [
        ("query", 200),
        ("change-feed", 304),
        ("create", 403),
        ("delete", 403),
        ("batch", 403),
        ("bulk", 403),
    ] {
        let request =
            client.request(name, Method::GET, "docs").with(sent::AUTHORIZATION, &authorization);
        client.send(&request).await;
        let reply = client.receive().await;
        assert_eq!(reply.head.code == 403, status == 403, "{name}: {:?}", reply.body);
        assert_eq!(reply.head.integer(got::SUBSTATUS) == Some(5302), status == 403, "{name}");
    }
    server.put_account(json!({ "disableLocalAuth": true })).expect(200).await;
    assert_eq!(
        client.replay("create", Method::POST, "docs", 401).await.integer(got::SUBSTATUS),
        5202
    );
}

#[tokio::test]
async fn a_refusal_names_the_action_and_does_not_tell_what_exists() {
    let server = Server::seeded(Config::default()).await;
    let token = server.token(APP).await;
    let refused =
        server.get("/dbs/none/colls/none/docs/1").key("a").with_token(&token).expect(403).await;
    refused.says(&format!("principal [{APP}] does not have required RBAC permissions to perform action [{PREFIX}sqlDatabases/containers/items/read] on resource [/dbs/none/colls/none]"));
}

#[tokio::test]
async fn resource_manager_defines_and_assigns_roles_by_the_services_rules() {
    let server = Server::seeded(Config::default()).await;
    server.put_account(json!({})).expect(200).await;
    let [role, assignment, reader] = [
        "Definitions/AAAAAAAA-0000-0000-0000-000000000000",
        "Assignments/bbbbbbbb-0000-0000-0000-000000000000",
        "Definitions/00000000-0000-0000-0000-000000000001",
    ]
    .map(|it| format!("sqlRole{it}"));
    let put = |path: &str, mut properties: Value, changes: Value| {
        properties.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        server.below_account("PUT", path).properties(properties)
    };
    let actions = |name: &str| json!([{ "dataActions": [format!("{PREFIX}{name}")] }]);
    let definition = json!({ "roleName": "mine", "assignableScopes": [format!("{ACCOUNT}/dbs/d")], "permissions": actions("READMETADATA") });
    let define = |path: &str, changes| put(path, definition.clone(), changes);
    let held = json!({ "roleDefinitionId": format!("{ACCOUNT}/{role}"), "principalId": APP, "scope": format!("{ACCOUNT}/dbs/d/") });
    let assign = |changes| put(&assignment, held.clone(), changes);

    assign(json!({})).expect(400).await.says("does not exist");
    define(&role, json!({ "permissions": actions("sqlDatabases/write") }))
        .expect(400)
        .await
        .says("valid SQL data action");
    define(&role, json!({ "permissions": [{ "notDataActions": ["x"] }] }))
        .expect(400)
        .await
        .says("notDataActions");
    define(&role, json!({ "assignableScopes": ["/dbs/d"] }))
        .expect(400)
        .await
        .says("must start with");
    define("sqlRoleDefinitions/mine", json!({})).expect(400).await.says("not a GUID");
    define(&reader, json!({})).expect(400).await.says("built-in");
    define(&role, json!({})).expect(200).await;
    define(&role.replace('A', "C"), json!({})).expect(400).await.says("already exists");

    assign(json!({ "scope": ACCOUNT })).expect(400).await.says("outside the assignable scopes");
    assign(json!({ "scope": format!("{ACCOUNT}/dbs") })).expect(400).await.says("is invalid");
    assert_eq!(
        assign(json!({})).expect(200).await.text("/properties/scope"),
        format!("{ACCOUNT}/dbs/d")
    );
    assign(json!({ "principalId": APP.replace('4', "5") })).expect(400).await.says("Only the role");
    let token = server.token(APP).await;
    server.get(CONTAINER).with_token(&token).expect(200).await;

    server.below_account("DELETE", &role).expect(400).await.says("has assignments");
    server.below_account("DELETE", &assignment).expect(204).await;
    server.get(CONTAINER).with_token(&token).expect(403).await;
    server.below_account("DELETE", &role).expect(204).await;
    let listed = server.below_account("GET", "sqlRoleDefinitions").expect(200).await.json();
    assert_eq!(listed["value"].as_array().unwrap().len(), 2);
}
