//! One resource of the catalog: its document for clients, and what that means for the engine.

use std::sync::Arc;

use cosmolite_model::{Body, Etag, Rid, RidKind};
use serde_json::{Value, json};

use super::Container;
use crate::metering::{Meter, Offer};
use crate::schema::{Definition, Script};
use crate::{Grant, Resource, Result, Throughput};

pub(crate) struct Entry {
    pub(crate) resource: Arc<Resource>,
    /// The document without its system properties, which is what an export holds.
    pub(crate) body: Value,
    pub(crate) spec: Spec,
}

/// A resource's document, parsed once when it is written or loaded.
pub(crate) enum Spec {
    /// A database, a user, an encryption key or a conflict, in which the engine reads nothing but the id.
    Plain,
    Container(Arc<Container>, Arc<Definition>),
    Offer(Provision),
    Permission(Grant),
    Script(Script),
}

/// The throughput of a database or a container.
#[derive(Clone)]
pub(crate) struct Provision {
    pub(crate) owner: Rid,
    pub(crate) offer: Offer,
    pub(crate) meter: Arc<Meter>,
}

impl Entry {
    /// `members` is an object with all but the id and the system properties.
    pub(crate) fn new(
        rid: Rid,
        sequence: u64,
        id: &str,
        etag: Etag,
        members: &Value,
        spec: Spec,
    ) -> Result<Self> {
        let mut body = json!({ "id": id });
        for (name, value) in members.as_object().into_iter().flatten() {
            body[name] = value.clone();
        }
        let identity =
            [("_rid", rid.to_string()), ("_self", rid.self_link()), ("_etag", etag.to_string())];
        let links = child_feeds(rid.kind()).iter().map(|name| (*name, format!("{}/", &name[1..])));
        let texts = identity.into_iter().chain(links).map(|(name, text)| (name, text.into()));
        let system = texts.chain([("_ts", i64::from(etag.ts).into())]);
        let document = Body::parse(body.to_string().as_bytes())?.with_members(system);
        let resource = Arc::new(Resource { rid, sequence, id: id.into(), etag, document });
        Ok(Self { resource, body, spec })
    }

    pub(crate) fn rid(&self) -> Rid {
        self.resource.rid
    }

    pub(crate) fn container(&self) -> Option<&Arc<Container>> {
        if let Spec::Container(container, _) = &self.spec { Some(container) } else { None }
    }

    pub(crate) fn definition(&self) -> Option<&Arc<Definition>> {
        if let Spec::Container(_, definition) = &self.spec { Some(definition) } else { None }
    }

    /// For a global secondary index, the rid of its source.
    pub(super) fn source(&self) -> Option<Rid> {
        self.definition()?.secondary_index.as_ref()?.source
    }

    pub(crate) fn provision(&self) -> Option<&Provision> {
        if let Spec::Offer(provision) = &self.spec { Some(provision) } else { None }
    }

    pub(crate) fn grant(&self) -> Option<&Grant> {
        if let Spec::Permission(grant) = &self.spec { Some(grant) } else { None }
    }

    pub(crate) fn script(&self) -> Option<&Script> {
        if let Spec::Script(script) = &self.spec { Some(script) } else { None }
    }

    /// The meter that ends with this resource: an offer's, or a serverless container's.
    pub(super) fn own_meter(&self) -> Option<&Arc<Meter>> {
        let is_serverless =
            |meter: &&Arc<Meter>| matches!(meter.throughput(), Throughput::Serverless(_));
        let serverless =
            || self.container().map(|container| &container.meter).filter(is_serverless);
        self.provision().map(|provision| &provision.meter).or_else(serverless)
    }
}

fn child_feeds(kind: RidKind) -> &'static [&'static str] {
    match kind {
        RidKind::Database => &["_colls", "_users"],
        RidKind::Container => &["_docs", "_sprocs", "_triggers", "_udfs", "_conflicts"],
        RidKind::User => &["_permissions"],
        RidKind::Offer | RidKind::Permission | RidKind::Child(_) | RidKind::EncryptionKey => &[],
    }
}
