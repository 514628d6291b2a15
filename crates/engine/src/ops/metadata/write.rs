//! A client's create, upsert, replace or delete of a resource.

use std::sync::Arc;

use cosmolite_model::{ChildKind, RidKind};

use super::body::Body;
use super::edit::{self, Edit, Terms};
use super::locate::{Located, count_scripts, locate};
use super::{offers, read};
use crate::catalog::{Entry, Shared};
use crate::metering::cost;
use crate::{Consistency, Context, Error, MetadataAction, MetadataCall, Outcome, Receipt, Result};

pub(super) fn execute(
    shared: &Shared,
    call: &MetadataCall,
    context: &Context,
    receipt: &mut Receipt,
) -> Result<Outcome> {
    let (MetadataCall { action, options, .. }, kind) = (call, call.feed.kind());
    receipt.charge = cost::FAILED_WRITE;
    if !allows(kind, action) {
        return Err(Error::method_not_allowed());
    }
    // Compiling a script can be slow, so the body is read before the catalog is locked.
    let body = match action {
        MetadataAction::Create { body }
        | MetadataAction::Upsert { body }
        | MetadataAction::Replace { body, .. } => Some(Body::parse(body, kind, &shared.config)),
        _ => None,
    };
    let api_version = options.api_version.as_deref();
    let terms = Terms { api_version, throughput: options.offer.wanted(), is_declared: false };
    edit::run(shared, terms, |edit| {
        let located = locate(&edit.catalog, call, context, receipt)?;
        let [old, new] = apply(edit, call, &located, body)?;
        let sizes: Vec<_> =
            old.iter().chain(&new).map(|it| it.resource.document.user_bytes()).collect();
        receipt.charge = match (kind, &old) {
            (RidKind::Container, None) => cost::read(sizes[0], Consistency::Session),
            _ => cost::write(&sizes, 0),
        };
        receipt.catalog_lsn =
            matches!(kind, RidKind::Database | RidKind::Container).then_some(edit.catalog.lsn + 1);
        count_scripts(&edit.catalog, &call.feed, located.feed, receipt);
        let reply =
            |new: Arc<Entry>| read::reply(&edit.catalog, &new, options, old.is_none(), receipt);
        Ok(new.map(reply).map_or(Outcome::Deleted, Outcome::Resource))
    })
}

/// Returns the resource as it was and as it is. `body` is `None` for a delete.
fn apply(
    edit: &mut Edit<'_>,
    call: &MetadataCall,
    located: &Located,
    body: Option<Result<Body>>,
) -> Result<[Option<Arc<Entry>>; 2]> {
    let old = match (&call.action, &body) {
        (MetadataAction::Create { .. }, _) | (MetadataAction::Upsert { .. }, Some(Err(_))) => None,
        (MetadataAction::Upsert { .. }, Some(Ok(body))) => {
            edit.catalog.find(located.feed, &body.id.as_str().into()).cloned()
        }
        _ => Some(Arc::clone(located.existing()?)),
    };
    old.iter().try_for_each(|old| call.options.conditions.check_write(old.resource.etag))?;
    let new = match (body.transpose()?, &old) {
        (Some(body), Some(old)) if located.feed.kind == RidKind::Offer => {
            Some(offers::replace(edit, old, &body.json, call.options.offer.migration)?)
        }
        (Some(body), _) => Some(edit.write(located.feed, &body, old.as_deref())?),
        (None, _) => {
            let rid = located.existing()?.rid();
            super::containers::check_deletable(&edit.catalog, rid)?;
            edit.catalog.remove(rid);
            None
        }
    };
    Ok([old, new])
}

fn allows(kind: RidKind, action: &MetadataAction) -> bool {
    use MetadataAction::{Create, Delete, Replace, Upsert};
    match kind {
        RidKind::Database => matches!(action, Create { .. } | Delete { .. }),
        RidKind::Container => !matches!(action, Upsert { .. }),
        RidKind::EncryptionKey => matches!(action, Create { .. } | Replace { .. }),
        RidKind::Offer => matches!(action, Replace { .. }),
        RidKind::Child(ChildKind::Conflict) => matches!(action, Delete { .. }),
        RidKind::User | RidKind::Permission | RidKind::Child(_) => true,
    }
}
