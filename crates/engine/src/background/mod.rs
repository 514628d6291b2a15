//! Time to live.
//!
//! Being *expired* is a test that every read makes against the container's current setting
//! ([`TtlPolicy`]). Nothing marks the item, so a change of the setting hides or brings back items
//! at once. The *purge* removes expired items later, oldest first, as request units allow.

pub(crate) mod purge;
