//! Resource Manager, the token issuer and roles.

mod accounts;
mod deployments;
mod resources;
mod roles;
mod tokens;

use cosmolite_server::{AccountKey, Config};
use http::Method;
use serde_json::{Value, json};

use crate::fixture::{Call, Server};

const GROUP: &str = "/subscriptions/s/resourceGroups/g";
const ACCOUNT: &str =
    "/subscriptions/s/resourceGroups/g/providers/Microsoft.DocumentDB/databaseAccounts/acct";
const APP: &str = "44444444-4444-4444-8444-444444444444";

impl Server {
    fn arm(&self, method: &str, path: &str) -> Call {
        let call = self.call(method.parse().unwrap(), &format!("{path}?api-version=2024-08-15"));
        call.header("authorization", &format!("Bearer {}", AccountKey::default().as_str()))
    }

    fn below_account(&self, method: &str, path: &str) -> Call {
        self.arm(method, &format!("{ACCOUNT}/{path}"))
    }

    fn put_account(&self, properties: Value) -> Call {
        self.arm("PUT", ACCOUNT).json(json!({ "location": "westus", "properties": properties }))
    }

    async fn with_account() -> Self {
        let server = Self::start(Config::default());
        server.put_account(json!({})).expect(200).await;
        server
    }

    fn ask_for_token(&self, form: &str) -> Call {
        self.call(Method::POST, "/tenant/oauth2/v2.0/token")
            .without("authorization")
            .body(form.to_owned())
    }

    async fn token(&self, client: &str) -> String {
        let form = format!(
            "grant_type=client_credentials&client_id={client}&client_secret=x&scope=any/.default"
        );
        self.ask_for_token(&form).expect(200).await.text("/access_token")
    }
}

impl Call {
    fn with_token(self, jwt: &str) -> Self {
        self.header("authorization", &format!("type=aad&ver=1.0&sig={jwt}"))
    }

    fn properties(self, properties: Value) -> Self {
        self.json(json!({ "properties": properties }))
    }
}

fn locations(names: &[&str]) -> Value {
    let location = |(place, name)| json!({ "locationName": name, "failoverPriority": place });
    names.iter().enumerate().map(location).collect()
}
