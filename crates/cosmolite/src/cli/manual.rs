//! Keeps the manual's tables of flags and subcommands equal to the definition of the command.

use std::collections::BTreeSet;

use clap::{Arg, Command, CommandFactory};
use regex::Regex;

use super::Cli;
use super::environment::flags_of;

const REFERENCE: &str = include_str!("../../../../docs/configuration.md");
/// It has the flags that `container` takes over from Microsoft's images.
const MIGRATING: &str = include_str!("../../../../docs/migrating.md");

/// The cells of each row in the tables whose first headings are these.
fn rows<'a>(page: &'a str, headings: &str) -> Vec<Vec<&'a str>> {
    let tables = page.split("\n\n").filter(|block| block.starts_with(headings));
    tables.flat_map(|table| table.lines().skip(2)).map(|row| row.split(" |").collect()).collect()
}

fn code_spans(cell: &str) -> impl Iterator<Item = &str> {
    cell.split('`').skip(1).step_by(2)
}

/// The flags that a cell names, without their values.
fn flags_in(cell: &str) -> impl Iterator<Item = &str> {
    code_spans(cell).filter_map(|span| span.split(' ').next()).filter(|it| it.starts_with('-'))
}

fn spellings(flag: &Arg) -> Vec<String> {
    let long = flag.get_long_and_visible_aliases().into_iter().flatten();
    let short = flag.get_short_and_visible_aliases().into_iter().flatten();
    long.map(|name| format!("--{name}")).chain(short.map(|letter| format!("-{letter}"))).collect()
}

fn variable(flag: &Arg) -> &str {
    flag.get_env().map_or("", |name| name.to_str().unwrap())
}

/// Every subcommand at any depth, under each name that can be typed for it, such as `fault add`.
fn subcommands(parent: &Command) -> Vec<(String, &Command)> {
    let mut all = Vec::new();
    for child in parent.get_subcommands() {
        for name in child.get_visible_aliases().chain([child.get_name()]) {
            all.push((name.to_owned(), child));
            let inner = subcommands(child).into_iter();
            all.extend(inner.map(|(path, command)| (format!("{name} {path}"), command)));
        }
    }
    all
}

#[track_caller]
fn assert_same(defined: &BTreeSet<String>, listed: &BTreeSet<String>) {
    let missing = Vec::from_iter(defined.difference(listed));
    let extra = Vec::from_iter(listed.difference(defined));
    assert!(defined == listed, "the manual lacks {missing:?}, and the command lacks {extra:?}");
}

#[test]
fn the_flags_of_the_server_are_those_listed_and_each_has_its_variable() {
    Cli::command().debug_assert();
    let server = Cli::command();
    for flag in server.get_arguments() {
        let name = flag.get_long().unwrap().to_uppercase().replace('-', "_");
        assert_eq!(variable(flag), format!("COSMOLITE_{name}"));
    }
    let rows = rows(REFERENCE, "| Flag |");
    let listed = rows.iter().flat_map(|row| flags_in(row[0])).map(str::to_owned);
    assert_same(&server.get_arguments().flat_map(spellings).collect(), &listed.collect());
}

#[test]
fn the_subcommands_are_those_listed() {
    let name = |usage: &str| {
        let is_name = |word: &&str| word.starts_with(|first: char| first.is_ascii_lowercase());
        Vec::from_iter(usage.split(' ').take_while(is_name)).join(" ")
    };
    let rows = rows(REFERENCE, "| Subcommand | Effect |");
    let listed = rows.iter().flat_map(|row| code_spans(row[0])).map(name);
    let defined = subcommands(&Cli::command()).into_iter().map(|(name, _)| name).collect();
    assert_same(&defined, &listed.collect());
}

#[test]
fn the_flags_of_subcommands_and_their_variables_are_those_listed() {
    let server = Cli::command();
    let describe = |command: &str, flag: &str, variable: &str| {
        format!("{command} {flag} {variable}").trim_end().to_owned()
    };
    let mut defined = BTreeSet::new();
    for (name, command) in subcommands(&server) {
        let is_own = |flag: &&Arg| {
            let is_same =
                |it: &Arg| it.get_id() == flag.get_id() && it.get_help() == flag.get_help();
            !server.get_arguments().any(is_same) && !is_from_an_image(&name, flag)
        };
        for flag in command.get_arguments().filter(is_own) {
            defined.extend(spellings(flag).iter().map(|it| describe(&name, it, variable(flag))));
        }
    }
    let mut listed = BTreeSet::new();
    for row in rows(REFERENCE, "| Subcommand | Flag |") {
        let variable = code_spans(row[2]).next().unwrap_or_default();
        for name in code_spans(row[0]) {
            listed.extend(flags_in(row[1]).map(|flag| describe(name, flag, variable)));
        }
    }
    assert_same(&defined, &listed);
}

/// Such a flag has the image's variable, which is not read through clap.
fn is_from_an_image(command: &str, flag: &Arg) -> bool {
    command == "container" && flag.get_env().is_none()
}

#[test]
fn the_flags_of_microsofts_images_are_those_listed() {
    let server = Cli::command();
    let flags = || server.find_subcommand("container").unwrap().get_arguments();
    let rows = rows(MIGRATING, "| vNext flag |");
    let listed =
        BTreeSet::from_iter(rows.iter().flat_map(|row| flags_in(row[0])).map(String::from));
    // The table also has some of our own flags, which the images happen to share.
    let shared = flags().chain(server.get_arguments()).flat_map(spellings);
    let taken_over = flags().filter(|flag| is_from_an_image("container", flag)).flat_map(spellings);
    assert_same(&taken_over.chain(shared.filter(|it| listed.contains(it))).collect(), &listed);
}

#[test]
fn the_variables_are_those_listed() {
    let server = Cli::command();
    let pattern = Regex::new("COSMOLITE_[A-Z_]+").unwrap();
    let named = pattern.find_iter(REFERENCE).map(|name| name.as_str());
    // One sentence gives the rule for all the variables of the server's flags.
    let listed = named.chain(server.get_arguments().map(variable)).map(String::from);
    let defined = flags_of(&server).into_iter().map(variable).filter(|name| !name.is_empty());
    assert_same(&defined.map(String::from).collect(), &listed.collect());
}
