//! The engine's face. It holds no rule of its own.

mod management;

use std::sync::Arc;
use std::time::Duration;

use cosmolite_model::{Rid, Text};

use crate::admin::recovery::{self, OpenError};
use crate::admin::snapshots::{self, Snapshot, Snapshots};
use crate::admin::{absence, regions, report, transfer};
use crate::catalog::notes::Notes;
use crate::catalog::{Maintenance, Shared};
use crate::ops::PreparedImport;
use crate::support::clock::Clock;
use crate::support::halt::until_done;
use crate::support::recorder::Recorder;
use crate::{
    Absence, ClockReading, Config, ContainerPath, Context, Declaration, Error, Explanation,
    ExportPage, Image, ImportError, Journal, Miss, Name, QueryRequest, Receipt, RegionChange,
    Reply, Request, Result, Settings, Stats, Thread, Ticket, Topology, Yield, access, background,
    ops,
};

/// One database account. All its methods are safe to call from many threads at once.
///
/// Those that change anything may block, except for [`Self::attempt`] on an I/O thread.
pub struct Account {
    shared: Shared,
    snapshots: Snapshots,
}

impl Account {
    pub fn new(config: Config) -> Self {
        Self { shared: Shared::new(config, Recorder::default()), snapshots: Snapshots::default() }
    }

    /// Goes on from `image`, and appends every later change to `journal`.
    pub fn open(
        config: Config,
        image: Image,
        journal: Arc<dyn Journal>,
    ) -> Result<Self, OpenError> {
        let notes = Notes(journal.take_notes());
        let shared = Shared::new(config, Recorder::new(journal));
        recovery::load(&shared, image, &notes)?;
        Ok(Self { shared, snapshots: Snapshots::default() })
    }

    /// What the account was started with. [`Self::options`] has what holds now.
    pub fn config(&self) -> &Config {
        &self.shared.config
    }

    /// Runs a request if it can finish on this kind of thread. A yield has had no effect.
    pub fn attempt(&self, request: &Request, thread: Thread) -> Result<Reply, Yield> {
        ops::attempt(&self.shared, request, thread)
    }

    /// Runs a request, however long that takes.
    pub fn execute(&self, request: &Request) -> Reply {
        let reply = until_done(|thread| self.attempt(request, thread));
        reply.unwrap_or_else(|error| Reply { result: Err(error), receipt: Receipt::default() })
    }

    /// Runs a request if it is quick. `None` means that it had no effect, and needs [`Self::execute`].
    pub fn try_execute(&self, request: &Request) -> Option<Reply> {
        self.attempt(request, Thread::Io).ok()
    }

    /// Reads nothing, and says how far a key range has got. A client in Direct mode asks that to
    /// wait for its replicas.
    pub fn barrier(&self, path: &ContainerPath, range_id: u32, context: &Context) -> Reply {
        ops::barrier(&self.shared, path, range_id, context)
    }

    /// The ids of a database and a container, even if the path has their rids.
    pub fn container_ids(&self, path: &ContainerPath) -> Option<(Text, Text)> {
        if let ContainerPath { database: Name::Id(database), container: Name::Id(container) } = path
        {
            return Some((database.clone(), container.clone()));
        }
        let catalog = self.shared.catalog();
        let [database, container] = catalog.lineage(catalog.container(path).ok()?.rid())[..] else {
            return None;
        };
        Some((database.resource.id.clone(), container.resource.id.clone()))
    }

    /// A container's rid, and the ids of its key ranges.
    pub fn range_ids(&self, path: &ContainerPath, context: &Context) -> Result<(Rid, Vec<u32>)> {
        let catalog = self.shared.catalog();
        let container = access::routable(&catalog, path, context)?;
        let ids = container
            .replica
            .read(|it| it.contents().partitions.iter().map(|part| part.range.id).collect());
        Ok((container.rid(), ids))
    }

    /// With several regions it may block.
    pub fn stats(&self) -> Stats {
        report::stats(&self.shared)
    }

    pub fn topology(&self) -> Arc<Topology> {
        Arc::clone(&self.shared.catalog().properties.topology)
    }

    /// Writers wait while it runs. A change that is refused has no effect.
    pub fn change_regions(&self, change: &RegionChange) -> Result<()> {
        regions::change(&self.shared, change)
    }

    /// Halves the key range with that id, or else the widest, and returns the ids of the halves.
    pub fn split(&self, path: &ContainerPath, range_id: Option<u32>) -> Result<Vec<u32>> {
        let maintenance = self.shared.maintenance();
        self.check_writable()?;
        Ok(self
            .shared
            .split(self.shared.catalog().container(path)?, range_id, &maintenance)?
            .into())
    }

    /// Whether changes go to a journal.
    pub fn is_durable(&self) -> bool {
        self.shared.recorder.is_on()
    }

    /// A ticket for every change so far, unless all are durable.
    pub fn ticket(&self) -> Option<Ticket> {
        self.shared.recorder.ticket()
    }

    /// A ticket for the changes that a reply depends on, unless they are durable. The reply waits
    /// for it, with no lock held, so that no client learns of a change that a crash could undo.
    pub fn ticket_for(&self, receipt: &Receipt) -> Option<Ticket> {
        self.shared.recorder.ticket_for(receipt.journal_position)
    }

    /// An error while changes cannot be saved. A change that cannot fail must be preceded by this.
    pub fn check_writable(&self) -> Result<()> {
        self.shared.recorder.check_writable()
    }

    pub fn clock(&self) -> ClockReading {
        self.shared.clock.reading()
    }

    /// Nothing is purged after this has frozen the clock and returned.
    pub fn set_frozen(&self, frozen: bool) {
        self.move_clock(&self.shared.maintenance(), |clock| clock.set_frozen(frozen));
    }

    /// Lets that many seconds pass with no requests. Blocks until the purge has done what they pay for.
    pub fn advance_clock(&self, secs: u64) -> Result<()> {
        let alone = self.shared.maintenance();
        self.check_writable()?;
        self.shared.clock.check_room(secs)?;
        let mut now = self.clock().now;
        let end = now.saturating_add(secs as u32);
        while let Some(pause) = background::next_pause(&self.shared, now, end) {
            self.move_clock(&alone, |clock| clock.advance(pause - now));
            now = pause;
        }
        self.move_clock(&alone, |clock| clock.advance(end - now));
        Ok(())
    }

    /// Does the background work that is due on the emulator's clock. Call it as each second ends.
    pub fn tick(&self) {
        background::tick(&self.shared, &self.shared.maintenance());
    }

    /// The same as [`Self::tick`], most of whose work is the purge.
    pub fn purge(&self) {
        self.tick();
    }

    /// The real time after which [`Self::tick`] should next be called.
    pub fn until_next_second(&self) -> Duration {
        let (now, frozen) = (self.shared.clock.now(), self.clock().frozen);
        Duration::from_millis(if frozen {
            1000
        } else {
            now.millis_until(u64::from(now.second()) + 1)
        })
    }

    pub fn settings(&self) -> Settings {
        self.shared.catalog().properties.settings
    }

    pub fn update_settings(&self, change: impl FnOnce(&mut Settings)) {
        let writer = self.shared.writer();
        let mut settings = self.settings();
        change(&mut settings);
        writer.publish_state(settings);
        if !settings.throttle {
            self.shared.catalog().meters().iter().for_each(|(meter, _)| meter.forgive_debt());
        }
    }

    /// Replaces any snapshot of that name.
    pub fn save_snapshot(&self, name: &str) -> Result<()> {
        self.snapshots.save(name, Snapshot::take(&self.shared))
    }

    pub fn restore_snapshot(&self, name: &str) -> Result<()> {
        snapshots::restore(&self.shared, Some(&*self.snapshots.get(name)?))
    }

    pub fn delete_snapshot(&self, name: &str) -> Result<()> {
        self.snapshots.delete(name)
    }

    pub fn snapshot_names(&self) -> Vec<String> {
        self.snapshots.names()
    }

    /// Returns to the seed, or else to no data and the first settings and clock.
    pub fn reset(&self) -> Result<()> {
        snapshots::restore(&self.shared, self.snapshots.baseline().as_deref())
    }

    /// Has `fill` build the state that [`Self::reset`] returns to. An account with no data starts
    /// from that state, and one with data keeps its own. If `fill` fails, nothing has changed.
    pub fn seed<E: From<Error>>(&self, fill: impl FnOnce(&Self) -> Result<(), E>) -> Result<(), E> {
        let catalog = self.shared.catalog();
        let is_empty = catalog.entry_count() == 0 && !catalog.properties.holds_data(self.config());
        // With nothing to lose and no journal to keep clean, filling it directly saves a copy.
        if is_empty && !self.is_durable() {
            fill(self).or_else(|error| self.reset().map_err(E::from).and(Err(error)))?;
            self.snapshots.set_baseline(Snapshot::take(&self.shared));
            return Ok(());
        }
        let scratch =
            Self::new(Config { id_seed: self.shared.ids.fork(), ..self.config().clone() });
        fill(&scratch)?;
        let baseline = Snapshot::take(&scratch.shared);
        self.snapshots.set_baseline(Arc::clone(&baseline));
        Ok(match is_empty {
            true => snapshots::adopt(&self.shared, &baseline),
            // Its containers must be empty, as deleted ones are, for a restore to record their items.
            false => scratch.reset(),
        }?)
    }

    /// Creates the resource, or brings the one with its id into line. The rules are those of a request.
    pub fn declare(&self, declaration: &Declaration) -> Result<()> {
        transfer::declare(&self.shared, declaration)
    }

    /// Every resource, parents first, such that declaring them gives the same account.
    pub fn declarations(&self) -> Vec<Declaration> {
        transfer::declarations(&self.shared.catalog())
    }

    /// Upserts all of these items, or none if one is bad.
    pub fn import_items<T: AsRef<[u8]>>(
        &self,
        path: &ContainerPath,
        items: &[T],
        only_check: bool,
    ) -> Result<(), ImportError> {
        ops::import(&self.shared, path, items, only_check, false)
    }

    /// As [`Self::import_items`], but an item that has a `_ts` keeps it, and so its age.
    pub fn import_items_with_ts<T: AsRef<[u8]>>(
        &self,
        path: &ContainerPath,
        items: &[T],
        only_check: bool,
    ) -> Result<(), ImportError> {
        ops::import(&self.shared, path, items, only_check, true)
    }

    /// The first half of [`Self::import_items`], which changes nothing and holds no lock.
    pub fn prepare_import<T: AsRef<[u8]>>(
        &self,
        path: &ContainerPath,
        items: &[T],
    ) -> Result<PreparedImport, ImportError> {
        ops::prepare_import(&self.shared, path, items)
    }

    /// The second half, for items that this account has prepared.
    pub fn finish_import(&self, prepared: PreparedImport) -> Result<(), ImportError> {
        ops::finish_import(&self.shared, prepared, false, |_, now| Ok(now))
    }

    /// Start with `first` at 0. It may block.
    pub fn export_items(&self, path: &ContainerPath, first: u64) -> Result<ExportPage> {
        transfer::export_items(&self.shared, path, first, false)
    }

    /// As [`Self::export_items`], but each item has its `_ts`.
    pub fn export_items_with_ts(&self, path: &ContainerPath, first: u64) -> Result<ExportPage> {
        transfer::export_items(&self.shared, path, first, true)
    }

    /// Runs a query to its end, uncharged, and again under a better policy if there is one. It blocks.
    pub fn explain(&self, path: &ContainerPath, request: &QueryRequest) -> Result<Explanation> {
        ops::explain(&self.shared, path, request)
    }

    /// The likely cause of each miss, if one can be found. It reads the whole container.
    pub fn explain_misses(
        &self,
        path: &ContainerPath,
        misses: &[Miss],
    ) -> Result<Vec<Option<Absence>>> {
        Ok(absence::explain(self.shared.catalog().container(path)?, misses, self.clock().now))
    }

    fn move_clock(&self, alone: &Maintenance<'_>, change: impl FnOnce(&Clock)) {
        let writer = self.shared.writer();
        change(&self.shared.clock);
        writer.publish_state(self.settings());
        drop(writer);
        background::tick(&self.shared, alone);
    }
}
