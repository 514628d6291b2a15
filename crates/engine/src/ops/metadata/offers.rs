use std::sync::Arc;

use cosmolite_model::{Rid, RidKind};
use serde_json::json;

use super::body::parse_object;
use super::write::Edit;
use crate::catalog::{Feed, Provision};
use crate::metering::{Meter, Offer};
use crate::{Billing, Error, Resource, Result};

/// The offer that the headers of a create ask for.
pub(super) fn requested(edit: &Edit<'_>, serverless_refusal: &str) -> Result<Option<Offer>> {
    let headers = &edit.options.offer;
    let asks = headers.manual.is_some() || headers.autoscale.is_some();
    if asks && edit.account.config.billing == Billing::Serverless {
        return Err(Error::bad_request(serverless_refusal).bare());
    }
    Offer::requested(headers)
}

pub(super) fn create(edit: &mut Edit<'_>, owner: Rid, offer: Offer) -> Result<Arc<Meter>> {
    let shared = owner.kind() == RidKind::Database;
    let partitions = offer.partitions_at_creation(shared);
    let meter = Arc::new(Meter::new(offer.throughput(), partitions, shared, edit.now));
    let offer_rid = edit.new_rid(Feed::OFFERS);
    put(edit, owner, Provision { offer_rid, offer, meter: Arc::clone(&meter) })?;
    Ok(meter)
}

/// Takes effect before it answers, splits included, where the service may take hours.
pub(super) fn replace(edit: &mut Edit<'_>, old: &Resource, body: &[u8]) -> Result<Arc<Resource>> {
    let body = parse_object(body)?;
    let (owner, provision) =
        edit.catalog.provision_of_offer(old.rid).ok_or_else(Error::not_found)?;
    let scope = edit.catalog.offer_scope(owner);
    let offer = provision.offer.replaced(&body["content"], edit.options.offer.migration, scope)?;
    let provision = Provision { offer, ..provision.clone() };
    let partitions = provision.offer.partitions_min();
    for container in edit.catalog.served_by(owner) {
        while container.partition_count() < partitions {
            container.split(None, edit.account.ids.etag(edit.now), &edit.account.recorder)?;
        }
    }
    provision.meter.set_throughput(provision.offer.throughput(), partitions, edit.now);
    put(edit, owner, provision)
}

fn put(edit: &mut Edit<'_>, owner: Rid, provision: Provision) -> Result<Arc<Resource>> {
    let members = json!({
        "resource": owner.self_link(),
        "offerResourceId": owner.to_string(),
        "offerType": "Invalid",
        "offerVersion": "V2",
        "content": provision.offer.content(edit.catalog.offer_scope(owner), edit.now),
    });
    let resource = edit.put(provision.offer_rid, &provision.offer_rid.to_string(), &members)?;
    edit.catalog.put_provision(owner, provision);
    Ok(resource)
}
