//! Where an emulator's data comes from when it starts.

use std::path::{Path, PathBuf};

use cosmolite_engine::{Account, Config as AccountConfig, OpenError};
use cosmolite_journal::DataFolder;
use cosmolite_management::{Keys, ResourceManager, Site};
use cosmolite_server::Credentials;

use crate::error::StartError;
use crate::seed::{self, Scripts, SeedError, Step, Template};

pub(crate) enum Seed {
    /// The scripts run after the steps.
    Folder(Vec<Step>, Option<Scripts>),
    Template(Template),
}

impl Seed {
    pub(crate) fn read(
        path: Option<&Path>,
        parameters: &[PathBuf],
    ) -> Result<Option<Self>, SeedError> {
        let scripts = path.and_then(Scripts::find).filter(|_| parameters.is_empty());
        if let Some((scripts, path)) = scripts.zip(path) {
            let steps = if path.is_dir() { seed::read_databases(path)? } else { Vec::new() };
            return Ok(Some(Self::Folder(steps, Some(scripts))));
        }
        match path {
            Some(file) if file.is_file() => {
                Ok(Some(Self::Template(Template::read(file, parameters)?)))
            }
            _ if !parameters.is_empty() && path.is_none_or(Path::is_dir) => {
                let cause = "--parameters needs a --seed that is a template".to_owned();
                Err(SeedError { file: None, line: None, cause })
            }
            folder => {
                Ok(folder.map(seed::read_folder).transpose()?.map(|it| Self::Folder(it, None)))
            }
        }
    }

    fn apply(&self, account: &Account, site: &dyn Site) -> Result<(), SeedError> {
        let Template { file, template, parameters } = match self {
            Self::Folder(steps, scripts) => {
                steps.iter().try_for_each(|step| step.apply_to_seed(account))?;
                return scripts.iter().try_for_each(|scripts| scripts.run(account));
            }
            Self::Template(template) => template,
        };
        let deployed =
            ResourceManager::new(account, site).deploy(template, &parameters.clone().into());
        deployed.map_err(|error| SeedError {
            file: Some(file.clone()),
            line: None,
            cause: error.message,
        })?;
        warn_of_overruled_flags(account);
        Ok(())
    }
}

/// What a template can read of an emulator that is not serving yet.
pub(crate) struct FutureSite<'a> {
    pub(crate) port: u16,
    pub(crate) credentials: &'a Credentials,
}

impl Site for FutureSite<'_> {
    fn endpoint(&self) -> String {
        format!("https://localhost:{}/", self.port)
    }

    fn region_endpoints(&self) -> Vec<String> {
        Vec::new()
    }

    fn keys(&self) -> Keys {
        self.credentials.keys()
    }
}

/// The account must not be used once the folder has been dropped.
pub(crate) fn open(
    config: AccountConfig,
    data_path: Option<&Path>,
    seed: Option<&Seed>,
    site: &dyn Site,
) -> Result<(Account, Option<DataFolder>), StartError> {
    let (account, folder) = match data_path {
        None => (Account::new(config), None),
        Some(path) => {
            let (folder, image) = DataFolder::open(path)?;
            let account = Account::open(config, image, folder.journal())
                .map_err(|cause| unusable(path, &cause))?;
            (account, Some(folder))
        }
    };
    if let Some(seed) = seed {
        account.seed(|empty| seed.apply(empty, site))?;
    }
    folder.iter().try_for_each(DataFolder::flush).map_err(SeedError::from)?;
    Ok((account, folder))
}

/// A flag that was left at its default is no wish, so it gets no warning.
fn warn_of_overruled_flags(account: &Account) {
    let (flags, now, regions) = (account.config(), account.options(), account.topology());
    let names = &flags.regions.names;
    let overruled = [
        ("--billing", flags.billing != Default::default() && flags.billing != now.billing),
        (
            "--consistency",
            flags.consistency != Default::default() && flags.consistency != now.consistency,
        ),
        ("--continuous-backup", flags.continuous_backup && !now.continuous_backup),
        ("--disable-local-auth", flags.disable_local_auth && !now.disable_local_auth),
        ("--multi-write", flags.regions.multi_write && !regions.multi_write),
        ("--region", names.iter().any(|name| regions.named(name).is_err())),
    ];
    for (flag, _) in overruled.into_iter().filter(|(_, is_overruled)| *is_overruled) {
        tracing::warn!("the account in the template overrules {flag}");
    }
}

fn unusable(path: &Path, cause: &OpenError) -> StartError {
    let way_out = match cause {
        OpenError::OtherBilling(billing) => {
            format!("start with --billing {billing:?}").to_lowercase()
        }
        OpenError::Inconsistent { .. } => "restore it from a copy".to_owned(),
    };
    StartError::UnusableData(format!(
        "the data folder {}: {cause}; {way_out}, or choose another --data-path",
        path.display()
    ))
}
