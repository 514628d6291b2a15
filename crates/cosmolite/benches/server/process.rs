//! A server as a child process, and what the kernel says that it has used.

use std::net::TcpListener;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use anyhow::{Context, Result, ensure};

use crate::client::Connection;

const START_TIMEOUT: Duration = Duration::from_secs(300);
const START_RUNS: usize = 21;

pub(crate) enum Kind {
    Floor,
    Cosmolite(Vec<String>),
    /// The path of its script.
    Peer(String),
}

impl Kind {
    pub(crate) fn cosmolite(flags: &[&str]) -> Self {
        Self::Cosmolite(flags.iter().map(ToString::to_string).collect())
    }

    fn command(&self, port: &str) -> Result<Command> {
        let (program, arguments) = match self {
            Self::Floor => (env::current_exe()?, vec!["--floor", port]),
            Self::Cosmolite(flags) => {
                let own = [
                    "--port",
                    port,
                    "--cert-dir",
                    concat!(env!("CARGO_TARGET_TMPDIR"), "/certificate"),
                ];
                (
                    env!("CARGO_BIN_EXE_cosmolite").into(),
                    flags.iter().map(String::as_str).chain(own).collect(),
                )
            }
            Self::Peer(script) => ("node".into(), vec![script, port]),
        };
        let mut command = Command::new(program);
        command.args(arguments).stdout(Stdio::null());
        Ok(command)
    }
}

/// Killed when dropped.
pub(crate) struct Server {
    child: Child,
    pub(crate) port: u16,
    /// From the spawn to the first reply.
    pub(crate) start_ms: f64,
}

impl Server {
    pub(crate) fn start(kind: &Kind) -> Result<Self> {
        let port = TcpListener::bind("127.0.0.1:0")?.local_addr()?.port();
        let (mut command, began) = (kind.command(&port.to_string())?, Instant::now());
        let mut server = Self { child: command.spawn()?, port, start_ms: 0.0 };
        while Connection::open(port)
            .and_then(|mut it| it.send("GET", "/", "", "")?.expect(200))
            .is_err()
        {
            ensure!(
                server.child.try_wait()?.is_none() && began.elapsed() < START_TIMEOUT,
                "{command:?} did not start"
            );
            thread::sleep(Duration::from_micros(100));
        }
        server.start_ms = began.elapsed().as_secs_f64() * 1e3;
        Ok(server)
    }

    /// The median, in milliseconds.
    pub(crate) fn start_time(kind: &Kind) -> Result<f64> {
        let times = (0..START_RUNS).map(|_| Ok(Self::start(kind)?.start_ms));
        Ok(median(times.collect::<Result<_>>()?))
    }

    /// User and system time of all its threads, in steps of 10 ms.
    pub(crate) fn cpu_secs(&self) -> Result<f64> {
        let stat = fs::read_to_string(format!("/proc/{}/stat", self.child.id()))?;
        let fields = stat.rsplit_once(") ").context("no process name")?.1.split(' ');
        Ok(fields.skip(11).take(2).map(str::parse::<f64>).sum::<Result<f64, _>>()? / 100.0)
    }

    pub(crate) fn cpu_secs_of(&self, work: impl FnOnce() -> Result<()>) -> Result<f64> {
        let before = self.cpu_secs()?;
        work()?;
        Ok(self.cpu_secs()? - before)
    }

    pub(crate) fn resident_bytes(&self) -> Result<f64> {
        self.memory("VmRSS:")
    }

    pub(crate) fn peak_bytes(&self) -> Result<f64> {
        self.memory("VmHWM:")
    }

    /// What no other process shares, unlike the pages of the executable.
    pub(crate) fn private_bytes(&self) -> Result<f64> {
        self.memory("RssAnon:")
    }

    fn memory(&self, label: &str) -> Result<f64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.child.id()))?;
        let kb = status.lines().find_map(|line| line.strip_prefix(label)?.strip_suffix("kB"));
        Ok(kb.with_context(|| format!("no {label}"))?.trim().parse::<f64>()? * 1024.0)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Err(error) = self.child.kill().and_then(|()| self.child.wait()) {
            eprintln!("cannot end a server: {error}");
        }
    }
}

pub(crate) fn median(mut figures: Vec<f64>) -> f64 {
    figures.sort_by(f64::total_cmp);
    figures[figures.len() / 2]
}
