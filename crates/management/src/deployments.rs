//! Template deployments. Each resource is put through the same routes as a client's request.

use std::sync::Arc;

use chrono::{DateTime, SecondsFormat};
use cosmolite_engine::Status;
use cosmolite_template::{self as template, Deployment, Outcome, Provider, Refusal, Scope, member};
use serde_json::{Value, json};

use crate::error::{Error, Result};
use crate::identity::{TENANT, principal_id};
use crate::json::{optional, required_object};
use crate::path::{ACCOUNT_TYPE, GROUP_TYPE, key, normalize};
use crate::plane::{Plane, Reply};
use crate::{groups, routes};

const DEPLOYMENT_TYPE: &str = "Microsoft.Resources/deployments";
/// Azure too forgets the oldest deployments of a group beyond this.
const HISTORY_MAX: usize = 800;
/// A deployment's record lists this many of its resources, and of its warnings.
const LISTED_MAX: usize = 100;

pub(crate) struct Deployments<'a> {
    pub(crate) plane: Plane<'a>,
    pub(crate) scope: Scope,
    pub(crate) deployer: &'a str,
}

impl Deployments<'_> {
    pub(crate) fn answer(&self, method: &str, path: &[&str], body: &Value) -> Result<Reply> {
        match (method, path) {
            ("GET", []) => {
                Ok(Reply::list(self.history().into_iter().map(|(_, it)| Arc::unwrap_or_clone(it))))
            }
            ("GET", [name]) => self.get(name).map(Reply::ok),
            ("HEAD", [name]) => self.get(name).map(|_| Reply::NO_CONTENT),
            ("PUT", [name]) => self.put(name, body),
            ("DELETE", [name]) => {
                self.plane.account.annotate(&key(&self.id(name)), None)?;
                Ok(Reply::NO_CONTENT)
            }
            ("POST", [name, "validate"]) => {
                let outcome = self.evaluate(name, body, template::validate)?;
                Ok(Reply::ok(self.record(name, &Ok(outcome.map_err(invalid_template)?))))
            }
            ("GET", [name, "operations"]) => self.get(name).map(|_| Reply::list([])),
            ("GET", [name, "operationStatuses", _]) => {
                let properties = &self.get(name)?["properties"];
                Ok(Reply::ok(
                    json!({ "status": properties["provisioningState"], "error": properties["error"] }),
                ))
            }
            _ => Err(routes::unknown(method, &[&["deployments"], path].concat())),
        }
    }

    /// The outer error is about the request, and the inner one about its template.
    pub(crate) fn evaluate(
        &self,
        name: &str,
        body: &Value,
        run: fn(&Deployment<'_>, &dyn Provider) -> Result<Outcome, template::Error>,
    ) -> Result<Result<Outcome, template::Error>> {
        let properties = required_object(body, "properties")?;
        if let Some(link) = ["templateLink", "parametersLink"]
            .into_iter()
            .find(|it| !member(properties, it).is_null())
        {
            return Err(Error::unsupported(&format!(
                "{link}, since it makes no outbound connection. Send the file itself"
            )));
        }
        if optional::<String>(properties, "mode")?
            .is_some_and(|it| !it.eq_ignore_ascii_case("Incremental"))
        {
            return Err(Error::unsupported("the deployment mode Complete. Use Incremental"));
        }
        let of_group = groups::get(self.plane, &self.scope)
            .ok()
            .and_then(|it| optional(&it, "location").ok()?);
        let deployment = Deployment {
            name,
            template: required_object(properties, "template")?,
            parameters: member(properties, "parameters"),
            scope: self.scope.clone(),
            tenant: TENANT,
            deployer: self.deployer,
            location: &optional(body, "location")?
                .or(of_group)
                .unwrap_or_else(|| self.plane.location()),
            now: self.plane.account.clock().now,
        };
        let outcome = run(&deployment, &self.plane);
        outcome.iter().flat_map(|it| &it.warnings).for_each(|warning| tracing::warn!("{warning}"));
        Ok(outcome)
    }

    /// The Azure CLI crashes on a 400 here, so a fault that validation cannot find is the outcome of
    /// an operation, as it is on Azure.
    fn put(&self, name: &str, body: &Value) -> Result<Reply> {
        self.evaluate(name, body, template::validate)?.map_err(invalid_template)?;
        let outcome = self.evaluate(name, body, template::deploy)?;
        let (account, mut record) = (self.plane.account, self.record(name, &outcome));
        let history = self.history();
        if let Some((oldest, _)) = history.first().filter(|_| history.len() >= HISTORY_MAX) {
            account.annotate(oldest, None)?;
        }
        account.annotate(&key(&self.id(name)), Some(record.clone()))?;
        if outcome.is_ok() {
            return Ok(Reply::ok(record));
        }
        record["properties"]["provisioningState"] = "Accepted".into();
        let operation = Some(format!("{}/operationStatuses/last", self.id(name)));
        Ok(Reply { status: Status::Created, body: Some(record), operation })
    }

    fn get(&self, name: &str) -> Result<Value> {
        self.plane.account.annotation(&key(&self.id(name))).map(Arc::unwrap_or_clone).ok_or_else(
            || {
                let message = format!("Deployment '{name}' could not be found.");
                Error::new(Status::NotFound, "DeploymentNotFound", message)
            },
        )
    }

    /// The oldest comes first.
    fn history(&self) -> Vec<(String, Arc<Value>)> {
        let mut all = self.plane.account.annotations(&key(&self.id("")));
        all.sort_by_cached_key(|(_, record)| record["properties"]["timestamp"].to_string());
        all
    }

    fn id(&self, name: &str) -> String {
        format!("{}/providers/{DEPLOYMENT_TYPE}/{name}", self.scope.id())
    }

    fn record(&self, name: &str, outcome: &Result<Outcome, template::Error>) -> Value {
        let now =
            DateTime::from_timestamp(self.plane.account.clock().now.into(), 0).unwrap_or_default();
        let mut properties = match outcome {
            Ok(Outcome { outputs, resources, warnings, .. }) => {
                let warning =
                    |text| json!({ "level": "Warning", "code": "Skipped", "message": text });
                json!({
                    "provisioningState": "Succeeded",
                    "outputs": outputs,
                    "outputResources": resources.iter().take(LISTED_MAX).map(|id| json!({ "id": id })).collect::<Value>(),
                    "diagnostics": warnings.iter().take(LISTED_MAX).map(warning).collect::<Value>(),
                })
            }
            Err(error) => {
                let code = match error {
                    template::Error::Refused { refusal, .. } => &refusal.code,
                    _ => "InvalidTemplate",
                };
                json!({ "provisioningState": "Failed", "error": {
                    "code": "DeploymentFailed",
                    "message": "At least one resource deployment operation failed.",
                    "details": [{ "code": code, "message": error.to_string() }],
                }})
            }
        };
        properties["mode"] = "Incremental".into();
        properties["timestamp"] = now.to_rfc3339_opts(SecondsFormat::Secs, true).into();
        json!({ "id": self.id(name), "name": name, "type": DEPLOYMENT_TYPE, "properties": properties })
    }
}

fn invalid_template(error: template::Error) -> Error {
    let message = format!("Deployment template validation failed: {error}.");
    Error::new(Status::BadRequest, "InvalidTemplate", message)
}

impl Plane<'_> {
    fn request(&self, method: &str, path: &str, body: &Value) -> Result<Value, Refusal> {
        match routes::answer(*self, method, &normalize(path.split('/')), body) {
            Ok(reply) => Ok(reply.body.unwrap_or_default()),
            Err(Error { code, message, .. }) => Err(Refusal { code, message }),
        }
    }
}

impl Provider for Plane<'_> {
    /// A type with `providers` in it is another service's extension of an account, such as a lock.
    fn has_type(&self, kind: &str) -> bool {
        let kind = key(kind) + "/";
        let is_below = |root: &&str| kind.starts_with(&(key(root) + "/"));
        [ACCOUNT_TYPE, GROUP_TYPE].iter().any(is_below) && !kind.contains("/providers/")
    }

    /// These are only kept and returned, and they are the ones that point at other services.
    fn can_do_without(&self, property: &str) -> bool {
        #[rustfmt::skip]
        const INERT: [&str; 9] = [
            "tags", "identity", "defaultIdentity", "keyVaultKeyUri", "cors", "ipRules",
            "virtualNetworkRules", "networkAclBypassResourceIds", "isVirtualNetworkFilterEnabled",
        ];
        INERT.iter().any(|it| it.eq_ignore_ascii_case(property))
    }

    fn put(&self, id: &str, body: &Value) -> Result<(), Refusal> {
        self.request("PUT", id, body).map(drop)
    }

    fn get(&self, id: &str) -> Result<Value, Refusal> {
        self.request("GET", id, &Value::Null)
    }

    fn list(&self, id: &str, action: &str) -> Result<Value, Refusal> {
        self.request("POST", &format!("{id}/{action}"), &Value::Null)
    }

    fn principal_id(&self, name: &str) -> String {
        principal_id(name)
    }
}
