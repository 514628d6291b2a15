//! Offers: the throughput of a database or a container, as a resource.

use std::sync::Arc;

use cosmolite_model::{Rid, RidKind};
use serde_json::{Value, json};

use super::edit::Edit;
use crate::catalog::{Entry, Feed, Job, Provision, Spec, Task};
use crate::metering::{Meter, Offer};
use crate::schema::check_supported;
use crate::{Billing, Error, Migration, Result, Status, WantedThroughput, substatus};

/// With slow operations, a rise that needs more partitions takes this long.
const SCALING_SECS: u32 = 4 * 3600;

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

/// Takes effect before it answers, unless it needs splits and operations are to be slow.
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
    check_supported(body, None)?;
    if edit.catalog.jobs_of(old.rid()).next().is_some() {
        let text = "Another scale operation is in progress. Retry once it has finished.";
        let refusal = Error::new(Status::Locked, text);
        return Err(refusal.with_substatus(substatus::OFFER_REPLACE_IN_PROGRESS));
    }
    let scope = edit.catalog.offer_scope(provision.owner);
    let offer = provision.offer.replaced(&body["content"], migration, scope)?;
    let offer =
        offer.with_buckets(&body["content"]["throughputBuckets"], provision.meter.shared)?;
    if scope.containers == 0 && offer.partitions_min() > provision.meter.partitions() {
        return Err(Error::bad_request(
            "The throughput cannot be raised beyond what the database's partitions serve, as there \
             are no collections using the shared database offer. Create a container first.",
        ));
    }
    let wanted = Provision { offer, ..provision.clone() };
    if !(edit.is_slow() && wanted.offer.partitions_min() > provision.meter.partitions()) {
        return put(edit, old.rid(), wanted);
    }
    let task = Task::Scale { content: wanted.offer.content(scope, edit.now) };
    // The account's limit is checked now, since nobody could be told of a refusal at the end.
    put(edit, old.rid(), wanted)?;
    edit.catalog.check_total_throughput()?;
    edit.catalog.start_job(Job::lasting(old.rid(), edit.now, SCALING_SECS, task));
    put(edit, old.rid(), provision.clone())
}

pub(super) fn finish_scaling(edit: &mut Edit<'_>, rid: Rid, content: &Value) -> Result<()> {
    let provision = edit.catalog.get(rid).and_then(|entry| entry.provision()).cloned();
    let Some((provision, offer)) = provision.zip(Offer::from_content(content)) else {
        return Ok(());
    };
    put(edit, rid, Provision { offer, ..provision }).map(drop)
}

/// Gives a container these throughput buckets.
pub(super) fn set_buckets(edit: &mut Edit<'_>, owner: Rid, listed: &Value) -> Result<()> {
    let (rid, provision) = own_offer(edit, owner)?;
    let offer = provision.offer.clone().with_buckets(listed, provision.meter.shared)?;
    put(edit, rid, Provision { offer, ..provision }).map(drop)
}

fn own_offer(edit: &Edit<'_>, owner: Rid) -> Result<(Rid, Provision)> {
    let found = edit.catalog.offer(owner).and_then(|it| Some((it.rid(), it.provision()?.clone())));
    found.ok_or_else(|| {
        Error::bad_request("It exists with no throughput of its own, and cannot be given any.")
    })
}

/// Gives a database or a container this throughput. Only a file may change its kind.
pub(super) fn change(edit: &mut Edit<'_>, owner: Rid, wanted: &WantedThroughput) -> Result<()> {
    let (rid, provision) = own_offer(edit, owner)?;
    edit.catalog.end_jobs(|job| job.resource == rid);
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
