use std::path::PathBuf;

use cosmolite_engine::{Account, ContainerPath, Declaration};

use super::error::SeedError;
use super::item_file::ItemFile;

/// What one file, or one entry in it, asks for.
#[derive(Debug)]
pub struct Step {
    pub file: PathBuf,
    pub action: Action,
}

#[derive(Debug)]
pub enum Action {
    Declare(Declaration),
    /// The file is read when the step is taken.
    LoadItems {
        database: String,
        container: String,
    },
}

impl Step {
    /// As [`Self::apply`], with less memory for a large file. A failure may leave some of its items.
    pub(crate) fn apply_to_seed(&self, account: &Account) -> Result<(), SeedError> {
        if let Action::LoadItems { database, container } = &self.action {
            let path = ContainerPath::by_id(database, container);
            let loaded = super::large_file::load(&self.file, account, &path);
            if loaded.map_err(SeedError::in_file(&self.file))? {
                return Ok(());
            }
        }
        self.apply(account, false)
    }

    /// With `only_check`, items are checked but not stored.
    pub fn apply(&self, account: &Account, only_check: bool) -> Result<(), SeedError> {
        match &self.action {
            Action::Declare(declaration) => {
                account.declare(declaration).map_err(SeedError::in_file(&self.file))
            }
            Action::LoadItems { database, container } => {
                let path = ContainerPath::by_id(database, container);
                ItemFile::read(&self.file)?.load_into(account, &path, only_check)
            }
        }
    }
}
