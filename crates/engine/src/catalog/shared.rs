//! What all operations on an account share, and the two locks that span the account.
//!
//! A thread takes locks in this order, and may skip any:
//!
//! | Lock | Held by | For |
//! |---|---|---|
//! | Maintenance | The purge, a split, a snapshot, a restore, a move of the clock | Its whole run |
//! | The catalog's writer | A change to a resource or a setting, a snapshot, a restore | Its whole run |
//! | A global secondary index's feed | An update of that index | Its whole run |
//! | A container's [replication](super::Replicating) | A delivery of writes, a split, a restore, a change of regions | Its whole run |
//! | Keys ([`super::KeyLocks`]) | A writer, which yields rather than wait for them. Only a change of regions waits, before it takes the lock above | Its whole run |
//! | A replica's rebuild lock | A split, an index build, a fork | Its whole run |
//! | A satellite's overlay | A tentative write, and the replay that those are put on top of | Its tentative writes |
//! | A replica's inline readers | An I/O thread with a snapshot; [`Garbage`] waits for those | A millisecond |
//! | A replica's latch | A commit or a point read | Microseconds |
//! | The current catalog, the clock, ids, a meter, counters, the list of key holders, named snapshots, the journal's queue | Anyone, and no other lock is taken under one of these | Microseconds |
//!
//! No I/O thread waits for any of the first six. With one region, no point read of an ordinary
//! container takes any of the first eight.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::{Mutex, MutexGuard, RwLock};

use super::query_cache::QueryCache;
use super::{Catalog, Container, Provision, Spec};
use crate::store::Garbage;
use crate::support::clock::Clock;
use crate::support::ids::Ids;
use crate::support::recorder::Recorder;
use crate::{AccountState, ClockState, Config, Record, Result, Settings, Topology};

pub(crate) struct Shared {
    pub(crate) config: Config,
    pub(crate) clock: Clock,
    pub(crate) ids: Ids,
    pub(crate) recorder: Recorder,
    pub(crate) queries: QueryCache,
    catalog: RwLock<Arc<Catalog>>,
    writer: Mutex<()>,
    maintenance: Mutex<()>,
    /// The reads that have been answered while stale reads are on.
    reads: AtomicU64,
}

/// Proof that nothing else is purging, or changing the key ranges or the seconds that a purge works on.
pub(crate) struct Maintenance<'a> {
    _lock: MutexGuard<'a, ()>,
}

impl Shared {
    pub(crate) fn new(config: Config, recorder: Recorder) -> Self {
        Self {
            clock: Clock::new(Arc::clone(&config.time), config.clock_start, config.clock_frozen),
            ids: Ids::new(config.id_seed),
            catalog: RwLock::new(Arc::new(Catalog::new(&config))),
            queries: QueryCache::default(),
            writer: Mutex::default(),
            maintenance: Mutex::default(),
            reads: AtomicU64::default(),
            recorder,
            config,
        }
    }

    pub(crate) fn catalog(&self) -> Arc<Catalog> {
        Arc::clone(&self.catalog.read())
    }

    pub(crate) fn is_current(&self, topology: &Arc<Topology>) -> bool {
        Arc::ptr_eq(&self.catalog.read().properties.topology, topology)
    }

    /// It depends on the seed and on the number of reads so far, so a read that yields gets the
    /// same answer again.
    pub(crate) fn next_read_is_stale(&self, topology: &Topology) -> bool {
        topology.stale_reads.is_some_and(|stale| {
            let own_seed = fastrand::Rng::with_seed(self.reads.load(Ordering::Relaxed)).u64(..);
            fastrand::Rng::with_seed(stale.seed ^ own_seed).f64() < stale.share
        })
    }

    pub(crate) fn count_read(&self) {
        self.reads.fetch_add(1, Ordering::Relaxed);
    }

    pub(crate) fn forget_reads(&self) {
        self.reads.store(0, Ordering::Relaxed);
    }

    pub(crate) fn maintenance(&self) -> Maintenance<'_> {
        Maintenance { _lock: self.maintenance.lock() }
    }

    pub(crate) fn writer(&self) -> CatalogWriter<'_> {
        CatalogWriter { shared: self, _lock: self.writer.lock(), garbage: Vec::new() }
    }

    /// Halves the range with that id, or else the widest, and returns the ids of the halves.
    pub(crate) fn split(
        &self,
        container: &Container,
        range_id: Option<u32>,
        _alone: &Maintenance<'_>,
    ) -> Result<[u32; 2]> {
        let etag = self.ids.etag(self.clock.now().second());
        let replicating = container.followers.lock();
        let (index, halves) = container.replica.split(range_id, etag, &self.recorder)?;
        // They have the same ranges, so only a delete of the container can make this fail.
        replicating.each(|replica| drop(replica.split(range_id, etag, &Recorder::default())));
        container.meter.follow_split(index, container.replica.partition_count());
        Ok(halves)
    }

    /// Splits key ranges until each container of an offer has as many as its throughput needs.
    /// It takes the maintenance lock unless the caller has `held` that.
    pub(crate) fn split_to_fit(&self, provision: &Provision, held: Option<&Maintenance<'_>>) {
        let has_too_few =
            |it: &Arc<Container>| it.replica.partition_count() < provision.offer.partitions_min();
        for container in
            self.catalog().served_by(provision.owner).iter().filter(|it| has_too_few(it))
        {
            let taken;
            let maintenance = match held {
                Some(maintenance) => maintenance,
                None => {
                    taken = self.maintenance();
                    &taken
                }
            };
            // A split fails only if the container has been deleted meanwhile.
            while has_too_few(container) && self.split(container, None, maintenance).is_ok() {}
        }
    }
}

/// The right to replace the catalog.
pub(crate) struct CatalogWriter<'a> {
    shared: &'a Shared,
    _lock: MutexGuard<'a, ()>,
    /// It comes after the lock, so it is freed once the next writer can go on.
    pub(crate) garbage: Vec<Garbage>,
}

impl CatalogWriter<'_> {
    /// A copy of the catalog to change.
    pub(crate) fn draft(&self) -> Catalog {
        Catalog::clone(&self.shared.catalog())
    }

    /// Makes an edited draft the catalog, and has the containers and meters follow it.
    pub(crate) fn publish(&mut self, mut next: Catalog) {
        let Shared { recorder, clock, config, .. } = self.shared;
        let (current, now) = (self.shared.catalog(), clock.now().second());
        let topology = &current.properties.topology;
        let _atomic = recorder.group();
        let mut closed_bills = next.closed_bills;
        for removed in current.removed_in(&next) {
            // This comes before the record of the removal, so that no commit can follow that.
            self.garbage.extend(removed.container().into_iter().flat_map(|it| it.retire(recorder)));
            if let Some(meter) = removed.own_meter() {
                closed_bills = closed_bills + meter.estimate(now, config.prices);
            }
        }
        self.record_resources(&next);
        for entry in next.missing_from(&current) {
            match &entry.spec {
                Spec::Container(container, _) if current.get(entry.rid()).is_none() => {
                    container.replica.record_layout(recorder);
                    self.garbage.push(container.start_followers(
                        &container.followers.lock(),
                        topology,
                        recorder,
                    ));
                }
                Spec::Container(container, definition) => {
                    self.garbage.extend(container.redefine(definition, recorder));
                }
                Spec::Offer(provision) => {
                    provision.meter.follow_offer(&provision.offer, now);
                    provision.meter.follow_regions(topology, now);
                }
                Spec::Plain | Spec::Permission(_) | Spec::Script(_) => {}
            }
        }
        (next.closed_bills, next.lsn) = (closed_bills, current.lsn + 1);
        next.resources_position = recorder.appended();
        self.swap(next);
    }

    /// Publishes these settings, and records them with the clock.
    pub(crate) fn publish_state(&self, settings: Settings) {
        let mut next = self.draft();
        next.properties.settings = settings;
        next.state_position = self.record_state(&next, self.shared.clock.state());
        self.swap(next);
    }

    /// Records how the resources, the options and the roles of `next` differ from the present ones.
    pub(crate) fn record_resources(&self, next: &Catalog) {
        let (current, recorder) = (self.shared.catalog(), &self.shared.recorder);
        next.properties.record_changes(&current.properties, &self.shared.config, recorder);
        for removed in current.removed_in(next) {
            recorder.record(|| Record::ResourceRemoved(removed.rid()));
        }
        for entry in next.missing_from(&current) {
            recorder.record(|| Record::Resource(Arc::clone(&entry.resource)));
        }
    }

    /// Returns the journal's position after the record.
    pub(crate) fn record_state(&self, next: &Catalog, clock: ClockState) -> u64 {
        let Shared { recorder, config, .. } = self.shared;
        recorder.record(|| {
            Record::Account(AccountState {
                billing: next.properties.options.billing,
                clock,
                settings: next.properties.settings,
                configured_settings: config.settings,
                configured_frozen: config.clock_frozen,
            })
        });
        recorder.appended()
    }

    /// The caller has recorded the change, and brought the containers into line with it.
    pub(crate) fn swap(&self, next: Catalog) {
        let _freed_after_the_lock =
            std::mem::replace(&mut *self.shared.catalog.write(), Arc::new(next));
    }
}
