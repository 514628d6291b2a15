//! Saved states of the whole account: named snapshots, and the baseline that a reset returns to.
//!
//! A snapshot shares its items with the account, so taking one costs time in the number of
//! resources only, and restoring one in the number of items that have changed since.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::catalog::{Catalog, Container};
use crate::store::Contents;
use crate::{Account, ClockReading, Error, Result, Settings, Status};

const SNAPSHOTS_MAX: usize = 1000;
const NAME_BYTES_MAX: usize = 255;

#[derive(Default)]
pub(crate) struct Snapshots {
    named: BTreeMap<String, Arc<Snapshot>>,
    baseline: Option<Arc<Snapshot>>,
}

struct Snapshot {
    catalog: Catalog,
    /// A container outlives its deletion here, and so keeps its LSNs and numbers rising.
    contents: Vec<(Arc<Container>, Arc<Contents>)>,
    clock: ClockReading,
    settings: Settings,
}

/// All of these may block.
impl Account {
    /// Replaces any snapshot of that name.
    pub fn save_snapshot(&self, name: &str) -> Result<()> {
        if name.is_empty() || name.len() > NAME_BYTES_MAX {
            return Err(Error::bad_request(format!(
                "A snapshot's name has 1 to {NAME_BYTES_MAX} bytes."
            ))
            .bare());
        }
        let snapshot = self.take_snapshot();
        let named = &mut self.snapshots.lock().named;
        if named.len() >= SNAPSHOTS_MAX && !named.contains_key(name) {
            return Err(Error::bad_request(format!(
                "There are {SNAPSHOTS_MAX} snapshots already; delete some."
            ))
            .bare());
        }
        named.insert(name.to_owned(), snapshot);
        Ok(())
    }

    pub fn restore_snapshot(&self, name: &str) -> Result<()> {
        let snapshot = self.snapshots.lock().named.get(name).cloned();
        self.restore(Some(&*snapshot.ok_or_else(|| self.no_such_snapshot(name))?))
    }

    pub fn delete_snapshot(&self, name: &str) -> Result<()> {
        let removed = self.snapshots.lock().named.remove(name);
        removed.map(drop).ok_or_else(|| self.no_such_snapshot(name))
    }

    pub fn snapshot_names(&self) -> Vec<String> {
        self.snapshots.lock().named.keys().cloned().collect()
    }

    /// Returns to the seed, or else to no data and the first settings and clock.
    pub fn reset(&self) -> Result<()> {
        let baseline = self.snapshots.lock().baseline.clone();
        self.restore(baseline.as_deref())
    }

    /// Has `fill` build the state that [`Self::reset`] returns to. An account with no data starts
    /// from that state, and one with data keeps its own. If `fill` fails, nothing has changed.
    pub fn seed<E: From<Error>>(&self, fill: impl FnOnce(&Self) -> Result<(), E>) -> Result<(), E> {
        let is_empty = self.catalog.read().entry_count() == 0;
        // With nothing to lose and no journal to keep clean, filling it directly saves a copy.
        if is_empty && !self.recorder.is_on() {
            fill(self).or_else(|error| self.reset().map_err(E::from).and(Err(error)))?;
            self.snapshots.lock().baseline = Some(self.take_snapshot());
            return Ok(());
        }
        let scratch = Self::new(crate::Config { id_seed: self.ids.fork(), ..self.config.clone() });
        fill(&scratch)?;
        self.snapshots.lock().baseline = Some(scratch.take_snapshot());
        // Its containers must be empty, as deleted ones are, for a restore to record all their items.
        scratch.reset()?;
        Ok(if is_empty { self.reset() } else { Ok(()) }?)
    }

    fn take_snapshot(&self) -> Arc<Snapshot> {
        let _no_purge = self.maintenance.lock();
        let catalog = self.catalog.read().clone();
        let contents = catalog
            .containers()
            .map(|container| (Arc::clone(container), container.snapshot()))
            .collect();
        Arc::new(Snapshot { contents, catalog, clock: self.clock(), settings: self.settings() })
    }

    fn restore(&self, snapshot: Option<&Snapshot>) -> Result<()> {
        self.recorder.check_writable()?;
        let _no_purge = self.maintenance.lock();
        let mut catalog = self.catalog.write();
        let _atomic = self.recorder.group();
        let config = &self.config;
        match snapshot {
            Some(snapshot) => self.clock.restart(Some(snapshot.clock.now), snapshot.clock.frozen),
            None => self.clock.restart(config.clock_start, config.clock_frozen),
        }
        *self.settings.lock() = snapshot.map_or(config.settings, |snapshot| snapshot.settings);
        self.record_state();

        let now = self.clock.now();
        let empty = Catalog::default();
        let saved = snapshot.map_or(&empty, |snapshot| &snapshot.catalog);

        catalog.become_like(saved);
        for (container, contents) in snapshot.iter().flat_map(|snapshot| &snapshot.contents) {
            container.restore(contents, now.second(), &self.recorder);
        }
        catalog.restart_meters(now);
        Ok(())
    }

    fn no_such_snapshot(&self, name: &str) -> Error {
        let text = format!(
            "There is no snapshot '{name}'. The snapshots are {:?}.",
            self.snapshot_names()
        );
        Error::new(Status::NotFound, text).bare()
    }
}
