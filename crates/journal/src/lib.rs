//! The data folder: a durable copy of what the engine commits.
//!
//! The engine keeps everything in memory and never reads from here while it runs. It appends
//! records to a queue; one thread applies whatever has gathered to an embedded store in a single
//! transaction, so that concurrent writers share a sync. Opening the folder gives the engine back
//! the state that the records add up to.
//!
//! Each module imports only those above it:
//!
//! | Module | Job |
//! |---|---|
//! | `format` | The tables and their rows |
//! | `staged_file` | A file that holds its writes back until the folder has been accepted |
//! | `reserve` | Room that is kept for the writes under way when the disk fills |
//! | `queue` | Records on their way to the disk, and how far they have got |
//! | `sweep` | Removing the rows of deleted containers, in steps |
//! | `apply`, `load` | Records into rows, and rows into an image |
//! | `store` | Making the store's file, and verifying it |
//! | `writer` | The thread that commits, and what it does about a failure |
//! | `folder` | The folder's files, its lock and its format |

mod apply;
mod folder;
mod format;
mod load;
mod queue;
mod reserve;
mod staged_file;
mod store;
mod sweep;
mod writer;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use cosmolite_engine::{Image, Journal};

use crate::folder::Folder;
pub use crate::folder::FolderError;
use crate::queue::Queue;

#[derive(Debug, thiserror::Error)]
#[error("the data folder {}: {cause}", path.display())]
pub struct Error {
    pub path: PathBuf,
    pub cause: FolderError,
}

/// An open data folder, which no other process can open. Dropping it writes what is queued.
pub struct DataFolder {
    queue: Arc<Queue>,
    writer: Option<JoinHandle<cosmolite_engine::Result<()>>>,
}

impl DataFolder {
    /// Creates the folder if it is missing. One that exists is not changed before the first record.
    pub fn open(path: &Path) -> Result<(Self, Image), Error> {
        Self::try_open(path).map_err(|cause| Error { path: path.to_owned(), cause })
    }

    fn try_open(path: &Path) -> Result<(Self, Image), FolderError> {
        let mut folder = Folder::claim(path)?;
        let (image, notes) = folder.load()?;
        let queue = Arc::new(Queue::new(path));
        *queue.loaded_notes.lock() = notes;
        let shared = Arc::clone(&queue);
        let work = move || writer::run(&shared, folder);
        let writer = thread::Builder::new().name("cosmolite-journal".into()).spawn(work)?;
        Ok((Self { queue, writer: Some(writer) }, image))
    }

    /// What to hand to the engine.
    pub fn journal(&self) -> Arc<dyn Journal> {
        self.queue.clone()
    }

    /// Blocks until all that has been appended is durable.
    pub fn flush(&self) -> cosmolite_engine::Result<()> {
        self.queue.wait_until_durable()
    }

    /// Writes what is queued, as dropping it does, and fails if that could not be saved.
    pub fn close(mut self) -> cosmolite_engine::Result<()> {
        self.stop_writer()
    }

    fn stop_writer(&mut self) -> cosmolite_engine::Result<()> {
        self.queue.close();
        let Some(writer) = self.writer.take() else { return Ok(()) };
        writer.join().unwrap_or_else(|_| Err(self.queue.loss("its thread panicked")))
    }
}

impl Drop for DataFolder {
    fn drop(&mut self) {
        if let Err(error) = self.stop_writer() {
            tracing::error!("{error}");
        }
    }
}
