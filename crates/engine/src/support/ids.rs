use std::sync::atomic::{AtomicU64, Ordering};

use cosmolite_model::{Etag, Rid};
use parking_lot::Mutex;

/// Makes rids and etags from a seed, so that a run can be replayed.
pub(crate) struct Ids {
    random: Mutex<fastrand::Rng>,
    next_nonce: AtomicU64,
}

impl Ids {
    pub(crate) fn new(seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        Self { next_nonce: AtomicU64::new(random.u64(..)), random: Mutex::new(random) }
    }

    /// A seed for another account, whose resources may come to live beside this one's.
    pub(crate) fn fork(&self) -> u64 {
        self.random.lock().u64(..)
    }

    pub(crate) fn etag(&self, ts: u32) -> Etag {
        Etag { nonce: self.next_nonce.fetch_add(1, Ordering::Relaxed), ts }
    }

    /// Random rather than counted, so that a recreated resource never gets a rid that a client
    /// has cached.
    pub(crate) fn rid(&self, make: impl Fn(u32) -> Rid, is_taken: impl Fn(Rid) -> bool) -> Rid {
        loop {
            let rid = make(self.random.lock().u32(..));
            if rid.number() != 0 && !is_taken(rid) {
                return rid;
            }
        }
    }
}
