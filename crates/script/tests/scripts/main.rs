//! Scripts on a real account, without a server.

#![cfg(test)]

mod collection;
mod conflicts;
mod fixture;
mod language;
mod limits;
mod queries;
mod query_api;
mod triggers;
