use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use cosmolite::{Certificate, CertificateSource, Config};

use crate::cli::flags::CertificateFlags;
use crate::cli::region_flags::RegionNameFlags;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Write to this file, not to standard output
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Write DER, not PEM
    #[arg(long)]
    der: bool,
    /// Print only the path of the PEM file that the emulator keeps
    #[arg(long, conflicts_with_all = ["out", "der", "cert_path"])]
    path: bool,
    #[command(flatten)]
    certificate: CertificateFlags,
    #[command(flatten)]
    regions: RegionNameFlags,
}

/// Needs no running emulator, so a certificate can be trusted before the first start.
pub(super) fn run(args: Args) -> Result<Vec<u8>> {
    let config = Config { certificate: args.certificate.into(), ..Config::default() };
    let source = args.regions.apply(config).served_certificate();
    let certificate = Certificate::load(&source)?;
    if let CertificateSource::Generated { .. } = source {
        // One that could not be kept is not the one that a server will have.
        let kept = certificate.path().context("no certificate to export; set --cert-dir")?;
        if args.path {
            return Ok(format!("{}\n", kept.display()).into_bytes());
        }
    }
    let bytes = if args.der { certificate.der().to_vec() } else { certificate.pem().into_bytes() };
    let Some(file) = args.out else { return Ok(bytes) };
    fs::write(&file, bytes).with_context(|| format!("cannot write {}", file.display()))?;
    Ok(Vec::new())
}
