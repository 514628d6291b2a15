//! The engine through its public operations, on a clock that only the test moves.
#![cfg(test)]

mod batch;
mod billing;
mod change_feed;
mod concurrency;
mod containers;
mod durability;
mod fixture;
mod index_properties;
mod isolation;
mod items;
mod masking;
mod members;
mod model;
mod offers;
mod patch;
mod prefixes;
mod purge;
mod queries;
mod query_properties;
mod regions;
mod search;
mod secondary_indexes;
mod slow_operations;
mod snapshots;
mod storage_limit;
mod throttling;
mod throughput_features;
mod ttl;
mod unique_keys;
