//! The `cosmolite` command, a thin layer over the library of the same name.
//!
//! | Module | Job |
//! |---|---|
//! | `cli` | Flags and subcommands |

mod cli;

use std::io::{self, ErrorKind};
use std::process::ExitCode;

/// Stored items take a tenth less memory than with glibc's, whose free space they break up.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let error = match cli::run() {
        Ok(status) => return status,
        Err(error) => error,
    };
    // As in `cosmolite stats | head`: the reader has all that it wants.
    if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe)
    {
        return ExitCode::SUCCESS;
    }
    if let Some(misuse) = error.downcast_ref::<clap::Error>() {
        misuse.exit();
    }
    cli::remark(format_args!("error: {error:#}"));
    ExitCode::FAILURE
}
