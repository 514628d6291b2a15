//! The figures that the control API reports.

use std::ops::Add;

use crate::catalog::{Catalog, Container, Shared};
use crate::{Billing, Charge, ContainerStats, Prices, Stats};

pub(crate) fn stats(shared: &Shared) -> Stats {
    let (catalog, clock, prices) = (shared.catalog(), shared.clock.reading(), shared.config.prices);
    let bills = catalog.meters().into_iter().map(|(meter, _)| meter.estimate(clock.now, prices));
    Stats {
        billing: catalog.properties.billing,
        clock,
        containers: catalog
            .containers()
            .map(|it| container_stats(&catalog, it, clock.now, prices))
            .collect(),
        prices,
        estimated_bill: bills.fold(catalog.closed_bills, Add::add),
    }
}

fn container_stats(
    catalog: &Catalog,
    container: &Container,
    now: u32,
    prices: Prices,
) -> ContainerStats {
    let mut names =
        catalog.lineage(container.rid()).into_iter().map(|it| it.resource.id.to_string());
    let counters = container.count(|counters| *counters);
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
        billed_ru: match catalog.properties.billing {
            Billing::Provisioned => Charge::ZERO,
            Billing::Serverless => counters.requests + counters.expiry,
        },
        throttled: counters.throttled,
        default_ttl: default_ttl.as_number(),
        partitions,
        throughput: container.meter.throughput(),
        shared_throughput: container.meter.shared,
        estimated_bill: container.meter.estimate(now, prices),
    }
}
