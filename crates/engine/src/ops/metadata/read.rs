//! Reading, listing and querying resources.

use std::sync::Arc;

use cosmolite_model::{ChildKind, Document, RidKind, Value};
use cosmolite_sql::GatewayRefusal;

use super::conflict_scope::ConflictScope;
use super::locate::Located;
use crate::catalog::{Catalog, Entry, Feed, Shared};
use crate::metering::cost;
use crate::ops::query;
use crate::ops::txn::paging;
use crate::store::{Contents, SharedPartition};
use crate::support::halt::Attempt;
use crate::{
    Charge, Consistency, Error, MetadataAction, MetadataCall, MetadataOptions, Outcome, Receipt,
    ResourceReply, ScriptKind, Thread, Usage, Work,
};

pub(super) fn execute(
    shared: &Shared,
    catalog: &Catalog,
    MetadataCall { action, options, .. }: &MetadataCall,
    located: &Located,
    thread: Thread,
    receipt: &mut Receipt,
) -> Attempt<Outcome> {
    let feed = located.feed;
    let numbered = |entry: &Entry| (entry.resource.sequence, present(entry, options));
    let scope = ConflictScope::of(catalog, feed, &options.scope)?;
    if scope.is_some() {
        // Any number of conflicts may be passed over, and each is parsed for its key.
        thread.require(Work::Metadata)?;
    }
    let in_scope = |entry: &&Arc<Entry>| scope.as_ref().is_none_or(|scope| scope.holds(entry));
    let page = match action {
        MetadataAction::List { paging } => {
            let listed = catalog.list(feed, paging::first_number(paging)?);
            thread.allow_items(listed.len().min(paging.size.rows()), Work::Metadata)?;
            paging::fill(feed, listed.filter(in_scope).map(|entry| numbered(entry)), paging)
        }
        // Conflicts, like items, belong to partitions.
        MetadataAction::Query { .. }
            if options.lacks_scope && feed.kind == RidKind::Child(ChildKind::Conflict) =>
        {
            return Err(GatewayRefusal::CrossPartitionDisabled { plan: None }.into());
        }
        MetadataAction::Query { body, paging } => {
            thread.allow_items(catalog.count(feed), Work::Metadata)?;
            let rows: Vec<_> =
                catalog.list(feed, 0).filter(in_scope).map(|entry| numbered(entry)).collect();
            query::over_resources(feed, &rows, body, paging, shared.clock.now(), thread)?
        }
        MetadataAction::Read { .. } => {
            let bytes = located.target.as_ref().map_or(0, |it| it.resource.document.user_bytes());
            let is_database = feed.kind == RidKind::Database;
            receipt.charge = if is_database { cost::CATALOG_READ } else { read_charge(bytes) };
            let now = shared.clock.now().second();
            return Ok(read_one(catalog, located.existing()?, options, now, receipt));
        }
        _ => return Err(Error::method_not_allowed().into()),
    };
    receipt.charge = match feed.kind {
        RidKind::Database | RidKind::Container => cost::CATALOG_READ,
        _ => read_charge(page.rows.len()),
    };
    Ok(Outcome::Page(page))
}

fn read_one(
    catalog: &Catalog,
    entry: &Entry,
    options: &MetadataOptions,
    now: u32,
    receipt: &mut Receipt,
) -> Outcome {
    let etag = entry.resource.etag;
    if options.conditions.client_has(etag) {
        return Outcome::NotModified { etag: etag.to_string(), is_feed: false };
    }
    let mut reply = reply(catalog, entry, options, false, receipt);
    if let Some(container) = entry.container() {
        if options.quota_info {
            let scripts = ScriptKind::ALL
                .map(|kind| catalog.count(Feed::under(entry.rid(), kind.rid_kind())));
            let usage = container.replica.read(|state| state.contents().usage);
            receipt.usage = Some(Usage { scripts: Some(scripts), ..usage });
            let reindexing = catalog.reindexing(entry.rid());
            receipt.index_progress = Some(reindexing.map_or(100, |job| job.percent_done(now)));
        }
        if options.partition_statistics {
            let statistics = container.replica.read(|state| statistics(state.contents()));
            reply.document = reply.document.with_member("statistics", statistics);
        }
    }
    Outcome::Resource(reply)
}

pub(super) fn reply(
    catalog: &Catalog,
    entry: &Entry,
    options: &MetadataOptions,
    created: bool,
    receipt: &mut Receipt,
) -> ResourceReply {
    receipt.shares_throughput = entry.container().is_some_and(|container| container.meter.shared);
    receipt.offer_replace_pending =
        entry.provision().is_some() && catalog.jobs_of(entry.rid()).next().is_some();
    let min_throughput =
        entry.provision().map(|it| it.offer.minimum(catalog.offer_scope(it.owner)));
    let (document, etag) = (present(entry, options), entry.resource.etag);
    ResourceReply { created, document, etag, item_lsn: None, min_throughput }
}

/// A permission gets a new token each time that it is shown.
fn present(entry: &Entry, options: &MetadataOptions) -> Document {
    let document = &entry.resource.document;
    match options.tokens.as_ref().zip(entry.grant()) {
        Some((tokens, grant)) => document.with_member("_token", tokens.mint(grant).into()),
        None => document.clone(),
    }
}

/// The size of each physical partition.
fn statistics(contents: &Contents) -> Value {
    let describe = |partition: &SharedPartition| {
        Value::object([
            ("id", partition.range.id.to_string().into()),
            ("sizeInKB", (partition.item_bytes.div_ceil(1024) as i64).into()),
            ("documentCount", (partition.by_number.len() as i64).into()),
            ("partitionKeys", Vec::new().into()),
        ])
    };
    contents.partitions.iter().map(describe).collect::<Vec<_>>().into()
}

fn read_charge(bytes: usize) -> Charge {
    cost::read(bytes, Consistency::Session)
}
