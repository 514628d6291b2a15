//! The variables of Microsoft's images. Their clients send junk, such as the text `None` for a
//! number, so a value that makes no sense is passed over with a warning.

use std::env;
use std::fmt::Display;
use std::str::FromStr;

use cosmolite::{AccountKey, Consistency};

/// `None` if it is unset, empty or junk.
pub(super) fn read<T: FromStr<Err: Display>>(name: &str) -> Option<T> {
    read_with(name, str::parse)
}

pub(super) fn read_with<T, E: Display>(
    name: &str,
    parse: impl FnOnce(&str) -> Result<T, E>,
) -> Option<T> {
    let text = env::var(name).ok().filter(|text| !text.trim().is_empty())?;
    or_warn(name, parse(text.trim()))
}

pub(super) fn parse_switch(text: &str) -> Result<bool, &'static str> {
    match text.to_ascii_lowercase().as_str() {
        "true" | "1" | "yes" | "on" => Ok(true),
        "false" | "0" | "no" | "off" => Ok(false),
        _ => Err("expected true or false"),
    }
}

pub(super) fn parse_consistency(text: &str) -> Result<Consistency, &'static str> {
    let mut levels = Consistency::ALL.into_iter();
    levels.find(|level| level.name().eq_ignore_ascii_case(text)).ok_or("no such level")
}

fn or_warn<T>(name: &str, parsed: Result<T, impl Display>) -> Option<T> {
    parsed.inspect_err(|cause| tracing::warn!("ignoring {name}: {cause}")).ok()
}

/// What the `AZURE_COSMOS_EMULATOR_*` variables of the classic image ask for.
pub(super) struct Classic {
    pub(super) key: Option<AccountKey>,
    pub(super) port: Option<u16>,
    pub(super) persists: Option<bool>,
    pub(super) throttles: bool,
    pub(super) consistency: Option<Consistency>,
    /// For the certificate alone. Advertised, they would send clients where they may not reach.
    pub(super) names: Vec<String>,
}

impl Classic {
    pub(super) fn read() -> Self {
        let mut classic = Self {
            key: read("AZURE_COSMOS_EMULATOR_KEY"),
            port: None,
            persists: read_with("AZURE_COSMOS_EMULATOR_ENABLE_DATA_PERSISTENCE", parse_switch),
            throttles: false,
            consistency: None,
            names: Vec::from_iter(read("AZURE_COSMOS_EMULATOR_IP_ADDRESS_OVERRIDE")),
        };
        let arguments: String = read("AZURE_COSMOS_EMULATOR_ARGS").unwrap_or_default();
        arguments.split_whitespace().for_each(|argument| classic.take(argument));
        classic
    }

    /// An argument is `/Name` or `/Name=value`, in any case.
    fn take(&mut self, argument: &str) {
        let (name, value) = argument.split_once('=').unwrap_or((argument, ""));
        let value = value.trim_matches('"');
        match name.trim_start_matches(['/', '-']).to_ascii_lowercase().as_str() {
            "key" => self.key = or_warn(name, value.parse()).or(self.key.take()),
            "port" => self.port = or_warn(name, value.parse()),
            "consistency" => self.consistency = or_warn(name, parse_consistency(value)),
            "alternativenames" => self.names.extend(value.split(',').map(String::from)),
            "enableratelimiting" => self.throttles = true,
            _ => tracing::warn!("ignoring {name} in AZURE_COSMOS_EMULATOR_ARGS"),
        }
    }
}
