//! The real binary, as a person or a script runs it.
#![cfg(test)]

mod compare;
mod crashes;
mod data_folder;
mod embedding;
#[cfg(unix)]
mod exec;
mod fixture;
mod forecast;
mod forecast_accuracy;
mod region_command;
mod regions;
mod sample;
mod seeds;
mod serving;
mod stricter_rules;
mod subcommands;
mod time_zone;
