//! Offers: the throughput of a database or a container, as a resource.

use std::sync::Arc;

use cosmolite_model::{Rid, RidKind};
use serde_json::{Value, json};

use super::edit::Edit;
use crate::catalog::{Entry, Feed, Provision, Spec};
use crate::metering::{Meter, Offer};
use crate::{Billing, Error, Migration, Result, WantedThroughput};

/// The offer that a create asks for.
pub(super) fn requested(edit: &Edit<'_>, serverless_refusal: &str) -> Result<Option<Offer>> {
    match &edit.terms.throughput {
        None => Ok(None),
        Some(_) if edit.catalog.properties.options.billing == Billing::Serverless => {
            Err(Error::plain_bad_request(serverless_refusal))
        }
        Some(wanted) => Offer::new(&wanted.clone()?).map(Some),
    }
}

pub(super) fn create(edit: &mut Edit<'_>, owner: Rid, offer: Offer) -> Result<Arc<Meter>> {
    let shared = owner.kind() == RidKind::Database;
    let meter = Arc::new(Meter::new(
        offer.throughput(),
        offer.partitions_at_creation(shared),
        shared,
        edit.now,
    ));
    put(edit, edit.new_rid(Feed::OFFERS), Provision { owner, offer, meter: Arc::clone(&meter) })?;
    Ok(meter)
}

/// Takes effect before it answers, where the service may take hours.
pub(super) fn replace(
    edit: &mut Edit<'_>,
    old: &Entry,
    body: &Value,
    migration: Option<Migration>,
) -> Result<Arc<Entry>> {
    if body.get("_rid").is_some_and(|rid| rid.as_str().and_then(Rid::parse) != Some(old.rid())) {
        return Err(Error::invalid_input("the _rid in the body is not that of the offer"));
    }
    let provision = old.provision().ok_or_else(Error::not_found)?;
    let scope = edit.catalog.offer_scope(provision.owner);
    let offer = provision.offer.replaced(&body["content"], migration, scope)?;
    if scope.containers == 0 && offer.partitions_min() > provision.meter.partitions() {
        return Err(Error::bad_request(
            "The throughput cannot be raised beyond what the database's partitions serve, as there \
             are no collections using the shared database offer. Create a container first.",
        ));
    }
    put(edit, old.rid(), Provision { offer, ..provision.clone() })
}

/// Gives a database or a container this throughput. Only a file may change its kind.
pub(super) fn change(edit: &mut Edit<'_>, owner: Rid, wanted: &WantedThroughput) -> Result<()> {
    let found =
        edit.catalog.offer(owner).and_then(|entry| Some((entry.rid(), entry.provision()?.clone())));
    let (rid, provision) = found.ok_or_else(|| {
        Error::bad_request("It exists with no throughput of its own, and cannot be given any.")
    })?;
    if !edit.terms.is_declared {
        provision.offer.check_kind(wanted)?;
    }
    let offer = provision.offer.changed_to(wanted, edit.catalog.offer_scope(owner))?;
    put(edit, rid, Provision { offer, ..provision }).map(drop)
}

fn put(edit: &mut Edit<'_>, rid: Rid, provision: Provision) -> Result<Arc<Entry>> {
    let owner = provision.owner;
    let members = json!({
        "resource": owner.self_link(),
        "offerResourceId": owner.to_string(),
        "offerType": "Invalid",
        "offerVersion": "V2",
        "content": provision.offer.content(edit.catalog.offer_scope(owner), edit.now),
    });
    edit.put(rid, &rid.to_string(), &members, Spec::Offer(provision))
}
