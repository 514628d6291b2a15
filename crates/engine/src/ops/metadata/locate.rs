//! From the path of a call to the feed and the resource that it is about.

use std::sync::Arc;

use super::conflict_scope::ConflictScope;
use crate::catalog::{Catalog, Entry, Feed};
use crate::{Context, Error, MetadataAction, MetadataCall, MetadataFeed, Receipt, Result, access};

pub(super) struct Located {
    pub(super) feed: Feed,
    /// `None` if the action names no resource, or one that does not exist.
    pub(super) target: Option<Arc<Entry>>,
}

impl Located {
    pub(super) fn existing(&self) -> Result<&Arc<Entry>> {
        self.target.as_ref().ok_or_else(Error::not_found)
    }
}

/// Follows the call's path, and checks that its principal may go there.
pub(super) fn locate(
    catalog: &Catalog,
    call: &MetadataCall,
    context: &Context,
    receipt: &mut Receipt,
) -> Result<Located> {
    let feed = catalog
        .feed(&call.feed)
        .map_err(|error| access::hide_absence(error, &context.principal))?;
    let target = match &call.action {
        MetadataAction::Read { name }
        | MetadataAction::Replace { name, .. }
        | MetadataAction::Delete { name } => catalog.find(feed, name).cloned(),
        _ => None,
    };
    access::check_metadata(context, catalog, feed, &call.action, target.as_deref())?;
    let scope = ConflictScope::of(catalog, feed, &call.options.scope)?;
    let target = target.filter(|it| scope.as_ref().is_none_or(|scope| scope.holds(it)));
    receipt.owner = feed.parent.map(|parent| Arc::new(catalog.describe(parent)));
    count_scripts(catalog, &call.feed, feed, receipt);
    Ok(Located { feed, target })
}

pub(super) fn count_scripts(
    catalog: &Catalog,
    path: &MetadataFeed,
    feed: Feed,
    receipt: &mut Receipt,
) {
    if let MetadataFeed::Scripts { kind, .. } = path {
        receipt.script_count = Some((*kind, catalog.count(feed)));
    }
}
