//! The ways in. Each turns its own kind of request into calls on the runtime, and encodes what
//! comes back. None imports another: what two of them need is in `protocol`.
//!
//! | Modules | Job |
//! |---|---|
//! | `control`, `direct`, `explorer`, `gateway`, `identity`, `probes`, `resource_manager` | One kind of request each |

pub(crate) mod control;
pub(crate) mod direct;
pub(crate) mod explorer;
pub(crate) mod gateway;
pub(crate) mod identity;
pub(crate) mod probes;
pub(crate) mod resource_manager;
