//! The command line. With no subcommand it serves; most subcommands are clients of a running one.
//!
//! Each module imports only those above it:
//!
//! | Module | Job |
//! |---|---|
//! | `table`, `time` | Columns, durations and dates as text |
//! | `operands`, `text_file`, `output` | The words after a subcommand; files that people edit; results |
//! | `log`, `stop`, `trust`, `java_trust` | The log; what tells a server to stop; lists of trusted certificates |
//! | `azure` | The settings for the Azure CLI, Terraform and credentials |
//! | `region_flags`, `feature_flags` | The flags that give the account its regions, and its optional features |
//! | `flags`, `environment` | The flags that subcommands share, and unknown variables |
//! | `config_file` | `cosmolite.toml` |
//! | `rest` | Signed HTTP requests |
//! | `client` | Calls to a running emulator |
//! | `cost` | The cost gate of `exec` |
//! | `forecast` | The subcommand that prices a described workload |
//! | `serve` | The command with no subcommand |
//! | `exec`, `container` | The other subcommands that serve |
//! | `commands` | The subcommands that call a running emulator |
//! | `compare` | The subcommand that puts the best guesses to an account |
//! | `manual` | Tests that the manual lists the same flags and subcommands |

mod azure;
mod client;
mod commands;
mod compare;
mod config_file;
mod container;
mod cost;
mod environment;
mod exec;
mod feature_flags;
mod flags;
mod forecast;
mod java_trust;
mod log;
#[cfg(test)]
mod manual;
mod operands;
mod output;
mod region_flags;
mod rest;
mod serve;
mod stop;
mod table;
mod text_file;
mod time;
mod trust;

use std::io::{self, Write};
use std::process::ExitCode;

use self::flags::Target;
pub(crate) use self::output::remark;
use anyhow::Result;
use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};
use clap_complete::Shell;

const EXAMPLES: &str = "\
Examples:
  cosmolite                        Serve on https://localhost:8081
  cosmolite --port 0 --throttle    Serve on a free port, and answer 429 as Azure does
  cosmolite exec -- npm test       Run a command against an emulator of its own
  cosmolite ls shop/carts          List the items of a container
  cosmolite ttl shop/carts 90d     Expire them after 90 days
  cosmolite clock advance 90d      Let those days pass
  cosmolite stats                  See what expired, and what it cost";

/// A local Azure Cosmos DB (NoSQL API) emulator. With no command, it serves.
#[derive(Parser)]
#[command(name = "cosmolite", version, after_help = EXAMPLES, max_term_width = 100)]
#[command(arg = config_file::flag())]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    serve: serve::Args,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Client(commands::Command),
    /// Say what a workload would cost under each billing mode, and whether the purge keeps up
    Forecast(forecast::Args),
    /// Run a command against a fresh emulator, and pass on its exit status
    Exec(Box<exec::Args>),
    /// Serve as the container image does, taking the options of Microsoft's images
    Container(Box<container::Args>),
    /// Check Cosmolite's best guesses against an Azure account, in a database of its own
    Compare(Box<compare::Args>),
    /// Print a script that completes commands and flags in a shell
    Completions { shell: Shell },
}

pub(crate) fn run() -> Result<ExitCode> {
    let mut definition = config_file::apply(Cli::command())?;
    let Cli { command, target, serve } =
        parse(&mut definition).unwrap_or_else(|error| error.exit());
    log::start(match &command {
        Some(Command::Exec(args)) => args.flags.log_level,
        Some(Command::Container(args)) => args.log_level(),
        _ => serve.flags.log_level,
    });
    environment::warn_of_unknown_variables(&definition);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    match command {
        None => runtime.block_on(serve::run(serve, target))?,
        Some(Command::Client(command)) => runtime.block_on(command.run(target))?,
        Some(Command::Exec(args)) => return runtime.block_on(exec::run(*args, target)),
        Some(Command::Container(args)) => runtime.block_on(container::run(*args, target))?,
        Some(Command::Forecast(args)) => runtime.block_on(forecast::run(args, target))?,
        Some(Command::Compare(args)) => return runtime.block_on(compare::run(*args)),
        Some(Command::Completions { shell }) => print_completions(shell)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn print_completions(shell: Shell) -> io::Result<()> {
    // The generator panics if it cannot write, as it cannot to a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "cosmolite", &mut script);
    io::stdout().write_all(&script)
}

fn parse(definition: &mut clap::Command) -> Result<Cli, clap::Error> {
    let matches = definition.get_matches_mut();
    if let Some(message) = misplaced_flag(definition, &matches) {
        return Err(definition.error(ErrorKind::ArgumentConflict, message));
    }
    let mut cli = Cli::from_arg_matches(&matches)?;
    // The variable names an emulator that runs already, perhaps that of an outer `exec`.
    if matches!(cli.command, Some(Command::Exec(_)))
        && matches.value_source("port") != Some(ValueSource::CommandLine)
    {
        cli.target.port = Some(0);
    }
    Ok(cli)
}

/// A server's flag before a subcommand would otherwise be ignored in silence.
fn misplaced_flag(definition: &clap::Command, matches: &ArgMatches) -> Option<String> {
    let subcommand = matches.subcommand_name()?;
    let was_typed = |id: &str| {
        matches.ids().any(|present| present == id)
            && matches.value_source(id) == Some(ValueSource::CommandLine)
    };
    let mut flags = definition.get_arguments().filter(|flag| !flag.is_global_set());
    let flag = flags.find(|flag| was_typed(flag.get_id().as_str()))?.get_long()?;
    Some(format!(
        "--{flag} before '{subcommand}' has no effect; see 'cosmolite {subcommand} --help'"
    ))
}
