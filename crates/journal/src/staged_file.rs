//! A file whose writes can be held back in memory.
//!
//! Opening a store repairs it, and so writes to it. Those writes reach the disk only when the
//! emulator has accepted the folder, which leaves a refused folder exactly as it was.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::sync::Arc;

use parking_lot::RwLock;
use redb::backends::FileBackend;
use redb::{BackendError, StorageBackend};

/// Clones share the file and the writes that are held.
#[derive(Clone, Debug)]
pub(crate) struct StagedFile {
    file: Arc<FileBackend>,
    /// This is `None` once writes go straight to the file.
    held: Arc<RwLock<Option<Held>>>,
}

#[derive(Debug)]
struct Held {
    len_on_disk: u64,
    len: u64,
    operations: Vec<Operation>,
}

#[derive(Debug)]
enum Operation {
    Write { offset: u64, bytes: Vec<u8> },
    SetLen(u64),
    Sync,
}

impl StagedFile {
    pub(crate) fn new(file: File) -> io::Result<Self> {
        let len = file.metadata()?.len();
        let held = Held { len_on_disk: len, len, operations: Vec::new() };
        Ok(Self { file: Arc::new(FileBackend::new(file)), held: Arc::new(RwLock::new(Some(held))) })
    }

    /// Replays what was held with its syncs, so that a crash on the way is one that the store
    /// recovers from. After a failure, later writes are still held.
    pub(crate) fn release(&self) -> Result<(), BackendError> {
        let mut held = self.held.write();
        for operation in held.iter().flat_map(|held| &held.operations) {
            match operation {
                Operation::Write { offset, bytes } => self.file.write(*offset, bytes)?,
                Operation::SetLen(len) => self.file.set_len(*len)?,
                Operation::Sync => self.file.sync_data()?,
            }
        }
        *held = None;
        Ok(())
    }
}

impl StorageBackend for StagedFile {
    fn len(&self) -> Result<u64, BackendError> {
        self.held.read().as_ref().map_or_else(|| self.file.len(), |held| Ok(held.len))
    }

    fn read(&self, start: u64, out: &mut [u8]) -> Result<(), BackendError> {
        let held = self.held.read();
        let Some(held) = &*held else { return self.file.read(start, out) };
        let end = start.saturating_add(out.len() as u64);
        if end > held.len {
            return Err(io::Error::from(ErrorKind::UnexpectedEof).into());
        }
        let index_of = |position: u64| (position.clamp(start, end) - start) as usize;
        let (stored, beyond) = out.split_at_mut(index_of(held.len_on_disk));
        self.file.read(start, stored)?;
        beyond.fill(0);
        for operation in &held.operations {
            match operation {
                Operation::Write { offset, bytes } => {
                    let overlap =
                        &mut out[index_of(*offset)..index_of(offset + bytes.len() as u64)];
                    if !overlap.is_empty() {
                        let skipped = start.saturating_sub(*offset) as usize;
                        overlap.copy_from_slice(&bytes[skipped..][..overlap.len()]);
                    }
                }
                Operation::SetLen(len) => out[index_of(*len)..].fill(0),
                Operation::Sync => {}
            }
        }
        Ok(())
    }

    fn set_len(&self, len: u64) -> Result<(), BackendError> {
        let mut held = self.held.write();
        let Some(held) = &mut *held else { return self.file.set_len(len) };
        held.len = len;
        held.operations.push(Operation::SetLen(len));
        Ok(())
    }

    fn sync_data(&self) -> Result<(), BackendError> {
        let mut held = self.held.write();
        let Some(held) = &mut *held else { return self.file.sync_data() };
        held.operations.push(Operation::Sync);
        Ok(())
    }

    fn write(&self, offset: u64, bytes: &[u8]) -> Result<(), BackendError> {
        let mut held = self.held.write();
        let Some(held) = &mut *held else { return self.file.write(offset, bytes) };
        held.len = held.len.max(offset + bytes.len() as u64);
        held.operations.push(Operation::Write { offset, bytes: bytes.to_vec() });
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn held_writes_are_read_back_and_reach_the_disk_only_on_release() {
        let stored = tempfile::NamedTempFile::new().unwrap();
        fs::write(&stored, "abcdefgh").unwrap();
        let file = StagedFile::new(stored.reopen().unwrap()).unwrap();
        file.write(1, b"XYZ").unwrap();
        file.set_len(3).unwrap();
        file.set_len(9).unwrap();
        file.write(7, b"1234").unwrap();
        let expected = b"aXY\0\0\0\x001234";
        for start in 0..expected.len() {
            for end in start..=expected.len() {
                let mut read = vec![b'?'; end - start];
                file.read(start as u64, &mut read).unwrap();
                assert_eq!(read, expected[start..end]);
            }
        }
        assert!(file.read(10, &mut [0; 2]).is_err());
        assert_eq!(fs::read(&stored).unwrap(), b"abcdefgh");
        file.release().unwrap();
        assert_eq!(fs::read(&stored).unwrap(), expected);
    }
}
