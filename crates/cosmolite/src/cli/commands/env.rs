//! `cosmolite env`: the variables for the Azure CLI and Terraform, as commands of a shell.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use cosmolite::{Certificate, CertificateSource};
use http::{Method, Request};

use crate::cli::azure::{ClientFlag, Cloud};
use crate::cli::client::Client;
use crate::cli::flags::CertificateFlags;

const USAGE: &str = "\
Examples:
  eval \"$(cosmolite env)\"                                  sh, bash and zsh
  cosmolite env | source                                   fish
  cosmolite env | Out-String | Invoke-Expression           PowerShell
  for /f \"delims=\" %i in ('cosmolite env --shell cmd') do @%i";

#[derive(clap::Args)]
#[command(after_help = USAGE)]
pub(crate) struct Args {
    /// The shell to print commands for [default: the one that SHELL names, or else PowerShell on Windows]
    #[arg(long, ignore_case = true)]
    shell: Option<Shell>,
    #[command(flatten)]
    client: ClientFlag,
    #[command(flatten)]
    certificate: CertificateFlags,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Shell {
    #[value(aliases = ["bash", "zsh"])]
    Sh,
    Fish,
    #[value(alias = "pwsh")]
    Powershell,
    Cmd,
}

pub(super) async fn run(client: &Client, args: Args) -> Result<String> {
    let source = CertificateSource::from(args.certificate);
    let home = match &source {
        CertificateSource::Generated { folder: Some(folder), .. } => Some(folder.clone()),
        _ => dirs::data_local_dir().map(|data| data.join("cosmolite")),
    };
    let authority = client.authority();
    let folder: PathBuf =
        home.context("there is no data folder for the Azure CLI; set --cert-dir")?;
    let folder =
        folder.join(format!("azure-{}", authority.replace(|it: char| !it.is_alphanumeric(), "-")));

    // An emulator in a container has a certificate of its own. One that starts later will have ours.
    let served = Request::builder().method(Method::GET).uri("/_explorer/emulator.pem");
    let certificate_pem = match client.fetch(served, String::new()).await {
        Ok(reply) => {
            // A wrong key is told now, and not by the Azure CLI in words of its own.
            client.control::<serde::de::IgnoredAny>(Method::GET, "options", None).await?;
            String::from_utf8(client.accept(reply)?.into_body().into())?
        }
        Err(_) => Certificate::load(&source)?.pem(),
    };
    let cloud = Cloud {
        authority: &authority,
        key: client.key(),
        certificate_pem: &certificate_pem,
        client: &args.client.client_id,
    };
    let shell = args.shell.unwrap_or_else(Shell::of_user);
    let line =
        |(name, value): (_, std::ffi::OsString)| shell.assignment(name, &value.to_string_lossy());
    cloud.variables(&folder)?.into_iter().map(line).collect()
}

impl Shell {
    fn of_user() -> Self {
        let named = env::var_os("SHELL");
        let name = named
            .as_ref()
            .map(|path| Path::new(path).file_stem().unwrap_or_default().to_string_lossy());
        match name {
            Some(name) => Self::from_str(&name, true).unwrap_or(Self::Sh),
            None if cfg!(windows) => Self::Powershell,
            None => Self::Sh,
        }
    }

    fn assignment(self, name: &str, value: &str) -> Result<String> {
        Ok(match self {
            Self::Sh => format!("export {name}='{}'\n", value.replace('\'', r"'\''")),
            Self::Fish => {
                format!("set -gx {name} '{}';\n", value.replace('\\', r"\\").replace('\'', r"\'"))
            }
            // PowerShell ends a string at a curly quote too.
            Self::Powershell => {
                let doubled = |it: char| {
                    if "'‘’‚‛".contains(it) { format!("{it}{it}") } else { it.into() }
                };
                format!("$env:{name} = '{}'\n", value.chars().map(doubled).collect::<String>())
            }
            Self::Cmd => {
                ensure!(
                    !value.contains(['"', '%', '!', '\r', '\n']),
                    "cmd cannot quote the value of {name}; use --shell powershell, or another --cert-dir"
                );
                format!("set \"{name}={value}\"\n")
            }
        })
    }
}
