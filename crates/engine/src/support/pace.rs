use crate::{Error, Status};

/// No reply of the service has this substatus.
const WOULD_BLOCK_SUBSTATUS: u32 = u32::MAX;
/// Work beyond these sizes is too long for an I/O thread.
const INLINE_BYTES_MAX: usize = 64 * 1024;
const INLINE_ITEMS_MAX: usize = 1000;

/// Whether the calling thread may wait or work for long.
///
/// Most requests take microseconds, less than a hand-over to another thread would. So a server
/// tries each on its I/O thread first, and the engine gives up, before it has changed or charged
/// anything, when the request turns out to be of the other kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pace {
    Inline,
    Blocking,
}

impl Pace {
    /// Call before waiting or starting long work, and pass the error up.
    pub(crate) fn allow_blocking(self) -> Result<(), Error> {
        match self {
            Self::Blocking => Ok(()),
            Self::Inline => {
                Err(Error::new(Status::RetryWith, "").with_substatus(WOULD_BLOCK_SUBSTATUS))
            }
        }
    }

    /// Call before reading through that much JSON.
    pub(crate) fn allow_bytes(self, bytes: usize) -> Result<(), Error> {
        if bytes > INLINE_BYTES_MAX { self.allow_blocking() } else { Ok(()) }
    }

    /// Call before visiting that many items.
    pub(crate) fn allow_items(self, items: usize) -> Result<(), Error> {
        if items > INLINE_ITEMS_MAX { self.allow_blocking() } else { Ok(()) }
    }
}

impl Error {
    pub(crate) fn would_block(&self) -> bool {
        self.status == Status::RetryWith && self.substatus == Some(WOULD_BLOCK_SUBSTATUS)
    }
}
