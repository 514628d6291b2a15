//! The files in a data folder, and the checks that come before anything is written to them.

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Seek, Write};
use std::path::{Path, PathBuf};

use cosmolite_engine::Image;
use redb::Database;

use crate::format::{VERSION, VERSION_WITHOUT_NOTES};
use crate::load;
use crate::reserve::{self, Reserve};
use crate::store::{self, Verified};
use crate::writer::Disk;

/// Holds the format's version as text, so that any release can read it. It is also the lock.
const FORMAT_FILE: &str = "cosmolite.format";
const STORE_FILE: &str = "cosmolite.redb";
/// A store has this name until it is whole. It is made before the format file is filled in, so a
/// folder with a format and neither store has lost its data.
const NEW_STORE_FILE: &str = "cosmolite.redb.new";

#[derive(Debug, thiserror::Error)]
pub enum FolderError {
    #[error("another emulator is using it; stop that one, or choose another --data-path")]
    InUse,
    #[error(
        "it has format {0}, and this release reads formats up to {VERSION}; upgrade Cosmolite, or \
         choose another --data-path"
    )]
    NewerFormat(u32),
    #[error(
        "it is damaged ({0}) and has been left as it is; restore it from a copy, or move it away \
         to start empty"
    )]
    Damaged(String),
    #[error("{0}; check its permissions and the free space, or choose another --data-path")]
    Io(#[from] io::Error),
}

impl From<redb::Error> for FolderError {
    fn from(error: redb::Error) -> Self {
        let is_about_content = |error: &io::Error| {
            matches!(error.kind(), ErrorKind::InvalidData | ErrorKind::UnexpectedEof)
        };
        match error {
            redb::Error::DatabaseAlreadyOpen => Self::InUse,
            redb::Error::Io(error) if !is_about_content(&error) => Self::Io(error),
            other => Self::Damaged(other.to_string()),
        }
    }
}

pub(crate) struct Folder {
    path: PathBuf,
    /// The store as it was loaded, until the writer opens it.
    loaded: Option<Verified>,
    reserve: Reserve,
    version: u32,
    /// This outlives the store, which is closed and opened again after a failed write.
    lock: File,
}

impl Folder {
    pub(crate) fn claim(path: &Path) -> Result<Self, FolderError> {
        fs::create_dir_all(path)?;
        let has_store = || path.join(STORE_FILE).try_exists();
        let opened = File::options()
            .read(true)
            .write(true)
            .create(!has_store()?)
            .open(path.join(FORMAT_FILE));
        let mut marker = opened.map_err(|error| match error.kind() {
            ErrorKind::NotFound => FolderError::Damaged(format!("{FORMAT_FILE} is missing")),
            _ => error.into(),
        })?;
        marker.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => FolderError::InUse,
            TryLockError::Error(error) => error.into(),
        })?;
        let text = io::read_to_string(&marker).unwrap_or_default();
        let version = match text.trim().parse() {
            Ok(known @ VERSION_WITHOUT_NOTES..=VERSION) => known,
            Ok(newer) if newer > VERSION => return Err(FolderError::NewerFormat(newer)),
            _ if marker.metadata()?.len() == 0 && !has_store()? => {
                File::create(path.join(NEW_STORE_FILE))?;
                write_version(&mut marker, VERSION_WITHOUT_NOTES)?
            }
            _ => return Err(FolderError::Damaged(format!("{FORMAT_FILE} holds no known version"))),
        };
        Ok(Self {
            path: path.to_owned(),
            loaded: None,
            reserve: Reserve::Wanted,
            version,
            lock: marker,
        })
    }

    /// Verifies every page and reads every row. It writes only to a new folder.
    pub(crate) fn load(&mut self) -> Result<(Image, BTreeMap<String, String>), FolderError> {
        let path = self.path.join(STORE_FILE);
        if !path.try_exists()? {
            self.create_store()?;
        }
        let database = &self.loaded.insert(Verified::open(&path)?).database;
        Ok((load::image(database)?, load::notes(database)?))
    }

    fn create_store(&self) -> Result<(), FolderError> {
        let new = self.path.join(NEW_STORE_FILE);
        if !new.try_exists()? {
            return Err(FolderError::Damaged(format!("{STORE_FILE} is missing")));
        }
        store::create(&new)?;
        fs::rename(new, self.path.join(STORE_FILE))?;
        // Windows cannot open a folder, and has no need to sync one.
        if cfg!(unix) {
            File::open(&self.path)?.sync_all()?;
            // The folder may be new too. Its parent is not ours, and need not be readable.
            drop(File::open(self.path.join("..")).and_then(|parent| parent.sync_all()));
        }
        Ok(())
    }
}

/// It writes over the old number, so that no crash can leave the file empty.
fn write_version(marker: &mut File, version: u32) -> io::Result<u32> {
    marker.rewind()?;
    marker.write_all(format!("{version}\n").as_bytes())?;
    marker.sync_all().map(|()| version)
}

impl Disk for Folder {
    fn allow_notes(&mut self) -> io::Result<()> {
        if self.version < VERSION {
            self.version = write_version(&mut self.lock, VERSION)?;
        }
        Ok(())
    }

    fn store_bytes(&self) -> io::Result<u64> {
        Ok(fs::metadata(self.path.join(STORE_FILE))?.len())
    }

    fn open(&mut self) -> Result<Database, redb::Error> {
        let reopen = || Verified::open(&self.path.join(STORE_FILE));
        self.loaded.take().map_or_else(reopen, Ok)?.into_writable()
    }

    fn keep_reserve(&mut self) -> io::Result<()> {
        if let Reserve::Wanted = self.reserve {
            self.reserve = Reserve::take(&self.path)?;
        }
        reserve::check_file_size_limit(&self.path.join(STORE_FILE))
    }

    fn give_up_reserve(&mut self) -> bool {
        matches!(std::mem::take(&mut self.reserve), Reserve::Held { .. })
    }
}

/// Closing is not enough: a child process that another thread is just starting shares the lock
/// until it executes its program.
impl Drop for Folder {
    fn drop(&mut self) {
        drop(self.lock.unlock());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_of_the_lock_does_not_keep_the_folder() {
        let path = tempfile::tempdir().unwrap();
        let folder = Folder::claim(path.path()).unwrap();
        let _copy = folder.lock.try_clone().unwrap();
        assert!(matches!(Folder::claim(path.path()), Err(FolderError::InUse)));
        drop(folder);
        Folder::claim(path.path()).unwrap();
    }
}
