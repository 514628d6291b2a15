//! Starting from what a journal holds. Rids, etags and LSNs are taken as recorded.

use std::sync::Arc;

use cosmolite_model::{Rid, RidKind};

use crate::catalog::{Catalog, Container, Provision};
use crate::metering::{Meter, Offer};
use crate::schema::Definition;
use crate::support::recorder::Recorder;
use crate::{
    Account, AccountState, Billing, Config, ContainerImage, Image, Journal, Resource, Settings,
};

#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error("it was made under {0:?} billing")]
    OtherBilling(Billing),
    #[error("the records of {rid} do not add up: {cause}")]
    Inconsistent { rid: Rid, cause: String },
}

impl Account {
    /// Goes on from `image`, and appends every later change to `journal`.
    pub fn open(
        config: Config,
        image: Image,
        journal: Arc<dyn Journal>,
    ) -> Result<Self, OpenError> {
        let mut account = Self::new(config);
        let mut stopped_at = account.clock.now().second();
        if let Some(state) = image.account {
            account.resume(state)?;
            stopped_at = (state.clock.latest_millis / 1000) as u32;
        }
        let mut catalog = Catalog::default();
        image.resources.iter().for_each(|resource| catalog.put(Arc::clone(resource)));
        let now = account.clock.now().second();
        for offer in image.resources.iter().filter(|resource| resource.rid.kind() == RidKind::Offer)
        {
            let (owner, provision) =
                provision(offer, now).ok_or_else(|| inconsistent(offer.rid, "no throughput"))?;
            catalog.put_provision(owner, provision);
        }
        for stored in image.containers {
            let container = container(&catalog, stored, &account.config, now)?;
            catalog.put_container(container);
        }

        account.recorder = Recorder::new(journal);
        catalog.record_to(account.recorder.clone());
        account.record_state();
        // Whether history is kept may have changed with the flags.
        catalog.containers().for_each(|container| {
            container.record_ranges(&container.store.read(), &account.recorder);
        });
        // The seconds while it was down were idle, and pay for the purge like any others.
        catalog.meters().iter().for_each(|(meter, _)| meter.settle(stopped_at));
        *account.catalog.get_mut() = catalog;
        account.purge();
        Ok(account)
    }

    fn resume(&mut self, state: AccountState) -> Result<(), OpenError> {
        if state.billing != self.config.billing {
            return Err(OpenError::OtherBilling(state.billing));
        }
        let (now, then, stored) = (self.config.settings, state.configured_settings, state.settings);
        *self.settings.get_mut() = Settings {
            throttle: newer(now.throttle, then.throttle, stored.throttle),
            purge_delay_seconds: newer(
                now.purge_delay_seconds,
                then.purge_delay_seconds,
                stored.purge_delay_seconds,
            ),
        };
        self.clock.resume(state.clock);
        self.clock.set_frozen(newer(
            self.config.clock_frozen,
            state.configured_frozen,
            state.clock.frozen,
        ));
        Ok(())
    }
}

/// A flag that has changed since the last start is a newer wish than what was set while running.
fn newer<T: PartialEq>(configured_now: T, configured_then: T, stored: T) -> T {
    if configured_now == configured_then { stored } else { configured_now }
}

fn provision(resource: &Resource, now: u32) -> Option<(Rid, Provision)> {
    let owner = Rid::parse(&resource.text("offerResourceId")?)?;
    let offer = Offer::from_content(&resource.members()["content"])?;
    let shared = owner.kind() == RidKind::Database;
    // A container's own meter follows its key ranges, once those are loaded.
    let partitions = if shared { offer.partitions_ever_needed() } else { 1 };
    let meter = Arc::new(Meter::new(offer.throughput(), partitions, shared, now));
    Some((owner, Provision { offer_rid: resource.rid, offer, meter }))
}

fn container(
    catalog: &Catalog,
    stored: ContainerImage,
    config: &Config,
    now: u32,
) -> Result<Container, OpenError> {
    let rid = stored.rid;
    let resource = catalog.get(rid).filter(|_| !stored.ranges.is_empty());
    let resource = resource.ok_or_else(|| inconsistent(rid, "no definition or no key ranges"))?;
    let definition = Definition::parse(&resource.members(), None, config.continuous_backup)
        .map_err(|error| inconsistent(rid, &error.text))?;
    let provision =
        [Some(rid), rid.parent()].into_iter().flatten().find_map(|owner| catalog.provision(owner));
    let meter = provision
        .map_or_else(|| Arc::new(Meter::serverless(now)), |provision| Arc::clone(&provision.meter));
    (meter.partitions()..stored.ranges.len()).for_each(|count| meter.follow_split(0, count + 1));
    Ok(Container::load(catalog.describe(rid), definition, meter, stored))
}

fn inconsistent(rid: Rid, cause: &str) -> OpenError {
    OpenError::Inconsistent { rid, cause: cause.to_owned() }
}
