use std::ops::Bound;
use std::sync::Arc;

use cosmolite_model::EpkRange;

use super::Item;
use crate::support::snapshot_map::SnapshotMap;
use crate::{Event, VersionState};

/// One entry of the change feed that has all versions and deletes.
#[derive(Clone, Debug)]
pub(crate) struct Version {
    pub(crate) event: Event,
    /// As written, or as it was before it went.
    pub(crate) item: Arc<Item>,
    pub(crate) previous_lsn: Option<u64>,
    /// Unix seconds.
    pub(crate) at: u32,
}

impl Version {
    pub(crate) fn state(&self, (lsn, position): (u64, u32)) -> VersionState {
        let Self { event, previous_lsn, at, .. } = *self;
        VersionState { lsn, position, event, item: self.item.state(), previous_lsn, at }
    }
}

/// The recent versions of a physical partition's items, by LSN and then in the order of writing.
#[derive(Clone, Debug, Default)]
pub(crate) struct History {
    versions: SnapshotMap<(u64, u32), Version>,
    /// Every change after this LSN is here.
    pub(super) complete_after: u64,
}

impl History {
    pub(crate) fn starting_after(lsn: u64) -> Self {
        Self { versions: SnapshotMap::default(), complete_after: lsn }
    }

    pub(crate) fn push(&mut self, place: (u64, u32), version: Version) {
        self.versions.insert(place, version);
    }

    /// `None` if some of the changes after `lsn` are not kept.
    pub(crate) fn after(&self, lsn: u64) -> Option<impl Iterator<Item = (u64, &Version)>> {
        let later = self.versions.range((Bound::Excluded((lsn, u32::MAX)), Bound::Unbounded));
        (lsn >= self.complete_after).then(|| later.map(|((lsn, _), version)| (*lsn, version)))
    }

    pub(crate) fn states(&self) -> impl Iterator<Item = VersionState> {
        self.versions.iter().map(|(place, version)| version.state(*place))
    }

    pub(crate) fn has_any_before(&self, second: u32) -> bool {
        self.versions.iter().next().is_some_and(|(_, oldest)| oldest.at < second)
    }

    /// Drops the oldest version if it was made before `second`.
    pub(crate) fn forget_one_before(&mut self, second: u32) -> Option<VersionState> {
        let (place, _) = *self.versions.iter().next().filter(|(_, oldest)| oldest.at < second)?;
        self.complete_after = place.0;
        self.versions.remove(&place).map(|version| version.state(place))
    }

    /// Takes over the versions of these keys that `whole` has from LSN `first` on.
    pub(crate) fn copy_from(&mut self, whole: &Self, keys: &EpkRange, first: u64) {
        self.complete_after = whole.complete_after;
        for (place, version) in whole.versions.range((first, 0)..) {
            if keys.contains(&version.item.key) {
                self.push(*place, version.clone());
            }
        }
    }
}
