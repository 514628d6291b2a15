//! Everything in the account but its items: a tree of resources, found by name or by rid.

mod container;
mod key_locks;
mod resource;

pub(crate) use container::Container;
pub(crate) use key_locks::{KeyGuard, KeyLocks};
use std::collections::BTreeMap;
use std::sync::Arc;

use cosmolite_model::{Rid, RidKind, Text};
use foldhash::HashMap;

use crate::metering::{Meter, Offer, OfferScope};
use crate::store::Store;
use crate::support::clock::Moment;
use crate::support::recorder::Recorder;
use crate::{ContainerPath, Error, Name, Owner, Record, Resource, Result};

/// The children of one kind under one parent, or under the account.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Feed {
    pub(crate) parent: Option<Rid>,
    pub(crate) kind: RidKind,
}

impl Feed {
    pub(crate) const DATABASES: Self = Self { parent: None, kind: RidKind::Database };
    pub(crate) const OFFERS: Self = Self { parent: None, kind: RidKind::Offer };

    pub(crate) fn under(parent: Rid, kind: RidKind) -> Self {
        Self { parent: Some(parent), kind }
    }

    pub(crate) fn of(rid: Rid) -> Self {
        Self { parent: rid.parent(), kind: rid.kind() }
    }
}

/// The throughput of a database or a container.
#[derive(Clone)]
pub(crate) struct Provision {
    pub(crate) offer_rid: Rid,
    pub(crate) offer: Offer,
    pub(crate) meter: Arc<Meter>,
}

#[derive(Clone, Default)]
struct Listing {
    by_id: HashMap<Text, Rid>,
    by_sequence: BTreeMap<u64, Rid>,
}

#[derive(Clone, Default)]
pub(crate) struct Catalog {
    resources: HashMap<Rid, Arc<Resource>>,
    listings: HashMap<Feed, Listing>,
    containers: HashMap<Rid, Arc<Container>>,
    /// By the rid of the database or container.
    provisions: HashMap<Rid, Provision>,
    last_sequence: u64,
    recorder: Recorder,
}

impl Catalog {
    pub(crate) fn get(&self, rid: Rid) -> Option<&Arc<Resource>> {
        self.resources.get(&rid)
    }

    pub(crate) fn find(&self, feed: Feed, name: &Name) -> Option<&Arc<Resource>> {
        match name {
            Name::Id(id) => self.get(*self.listings.get(&feed)?.by_id.get(id)?),
            Name::Rid(rid) => self.get(*rid).filter(|_| Feed::of(*rid) == feed),
        }
    }

    /// In the order of creation, from sequence number `first` on.
    pub(crate) fn list(&self, feed: Feed, first: u64) -> impl Iterator<Item = &Arc<Resource>> {
        let listed = self
            .listings
            .get(&feed)
            .into_iter()
            .flat_map(move |listing| listing.by_sequence.range(first..));
        listed.filter_map(|(_, rid)| self.get(*rid))
    }

    pub(crate) fn count(&self, feed: Feed) -> usize {
        self.listings.get(&feed).map_or(0, |listing| listing.by_id.len())
    }

    /// The parent of whatever a request is about.
    pub(crate) fn owner(&self, feed: Feed, name: &Name) -> Result<Rid> {
        self.find(feed, name).map(|resource| resource.rid).ok_or_else(Error::owner_not_found)
    }

    pub(crate) fn container(&self, path: &ContainerPath) -> Result<&Arc<Container>> {
        let database = self.owner(Feed::DATABASES, &path.database)?;
        let rid = self.owner(Feed::under(database, RidKind::Container), &path.container)?;
        self.container_by_rid(rid).ok_or_else(Error::owner_not_found)
    }

    pub(crate) fn container_by_rid(&self, rid: Rid) -> Option<&Arc<Container>> {
        self.containers.get(&rid)
    }

    /// In the order of their databases' creation, and then their own.
    pub(crate) fn containers(&self) -> impl Iterator<Item = &Arc<Container>> {
        self.list(Feed::DATABASES, 0).flat_map(|database| self.containers_in(database.rid))
    }

    fn containers_in(&self, database: Rid) -> impl Iterator<Item = &Arc<Container>> {
        let listed = self.list(Feed::under(database, RidKind::Container), 0);
        listed.filter_map(|resource| self.container_by_rid(resource.rid))
    }

    /// Databases plus containers, which the service limits together.
    pub(crate) fn entry_count(&self) -> usize {
        self.count(Feed::DATABASES) + self.containers.len()
    }

    /// The resource and its ancestors, from the database down.
    pub(crate) fn lineage(&self, rid: Rid) -> Vec<&Arc<Resource>> {
        let mut lineage = rid.parent().map_or_else(Vec::new, |parent| self.lineage(parent));
        lineage.extend(self.get(rid));
        lineage
    }

    pub(crate) fn describe(&self, rid: Rid) -> Owner {
        let segment =
            |resource: &&Arc<Resource>| format!("{}/{}", resource.rid.kind().feed(), resource.id);
        Owner { rid, path: self.lineage(rid).iter().map(segment).collect::<Vec<_>>().join("/") }
    }

    pub(crate) fn provision(&self, owner: Rid) -> Option<&Provision> {
        self.provisions.get(&owner)
    }

    /// The database or container that an offer is for, and its throughput.
    pub(crate) fn provision_of_offer(&self, offer: Rid) -> Option<(Rid, &Provision)> {
        let found = self.provisions.iter().find(|(_, provision)| provision.offer_rid == offer);
        found.map(|(owner, provision)| (*owner, provision))
    }

    /// Each meter, with the containers that draw on it.
    pub(crate) fn meters(&self) -> Vec<(Arc<Meter>, Vec<Arc<Container>>)> {
        let shared = self.provisions.iter().filter(|(_, provision)| provision.meter.shared);
        let shared =
            shared.map(|(&owner, provision)| (Arc::clone(&provision.meter), self.served_by(owner)));
        let dedicated = self.containers.values().filter(|container| !container.meter.shared);
        shared.chain(dedicated.map(|own| (Arc::clone(&own.meter), vec![Arc::clone(own)]))).collect()
    }

    /// The containers that draw on the throughput of this database or container.
    pub(crate) fn served_by(&self, owner: Rid) -> Vec<Arc<Container>> {
        let sharing = self.containers_in(owner).filter(|container| container.meter.shared);
        sharing.chain(self.container_by_rid(owner)).cloned().collect()
    }

    pub(crate) fn offer_scope(&self, owner: Rid) -> OfferScope {
        let served = self.served_by(owner);
        let stored_bytes = served.iter().map(|container| container.snapshot().item_bytes).sum();
        OfferScope { containers: served.len(), stored_bytes }
    }

    pub(crate) fn next_sequence(&self) -> u64 {
        self.last_sequence + 1
    }

    pub(crate) fn record_to(&mut self, recorder: Recorder) {
        self.recorder = recorder;
    }

    /// Adds a resource, or replaces the one with its rid. The caller has seen that its id is free.
    pub(crate) fn put(&mut self, resource: Arc<Resource>) {
        self.recorder.record(|| Record::Resource(Arc::clone(&resource)));
        self.last_sequence = self.last_sequence.max(resource.sequence);
        let listing = self.listings.entry(Feed::of(resource.rid)).or_default();
        if let Some(old) = self.resources.insert(resource.rid, Arc::clone(&resource)) {
            listing.by_id.remove(&old.id);
        }
        listing.by_id.insert(resource.id.clone(), resource.rid);
        listing.by_sequence.insert(resource.sequence, resource.rid);
    }

    pub(crate) fn put_container(&mut self, container: Container) {
        self.containers.insert(container.rid(), Arc::new(container));
    }

    pub(crate) fn put_provision(&mut self, owner: Rid, provision: Provision) {
        self.provisions.insert(owner, provision);
    }

    /// Removes a resource with its offer and all below it. Returns what its containers held, for
    /// the caller to drop where no lock is held.
    pub(crate) fn remove(&mut self, rid: Rid) -> Vec<Store> {
        let Some(resource) = self.resources.remove(&rid) else { return Vec::new() };
        // Before the record, so that no commit to the container can follow that.
        let own = self.containers.remove(&rid).map(|container| container.retire());
        self.recorder.record(|| Record::ResourceRemoved(rid));
        if let Some(listing) = self.listings.get_mut(&Feed::of(rid)) {
            listing.by_id.remove(&resource.id);
            listing.by_sequence.remove(&resource.sequence);
        }
        let feeds = rid
            .kind()
            .children()
            .iter()
            .filter_map(|&kind| self.listings.remove(&Feed::under(rid, kind)));
        let mut dependents: Vec<_> =
            feeds.flat_map(|listing| listing.by_sequence.into_values()).collect();
        dependents.extend(self.provisions.remove(&rid).map(|provision| provision.offer_rid));
        dependents.into_iter().flat_map(|dependent| self.remove(dependent)).chain(own).collect()
    }

    /// Takes on the resources of `saved`. The items of its containers are the caller's to restore.
    pub(crate) fn become_like(&mut self, saved: &Self) {
        let added: Vec<_> =
            self.resources.keys().copied().filter(|rid| saved.get(*rid).is_none()).collect();
        added.into_iter().for_each(|rid| drop(self.remove(rid)));
        for (rid, resource) in &saved.resources {
            if self.get(*rid).is_none_or(|current| current.etag != resource.etag) {
                self.recorder.record(|| Record::Resource(Arc::clone(resource)));
            }
        }
        *self = Self { recorder: self.recorder.clone(), ..saved.clone() };
    }

    /// Clears every budget and bill, and gives each meter its offer's throughput.
    pub(crate) fn restart_meters(&self, now: Moment) {
        for provision in self.provisions.values() {
            provision.meter.set_throughput(provision.offer.throughput(), 1, now.second());
        }
        self.meters().iter().for_each(|(meter, _)| meter.restart(now));
    }
}
