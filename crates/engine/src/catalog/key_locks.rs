//! One writer at a time for each logical partition. Readers take no part in this.

use std::sync::Arc;

use cosmolite_model::Epk;
use event_listener::{Event, Listener};
use foldhash::HashSet;
use parking_lot::Mutex;

use crate::{KeyRelease, Yield};

/// The logical partitions that a writer wants. It gets all at once or none, so none can deadlock.
#[derive(Clone)]
pub(crate) enum Keys {
    One(Epk),
    Many(Arc<HashSet<Epk>>),
    All,
}

impl Keys {
    pub(crate) fn contains(&self, key: &Epk) -> bool {
        match self {
            Self::One(only) => only == key,
            Self::Many(keys) => keys.contains(key),
            Self::All => true,
        }
    }

    fn overlap(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::One(key), keys) | (keys, Self::One(key)) => keys.contains(key),
            (Self::Many(ours), Self::Many(theirs)) => !ours.is_disjoint(theirs),
            _ => true,
        }
    }
}

impl FromIterator<Epk> for Keys {
    fn from_iter<I: IntoIterator<Item = Epk>>(keys: I) -> Self {
        Self::Many(Arc::new(keys.into_iter().collect()))
    }
}

#[derive(Default)]
pub(crate) struct KeyLocks(Mutex<Holders>);

#[derive(Default)]
struct Holders {
    /// There are never more of these than threads.
    list: Vec<Holder>,
    last_id: u64,
}

struct Holder {
    id: u64,
    keys: Keys,
    /// The first writer that has to wait makes it.
    released: Option<Event>,
}

pub(crate) struct KeyGuard<'a> {
    locks: &'a KeyLocks,
    id: u64,
}

impl KeyLocks {
    /// It never waits. A writer that finds a key taken yields, and so holds no thread meanwhile.
    pub(crate) fn lock(&self, keys: Keys) -> Result<KeyGuard<'_>, Yield> {
        let mut holders = self.0.lock();
        holders.check_free(&keys)?;
        Ok(KeyGuard { locks: self, id: holders.add(keys) })
    }

    pub(crate) fn check_free(&self, keys: &Keys) -> Result<(), Yield> {
        self.0.lock().check_free(keys)
    }

    /// Keeps new writers waiting. Those that hold keys already are not waited for.
    pub(crate) fn close(&self) -> KeyGuard<'_> {
        KeyGuard { locks: self, id: self.0.lock().add(Keys::All) }
    }

    pub(crate) fn held(&self) -> Vec<Keys> {
        self.0.lock().list.iter().map(|holder| holder.keys.clone()).collect()
    }
}

impl Holders {
    fn check_free(&mut self, keys: &Keys) -> Result<(), Yield> {
        match self.list.iter_mut().find(|holder| holder.keys.overlap(keys)) {
            Some(holder) => {
                Err(Yield::Busy(KeyRelease(holder.released.get_or_insert_default().listen())))
            }
            None => Ok(()),
        }
    }

    fn add(&mut self, keys: Keys) -> u64 {
        self.last_id += 1;
        self.list.push(Holder { id: self.last_id, keys, released: None });
        self.last_id
    }
}

impl KeyGuard<'_> {
    /// Blocks until the writers that held keys before [`KeyLocks::close`] have finished.
    pub(crate) fn wait_for_other_holders(&self) {
        let listen = |holder: &mut Holder| holder.released.get_or_insert_default().listen();
        let next = || self.locks.0.lock().list.iter_mut().find(|it| it.id != self.id).map(listen);
        std::iter::from_fn(next).for_each(Listener::wait);
    }
}

impl Drop for KeyGuard<'_> {
    fn drop(&mut self) {
        let holder = self.locks.0.lock().list.extract_if(.., |holder| holder.id == self.id).next();
        if let Some(released) = holder.and_then(|holder| holder.released) {
            released.notify(usize::MAX);
        }
    }
}
