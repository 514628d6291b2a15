//! The bounds of a physical partition.

use cosmolite_model::{EpkRange, Etag, HashVersion};

use crate::RangeState;

/// The keys that a physical partition serves, as clients see it in `pkranges`.
#[derive(Debug)]
pub(crate) struct KeyRange {
    pub(crate) id: u32,
    pub(crate) etag: Etag,
    pub(crate) keys: EpkRange,
    /// The ranges that it was split from, oldest first.
    pub(crate) parents: Vec<u32>,
    /// The same bounds as numbers, which can be halved.
    hash_start: u128,
    hash_end: u128,
}

impl KeyRange {
    /// Ranges of equal width, with the boundaries that the service picks.
    pub(crate) fn evenly(
        count: u32,
        version: HashVersion,
        etag: Etag,
    ) -> impl Iterator<Item = Self> {
        let width = version.hash_max() / u128::from(count);
        (0..count).map(move |id| {
            let start = width * u128::from(id);
            let end = if id + 1 == count { version.hash_max() } else { start + width };
            Self::new(id, etag, Vec::new(), [start, end], version)
        })
    }

    fn new(
        id: u32,
        etag: Etag,
        parents: Vec<u32>,
        hashes: [u128; 2],
        version: HashVersion,
    ) -> Self {
        let [hash_start, hash_end] = hashes;
        let mut keys = EpkRange { start: version.boundary(hash_start), ..EpkRange::full() };
        if hash_end < version.hash_max() {
            keys.end = version.boundary(hash_end);
        }
        Self { id, etag, keys, parents, hash_start, hash_end }
    }

    /// The range that these, in key order, are all that became of. It is the last of their first
    /// `generations` parents.
    pub(crate) fn ancestor(family: &[&Self], generations: usize) -> Option<Self> {
        let (first, last) = (family.first()?, family.last()?);
        let (&id, parents) = first.parents[..generations].split_last()?;
        Some(Self {
            id,
            etag: first.etag,
            keys: EpkRange { start: first.keys.start.clone(), end: last.keys.end.clone() },
            parents: parents.to_vec(),
            hash_start: first.hash_start,
            hash_end: last.hash_end,
        })
    }

    pub(crate) fn width(&self) -> u128 {
        self.hash_end - self.hash_start
    }

    pub(super) fn load(state: &RangeState, version: HashVersion) -> Self {
        Self::new(state.id, state.etag, state.parents.clone(), state.hashes, version)
    }

    pub(super) fn state(&self, lsn: u64, history_after: Option<u64>) -> RangeState {
        let Self { id, etag, hash_start, hash_end, ref parents, .. } = *self;
        let (parents, hashes) = (parents.clone(), [hash_start, hash_end]);
        RangeState { id, etag, parents, hashes, lsn, history_after }
    }

    pub(super) fn halves(&self, first_id: u32, etag: Etag, version: HashVersion) -> [Self; 2] {
        let middle = self.hash_start + self.width() / 2;
        let parents = [&self.parents[..], &[self.id]].concat();
        [
            Self::new(first_id, etag, parents.clone(), [self.hash_start, middle], version),
            Self::new(first_id + 1, etag, parents, [middle, self.hash_end], version),
        ]
    }
}
