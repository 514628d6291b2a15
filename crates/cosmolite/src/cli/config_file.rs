//! `cosmolite.toml`. Its values become the defaults of flags, so a flag or a variable beats them.
//!
//! A key at the top stands for the variable of that name. A key in a table such as `[fault.add]`
//! stands for a flag of that subcommand alone.

use std::any::TypeId;
use std::env;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use clap::{Arg, ArgAction, Command};
use toml::{Table, Value};

use super::environment::{flags_of, nearest};
use super::text_file;

const FLAG: &str = "config";
const VARIABLE: &str = "COSMOLITE_CONFIG";
const DEFAULT_FILE: &str = "cosmolite.toml";
const NO_FILE: &str = "none";

pub(super) fn flag() -> Arg {
    let help = "A TOML file of flags, or 'none' [default: cosmolite.toml, if this folder has one]";
    let flag = Arg::new(FLAG).long(FLAG).env(VARIABLE).value_name("FILE").help(help);
    flag.global(true).help_heading(None).value_parser(clap::builder::OsStringValueParser::new())
}

/// Gives the command the defaults that the file has, if there is a file.
pub(super) fn apply(command: Command) -> Result<Command> {
    let named = named_file(&command);
    let path = named.as_deref().unwrap_or(Path::new(DEFAULT_FILE));
    if path == Path::new(NO_FILE) {
        return Ok(command);
    }
    let text = match text_file::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound && named.is_none() => return Ok(command),
        read => read.with_context(|| format!("cannot read {}", path.display()))?,
    };
    let file = File { folder: path.parent().unwrap_or(Path::new("")) };
    let table =
        text.parse().map_err(|error: toml::de::Error| anyhow!("{}", error.to_string().trim_end()));
    table.and_then(|it| file.apply(command, &it, "")).with_context(|| path.display().to_string())
}

fn named_file(command: &Command) -> Option<PathBuf> {
    // Only the parser can tell our flag from one of the command that `exec` runs.
    let is_typed = env::args_os().any(|word| word.as_encoded_bytes().starts_with(b"--config"));
    let matches = is_typed.then(|| command.clone().ignore_errors(true).try_get_matches().ok());
    let typed = matches.flatten().and_then(|matches| matches.get_one(FLAG).cloned());
    typed.or_else(|| env::var_os(VARIABLE)).filter(|name| !name.is_empty()).map(PathBuf::from)
}

struct File<'a> {
    /// Relative paths start here.
    folder: &'a Path,
}

impl File<'_> {
    /// `section` is the table's name, which is empty at the top.
    fn apply(&self, mut command: Command, table: &Table, section: &str) -> Result<Command> {
        let (tables, values): (Vec<_>, Vec<_>) = table.iter().partition(|(_, it)| it.is_table());
        for (key, value) in values {
            let name = key.replace('_', "-");
            if name != *key && table.contains_key(&name) {
                bail!("'{key}' and '{name}' are one flag; keep one of them");
            }
            let flags = flags_in_reach(&command, section);
            if !flags.iter().any(|flag| flag.get_long() == Some(&name)) {
                return Err(unknown_key(&command, section, key));
            }
            command = self.set(command, &name, value, section.is_empty())?;
        }
        for (name, inner) in
            tables.into_iter().filter_map(|(name, it)| Some((name, it.as_table()?)))
        {
            let Some(subcommand) = command.find_subcommand_mut(name) else {
                let hint = match nearest(name, command.get_subcommands().map(Command::get_name)) {
                    Some(nearest) => format!("did you mean '{nearest}'?"),
                    None => "the server's flags go at the top, under no heading".to_owned(),
                };
                bail!("'{name}' is not a subcommand; {hint}");
            };
            let section = [section, name].join(".");
            *subcommand =
                self.apply(std::mem::take(subcommand), inner, section.trim_start_matches('.'))?;
        }
        Ok(command)
    }

    /// `by_variable` sets the flag wherever it has a variable, in subcommands too.
    fn set(
        &self,
        command: Command,
        name: &str,
        value: &Value,
        by_variable: bool,
    ) -> Result<Command> {
        let is_meant = |flag: &Arg| {
            flag.get_long() == Some(name) && (!by_variable || flag.get_env().is_some())
        };
        let found = command.get_arguments().find(|flag| is_meant(flag));
        let words = found.map(|flag| self.words(flag, name, value)).transpose()?;
        let mut command = command.mut_args(|flag| match &words {
            Some(words) if is_meant(&flag) => {
                let is_secret = flag.is_hide_env_values_set();
                flag.default_values(words.iter().copied()).hide_default_value(is_secret)
            }
            _ => flag,
        });
        for subcommand in command.get_subcommands_mut().filter(|_| by_variable) {
            *subcommand = self.set(std::mem::take(subcommand), name, value, true)?;
        }
        Ok(command)
    }

    /// The value as it would be typed, checked as the flag would check it.
    fn words(&self, flag: &Arg, name: &str, value: &Value) -> Result<Vec<&'static str>> {
        let listed = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        let word = |value: &Value| match value {
            Value::String(text) => Ok(text.clone()),
            Value::Array(_) | Value::Table(_) => bail!("'{name}' takes text, or a list of texts"),
            other => Ok(other.to_string()),
        };
        let mut words = listed.iter().map(word).collect::<Result<Vec<_>>>()?;
        if !matches!(flag.get_action(), ArgAction::Append) {
            words = vec![words.join(",")];
        }
        let parser = flag.get_value_parser().clone();
        let is_path = parser.type_id() == TypeId::of::<PathBuf>();
        let probe = Arg::new("value").long(&*name.to_owned().leak()).value_parser(parser);
        let probe = probe.ignore_case(flag.is_ignore_case_set());
        let probe = Command::new("")
            .no_binary_name(true)
            .arg(probe.value_delimiter(flag.get_value_delimiter()));
        let checked = |word: String| {
            if let Err(error) = probe.clone().try_get_matches_from([format!("--{name}={word}")]) {
                let text = error.to_string().replace(&format!("--{name} <value>"), name);
                let cause = text.trim_start_matches("error: ").split("\n\nFor more").next();
                bail!("{}", cause.unwrap_or_default());
            }
            let word = if is_path { self.folder.join(word).display().to_string() } else { word };
            // A default lasts as long as the process does.
            Ok(&*word.leak())
        };
        words.into_iter().map(checked).collect()
    }
}

fn flags_in_reach<'a>(command: &'a Command, section: &str) -> Vec<&'a Arg> {
    let flags = match section {
        "" => flags_of(command).into_iter().filter(|flag| flag.get_env().is_some()).collect(),
        _ => Vec::from_iter(command.get_arguments()),
    };
    flags.into_iter().filter(|flag| flag.get_id() != FLAG).collect()
}

fn unknown_key(command: &Command, section: &str, key: &str) -> anyhow::Error {
    let name = key.replace('_', "-");
    let has_it =
        |command: &&Command| flags_of(command).iter().any(|it| it.get_long() == Some(&name));
    let known = flags_in_reach(command, section).into_iter().filter_map(Arg::get_long);
    let hint = match (command.get_subcommands().find(has_it), nearest(&name, known)) {
        (Some(owner), _) => {
            let heading = [section, owner.get_name()].join(".");
            format!("put it under [{}]", heading.trim_start_matches('.'))
        }
        (None, Some(nearest)) => format!("did you mean '{nearest}'?"),
        (None, None) if section.is_empty() => "'cosmolite --help' lists the flags".to_owned(),
        (None, None) => "a flag of the server goes at the top, above every heading".to_owned(),
    };
    match section {
        "" => anyhow!("'{key}' is not a flag here; {hint}"),
        _ => anyhow!("'{key}' is not a flag under [{section}]; {hint}"),
    }
}
