//! The embedded store's file: making one, and opening one at its newest commit.

use std::fs::File;
use std::path::Path;

use redb::{Builder, Database, Error, StorageBackend};

use crate::apply;
use crate::staged_file::StagedFile;

/// The engine has all the data in memory, so the store needs only the pages that it is changing.
const CACHE_BYTES: usize = 16 * 1024 * 1024;

// These are from redb's file format, version 3. The header has two commit slots, and the lowest
// bit of one byte says which is current.
const HEADER_BYTES: usize = 320;
const FLAGS_OFFSET: usize = 9;
const COMMIT_NUMBER_OFFSETS: [usize; 2] = [168, 296];

/// A store whose every page has been verified, and whose file has not been written to.
pub(crate) struct Verified {
    pub(crate) database: Database,
    file: StagedFile,
}

impl Verified {
    /// No checksum covers the bit that names the current commit, and a flip of it would undo an
    /// acknowledged write in silence. So a newer commit in the other slot is taken if it is whole.
    /// After a crash that can be one that nobody was told of, which does no harm.
    pub(crate) fn open(path: &Path) -> Result<Self, Error> {
        let stage = || StagedFile::new(File::options().read(true).write(true).open(path)?);
        let (file, mut header) = (stage()?, [0; HEADER_BYTES]);
        file.read(0, &mut header)?;
        let flags = header[FLAGS_OFFSET];
        let current = usize::from(flags & 1);
        let number = |slot: usize| {
            header[COMMIT_NUMBER_OFFSETS[slot]..].first_chunk().copied().map(u64::from_le_bytes)
        };
        if number(1 - current) > number(current) {
            let switched = stage()?;
            switched.sync_data()?;
            switched.write(FLAGS_OFFSET as u64, &[flags ^ 1])?;
            if let Ok(newer) = Self::verify(switched) {
                return Ok(newer);
            }
        }
        Self::verify(file)
    }

    fn verify(file: StagedFile) -> Result<Self, Error> {
        let database =
            builder().set_check_integrity_on_open(true).create_with_backend(file.clone())?;
        Ok(Self { database, file })
    }

    pub(crate) fn into_writable(self) -> Result<Database, Error> {
        self.file.release()?;
        Ok(self.database)
    }
}

/// Makes a store with empty tables, in place of whatever the file held.
pub(crate) fn create(path: &Path) -> Result<(), Error> {
    File::create(path)?;
    let database = builder().create(path)?;
    apply::commit(&database, &[], false)?;
    Ok(database.close()?)
}

fn builder() -> Builder {
    let mut builder = Builder::new();
    builder.set_cache_size(CACHE_BYTES);
    builder
}
