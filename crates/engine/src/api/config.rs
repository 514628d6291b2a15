use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{RegionsConfig, RoleAssignment, ScriptEngine};

/// Real time. The emulator's clock is this plus an offset.
pub trait TimeSource: Send + Sync {
    fn unix_millis(&self) -> u64;
}

/// What an account is created with.
#[derive(Clone)]
pub struct Config {
    pub time: Arc<dyn TimeSource>,
    /// Decides rids and etags. It must differ between runs, so that a client which outlives one
    /// account does not take the next one's containers for those it has cached.
    pub id_seed: u64,
    pub billing: Billing,
    pub consistency: Consistency,
    pub settings: Settings,
    pub prices: Prices,
    /// Keeps change history for every container, as an account with continuous backup does.
    pub continuous_backup: bool,
    /// Where the emulator's clock starts, in Unix seconds, if not at the real time.
    pub clock_start: Option<u32>,
    pub clock_frozen: bool,
    /// Without one, scripts are stored unchecked and cannot be run.
    pub scripts: Option<Arc<dyn ScriptEngine>>,
    pub regions: RegionsConfig,
    /// Keys and resource tokens are refused, as under Azure's `disableLocalAuth`.
    pub disable_local_auth: bool,
    /// These hold from the start and after a reset. They are not stored.
    pub role_assignments: Vec<RoleAssignment>,
    pub features: super::Features,
}

impl Config {
    pub fn new(time: Arc<dyn TimeSource>, id_seed: u64) -> Self {
        Self {
            time,
            id_seed,
            billing: Billing::default(),
            consistency: Consistency::default(),
            settings: Settings::default(),
            prices: Prices::default(),
            continuous_backup: false,
            clock_start: None,
            clock_frozen: false,
            scripts: None,
            regions: RegionsConfig::default(),
            disable_local_auth: false,
            role_assignments: Vec::new(),
            features: Default::default(),
        }
    }
}

/// What can be changed while the account runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Settings {
    /// Refuses requests over the budget with 429. They are counted either way.
    pub throttle: bool,
    /// How long an expired item waits before the purge may take it.
    pub purge_delay_seconds: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Billing {
    #[default]
    Provisioned,
    Serverless,
}

/// From the weakest level to the strongest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Consistency {
    Eventual,
    ConsistentPrefix,
    #[default]
    Session,
    BoundedStaleness,
    Strong,
}

impl Consistency {
    pub const ALL: [Self; 5] = [
        Self::Eventual,
        Self::ConsistentPrefix,
        Self::Session,
        Self::BoundedStaleness,
        Self::Strong,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Eventual => "Eventual",
            Self::ConsistentPrefix => "ConsistentPrefix",
            Self::Session => "Session",
            Self::BoundedStaleness => "BoundedStaleness",
            Self::Strong => "Strong",
        }
    }

    /// Case counts, as it does for the service.
    pub fn parse(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|level| level.name() == name)
    }
}

/// For the estimated bill. The defaults are the US list prices of 2022, in dollars.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Prices {
    /// 100 RU/s for an hour.
    pub manual: f64,
    /// 100 RU/s for an hour.
    pub autoscale: f64,
    /// A million RU.
    pub serverless: f64,
}

impl Default for Prices {
    fn default() -> Self {
        Self { manual: 0.008, autoscale: 0.012, serverless: 0.25 }
    }
}
