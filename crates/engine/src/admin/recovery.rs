//! Starting from what a journal holds. Rids, etags and LSNs are taken as recorded.

use std::sync::Arc;

use cosmolite_model::{ChildKind, Rid, RidKind};
use foldhash::HashMap;
use serde_json::{Map, Value, json};

use super::regions;
use crate::catalog::notes::{self, Notes};
use crate::catalog::{Catalog, Container, Entry, OptionsNote, Provision, Shared, Spec};
use crate::metering::{Meter, Offer};
use crate::schema::{Script, permission};
use crate::store::Tentative;
use crate::{
    AccountOptions, AccountState, Billing, ContainerImage, Error, Image, RegionId, Resource,
    Result, Settings, background,
};

#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error("it was made under {0:?} billing")]
    OtherBilling(Billing),
    #[error("the records of {rid} do not add up: {cause}")]
    Inconsistent { rid: Rid, cause: String },
}

/// Has a new account go on from `image`.
pub(crate) fn load(
    shared: &Shared,
    Image { account, mut resources, containers }: Image,
    notes: &Notes,
) -> Result<(), OpenError> {
    let writer = shared.writer();
    let mut catalog = writer.draft();
    let mut stopped_at = shared.clock.now().second();
    let unreadable = |rid| move |error: Error| OpenError::Inconsistent { rid, cause: error.text };
    let noted_options = catalog.properties.load(notes).map_err(unreadable(Rid::database(0)))?;
    if let Some(noted) = &noted_options {
        catalog.properties.options = resume_options(catalog.properties.options, noted);
    }
    if let Some(state) = account {
        if state.billing != catalog.properties.options.billing {
            return Err(OpenError::OtherBilling(state.billing));
        }
        catalog.properties.settings = resume(shared, state);
        stopped_at = (state.clock.latest_millis / 1000) as u32;
    }
    let noted = notes.topology().map_err(unreadable(Rid::database(0)))?;
    let is_reconfigured =
        noted.as_ref().is_some_and(|noted| noted.configured != shared.config.regions);
    let is_new_to_regions = noted.is_none() && catalog.properties.topology.is_replicated();
    catalog.properties.topology =
        noted.map_or(catalog.properties.topology, |noted| Arc::new(noted.topology));
    let mut images: HashMap<_, _> =
        containers.into_iter().map(|image| (image.rid, image)).collect();
    // A container needs its offer and its database.
    resources.sort_by_key(|resource| resource.rid.kind() == RidKind::Container);
    for resource in resources {
        let rid = resource.rid;
        let entry = entry(shared, &catalog, resource, images.remove(&rid));
        catalog.put(Arc::new(entry.map_err(unreadable(rid))?));
    }
    if let Some(&rid) = images.keys().next() {
        return Err(OpenError::Inconsistent { rid, cause: "no definition".to_owned() });
    }
    // Everything is read before the first record, which tells the journal that it has been accepted.
    let mut unconfirmed = Vec::new();
    for container in catalog.containers() {
        let read = || {
            Ok((
                notes.local_lsns(container.rid())?,
                notes.tentative(container.rid(), &container.key.schema)?,
            ))
        };
        unconfirmed.push(read().map_err(unreadable(container.rid()))?);
    }
    let topology = Arc::clone(&catalog.properties.topology);
    catalog
        .provisions()
        .for_each(|provision| provision.meter.follow_regions(&topology, stopped_at));
    // The seconds while it was down were idle, and pay for the purge like any others.
    catalog.meters().iter().for_each(|(meter, _)| meter.settle(stopped_at));
    catalog.state_position = writer.record_state(&catalog, shared.clock.state());
    if noted_options.is_some() {
        catalog.properties.record_options(&shared.config, &shared.recorder);
    }
    // Whether history is kept may have changed with the flags.
    catalog.containers().for_each(|container| container.replica.record_layout(&shared.recorder));
    for (container, (confirmed, tentative)) in catalog.containers().zip(unconfirmed) {
        start_followers(shared, &catalog, container, &confirmed, tentative);
    }
    if is_new_to_regions {
        notes::put_topology(&shared.recorder, &topology, &shared.config.regions);
    }
    writer.swap(catalog);
    drop(writer);
    if is_reconfigured {
        regions::reconfigure(shared);
    }
    // A crash may have come between a rise of throughput and its splits.
    shared.catalog().provisions().for_each(|provision| shared.split_to_fit(provision, None));
    background::tick(shared, &shared.maintenance());
    Ok(())
}

/// Every region starts with all that the hub held, and with its own writes that had not reached the hub.
fn start_followers(
    shared: &Shared,
    catalog: &Catalog,
    container: &Container,
    confirmed: &[(RegionId, u64)],
    tentative: Vec<Tentative>,
) {
    let (recorder, replicating) = (&shared.recorder, container.followers.lock());
    let mut fork = container.replica.fork();
    confirmed.iter().for_each(|origin| fork.state.note_confirmed(Some(*origin)));
    drop(fork.install());
    drop(container.start_followers(&replicating, &catalog.properties.topology, recorder));
    let _atomic = recorder.group();
    for mut write in tentative {
        write.changes.iter().for_each(|change| container.reserve_number(change.item.number));
        let Some(follower) =
            write.stamp.origin.and_then(|(region, _)| container.followers.of(region))
        else {
            continue;
        };
        // A crash came before its conflicts were in the feed, so it goes to the hub again.
        if write.local_lsn() <= follower.confirmed_local_lsn() {
            notes::remove_tentative(recorder, container.rid(), &write);
        }
        write.stamp.origin =
            Some((follower.site.region, write.local_lsn().max(follower.last_local_lsn() + 1)));
        follower.keep(container.rid(), write, recorder);
    }
    replicating.each(|_| {});
}

/// Sets the clock, and returns the settings.
fn resume(shared: &Shared, state: AccountState) -> Settings {
    let config = &shared.config;
    shared.clock.resume(state.clock);
    shared.clock.set_frozen(newer(
        config.clock_frozen,
        state.configured_frozen,
        state.clock.frozen,
    ));
    let (now, then, stored) = (config.settings, state.configured_settings, state.settings);
    Settings {
        throttle: newer(now.throttle, then.throttle, stored.throttle),
        purge_delay_seconds: newer(
            now.purge_delay_seconds,
            then.purge_delay_seconds,
            stored.purge_delay_seconds,
        ),
    }
}

fn resume_options(now: AccountOptions, noted: &OptionsNote) -> AccountOptions {
    let [now, then, mut options] = [now, noted.configured, noted.options].map(|it| json!(it));
    for (name, stored) in options.as_object_mut().into_iter().flatten() {
        *stored = newer(&now[name], &then[name], stored).clone();
    }
    serde_json::from_value(options).unwrap_or(noted.options)
}

/// A flag that has changed since the last start is a newer wish than what was set while running.
fn newer<T: PartialEq>(configured_now: T, configured_then: T, stored: T) -> T {
    if configured_now == configured_then { stored } else { configured_now }
}

fn entry(
    shared: &Shared,
    catalog: &Catalog,
    resource: Arc<Resource>,
    image: Option<ContainerImage>,
) -> Result<Entry> {
    let mut members: Map<String, Value> =
        serde_json::from_str(resource.document.as_str()).map_err(Error::invalid_input)?;
    members.retain(|name, _| !name.starts_with('_'));
    let (body, now) = (Value::Object(members), shared.clock.now().second());
    let spec = match resource.rid.kind() {
        RidKind::Database
        | RidKind::User
        | RidKind::EncryptionKey
        | RidKind::Child(ChildKind::Conflict) => Spec::Plain,
        RidKind::Offer => {
            Spec::Offer(provision(&body, now).ok_or_else(|| Error::bad_request("no throughput"))?)
        }
        RidKind::Permission => Spec::Permission(permission::parse(resource.rid, &body)?.0),
        RidKind::Child(kind) => Spec::Script(Script::parse(kind, &body)?.0),
        RidKind::Container => {
            let image = image
                .filter(|it| !it.ranges.is_empty())
                .ok_or_else(|| Error::bad_request("no key ranges"))?;
            let definition = Arc::new(catalog.define(resource.rid, &body)?);
            let (owner, meter) =
                (catalog.describe_as(resource.rid, &resource.id), meter(catalog, &image, now));
            Spec::Container(
                Arc::new(Container::load(owner, Arc::clone(&definition), meter, image)),
                definition,
            )
        }
    };
    Ok(Entry { resource, body, spec })
}

fn provision(body: &Value, now: u32) -> Option<Provision> {
    let owner = Rid::parse(body["offerResourceId"].as_str()?)?;
    let offer = Offer::from_content(&body["content"])?;
    let shared = owner.kind() == RidKind::Database;
    // A container's own meter follows its key ranges, once those are loaded.
    let partitions = if shared { offer.partitions_ever_needed() } else { 1 };
    let meter = Meter::new(offer.throughput(), partitions, shared, now);
    meter.follow_offer(&offer, now);
    Some(Provision { owner, meter: Arc::new(meter), offer })
}

fn meter(catalog: &Catalog, container: &ContainerImage, now: u32) -> Arc<Meter> {
    let owners = [Some(container.rid), container.rid.parent()].into_iter().flatten();
    let provided =
        owners.filter_map(|owner| catalog.provision(owner)).map(|it| Arc::clone(&it.meter)).next();
    let meter = provided.unwrap_or_else(|| Arc::new(Meter::serverless(now)));
    (meter.partitions()..container.ranges.len()).for_each(|count| meter.follow_split(0, count + 1));
    meter
}
