//! Which region serves a request, from which replica, and what a region refuses.

use std::sync::Arc;

use cosmolite_model::{Epk, EpkRange};

use super::scope;
use crate::catalog::{Catalog, Container, Follower, Shared, Site};
use crate::store::{Contents, Replica};
use crate::{
    Consistency, Context, DataCall, Error, Operation, ReadStrategy, RegionId, Result, Scope,
    Status, Topology, substatus,
};

/// Where a call on items runs.
#[derive(Clone, Copy)]
pub(crate) struct Route<'a> {
    /// The region whose budget it draws on.
    pub(crate) region: RegionId,
    /// `None` stands for the hub's replica.
    pub(crate) follower: Option<&'a Follower>,
    pub(crate) replica: &'a Replica,
}

impl<'a> Route<'a> {
    pub(crate) fn hub(catalog: &Catalog, container: &'a Container) -> Self {
        Self {
            region: catalog.properties.topology.hub,
            follower: None,
            replica: &container.replica,
        }
    }

    pub(crate) fn to(
        region: RegionId,
        container: &'a Container,
        follower: Option<&'a Follower>,
        request: &DataCall,
    ) -> Self {
        let replica = match (follower, request) {
            (None, _) => &container.replica,
            // A tentative write is not in the change feed until it has been confirmed.
            (Some(follower), DataCall::ChangeFeed(_)) => &follower.confirmed,
            (Some(follower), _) => follower.serving(),
        };
        Self { region, follower, replica }
    }
}

/// The region that a request has come to, if that serves it.
pub(crate) fn region(
    topology: &Topology,
    context: &Context,
    operation: &Operation,
) -> Result<RegionId> {
    let id = context.region.unwrap_or(topology.hub);
    let is_data = matches!(operation, Operation::Data { .. });
    // The global endpoint can always describe the account.
    if context.region.is_some() || is_data || operation.writes() {
        topology.serving(id)?;
    }
    let needs_hub = if operation.writes() {
        !is_data && !topology.multi_write
    } else {
        context.hub_region_only
    };
    if needs_hub && id != topology.hub { Err(wrong_region()) } else { Ok(id) }
}

/// The follower that serves a call on items in this region. `None` stands for the hub's replica.
pub(crate) fn follower(
    shared: &Shared,
    catalog: &Catalog,
    container: &Container,
    region: RegionId,
    request: &DataCall,
    context: &Context,
) -> Result<Option<Arc<Follower>>> {
    let (topology, account_level) =
        (&*catalog.properties.topology, catalog.properties.options.consistency);
    if !topology.is_replicated() {
        return Ok(None);
    }
    let has_moved_ranges = !topology.moved_ranges.is_empty();
    let moved_to = has_moved_ranges
        .then(|| topology.moved_to(container.rid(), &keys_of(container, request)))
        .flatten();
    let is_writer = context.region.is_none() || region == moved_to.unwrap_or(topology.hub);
    if !request.writes() {
        let is_quorum_read = context.read_level(account_level) >= Consistency::BoundedStaleness;
        let secondary =
            container.followers.at(Site { region, is_secondary: true }).filter(|secondary| {
                !is_quorum_read
                    && shared.next_read_is_stale(topology)
                    && has_caught_up(secondary, context, topology)
            });
        return Ok(secondary.or_else(|| container.followers.of(region).filter(|_| !is_writer)));
    }
    if !is_writer {
        let satellite = container
            .followers
            .of(region)
            .filter(|_| topology.multi_write && context.allows_tentative_writes);
        return satellite.map(Some).ok_or_else(wrong_region);
    }
    if account_level == Consistency::Strong && !topology.has_quorum() {
        return Err(Error::unavailable(
            "Too many regions are down for a write at Strong consistency.",
        ));
    }
    Ok(None)
}

/// A client with a session tries the region's other replica when this one is behind.
fn has_caught_up(secondary: &Follower, context: &Context, topology: &Topology) -> bool {
    let tokens = context.session_tokens().unwrap_or_default();
    let is_behind = |contents: &Contents, token| {
        contents.is_behind(0..contents.partitions.len(), token, topology.multi_write)
    };
    secondary.confirmed.read(|state| !tokens.iter().any(|token| is_behind(state.contents(), token)))
}

/// Writes pay for the bound of Bounded Staleness, so that no read has to.
pub(super) fn check_staleness(
    topology: &Topology,
    container: &Container,
    key: &Epk,
    now: u64,
) -> Result<()> {
    let bound = topology.staleness_bound;
    let lsn = |replica: &Replica| replica.read(|state| state.contents().partition_of(key).lsn);
    let is_too_far_behind = |follower: &Arc<Follower>| {
        let is_overdue =
            |millis: u64| now.saturating_sub(millis) >= u64::from(bound.seconds) * 1000;
        let writes_behind = lsn(&container.replica).saturating_sub(lsn(&follower.confirmed));
        let log = container.replica.read(|state| state.log.clone()).unwrap_or_default();
        let overdue =
            log.from(follower.next_entry()).take_while(|entry| is_overdue(entry.stamp.millis));
        let mut overdue = overdue.filter_map(|entry| entry.commit.as_ref());
        writes_behind >= bound.writes
            || (writes_behind > 0 && overdue.any(|it| it.range.keys.contains(key)))
    };
    let can_lag = |follower: &&Arc<Follower>| {
        let Site { region, is_secondary } = follower.site;
        !is_secondary
            && topology.is_up(region)
            && topology.lag_millis(region, Consistency::BoundedStaleness) > 0
    };
    if container.followers.list().iter().filter(can_lag).any(is_too_far_behind) {
        let text = "A region has fallen as far behind as Bounded Staleness allows. Retry once it has caught up.";
        let mut error = Error::plain(Status::TooManyRequests, text);
        error.retry_after_ms = Some(1000);
        return Err(error.with_substatus(substatus::STALENESS_BOUND_EXCEEDED));
    }
    Ok(())
}

/// The keys that a call is about. One that names them wrongly is refused later.
fn keys_of(container: &Container, request: &DataCall) -> EpkRange {
    let of_key = |key: &Option<_>| Scope { key: key.clone(), ..Scope::default() };
    let scope = match request {
        DataCall::Item { key, .. }
        | DataCall::DeleteByKey { key }
        | DataCall::Execute { key, .. } => &of_key(key),
        DataCall::Batch(batch) => &batch.scope,
        DataCall::ReadFeed { scope, .. } => scope,
        DataCall::ChangeFeed(request) => &request.scope,
        DataCall::Query(request) => &request.scope,
        DataCall::QueryPlan { .. } => return EpkRange::full(),
    };
    let resolved =
        container.replica.read(|state| scope::resolve(container, state.contents(), scope));
    resolved.unwrap_or_else(|_| EpkRange::full())
}

fn wrong_region() -> Error {
    Error::plain(Status::Forbidden, "The requested operation cannot be performed at this region")
        .with_substatus(substatus::WRITE_FORBIDDEN)
}

impl Context {
    /// The level at which the request reads.
    pub(crate) fn read_level(&self, of_account: Consistency) -> Consistency {
        match self.read_strategy {
            None => self.consistency.unwrap_or(of_account),
            Some(ReadStrategy::Eventual) => Consistency::Eventual,
            Some(ReadStrategy::Session) => Consistency::Session,
            // A read at Bounded Staleness is just that: the region's newest data, from two replicas.
            Some(ReadStrategy::LatestCommitted) => Consistency::BoundedStaleness,
            Some(ReadStrategy::GlobalStrong) => Consistency::Strong,
        }
    }
}
