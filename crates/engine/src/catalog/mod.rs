//! Everything in the account but its items: a tree of resources, found by name or by rid.
//!
//! A [`Catalog`] is a value. A request reads the one that was current when it began, with no lock
//! held. A writer changes a clone, and publishes it whole or not at all.

mod container;
mod entry;
mod follower;
mod followers;
mod index_feed;
mod jobs;
mod key_locks;
pub(crate) mod notes;
mod properties;
mod query_cache;
mod roles;
mod shared;
mod tombstones;
mod tree;

pub(crate) use container::Container;
pub(crate) use entry::{Entry, Provision, Spec};
pub(crate) use follower::{Follower, Site};
pub(crate) use followers::{Followers, Replicating};
pub(crate) use jobs::{Job, Task};
pub(crate) use key_locks::{KeyGuard, KeyLocks, Keys};
pub(crate) use properties::{AccountProperties, OptionsNote};
pub(crate) use query_cache::CompiledQuery;
pub(crate) use shared::{CatalogWriter, Maintenance, Shared};
pub(crate) use tombstones::{ItemHash, Tombstone, Tombstones};
pub(crate) use tree::{Catalog, Feed};
