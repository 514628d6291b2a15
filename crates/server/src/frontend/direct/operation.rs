//! From a request's operation, resource type and names to a verb and a path.

use std::borrow::Cow;

use cosmolite_engine::{Error, Result};
use cosmolite_model::Rid;
use http::Method;

use crate::codec::rntbd::Head;
use crate::protocol::ResourcePath;

const RESOURCE_ID: u16 = 0x00;

/// A feed, and the token that names a resource in it.
type Level = (&'static str, u16);

const DATABASE: Level = ("dbs", 0x15);
const CONTAINER: Level = ("colls", 0x16);
const ITEM: Level = ("docs", 0x17);
const USER: Level = ("users", 0x19);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operation {
    Create,
    Patch,
    Read,
    ReadFeed,
    Delete,
    Replace,
    Execute,
    SqlQuery,
    Query,
    Head,
    HeadFeed,
    Upsert,
    Batch,
}

impl Operation {
    pub(super) fn of(head: &Head) -> Result<Self> {
        Ok(match head.code >> 16 {
            0x01 => Self::Create,
            0x02 => Self::Patch,
            0x03 => Self::Read,
            0x04 => Self::ReadFeed,
            0x05 => Self::Delete,
            0x06 => Self::Replace,
            0x08 => Self::Execute,
            0x09 => Self::SqlQuery,
            0x0F => Self::Query,
            0x11 => Self::Head,
            0x12 => Self::HeadFeed,
            0x13 => Self::Upsert,
            0x25 => Self::Batch,
            other => return Err(Error::unsupported(&format!("the RNTBD operation {other:#04x}"))),
        })
    }

    pub(super) fn method(self) -> Method {
        match self {
            Self::Read | Self::ReadFeed => Method::GET,
            Self::Head | Self::HeadFeed => Method::HEAD,
            Self::Replace => Method::PUT,
            Self::Patch => Method::PATCH,
            Self::Delete => Method::DELETE,
            Self::Create
            | Self::Upsert
            | Self::Execute
            | Self::SqlQuery
            | Self::Query
            | Self::Batch => Method::POST,
        }
    }

    /// The header by which HTTP tells it from a create.
    pub(super) fn mark(self) -> Option<(&'static str, &'static str)> {
        match self {
            Self::Upsert => Some(("x-ms-documentdb-is-upsert", "true")),
            Self::SqlQuery => Some(("content-type", "application/sql")),
            Self::Query => Some(("x-ms-documentdb-isquery", "true")),
            Self::Batch => Some(("x-ms-cosmos-is-batch-request", "true")),
            _ => None,
        }
    }

    pub(super) fn reads_many(self) -> bool {
        matches!(self, Self::ReadFeed | Self::SqlQuery | Self::Query)
    }

    fn is_on_feed(self) -> bool {
        self.reads_many()
            || matches!(self, Self::Create | Self::Upsert | Self::Batch | Self::HeadFeed)
    }
}

/// A request has names or a rid. When it has both, the client has signed the names.
pub(super) fn path(head: &Head, operation: Operation) -> Result<ResourcePath<'_>> {
    let levels = levels(head)?;
    let named = &levels[..levels.len() - usize::from(operation.is_on_feed())];
    let by_rid = head.token(DATABASE.1).is_none();
    let names = if by_rid { rids(head) } else { names(head, named) };
    if names.len() != named.len() {
        return Err(Error::invalid_input("the request does not name a resource of its type"));
    }
    let mut names = names.into_iter();
    let segments = levels.iter().flat_map(|(feed, _)| [Some(Cow::from(*feed)), names.next()]);
    Ok(ResourcePath::of_segments(segments.flatten(), by_rid))
}

/// From the database down to the request's resource type.
fn levels(head: &Head) -> Result<&'static [Level]> {
    Ok(match head.code & 0xFFFF {
        0x01 => &[DATABASE],
        0x02 => &[DATABASE, CONTAINER],
        0x03 => &[DATABASE, CONTAINER, ITEM],
        0x04 => &[DATABASE, CONTAINER, ITEM, ("attachments", 0x18)],
        0x05 => &[DATABASE, USER],
        0x06 => &[DATABASE, USER, ("permissions", 0x1A)],
        0x07 => &[DATABASE, CONTAINER, ("sprocs", 0x1B)],
        0x08 => &[DATABASE, CONTAINER, ("conflicts", 0x20)],
        0x09 => &[DATABASE, CONTAINER, ("triggers", 0x1D)],
        0x0A => &[DATABASE, CONTAINER, ("udfs", 0x1C)],
        other => return Err(Error::unsupported(&format!("the RNTBD resource type {other:#04x}"))),
    })
}

fn names<'a>(head: &'a Head, levels: &[Level]) -> Vec<Cow<'a, str>> {
    levels.iter().filter_map(|&(_, token)| head.text(token)).map(Cow::from).collect()
}

/// The request's rid and those of its parents, outermost first.
fn rids(head: &Head) -> Vec<Cow<'static, str>> {
    let own = head.token(RESOURCE_ID).and_then(|token| Rid::from_bytes(token.value()));
    let lineage = std::iter::successors(own, |rid| rid.parent());
    let mut rids: Vec<_> = lineage.map(|rid| rid.to_string().into()).collect();
    rids.reverse();
    rids
}
