use cosmolite_engine::Account;
use cosmolite_template::{Outcome, Scope, member};
use serde_json::{Value, json};

use crate::deployments::Deployments;
use crate::error::{Error, Result};
use crate::identity::{DEFAULT_NAME, SUBSCRIPTION, principal_id};
use crate::path::{normalize, split_scope};
use crate::plane::{Plane, Reply, Site};
use crate::{groups, json, routes};

/// Resource Manager for one account. Its calls may block. A change takes several steps, so the
/// caller must not make two at once.
pub struct ResourceManager<'a> {
    plane: Plane<'a>,
}

impl<'a> ResourceManager<'a> {
    pub fn new(account: &'a Account, site: &'a dyn Site) -> Self {
        Self { plane: Plane { account, site } }
    }

    /// Whether a path that starts with this segment is Resource Manager's.
    pub fn serves(first_segment: &str) -> bool {
        ["subscriptions", "tenants", "providers"]
            .iter()
            .any(|it| it.eq_ignore_ascii_case(first_segment))
    }

    /// `segments` are those of the path, unescaped. `caller` is the principal id in the token.
    pub fn answer(
        &self,
        method: &str,
        segments: &[&str],
        body: &[u8],
        caller: &str,
    ) -> Result<Reply> {
        if let Some(name) = segments.iter().find(|it| it.contains('/')) {
            return Err(Error::bad_request(format!("The name '{name}' has a slash in it.")));
        }
        let (path, body) = (normalize(segments.iter().copied()), json::parse(body)?);
        match split_scope(&path) {
            Some((scope, ["providers", "Microsoft.Resources", "deployments", rest @ ..])) => {
                Deployments { plane: self.plane, scope, deployer: caller }
                    .answer(method, rest, &body)
            }
            _ => routes::answer(self.plane, method, &path, &body),
        }
    }

    /// Deploys a template to the default group, or to the default subscription if its `$schema`
    /// says so. Each name in `parameters` has an object with its `value`.
    pub fn deploy(&self, template: &Value, parameters: &Value) -> Result<Outcome> {
        let schema = member(template, "$schema").as_str().unwrap_or_default().to_lowercase();
        let group =
            (!schema.contains("subscriptiondeploymenttemplate")).then(|| DEFAULT_NAME.to_owned());
        let scope = Scope { subscription: SUBSCRIPTION.to_owned(), group };
        let deployer = &principal_id(DEFAULT_NAME);
        let body = json!({ "properties": { "template": template, "parameters": parameters } });
        let deployments = Deployments { plane: self.plane, scope, deployer };
        let outcome = deployments.evaluate(DEFAULT_NAME, &body, cosmolite_template::deploy)?;
        let outcome = outcome.map_err(|error| Error::bad_request(error.to_string()))?;
        let Deployments { scope, .. } = &deployments;
        if scope.group.is_some() && groups::get(self.plane, scope).is_err() {
            groups::put(self.plane, scope, &json!({ "location": self.plane.location() }))?;
        }
        Ok(outcome)
    }
}
