//! `compare`: puts the best guesses of `docs/compatibility.md` to an account, and reports on each.
//!
//! | Module | Job |
//! |---|---|
//! | `account`, `expectation` | The endpoint and its secrets, and what a reply should be like |
//! | `case` | The cases, which are data |
//! | `runner` | Running them in a database of their own |

mod account;
mod case;
mod expectation;
mod runner;

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, ensure};
use cosmolite::{AccountKey, Prices};

use self::account::Account;
use self::case::Case;
use self::runner::{Runner, Verdict};
use super::flags::CertificateFlags;
use super::stop;

/// All the cases together spend less than this on Cosmolite, which a test holds.
const REQUEST_UNITS: f64 = 7_000.0;
/// A provisioned account gives a container this many RU/s when none are named.
const DEFAULT_THROUGHPUT: f64 = 400.0;
const LINE_CHARS_MAX: usize = 500;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// AccountEndpoint=...;AccountKey=...; Without it, or with '-', it is read from standard input,
    /// which keeps the key out of the shell's history
    #[arg(env = "COSMOLITE_CONNECTION_STRING", hide_env_values = true)]
    connection_string: Option<String>,
    /// The account's read-only key, which one row needs
    #[arg(long, env = "COSMOLITE_READ_ONLY_KEY", value_name = "KEY", hide_env_values = true)]
    read_only_key: Option<AccountKey>,
    /// Only the rows whose topic has this text
    #[arg(long, value_name = "TEXT")]
    only: Option<String>,
    /// Do not ask before starting. It asks only on a terminal
    #[arg(long, short)]
    yes: bool,
    #[command(flatten)]
    certificate: CertificateFlags,
}

/// The status is a failure if a row differs.
pub(super) async fn run(args: Args) -> Result<ExitCode> {
    let mut cases = case::all()?;
    let wanted = args.only.unwrap_or_default().to_lowercase();
    cases.retain(|case| case.row.to_lowercase().contains(&wanted));
    ensure!(!cases.is_empty(), "no row's topic has '{wanted}'; see docs/compatibility.md");
    let connection_string = match args.connection_string.filter(|text| text != "-") {
        Some(text) => text,
        None => ask("Connection string: ")?,
    };
    let account = Account::new(&connection_string, &args.certificate.into())?;
    let mut runner = Runner::new(&account, args.read_only_key);
    eprintln!("This creates the database {}, and deletes it at the end.", runner.database);
    eprintln!("{}", estimate(&cases));
    if !args.yes && io::stdin().is_terminal() {
        let answer = ask("Go on? [y/N] ")?;
        ensure!(answer.trim_start().starts_with(['y', 'Y']), "stopped, and nothing was created");
    }

    // A signal is looked at only once the database exists, so that its deletion cannot come first.
    let signal = stop::signal()?;
    let created = runner.create_database().await;
    let exists = created.is_ok();
    let outcome = match created {
        Err(error) => Err(error),
        Ok(()) => tokio::select! {
            outcome = report(&account, &mut runner, &cases) => outcome,
            () = signal => Err(anyhow!("interrupted")),
        },
    };
    // A creation that got no answer may still have happened.
    match runner.delete_database().await {
        Err(cause) if exists => {
            let failure = outcome.err().map(|error| format!("{error:#}; ")).unwrap_or_default();
            let database = &runner.database;
            Err(cause.context(format!(
                "{failure}delete the database {database} yourself, since it is left"
            )))
        }
        _ => outcome,
    }
}

fn ask(prompt: &str) -> Result<String> {
    if io::stdin().is_terminal() {
        eprint!("{prompt}");
    }
    let mut line = String::new();
    io::stdin().read_line(&mut line).context("cannot read standard input")?;
    Ok(line)
}

/// Azure bills a container for each hour in which it existed, however briefly.
fn estimate(cases: &[Case]) -> String {
    let prices = Prices::default();
    let own = Vec::from_iter(cases.iter().filter(|case| case.container.is_some()));
    let manual = DEFAULT_THROUGHPUT / 100.0 * prices.manual;
    // An idle autoscale container is billed for a tenth of its maximum.
    let autoscale = |max: u32| f64::from(max) / 10.0 / 100.0 * prices.autoscale;
    let hour = manual
        + own
            .iter()
            .map(|case| case.autoscale_max_throughput.map_or(manual, autoscale))
            .sum::<f64>();
    format!(
        "It makes {} containers, two at a time, and spends up to about {REQUEST_UNITS} request units.\n\
         At list prices for one region, that is about ${hour:.2} if the account is provisioned, and \
         ${:.4} if it is serverless.",
        own.len() + 1,
        REQUEST_UNITS / 1e6 * prices.serverless
    )
}

/// Prints Markdown, a row at a time.
async fn report(account: &Account, runner: &mut Runner<'_>, cases: &[Case]) -> Result<ExitCode> {
    let detail = |text: &str| {
        writeln!(
            io::stdout(),
            "  - {}",
            String::from_iter(account.redact(text).chars().take(LINE_CHARS_MAX))
        )
    };
    runner.create_common_container().await?;
    writeln!(io::stdout(), "The best guesses of Cosmolite {}:\n", env!("CARGO_PKG_VERSION"))?;
    let (mut agree, mut differ, mut not_run) = (0, 0, 0);
    for (number, case) in cases.iter().enumerate() {
        let left_out = case.left_out.iter().map(|part| format!("Left out: {part}"));
        let (count, word, lines) = match runner.run(case, number).await? {
            Verdict::Agrees => (&mut agree, "agrees", left_out.collect()),
            Verdict::Differs(lines) => {
                (&mut differ, "DIFFERS", lines.into_iter().chain(left_out).collect())
            }
            Verdict::NotRun(reason) => (&mut not_run, "not run", vec![reason]),
        };
        *count += 1;
        writeln!(io::stdout(), "- {word}: {}", case.row)?;
        lines.iter().try_for_each(|line| detail(line))?;
    }
    let spent = runner.request_units;
    writeln!(
        io::stdout(),
        "\nAgree: {agree}. Differ: {differ}. Not run: {not_run}. Request units: {spent:.0}."
    )?;
    Ok(if differ == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
