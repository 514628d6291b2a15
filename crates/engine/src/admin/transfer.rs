//! Moving an account's resources and items in and out by name, for seeds, export and import.

use cosmolite_model::limits::PAGE_BYTES_MAX;
use cosmolite_model::{EpkRange, Rid, RidKind};
use serde_json::Value;

use crate::catalog::{Catalog, Entry, Feed, Shared};
use crate::metering::Offer;
use crate::ops::{metadata, replication};
use crate::schema::Definition;
use crate::store::{State, View};
use crate::{ContainerPath, Declaration, Error, ExportPage, Place, Result, ScriptKind, Throughput};

pub(crate) fn declare(shared: &Shared, declaration: &Declaration) -> Result<()> {
    check_members(declaration)?;
    metadata::declare(shared, declaration, metadata::Strictness::File)
}

pub(crate) fn declarations(catalog: &Catalog) -> Vec<Declaration> {
    let mut all = Vec::new();
    collect(catalog, Feed::DATABASES, &mut all);
    all
}

pub(crate) fn export_items(
    shared: &Shared,
    path: &ContainerPath,
    first: u64,
    with_ts: bool,
) -> Result<ExportPage> {
    replication::catch_up_all(shared);
    let contents = shared.catalog().container(path)?.replica.read(State::snapshot);
    let view = View::new(contents, EpkRange::full(), shared.clock.now().second());
    let mut page = ExportPage::default();

    for item in view.scan(first) {
        if page.lines.len() >= PAGE_BYTES_MAX {
            page.next = Some(item.number);
            break;
        }
        page.lines.push_str(item.document.user_members());
        if with_ts {
            page.lines.push_str(&format!(",\"_ts\":{}", item.ts()));
        }
        page.lines.push_str("}\n");
    }
    Ok(page)
}

/// The service drops a member that it does not know. In a file that is a slip worth stopping for.
fn check_members(Declaration { place, body }: &Declaration) -> Result<()> {
    let settings: Vec<_> = match place {
        Place::Database => Vec::new(),
        Place::Container { .. } => {
            Definition::member_names().chain([Declaration::THROUGHPUT_BUCKETS]).collect()
        }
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

fn collect(catalog: &Catalog, feed: Feed, all: &mut Vec<Declaration>) {
    for entry in catalog.list(feed, 0) {
        all.extend(
            place_of(catalog, entry.rid())
                .map(|place| Declaration { place, body: body_of(catalog, entry) }),
        );
        for &kind in feed.kind.children() {
            collect(catalog, Feed::under(entry.rid(), kind), all);
        }
    }
}

fn place_of(catalog: &Catalog, rid: Rid) -> Option<Place> {
    let mut ids = catalog.lineage(rid).into_iter().map(|ancestor| ancestor.resource.id.to_string());
    Some(match rid.kind() {
        RidKind::Database => Place::Database,
        RidKind::Container => Place::Container { database: ids.next()? },
        RidKind::EncryptionKey => Place::EncryptionKey { database: ids.next()? },
        RidKind::User => Place::User { database: ids.next()? },
        RidKind::Permission => Place::Permission { database: ids.next()?, user: ids.next()? },
        kind => {
            let script = ScriptKind::ALL.into_iter().find(|script| script.rid_kind() == kind)?;
            Place::Script { database: ids.next()?, container: ids.next()?, script }
        }
    })
}

fn body_of(catalog: &Catalog, entry: &Entry) -> Value {
    let mut body = entry.body.clone();
    let could_share =
        entry.rid().parent().is_none_or(|database| catalog.provision(database).is_some());
    match catalog.provision(entry.rid()).map(|provision| provision.offer.throughput()) {
        // Leaving out the default lets the same files load under serverless with no warning.
        Some(throughput) if !could_share && throughput == Offer::default_manual().throughput() => {}
        Some(Throughput::Autoscale(ru)) => body[Declaration::AUTOSCALE_THROUGHPUT] = ru.into(),
        Some(throughput) => {
            body[Declaration::MANUAL_THROUGHPUT] = throughput.ru_per_second().into();
        }
        None => {}
    }
    if let Some(buckets) = catalog.provision(entry.rid()).and_then(|it| it.offer.listed_buckets()) {
        body[Declaration::THROUGHPUT_BUCKETS] = buckets;
    }
    for name in Declaration::INDEX_MEMBERS {
        if let Some(index) = body.get_mut(name).and_then(Value::as_object_mut) {
            index.retain(|name, _| !["sourceCollectionRid", "status"].contains(&name.as_str()));
        }
    }
    body.as_object_mut().into_iter().for_each(|it| it.retain(|name, _| !name.starts_with('_')));
    // Rids do not travel, so a permission names its container instead.
    if let Some(link) = entry.grant().and_then(|grant| link_by_names(catalog, &grant.resource)) {
        body["resource"] = link.into();
    }
    body
}

fn link_by_names(catalog: &Catalog, link: &str) -> Option<String> {
    let rid = Rid::parse(link.trim_end_matches('/').rsplit('/').next()?)?;
    catalog.get(rid).map(|_| catalog.describe(rid).path)
}
