use std::cell::RefCell;

use cosmolite_template::{Deployment, Error, Outcome, Provider, Refusal, Scope, deploy};
use serde_json::{Value, json};

pub(crate) const GROUP: &str = "/subscriptions/s/resourceGroups/g";

/// It has every type of the namespace `Our.Service`, and refuses the name `refused`.
#[derive(Default)]
pub(crate) struct Store(pub(crate) RefCell<Vec<(String, Value)>>);

impl Provider for Store {
    fn has_type(&self, kind: &str) -> bool {
        kind.starts_with("Our.Service/") || kind == "Microsoft.Resources/resourceGroups"
    }

    fn can_do_without(&self, property: &str) -> bool {
        property == "spare"
    }

    fn put(&self, id: &str, body: &Value) -> Result<(), Refusal> {
        if id.ends_with("/refused") {
            return Err(Refusal { code: "BadRequest".into(), message: "no".into() });
        }
        self.0.borrow_mut().push((id.to_owned(), body.clone()));
        Ok(())
    }

    fn get(&self, id: &str) -> Result<Value, Refusal> {
        let found = self.0.borrow().iter().find(|(own, _)| own == id).map(|(_, it)| it.clone());
        found.ok_or_else(|| Refusal { code: "NotFound".into(), message: "absent".into() })
    }

    fn list(&self, id: &str, action: &str) -> Result<Value, Refusal> {
        self.get(id).map(|_| json!({ "action": action }))
    }

    fn principal_id(&self, name: &str) -> String {
        format!("principal of {name}")
    }
}

impl Store {
    pub(crate) fn deploy(&self, template: &Value, parameters: &Value) -> Result<Outcome, Error> {
        let scope = Scope { subscription: "s".into(), group: Some("g".into()) };
        let deployment = Deployment {
            name: "top",
            template,
            parameters,
            scope,
            tenant: "t",
            deployer: "me",
            location: "westus",
            now: 1_600_000_000,
        };
        deploy(&deployment, self)
    }

    /// The last part of each id that was put, in order.
    pub(crate) fn names(&self) -> Vec<String> {
        self.0.borrow().iter().map(|(id, _)| id.rsplit('/').next().unwrap().to_owned()).collect()
    }

    pub(crate) fn properties(&self, name: &str) -> Value {
        let all = self.0.borrow();
        all.iter().find(|(id, _)| id.ends_with(name)).unwrap().1["properties"].clone()
    }
}

pub(crate) fn evaluate(expression: &str) -> Result<Value, Error> {
    let output = json!({ "type": "object", "value": format!("[{expression}]") });
    let template = json!({ "resources": [], "outputs": { "it": output } });
    Store::default().deploy(&template, &Value::Null).map(|it| it.outputs["it"]["value"].clone())
}

#[track_caller]
pub(crate) fn assert_refused(template: &Value, words: &str) {
    let store = Store::default();
    let error = store.deploy(template, &Value::Null).unwrap_err().to_string();
    assert!(error.contains(words), "no '{words}' in: {error}");
    assert_eq!(store.names(), [""; 0]);
}
