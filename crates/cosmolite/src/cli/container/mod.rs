//! The entry point of the image. It stands in for both of Microsoft's images, "classic" and "vNext".
//! Generic variables such as `PORT` count only here, since a developer's shell has its own.

mod options;
mod variables;

use std::path::Path;
use std::{fs, io};

use anyhow::{Result, anyhow, ensure};
use cosmolite::seed::Scripts;
use cosmolite::{Emulator, StartError};

pub(super) use self::options::Args;
use self::options::{CLASSIC_VOLUME, Plan};
use super::flags::Target;
use super::{serve, stop};

/// Within the classic volume. Testcontainers for Python copies the certificate from here.
const CERTIFICATE_FOLDER: &str = ".system/profiles/Client/AppData/Local/CosmosDBEmulator";

pub(super) async fn run(args: Args, target: Target) -> Result<()> {
    let signal = stop::signal()?;
    let Plan { mut config, parameters, scheme, purposes, root, init_scripts } =
        args.into_plan(target)?;
    match init_scripts {
        Some(folder) if Scripts::find(&folder).is_some() => {
            ensure!(config.seed.is_none(), "give --seed or ENABLE_INIT_DATA, not both");
            config.seed = Some(folder);
        }
        Some(folder) => {
            tracing::warn!("ENABLE_INIT_DATA is on, but no .csh script is in {}", folder.display());
        }
        None => {}
    }
    let main_port = config.port;
    let emulator = serve::start(config, &parameters).map_err(|error| match error {
        StartError::PortInUse(port) if port != main_port => {
            anyhow!("port {port} is in use; choose another with --health-port or --explorer-port")
        }
        error => error.into(),
    })?;
    let folder = root.join(CLASSIC_VOLUME).join(CERTIFICATE_FOLDER);
    if let Err(error) = export_certificate(&emulator, &folder) {
        tracing::warn!("cannot write emulator.pem in {}: {error}", folder.display());
    }
    serve::warn_if_exposed(&emulator);
    serve::announce(&banner(&emulator, scheme, &purposes));
    signal.await;
    Ok(emulator.stop()?)
}

fn export_certificate(emulator: &Emulator, folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    fs::write(folder.join("emulator.pem"), emulator.certificate().pem())
}

/// Clients wait for the last three lines, and Testcontainers for Java for the carriage return too.
fn banner(emulator: &Emulator, scheme: &str, purposes: &[(&str, &str)]) -> String {
    let mut text = format!("Cosmolite {}\n", env!("CARGO_PKG_VERSION"));
    for (port, (label, path)) in emulator.extra_ports().iter().zip(purposes) {
        text += &format!("{label}: http://localhost:{port}/{path}\n");
    }
    text += &serve::region_lines(emulator)
        .replace("https://localhost", &format!("{scheme}://localhost"));
    let endpoint = emulator.endpoint().replacen("https", scheme, 1);
    text += &format!("Now listening on: {}\n", endpoint.trim_end_matches('/'));
    text + "System is now fully ready to accept requests\nStarted\r\n"
}
