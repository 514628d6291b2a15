//! The real binary, as a person or a script runs it.
#![cfg(test)]

mod compare;
mod config_file;
#[cfg(unix)]
mod cost_gate;
mod crashes;
mod data_folder;
mod embedding;
#[cfg(unix)]
mod exec;
mod explain;
mod fixture;
mod forecast;
mod forecast_accuracy;
mod keep_ts;
mod management;
mod manual;
mod region_command;
mod regions;
mod sample;
mod seeds;
mod serving;
mod shell;
mod stricter_rules;
mod subcommands;
mod time_zone;
