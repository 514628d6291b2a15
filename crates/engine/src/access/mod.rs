//! What each kind of credential may do. Whether a credential is genuine is the server's business.

mod masking;
mod policy;

use std::sync::Arc;

use cosmolite_model::{ChildKind, Epk, EpkRange, PartitionKey, Rid, RidKind};
use cosmolite_sql::Mask;

pub(crate) use self::masking::{masked, masked_outcome, needs_unmask};
pub(crate) use self::policy::{authorize, authorize_discovery};

use crate::catalog::{Catalog, Container, Entry, Feed};
use crate::store::Item;
use crate::{
    ContainerPath, Context, Error, Grant, MetadataAction, Name, PermissionMode, Principal, Result,
    Status, substatus,
};

/// What a request may reach inside a container, once it has been let in.
#[derive(Clone, Debug, Default)]
pub(crate) struct AccessScope {
    keys: Option<EpkRange>,
    /// The id or rid of the one item that a token is for.
    item: Option<String>,
    /// What the caller must not see of an item.
    pub(crate) mask: Option<Arc<Mask>>,
}

impl AccessScope {
    /// Checks work on whatever items these keys hold.
    pub(crate) fn check_keys(&self, keys: &EpkRange) -> Result<()> {
        allow(self.item.is_none() && self.keys.as_ref().is_none_or(|granted| granted.covers(keys)))
    }

    pub(crate) fn check_key(&self, key: &Epk) -> Result<()> {
        allow(self.keys.as_ref().is_none_or(|granted| granted.contains(key)))
    }

    /// Checks work on the item that is, or will be, called `name`. `stored` is its present version.
    pub(crate) fn check_item(
        &self,
        container: Rid,
        name: &Name,
        stored: Option<&Item>,
    ) -> Result<()> {
        let Some(granted) = &self.item else { return Ok(()) };
        let is_granted_rid = |item: &Item| {
            Rid::child(container, ChildKind::Item, item.number).to_string() == *granted
        };
        let id = match name {
            Name::Id(id) => Some(id),
            Name::Rid(_) => stored.map(|item| &item.id),
        };
        allow(id.is_some_and(|id| id == granted) || stored.is_some_and(is_granted_rid))
    }
}

/// A resource token must not learn which names exist outside its resource.
pub(crate) fn hide_absence(not_found: Error, principal: &Principal) -> Error {
    match principal {
        Principal::ResourceToken(_) => Error::insufficient_permissions(),
        _ => not_found,
    }
}

/// The container, if the request may learn how it is partitioned. SDKs ask that with a token for
/// anything in it.
pub(crate) fn routable<'a>(
    catalog: &'a Catalog,
    path: &ContainerPath,
    context: &Context,
) -> Result<&'a Container> {
    authorize_discovery(catalog, context, Some(path))?;
    let container =
        catalog.container(path).map_err(|error| hide_absence(error, &context.principal))?;
    if let Principal::ResourceToken(grant) = &context.principal {
        link_below(grant, catalog, container.rid(), false)?;
    }
    check_intended(container, context).map(|()| &**container)
}

/// Refuses a client that has cached a namesake of this container.
pub(crate) fn check_intended(container: &Container, context: &Context) -> Result<()> {
    if !context.intends_other_than(container.rid()) {
        return Ok(());
    }
    // After a 410 the client refreshes its routing and nothing else, so a rid that its encryption
    // layer supplies would be sent again for ever.
    if context.direct && !context.client_encrypted {
        return Err(Error::container_replaced());
    }
    let text = "Collection rid provided by the user does not match the existing collection.";
    Err(Error::bad_request(text).with_substatus(substatus::INCORRECT_CONTAINER_RID))
}

/// Checks a call on items.
pub(crate) fn check_data(
    context: &Context,
    catalog: &Catalog,
    container: &Container,
    writes: bool,
) -> Result<AccessScope> {
    let Principal::ResourceToken(grant) = &context.principal else {
        check_account_key(&context.principal, writes)?;
        let mask = policy::mask_for(catalog, context, container.rid());
        return Ok(AccessScope { mask, ..AccessScope::default() });
    };
    let item = match link_below(grant, catalog, container.rid(), writes)?[..] {
        [] => None,
        ["docs", item] => Some(item.to_owned()),
        _ => return Err(Error::insufficient_permissions()),
    };
    let key = grant.key.as_deref().map(PartitionKey::parse).transpose()?;
    let keys = container.key.range(key.as_ref()).map_err(|_| Error::insufficient_permissions())?;
    Ok(AccessScope { keys, item, mask: None })
}

/// `target` is the resource that the action names, if there is one.
pub(crate) fn check_metadata(
    context: &Context,
    catalog: &Catalog,
    feed: Feed,
    action: &MetadataAction,
    target: Option<&Entry>,
) -> Result<()> {
    let (principal, writes) = (&context.principal, action.writes());
    // Roles have been checked already, and one of them allows the delete of a conflict.
    let has_roles = context.principal_id().is_some();
    let is_management = matches!(feed.kind, RidKind::User | RidKind::Permission | RidKind::Offer);
    let is_masked = |container| policy::mask_for(catalog, context, container).is_some();
    if feed.kind == RidKind::Child(ChildKind::Conflict) && feed.parent.is_some_and(is_masked) {
        return Err(needs_unmask("its conflicts"));
    }
    match principal {
        Principal::Entra if is_management || writes && !has_roles => {
            let text = "Request blocked by Auth: the given request cannot be authorized by an AAD \
                        token in the data plane. Learn more: https://aka.ms/cosmos-native-rbac.";
            Err(Error::plain(Status::Forbidden, text)
                .with_substatus(substatus::NOT_ALLOWED_IN_DATA_PLANE))
        }
        // Reading a permission mints a token, which could write.
        Principal::ReadOnlyKey => {
            check_account_key(principal, writes || feed.kind == RidKind::Permission)
        }
        Principal::MasterKey | Principal::Entra => Ok(()),
        Principal::ResourceToken(grant) => check_token(grant, catalog, feed, action, target),
    }
}

fn check_token(
    grant: &Grant,
    catalog: &Catalog,
    feed: Feed,
    action: &MetadataAction,
    target: Option<&Entry>,
) -> Result<()> {
    let writes = action.writes();
    allow(!writes || grant.key.is_none())?;
    match (feed.kind, feed.parent, target) {
        (RidKind::Container, _, Some(container)) => {
            let below = link_below(grant, catalog, container.rid(), writes)?;
            allow(!writes || (below.is_empty() && matches!(action, MetadataAction::Replace { .. })))
        }
        (RidKind::Child(_), Some(container), _) => {
            match link_below(grant, catalog, container, writes)?[..] {
                [] => Ok(()),
                [name, segment] => allow(
                    name == feed.kind.feed()
                        && target.is_some_and(|target| is_called(target, segment)),
                ),
                _ => allow(false),
            }
        }
        _ => allow(false),
    }
}

/// The service signs a write with the read-write keys only, so a read-only key fails to match.
fn check_account_key(principal: &Principal, writes: bool) -> Result<()> {
    if writes && *principal == Principal::ReadOnlyKey {
        let text = "The input authorization token can't serve the request. The wrong key is being \
                    used: a read-only key cannot write or read permissions.";
        return Err(Error::new(Status::Unauthorized, text).bare());
    }
    Ok(())
}

/// Checks that the grant is for this container or something in it, and returns the segments of its
/// link below the container.
fn link_below<'a>(
    grant: &'a Grant,
    catalog: &Catalog,
    container: Rid,
    writes: bool,
) -> Result<Vec<&'a str>> {
    let users_database = grant.permission.parent().and_then(Rid::parent);
    allow(catalog.get(grant.permission).is_some() && users_database == container.parent())?;
    allow(!writes || grant.mode == PermissionMode::All)?;
    let mut segments = grant.resource.split('/').filter(|segment| !segment.is_empty());
    for resource in catalog.lineage(container) {
        let is_feed = segments.next() == Some(resource.rid().kind().feed());
        allow(is_feed && segments.next().is_some_and(|segment| is_called(resource, segment)))?;
    }
    Ok(segments.collect())
}

fn is_called(entry: &Entry, segment: &str) -> bool {
    entry.resource.id == segment || Rid::parse(segment) == Some(entry.rid())
}

fn allow(allowed: bool) -> Result<()> {
    if allowed { Ok(()) } else { Err(Error::insufficient_permissions()) }
}
