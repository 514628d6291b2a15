//! Creating and replacing a container.

use std::sync::Arc;

use cosmolite_model::limits::SHARED_OFFER_CONTAINERS_MAX;
use cosmolite_model::{Rid, RidKind};

use super::body::Body;
use super::edit::Edit;
use super::offers;
use crate::catalog::{Catalog, Container, Entry, Feed, Job, Spec, Task};
use crate::metering::{Meter, Offer};
use crate::schema::Definition;
use crate::{Billing, Error, Result, Throughput};

/// With slow operations, a change of the indexing policy takes this long, and a second more for
/// each so many items.
const REINDEX_SECS_MIN: u32 = 60;
const REINDEXED_ITEMS_PER_SEC: u64 = 1000;

pub(super) fn create(edit: &mut Edit<'_>, rid: Rid, body: &Body) -> Result<Arc<Entry>> {
    let mut definition = parse(edit, body)?;
    let refusal = "Setting offer throughput or autopilot on container is not supported for serverless accounts.";
    let mut offer = offers::requested(edit, refusal)?;
    if definition.secondary_index.is_some() {
        start_index(edit, rid, &mut definition)?;
        offer = offer_of_index(edit, body, offer);
    }
    let shared_meter = if offer.is_none() { shared_meter(&edit.catalog, rid)? } else { None };
    let keys = Feed { kind: RidKind::EncryptionKey, ..Feed::of(rid) };
    let checked = definition.check_new_settings(None, shared_meter.is_some()).and_then(|()| {
        definition.check_encryption(|id| edit.catalog.find(keys, &id.into()).is_some())
    });
    unless_exported(edit, body, &definition, checked)?;
    let meter = match shared_meter {
        Some(meter) => meter,
        None if edit.catalog.properties.options.billing == Billing::Serverless => {
            Arc::new(Meter::serverless(edit.now))
        }
        None => offers::create(edit, rid, offer.unwrap_or_else(Offer::default_manual))?,
    };
    let database = rid.parent().filter(|_| meter.shared);
    let siblings = database.map(|database| edit.catalog.served_by(database)).unwrap_or_default();
    let (owner, etag) = (edit.catalog.describe_as(rid, &body.id), edit.shared.ids.etag(edit.now));
    let definition = Arc::new(definition);
    let container = Container::new(owner, Arc::clone(&definition), meter, &siblings, etag);
    put(edit, &body.id, Arc::new(container), definition)
}

pub(super) fn replace(edit: &mut Edit<'_>, old: &Entry, body: &Body) -> Result<Arc<Entry>> {
    if old.resource.id != body.id {
        return Err(Error::bad_request("The id of a collection cannot be changed."));
    }
    let Spec::Container(container, current) = &old.spec else { return Err(Error::not_found()) };
    let mut definition = parse(edit, body)?;
    definition.prepare_to_replace(current, &body.json)?;
    let checked = definition.check_new_settings(Some(current), container.meter.shared);
    unless_exported(edit, body, &definition, checked)?;
    if definition.members["indexingPolicy"] != current.members["indexingPolicy"] {
        start_reindexing(edit, container, current);
    }
    let definition = edit.catalog.with_jobs(old.rid(), definition)?;
    put(edit, &body.id, Arc::clone(container), Arc::new(definition))
}

/// Refuses to leave a global secondary index without its source.
pub(super) fn check_deletable(catalog: &Catalog, container: Rid) -> Result<()> {
    let Some(index) = catalog.indexes_on(container).next() else { return Ok(()) };
    Err(Error::bad_request(format!(
        "The container is the source of the global secondary index {}. Delete that first.",
        index.owner.path
    )))
}

pub(super) fn finish_building(edit: &mut Edit<'_>, index: Rid) -> Result<()> {
    let Some(old) = edit.catalog.get(index).cloned() else { return Ok(()) };
    let Some(container) = old.container() else { return Ok(()) };
    let mut definition = edit.catalog.define(index, &old.body)?;
    definition.report_index(None, true);
    put(edit, &old.resource.id, Arc::clone(container), Arc::new(definition)).map(drop)
}

fn put(
    edit: &mut Edit<'_>,
    id: &str,
    container: Arc<Container>,
    definition: Arc<Definition>,
) -> Result<Arc<Entry>> {
    let rid = container.rid();
    edit.put(rid, id, &definition.members, Spec::Container(container, Arc::clone(&definition)))
}

fn parse(edit: &Edit<'_>, body: &Body) -> Result<Definition> {
    let continuous_backup = edit.catalog.properties.options.continuous_backup;
    Definition::parse(&body.json, edit.terms.api_version, continuous_backup)
}

fn unless_exported(
    edit: &Edit<'_>,
    body: &Body,
    new: &Definition,
    check: Result<()>,
) -> Result<()> {
    check.or_else(|refusal| {
        // An export has every setting just as it was stored, defaults included.
        let mut members = new.members.as_object().into_iter().flatten();
        let is_as_stored = members.all(|(name, value)| body.json[name] == *value);
        edit.refuse_unless_exported(refusal, body, is_as_stored)
    })
}

/// Finds the source of a new global secondary index.
fn start_index(edit: &mut Edit<'_>, rid: Rid, definition: &mut Definition) -> Result<()> {
    let id = definition.secondary_index.as_ref().map_or("", |index| &index.source_id);
    let source = edit.catalog.find(Feed::of(rid), &id.into()).map(|entry| entry.rid());
    let source = source.filter(|it| edit.catalog.source_of(*it).is_none()).ok_or_else(|| {
        Error::bad_request(format!(
            "The source '{id}' must be a container of the same database, and not itself a global \
             secondary index."
        ))
    })?;
    let lag = edit.catalog.properties.options.features.secondary_index_lag_seconds;
    if lag > 0 {
        edit.catalog.start_job(Job::lasting(rid, edit.now, lag, Task::Build));
    }
    definition.report_index(Some(source), lag == 0);
    Ok(())
}

/// An index never shares its database's throughput.
fn offer_of_index(edit: &Edit<'_>, body: &Body, requested: Option<Offer>) -> Option<Offer> {
    if requested.as_ref().is_some_and(|it| matches!(it.throughput(), Throughput::Manual(_))) {
        tracing::warn!(
            "'{}' has manual throughput, but Azure's manual says that a global secondary index \
             must use autoscale",
            body.id
        );
    }
    let is_provisioned = edit.catalog.properties.options.billing == Billing::Provisioned;
    requested.or_else(|| is_provisioned.then(Offer::default_autoscale))
}

/// A second change starts the time again, and queries keep to the policy before the first.
fn start_reindexing(edit: &mut Edit<'_>, container: &Container, current: &Definition) {
    let (rid, under_way) = (container.rid(), edit.catalog.reindexing(container.rid()).cloned());
    if !edit.is_slow() {
        return edit.catalog.end_jobs(|job| under_way.as_deref() == Some(job));
    }
    let former_policy = current.members["indexingPolicy"].clone();
    let task = under_way.map_or(Task::Reindex { former_policy }, |job| job.task.clone());
    let items = container.replica.read(|state| state.contents().usage.items);
    let secs = REINDEX_SECS_MIN + (items / REINDEXED_ITEMS_PER_SEC) as u32;
    edit.catalog.start_job(Job::lasting(rid, edit.now, secs, task));
}

/// The meter of the container's database, if that has throughput to share.
fn shared_meter(catalog: &Catalog, container: Rid) -> Result<Option<Arc<Meter>>> {
    let Some(provision) = container.parent().and_then(|database| catalog.provision(database))
    else {
        return Ok(None);
    };
    if catalog.served_by(provision.owner).len() >= SHARED_OFFER_CONTAINERS_MAX {
        return Err(Error::bad_request(format!(
            "Collection create failed: at most {SHARED_OFFER_CONTAINERS_MAX} collections can share a \
             database's throughput. Give this one throughput of its own."
        )));
    }
    Ok(Some(Arc::clone(&provision.meter)))
}
