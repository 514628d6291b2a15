//! The resources of an account at one moment.

use std::sync::Arc;

use cosmolite_model::{ChildKind, Rid, RidKind, Text};

use super::{AccountProperties, Container, Entry, Provision};
use crate::metering::{Meter, OfferScope};
use crate::support::snapshot_map::SnapshotMap;
use crate::{
    BillEstimate, Config, ContainerPath, Error, MetadataFeed, Name, Owner, Result, substatus,
};

/// The children of one kind under one parent, or under the account.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Feed {
    pub(crate) kind: RidKind,
    pub(crate) parent: Option<Rid>,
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

/// A clone takes constant time.
#[derive(Clone)]
pub(crate) struct Catalog {
    pub(crate) properties: AccountProperties,
    /// What the deleted databases and containers had cost.
    pub(crate) closed_bills: BillEstimate,
    /// It rises with each change to a resource.
    pub(crate) lsn: u64,
    /// The journal's position after the last change to a resource.
    pub(crate) resources_position: u64,
    /// The journal's position after the last change to the clock, the settings or the regions.
    pub(crate) state_position: u64,
    by_rid: SnapshotMap<Rid, Arc<Entry>>,
    by_id: SnapshotMap<(Feed, Text), Arc<Entry>>,
    by_sequence: SnapshotMap<(Feed, u64), Arc<Entry>>,
    /// The offers, by the rid of their database or container.
    offers: SnapshotMap<Rid, Arc<Entry>>,
    /// The source of each global secondary index.
    sources: SnapshotMap<Rid, Rid>,
    last_sequence: u64,
}

impl Catalog {
    pub(crate) fn new(config: &Config) -> Self {
        let (by_rid, by_id, by_sequence, offers, closed_bills) = Default::default();
        Self {
            properties: AccountProperties::new(config),
            closed_bills,
            lsn: 1,
            resources_position: 0,
            state_position: 0,
            by_rid,
            by_id,
            by_sequence,
            offers,
            sources: SnapshotMap::default(),
            last_sequence: 0,
        }
    }

    pub(crate) fn get(&self, rid: Rid) -> Option<&Arc<Entry>> {
        self.by_rid.get(&rid)
    }

    pub(crate) fn find(&self, feed: Feed, name: &Name) -> Option<&Arc<Entry>> {
        match name {
            Name::Id(id) => self.by_id.get(&(feed, id.clone())),
            Name::Rid(rid) => self.get(*rid).filter(|_| Feed::of(*rid) == feed),
        }
    }

    /// The feed in the order of creation, from sequence number `first` on.
    pub(crate) fn list(
        &self,
        feed: Feed,
        first: u64,
    ) -> impl ExactSizeIterator<Item = &Arc<Entry>> {
        self.by_sequence.range((feed, first)..=(feed, u64::MAX)).map(|(_, entry)| entry)
    }

    pub(crate) fn count(&self, feed: Feed) -> usize {
        self.list(feed, 0).len()
    }

    /// The feed that a request's path leads to.
    pub(crate) fn feed(&self, path: &MetadataFeed) -> Result<Feed> {
        let database = |name| Result::<_>::Ok(self.owner(Feed::DATABASES, name)?.rid());
        let parent = match path {
            MetadataFeed::Databases | MetadataFeed::Offers => None,
            MetadataFeed::Containers { database: name }
            | MetadataFeed::EncryptionKeys { database: name }
            | MetadataFeed::Users { database: name } => Some(database(name)?),
            MetadataFeed::Permissions { database: name, user } => {
                Some(self.owner(Feed::under(database(name)?, RidKind::User), user)?.rid())
            }
            MetadataFeed::Scripts { container, .. } | MetadataFeed::Conflicts { container } => {
                Some(self.container(container)?.rid())
            }
        };
        Ok(Feed { parent, kind: path.kind() })
    }

    pub(crate) fn container(&self, path: &ContainerPath) -> Result<&Arc<Container>> {
        let database = self.owner(Feed::DATABASES, &path.database)?.rid();
        let entry = self.owner(Feed::under(database, RidKind::Container), &path.container)?;
        entry.container().ok_or_else(Error::owner_not_found)
    }

    /// A parent of whatever a request is about.
    fn owner(&self, feed: Feed, name: &Name) -> Result<&Arc<Entry>> {
        self.find(feed, name).ok_or_else(Error::owner_not_found)
    }

    /// All containers, in the order of their databases' creation and then their own.
    pub(crate) fn containers(&self) -> impl Iterator<Item = &Arc<Container>> {
        self.list(Feed::DATABASES, 0).flat_map(|database| self.containers_in(database.rid()))
    }

    fn containers_in(&self, database: Rid) -> impl Iterator<Item = &Arc<Container>> {
        self.list(Feed::under(database, RidKind::Container), 0)
            .filter_map(|entry| entry.container())
    }

    pub(crate) fn secondary_indexes(&self) -> impl Iterator<Item = &Arc<Container>> {
        self.sources.iter().filter_map(|(index, _)| self.get(*index)?.container())
    }

    pub(crate) fn indexes_on(&self, source: Rid) -> impl Iterator<Item = &Arc<Container>> {
        let own = self.sources.iter().filter(move |(_, it)| *it == source);
        own.filter_map(|(index, _)| self.get(*index)?.container())
    }

    /// `None` unless the container is a global secondary index.
    pub(crate) fn source_of(&self, container: Rid) -> Option<&Arc<Container>> {
        self.get(*self.sources.get(&container)?)?.container()
    }

    /// Refuses a write to a global secondary index.
    pub(crate) fn check_not_an_index(&self, container: Rid) -> Result<()> {
        let Some(source) = self.source_of(container) else { return Ok(()) };
        let path = &source.owner.path;
        let text = format!("A global secondary index is read-only. Write to its source, {path}.");
        Err(Error::new(crate::Status::Forbidden, text))
    }

    /// Databases plus containers, which the service limits together.
    pub(crate) fn entry_count(&self) -> usize {
        self.count(Feed::DATABASES) + self.containers().count()
    }

    /// The resource and its ancestors, from the database down.
    pub(crate) fn lineage(&self, rid: Rid) -> Vec<&Arc<Entry>> {
        let mut lineage = rid.parent().map_or_else(Vec::new, |parent| self.lineage(parent));
        lineage.extend(self.get(rid));
        lineage
    }

    pub(crate) fn describe(&self, rid: Rid) -> Owner {
        self.describe_as(rid, self.get(rid).map_or("", |entry| &entry.resource.id))
    }

    /// As [`Self::describe`], for a resource that is not here yet.
    pub(crate) fn describe_as(&self, rid: Rid, id: &str) -> Owner {
        let above = rid.parent().map(|parent| self.describe(parent).path + "/").unwrap_or_default();
        Owner { rid, path: format!("{above}{}/{id}", rid.kind().feed()) }
    }

    /// The offer of a database or a container.
    pub(crate) fn offer(&self, owner: Rid) -> Option<&Arc<Entry>> {
        self.offers.get(&owner)
    }

    pub(crate) fn provision(&self, owner: Rid) -> Option<&Provision> {
        self.offer(owner)?.provision()
    }

    pub(crate) fn provisions(&self) -> impl Iterator<Item = &Provision> {
        self.offers.iter().filter_map(|(_, entry)| entry.provision())
    }

    /// Each meter, with the containers that draw on it.
    pub(crate) fn meters(&self) -> Vec<(&Meter, Vec<Arc<Container>>)> {
        let shared = self.provisions().filter(|provision| provision.meter.shared);
        let shared = shared.map(|provision| (&*provision.meter, self.served_by(provision.owner)));
        let dedicated = self.containers().filter(|container| !container.meter.shared);
        shared.chain(dedicated.map(|own| (&*own.meter, vec![Arc::clone(own)]))).collect()
    }

    /// The containers that draw on the throughput of this database or container.
    pub(crate) fn served_by(&self, owner: Rid) -> Vec<Arc<Container>> {
        let sharing = self.containers_in(owner).filter(|container| container.meter.shared);
        sharing.chain(self.get(owner).and_then(|entry| entry.container())).cloned().collect()
    }

    pub(crate) fn offer_scope(&self, owner: Rid) -> OfferScope {
        let served = self.served_by(owner);
        let bytes =
            |it: &Arc<Container>| it.replica.read(|state| state.contents().usage.item_bytes);
        OfferScope { containers: served.len(), stored_bytes: served.iter().map(bytes).sum() }
    }

    /// An autoscale offer counts with its maximum.
    pub(crate) fn check_total_throughput(&self) -> Result<()> {
        let Some(limit) = self.properties.options.total_throughput_limit else { return Ok(()) };
        let each = self.provisions().map(|it| u64::from(it.offer.throughput().ru_per_second()));
        let total = each.sum::<u64>() * self.properties.topology.regions.len() as u64;
        if total <= limit {
            return Ok(());
        }
        let text = format!(
            "Your account is currently configured with a total throughput limit of {limit} RU/s. \
             This operation failed because it would have increased the total throughput to {total} RU/s."
        );
        Err(Error::bad_request(text).with_substatus(substatus::TOTAL_THROUGHPUT_LIMIT))
    }

    pub(crate) fn next_sequence(&self) -> u64 {
        self.last_sequence + 1
    }

    /// Adds a resource, or replaces the one with its rid. The caller has seen that its id is free.
    pub(crate) fn put(&mut self, entry: Arc<Entry>) {
        let (resource, feed) = (Arc::clone(&entry.resource), Feed::of(entry.rid()));
        self.last_sequence = self.last_sequence.max(resource.sequence);
        if let Some(old) = self.by_rid.insert(resource.rid, Arc::clone(&entry)) {
            self.by_id.remove(&(feed, old.resource.id.clone()));
        }
        if let Some(provision) = entry.provision() {
            self.offers.insert(provision.owner, Arc::clone(&entry));
        }
        if let Some(source) = entry.source() {
            self.sources.insert(resource.rid, source);
        }
        self.by_id.insert((feed, resource.id.clone()), Arc::clone(&entry));
        self.by_sequence.insert((feed, resource.sequence), entry);
    }

    /// Removes a resource with its offer and all below it.
    pub(crate) fn remove(&mut self, rid: Rid) {
        let Some(entry) = self.by_rid.remove(&rid) else { return };
        self.by_id.remove(&(Feed::of(rid), entry.resource.id.clone()));
        self.by_sequence.remove(&(Feed::of(rid), entry.resource.sequence));
        self.sources.remove(&rid);
        self.end_jobs(|job| job.resource == rid);
        let offer = self.offers.remove(&rid);
        let kinds = rid.kind().children().iter().chain(&[RidKind::Child(ChildKind::Conflict)]);
        let children = kinds.flat_map(|&kind| self.list(Feed::under(rid, kind), 0));
        let dependents: Vec<_> = children.chain(&offer).map(|entry| entry.rid()).collect();
        dependents.into_iter().for_each(|dependent| self.remove(dependent));
    }

    /// The resources that `other` lacks, or has another version of.
    pub(crate) fn missing_from<'a>(
        &'a self,
        other: &'a Self,
    ) -> impl Iterator<Item = &'a Arc<Entry>> {
        self.by_rid.missing_from(&other.by_rid)
    }

    /// The resources that `later` has no version of.
    pub(crate) fn removed_in<'a>(
        &'a self,
        later: &'a Self,
    ) -> impl Iterator<Item = &'a Arc<Entry>> {
        self.missing_from(later).filter(|entry| later.get(entry.rid()).is_none())
    }
}
