//! The change feed. Its position is an LSN, which travels in `etag` and holds across splits.

use std::borrow::Cow;
use std::ops::Bound;

use cosmolite_model::{ChildKind, KeySchema, Object, RidKind, Value, json};

use crate::metering::cost;
use crate::ops::txn::{Call, paging};
use crate::store::{Item, Partition, Version, View};
use crate::{ChangeFeedMode, ChangeFeedRequest, Error, Event, Outcome, Page, Paging, Result};

pub(super) fn execute(call: &mut Call<'_>, request: &ChangeFeedRequest) -> Result<Outcome> {
    let view = call.view(&request.scope)?;
    let [partition] = &view.contents.partitions[view.contents.partitions_over(&view.keys)] else {
        let text = "A change feed request must name one partition key or one partition key range.";
        return Err(if request.scope.epk.is_some() {
            Error::range_gone()
        } else {
            Error::bad_request(text)
        });
    };
    let start = parse_position(request.if_none_match.as_deref(), partition.lsn)?;
    let transactions = partition.lsn.saturating_sub(start.unwrap_or(0));
    call.pace.allow_items(transactions.try_into().unwrap_or(usize::MAX))?;
    call.admit_view(&view)?;
    let mut page = Page::empty(RidKind::Child(ChildKind::Item), Some(call.container.rid()));
    let latest = || latest_versions(&view, partition, start.unwrap_or(0), request.modified_since);
    let cut_at = match request.mode {
        ChangeFeedMode::LatestVersion => {
            fill(&mut page, latest().map(|item| (item.lsn, with_lsn(item))), &request.paging)
        }
        ChangeFeedMode::LatestVersionWithMetadata => {
            fill(&mut page, latest().map(|item| (item.lsn, with_metadata(item))), &request.paging)
        }
        ChangeFeedMode::AllVersionsAndDeletes => {
            fill(&mut page, all_versions(&view, partition, start)?, &request.paging)
        }
    };
    call.spend(cost::read(page.rows.len(), call.consistency()));
    // A position ahead of the range is echoed.
    let etag = format!("\"{}\"", cut_at.unwrap_or(partition.lsn.max(start.unwrap_or(0))));
    Ok(match page.count {
        0 => Outcome::NotModified { etag, is_feed: true },
        _ => Outcome::Page(Page { etag: Some(etag), ..page }),
    })
}

/// The LSN after which to read; `None` for the beginning.
fn parse_position(header: Option<&str>, newest_lsn: u64) -> Result<Option<u64>> {
    match header.map(|header| header.trim().trim_matches('"')) {
        None | Some("") => Ok(None),
        Some("*") => Ok(Some(newest_lsn)),
        Some(lsn) => lsn
            .parse()
            .map(Some)
            .map_err(|_| Error::bad_request("Change feed token format is invalid")),
    }
}

/// Takes whole transactions until the page is full. Returns the last one's LSN if any are left.
fn fill(
    page: &mut Page,
    changes: impl Iterator<Item = (u64, String)>,
    paging: &Paging,
) -> Option<u64> {
    let mut last_lsn = None;
    for (lsn, row) in changes {
        if last_lsn != Some(lsn) && !paging::has_room(page, row.len(), paging) {
            return last_lsn;
        }
        page.push_row(&row);
        last_lsn = Some(lsn);
    }
    None
}

fn latest_versions<'a>(
    view: &'a View,
    partition: &'a Partition,
    after_lsn: u64,
    modified_since: Option<i64>,
) -> impl Iterator<Item = &'a Item> {
    let later = partition.by_lsn.range((Bound::Excluded((after_lsn, u64::MAX)), Bound::Unbounded));
    let is_recent =
        move |item: &Item| modified_since.is_none_or(|since| i64::from(item.ts()) >= since);
    later.map(|(_, item)| &**item).filter(move |item| view.shows(item) && is_recent(item))
}

fn with_metadata(item: &Item) -> String {
    let (current, lsn, crts) = (with_lsn(item), item.lsn, item.ts());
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
        Error::bad_request("FullFidelity Change Feed must have valid If-None-Match header.")
    })?;
    let versions = partition.history.after(start).ok_or_else(|| {
        Error::bad_request(
            "The requested position is outside the retention period of the change feed.",
        )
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
