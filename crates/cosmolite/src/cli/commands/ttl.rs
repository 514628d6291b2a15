use anyhow::Result;

use super::service::Service;
use crate::cli::client::Client;
use crate::cli::operands::{Operands, misuse};
use crate::cli::time::{format_duration, parse_duration};

#[derive(clap::Args)]
#[command(override_usage = "cosmolite ttl [OPTIONS] <DB/CONTAINER> [SETTING]")]
pub(crate) struct Args {
    /// The container, and then 'off', 'on' (only items with a ttl of their own expire), or a
    /// duration such as 90d
    #[arg(value_name = "ARGUMENT", required = true)]
    words: Vec<String>,
}

/// A container's `defaultTtl`.
#[derive(Clone, Copy)]
pub(super) struct Setting(pub(super) Option<i64>);

pub(super) fn parse_setting(text: &str) -> Result<Setting, String> {
    Ok(Setting(match text {
        "off" => None,
        "on" => Some(-1),
        _ => Some(parse_duration(text).map_err(|form| format!("{form}; or off, or on"))?.into()),
    }))
}

/// The form that the command takes.
pub(super) fn describe(default_ttl: Option<i64>) -> String {
    match default_ttl.map(u32::try_from) {
        None => "off".to_owned(),
        Some(Err(_)) => "on".to_owned(),
        Some(Ok(seconds)) => format_duration(seconds),
    }
}

/// Replaces the container as an SDK would, so the service's rules apply.
pub(super) async fn run(client: &Client, args: Args) -> Result<String> {
    let mut operands = Operands::new(args.words);
    let (name, setting) = (operands.container()?, operands.optional());
    operands.finish()?;
    let parse = |text: String| {
        parse_setting(&text).map_err(|form| misuse(format!("invalid value '{text}': {form}")))
    };
    let setting = setting.map(parse).transpose()?;

    let service = Service::new(client);
    let mut container = service.container(&name).await?;
    if let Some(Setting(default_ttl)) = setting {
        container["defaultTtl"] = default_ttl.into();
        container = service.replace_container(&name, container).await?;
    }
    Ok(format!("{name}: TTL {}\n", describe(container["defaultTtl"].as_i64())))
}
