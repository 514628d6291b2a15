use cosmolite_server::{AccountKey, Config};
use serde_json::{Value, json};

use super::{APP, GROUP};
use crate::fixture::{CONTAINER, Call, ITEMS, Server};

const ACCOUNT_TYPE: &str = "Microsoft.DocumentDB/databaseAccounts";

fn template() -> Value {
    let account = format!("resourceId('{ACCOUNT_TYPE}', 'acct')");
    let container = json!({ "id": "c", "partitionKey": { "paths": ["/pk"] }, "defaultTtl": "[parameters('ttl')]" });
    json!({
        "parameters": { "ttl": { "type": "int" } },
        "resources": [
            { "type": ACCOUNT_TYPE, "name": "acct", "location": "[resourceGroup().location]",
              "properties": { "locations": [{ "locationName": "[resourceGroup().location]" }] } },
            { "type": format!("{ACCOUNT_TYPE}/sqlDatabases"), "name": "acct/d", "properties": { "resource": { "id": "d" } } },
            { "type": format!("{ACCOUNT_TYPE}/sqlDatabases/containers"), "name": "acct/d/c", "properties": { "resource": container } },
            { "type": format!("{ACCOUNT_TYPE}/sqlRoleAssignments"), "name": "[format('acct/{0}', guid('a'))]", "properties": {
                "roleDefinitionId": format!("[concat({account}, '/sqlRoleDefinitions/00000000-0000-0000-0000-000000000001')]"),
                "principalId": APP,
                "scope": format!("[{account}]"),
            }},
            { "type": format!("{ACCOUNT_TYPE}/providers/locks"), "name": "acct/Microsoft.Authorization/lock" },
        ],
        "outputs": { "key": { "type": "string", "value": format!("[listKeys({account}, '2024-08-15').primaryMasterKey]") } },
    })
}

/// The body is as the Azure CLI writes it, with one bare key and a file's comments.
fn deployment(server: &Server, method: &str, path: &str, ttl: Value) -> Call {
    let parameters = json!({ "ttl": { "value": ttl } });
    let body = format!(
        r#"{{"properties": {{"parameters": {parameters}, "mode": "Incremental", template: // note{}{}}}}}"#,
        '\n',
        template()
    );
    server
        .arm(method, &format!("{GROUP}/providers/Microsoft.Resources/deployments/{path}"))
        .body(body)
}

#[tokio::test]
async fn a_template_deploys_and_deploys_again() {
    let server = Server::start(Config::default());
    server.arm("PUT", GROUP).json(json!({ "location": "northeurope" })).expect(201).await;
    deployment(&server, "POST", "main/validate", 60.into()).expect(200).await;
    server.get(CONTAINER).expect(404).await;

    for ttl in [60, 90] {
        let deployed = deployment(&server, "PUT", "main", ttl.into()).expect(200).await;
        assert_eq!(deployed.text("/properties/outputs/key/value"), AccountKey::default().as_str());
        assert!(deployed.text("/properties/diagnostics/0/message").contains("/locks"));
        assert_eq!(server.get(CONTAINER).expect(200).await.json()["defaultTtl"], ttl);
    }
    assert_eq!(server.get("/").expect(200).await.text("/writableLocations/0/name"), "North Europe");
    server.get(ITEMS).with_token(&server.token(APP).await).expect(200).await;
    let history = deployment(&server, "GET", "", Value::Null).expect(200).await.json();
    assert_eq!(history["value"].as_array().unwrap().len(), 1);
}

#[tokio::test]
async fn a_bad_template_is_refused_at_once_and_a_bad_resource_fails_the_operation() {
    let server = Server::start(Config::default());
    for (method, path) in [("POST", "main/validate"), ("PUT", "main")] {
        let refused = deployment(&server, method, path, "soon".into()).expect(400).await;
        assert_eq!(refused.text("/error/code"), "InvalidTemplate");
        refused.says("parameter 'ttl'");
    }
    let accepted = deployment(&server, "PUT", "main", (-5).into()).expect(201).await;
    let operation: http::Uri = accepted.header("azure-asyncoperation").parse().unwrap();
    let status = server.arm("GET", operation.path()).expect(200).await;
    assert_eq!(
        (status.text("/status"), status.text("/error/details/0/code")),
        ("Failed".into(), "BadRequest".into())
    );
    assert!(status.text("/error/details/0/message").contains("/containers/c: "));

    let call = |path| deployment(&server, "PUT", path, Value::Null);
    call("m")
        .properties(json!({ "templateLink": { "uri": "x" } }))
        .expect(400)
        .await
        .says("no outbound connection");
    call("m")
        .properties(json!({ "mode": "Complete", "template": {} }))
        .expect(400)
        .await
        .says("Complete");
    deployment(&server, "POST", "m/whatIf", 1.into()).expect(400).await.says("whatIf");
}

#[tokio::test]
async fn a_deployment_to_a_subscription_makes_its_group() {
    let server = Server::start(Config::default());
    let inner = json!({ "expressionEvaluationOptions": { "scope": "inner" }, "parameters": { "ttl": { "value": 7 } }, "template": template() });
    let resources = json!([
        { "type": "Microsoft.Resources/deployments", "name": "m", "resourceGroup": "g", "properties": inner,
          "dependsOn": ["[subscriptionResourceId('Microsoft.Resources/resourceGroups', 'g')]"] },
        { "type": "Microsoft.Resources/resourceGroups", "name": "g", "location": "uksouth" },
    ]);
    let put = server.arm("PUT", "/subscriptions/s/providers/Microsoft.Resources/deployments/main");
    put.properties(json!({ "template": { "resources": resources } })).expect(200).await;
    assert_eq!(
        server
            .arm("GET", &format!("{GROUP}/resources"))
            .expect(200)
            .await
            .text("/value/0/location"),
        "UK South"
    );
}
