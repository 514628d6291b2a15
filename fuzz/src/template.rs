//! The input is a Resource Manager template, or with a `[` at its start one expression.

use cosmolite_server::AccountKey;
use http::Method;
use serde_json::json;

use crate::owned;
use crate::server::SERVER;

const DEPLOYMENT: &str =
    "/subscriptions/s/resourceGroups/g/providers/Microsoft.Resources/deployments/d";

pub fn check(input: &[u8]) {
    let template = match String::from_utf8_lossy(input) {
        expression if expression.starts_with('[') => {
            json!({ "resources": [], "outputs": { "it": { "value": expression } } }).to_string()
        }
        template => template.into_owned(),
    };
    let body = format!(r#"{{"properties": {{"template": {template}}}}}"#);
    let bearer = format!("Bearer {}", AccountKey::default().as_str());
    SERVER.with(|server| {
        let send = |method, url: &str| {
            server
                .send(method, url, &[("authorization", &bearer)], body.as_bytes())
                .expect("a reply")
        };
        let resources = || send(Method::GET, "/_cosmolite/declarations").into_body();
        let before = resources();
        let is_valid = send(Method::POST, &format!("{DEPLOYMENT}/validate")).status().is_success();
        assert_eq!(resources(), before, "a validation changed the account");
        if is_valid {
            send(Method::PUT, DEPLOYMENT);
            server.restore();
        }
    });
}

pub fn seeds() -> Vec<Vec<u8>> {
    let cases = include_str!("../../crates/template/tests/evaluator/expressions.txt").lines();
    let expressions = cases.filter_map(|case| Some(format!("[{}]", case.split_once(" => ")?.0)));
    let template = include_str!("../../crates/cosmolite/examples/template/main.json");
    owned(expressions.chain([template.to_owned()]))
}
