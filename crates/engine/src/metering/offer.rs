//! Provisioned throughput: its minimums, steps and migrations, and the partitions that it implies.

use cosmolite_model::limits::SHARED_OFFER_CONTAINERS_MAX;
use serde_json::{Value, json};

use super::buckets::Bucket;
use crate::{Error, Migration, Result, Throughput, WantedThroughput};

pub(super) const SERVERLESS_PARTITION_RU: u32 = 5000;
const RU_MAX: u32 = 1_000_000;
const PARTITION_RU_MAX: u32 = 10_000;
/// A new container with manual throughput gets room to grow without a split.
const NEW_MANUAL_PARTITION_RU: u32 = 6000;
const DEFAULT_MANUAL_RU: u32 = 400;
const DEFAULT_AUTOSCALE_RU: u32 = 1000;

#[derive(Clone, Debug)]
pub(crate) struct Offer {
    mode: Mode,
    /// For autoscale, the maximum.
    ru: u32,
    highest_ever_ru: u32,
    /// `autoUpgradePolicy`, which is only echoed.
    upgrade_policy: Option<Value>,
    pub(super) buckets: Vec<Bucket>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Mode {
    Manual,
    Autoscale,
}

/// What an offer serves, on which its minimum depends.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct OfferScope {
    pub(crate) containers: usize,
    pub(crate) stored_bytes: u64,
}

impl Offer {
    /// For a container that asks for nothing, in a database that has nothing to share.
    pub(crate) fn default_manual() -> Self {
        Self::fresh(Mode::Manual, DEFAULT_MANUAL_RU)
    }

    /// For a global secondary index that asks for nothing.
    pub(crate) fn default_autoscale() -> Self {
        Self::fresh(Mode::Autoscale, DEFAULT_AUTOSCALE_RU)
    }

    /// Serverless has no offer.
    pub(super) fn with(throughput: Throughput) -> Option<Self> {
        match throughput {
            Throughput::Manual(ru) => Some(Self::fresh(Mode::Manual, ru)),
            Throughput::Autoscale(ru) => Some(Self::fresh(Mode::Autoscale, ru)),
            Throughput::Serverless(_) => None,
        }
    }

    pub(super) fn all_manual() -> impl Iterator<Item = Self> {
        Self::all(Mode::Manual)
    }

    pub(super) fn all_autoscale() -> impl Iterator<Item = Self> {
        Self::all(Mode::Autoscale)
    }

    fn all(mode: Mode) -> impl Iterator<Item = Self> {
        let lowest = Self::fresh(mode, 0).minimum(OfferScope::default());
        (lowest..=RU_MAX).step_by(mode.step() as usize).map(move |ru| Self::fresh(mode, ru))
    }

    fn fresh(mode: Mode, ru: u32) -> Self {
        Self { mode, ru, highest_ever_ru: ru, upgrade_policy: None, buckets: Vec::new() }
    }

    /// The offer with these buckets. A null leaves them as they are.
    pub(crate) fn with_buckets(self, listed: &Value, shared: bool) -> Result<Self> {
        let buckets = if listed.is_null() { self.buckets } else { Bucket::parse_all(listed)? };
        if shared && !buckets.is_empty() {
            return Err(Error::bad_request(
                "Throughput buckets need a container with throughput of its own.",
            ));
        }
        Ok(Self { buckets, ..self })
    }

    pub(crate) fn listed_buckets(&self) -> Option<Value> {
        (!self.buckets.is_empty()).then(|| json!(self.buckets))
    }

    /// The offer of a new database or container.
    pub(crate) fn new(wanted: &WantedThroughput) -> Result<Self> {
        Self { highest_ever_ru: 0, ..Self::default_manual() }
            .changed_to(wanted, OfferScope::default())
    }

    /// The offer with this throughput, of whichever kind it is.
    pub(crate) fn changed_to(&self, wanted: &WantedThroughput, scope: OfferScope) -> Result<Self> {
        match wanted {
            WantedThroughput::Manual(ru) => self.set(Mode::Manual, *ru, None, scope),
            WantedThroughput::Autoscale { maximum, upgrade_policy } => {
                self.set(Mode::Autoscale, *maximum, upgrade_policy.clone(), scope)
            }
        }
    }

    /// Only a migration changes the kind of an offer.
    pub(crate) fn check_kind(&self, wanted: &WantedThroughput) -> Result<()> {
        match (self.mode, wanted) {
            (Mode::Manual, WantedThroughput::Autoscale { .. }) => {
                Err(needs_migration(Mode::Autoscale))
            }
            (Mode::Autoscale, WantedThroughput::Manual(_)) => Err(needs_migration(Mode::Manual)),
            _ => Ok(()),
        }
    }

    /// The offer after a replace with this `content`.
    pub(crate) fn replaced(
        &self,
        content: &Value,
        migration: Option<Migration>,
        scope: OfferScope,
    ) -> Result<Self> {
        let autoscale =
            Some(&content["offerAutopilotSettings"]).filter(|settings| !settings.is_null());
        match (self.mode, migration, autoscale) {
            (Mode::Manual, Some(Migration::ToAutoscale), _) => {
                let ru =
                    self.ru.next_multiple_of(1000).max(self.minimum_in(Mode::Autoscale, scope));
                self.set(Mode::Autoscale, ru.into(), None, scope)
            }
            (Mode::Autoscale, Some(Migration::ToManual), _) => {
                self.set(Mode::Manual, self.ru.into(), None, scope)
            }
            (_, Some(_), _) => {
                Err(Error::bad_request("The offer already has the requested kind of throughput."))
            }
            (Mode::Manual, None, None) => {
                self.changed_to(&WantedThroughput::manual(&content["offerThroughput"])?, scope)
            }
            (Mode::Autoscale, None, Some(settings)) => {
                self.changed_to(&WantedThroughput::autoscale(settings)?, scope)
            }
            (Mode::Manual, None, Some(_)) => Err(needs_migration(Mode::Autoscale)),
            (Mode::Autoscale, None, None) => Err(needs_migration(Mode::Manual)),
        }
    }

    pub(crate) fn throughput(&self) -> Throughput {
        match self.mode {
            Mode::Manual => Throughput::Manual(self.ru),
            Mode::Autoscale => Throughput::Autoscale(self.ru),
        }
    }

    pub(crate) fn minimum(&self, scope: OfferScope) -> u32 {
        self.minimum_in(self.mode, scope)
    }

    pub(crate) fn partitions_at_creation(&self, shared: bool) -> usize {
        match self.mode {
            Mode::Manual if !shared => self.ru.div_ceil(NEW_MANUAL_PARTITION_RU) as usize,
            _ => self.partitions_min(),
        }
    }

    pub(crate) fn partitions_min(&self) -> usize {
        self.ru.div_ceil(PARTITION_RU_MAX) as usize
    }

    /// Partitions are never merged, so this is how many a shared offer has.
    pub(crate) fn partitions_ever_needed(&self) -> usize {
        self.highest_ever_ru.div_ceil(PARTITION_RU_MAX) as usize
    }

    /// Reads back what [`Self::content`] wrote.
    pub(crate) fn from_content(content: &Value) -> Option<Self> {
        let ru = |value: &Value| u32::try_from(value.as_u64()?).ok();
        let autoscale = content.get("offerAutopilotSettings");
        Some(Self {
            mode: if autoscale.is_some() { Mode::Autoscale } else { Mode::Manual },
            ru: ru(autoscale
                .map_or(&content["offerThroughput"], |settings| &settings["maxThroughput"]))?,
            highest_ever_ru: ru(
                &content["offerMinimumThroughputParameters"]["maxThroughputEverProvisioned"],
            )?,
            upgrade_policy: autoscale
                .and_then(|settings| settings.get("autoUpgradePolicy").cloned()),
            buckets: Bucket::parse_all(&content["throughputBuckets"]).unwrap_or_default(),
        })
    }

    /// The `content` member of the offer's document.
    pub(crate) fn content(&self, scope: OfferScope, now: u32) -> Value {
        let mut content = json!({
            "offerThroughput": self.ru,
            "offerIsRUPerMinuteThroughputEnabled": false,
            "offerMinimumThroughputParameters": {
                "maxThroughputEverProvisioned": self.highest_ever_ru,
                "maxConsumedStorageEverInKB": scope.stored_bytes / 1024,
            },
            "offerLastReplaceTimestamp": now,
        });
        if self.mode == Mode::Autoscale {
            content["offerThroughput"] = (self.ru / 10).into();
            content["offerAutopilotSettings"] = json!({ "maxThroughput": self.ru });
            if let Some(policy) = &self.upgrade_policy {
                content["offerAutopilotSettings"]["autoUpgradePolicy"] = policy.clone();
            }
        }
        if let Some(buckets) = self.listed_buckets() {
            content["throughputBuckets"] = buckets;
        }
        content
    }

    fn set(
        &self,
        mode: Mode,
        ru: i64,
        upgrade_policy: Option<Value>,
        scope: OfferScope,
    ) -> Result<Self> {
        let (minimum, step) = (self.minimum_in(mode, scope), mode.step());
        let valid =
            u32::try_from(ru).ok().filter(|ru| (minimum..=RU_MAX).contains(ru) && ru % step == 0);
        let Some(ru) = valid else {
            let mut text = format!(
                "The offer should have valid throughput values between {minimum} and {RU_MAX} \
                 inclusive in increments of {step}."
            );
            if ru < minimum.into() {
                text += &format!(
                    " Requested throughput {ru} is less than required minimum throughput {minimum}."
                );
            }
            return Err(Error::bad_request(text));
        };
        let (highest_ever_ru, buckets) = (self.highest_ever_ru.max(ru), self.buckets.clone());
        Ok(Self { mode, ru, highest_ever_ru, upgrade_policy, buckets })
    }

    fn minimum_in(&self, mode: Mode, scope: OfferScope) -> u32 {
        let (floor, scale) = if mode == Mode::Manual { (400, 1) } else { (1000, 10) };
        let extra_containers = scope.containers.saturating_sub(SHARED_OFFER_CONTAINERS_MAX) as u32;
        let by_containers = floor + extra_containers * mode.step();
        let by_storage = (scope.stored_bytes >> 30).min(u64::from(RU_MAX) + 1) as u32 * scale;
        let by_history = self.highest_ever_ru * scale / 100;
        by_containers.max(by_storage).max(by_history).next_multiple_of(mode.step())
    }
}

impl Mode {
    fn step(self) -> u32 {
        if self == Self::Manual { 100 } else { 1000 }
    }
}

fn needs_migration(wanted: Mode) -> Error {
    let kind = if wanted == Mode::Manual { "manually provisioned" } else { "autoscale" };
    Error::bad_request(format!(
        "Updating offer to {kind} throughput is not allowed. Please invoke migration API to migrate this offer."
    ))
}
