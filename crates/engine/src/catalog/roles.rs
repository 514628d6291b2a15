//! An account's role definitions and assignments, and the rules for changing them.

use std::collections::BTreeMap;
use std::sync::Arc;

use cosmolite_model::Guid;

use crate::{DataAction, Error, Result, RoleAssignment, RoleChange, RoleDefinition, RoleScope};

const CUSTOM_DEFINITIONS_MAX: usize = 100;
const ASSIGNMENTS_MAX: usize = 2000;

/// Both are by id, and every id is in lower case.
#[derive(Clone)]
pub(crate) struct Roles {
    pub(crate) definitions: BTreeMap<String, Arc<RoleDefinition>>,
    pub(crate) assignments: BTreeMap<String, Arc<RoleAssignment>>,
}

impl Roles {
    pub(crate) fn new(configured: &[RoleAssignment]) -> Self {
        let built_in = RoleDefinition::built_in().map(|role| (role.id.clone(), Arc::new(role)));
        let assignments = configured.iter().map(|given| {
            let mut own = given.clone();
            for id in [&mut own.id, &mut own.principal_id, &mut own.role_id] {
                id.make_ascii_lowercase();
            }
            (own.id.clone(), Arc::new(own))
        });
        Self { definitions: built_in.into(), assignments: assignments.collect() }
    }

    /// The scopes in which the principal may take the action.
    pub(crate) fn scopes(
        &self,
        principal: &str,
        action: DataAction,
    ) -> impl Iterator<Item = &RoleScope> {
        let allows =
            move |role: &Arc<RoleDefinition>| role.actions.iter().any(|it| it.covers(action));
        let own = self.assignments.values().filter(move |it| it.principal_id == principal);
        own.filter(move |it| self.definitions.get(&it.role_id).is_some_and(allows))
            .map(|it| &it.scope)
    }

    pub(crate) fn apply(&mut self, change: &RoleChange) -> Result<()> {
        match change {
            RoleChange::Define(role) => self
                .define(RoleDefinition { id: guid("role definition", &role.id)?, ..role.clone() }),
            RoleChange::Undefine { id } => self.undefine(&guid("role definition", id)?),
            RoleChange::Assign(given) => self.assign(RoleAssignment {
                id: guid("role assignment", &given.id)?,
                principal_id: guid("principal", &given.principal_id)?,
                role_id: guid("role definition", &given.role_id)?,
                scope: given.scope.clone(),
            }),
            RoleChange::Unassign { id } => {
                self.assignments.remove(&guid("role assignment", id)?);
                Ok(())
            }
        }
    }

    fn define(&mut self, role: RoleDefinition) -> Result<()> {
        let mut others = self.definitions.values().filter(|it| it.id != role.id);
        let custom_count = others.clone().filter(|it| !it.is_built_in()).count();
        let mut assigned = self.assignments.values().filter(|it| it.role_id == role.id);
        require(!role.is_built_in(), "A built-in role definition cannot be changed.")?;
        require(!role.name.trim().is_empty(), "A role definition needs a roleName.")?;
        require(!role.actions.is_empty(), "A role definition needs at least one data action.")?;
        require(
            !role.assignable_scopes.is_empty(),
            "A role definition needs an assignable scope.",
        )?;
        require(
            !others.any(|it| it.name == role.name),
            &format!("A role definition with the name [{}] already exists.", role.name),
        )?;
        require(
            assigned.all(|it| can_assign(&role, &it.scope)),
            "The role is assigned outside these assignable scopes. Delete that assignment first.",
        )?;
        require(
            custom_count < CUSTOM_DEFINITIONS_MAX,
            &format!("An account holds at most {CUSTOM_DEFINITIONS_MAX} custom role definitions."),
        )?;
        self.definitions.insert(role.id.clone(), Arc::new(role));
        Ok(())
    }

    fn undefine(&mut self, id: &str) -> Result<()> {
        let is_built_in = self.definitions.get(id).is_some_and(|role| role.is_built_in());
        require(!is_built_in, "A built-in role definition cannot be deleted.")?;
        require(
            self.assignments.values().all(|it| it.role_id != id),
            "The role definition has assignments. Delete those first.",
        )?;
        self.definitions.remove(id);
        Ok(())
    }

    fn assign(&mut self, new: RoleAssignment) -> Result<()> {
        let RoleAssignment { id, principal_id, role_id, scope } = &new;
        let role = self.definitions.get(role_id).ok_or_else(|| {
            Error::plain_bad_request(format!("The role definition [{role_id}] does not exist."))
        })?;
        require(
            can_assign(role, scope),
            &format!("The scope [{scope}] is outside the assignable scopes of [{}].", role.name),
        )?;
        match self.assignments.get(id) {
            Some(old) => require(
                old.principal_id == *principal_id && old.scope == *scope,
                "Only the role of an assignment can change, and not its principal or its scope.",
            ),
            None => require(
                self.assignments.len() < ASSIGNMENTS_MAX,
                &format!("An account holds at most {ASSIGNMENTS_MAX} role assignments."),
            ),
        }?;
        self.assignments.insert(id.clone(), Arc::new(new));
        Ok(())
    }
}

fn can_assign(role: &RoleDefinition, scope: &RoleScope) -> bool {
    role.assignable_scopes.iter().any(|assignable| assignable.contains(scope))
}

fn guid(owner: &str, id: &str) -> Result<String> {
    let refusal = || Error::plain_bad_request(format!("The {owner} id [{id}] is not a GUID."));
    Guid::parse(id).map(|guid| guid.to_string()).ok_or_else(refusal)
}

fn require(holds: bool, rule: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::plain_bad_request(rule)) }
}
