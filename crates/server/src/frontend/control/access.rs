//! The routes for roles and tokens.

use cosmolite_engine::{
    Account, DataAction, Error, Result, RoleChange, RoleDefinition, RoleScope, Status,
};
use cosmolite_management::{DEFAULT_NAME, TENANT, named_assignment, named_role, principal_id};
use serde::Deserialize;
use serde_json::{Value, json};

use super::request::parse;
use crate::auth::{Credentials, TokenRequest};
use crate::protocol::BaseUrl;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Definition {
    name: String,
    actions: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Assignment {
    principal: String,
    role: String,
    #[serde(default)]
    scope: RoleScope,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct WantedToken {
    principal: Option<String>,
    lifetime_seconds: Option<u32>,
}

pub(super) fn roles(account: &Account) -> Value {
    json!({ "definitions": account.role_definitions(), "assignments": account.role_assignments() })
}

/// A role of that name is replaced.
pub(super) fn define(account: &Account, body: &[u8]) -> Result<()> {
    let Definition { name, actions } = parse(body)?;
    let existing = named_role(&name, &account.role_definitions());
    account.change_roles(&RoleChange::Define(RoleDefinition {
        id: existing.unwrap_or_else(|| principal_id(&format!("role {name}"))),
        name,
        actions: actions.iter().map(|it| DataAction::named(it)).collect::<Result<_>>()?,
        assignable_scopes: vec![RoleScope::default()],
    }))
}

pub(super) fn undefine(account: &Account, role: &str) -> Result<()> {
    account.change_roles(&RoleChange::Undefine { id: role_id(account, role)? })
}

pub(super) fn assign(account: &Account, body: &[u8]) -> Result<()> {
    let Assignment { principal, role, scope } = parse(body)?;
    let assignment = named_assignment(&principal, role_id(account, &role)?, scope);
    account.change_roles(&RoleChange::Assign(assignment))
}

/// `name` is the id of one assignment, or a principal, which then loses all of its own.
pub(super) fn unassign(account: &Account, name: &str) -> Result<()> {
    let (id, mut meant) = (principal_id(name), account.role_assignments());
    meant.retain(|it| it.id == id || it.principal_id == id);
    if meant.is_empty() {
        let text = format!("No assignment has '{name}' as its id or its principal.");
        return Err(Error::plain(Status::NotFound, text));
    }
    meant
        .iter()
        .try_for_each(|it| account.change_roles(&RoleChange::Unassign { id: it.id.clone() }))
}

pub(super) fn token(credentials: &Credentials, base: BaseUrl<'_>, body: &[u8]) -> Result<Value> {
    let WantedToken { principal, lifetime_seconds } = parse(body)?;
    let request = TokenRequest {
        issuer: &format!("{base}/{TENANT}/v2.0"),
        tenant: TENANT,
        client: principal.as_deref().unwrap_or(DEFAULT_NAME),
        audience: "https://cosmos.azure.com",
        lifetime_secs: lifetime_seconds.unwrap_or(TokenRequest::USUAL_LIFETIME_SECS),
    };
    let token = request.issue(&credentials.key);
    Ok(
        json!({ "token": token.jwt, "principalId": token.principal_id, "expiresOn": token.expires_on }),
    )
}

fn role_id(account: &Account, role: &str) -> Result<String> {
    let defined = account.role_definitions();
    named_role(role, &defined).ok_or_else(|| {
        let custom = defined.iter().filter(|it| !it.is_built_in()).map(|it| it.name.as_str());
        let names: Vec<_> = ["reader", "contributor"].into_iter().chain(custom).collect();
        Error::plain(
            Status::NotFound,
            format!("There is no role '{role}'. The roles are {names:?}."),
        )
    })
}
