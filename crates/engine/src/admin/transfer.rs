//! Moving an account's resources and items in and out by name, for seeds, export and import.

use std::sync::Arc;

use cosmolite_model::limits::PAGE_BYTES_MAX;
use cosmolite_model::{EpkRange, Rid, RidKind};
use serde_json::{Value, json};

use crate::catalog::{Catalog, Feed};
use crate::metering::Offer;
use crate::ops::{metadata, txn};
use crate::schema::Definition;
use crate::store::View;
use crate::{
    Account, ContainerPath, Context, Declaration, Error, ExportPage, ImportError, MetadataAction,
    MetadataCall, MetadataFeed, MetadataOptions, Migration, Name, OfferHeaders, Operation, Place,
    Request, Resource, Result, ScriptKind, Throughput,
};

/// All of these may block.
impl Account {
    /// Creates the resource, or brings the one with its id into line. The rules are those of a request.
    pub fn declare(&self, declaration: &Declaration) -> Result<()> {
        let Declaration { place, body: declared } = declaration;
        check_members(declaration)?;
        let (feed, offer) = (feed_of(place), offer_headers(declared));
        let name = Name::from(declared["id"].as_str().unwrap_or_default());
        let existing = {
            let catalog = self.catalog.read();
            catalog.find(metadata::find_feed(&catalog, &feed)?, &name).map(|resource| resource.rid)
        };
        let body = declared.to_string().into();
        let Some(rid) = existing else {
            return self.send(feed, MetadataAction::Create { body }, offer);
        };
        if *place != Place::Database {
            self.send(feed, MetadataAction::Replace { name, body }, OfferHeaders::default())?;
        }
        Offer::requested(&offer)?.map_or(Ok(()), |wanted| self.change_throughput(rid, &wanted))
    }

    /// Every resource, parents first, such that declaring them gives the same account.
    pub fn declarations(&self) -> Vec<Declaration> {
        let (catalog, mut all) = (self.catalog.read(), Vec::new());
        collect(&catalog, Feed::DATABASES, &mut all);
        all
    }

    /// Upserts all of these items, or none if one is bad.
    pub fn import_items<T: AsRef<[u8]>>(
        &self,
        path: &ContainerPath,
        items: &[T],
        only_check: bool,
    ) -> Result<(), ImportError> {
        self.recorder.check_writable()?;
        let container = Arc::clone(self.catalog.read().container(path)?);
        txn::import(self, &container, items, only_check)
    }

    /// Start with `first` at 0.
    pub fn export_items(&self, path: &ContainerPath, first: u64) -> Result<ExportPage> {
        let contents = self.catalog.read().container(path)?.snapshot();
        let view = View { contents, keys: EpkRange::full(), now: self.clock.now().second() };
        let mut page = ExportPage::default();
        for item in view.scan(first) {
            if page.lines.len() >= PAGE_BYTES_MAX {
                page.next = Some(item.number);
                break;
            }
            page.lines.push_str(item.document.user_members());
            page.lines.push_str("}\n");
        }
        Ok(page)
    }

    fn change_throughput(&self, owner: Rid, wanted: &Offer) -> Result<()> {
        let current = self.catalog.read().provision(owner).cloned();
        let current = current.ok_or_else(|| {
            Error::bad_request("It exists with no throughput of its own, and cannot be given any.")
        })?;
        let migration = match (current.offer.throughput(), wanted.throughput()) {
            (Throughput::Manual(_), Throughput::Autoscale(_)) => Some(Migration::ToAutoscale),
            (Throughput::Autoscale(_), Throughput::Manual(_)) => Some(Migration::ToManual),
            _ => None,
        };
        let replace = |migration| {
            let body =
                json!({ "content": wanted.content(Default::default(), 0) }).to_string().into();
            let action = MetadataAction::Replace { name: Name::Rid(current.offer_rid), body };
            self.send(
                MetadataFeed::Offers,
                action,
                OfferHeaders { migration, ..OfferHeaders::default() },
            )
        };
        // A migration picks its own figure.
        migration.map_or(Ok(()), |_| replace(migration))?;
        replace(None)
    }

    fn send(&self, feed: MetadataFeed, action: MetadataAction, offer: OfferHeaders) -> Result<()> {
        let options = MetadataOptions { offer, ..MetadataOptions::default() };
        let operation = Operation::Metadata(MetadataCall { feed, action, options });
        self.execute(&Request { operation, context: Context::default() }).result.map(drop)
    }
}

/// The service drops a member that it does not know. In a file that is a slip worth stopping for.
fn check_members(Declaration { place, body }: &Declaration) -> Result<()> {
    let settings: Vec<_> = match place {
        Place::Database => Vec::new(),
        Place::Container { .. } => Definition::member_names().collect(),
        _ => return Ok(()),
    };
    let known =
        [&["id", Declaration::MANUAL_THROUGHPUT, Declaration::AUTOSCALE_THROUGHPUT], &settings[..]]
            .concat();
    let mut names = body.as_object().into_iter().flatten().map(|(name, _)| name.as_str());
    match names.find(|name| !name.starts_with(['_', '$']) && !known.contains(name)) {
        Some(name) => Err(Error::bad_request(format!(
            "'{name}' is not a setting. The settings are {}.",
            known.join(", ")
        ))),
        None => Ok(()),
    }
}

fn feed_of(place: &Place) -> MetadataFeed {
    match place {
        Place::Database => MetadataFeed::Databases,
        Place::Container { database } => {
            MetadataFeed::Containers { database: database.as_str().into() }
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

fn offer_headers(body: &Value) -> OfferHeaders {
    let member = |name: &str| Some(&body[name]).filter(|value| !value.is_null());
    OfferHeaders {
        manual: member(Declaration::MANUAL_THROUGHPUT).map(Value::to_string),
        autoscale: member(Declaration::AUTOSCALE_THROUGHPUT)
            .map(|ru| json!({ "maxThroughput": ru }).to_string()),
        migration: None,
    }
}

fn collect(catalog: &Catalog, feed: Feed, all: &mut Vec<Declaration>) {
    for resource in catalog.list(feed, 0) {
        all.extend(
            place_of(catalog, resource)
                .map(|place| Declaration { place, body: body_of(catalog, resource) }),
        );
        for &kind in feed.kind.children() {
            collect(catalog, Feed::under(resource.rid, kind), all);
        }
    }
}

fn place_of(catalog: &Catalog, resource: &Resource) -> Option<Place> {
    let mut ids = catalog.lineage(resource.rid).into_iter().map(|ancestor| ancestor.id.to_string());
    Some(match resource.rid.kind() {
        RidKind::Database => Place::Database,
        RidKind::Container => Place::Container { database: ids.next()? },
        RidKind::User => Place::User { database: ids.next()? },
        RidKind::Permission => Place::Permission { database: ids.next()?, user: ids.next()? },
        kind => {
            let script = ScriptKind::ALL.into_iter().find(|script| script.rid_kind() == kind)?;
            Place::Script { database: ids.next()?, container: ids.next()?, script }
        }
    })
}

fn body_of(catalog: &Catalog, resource: &Resource) -> Value {
    let mut body = resource.members();
    let could_share =
        resource.rid.parent().is_none_or(|database| catalog.provision(database).is_some());
    match catalog.provision(resource.rid).map(|provision| provision.offer.throughput()) {
        // Leaving out the default lets the same files load under serverless billing.
        Some(throughput) if !could_share && throughput == Offer::default_manual().throughput() => {}
        Some(Throughput::Autoscale(ru)) => body[Declaration::AUTOSCALE_THROUGHPUT] = ru.into(),
        Some(throughput) => {
            body[Declaration::MANUAL_THROUGHPUT] = throughput.ru_per_second().into();
        }
        None => {}
    }
    // Rids do not travel, so a permission names its container instead.
    if let Some(link) = body["resource"].as_str().and_then(|link| link_by_names(catalog, link)) {
        body["resource"] = link.into();
    }
    body
}

fn link_by_names(catalog: &Catalog, link: &str) -> Option<String> {
    let rid = Rid::parse(link.trim_end_matches('/').rsplit('/').next()?)?;
    catalog.get(rid).map(|_| catalog.describe(rid).path)
}
