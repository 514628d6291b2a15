//! The `pkranges` feed, from which clients build their routing maps.

use std::sync::Arc;

use cosmolite_model::{ChildKind, Rid, RidKind};
use serde_json::json;

use crate::catalog::Container;
use crate::store::KeyRange;
use crate::{Outcome, Page, Receipt, feed_etag, feed_position};

/// On the service the rids of a container's key ranges are numbered from here.
const FIRST_RANGE_NUMBER: u64 = 2;

/// With the etag of an earlier list, only what has changed since: the last revision of each range
/// in that list which has been split, and the ranges that took its place.
pub(crate) fn list(
    container: &Container,
    if_none_match: Option<&str>,
    receipt: &mut Receipt,
) -> Outcome {
    let (ranges, next_id) = container.replica.read(|state| {
        let contents = state.contents();
        receipt.journal_position = contents.layout_position;
        let ranges: Vec<_> = contents.partitions.iter().map(|it| Arc::clone(&it.range)).collect();
        (ranges, u64::from(contents.next_range_id()))
    });
    // Counting from the rid keeps the etag of a deleted container from matching its namesake's.
    let origin = container.rid().number();
    let etag = feed_etag(origin + next_id);
    let held = if_none_match.and_then(|etag| feed_position(etag)?.checked_sub(origin));
    if held == Some(next_id) {
        return Outcome::NotModified { etag, is_feed: true };
    }
    let first_new_id = held.filter(|held| *held < next_id).unwrap_or(0);
    let mut page = Page::empty(RidKind::Child(ChildKind::KeyRange), Some(container.rid()));
    let new: Vec<_> = ranges
        .iter()
        .filter(|range| u64::from(range.id) >= first_new_id)
        .map(Arc::as_ref)
        .collect();
    let known_parents =
        |range: &KeyRange| range.parents.partition_point(|id| u64::from(*id) < first_new_id);
    let count = ranges.len();
    for family in new.chunk_by(|left, right| {
        left.parents[..known_parents(left)] == right.parents[..known_parents(right)]
    }) {
        if let Some(parent) = KeyRange::ancestor(family, known_parents(family[0])) {
            page.push_row(&describe(&parent, "splitting", container.rid(), count));
        }
    }
    new.iter().for_each(|range| page.push_row(&describe(range, "online", container.rid(), count)));
    Outcome::Page(Page { etag: Some(etag), ..page })
}

fn describe(range: &KeyRange, status: &str, container: Rid, range_count: usize) -> String {
    let rid = Rid::child(container, ChildKind::KeyRange, FIRST_RANGE_NUMBER + u64::from(range.id));
    let description = json!({
        "id": range.id.to_string(),
        "_rid": rid,
        "_self": rid.self_link(),
        "_etag": range.etag.to_string(),
        "_ts": range.etag.ts,
        "minInclusive": range.keys.start,
        "maxExclusive": range.keys.end,
        "ridPrefix": range.id,
        "throughputFraction": 1.0 / range_count as f64,
        "status": status,
        "parents": range.parents.iter().map(u32::to_string).collect::<Vec<_>>(),
    });
    description.to_string()
}
