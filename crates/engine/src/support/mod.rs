//! What every layer above needs: the clock, ids, the journal, an ordered map and a way to stop early.

pub(crate) mod clock;
pub(crate) mod halt;
pub(crate) mod ids;
pub(crate) mod recorder;
pub(crate) mod snapshot_map;
