//! A local Azure Cosmos DB (NoSQL API) emulator, started inside your own process.
//!
//! [`Emulator::start`] serves on a free port until the value is dropped. Give an SDK its
//! [`connection_string`](Emulator::connection_string), and move its clock instead of sleeping.
//! This is `cargo run --example expiry`:
//!
//! ```
#![doc = include_str!("../examples/expiry.rs")]
//! ```
//!
//! # Modules
//!
//! Each imports only those above it. The command line is in `cli`, which `main.rs` declares.
//!
//! | Module | Job |
//! |---|---|
//! | `certificate` | Making, keeping and reading the certificate that is served |
//! | `seed` | Reading and writing seed folders and files of items |
//! | `config` | All that an emulator is started with |
//! | `error` | Why an emulator did not start |
//! | `data` | The account at start, from a data folder and a seed |
//! | `emulator` | The running emulator and its threads |

mod certificate;
mod config;
mod data;
mod emulator;
mod error;
pub mod seed;

pub use cosmolite_engine::{
    Billing, ClockReading, Config as AccountConfig, Consistency, ContainerStats, Error, Prices,
    RegionChange, RegionStats, RegionsConfig, RoleAssignment, RoleDefinition, RoleScope, Settings,
    StaleReads, StalenessBound, Stats,
};
pub use cosmolite_server::{
    AccountKey, Config as ServerConfig, Credentials, Endpoint, Outage, RegionEndpoints, RegionList,
    RegionReport, RegionUpdate,
};

pub use crate::certificate::{Certificate, CertificateError, CertificateSource};
pub use crate::config::Config;
pub use crate::emulator::Emulator;
pub use crate::error::StartError;
