//! Bringing a resource into line with how a file describes it.

use serde_json::json;

use super::body::Body;
use super::edit::{self, Terms};
use super::offers;
use crate::catalog::Shared;
use crate::metering::Offer;
use crate::{Billing, ContainerPath, Declaration, MetadataFeed, Place, Result, WantedThroughput};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Strictness {
    /// The rules are the service's.
    Request,
    /// Any export loads, under either kind of billing, and an offer may change its kind.
    File,
}

/// Creates or replaces the resource and sets its throughput, all in one change.
pub(crate) fn declare(
    shared: &Shared,
    Declaration { place, body }: &Declaration,
    strictness: Strictness,
) -> Result<()> {
    let is_declared = strictness == Strictness::File;
    let member = |name: &str| Some(&body[name]).filter(|value| !value.is_null());
    let autoscale = |ru| WantedThroughput::autoscale(&json!({ "maxThroughput": ru }));
    let mut throughput = WantedThroughput::one_of(
        member(Declaration::MANUAL_THROUGHPUT).map(WantedThroughput::manual),
        member(Declaration::AUTOSCALE_THROUGHPUT).map(autoscale),
    );
    if is_declared
        && shared.catalog().properties.options.billing == Billing::Serverless
        && let Some(wanted) = throughput.take()
    {
        // It is still checked, so that a file which loads here loads under either kind of billing.
        Offer::new(&wanted?)?;
        let id = &body["id"];
        tracing::warn!(
            "the throughput of {id} is passed over, since a serverless account has none"
        );
    }
    let path = feed_of(place);
    let body = Body::parse(body.to_string().as_bytes(), path.kind(), &shared.config);
    edit::run(shared, Terms { api_version: None, throughput, is_declared }, |edit| {
        let (feed, body) = (edit.catalog.feed(&path)?, body?);
        let old = edit.catalog.find(feed, &body.id.as_str().into()).cloned();
        let rid = match &old {
            Some(old) if *place == Place::Database => old.rid(),
            _ => edit.write(feed, &body, old.as_deref())?.rid(),
        };
        if let Some(wanted) = edit.terms.throughput.take().filter(|_| old.is_some()) {
            offers::change(edit, rid, &wanted?)?;
        }
        let is_provisioned = edit.catalog.properties.options.billing == Billing::Provisioned;
        let buckets = member(Declaration::THROUGHPUT_BUCKETS).filter(|_| is_provisioned);
        buckets.map_or(Ok(()), |buckets| offers::set_buckets(edit, rid, buckets))
    })
}

fn feed_of(place: &Place) -> MetadataFeed {
    match place {
        Place::Database => MetadataFeed::Databases,
        Place::Container { database } => {
            MetadataFeed::Containers { database: database.as_str().into() }
        }
        Place::EncryptionKey { database } => {
            MetadataFeed::EncryptionKeys { database: database.as_str().into() }
        }
        Place::User { database } => MetadataFeed::Users { database: database.as_str().into() },
        Place::Permission { database, user } => MetadataFeed::Permissions {
            database: database.as_str().into(),
            user: user.as_str().into(),
        },
        Place::Script { database, container, script } => MetadataFeed::Scripts {
            container: ContainerPath::by_id(database, container),
            kind: *script,
        },
    }
}
