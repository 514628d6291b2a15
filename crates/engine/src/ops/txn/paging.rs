//! Pages of a plain feed. A continuation holds the number of the next row rather than an offset,
//! so it survives writes, deletes and splits.

use cosmolite_model::Document;
use cosmolite_model::limits::PAGE_BYTES_MAX;

use crate::catalog::Feed;
use crate::{Error, Page, Paging, Result};

const TOKEN_PREFIX: &str = "+FEED:";

pub(crate) fn first_number(paging: &Paging) -> Result<u64> {
    let Some(token) = paging.continuation.as_deref().filter(|token| !token.is_empty()) else {
        return Ok(0);
    };
    let number = token.strip_prefix(TOKEN_PREFIX).and_then(|number| number.parse().ok());
    number.ok_or_else(Error::invalid_continuation)
}

/// `rows` come with their numbers, in rising order.
pub(crate) fn fill(
    feed: Feed,
    rows: impl Iterator<Item = (u64, Document)>,
    paging: &Paging,
) -> Page {
    let mut page = Page::empty(feed.kind, feed.parent);
    for (number, row) in rows {
        if !has_room(&page, paging) {
            page.continuation = Some(format!("{TOKEN_PREFIX}{number}"));
            break;
        }
        page.push_row(row.as_str());
    }
    page
}

/// As on the service, a page ends after the row that takes it past its size.
pub(crate) fn has_room(page: &Page, paging: &Paging) -> bool {
    page.count < paging.size.rows() && page.rows.len() < PAGE_BYTES_MAX
}
