//! The path of a resource: what it addresses, and what a signature covers of it.

use std::borrow::Cow;
use std::fmt;

use cosmolite_engine::{ContainerPath, Error, MetadataFeed, Name, Result, ScriptKind, Status};
use cosmolite_model::{Rid, RidKind};
use percent_encoding::percent_decode_str;
use smallvec::SmallVec;

/// Feeds alternate with the names in them, as in `dbs/d/colls/c/docs/i`.
pub(crate) struct ResourcePath<'a> {
    segments: SmallVec<[Cow<'a, str>; 6]>,
    /// A path has rids throughout or none at all.
    by_rid: bool,
}

/// What a path addresses. Without a `name`, that is the feed itself.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Route {
    Account,
    Metadata { feed: MetadataFeed, name: Option<Name> },
    Items { container: ContainerPath, name: Option<Name> },
    KeyRanges { container: ContainerPath },
    DeleteByKey { container: ContainerPath },
}

impl<'a> ResourcePath<'a> {
    /// SDKs differ in leading, trailing and doubled slashes, and in what they escape.
    pub(crate) fn parse(raw: &'a str) -> Result<Self> {
        let mut segments = SmallVec::<[Cow<'_, str>; 6]>::new();
        let has_escapes = raw.contains('%');
        for segment in raw.split('/').filter(|segment| !segment.is_empty()) {
            segments.push(match has_escapes {
                true => percent_decode_str(segment).decode_utf8().map_err(|_| invalid_url())?,
                false => segment.into(),
            });
        }
        let by_rid = match &segments[..] {
            [feed, ..] if feed == "offers" => true,
            [_, database, ..] if database.len() == 8 => {
                Rid::parse(database).is_some_and(|rid| rid.kind() == RidKind::Database)
            }
            _ => false,
        };
        Ok(Self { segments, by_rid })
    }

    /// The segments are not escaped.
    pub(crate) fn of_segments(segments: impl Iterator<Item = Cow<'a, str>>, by_rid: bool) -> Self {
        Self { segments: segments.collect(), by_rid }
    }

    pub(crate) fn route(&self) -> Result<Route> {
        let feeds: SmallVec<[&str; 4]> = self.segments.iter().step_by(2).map(|s| &**s).collect();
        let (database, container) = (|| self.name(1), || self.container());
        let scripts = |kind| container().map(|container| MetadataFeed::Scripts { container, kind });
        let feed = match feeds[..] {
            [] => return Ok(Route::Account),
            ["dbs", "colls", "docs"] => {
                return Ok(Route::Items { container: container()?, name: self.last_name()? });
            }
            ["dbs", "colls", "pkranges"] if self.is_feed() => {
                return Ok(Route::KeyRanges { container: container()? });
            }
            ["dbs", "colls", _] if self.is_delete_by_key() => {
                return Ok(Route::DeleteByKey { container: container()? });
            }
            ["offers"] => MetadataFeed::Offers,
            ["dbs"] => MetadataFeed::Databases,
            ["dbs", "colls"] => MetadataFeed::Containers { database: database()? },
            ["dbs", "clientencryptionkeys"] => {
                MetadataFeed::EncryptionKeys { database: database()? }
            }
            ["dbs", "users"] => MetadataFeed::Users { database: database()? },
            ["dbs", "users", "permissions"] => {
                MetadataFeed::Permissions { database: database()?, user: self.name(3)? }
            }
            ["dbs", "colls", "sprocs"] => scripts(ScriptKind::StoredProcedure)?,
            ["dbs", "colls", "triggers"] => scripts(ScriptKind::Trigger)?,
            ["dbs", "colls", "udfs"] => scripts(ScriptKind::Udf)?,
            ["dbs", "colls", "conflicts"] => MetadataFeed::Conflicts { container: container()? },
            _ => return Err(refuse(&feeds)),
        };
        Ok(Route::Metadata { feed, name: self.last_name()? })
    }

    /// The last feed in the path, such as `docs`. A signature covers it.
    pub(crate) fn resource_type(&self) -> &str {
        self.signed_segments().iter().step_by(2).next_back().map_or("", |feed| feed)
    }

    /// The link that a signature covers: that of the resource, or of a feed's parent.
    pub(crate) fn write_signed_link(&self, out: &mut String) {
        let segments = self.signed_segments();
        let link = &segments[..segments.len() & !1];
        if self.by_rid {
            out.extend(link.last().map(|rid| rid.to_ascii_lowercase()));
        } else if let Some((first, rest)) = link.split_first() {
            out.push_str(first);
            out.extend(rest.iter().flat_map(|segment| ["/", segment]));
        }
    }

    pub(crate) fn segments(&self) -> impl Iterator<Item = &str> {
        self.segments.iter().map(|segment| &**segment)
    }

    fn signed_segments(&self) -> &[Cow<'a, str>] {
        if self.is_delete_by_key() { &self.segments[..4] } else { &self.segments }
    }

    pub(crate) fn is_feed(&self) -> bool {
        self.segments.len() % 2 == 1
    }

    fn is_delete_by_key(&self) -> bool {
        self.segments.get(4..).is_some_and(|rest| rest == ["operations", "partitionkeydelete"])
    }

    fn container(&self) -> Result<ContainerPath> {
        Ok(ContainerPath { database: self.name(1)?, container: self.name(3)? })
    }

    fn last_name(&self) -> Result<Option<Name>> {
        (!self.is_feed()).then(|| self.name(self.segments.len() - 1)).transpose()
    }

    fn name(&self, index: usize) -> Result<Name> {
        let (feed, text) = (&self.segments[index - 1], &*self.segments[index]);
        if !self.by_rid {
            return Ok(text.into());
        }
        let rid = Rid::parse(text).filter(|rid| rid.kind().feed() == feed);
        rid.map(Name::Rid).ok_or_else(|| {
            Error::plain_bad_request(format!("Failed to parse the value '{text}' as ResourceId."))
        })
    }
}

impl fmt::Display for ResourcePath<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.segments().try_for_each(|segment| write!(f, "/{}", segment.escape_debug()))
    }
}

/// Azure's gateway rewrites a URL before it checks the signature, so an item with one of these
/// ids can be created and queried there, but not addressed.
pub(crate) fn check_gateway_can_address(item: &Name) -> Result<()> {
    let Name::Id(id) = item else { return Ok(()) };
    if id.contains(['\t', '\r', '\n']) {
        return Err(invalid_url());
    }
    let has_escape = id.contains('%') && percent_decode_str(id).count() < id.len();
    if has_escape || id.contains(['#', '/', '\\']) || id.ends_with(' ') {
        let text = "The input authorization token can't serve the request. The gateway cannot \
                    address an item whose id has '#', '/', '\\', a final space or an escape such \
                    as '%20'.";
        return Err(Error::plain(Status::Unauthorized, text));
    }
    Ok(())
}

fn refuse(feeds: &[&str]) -> Error {
    match feeds {
        ["media"] | ["dbs", "colls", "docs", "attachments"] => Error::unsupported("attachments"),
        ["connectivity-probe"] => Error::unsupported("the thin client (Gateway 2.0)"),
        ["inference"] => Error::unsupported("semantic reranking"),
        ["operations"] => Error::unsupported("distributed transactions"),
        _ => invalid_url(),
    }
}

fn invalid_url() -> Error {
    Error::plain_bad_request("Request url is invalid.")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn signatures_cover_names_as_they_are_and_rids_in_lower_case() {
        for (raw, kind, link) in [
            ("/", "", ""),
            ("//dbs/", "dbs", ""),
            ("/dbs/D", "dbs", "dbs/D"),
            ("/dbs/D/colls", "colls", "dbs/D"),
            ("/dbs/D/colls/C/docs/a%20b+%2541/", "docs", "dbs/D/colls/C/docs/a b+%41"),
            ("/dbs/D/colls/C/operations/partitionkeydelete", "colls", "dbs/D/colls/C"),
            ("/dbs/AQAAAA%3D%3D", "dbs", "aqaaaa=="),
            ("/dbs/AQAAAA==/colls/AQAAAIEAAAA=/pkranges", "pkranges", "aqaaaieaaaa="),
            ("/offers", "offers", ""),
            ("/offers/AbCd", "offers", "abcd"),
        ] {
            let (path, mut signed) = (ResourcePath::parse(raw).unwrap(), String::new());
            path.write_signed_link(&mut signed);
            assert_eq!((path.resource_type(), &*signed), (kind, link), "{raw}");
        }
    }

    #[test]
    fn a_name_may_look_like_a_feed() {
        let route = ResourcePath::parse("/dbs/offers/colls/docs/docs/colls").unwrap().route();
        let container = ContainerPath::by_id("offers", "docs");
        assert_eq!(route, Ok(Route::Items { container, name: Some("colls".into()) }));
    }

    #[test]
    fn what_is_no_route_is_refused_with_its_cause() {
        for (raw, cause) in [
            ("/tables", "url is invalid"),
            ("/dbs/%FF", "url is invalid"),
            ("/dbs/d/docs/i", "url is invalid"),
            ("/dbs/d/colls/c/operations/other", "url is invalid"),
            ("/dbs/AQAAAA==/colls/orders", "as ResourceId"),
            ("/dbs/AQAAAA==/users/AQAAAIEAAAA=", "as ResourceId"),
            ("/dbs/d/colls/c/docs/i/attachments", "attachments"),
        ] {
            let error = ResourcePath::parse(raw).and_then(|path| path.route()).unwrap_err();
            assert!(error.text.contains(cause), "{raw}: {error}");
        }
    }
}
