//! What a topology means for a request, and which topologies and changes are allowed.

use std::time::Duration;

use cosmolite_model::{EpkRange, Rid};

use super::region_names::display_name;
use super::{
    Billing, Config, Consistency, Error, MovedRange, Region, RegionId, RegionLayout, RegionStatus,
    RegionsConfig, Result, Status, Topology, region_label, substatus,
};

const REGIONS_MAX: usize = 16;
const LAG_MAX: Duration = Duration::from_secs(u32::MAX as u64);

impl Config {
    /// Refuses regions that the service would not give this account. Call it before [`Account::new`],
    /// which takes them as they are.
    ///
    /// [`Account::new`]: crate::Account::new
    pub fn check_regions(&self) -> Result<()> {
        self.regions.names.iter().try_for_each(|name| display_name(name).map(drop))?;
        Topology::new(&self.regions).check(self.billing, self.consistency)
    }
}

impl Topology {
    pub fn region(&self, id: RegionId) -> Option<&Region> {
        self.regions.iter().find(|region| region.id == id)
    }

    /// The region, or the refusal that its endpoint gives if it is down or has been removed.
    pub fn serving(&self, id: RegionId) -> Result<&Region> {
        let region = self.region(id).ok_or_else(|| {
            Error::plain(Status::Forbidden, "Database Account cosmolite does not exist")
                .with_substatus(substatus::ACCOUNT_NOT_FOUND)
        })?;
        if !region.is_up() {
            return Err(Error::unavailable(&format!("The region {} is down.", region.name)));
        }
        Ok(region)
    }

    /// The region of that name, with or without its spaces and in any case.
    pub fn named(&self, name: &str) -> Result<&Region> {
        let found =
            self.regions.iter().find(|region| region_label(&region.name) == region_label(name));
        found.ok_or_else(|| {
            let names: Vec<_> = self.regions.iter().map(|region| &region.name).collect();
            Error::plain(
                Status::NotFound,
                format!("There is no region {name:?}. The regions are {names:?}."),
            )
        })
    }

    /// The id that a region has or had. A request to one that has been removed gets 403/1008.
    pub fn id_of(&self, name: &str) -> Option<RegionId> {
        let place =
            self.known_names.iter().position(|known| region_label(known) == region_label(name));
        place.map(|place| RegionId(place as u32 + 1))
    }

    /// The name that a region has or had.
    pub fn name_of(&self, id: RegionId) -> Option<&str> {
        self.known_names.get(id.0.checked_sub(1)? as usize).map(String::as_str)
    }

    /// The regions that the account document lists as writable.
    pub fn writable(&self) -> &[Region] {
        if self.multi_write { &self.regions } else { &self.regions[..1] }
    }

    pub(crate) fn new(config: &RegionsConfig) -> Self {
        let mut topology = Self {
            version: if config.names.len() > 1 { 0 } else { -1 },
            regions: Vec::new(),
            hub: RegionId(1),
            multi_write: config.multi_write,
            per_partition_failover: config.per_partition_failover,
            staleness_bound: config.staleness_bound,
            stale_reads: config.stale_reads,
            default_lag: config.replication_lag,
            moved_ranges: Vec::new(),
            known_names: Vec::new(),
            changed_at_millis: 0,
        };
        let default = config.names.is_empty().then_some(Region::DEFAULT_NAME);
        for name in config.names.iter().map(String::as_str).chain(default) {
            topology.add(display_name(name).unwrap_or_else(|_| name.to_owned()), None);
        }
        topology
    }

    /// A topology with that layout, and with the lags and the outages of this one.
    pub(crate) fn with_layout(&self, layout: &RegionLayout) -> Result<Self> {
        let RegionLayout { names, multi_write, per_partition_failover, staleness_bound } =
            layout.clone();
        if names.is_empty() {
            return Err(Error::plain_bad_request("An account needs at least one region."));
        }
        let mut next = Self::new(&RegionsConfig {
            names: names.iter().map(|name| display_name(name)).collect::<Result<_>>()?,
            multi_write,
            per_partition_failover,
            staleness_bound,
            replication_lag: self.default_lag,
            stale_reads: self.stale_reads,
        });
        for region in &mut next.regions {
            if let Ok(kept) = self.named(&region.name) {
                (region.status, region.lag) = (kept.status, kept.lag);
            }
        }
        Ok(next)
    }

    /// Whether any replica follows the hub's.
    pub(crate) fn is_replicated(&self) -> bool {
        self.regions.len() > 1 || self.stale_reads.is_some()
    }

    pub(crate) fn is_up(&self, id: RegionId) -> bool {
        self.region(id).is_some_and(Region::is_up)
    }

    /// The write regions other than the hub, by id.
    pub(crate) fn satellites(&self) -> impl Iterator<Item = RegionId> {
        let ids = (1..=self.known_names.len() as u32).map(RegionId);
        ids.filter(|id| self.multi_write && *id != self.hub && self.region(*id).is_some())
    }

    /// How long a write takes between the hub and this region.
    pub(crate) fn lag_millis(&self, id: RegionId, consistency: Consistency) -> u64 {
        let lagging =
            self.region(id).filter(|_| id != self.hub && consistency != Consistency::Strong);
        lagging.map_or(0, |region| region.lag.as_millis() as u64)
    }

    /// Whether few enough regions are down for a Strong write.
    pub(crate) fn has_quorum(&self) -> bool {
        let count = |status| self.regions.iter().filter(|region| region.status == status).count();
        count(RegionStatus::Up) > count(RegionStatus::Down)
    }

    /// The region that per-partition failover has given any of these keys to.
    pub(crate) fn moved_to(&self, container: Rid, keys: &EpkRange) -> Option<RegionId> {
        let holds = |moved: &&MovedRange| moved.container == container && moved.keys.overlaps(keys);
        self.moved_ranges.iter().find(holds).map(|moved| moved.region)
    }

    pub(crate) fn add_named(&mut self, name: &str, lag: Option<Duration>) -> Result<()> {
        display_name(name).map(|name| self.add(name, lag))
    }

    fn add(&mut self, name: String, lag: Option<Duration>) {
        let id = self.register(&name);
        self.regions.push(Region {
            id,
            name,
            status: RegionStatus::Up,
            lag: lag.unwrap_or(self.default_lag),
        });
    }

    fn register(&mut self, name: &str) -> RegionId {
        self.id_of(name).unwrap_or_else(|| {
            self.known_names.push(name.to_owned());
            RegionId(self.known_names.len() as u32)
        })
    }

    /// `next` as the successor of this: its regions keep their ids, and the version never falls.
    pub(crate) fn succeeded_by(&self, mut next: Self, now_millis: u64) -> Self {
        let mut known = self.clone();
        // No client has had an endpoint of a region that was always alone, so that takes a new name.
        if self.version < 0 && next.named(&self.regions[0].name).is_err() {
            known.known_names = vec![next.regions[0].name.clone()];
        }
        let ids: Vec<_> = next.known_names.iter().map(|name| known.register(name)).collect();
        let renumber = |id: &mut RegionId| *id = ids[id.0 as usize - 1];
        renumber(&mut next.hub);
        next.regions.iter_mut().for_each(|region| renumber(&mut region.id));
        next.moved_ranges.iter_mut().for_each(|moved| renumber(&mut moved.region));
        let has_same_regions = next.regions.len() == self.regions.len()
            && next.regions.iter().all(|it| self.region(it.id).is_some());
        let is_same =
            has_same_regions && (next.hub, next.multi_write) == (self.hub, self.multi_write);
        let version = self.version + i64::from(!is_same);
        Self { version, known_names: known.known_names, changed_at_millis: now_millis, ..next }
    }

    pub(crate) fn check(&self, billing: Billing, consistency: Consistency) -> Result<()> {
        let count = self.regions.len();
        let repeats = |(place, region): (usize, &Region)| {
            self.regions[..place].iter().any(|it| it.id == region.id)
        };
        let lags =
            self.regions.iter().map(|region| region.lag).chain(self.stale_reads.map(|it| it.lag));
        let rules = [
            (self.regions.iter().enumerate().any(repeats), "The account has that region already."),
            (count > REGIONS_MAX, "An account has at most 16 regions."),
            (
                billing == Billing::Serverless && (count > 1 || self.multi_write),
                "A serverless account has one region. Use provisioned billing for more.",
            ),
            (
                self.multi_write && consistency == Consistency::Strong,
                "Several write regions cannot go with Strong consistency. Choose a weaker level.",
            ),
            (
                self.per_partition_failover
                    && (count < 2
                        || self.multi_write
                        || consistency == Consistency::BoundedStaleness),
                "Per-partition failover needs one write region, a read region, and a consistency \
                 level other than Bounded Staleness.",
            ),
            (
                self.staleness_bound.writes == 0 || self.staleness_bound.seconds == 0,
                "The bounds of Bounded Staleness are at least one write and one second.",
            ),
            (
                self.stale_reads.is_some_and(|stale| !(0.0..=1.0).contains(&stale.share)),
                "The share of stale reads lies between 0 and 1.",
            ),
            (lags.max() > Some(LAG_MAX), "A lag is at most 4,294,967,295 seconds."),
        ];
        let broken = rules.into_iter().find(|(is_broken, _)| *is_broken);
        broken.map_or(Ok(()), |(_, rule)| Err(Error::plain_bad_request(rule)))
    }
}
