use std::sync::Arc;

use cosmolite_model::limits::CATALOG_ENTRIES_MAX;
use cosmolite_model::{ChildKind, Rid, RidKind};
use serde_json::{Value, json};

use super::body::Body;
use super::{Located, containers, locate, offers, permissions, read, scripts};
use crate::catalog::{Catalog, Feed};
use crate::metering::cost;
use crate::store::Store;
use crate::{
    Account, Consistency, Context, Error, MetadataAction, MetadataCall, MetadataOptions, Name,
    Outcome, Receipt, Resource, Result, Status,
};

/// One change to the catalog. It makes every check before its first `put`, so that a refusal
/// leaves nothing behind.
pub(super) struct Edit<'a> {
    pub(super) account: &'a Account,
    pub(super) catalog: &'a mut Catalog,
    pub(super) options: &'a MetadataOptions,
    pub(super) now: u32,
    removed_items: Vec<Store>,
}

pub(super) fn execute(
    account: &Account,
    call: &MetadataCall,
    context: &Context,
    receipt: &mut Receipt,
) -> Result<Outcome> {
    let _no_purge = account.maintenance.lock();
    let mut catalog = account.catalog.write();
    let located = locate(&catalog, call, context, receipt)?;
    let atomic = account.recorder.group();
    let now = account.clock.now().second();
    let mut edit = Edit {
        account,
        catalog: &mut catalog,
        options: &call.options,
        now,
        removed_items: Vec::new(),
    };
    receipt.charge = cost::FAILED_WRITE;
    let outcome = edit.apply(&call.action, &located, receipt);
    let removed_items = edit.removed_items;
    // Freeing a large container takes a while, and other requests need not wait for it.
    drop(catalog);
    drop(atomic);
    drop(removed_items);
    outcome
}

impl Edit<'_> {
    fn apply(
        &mut self,
        action: &MetadataAction,
        located: &Located,
        receipt: &mut Receipt,
    ) -> Result<Outcome> {
        let feed = located.feed;
        if !allows(feed.kind, action) {
            return Err(Error::method_not_allowed());
        }
        let (old, new) = match action {
            MetadataAction::Create { body } => {
                (None, Some(self.write(feed, &Body::parse(body)?, None)?))
            }
            MetadataAction::Upsert { body } => {
                let body = Body::parse(body)?;
                let old = self.catalog.find(feed, &body.id.as_str().into()).cloned();
                old.iter().try_for_each(|old| self.options.conditions.check_write(old.etag))?;
                let new = self.write(feed, &body, old.as_deref())?;
                (old, Some(new))
            }
            MetadataAction::Replace { body, .. } => {
                let old = located.existing()?;
                self.options.conditions.check_write(old.etag)?;
                let new = match feed.kind {
                    RidKind::Offer => offers::replace(self, old, body)?,
                    _ => self.write(feed, &Body::parse(body)?, Some(old))?,
                };
                (Some(Arc::clone(old)), Some(new))
            }
            _ => {
                let old = located.existing()?;
                self.options.conditions.check_write(old.etag)?;
                self.removed_items = self.catalog.remove(old.rid);
                (Some(Arc::clone(old)), None)
            }
        };
        let sizes: Vec<_> =
            old.iter().chain(&new).map(|resource| resource.document.user_bytes()).collect();
        receipt.charge = match (feed.kind, &old) {
            (RidKind::Container, None) => cost::read(sizes[0], Consistency::Session),
            _ => cost::write(&sizes, 0),
        };
        let reply =
            |new: Arc<Resource>| read::reply(self.catalog, &new, self.options, old.is_none());
        Ok(new.map(reply).map_or(Outcome::Deleted, Outcome::Resource))
    }

    /// Creates a resource, or replaces `old`.
    fn write(&mut self, feed: Feed, body: &Body, old: Option<&Resource>) -> Result<Arc<Resource>> {
        let rid = old.map_or_else(|| self.new_rid(feed), |old| old.rid);
        let members = match (feed.kind, old) {
            (RidKind::Database, _) => return self.create_database(rid, body),
            (RidKind::Container, None) => return containers::create(self, rid, body),
            (RidKind::Container, Some(old)) => return containers::replace(self, old, body),
            (RidKind::Permission, _) => permissions::members(self.catalog, feed, rid, body)?,
            (RidKind::Child(kind), _) => scripts::members(self, feed, kind, body, old)?,
            (RidKind::User | RidKind::Offer, _) => json!({}),
        };
        self.put(rid, &body.id, &members)
    }

    fn create_database(&mut self, rid: Rid, body: &Body) -> Result<Arc<Resource>> {
        let refusal =
            "Shared throughput database creation is not supported for serverless accounts.";
        let offer = offers::requested(self, refusal)?;
        let database = self.put(rid, &body.id, &json!({}))?;
        if let Some(offer) = offer {
            offers::create(self, rid, offer)?;
        }
        Ok(database)
    }

    /// The last check, since the service looks for a conflict only in a request that is valid.
    fn check_room(&self, rid: Rid, id: &str) -> Result<()> {
        let feed = Feed::of(rid);
        if self.catalog.find(feed, &Name::from(id)).is_some_and(|holder| holder.rid != rid) {
            return Err(Error::conflict());
        }
        let is_counted = matches!(feed.kind, RidKind::Database | RidKind::Container);
        if is_counted
            && self.catalog.get(rid).is_none()
            && self.catalog.entry_count() >= CATALOG_ENTRIES_MAX
        {
            let text = format!(
                "An account holds at most {CATALOG_ENTRIES_MAX} databases and containers; delete some."
            );
            return Err(Error::new(Status::Forbidden, text));
        }
        Ok(())
    }

    /// Stores a new version of the resource with this rid, or its first.
    pub(super) fn put(&mut self, rid: Rid, id: &str, members: &Value) -> Result<Arc<Resource>> {
        self.check_room(rid, id)?;
        let kept_sequence = self.catalog.get(rid).map(|old| old.sequence);
        let sequence = kept_sequence.unwrap_or_else(|| self.catalog.next_sequence());
        let resource = Resource::new(rid, sequence, id, self.account.ids.etag(self.now), members)?;
        self.catalog.put(Arc::clone(&resource));
        Ok(resource)
    }

    pub(super) fn new_rid(&self, feed: Feed) -> Rid {
        let make = |number: u32| match (feed.kind, feed.parent) {
            (RidKind::Container, Some(database)) => Rid::container(database, number),
            (RidKind::User, Some(database)) => Rid::user(database, number),
            (RidKind::Permission, Some(user)) => Rid::permission(user, number.into()),
            (RidKind::Child(kind), Some(container)) => Rid::child(container, kind, number.into()),
            (RidKind::Offer, _) => Rid::offer(number),
            _ => Rid::database(number),
        };
        self.account.ids.rid(make, |rid| self.catalog.get(rid).is_some())
    }
}

fn allows(kind: RidKind, action: &MetadataAction) -> bool {
    use MetadataAction::{Create, Delete, Replace, Upsert};
    match kind {
        RidKind::Database => matches!(action, Create { .. } | Delete { .. }),
        RidKind::Container => !matches!(action, Upsert { .. }),
        RidKind::Offer => matches!(action, Replace { .. }),
        RidKind::Child(ChildKind::Conflict) => matches!(action, Delete { .. }),
        RidKind::User | RidKind::Permission | RidKind::Child(_) => true,
    }
}
