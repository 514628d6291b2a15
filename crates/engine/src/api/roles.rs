//! Data-plane roles: what the holder of an Entra ID token may do, and where.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::{Error, Result};

/// Every action's name starts with this.
const PREFIX: &str = "Microsoft.DocumentDB/databaseAccounts/";

/// What a role can list. The last two are the service's only wildcards.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
#[non_exhaustive]
pub enum DataAction {
    ReadMetadata,
    ExecuteQuery,
    ReadChangeFeed,
    ExecuteStoredProcedure,
    ManageConflicts,
    Read,
    Create,
    Replace,
    Upsert,
    Delete,
    Unmask,
    AllOnContainers,
    AllOnItems,
}

impl DataAction {
    const NAMES: [(Self, &str); 13] = [
        (Self::ReadMetadata, "readMetadata"),
        (Self::ExecuteQuery, "sqlDatabases/containers/executeQuery"),
        (Self::ReadChangeFeed, "sqlDatabases/containers/readChangeFeed"),
        (Self::ExecuteStoredProcedure, "sqlDatabases/containers/executeStoredProcedure"),
        (Self::ManageConflicts, "sqlDatabases/containers/manageConflicts"),
        (Self::Read, "sqlDatabases/containers/items/read"),
        (Self::Create, "sqlDatabases/containers/items/create"),
        (Self::Replace, "sqlDatabases/containers/items/replace"),
        (Self::Upsert, "sqlDatabases/containers/items/upsert"),
        (Self::Delete, "sqlDatabases/containers/items/delete"),
        (Self::Unmask, "sqlDatabases/containers/items/unmask"),
        (Self::AllOnContainers, "sqlDatabases/containers/*"),
        (Self::AllOnItems, "sqlDatabases/containers/items/*"),
    ];

    /// Takes the whole name or any ending of it that is unique, such as `read` or `items/*`.
    pub fn named(name: &str) -> Result<Self> {
        let ending = format!("/{}", name.to_lowercase());
        let all = Self::NAMES.into_iter().map(|(action, _)| action);
        match all.filter(|it| it.to_string().to_lowercase().ends_with(&ending)).collect::<Vec<_>>()
            [..]
        {
            [action] => Ok(action),
            _ => name.parse(),
        }
    }

    /// The wildcard for containers does not reach their items.
    pub(crate) fn covers(self, needed: Self) -> bool {
        use DataAction::*;
        match self {
            AllOnItems => matches!(needed, Read | Create | Replace | Upsert | Delete | Unmask),
            AllOnContainers => {
                matches!(
                    needed,
                    ExecuteQuery | ReadChangeFeed | ExecuteStoredProcedure | ManageConflicts
                )
            }
            _ => self == needed,
        }
    }
}

impl fmt::Display for DataAction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{PREFIX}{}", Self::NAMES[*self as usize].1)
    }
}

/// It takes the whole name, in any case.
impl FromStr for DataAction {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut all = Self::NAMES.into_iter().map(|(action, _)| action);
        all.find(|action| action.to_string().eq_ignore_ascii_case(text)).ok_or_else(|| {
            let names = Self::NAMES.map(|(_, name)| name).join(", ");
            Error::plain_bad_request(format!(
                "The provided data action string [{text}] does not correspond to any valid SQL \
                 data action. After {PREFIX} the actions are {names}."
            ))
        })
    }
}

/// The account, a database or a container, with all that is in it. It need not exist.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct RoleScope {
    /// The id of the database, and then that of the container.
    ids: Vec<String>,
}

impl RoleScope {
    pub(crate) fn holds(&self, ids: &[impl AsRef<str>]) -> bool {
        self.ids.len() <= ids.len() && self.ids.iter().zip(ids).all(|(own, it)| own == it.as_ref())
    }

    pub(crate) fn is_in_database(&self, id: &str) -> bool {
        self.ids.first().is_some_and(|own| own == id)
    }

    pub(crate) fn contains(&self, other: &Self) -> bool {
        self.holds(&other.ids)
    }
}

/// It is written as `/`, `/dbs/shop` or `/dbs/shop/colls/carts`.
impl fmt::Display for RoleScope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.ids[..] {
            [] => f.write_str("/"),
            ids => ["dbs", "colls"]
                .iter()
                .zip(ids)
                .try_for_each(|(feed, id)| write!(f, "/{feed}/{id}")),
        }
    }
}

impl FromStr for RoleScope {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let segments: Vec<_> = text.split('/').filter(|segment| !segment.is_empty()).collect();
        let (pairs, rest) = segments.as_chunks::<2>();
        let mut feeds = pairs.iter().zip(["dbs", "colls"]);
        if !rest.is_empty()
            || pairs.len() > 2
            || feeds.any(|([it, _], feed)| !it.eq_ignore_ascii_case(feed))
        {
            return Err(Error::plain_bad_request(format!(
                "The scope [{text}] is invalid. Below the account a scope is /, /dbs/DATABASE or \
                 /dbs/DATABASE/colls/CONTAINER."
            )));
        }
        Ok(Self { ids: pairs.iter().map(|[_, id]| (*id).to_owned()).collect() })
    }
}

macro_rules! stored_as_text {
    ($($kind:ty),*) => {$(
        impl From<$kind> for String {
            fn from(value: $kind) -> Self {
                value.to_string()
            }
        }

        impl TryFrom<String> for $kind {
            type Error = Error;

            fn try_from(text: String) -> Result<Self> {
                text.parse()
            }
        }
    )*};
}

stored_as_text!(DataAction, RoleScope);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RoleDefinition {
    /// A GUID.
    pub id: String,
    pub name: String,
    pub actions: Vec<DataAction>,
    pub assignable_scopes: Vec<RoleScope>,
}

impl RoleDefinition {
    pub const READER: &str = "00000000-0000-0000-0000-000000000001";
    pub const CONTRIBUTOR: &str = "00000000-0000-0000-0000-000000000002";

    pub fn is_built_in(&self) -> bool {
        [Self::READER, Self::CONTRIBUTOR].contains(&self.id.as_str())
    }

    pub(crate) fn built_in() -> [Self; 2] {
        use DataAction::*;
        let role = |id: &str, name: &str, actions: &[DataAction]| Self {
            id: id.to_owned(),
            name: format!("Cosmos DB Built-in Data {name}"),
            actions: actions.to_vec(),
            assignable_scopes: vec![RoleScope::default()],
        };
        [
            role(Self::READER, "Reader", &[ReadMetadata, ExecuteQuery, ReadChangeFeed, Read]),
            role(Self::CONTRIBUTOR, "Contributor", &[ReadMetadata, AllOnContainers, AllOnItems]),
        ]
    }
}

/// All three ids are GUIDs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RoleAssignment {
    pub id: String,
    pub principal_id: String,
    pub role_id: String,
    pub scope: RoleScope,
}

/// Deleting what is not there is no error.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum RoleChange {
    Define(RoleDefinition),
    Undefine { id: String },
    Assign(RoleAssignment),
    Unassign { id: String },
}
