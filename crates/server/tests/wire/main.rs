//! The server as a client meets it: over real sockets, with an engine behind it.
#![cfg(test)]

mod bodies;
mod browser;
mod control;
mod credentials;
mod crowds;
mod direct;
mod explorer;
mod faults;
mod fixture;
mod management;
mod memory;
mod regions;
mod resources;
mod sdk_options;
mod transport;
