//! The figures that the control API reports.

use std::ops::Add;

use crate::catalog::{Catalog, Container};
use crate::{Account, BillEstimate, Billing, Charge, ContainerStats, Stats};

pub(crate) fn stats(account: &Account) -> Stats {
    let (clock, config) = (account.clock(), &account.config);
    let catalog = account.catalog.read();
    let bills =
        catalog.meters().into_iter().map(|(meter, _)| meter.estimate(clock.now, config.prices));
    Stats {
        billing: config.billing,
        clock,
        containers: catalog
            .containers()
            .map(|container| container_stats(account, &catalog, container, clock.now))
            .collect(),
        prices: config.prices,
        estimated_bill: bills.fold(BillEstimate::default(), Add::add),
    }
}

fn container_stats(
    account: &Account,
    catalog: &Catalog,
    container: &Container,
    now: u32,
) -> ContainerStats {
    let mut names =
        catalog.lineage(container.rid()).into_iter().map(|resource| resource.id.to_string());
    let (contents, tally) = (container.snapshot(), *container.tally.lock());
    let expired = contents.count_expired(now);
    ContainerStats {
        database: names.next().unwrap_or_default(),
        id: names.next().unwrap_or_default(),
        items: (contents.by_number.len() - expired) as u64,
        expired_pending: expired as u64,
        expired_purged: tally.purged,
        request_ru: tally.requests,
        expiry_ru: tally.expiry,
        billed_ru: match account.config.billing {
            Billing::Provisioned => Charge::ZERO,
            Billing::Serverless => tally.requests + tally.expiry,
        },
        throttled: tally.throttled,
        default_ttl: contents.definition.ttl.default.as_number(),
        partitions: contents.partitions.len(),
        throughput: container.meter.throughput(),
        shared_throughput: container.meter.shared,
        estimated_bill: container.meter.estimate(now, account.config.prices),
    }
}
