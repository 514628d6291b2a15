//! Runs a command against an emulator that lives in this process, and so cannot be left behind.

use std::ffi::OsString;
use std::io::{ErrorKind, Write};
use std::path::{self, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

use anyhow::{Context, Result};
use clap::builder::BoolishValueParser;
use cosmolite::Emulator;
use tempfile::TempPath;

use self::system::Supervisor;
use super::azure::{ClientFlag, Cloud};
use super::client::Client;
use super::cost::{CostFlags, Gate};
use super::flags::{Host, ServeFlags, Target};
use super::{java_trust, serve, trust};

/// The statuses that a shell gives.
const CANNOT_RUN: u8 = 126;
const NOT_FOUND: u8 = 127;
/// It adds to the usual roots, where the other runtimes' settings replace them.
const NODE_ROOTS: &str = "NODE_EXTRA_CA_CERTS";

const VARIABLES: &str = "\
The emulator has a free port, unless --port names one. The command gets COSMOS_ENDPOINT, COSMOS_KEY, \
COSMOS_CONNECTION_STRING and COSMOS_CERT_FILE, and any 'cosmolite' subcommand that it runs finds this \
emulator. Node.js and Java trust the certificate, and on Linux so do Go and .NET.";

#[derive(clap::Args)]
#[command(after_help = VARIABLES)]
// The variable names the data of the developer's own emulator, which a test run must not touch.
#[command(mut_arg("data_path", |flag| flag.env(None)))]
pub(super) struct Args {
    /// The program to run, and its arguments
    #[arg(value_name = "COMMAND", required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
    /// Also give the command what 'cosmolite env' prints, for the Azure CLI, Terraform and credentials
    #[arg(long, env = "COSMOLITE_AZURE", value_parser = BoolishValueParser::new())]
    azure: bool,
    #[command(flatten)]
    client: ClientFlag,
    #[command(flatten)]
    cost: CostFlags,
    #[command(flatten)]
    pub(super) flags: ServeFlags,
}

pub(super) async fn run(args: Args, target: Target) -> Result<ExitCode> {
    let (program, arguments) = args.command.split_first().context("name a command to run")?;
    let gate = Gate::new(args.cost)?;
    let parameters = args.flags.parameters();
    let emulator = serve::start(args.flags.into_config(target)?, &parameters)?;
    serve::warn_if_exposed(&emulator);

    let mut files = TemporaryFiles::default();
    let mut command = Command::new(program);
    command.args(arguments);
    describe(&emulator, &mut command, &mut files)?;
    add_trust(&emulator, &mut command, &mut files)?;
    let azure_folder = args.azure.then(tempfile::tempdir).transpose()?;
    if let Some(folder) = &azure_folder {
        let cloud = Cloud {
            authority: &client_of(&emulator).authority(),
            key: emulator.key(),
            certificate_pem: &emulator.certificate().pem(),
            client: &args.client.client_id,
        };
        let variables = cloud.variables(&folder.path().join("azure"))?;
        command.envs(variables.into_iter().filter(|(name, _)| *name != NODE_ROOTS));
        command.env("COSMOLITE_CLIENT_ID", cloud.client);
    }

    let supervisor = Supervisor::new().context("cannot listen for signals")?;
    match command.spawn() {
        Ok(child) => {
            let status = supervisor.wait(child).await.context("cannot wait for the command")?;
            let passes = match gate {
                // A command that fails may have stopped halfway, so its costs say nothing.
                Some(gate) if status == ExitCode::SUCCESS => {
                    gate.judge(&client_of(&emulator)).await
                }
                _ => Ok(true),
            };
            emulator.stop()?;
            Ok(if passes? { status } else { ExitCode::FAILURE })
        }
        Err(error) => {
            eprintln!("error: cannot run '{}': {error}", program.display());
            Ok(if error.kind() == ErrorKind::NotFound { NOT_FOUND } else { CANNOT_RUN }.into())
        }
    }
}

fn client_of(emulator: &Emulator) -> Client {
    let (address, key) = (emulator.address(), Some(emulator.key().clone()));
    Client::new(Target { host: Host(Some(address.ip())), port: Some(address.port()), key })
}

fn describe(emulator: &Emulator, command: &mut Command, files: &mut TemporaryFiles) -> Result<()> {
    let certificate = match emulator.certificate().path() {
        Some(kept) => path::absolute(kept)?,
        None => files.write(".pem", emulator.certificate().pem().as_bytes())?,
    };
    command
        .env("COSMOS_ENDPOINT", emulator.endpoint())
        .env("COSMOS_KEY", emulator.key().as_str())
        .env("COSMOS_CONNECTION_STRING", emulator.connection_string())
        .env("COSMOS_CERT_FILE", certificate)
        .env("COSMOLITE_HOST", emulator.address().ip().to_string())
        .env("COSMOLITE_PORT", emulator.address().port().to_string())
        .env("COSMOLITE_KEY", emulator.key().as_str());
    Ok(())
}

/// Each runtime keeps the roots that it had, so that the command's other calls still work.
fn add_trust(emulator: &Emulator, command: &mut Command, files: &mut TemporaryFiles) -> Result<()> {
    let pem = emulator.certificate().pem();
    let theirs = env::var_os(NODE_ROOTS).and_then(|file| fs::read(file).ok()).unwrap_or_default();
    command.env(NODE_ROOTS, files.write(".pem", &[pem.as_bytes(), &theirs].concat())?);

    // Elsewhere Go and .NET ask the system alone.
    if cfg!(target_os = "linux") {
        command.env("SSL_CERT_FILE", files.write(".pem", &trust::with_root_file(&pem))?);
    }

    let options = env::var_os(java_trust::OPTIONS).unwrap_or_default();
    let options = options.to_string_lossy();
    match java_trust::store_with(emulator.certificate().der(), &options) {
        Ok(store) => {
            let store = files.write(".jks", &store)?;
            command.env(java_trust::OPTIONS, java_trust::options_with(&store, &options));
        }
        Err(cause) => tracing::warn!(
            "Java keeps its own trust store, so add the output of 'cosmolite cert' to that: {cause:#}"
        ),
    }
    Ok(())
}

/// Deleted when dropped.
#[derive(Default)]
struct TemporaryFiles(Vec<TempPath>);

impl TemporaryFiles {
    fn write(&mut self, suffix: &str, content: &[u8]) -> Result<PathBuf> {
        let failure = "cannot write the certificate to a temporary file";
        let mut file = tempfile::NamedTempFile::with_suffix(suffix).context(failure)?;
        file.write_all(content).context(failure)?;
        let path = file.path().to_owned();
        self.0.push(file.into_temp_path());
        Ok(path)
    }
}

#[cfg(unix)]
mod system {
    use std::io::{self, IsTerminal};
    use std::os::unix::process::ExitStatusExt;
    use std::process::{Child, ExitCode};

    use rustix::process::{Pid, Signal, kill_process};
    use tokio::signal::unix::{self, SignalKind, signal};

    /// Passes signals on, and keeps the emulator up for the command's own clean-up.
    pub(super) struct Supervisor {
        child_changed: unix::Signal,
        interrupt: unix::Signal,
        terminate: unix::Signal,
    }

    impl Supervisor {
        pub(super) fn new() -> io::Result<Self> {
            Ok(Self {
                child_changed: signal(SignalKind::child())?,
                interrupt: signal(SignalKind::interrupt())?,
                terminate: signal(SignalKind::terminate())?,
            })
        }

        pub(super) async fn wait(mut self, mut child: Child) -> io::Result<ExitCode> {
            // A terminal sends Ctrl-C to the command itself, and a second one often means "abort".
            let passes_interrupts = !io::stdin().is_terminal() && !io::stderr().is_terminal();
            loop {
                if let Some(status) = child.try_wait()? {
                    let code = status.code().or(status.signal().map(|signal| 128 + signal));
                    return Ok(code.map_or(ExitCode::FAILURE, |code| (code as u8).into()));
                }
                let received = tokio::select! {
                    _ = self.child_changed.recv() => continue,
                    _ = self.interrupt.recv(), if passes_interrupts => Signal::INT,
                    _ = self.terminate.recv() => Signal::TERM,
                };
                if let Err(error) = kill_process(Pid::from_child(&child), received) {
                    tracing::warn!("cannot pass a signal on to the command: {error}");
                }
            }
        }
    }
}

#[cfg(windows)]
mod system {
    use std::io;
    use std::process::{Child, ExitCode};

    use tokio::signal::windows::{CtrlC, ctrl_c};

    /// The console sends Ctrl-C to the command too. Listening keeps the emulator up until it ends.
    pub(super) struct Supervisor {
        _interrupt: CtrlC,
    }

    impl Supervisor {
        pub(super) fn new() -> io::Result<Self> {
            Ok(Self { _interrupt: ctrl_c()? })
        }

        pub(super) async fn wait(self, mut child: Child) -> io::Result<ExitCode> {
            let code = child.wait()?.code().and_then(|code| u8::try_from(code).ok());
            Ok(code.map_or(ExitCode::FAILURE, ExitCode::from))
        }
    }
}
