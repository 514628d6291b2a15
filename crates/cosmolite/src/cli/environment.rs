//! Warns of a `COSMOLITE_*` variable that nothing reads, which is most often a typo.

use std::env;

use clap::{Arg, Command};

const PREFIX: &str = "COSMOLITE_";
/// The project's packages, scripts and recipes read these, and so the command inherits them.
const READ_ELSEWHERE: [&str; 4] = ["BIN", "HASH_CORPUS", "RECORDED_DATA", "REPOSITORY"];
/// A name must be this like a known one, from 0 to 1, to be suggested.
const SIMILARITY_MIN: f64 = 0.8;

/// The flags of a command and of all its subcommands.
pub(super) fn flags_of(command: &Command) -> Vec<&Arg> {
    command.get_arguments().chain(command.get_subcommands().flat_map(flags_of)).collect()
}

/// The known name that a typo most likely stands for.
pub(super) fn nearest<'a>(typo: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let similarity = |name: &str| strsim::jaro_winkler(&typo.to_lowercase(), &name.to_lowercase());
    let best = known.max_by(|left, right| similarity(left).total_cmp(&similarity(right)));
    best.filter(|name| similarity(name) >= SIMILARITY_MIN)
}

pub(super) fn warn_of_unknown_variables(command: &Command) {
    let flags = flags_of(command).into_iter();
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
        let hint = match nearest(name, known.iter().copied()) {
            Some(nearest) => format!("did you mean {PREFIX}{nearest}?"),
            None => "'cosmolite --help' lists the variables".to_owned(),
        };
        tracing::warn!("ignoring {variable}, which is not a setting; {hint}");
    }
}
