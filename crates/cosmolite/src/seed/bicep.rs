//! Compiles Bicep with the user's own `bicep`.

use std::io::ErrorKind;
use std::path::{self, Path};
use std::process::{Command, Stdio};

use super::error::SeedError;

/// Runs `bicep build` or `bicep build-params`, and returns the JSON that it prints.
pub(super) fn compile(subcommand: &str, file: &Path) -> Result<String, SeedError> {
    // A whole path cannot be taken for a flag.
    let whole = path::absolute(file).map_err(SeedError::in_file(file))?;
    whole.metadata().map_err(SeedError::in_file(file))?;
    // The emulator makes no outbound connection, and so has Bicep fetch no module either.
    let mut bicep = Command::new("bicep");
    bicep.arg(subcommand).arg(whole).args(["--stdout", "--no-restore"]).stdin(Stdio::null());
    let cause = match bicep.output() {
        Ok(output) if output.status.success() => {
            return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
        }
        Ok(output) => format!(
            "bicep cannot compile it. If it has modules from a registry, run 'bicep restore' on it \
             first.\n{}",
            String::from_utf8_lossy(&output.stderr).trim_end()
        ),
        Err(error) if error.kind() == ErrorKind::NotFound => {
            "compiling it needs 'bicep' on the PATH. Install Bicep, or give the JSON that \
             'az bicep build' makes of it"
                .to_owned()
        }
        Err(error) => format!("cannot run bicep: {error}"),
    };
    Err(SeedError::in_file(file)(cause))
}
