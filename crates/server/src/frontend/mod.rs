//! The ways in. Each turns its own kind of request into calls on the runtime.

pub(crate) mod control;
pub(crate) mod direct;
pub(crate) mod explorer;
pub(crate) mod gateway;
pub(crate) mod probes;
