use cosmolite_model::{ChildKind, Document, RidKind};
use cosmolite_sql::GatewayRefusal;

use super::{containers, locate, permissions};
use crate::catalog::{Catalog, Feed};
use crate::metering::cost;
use crate::ops::query;
use crate::ops::txn::paging;
use crate::support::pace::Pace;
use crate::{
    Account, Charge, Consistency, Context, Error, MetadataAction, MetadataCall, MetadataOptions,
    Outcome, Receipt, Resource, ResourceReply, Result,
};

pub(super) fn execute(
    account: &Account,
    call: &MetadataCall,
    context: &Context,
    pace: Pace,
    receipt: &mut Receipt,
) -> Result<Outcome> {
    let catalog = account.catalog.read();
    let located = locate(&catalog, call, context, receipt)?;
    let (feed, options) = (located.feed, &call.options);
    let numbered = |resource: &Resource| (resource.sequence, present(resource, options));
    match &call.action {
        MetadataAction::List { paging } => {
            let listed = catalog.list(feed, paging::first_number(paging)?);
            let page = paging::fill(feed, listed.map(|resource| numbered(resource)), paging);
            receipt.charge = list_charge(feed, page.rows.len());
            Ok(Outcome::Page(page))
        }
        // Conflicts, like items, belong to partitions.
        MetadataAction::Query { .. }
            if options.lacks_scope && feed.kind == RidKind::Child(ChildKind::Conflict) =>
        {
            Err(GatewayRefusal::CrossPartitionDisabled { plan: None }.into())
        }
        MetadataAction::Query { body, paging } => {
            let rows: Vec<_> = catalog.list(feed, 0).map(|resource| numbered(resource)).collect();
            drop(catalog);
            let page = query::over_resources(account, feed, &rows, body, paging, pace)?;
            receipt.charge = list_charge(feed, page.rows.len());
            Ok(Outcome::Page(page))
        }
        MetadataAction::Read { .. } => {
            let bytes =
                located.target.as_ref().map_or(0, |resource| resource.document.user_bytes());
            let is_database = feed.kind == RidKind::Database;
            receipt.charge = if is_database { cost::CATALOG_READ } else { read_charge(bytes) };
            read_one(&catalog, located.existing()?, options, receipt)
        }
        _ => Err(Error::method_not_allowed()),
    }
}

fn read_one(
    catalog: &Catalog,
    resource: &Resource,
    options: &MetadataOptions,
    receipt: &mut Receipt,
) -> Result<Outcome> {
    if options.conditions.client_has(resource.etag) {
        return Ok(Outcome::NotModified { etag: resource.etag.to_string(), is_feed: false });
    }
    let mut reply = reply(catalog, resource, options, false);
    if let Some(container) = catalog.container_by_rid(resource.rid) {
        if options.quota_info {
            receipt.usage = Some(containers::usage(catalog, container));
        }
        if options.partition_statistics {
            reply.document =
                reply.document.with_member("statistics", containers::statistics(container));
        }
    }
    Ok(Outcome::Resource(reply))
}

pub(super) fn reply(
    catalog: &Catalog,
    resource: &Resource,
    options: &MetadataOptions,
    created: bool,
) -> ResourceReply {
    let offered =
        (resource.rid.kind() == RidKind::Offer).then(|| catalog.provision_of_offer(resource.rid));
    let min_throughput = offered
        .flatten()
        .map(|(owner, provision)| provision.offer.minimum(catalog.offer_scope(owner)));
    let document = present(resource, options);
    ResourceReply { created, document, etag: resource.etag, item_lsn: None, min_throughput }
}

/// A permission gets a new token each time that it is shown.
fn present(resource: &Resource, options: &MetadataOptions) -> Document {
    match &options.tokens {
        Some(tokens) if resource.rid.kind() == RidKind::Permission => {
            let token = tokens.mint(&permissions::grant(resource));
            resource.document.with_member("_token", token.into())
        }
        _ => resource.document.clone(),
    }
}

fn list_charge(feed: Feed, page_bytes: usize) -> Charge {
    match feed.kind {
        RidKind::Database | RidKind::Container => cost::CATALOG_READ,
        _ => read_charge(page_bytes),
    }
}

fn read_charge(bytes: usize) -> Charge {
    cost::read(bytes, Consistency::Session)
}
