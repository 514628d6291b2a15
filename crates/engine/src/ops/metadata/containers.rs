use std::sync::Arc;

use cosmolite_model::limits::SHARED_OFFER_CONTAINERS_MAX;
use cosmolite_model::{Rid, Value};

use super::body::Body;
use super::offers;
use super::write::Edit;
use crate::catalog::{Catalog, Container, Feed};
use crate::metering::{Meter, Offer};
use crate::schema::Definition;
use crate::store::Partition;
use crate::{Billing, Error, Resource, Result, ScriptKind, Usage};

pub(super) fn create(edit: &mut Edit<'_>, rid: Rid, body: &Body) -> Result<Arc<Resource>> {
    let definition = parse(edit, body)?;
    let refusal = "Setting offer throughput or autopilot on container is not supported for serverless accounts.";
    let offer = offers::requested(edit, refusal)?;
    let shared_meter = if offer.is_none() { shared_meter(edit.catalog, rid)? } else { None };

    let resource = edit.put(rid, &body.id, &definition.members)?;
    let meter = match shared_meter {
        Some(meter) => meter,
        None if edit.account.config.billing == Billing::Serverless => {
            Arc::new(Meter::serverless(edit.now))
        }
        None => offers::create(edit, rid, offer.unwrap_or_else(Offer::default_manual))?,
    };
    let owner = edit.catalog.describe(rid);
    let database = rid.parent().filter(|_| meter.shared);
    let siblings = database.map(|database| edit.catalog.served_by(database)).unwrap_or_default();
    let container = Container::new(owner, definition, meter, &siblings, resource.etag);
    container.record_ranges(&container.store.read(), &edit.account.recorder);
    edit.catalog.put_container(container);
    Ok(resource)
}

pub(super) fn replace(edit: &mut Edit<'_>, old: &Resource, body: &Body) -> Result<Arc<Resource>> {
    if old.id != body.id {
        return Err(Error::bad_request("The id of a collection cannot be changed."));
    }
    let container =
        Arc::clone(edit.catalog.container_by_rid(old.rid).ok_or_else(Error::not_found)?);
    let mut definition = parse(edit, body)?;
    definition.succeed(&container.definition(), &body.json)?;
    let resource = edit.put(old.rid, &body.id, &definition.members)?;
    container.redefine(Arc::new(definition), &edit.account.recorder);
    Ok(resource)
}

fn parse(edit: &Edit<'_>, body: &Body) -> Result<Definition> {
    Definition::parse(
        &body.json,
        edit.options.api_version.as_deref(),
        edit.account.config.continuous_backup,
    )
}

/// The meter of the container's database, if that has throughput to share.
fn shared_meter(catalog: &Catalog, container: Rid) -> Result<Option<Arc<Meter>>> {
    let found =
        container.parent().and_then(|database| Some((database, catalog.provision(database)?)));
    let Some((database, provision)) = found else { return Ok(None) };
    if catalog.served_by(database).len() >= SHARED_OFFER_CONTAINERS_MAX {
        return Err(Error::bad_request(format!(
            "Collection create failed: at most {SHARED_OFFER_CONTAINERS_MAX} collections can share a \
             database's throughput. Give this one throughput of its own."
        )));
    }
    Ok(Some(Arc::clone(&provision.meter)))
}

pub(super) fn usage(catalog: &Catalog, container: &Container) -> Usage {
    let scripts =
        ScriptKind::ALL.map(|kind| catalog.count(Feed::under(container.rid(), kind.rid_kind())));
    Usage { scripts: Some(scripts), ..container.snapshot().usage() }
}

/// The size of each physical partition.
pub(super) fn statistics(container: &Container) -> Value {
    let describe = |partition: &Partition| {
        let bytes: usize = partition.items().map(|item| item.document.size_bytes()).sum();
        Value::object([
            ("id", partition.range.id.to_string().into()),
            ("sizeInKB", (bytes.div_ceil(1024) as i64).into()),
            ("documentCount", (partition.by_lsn.len() as i64).into()),
            ("partitionKeys", Vec::new().into()),
        ])
    };
    container.snapshot().partitions.iter().map(describe).collect::<Vec<_>>().into()
}
