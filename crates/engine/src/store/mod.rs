//! A container's items in memory, and the one path by which they change.
//!
//! A [`Replica`] keeps the [`State`] behind a latch, which a commit or a point read holds for
//! microseconds. Anything that reads more than one item takes a snapshot of the [`Contents`] and
//! holds nothing. Anything that rebuilds a structure does so from a snapshot, and then catches up.

mod contents;
mod expiry;
mod history;
pub(crate) mod index;
mod item;
mod key_range;
mod log;
mod partition;
mod prefetch;
mod rebuild;
mod replica;
mod restore;
mod state;
pub(crate) mod terms;
mod unique_index;
mod unsynced;
mod view;

pub(crate) use contents::{Contents, Observed, SharedPartition};
use expiry::ExpiryOrder;
use history::History;
pub(crate) use history::Version;
pub(crate) use item::{Draft, Item};
pub(crate) use key_range::KeyRange;
pub(crate) use log::{LocalLsns, Log, LogEntry, Stamp, Tentative};
pub(crate) use partition::{Numbered, Partition};
pub(crate) use prefetch::fetched_ahead;
pub(crate) use replica::{COMMITS_PER_LATCH, Fork, Garbage, Replica};
pub(crate) use state::{Change, Generation, State};
pub(crate) use view::{View, merge_by_number};
