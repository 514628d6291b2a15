//! The checks that the account's owner turns on: roles for tokens, and bans on keys.
//!
//! They come before any lookup, as on the service, so a refusal does not tell what exists.

use std::sync::Arc;

use cosmolite_model::{Rid, Text};
use cosmolite_sql::Mask;
use smallvec::SmallVec;

use crate::catalog::{Catalog, Feed};
use crate::{
    ContainerPath, Context, DataAction, DataCall, Error, ItemAction, MetadataAction, MetadataCall,
    MetadataFeed, Name, Operation, Principal, Result, Status, substatus,
};

pub(crate) fn authorize(catalog: &Catalog, context: &Context, operation: &Operation) -> Result<()> {
    let Some(principal) = context.principal_id() else {
        return check_key(catalog, context, Some(operation));
    };
    let holder = Holder { catalog, principal };
    match operation {
        Operation::Metadata(call) => holder.may_manage(call),
        Operation::KeyRanges { container, .. } => {
            holder.may_on(DataAction::ReadMetadata, container)
        }
        Operation::Data { container, call } => {
            actions(call).into_iter().try_for_each(|action| holder.may_on(action, container))
        }
    }
}

/// Checks a request for the addresses of a container, or with `None` for the account's document.
/// A role in any scope allows the latter, since no SDK starts without it.
pub(crate) fn authorize_discovery(
    catalog: &Catalog,
    context: &Context,
    container: Option<&ContainerPath>,
) -> Result<()> {
    let Some(principal) = context.principal_id() else { return check_key(catalog, context, None) };
    let (holder, action) = (Holder { catalog, principal }, DataAction::ReadMetadata);
    match container {
        Some(container) => holder.may_on(action, container),
        None if catalog.properties.roles.scopes(principal, action).next().is_some() => Ok(()),
        None => holder.may(action, &[]),
    }
}

/// The container's mask, if the caller has a token whose roles do not lift it.
pub(super) fn mask_for(catalog: &Catalog, context: &Context, container: Rid) -> Option<Arc<Mask>> {
    let holder = Holder { catalog, principal: context.principal_id()? };
    let mask = catalog.get(container)?.definition()?.mask.as_ref()?;
    let names = [container.parent()?, container].map(Name::Rid);
    holder.may(DataAction::Unmask, &names.each_ref()).is_err().then(|| Arc::clone(mask))
}

fn check_key(catalog: &Catalog, context: &Context, operation: Option<&Operation>) -> Result<()> {
    let options = &catalog.properties.options;
    if !(options.disable_local_auth || options.disable_key_metadata_writes)
        || context.is_operator
        || context.principal == Principal::Entra
    {
        return Ok(());
    }
    if options.disable_local_auth {
        let text = "Local Authorization is disabled. Use an AAD token to authorize all requests.";
        let refusal = Error::plain(Status::Unauthorized, text);
        return Err(refusal.with_substatus(substatus::LOCAL_AUTH_DISABLED));
    }
    use MetadataFeed::{Containers, Databases, EncryptionKeys, Offers};
    match operation {
        Some(Operation::Metadata(
            call @ MetadataCall {
                feed: Databases | Containers { .. } | EncryptionKeys { .. } | Offers,
                ..
            },
        )) if call.action.writes() => {
            let (verb, feed) = (verb(&call.action), call.feed.kind().feed());
            let text = format!(
                "Operation '{verb}' on resource '{feed}' is not allowed through Azure Cosmos DB \
                 endpoint. The account has disableKeyBasedMetadataWriteAccess, so use Resource Manager."
            );
            Err(Error::plain(Status::Forbidden, text))
        }
        _ => Ok(()),
    }
}

/// A batch is refused whole if any of its operations is. A script needs no action for what it does.
fn actions(call: &DataCall) -> SmallVec<[DataAction; 8]> {
    let on_item = |action: &ItemAction| match action {
        ItemAction::Create { .. } => DataAction::Create,
        ItemAction::Upsert { .. } => DataAction::Upsert,
        ItemAction::Read { .. } => DataAction::Read,
        ItemAction::Replace { .. } | ItemAction::Patch { .. } => DataAction::Replace,
        ItemAction::Delete { .. } => DataAction::Delete,
    };
    let listed: &[DataAction] = match call {
        DataCall::Item { operation, .. } => &[on_item(&operation.action)],
        DataCall::Batch(batch) if !batch.entries.is_empty() => {
            return batch.entries.iter().map(|entry| on_item(&entry.operation.action)).collect();
        }
        DataCall::Batch(_) => &[DataAction::ReadMetadata],
        DataCall::DeleteByKey { .. } => &[DataAction::Delete],
        DataCall::ReadFeed { .. } | DataCall::ChangeFeed(_) => &[DataAction::ReadChangeFeed],
        DataCall::Query(_) => &[DataAction::ExecuteQuery],
        // Microsoft's manual asks for both to query through an SDK, and only an SDK wants a plan.
        DataCall::QueryPlan { .. } => &[DataAction::ExecuteQuery, DataAction::ReadChangeFeed],
        DataCall::Execute { .. } => &[DataAction::ExecuteStoredProcedure],
    };
    listed.into()
}

fn verb(action: &MetadataAction) -> &'static str {
    match action {
        MetadataAction::Read { .. } | MetadataAction::List { .. } => "GET",
        MetadataAction::Replace { .. } => "PUT",
        MetadataAction::Delete { .. } => "DELETE",
        _ => "POST",
    }
}

/// The holder of a token whose roles count.
struct Holder<'a> {
    catalog: &'a Catalog,
    principal: &'a str,
}

impl Holder<'_> {
    fn may_manage(&self, MetadataCall { feed, action, .. }: &MetadataCall) -> Result<()> {
        let name = if let MetadataAction::Read { name } = action { Some(name) } else { None };
        let names: Vec<_> = match feed {
            MetadataFeed::Conflicts { container } => {
                return self.may_on(DataAction::ManageConflicts, container);
            }
            // An SDK reads the keys of a container that it may use, and they are wrapped.
            MetadataFeed::EncryptionKeys { database } if !action.writes() => {
                let feed = Feed::DATABASES;
                let id = self.catalog.find(feed, database).map(|entry| &entry.resource.id);
                let roles = &self.catalog.properties.roles;
                let mut scopes = roles.scopes(self.principal, DataAction::ReadMetadata);
                if id.is_some_and(|id| scopes.any(|scope| scope.is_in_database(id))) {
                    return Ok(());
                }
                vec![database]
            }
            MetadataFeed::Databases if !action.writes() => name.into_iter().collect(),
            MetadataFeed::Containers { database } if !action.writes() => {
                std::iter::once(database).chain(name).collect()
            }
            _ => {
                let (verb, feed) = (verb(action), feed.kind().feed());
                return Err(blocked(
                    substatus::NOT_ALLOWED_IN_DATA_PLANE,
                    &format!(
                        "The given request [{verb} /{feed}] cannot be authorized by AAD token in data plane."
                    ),
                ));
            }
        };
        self.may(DataAction::ReadMetadata, &names)
    }

    fn may_on(&self, action: DataAction, path: &ContainerPath) -> Result<()> {
        self.may(action, &[&path.database, &path.container])
    }

    /// `names` lead from the account to a database, and on to a container.
    fn may(&self, action: DataAction, names: &[&Name]) -> Result<()> {
        // A rid that names nothing is in the scope of its parent alone.
        let id = |name: &&Name| match name {
            Name::Id(id) => Some(id.clone()),
            Name::Rid(rid) => self.catalog.get(*rid).map(|entry| entry.resource.id.clone()),
        };
        let ids: SmallVec<[Text; 2]> = names.iter().map_while(id).collect();
        if self.catalog.properties.roles.scopes(self.principal, action).any(|it| it.holds(&ids)) {
            return Ok(());
        }
        let substatus = match (action, names.last()) {
            (DataAction::ReadMetadata, _) => substatus::NO_ROLE_FOR_METADATA,
            (_, Some(Name::Rid(_))) => substatus::NO_ROLE_FOR_DATA_BY_RID,
            _ => substatus::NO_ROLE_FOR_DATA,
        };
        let steps = ["dbs", "colls"].iter().zip(names).map(|(feed, name)| format!("{feed}/{name}"));
        let (principal, resource) = (self.principal, steps.collect::<Vec<_>>().join("/"));
        Err(blocked(
            substatus,
            &format!(
                "Request is blocked because principal [{principal}] does not have required RBAC \
                 permissions to perform action [{action}] on resource [/{resource}]."
            ),
        ))
    }
}

fn blocked(substatus: u32, cause: &str) -> Error {
    let text = format!(
        "Request blocked by Auth cosmolite : {cause} Learn more: https://aka.ms/cosmos-native-rbac."
    );
    Error::plain(Status::Forbidden, text).with_substatus(substatus)
}
