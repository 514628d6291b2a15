//! Where an emulator's data comes from when it starts.

use std::path::Path;

use cosmolite_engine::{Account, Config as AccountConfig, OpenError};
use cosmolite_journal::DataFolder;

use crate::error::StartError;
use crate::seed::{self, SeedError};

/// The account must not be used once the folder has been dropped.
pub(crate) fn open(
    config: AccountConfig,
    data_path: Option<&Path>,
    seed: Option<&Path>,
) -> Result<(Account, Option<DataFolder>), StartError> {
    let steps = seed.map(seed::read_folder).transpose()?;
    let (account, folder) = match data_path {
        None => (Account::new(config), None),
        Some(path) => {
            let (folder, image) = DataFolder::open(path)?;
            let account = Account::open(config, image, folder.journal())
                .map_err(|cause| unusable(path, &cause))?;
            (account, Some(folder))
        }
    };
    if let Some(steps) = steps {
        account.seed(|empty| steps.iter().try_for_each(|step| step.apply(empty, false)))?;
    }
    folder.iter().try_for_each(DataFolder::flush).map_err(SeedError::from)?;
    Ok((account, folder))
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
