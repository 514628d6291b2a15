//! The change feed. Its position is an LSN, which travels in `etag` and holds across splits.

use std::borrow::Cow;
use std::ops::Bound;

use cosmolite_model::limits::PAGE_BYTES_MAX;
use cosmolite_model::{ChildKind, KeySchema, Object, RidKind, Value, json};

use itertools::{Either, Itertools};

use crate::metering::cost;
use crate::ops::txn::{Call, paging};
use crate::store::{Item, Partition, Version, View};
use crate::support::halt::Attempt;
use crate::{
    ChangeFeedMode, ChangeFeedRequest, Error, Event, FeedStart, Outcome, Page, Paging, Result,
    Work, feed_etag,
};

const WITHIN_RETENTION: &str = "You must read the change feed from within the retention period.";

pub(crate) fn execute(call: &mut Call<'_>, request: &ChangeFeedRequest) -> Attempt<Outcome> {
    if call.access.mask.is_some() {
        return Err(crate::access::needs_unmask("its change feed").into());
    }
    let view = call.view(&request.scope)?;
    let partition = match view.partitions() {
        [only] => only,
        _ if request.scope.epk.is_some() => return Err(Error::range_gone().into()),
        _ => {
            let text =
                "A change feed request must name one partition key or one partition key range.";
            return Err(Error::bad_request(text).into());
        }
    };
    let start = match request.start()? {
        FeedStart::Beginning => None,
        FeedStart::Now => Some(partition.lsn),
        FeedStart::After { lsn } => Some(lsn),
    };
    let transactions = partition.lsn.saturating_sub(start.unwrap_or(0));
    call.thread.allow_items(transactions.try_into().unwrap_or(usize::MAX), Work::Read)?;
    call.admit_view(&view)?;

    let mut page = Page::empty(RidKind::Child(ChildKind::Item), Some(call.container.rid()));

    let cut_at = match request.mode {
        ChangeFeedMode::LatestVersion => {
            let row = if call.context.reads_feed_metadata { with_metadata } else { with_lsn };
            let latest = latest_versions(&view, partition, start.unwrap_or(0), request);
            fill(&mut page, latest.map(|item| (item.lsn, row(item))), &request.paging)
        }
        ChangeFeedMode::AllVersionsAndDeletes => {
            fill(&mut page, all_versions(&view, partition, start)?, &request.paging)
        }
    };
    call.spend(cost::read(page.rows.len(), call.consistency()));
    // A position ahead of the range is echoed.
    let etag = feed_etag(cut_at.unwrap_or(partition.lsn.max(start.unwrap_or(0))));
    Ok(match page.count {
        0 => Outcome::NotModified { etag, is_feed: true },
        _ => Outcome::Page(Page { etag: Some(etag), ..page }),
    })
}

/// Takes the changes of whole LSNs until the page is full. Returns the last LSN if any are left.
fn fill(
    page: &mut Page,
    changes: impl Iterator<Item = (u64, String)>,
    paging: &Paging,
) -> Option<u64> {
    let mut last_lsn = None;
    for (lsn, changes) in &changes.chunk_by(|(lsn, _)| *lsn) {
        if !paging::has_room(page, paging) {
            return last_lsn;
        }
        let rows: Vec<_> = changes.map(|(_, row)| row).collect();
        let bytes_before_last: usize = rows.iter().rev().skip(1).map(String::len).sum();
        if page.count > 0 && page.rows.len() + bytes_before_last >= PAGE_BYTES_MAX {
            return last_lsn;
        }
        rows.iter().for_each(|row| page.push_row(row));
        last_lsn = Some(lsn);
    }
    None
}

fn latest_versions<'a>(
    view: &'a View,
    partition: &'a Partition,
    after_lsn: u64,
    request: &ChangeFeedRequest,
) -> impl Iterator<Item = &'a Item> {
    let later = partition.by_lsn.range((Bound::Excluded((after_lsn, u64::MAX)), Bound::Unbounded));
    let in_scope = partition.items_in(&view.keys);
    // A few keys' items are sorted for each page, if that is less work than passing over the others'.
    let pages = in_scope.len() / request.paging.size.rows() + 1;
    let items = if in_scope.len().saturating_mul(pages) < later.len() {
        let in_scope = in_scope.map(|((_, number), ())| partition.item(*number));
        let changed = in_scope.filter(|item| item.lsn > after_lsn);
        Either::Left(changed.sorted_unstable_by_key(|item| (item.lsn, item.number)))
    } else {
        Either::Right(later.map(|((_, number), ())| partition.item(*number)))
    };
    // SDKs repeat the start time beside the position, which overrides it.
    let since = request.modified_since.filter(|_| request.if_none_match.is_none());
    let is_recent =
        move |item: &Item| since.is_none_or(|since| i64::from(item.confirmed_at) > since);
    items.map(|item| &**item).filter(move |item| view.shows(item) && is_recent(item))
}

fn with_metadata(item: &Item) -> String {
    let (current, lsn, crts) = (with_lsn(item), item.lsn, item.confirmed_at);
    format!(r#"{{"current":{current},"metadata":{{"lsn":{lsn},"crts":{crts}}}}}"#)
}

fn with_lsn(item: &Item) -> String {
    let text = item.document.as_str();
    let row = format!("{},\"_lsn\":{}}}", &text[..text.len() - 1], item.lsn);
    // An item that was read from a feed and written back has a stale `_lsn`, which parsing drops.
    let deduplicated = text.contains("\"_lsn\":").then(|| json::parse(row.as_bytes()).ok());
    deduplicated.flatten().map_or(row, |value| value.to_string())
}

fn all_versions(
    view: &View,
    partition: &Partition,
    start: Option<u64>,
) -> Result<impl Iterator<Item = (u64, String)>> {
    let definition = &view.contents.definition;
    if definition.history_secs.is_none() {
        return Err(Error::bad_request(
            "Change Feed 'All Versions and Deletes' mode must be enabled. Set the container's \
             changeFeedPolicy.retentionDuration, or start Cosmolite with --continuous-backup.",
        ));
    }
    let start = start.ok_or_else(|| {
        Error::bad_request(format!(
            "FullFidelity Change Feed must have valid If-None-Match header. {WITHIN_RETENTION}"
        ))
    })?;
    let versions = partition.history.after(start).ok_or_else(|| {
        Error::bad_request(format!(
            "The requested position is outside the retention period of the change feed. {WITHIN_RETENTION}"
        ))
    })?;
    let in_scope = versions.filter(|(_, version)| view.keys.contains(&version.item.key));
    Ok(in_scope.map(|(lsn, version)| (lsn, describe(version, lsn, &definition.key.schema))))
}

fn describe(version: &Version, lsn: u64, schema: &KeySchema) -> String {
    let item = &version.item;
    let operation = match (version.event, version.previous_lsn) {
        (Event::Written, None) => "create",
        (Event::Written, Some(_)) => "replace",
        (Event::Deleted | Event::Expired, _) => "delete",
    };
    let is_delete = version.event != Event::Written;
    let metadata = Value::object([
        ("operationType", operation.into()),
        ("lsn", (lsn as i64).into()),
        ("crts", i64::from(version.at).into()),
        ("previousImageLSN", version.previous_lsn.map(|lsn| lsn as i64).into()),
        ("timeToLiveExpired", (version.event == Event::Expired).then_some(true).into()),
        ("id", is_delete.then_some(item.id.as_str()).into()),
        ("partitionKey", is_delete.then(|| key_members(item, schema)).into()),
    ]);
    let images = match version.event {
        Event::Written => Cow::from(item.document.as_str()),
        Event::Deleted => format!("{{}},\"previous\":{}", item.document.as_str()).into(),
        Event::Expired => "{}".into(),
    };
    format!("{{\"current\":{images},\"metadata\":{metadata}}}")
}

fn key_members(item: &Item, schema: &KeySchema) -> Object {
    let members = schema.paths.iter().map(|path| {
        let value = path.find(item.document.view()).map(|value| value.to_value());
        (path.segments().join("/").into(), value.into())
    });
    members.collect()
}
