//! What a deployment is given, and what comes of it.

use serde_json::{Map, Value as Json};

use crate::error::Refusal;

/// The service that has the resources. An id is a whole path, from `/subscriptions` on.
pub trait Provider {
    /// Resources of any other type are skipped.
    fn has_type(&self, kind: &str) -> bool;

    /// Whether a resource may be put without this property, if only a skipped resource could give it.
    fn can_do_without(&self, property: &str) -> bool;

    /// Creates or replaces a resource.
    fn put(&self, id: &str, body: &Json) -> Result<(), Refusal>;

    fn get(&self, id: &str) -> Result<Json, Refusal>;

    /// Runs an action such as `listKeys`.
    fn list(&self, id: &str, action: &str) -> Result<Json, Refusal>;

    /// The principal id to give the managed identity of a skipped resource with this name.
    fn principal_id(&self, name: &str) -> String;
}

pub struct Deployment<'a> {
    pub name: &'a str,
    pub template: &'a Json,
    /// Each parameter's name has an object with its `value`.
    pub parameters: &'a Json,
    pub scope: Scope,
    pub tenant: &'a str,
    /// The principal id of whoever deploys.
    pub deployer: &'a str,
    /// The location of the deployment, and of any group that the provider does not have.
    pub location: &'a str,
    /// The time for `utcNow`, in Unix seconds.
    pub now: u32,
}

/// Where resources go.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Scope {
    pub subscription: String,
    pub group: Option<String>,
}

impl Scope {
    pub fn id(&self) -> String {
        let group = self.group.as_ref().map(|name| format!("/resourceGroups/{name}"));
        self.subscription_id() + &group.unwrap_or_default()
    }

    pub(crate) fn subscription_id(&self) -> String {
        format!("/subscriptions/{}", self.subscription)
    }
}

#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Outcome {
    /// Each output has its `type`, and its `value` unless that is secure or unknown.
    pub outputs: Map<String, Json>,
    /// The ids of the resources that were put, in that order.
    pub resources: Vec<String>,
    /// Each says what was skipped.
    pub warnings: Vec<String>,
}
