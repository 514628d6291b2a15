//! The functions that tell where and when a template is deployed, and that make ids there.

use chrono::DateTime;
use serde_json::json;

use super::run::Run;
use crate::error::{Result, invalid};
use crate::functions::guid;
use crate::ids::resource_id;
use crate::provider::Scope;
use crate::value::{Object, Value};

/// The parts of .NET's date formats, the longest first, with those of `strftime`.
#[rustfmt::skip]
const DATE_PARTS: [(&str, &str); 9] = [
    ("yyyy", "%Y"), ("fff", "%3f"), ("yy", "%y"), ("MM", "%m"), ("dd", "%d"), ("HH", "%H"),
    ("hh", "%I"), ("mm", "%M"), ("ss", "%S"),
];

pub(super) struct Context<'a> {
    pub(super) run: &'a Run<'a>,
    pub(super) name: &'a str,
    pub(super) scope: Scope,
}

impl Context<'_> {
    pub(super) fn call(&self, function: &str, arguments: &[Value]) -> Option<Result<Value>> {
        let (deployment, scope) = (self.run.deployment, &self.scope);
        let tenant = deployment.tenant;
        Some(match function {
            "resourcegroup" => self.group(),
            "subscription" => Value::from_json(&json!({
                "id": scope.subscription_id(),
                "subscriptionId": scope.subscription,
                "tenantId": tenant,
                "displayName": "Cosmolite",
            })),
            "tenant" => Value::from_json(
                &json!({ "id": format!("/tenants/{tenant}"), "tenantId": tenant, "displayName": "Cosmolite" }),
            ),
            "deployer" => Value::from_json(
                &json!({ "objectId": deployment.deployer, "tenantId": tenant, "userPrincipalName": "" }),
            ),
            "deployment" => Value::from_json(&json!({
                "name": self.name,
                "location": deployment.location,
                "properties": { "mode": "Incremental" },
            })),
            "environment" => environment(),
            "newguid" => Ok(guid(&fastrand::u128(..).to_string()).into()),
            "utcnow" => utc_now(deployment.now, arguments.first()),
            "resourceid"
            | "subscriptionresourceid"
            | "tenantresourceid"
            | "extensionresourceid" => match arguments.iter().find(|it| it.is_unknown()) {
                Some(unknown) => Ok(unknown.clone()),
                None => self.id(function, arguments),
            },
            _ => return None,
        })
    }

    fn group(&self) -> Result<Value> {
        let Some(name) = &self.scope.group else {
            return invalid("resourceGroup() has no meaning in a deployment to a subscription");
        };
        let id = self.scope.id();
        let mut group = self.run.provider.get(&id).unwrap_or_else(|_| json!({}));
        let defaults =
            json!({ "id": id, "name": name, "location": self.run.deployment.location, "tags": {} });
        for (name, value) in crate::json::members(&defaults) {
            group.as_object_mut().map(|group| group.entry(name).or_insert_with(|| value.clone()));
        }
        Value::from_json(&group)
    }

    /// The arguments are whatever differs from this scope, then a type, then the parts of a name.
    fn id(&self, function: &str, arguments: &[Value]) -> Result<Value> {
        let texts = arguments.iter().map(Value::as_text).collect::<Result<Vec<_>>>()?;
        let is_type = |text: &&str| !text.starts_with('/') && text.contains('/');
        let place = if function == "extensionresourceid" {
            Some(1)
        } else {
            texts.iter().position(is_type)
        };
        let Some((before, [kind, name @ ..])) = place.and_then(|it| texts.split_at_checked(it))
        else {
            return invalid(
                "a resource id needs a type, such as 'Microsoft.DocumentDB/databaseAccounts'",
            );
        };
        let own = self.scope.subscription.as_str();
        let scope = |subscription: &str, group: Option<&str>| {
            Scope { subscription: subscription.to_owned(), group: group.map(str::to_owned) }.id()
        };
        let below = match (function, before) {
            ("resourceid", []) => self.scope.id(),
            ("resourceid", [group]) => scope(own, Some(group)),
            ("resourceid", [subscription, group]) => scope(subscription, Some(group)),
            ("subscriptionresourceid", []) => scope(own, None),
            ("subscriptionresourceid", [subscription]) => scope(subscription, None),
            ("tenantresourceid", []) => String::new(),
            ("extensionresourceid", [extended]) => (*extended).to_owned(),
            _ => return invalid("a resource id has too many arguments before its type"),
        };
        let id = resource_id(&below, kind, &name.join("/"))?;
        self.run.budget.count_built(id.len()).map(|()| id.into())
    }
}

/// Its members are the addresses of other services, apart from the cloud's name.
fn environment() -> Result<Value> {
    let mut cloud = Object::default();
    cloud.insert("name", "AzureCloud".into())?;
    cloud.others = Some(Value::unknown("an address from environment(), which Cosmolite lacks"));
    Ok(cloud.into())
}

fn utc_now(now: u32, format: Option<&Value>) -> Result<Value> {
    let now = DateTime::from_timestamp(now.into(), 0).unwrap_or_default();
    let mut rest = match format.map_or(Ok("yyyyMMddTHHmmssZ"), Value::as_text)? {
        "u" => "yyyy-MM-dd HH:mm:ssZ",
        "o" | "O" => "yyyy-MM-ddTHH:mm:ss.fff0000Z",
        "s" => "yyyy-MM-ddTHH:mm:ss",
        "d" => "MM/dd/yyyy",
        custom => custom,
    };
    let mut text = String::new();
    while let Some(letter) = rest.chars().next() {
        let part = DATE_PARTS.iter().find(|(part, _)| rest.starts_with(part));
        text += &part.map_or(letter.to_string(), |(_, field)| now.format(field).to_string());
        rest = &rest[part.map_or(letter.len_utf8(), |(part, _)| part.len())..];
    }
    Ok(text.into())
}
