//! Creating and replacing a container.

use std::sync::Arc;

use cosmolite_model::Rid;
use cosmolite_model::limits::SHARED_OFFER_CONTAINERS_MAX;

use super::body::Body;
use super::edit::Edit;
use super::offers;
use crate::catalog::{Catalog, Container, Entry, Spec};
use crate::metering::{Meter, Offer};
use crate::schema::Definition;
use crate::{Billing, Error, Result};

pub(super) fn create(edit: &mut Edit<'_>, rid: Rid, body: &Body) -> Result<Arc<Entry>> {
    let definition = Arc::new(parse(edit, body)?);
    let refusal = "Setting offer throughput or autopilot on container is not supported for serverless accounts.";
    let offer = offers::requested(edit, refusal)?;
    let shared_meter = if offer.is_none() { shared_meter(&edit.catalog, rid)? } else { None };
    check_new_settings(edit, body, &definition, None, shared_meter.is_some())?;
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
    let container =
        Arc::new(Container::new(owner, Arc::clone(&definition), meter, &siblings, etag));
    edit.put(
        rid,
        &body.id,
        &definition.members,
        Spec::Container(container, Arc::clone(&definition)),
    )
}

pub(super) fn replace(edit: &mut Edit<'_>, old: &Entry, body: &Body) -> Result<Arc<Entry>> {
    if old.resource.id != body.id {
        return Err(Error::bad_request("The id of a collection cannot be changed."));
    }
    let Spec::Container(container, current) = &old.spec else { return Err(Error::not_found()) };
    let mut definition = parse(edit, body)?;
    definition.prepare_to_replace(current, &body.json)?;
    check_new_settings(edit, body, &definition, Some(current), container.meter.shared)?;
    let definition = Arc::new(definition);
    let spec = Spec::Container(Arc::clone(container), Arc::clone(&definition));
    edit.put(old.rid(), &body.id, &definition.members, spec)
}

fn parse(edit: &Edit<'_>, body: &Body) -> Result<Definition> {
    let continuous_backup = edit.catalog.properties.options.continuous_backup;
    Definition::parse(&body.json, edit.terms.api_version, continuous_backup)
}

fn check_new_settings(
    edit: &Edit<'_>,
    body: &Body,
    new: &Definition,
    old: Option<&Definition>,
    shares_throughput: bool,
) -> Result<()> {
    new.check_new_settings(old, shares_throughput).or_else(|refusal| {
        // An export has every setting just as it was stored, defaults included.
        let mut members = new.members.as_object().into_iter().flatten();
        let is_as_stored = members.all(|(name, value)| body.json[name] == *value);
        edit.refuse_unless_exported(refusal, body, is_as_stored)
    })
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
