//! What every layer above needs: the clock, ids, the journal and the mode of execution.

pub(crate) mod clock;
pub(crate) mod ids;
pub(crate) mod pace;
pub(crate) mod recorder;
