//! Role definitions and assignments. Here a scope starts with the id of an account.

use std::sync::Arc;

use cosmolite_engine::{Account, RoleAssignment, RoleChange, RoleDefinition, RoleScope};
use cosmolite_template::guid;
use serde_json::{Value, json};

use crate::error::{Error, Result};
use crate::identity::principal_id;
use crate::json::{optional, required, required_object};
use crate::path::{ACCOUNT_TYPE, normalize};

pub(crate) const DEFINITIONS: &str = "sqlRoleDefinitions";
pub(crate) const ASSIGNMENTS: &str = "sqlRoleAssignments";

/// The id of the role that a person means: `reader`, `contributor`, a role's name or its id.
pub fn named_role(name: &str, defined: &[Arc<RoleDefinition>]) -> Option<String> {
    let built_in =
        [("reader", RoleDefinition::READER), ("contributor", RoleDefinition::CONTRIBUTOR)];
    let defined = defined.iter().map(|role| (role.name.as_str(), role.id.as_str()));
    let is_meant =
        |(own, id): &(&str, &str)| name.eq_ignore_ascii_case(own) || name.eq_ignore_ascii_case(id);
    defined.chain(built_in).find(is_meant).map(|(_, id)| id.to_owned())
}

/// An assignment whose id follows from its parts, so that making it twice makes one.
pub fn named_assignment(client: &str, role_id: String, scope: RoleScope) -> RoleAssignment {
    let principal_id = principal_id(client);
    RoleAssignment {
        id: guid(&format!("{principal_id}-{role_id}-{scope}")),
        principal_id,
        role_id,
        scope,
    }
}

/// One of the two collections, under one account name.
pub(crate) struct Roles<'a> {
    pub(crate) account: &'a Account,
    pub(crate) account_id: &'a str,
    pub(crate) word: &'a str,
}

impl Roles<'_> {
    pub(crate) fn list(&self) -> Vec<Value> {
        match self.word {
            DEFINITIONS => {
                self.account.role_definitions().iter().map(|it| self.definition(it)).collect()
            }
            _ => self.account.role_assignments().iter().map(|it| self.assignment(it)).collect(),
        }
    }

    pub(crate) fn get(&self, id: &str) -> Result<Value> {
        let own = cosmolite_model::Guid::parse(id).map(|it| it.to_string()).unwrap_or_default();
        let found = match self.word {
            DEFINITIONS => self
                .account
                .role_definitions()
                .iter()
                .find(|it| it.id == own)
                .map(|it| self.definition(it)),
            _ => self
                .account
                .role_assignments()
                .iter()
                .find(|it| it.id == own)
                .map(|it| self.assignment(it)),
        };
        found.ok_or_else(|| Error::not_found(&format!("The resource {}/{id}", self.word)))
    }

    pub(crate) fn put(&self, id: &str, body: &Value) -> Result<Value> {
        let properties = required_object(body, "properties")?;
        self.account.change_roles(&match self.word {
            DEFINITIONS => RoleChange::Define(self.read_definition(id, properties)?),
            _ => RoleChange::Assign(self.read_assignment(id, properties)?),
        })?;
        self.get(id)
    }

    pub(crate) fn delete(&self, id: &str) -> Result<()> {
        let id = id.to_owned();
        Ok(self.account.change_roles(&match self.word {
            DEFINITIONS => RoleChange::Undefine { id },
            _ => RoleChange::Unassign { id },
        })?)
    }

    fn read_definition(&self, id: &str, properties: &Value) -> Result<RoleDefinition> {
        let mut actions = Vec::new();
        for permission in required::<Vec<Value>>(properties, "permissions")? {
            if optional::<Vec<String>>(&permission, "notDataActions")?
                .is_some_and(|it| !it.is_empty())
            {
                return Err(Error::bad_request("Cosmos DB does not support notDataActions."));
            }
            for action in optional::<Vec<String>>(&permission, "dataActions")?.unwrap_or_default() {
                actions.push(action.parse()?);
            }
        }
        let scopes: Vec<String> = required(properties, "assignableScopes")?;
        Ok(RoleDefinition {
            id: id.to_owned(),
            name: required(properties, "roleName")?,
            actions,
            assignable_scopes: scopes
                .iter()
                .map(|it| self.read_scope(it))
                .collect::<Result<_>>()?,
        })
    }

    fn read_assignment(&self, id: &str, properties: &Value) -> Result<RoleAssignment> {
        let definition: String = required(properties, "roleDefinitionId")?;
        let [DEFINITIONS, role_id] = self.below_account(&definition)?[..] else {
            return Err(Error::bad_request(format!(
                "[{definition}] is not the id of a role definition."
            )));
        };
        Ok(RoleAssignment {
            id: id.to_owned(),
            principal_id: required(properties, "principalId")?,
            role_id: role_id.to_owned(),
            scope: self.read_scope(&required::<String>(properties, "scope")?)?,
        })
    }

    fn read_scope(&self, scope: &str) -> Result<RoleScope> {
        Ok(self.below_account(scope)?.join("/").parse()?)
    }

    /// The segments of an id after those of this account's.
    fn below_account<'a>(&self, id: &'a str) -> Result<Vec<&'a str>> {
        let (own, segments) = (normalize(self.account_id.split('/')), normalize(id.split('/')));
        match segments.split_at_checked(own.len()) {
            Some((start, rest))
                if start.iter().zip(own).all(|(it, own)| it.eq_ignore_ascii_case(own)) =>
            {
                Ok(rest.to_vec())
            }
            _ => Err(Error::bad_request(format!(
                "[{id}] must start with the id of the account, which is {}.",
                self.account_id
            ))),
        }
    }

    fn definition(&self, role: &RoleDefinition) -> Value {
        let properties = json!({
            "roleName": role.name,
            "type": if role.is_built_in() { "BuiltInRole" } else { "CustomRole" },
            "assignableScopes": role.assignable_scopes.iter().map(|it| self.scope(it)).collect::<Value>(),
            "permissions": [{ "dataActions": role.actions, "notDataActions": [] }],
        });
        self.envelope(&role.id, properties)
    }

    fn assignment(&self, assignment: &RoleAssignment) -> Value {
        let properties = json!({
            "roleDefinitionId": format!("{}/{DEFINITIONS}/{}", self.account_id, assignment.role_id),
            "principalId": assignment.principal_id,
            "scope": self.scope(&assignment.scope),
        });
        self.envelope(&assignment.id, properties)
    }

    fn scope(&self, scope: &RoleScope) -> String {
        format!("{}{scope}", self.account_id).trim_end_matches('/').to_owned()
    }

    fn envelope(&self, name: &str, properties: Value) -> Value {
        let Self { account_id, word, .. } = self;
        let (id, kind) = (format!("{account_id}/{word}/{name}"), format!("{ACCOUNT_TYPE}/{word}"));
        json!({ "id": id, "name": name, "type": kind, "properties": properties })
    }
}
