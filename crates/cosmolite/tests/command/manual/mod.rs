//! Holds the manual to the repository and to the running server. The tests of its flags are in
//! `src/cli/manual.rs`, beside their definition.

#[cfg(unix)]
mod examples;
mod links;
mod routes;

use std::fs;
use std::path::Path;

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap()
}

/// Reads a file by its path from the root of the repository.
fn read(path: &str) -> String {
    fs::read_to_string(root().join(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
}
