//! Room on the disk that is kept for the writes which have been accepted when it fills.
//!
//! A write takes effect in memory before it is saved, so it cannot be refused afterwards. When a
//! commit fails, the reserve is given up to finish it, and new writes are refused until it is back.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::Path;

use fs4::FileExt;

const RESERVE_BYTES_MAX: u64 = 16 * 1024 * 1024;
/// The reserve takes no more than one part in this many of a small disk.
const SHARES: u64 = 4;

#[derive(Default)]
pub(crate) enum Reserve {
    #[default]
    Wanted,
    /// The file has no name, so it goes with the process, however that ends.
    Held { _file: File },
    /// The file system cannot set room aside.
    Unsupported,
}

impl Reserve {
    /// Fails only for want of room.
    pub(crate) fn take(folder: &Path) -> io::Result<Self> {
        match Self::allocate(folder) {
            Ok(file) => Ok(Self::Held { _file: file }),
            Err(error) => match error.kind() {
                ErrorKind::StorageFull | ErrorKind::QuotaExceeded => Err(error),
                _ => Ok(Self::Unsupported),
            },
        }
    }

    fn allocate(folder: &Path) -> io::Result<File> {
        let disk = fs4::statvfs(folder)?;
        let bytes = RESERVE_BYTES_MAX.min(disk.total_space().min(file_size_limit()) / SHARES);
        // An attempt that must fail would fill the disk for a moment, for other programs too.
        if disk.available_space() < bytes {
            let cause = format!("the disk has less than {} KB free", bytes / 1024);
            return Err(io::Error::new(ErrorKind::StorageFull, cause));
        }
        let file = tempfile::tempfile_in(folder)?;
        file.allocate(bytes)?;
        Ok(file)
    }
}

/// Another file cannot stand in for room under a limit on the size of each file. The store grows by
/// doubling, so once it cannot double, the part of it that was never written is the reserve.
pub(crate) fn check_file_size_limit(store: &Path) -> io::Result<()> {
    let limit = file_size_limit();
    if limit == u64::MAX {
        return Ok(());
    }
    let file = File::open(store)?;
    let len = file.metadata()?.len();
    let unused = len.saturating_sub(file.allocated_size()?);
    if 2 * len > limit && unused < RESERVE_BYTES_MAX.min(len / SHARES) {
        let cause =
            format!("the store cannot grow under this process's file size limit of {limit} bytes");
        return Err(io::Error::new(ErrorKind::FileTooLarge, cause));
    }
    Ok(())
}

#[cfg(unix)]
fn file_size_limit() -> u64 {
    rustix::process::getrlimit(rustix::process::Resource::Fsize).current.unwrap_or(u64::MAX)
}

#[cfg(not(unix))]
fn file_size_limit() -> u64 {
    u64::MAX
}
