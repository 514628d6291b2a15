//! What every layer above needs: the clock, ids, the journal, persistent trees and a way to stop early.

pub(crate) mod clock;
pub(crate) mod halt;
pub(crate) mod ids;
pub(crate) mod parallel;
pub(crate) mod postings;
pub(crate) mod recorder;
pub(crate) mod rtree;
pub(crate) mod snapshot_map;
