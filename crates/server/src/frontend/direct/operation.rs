//! Reads a request's operation, resource type and names as a verb and a path.

use std::borrow::Cow;

use cosmolite_engine::{Error, Result};
use cosmolite_model::Rid;
use http::Method;

use crate::codec::rntbd::{Head, token_ids as id};
use crate::protocol::ResourcePath;

/// A feed, and the token that names a resource in it.
type Level = (&'static str, u16);

const DATABASE: Level = ("dbs", id::DATABASE_NAME);
const CONTAINER: Level = ("colls", id::CONTAINER_NAME);
const ITEM: Level = ("docs", id::ITEM_NAME);
const USER: Level = ("users", id::USER_NAME);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum DirectOperation {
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

impl DirectOperation {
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

    pub(super) fn reads_many(self) -> bool {
        matches!(self, Self::ReadFeed | Self::SqlQuery | Self::Query)
    }

    fn is_on_feed(self) -> bool {
        self.reads_many()
            || matches!(self, Self::Create | Self::Upsert | Self::Batch | Self::HeadFeed)
    }
}

/// A request has names or a rid. When it has both, the client has signed the names.
pub(super) fn path(head: &Head, operation: DirectOperation) -> Result<ResourcePath<'_>> {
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

/// Lists the levels from the database down to the request's resource type.
fn levels(head: &Head) -> Result<&'static [Level]> {
    Ok(match head.code & 0xFFFF {
        0x01 => &[DATABASE],
        0x02 => &[DATABASE, CONTAINER],
        0x03 => &[DATABASE, CONTAINER, ITEM],
        0x04 => &[DATABASE, CONTAINER, ITEM, ("attachments", id::ATTACHMENT_NAME)],
        0x05 => &[DATABASE, USER],
        0x06 => &[DATABASE, USER, ("permissions", id::PERMISSION_NAME)],
        0x07 => &[DATABASE, CONTAINER, ("sprocs", id::PROCEDURE_NAME)],
        0x08 => &[DATABASE, CONTAINER, ("conflicts", id::CONFLICT_NAME)],
        0x09 => &[DATABASE, CONTAINER, ("triggers", id::TRIGGER_NAME)],
        0x0A => &[DATABASE, CONTAINER, ("udfs", id::UDF_NAME)],
        other => return Err(Error::unsupported(&format!("the RNTBD resource type {other:#04x}"))),
    })
}

fn names<'a>(head: &'a Head, levels: &[Level]) -> Vec<Cow<'a, str>> {
    levels.iter().filter_map(|&(_, token)| head.text(token)).map(Cow::from).collect()
}

/// The request's rid and those of its parents, outermost first.
fn rids(head: &Head) -> Vec<Cow<'static, str>> {
    let own = head.token(id::RESOURCE_ID).and_then(|token| Rid::from_bytes(token.value()));
    let lineage = std::iter::successors(own, |rid| rid.parent());
    let mut rids: Vec<_> = lineage.map(|rid| rid.to_string().into()).collect();
    rids.reverse();
    rids
}
