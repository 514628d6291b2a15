//! One request on one container, from its admission to its receipt.

use std::ops::Range;
use std::sync::Arc;

use cosmolite_model::{Epk, EpkRange, PartitionKey, SessionToken};

use super::transaction::Applied;
use super::{Lease, Route, routing, scope};
use crate::access::AccessScope;
use crate::catalog::{Catalog, Container, Entry, Feed, Shared};
use crate::store::index::KeySizes;
use crate::support::halt::Attempt;
use crate::{Features, RegionId, Work, Yield};

use crate::metering::{Claim, Meter, QueryPage, cost, fingerprint};
use crate::store::index::Buildable;
use crate::store::{Change, Contents, Item, Observed, Stamp, State, View};
use crate::support::clock::Moment;
use crate::{
    Charge, Consistency, Context, Error, ItemAction, Name, OperationCounts, Principal, Receipt,
    RegionalPosition, Result, Scope, ScriptEngine, ScriptKind, Status, Thread, Topology,
};

/// The key of a logical partition, and its hash.
pub(crate) struct LogicalKey {
    pub(crate) value: PartitionKey,
    pub(crate) epk: Epk,
    /// If the partition is full, by how many bytes it is over its limit.
    pub(crate) excess_bytes: Option<u64>,
}

impl LogicalKey {
    pub(crate) fn new(value: PartitionKey, epk: Epk) -> Self {
        Self { value, epk, excess_bytes: None }
    }
}

pub(crate) struct Call<'a> {
    pub(crate) shared: &'a Shared,
    pub(crate) container: &'a Container,
    pub(crate) route: Route<'a>,
    pub(crate) context: &'a Context,
    pub(crate) access: AccessScope,
    pub(crate) thread: Thread,
    /// The whole request sees one instant, so no item expires halfway through it.
    pub(crate) now: Moment,
    /// What scripts have logged, if the request asked for it.
    pub(crate) script_log: Option<String>,
    /// With one write region, only a read must have caught up with its session token.
    pub(crate) reads: bool,
    pub(crate) writes: bool,
    catalog: &'a Catalog,
    /// Where the request last read or wrote.
    observed: Option<Observed>,
    journal_position: u64,
    /// The budgets that [`Self::spend`] draws on.
    budgets: Range<usize>,
    over_budget: bool,
    done: OperationCounts,
    /// The fingerprint of the key that was last admitted.
    key: Option<u64>,
    charge: Charge,
}

impl<'a> Call<'a> {
    /// The engine's own work at the hub has full access, and runs on a thread that may do anything.
    pub(crate) fn at_hub(
        shared: &'a Shared,
        catalog: &'a Catalog,
        container: &'a Container,
        context: &'a Context,
    ) -> Self {
        let route = Route::hub(catalog, container);
        Self::new(shared, catalog, container, route, context, AccessScope::default(), Thread::ANY)
    }

    pub(crate) fn new(
        shared: &'a Shared,
        catalog: &'a Catalog,
        container: &'a Container,
        route: Route<'a>,
        context: &'a Context,
        access: AccessScope,
        thread: Thread,
    ) -> Self {
        Self {
            shared,
            container,
            route,
            context,
            access,
            thread,
            now: shared.clock.now(),
            script_log: None,
            reads: false,
            writes: false,
            catalog,
            observed: None,
            journal_position: catalog.state_position,
            budgets: 0..1,
            over_budget: false,
            done: OperationCounts::default(),
            key: None,
            charge: Charge::ZERO,
        }
    }

    pub(crate) fn consistency(&self) -> Consistency {
        self.context.read_level(self.catalog.properties.options.consistency)
    }

    pub(crate) fn features(&self) -> &'a Features {
        &self.catalog.properties.options.features
    }

    pub(crate) fn has_secondary_indexes(&self) -> bool {
        self.catalog.indexes_on(self.container.rid()).next().is_some()
    }

    fn claim(&self) -> (RegionId, Claim) {
        let throttle = self.catalog.properties.settings.throttle;
        (self.route.region, Claim::of_request(self.context, self.features(), throttle))
    }

    pub(crate) fn topology(&self) -> &'a Arc<Topology> {
        &self.catalog.properties.topology
    }

    /// Gives the index to the partitions over these keys. Only later snapshots have it.
    pub(crate) fn build_index<I: Buildable>(&self, subject: &I::Subject, keys: &EpkRange) {
        let Some(follower) = self.route.follower else {
            return self.route.replica.build_index::<I>(subject, keys);
        };
        follower.confirmed.build_index::<I>(subject, keys);
        follower.rebase();
    }

    /// Commits one transaction in the request's region. The lease holds the key.
    pub(crate) fn commit(
        &mut self,
        lease: &Lease<'_>,
        key: &Epk,
        changes: Vec<Change>,
        charge: Charge,
    ) -> Result<u64> {
        let (hub, recorder) = (&self.container.replica, &self.shared.recorder);
        let stamp = Stamp { charge: lease.stamp.charge.max(charge), ..lease.stamp };
        let observed = match self.route.follower {
            None => hub.commit(lease.generation, key, changes, stamp, recorder)?,
            Some(satellite) => satellite.write(
                (self.container.rid(), hub),
                lease.generation,
                changes,
                stamp,
                recorder,
            )?,
        };
        let lsn = observed.range.lsn;
        self.observe(observed);
        Ok(lsn)
    }

    /// Notes the position of a point read that found this version, expired or not.
    pub(crate) fn observe_item(&mut self, state: &State, key: &Epk, found: Option<&Item>) {
        self.observe(match self.route.follower {
            None => state.observe_item(key, found, &self.shared.recorder),
            Some(_) => state.contents().observe_key(key),
        });
    }

    /// A script of the container, as it was when the request began.
    pub(crate) fn find_script(&mut self, kind: ScriptKind, name: &Name) -> Option<&'a Entry> {
        self.depend_on(self.catalog.resources_position);
        self.catalog.find(Feed::under(self.container.rid(), kind.rid_kind()), name).map(Arc::as_ref)
    }

    pub(crate) fn script_engine(&self) -> Result<&'a Arc<dyn ScriptEngine>> {
        let engine = self.shared.config.scripts.as_ref();
        engine.ok_or_else(|| Error::unsupported("running scripts without `Config::scripts`"))
    }

    /// What a read of many items may see. The caller may narrow its keys, and then admits it.
    pub(crate) fn view(&self, scope: &Scope) -> Result<View> {
        let contents = self.route.replica.read(|it| it.check_exists().map(|()| it.snapshot()))?;
        let keys = scope::resolve(self.container, &contents, scope)?;
        self.access.check_keys(&keys)?;
        Ok(View::new(contents, keys, self.now.second()))
    }

    pub(crate) fn admit_view(&mut self, view: &View) -> Result<()> {
        self.observe(view.observe());
        self.admit(&view.contents, view.contents.partitions_over(&view.keys))
    }

    pub(crate) fn logical_key(&self, given: Option<&PartitionKey>) -> Result<LogicalKey> {
        let value = self.container.key.whole(given)?;
        let epk = self.container.key.schema.hash(&value);
        self.access.check_key(&epk)?;
        Ok(LogicalKey::new(value, epk))
    }

    /// Admits work on one logical partition.
    pub(crate) fn admit_key(&mut self, given: Option<&PartitionKey>) -> Attempt<LogicalKey> {
        let mut key = self.logical_key(given)?;
        self.key = Some(fingerprint(&key.epk));
        let is_bounded =
            self.catalog.properties.options.consistency == Consistency::BoundedStaleness;
        if self.writes && is_bounded && self.route.follower.is_none() {
            routing::check_staleness(self.topology(), self.container, &key.epk, self.now.millis)?;
        }
        let partition_bytes = self.route.replica.read(|state| {
            state.check_exists()?;
            let index = state.contents().partition_index(&key.epk);
            let admission = self.admit(state.contents(), index..index + 1);
            // A request that goes on says for itself what it saw.
            admission.inspect_err(|_| self.observe_item(state, &key.epk, None))?;
            Result::<_>::Ok(state.contents().partitions[index].item_bytes)
        })?;
        let limit = self.features().key_storage_bytes;
        if self.writes && partition_bytes >= limit {
            key.excess_bytes = self.stored_bytes(&key.epk)?.checked_sub(limit);
        }
        Ok(key)
    }

    fn stored_bytes(&self, key: &Epk) -> Result<u64, Yield> {
        let of_key = |state: &State| {
            Some(state.contents().partition_of(key).indexes.get::<KeySizes>(&())?.bytes_of(key))
        };
        if self.route.replica.read(of_key).is_none() {
            self.thread.require(Work::Write)?;
            self.build_index::<KeySizes>(&(), &EpkRange::point(key.clone()));
        }
        Ok(self.route.replica.read(of_key).unwrap_or(0))
    }

    /// The cost is not known yet, and work that has been admitted runs to its end.
    fn admit(&mut self, contents: &Contents, serving: Range<usize>) -> Result<()> {
        let tokens = self.context.session_tokens()?;
        let multi_write = self.topology().multi_write;
        // The change feed has no tentative writes to wait for.
        let shows_tentative =
            self.route.follower.is_none_or(|it| std::ptr::eq(it.serving(), self.route.replica));
        let is_behind =
            |token| contents.is_behind(serving.clone(), token, multi_write && shows_tentative);
        if (self.reads || multi_write)
            && self.consistency() == Consistency::Session
            && tokens.iter().any(is_behind)
        {
            return Err(Error::session_not_available());
        }
        let refusal;
        (self.budgets, refusal) =
            self.container.meter.admit(self.claim(), serving, contents.partitions.len(), self.now);
        let Some(refusal) = refusal else { return Ok(()) };
        self.over_budget = true;
        if self.catalog.properties.settings.throttle {
            self.charge += cost::THROTTLED;
            return Err(refusal);
        }
        Ok(())
    }

    /// Notes a position that the request read at or wrote, for its session token.
    pub(crate) fn observe(&mut self, observed: Observed) {
        self.depend_on(observed.journal_position);
        let is_later = |old: &Observed| {
            old.range.id == observed.range.id && old.range.lsn > observed.range.lsn
        };
        self.observed = self.observed.take().filter(is_later).or(Some(observed));
    }

    /// Holds the reply back until the journal is durable up to this position.
    pub(crate) fn depend_on(&mut self, journal_position: u64) {
        self.journal_position = self.journal_position.max(journal_position);
    }

    /// Charges the budgets that were last admitted. The request must not yield after this.
    pub(crate) fn spend(&mut self, charge: Charge) {
        self.container.meter.spend(self.claim(), self.budgets.clone(), charge, self.now);
        self.charge += charge;
    }

    /// Charges the partition of that key for the engine's own work, which leaves it no debt.
    pub(crate) fn spend_unasked(&mut self, key: &Epk, charge: Charge) {
        let place =
            |contents: &Contents| (contents.partition_index(key), contents.partitions.len());
        let (index, count) = self.route.replica.read(|state| place(state.contents()));
        let meter = &self.container.meter;
        let budget = Meter::budget_index(meter.partitions(), index, count);
        let claim = Claim::of_engine(self.features(), false);
        meter.spend((self.route.region, claim), budget..budget + 1, charge, self.now);
        self.charge += charge;
    }

    /// Charges for one operation on an item, and counts it.
    pub(crate) fn spend_on(&mut self, action: &ItemAction, applied: &Applied) {
        self.spend(applied.charge);
        match applied.result.as_ref().map(|outcome| outcome.status) {
            _ if !action.writes() => self.done.reads += 1,
            Ok(Status::Created) => self.done.creates += 1,
            Ok(Status::NoContent) => self.done.deletes += 1,
            Ok(_) => self.done.updates += 1,
            Err(_) => {}
        }
    }

    /// Charges for one page of a query, and counts it.
    pub(crate) fn spend_on_query(&mut self, page: &QueryPage<'_>, charge: Charge) {
        self.spend(charge);
        self.done.queries += u64::from(page.is_first);
        self.container.count(|counters| counters.traffic.record_query(page));
    }

    pub(crate) fn check_nothing_spent(&self) {
        assert_eq!(self.charge, Charge::ZERO, "a request yielded after it had been charged");
    }

    pub(crate) fn finish(mut self) -> Receipt {
        let refused = self.over_budget && self.catalog.properties.settings.throttle;
        self.container.count(|counters| {
            counters.requests += self.charge;
            counters.over_budget += u64::from(self.over_budget);
            counters.refused += u64::from(refused);
            counters.peak.record(self.now.second(), self.charge);
            counters.traffic.record(self.done, self.key, self.now.second());
        });
        // A token is only as good as its permission.
        if matches!(self.context.principal, Principal::ResourceToken(_)) {
            self.depend_on(self.catalog.resources_position);
        }
        if self.reads && self.topology().stale_reads.is_some() {
            self.shared.count_read();
        }
        let present_usage = || self.route.replica.read(|state| state.contents().usage);
        let observed = self.observed.as_ref();
        Receipt {
            charge: self.charge,
            owner: Some(Arc::clone(&self.container.owner)),
            range: observed.map(|observed| observed.range),
            regional: observed
                .filter(|_| self.topology().version >= 0)
                .map(|it| self.regional_position(it)),
            usage: Some(observed.map_or_else(present_usage, |observed| observed.usage)),
            script_log: self.script_log,
            journal_position: self.journal_position,
            ..Receipt::default()
        }
    }

    fn regional_position(&self, Observed { range, local_lsns, .. }: &Observed) -> RegionalPosition {
        let topology = self.topology();
        let regional =
            topology.satellites().map(|id| (id.0, local_lsns.of(id).cast_signed())).collect();
        let followers = self.container.followers.list();
        // Under Strong a region replays a write before it serves anything, so it counts as there.
        let lagging = followers.iter().filter(|it| {
            let region = it.site.region;
            topology.is_up(region)
                && topology.lag_millis(region, self.catalog.properties.options.consistency) > 0
        });
        let lsns = lagging.filter(|it| !it.site.is_secondary).filter_map(|follower| {
            follower.confirmed.read(|state| Some(state.contents().partition_with_id(range.id)?.lsn))
        });
        RegionalPosition {
            token: SessionToken { version: topology.version, regional, ..range.session_token() },
            local_lsn: range.lsn + local_lsns.of(self.route.region),
            global_committed_lsn: lsns.fold(range.lsn, u64::min),
            read_regions: topology.regions.len() as u32 - 1,
        }
    }
}
