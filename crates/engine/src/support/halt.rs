//! The two ways in which an operation ends early: it is refused, or it yields its thread.

use std::time::Instant;

use crate::{Error, KeyRelease, Thread, Work, Yield};

/// Work beyond these sizes is too long for an I/O thread.
const INLINE_BYTES_MAX: usize = 64 * 1024;
const INLINE_ITEMS_MAX: usize = 1000;

#[derive(Debug)]
pub(crate) enum Halt {
    Refused(Error),
    /// The operation has changed and charged nothing, and will be tried again.
    Yield(Yield),
}

/// The result of a step that may yield. A step that cannot returns a plain [`crate::Result`].
pub(crate) type Attempt<T> = Result<T, Halt>;

impl<E: Into<Error>> From<E> for Halt {
    fn from(error: E) -> Self {
        Self::Refused(error.into())
    }
}

impl Halt {
    /// Parts a refusal, which is an answer, from a yield, which is none.
    pub(crate) fn separate<T>(attempt: Attempt<T>) -> Result<Result<T, Error>, Yield> {
        match attempt {
            Ok(value) => Ok(Ok(value)),
            Err(Self::Refused(error)) => Ok(Err(error)),
            Err(Self::Yield(reason)) => Err(reason),
        }
    }

    /// For work that cannot start again. It is on a script's thread and holds its keys, so it has
    /// no reason to yield.
    pub(crate) fn into_error(self) -> Error {
        match self {
            Self::Refused(error) => error,
            Self::Yield(reason) => unreachable!("a script's thread yielded for {reason:?}"),
        }
    }
}

impl From<Yield> for Halt {
    fn from(reason: Yield) -> Self {
        Self::Yield(reason)
    }
}

impl Thread {
    /// A thread that may do anything, as a caller's own does.
    pub(crate) const ANY: Self = Self::Pool(Work::Script);

    /// Yields unless this thread may do long work of that kind.
    pub(crate) fn require(self, work: Work) -> Result<(), Yield> {
        match self {
            // Only scripts must keep to their own pool, since they can run for seconds on purpose.
            Self::Pool(pool) if work != Work::Script || pool == work => Ok(()),
            _ => Err(Yield::Work(work)),
        }
    }

    /// Call this before reading through that much JSON.
    pub(crate) fn allow_bytes(self, bytes: usize, work: Work) -> Result<(), Yield> {
        if bytes > INLINE_BYTES_MAX { self.require(work) } else { Ok(()) }
    }

    /// Call this before visiting that many items.
    pub(crate) fn allow_items(self, items: usize, work: Work) -> Result<(), Yield> {
        if items > INLINE_ITEMS_MAX { self.require(work) } else { Ok(()) }
    }
}

/// Makes attempts until one does not yield, and blocks this thread while a key is busy.
pub(crate) fn until_done<T>(
    mut attempt: impl FnMut(Thread) -> Result<T, Yield>,
) -> Result<T, Error> {
    let deadline = Instant::now() + KeyRelease::WAIT_MAX;
    loop {
        match attempt(Thread::ANY) {
            Ok(value) => return Ok(value),
            Err(Yield::Busy(release)) => {
                if !release.wait_until(deadline) {
                    return Err(Error::key_busy());
                }
            }
            // This thread may do any work, so that only asks for a fresh start.
            Err(Yield::Work(_)) => {}
        }
    }
}
