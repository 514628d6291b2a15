use std::io::{self, IsTerminal};

use clap::ValueEnum;
use tracing::Level;

#[derive(Clone, Copy, Default, ValueEnum)]
pub(super) enum LogLevel {
    #[value(alias = "quiet")]
    Error,
    #[default]
    Warn,
    Info,
    #[value(alias = "trace")]
    Debug,
}

impl From<LogLevel> for Level {
    fn from(level: LogLevel) -> Self {
        match level {
            LogLevel::Error => Self::ERROR,
            LogLevel::Warn => Self::WARN,
            LogLevel::Info => Self::INFO,
            LogLevel::Debug => Self::DEBUG,
        }
    }
}

pub(super) fn start(level: Option<LogLevel>) {
    let has_colour = io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    tracing_subscriber::fmt()
        .with_max_level(Level::from(level.unwrap_or_default()))
        .with_target(false)
        .with_ansi(has_colour)
        .with_writer(io::stderr)
        // Reporting a closed stderr on stderr would panic.
        .log_internal_errors(false)
        .init();
}
