//! Operations on everything but items. They are charged, but draw on no container's budget.

mod body;
mod containers;
pub(crate) mod key_ranges;
mod offers;
mod permissions;
mod read;
mod scripts;
mod write;

use std::sync::Arc;

use cosmolite_model::RidKind;

use crate::catalog::{Catalog, Feed};
use crate::support::pace::Pace;
use crate::{
    Account, Billing, Context, Error, MetadataAction, MetadataCall, MetadataFeed, Outcome,
    Principal, Receipt, Resource, Result, access,
};

pub(crate) fn execute(
    account: &Account,
    call: &MetadataCall,
    context: &Context,
    pace: Pace,
    receipt: &mut Receipt,
) -> Result<Outcome> {
    if call.feed == MetadataFeed::Offers && account.config.billing == Billing::Serverless {
        let text = "Reading or replacing offers is not supported for serverless accounts.";
        return Err(Error::bad_request(text).bare());
    }
    if call.action.writes() {
        pace.allow_blocking()?;
        write::execute(account, call, context, receipt)
    } else {
        read::execute(account, call, context, pace, receipt)
    }
}

/// What a call is about.
struct Located {
    feed: Feed,
    /// `None` if the action names no resource, or one that does not exist.
    target: Option<Arc<Resource>>,
}

impl Located {
    fn existing(&self) -> Result<&Arc<Resource>> {
        self.target.as_ref().ok_or_else(Error::not_found)
    }
}

/// Follows the call's path, and checks that its principal may go there.
fn locate(
    catalog: &Catalog,
    call: &MetadataCall,
    context: &Context,
    receipt: &mut Receipt,
) -> Result<Located> {
    let feed = find_feed(catalog, &call.feed).map_err(|error| hide_absence(error, context))?;
    let target = match &call.action {
        MetadataAction::Read { name }
        | MetadataAction::Replace { name, .. }
        | MetadataAction::Delete { name } => catalog.find(feed, name).cloned(),
        _ => None,
    };
    access::check_metadata(&context.principal, catalog, feed, &call.action, target.as_ref())?;
    receipt.owner = feed.parent.map(|parent| Arc::new(catalog.describe(parent)));
    Ok(Located { feed, target })
}

/// A resource token must not learn which names exist outside its resource.
pub(crate) fn hide_absence(not_found: Error, context: &Context) -> Error {
    match context.principal {
        Principal::ResourceToken(_) => Error::insufficient_permissions(),
        _ => not_found,
    }
}

pub(crate) fn find_feed(catalog: &Catalog, path: &MetadataFeed) -> Result<Feed> {
    let parent = match path {
        MetadataFeed::Databases | MetadataFeed::Offers => None,
        MetadataFeed::Containers { database } | MetadataFeed::Users { database } => {
            Some(catalog.owner(Feed::DATABASES, database)?)
        }
        MetadataFeed::Permissions { database, user } => {
            let users = Feed::under(catalog.owner(Feed::DATABASES, database)?, RidKind::User);
            Some(catalog.owner(users, user)?)
        }
        MetadataFeed::Scripts { container, .. } | MetadataFeed::Conflicts { container } => {
            Some(catalog.container(container)?.rid())
        }
    };
    Ok(Feed { parent, kind: path.kind() })
}
