use std::sync::Arc;
use std::time::Duration;

use cosmolite_model::{Rid, Text};
use parking_lot::{Mutex, RwLock};

use crate::admin::report;
use crate::admin::snapshots::Snapshots;
use crate::background::purge;
use crate::catalog::{Catalog, Container};
use crate::metering::cost;
use crate::ops::{items, metadata};
use crate::support::clock::Clock;
use crate::support::ids::Ids;
use crate::support::pace::Pace;
use crate::support::recorder::Recorder;
use crate::{
    AccountState, ClockReading, Config, Consistency, ContainerPath, Context, Error, Name,
    Operation, Outcome, Receipt, Record, Reply, Request, Result, Settings, Stats, Ticket, access,
};
use crate::{Thread, Work, Yield};

/// One database account. All its methods are safe to call from many threads at once.
///
/// Locks are taken in this order: `maintenance`, `catalog`, a logical partition, a container's
/// index builder, its latch, a meter.
pub struct Account {
    pub(crate) config: Config,
    pub(crate) clock: Clock,
    pub(crate) ids: Ids,
    pub(crate) catalog: RwLock<Catalog>,
    pub(crate) settings: Mutex<Settings>,
    pub(crate) recorder: Recorder,
    pub(crate) snapshots: Mutex<Snapshots>,
    /// Held by the purge, and by whatever changes the containers, ranges or seconds that it works on.
    pub(crate) maintenance: Mutex<()>,
}

impl Account {
    pub fn new(config: Config) -> Self {
        Self {
            clock: Clock::new(Arc::clone(&config.time), config.clock_start, config.clock_frozen),
            ids: Ids::new(config.id_seed),
            catalog: RwLock::default(),
            settings: Mutex::new(config.settings),
            maintenance: Mutex::default(),
            recorder: Recorder::default(),
            snapshots: Mutex::default(),
            config,
        }
    }

    pub fn config(&self) -> &Config {
        &self.config
    }

    /// Runs a request, however long that takes.
    pub fn execute(&self, request: &Request) -> Reply {
        self.run(request, Pace::Blocking)
    }

    /// Runs a request if it is quick. `None` means that it had no effect, and needs [`Self::execute`].
    pub fn try_execute(&self, request: &Request) -> Option<Reply> {
        let reply = self.run(request, Pace::Inline);
        (!reply.result.as_ref().is_err_and(Error::would_block)).then_some(reply)
    }

    /// Runs a request if it can finish on this kind of thread. A yield has had no effect.
    pub fn attempt(&self, request: &Request, thread: Thread) -> Result<Reply, Yield> {
        let work = match &request.operation {
            Operation::Metadata(call) if call.action.writes() => Work::Metadata,
            Operation::Data { call: crate::DataCall::Execute { .. }, .. } => Work::Script,
            operation if operation.writes() => Work::Write,
            _ => Work::Read,
        };
        match thread {
            Thread::Io => self.try_execute(request).ok_or(Yield::Work(work)),
            Thread::Pool(_) => Ok(self.execute(request)),
        }
    }

    /// Reads nothing, and says how far a key range has got. A client in Direct mode asks that to
    /// wait for its replicas.
    pub fn barrier(&self, path: &ContainerPath, range_id: u32, context: &Context) -> Reply {
        let position = self.routable(path, context).and_then(|container| {
            let contents = container.snapshot();
            let found = contents.partitions.iter().find(|it| it.range.id == range_id);
            found.map(|it| it.position()).ok_or_else(Error::range_gone)
        });
        let receipt = Receipt { range: position.clone().ok(), ..Receipt::default() };
        Reply { result: position.map(|_| Outcome::Done), receipt }
    }

    /// For the changes that a reply depends on, unless they are durable.
    pub fn ticket_for(&self, _receipt: &Receipt) -> Option<Ticket> {
        self.ticket()
    }

    /// An error while changes cannot be saved. A change that cannot fail must be preceded by this.
    pub fn check_writable(&self) -> Result<()> {
        self.recorder.check_writable()
    }

    /// Does the background work that is due on the emulator's clock. It may block.
    pub fn tick(&self) {
        self.purge();
    }

    pub fn clock(&self) -> ClockReading {
        self.clock.reading()
    }

    /// May block. Nothing is purged after it has frozen the clock and returned.
    pub fn set_frozen(&self, frozen: bool) {
        self.clock.set_frozen(frozen);
        self.record_state();
        self.purge();
    }

    /// Lets that many seconds pass with no requests. Blocks until the purge has done what they pay for.
    pub fn advance_clock(&self, secs: u64) -> Result<()> {
        self.clock.advance(secs)?;
        self.record_state();
        self.purge();
        Ok(())
    }

    /// Spends the seconds that have ended on expired items. Call it as each one ends; it may block.
    pub fn purge(&self) {
        let _alone = self.maintenance.lock();
        let (now, delay_secs) = (self.clock.now().second(), self.settings().purge_delay_seconds);
        let meters = self.catalog.read().meters();
        for (meter, containers) in meters {
            purge::run(&meter, &containers, delay_secs, now, &self.recorder);
        }
    }

    /// The real time after which [`Self::purge`] should next be called.
    pub fn until_next_second(&self) -> Duration {
        let (now, frozen) = (self.clock.now(), self.clock().frozen);
        Duration::from_millis(if frozen {
            1000
        } else {
            now.millis_until(u64::from(now.second()) + 1)
        })
    }

    pub fn settings(&self) -> Settings {
        *self.settings.lock()
    }

    pub fn update_settings(&self, change: impl FnOnce(&mut Settings)) {
        change(&mut self.settings.lock());
        self.record_state();
        if !self.settings().throttle {
            self.catalog.read().meters().iter().for_each(|(meter, _)| meter.forgive_debt());
        }
    }

    /// The ids of a database and a container, even if the path has their rids.
    pub fn container_ids(&self, path: &ContainerPath) -> Option<(Text, Text)> {
        if let ContainerPath { database: Name::Id(database), container: Name::Id(container) } = path
        {
            return Some((database.clone(), container.clone()));
        }
        let catalog = self.catalog.read();
        let [database, container] = catalog.lineage(catalog.container(path).ok()?.rid())[..] else {
            return None;
        };
        Some((database.id.clone(), container.id.clone()))
    }

    /// A container's rid, and the ids of its key ranges.
    pub fn range_ids(&self, path: &ContainerPath, context: &Context) -> Result<(Rid, Vec<u32>)> {
        let container = self.routable(path, context)?;
        let contents = container.snapshot();
        Ok((container.rid(), contents.partitions.iter().map(|part| part.range.id).collect()))
    }

    pub fn stats(&self) -> Stats {
        report::stats(self)
    }

    /// Halves the key range with that id, or else the widest, and returns the ids of the halves.
    /// May block.
    pub fn split(&self, path: &ContainerPath, range_id: Option<u32>) -> Result<Vec<u32>> {
        let _no_purge = self.maintenance.lock();
        let container = Arc::clone(self.catalog.read().container(path)?);
        container.split(range_id, self.ids.etag(self.clock.now().second()), &self.recorder)
    }

    /// Whether changes go to a journal.
    pub fn is_durable(&self) -> bool {
        self.recorder.is_on()
    }

    /// For every change so far, unless all are durable. A reply waits for it, with no lock held,
    /// so that no client learns of a change that a crash could undo.
    pub fn ticket(&self) -> Option<Ticket> {
        self.recorder.ticket()
    }

    pub(crate) fn record_state(&self) {
        // Held until the record is queued, so that of two records the later has the later state.
        let settings = self.settings.lock();
        self.recorder.record(|| {
            Record::Account(AccountState {
                billing: self.config.billing,
                clock: self.clock.state(),
                settings: *settings,
                configured_settings: self.config.settings,
                configured_frozen: self.config.clock_frozen,
            })
        });
    }

    fn run(&self, request: &Request, pace: Pace) -> Reply {
        let mut receipt = Receipt::default();
        let result = self.dispatch(request, pace, &mut receipt);
        Reply { result, receipt }
    }

    fn dispatch(&self, request: &Request, pace: Pace, receipt: &mut Receipt) -> Result<Outcome> {
        let context = &request.context;
        // The master partition is strongly consistent in any account, and .NET asks it for that.
        if !(context.direct && matches!(request.operation, Operation::Metadata(_))) {
            self.check_consistency(context)?;
        }
        if request.operation.writes() {
            self.recorder.check_writable()?;
        }
        match &request.operation {
            Operation::Metadata(call) => metadata::execute(self, call, context, pace, receipt),
            Operation::Data { container, call } => {
                items::execute(self, container, call, context, pace, receipt)
            }
            Operation::KeyRanges { container, if_none_match } => {
                let container = self.routable(container, context)?;
                receipt.owner = Some(Arc::clone(&container.owner));
                receipt.charge = cost::read(0, Consistency::Session);
                Ok(metadata::key_ranges::list(&container, if_none_match.as_deref()))
            }
        }
    }

    /// The container, if the request may learn how it is partitioned.
    fn routable(&self, path: &ContainerPath, context: &Context) -> Result<Arc<Container>> {
        let catalog = self.catalog.read();
        let container =
            catalog.container(path).map_err(|error| metadata::hide_absence(error, context))?;
        access::check_routing(&context.principal, &catalog, container.rid())?;
        items::check_intended_container(container, context)?;
        Ok(Arc::clone(container))
    }

    fn check_consistency(&self, context: &Context) -> Result<()> {
        match context.consistency {
            Some(asked) if asked > self.config.consistency => Err(Error::bad_request(format!(
                "ConsistencyLevel {} specified in the request is invalid when service is configured \
                 with consistency level {}. Ensure the request consistency level is not stronger \
                 than the service consistency level.",
                asked.name(),
                self.config.consistency.name()
            ))
            .bare()),
            _ => Ok(()),
        }
    }
}
