//! The figures that the control API reports.

use std::ops::Add;

use crate::catalog::{Catalog, Container, Shared};
use crate::ops::{replication, secondary_index};
use crate::{BillEstimate, Billing, Charge, ContainerStats, Prices, Region, RegionStats, Stats};

pub(crate) fn stats(shared: &Shared) -> Stats {
    replication::catch_up_all(shared);
    secondary_index::catch_up_all(shared, None);
    let (catalog, clock, prices) = (shared.catalog(), shared.clock.reading(), shared.config.prices);
    let bills = catalog.meters().into_iter().map(|(meter, _)| meter.estimate(clock.now, prices));
    let estimated_bill = bills.fold(catalog.closed_bills, Add::add);
    let regions = catalog.properties.topology.regions.iter();
    let now_millis = shared.clock.now().millis;
    Stats {
        regions: regions
            .map(|region| region_stats(&catalog, region, estimated_bill, now_millis))
            .collect(),
        billing: catalog.properties.options.billing,
        clock,
        containers: catalog
            .containers()
            .map(|it| container_stats(&catalog, it, clock.now, prices))
            .collect(),
        prices,
        estimated_bill,
    }
}

fn region_stats(
    catalog: &Catalog,
    region: &Region,
    bill: BillEstimate,
    now_millis: u64,
) -> RegionStats {
    let topology = &catalog.properties.topology;
    let share = |cost: f64| cost / topology.regions.len() as f64;
    let spent: Vec<_> =
        catalog.meters().iter().map(|(meter, _)| meter.spent_in(region.id)).collect();
    let mut stats = RegionStats {
        name: region.name.clone(),
        hub: region.id == topology.hub,
        writable: topology.multi_write || region.id == topology.hub,
        up: region.is_up(),
        lag_seconds: region.lag.as_secs_f64(),
        incoming_writes: 0,
        unconfirmed_writes: 0,
        behind_seconds: 0.0,
        request_ru: spent.iter().map(|(requests, _)| *requests).sum(),
        replication_ru: spent.iter().map(|(_, replication)| *replication).sum(),
        estimated_bill: BillEstimate {
            manual: share(bill.manual),
            autoscale: share(bill.autoscale),
            serverless: share(bill.serverless),
        },
    };
    for container in catalog.containers() {
        let Some(follower) = container.followers.of(region.id) else { continue };
        let (log, confirmed) =
            container.replica.read(|it| (it.log.clone(), it.contents().local_lsns.of(region.id)));
        stats.unconfirmed_writes += follower.tentative().range(confirmed + 1..).len() as u64;
        let entries = log.iter().flat_map(|log| log.from(follower.next_entry()));
        for entry in entries.filter(|entry| entry.commit.is_some()) {
            stats.incoming_writes += 1;
            let age = now_millis.saturating_sub(entry.stamp.millis) as f64 / 1000.0;
            stats.behind_seconds = stats.behind_seconds.max(age);
        }
    }
    stats
}

fn container_stats(
    catalog: &Catalog,
    container: &Container,
    now: u32,
    prices: Prices,
) -> ContainerStats {
    let mut names =
        catalog.lineage(container.rid()).into_iter().map(|it| it.resource.id.to_string());
    let counters = container.count(|counters| counters.clone());
    let (stored, expired, default_ttl, partitions) = container.replica.read(|state| {
        let contents = state.contents();
        let expired = contents.count_expired(now) as u64;
        (contents.usage.items, expired, contents.definition.ttl.default, contents.partitions.len())
    });
    ContainerStats {
        database: names.next().unwrap_or_default(),
        id: names.next().unwrap_or_default(),
        items: stored - expired,
        expired_pending: expired,
        expired_purged: counters.purged,
        request_ru: counters.requests,
        expiry_ru: counters.expiry,
        billed_ru: match catalog.properties.options.billing {
            Billing::Provisioned => Charge::ZERO,
            Billing::Serverless => counters.requests + counters.expiry,
        },
        throttled: counters.over_budget,
        refused: counters.refused,
        peak_ru_per_second: counters.peak.highest,
        peak_backlog: counters.peak_backlog as u64,
        would_throttle: container
            .meter
            .would_throttle(counters.over_budget > 0, counters.peak.highest_met),
        traffic: counters.traffic.report(),
        default_ttl: default_ttl.as_number(),
        partitions,
        throughput: container.meter.throughput(),
        shared_throughput: container.meter.shared,
        estimated_bill: container.meter.estimate(now, prices),
    }
}
