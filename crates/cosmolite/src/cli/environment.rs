//! Warns of a `COSMOLITE_*` variable that nothing reads, which is most often a typo.

use std::env;

use clap::Command;

const PREFIX: &str = "COSMOLITE_";
/// The project's packages, scripts and recipes read these, and so the command inherits them.
const READ_ELSEWHERE: [&str; 4] = ["BIN", "HASH_CORPUS", "RECORDED_DATA", "REPOSITORY"];
/// A name must be this like a known one, from 0 to 1, to be suggested.
const SIMILARITY_MIN: f64 = 0.8;

pub(super) fn warn_of_unknown_variables(command: &Command) {
    let flags = command.get_subcommands().chain([command]).flat_map(Command::get_arguments);
    let read_here = flags.filter_map(|flag| flag.get_env()?.to_str()?.strip_prefix(PREFIX));
    let known: Vec<_> = read_here.chain(READ_ELSEWHERE).collect();
    for (variable, _) in env::vars_os() {
        let variable = variable.to_string_lossy();
        let upper = variable.to_uppercase();
        let Some(name) = upper.strip_prefix(PREFIX) else { continue };
        // Only Windows reads a variable whatever its case.
        if known.contains(&name) && (cfg!(windows) || variable == upper) {
            continue;
        }
        let similarity = |other: &str| strsim::jaro_winkler(name, other);
        let hint = match known.iter().max_by(|a, b| similarity(a).total_cmp(&similarity(b))) {
            Some(nearest) if similarity(nearest) >= SIMILARITY_MIN => {
                format!("did you mean {PREFIX}{nearest}?")
            }
            _ => "'cosmolite --help' lists the variables".to_owned(),
        };
        tracing::warn!("ignoring {variable}, which is not a setting; {hint}");
    }
}
