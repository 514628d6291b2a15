//! What an index can say about which documents match a filter.

use std::collections::{BTreeMap, BTreeSet};

use super::KeySet;
use crate::path::ItemPath;

/// Holds for every document that matches a filter, and perhaps for others.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Predicate {
    /// The document has one of these keys at this path.
    Lookup(ItemPath, KeySet),
    All(Vec<Predicate>),
    Any(Vec<Predicate>),
}

impl Predicate {
    pub const EVERYTHING: Self = Self::All(Vec::new());
    pub const NOTHING: Self = Self::Any(Vec::new());

    pub(crate) fn lookup(path: ItemPath, keys: KeySet) -> Self {
        match keys.intervals() {
            [] => Self::NOTHING,
            [only] if only.is_everything() && path.is_single_valued() => Self::EVERYTHING,
            _ => Self::Lookup(path, keys),
        }
    }

    /// Merges lookups on one path, unless they may speak of different elements of an array.
    pub(crate) fn all(mut parts: Vec<Self>) -> Self {
        if parts.len() > 1 {
            let flat = parts.into_iter().flat_map(|part| match part {
                Self::All(inner) => inner,
                other => vec![other],
            });
            parts = merged(flat, ItemPath::is_single_valued, |sets| KeySet::common(&sets));
        }
        if parts.contains(&Self::NOTHING) { Self::NOTHING } else { single_or(parts, Self::All) }
    }

    pub(crate) fn any(parts: Vec<Self>) -> Self {
        let flat = parts.into_iter().flat_map(|part| match part {
            Self::Any(inner) => inner,
            other => vec![other],
        });
        let parts = merged(flat, |_| true, KeySet::union);
        if parts.contains(&Self::EVERYTHING) {
            Self::EVERYTHING
        } else {
            single_or(parts, Self::Any)
        }
    }

    /// The paths whose indexes could narrow it down.
    pub fn paths(&self) -> BTreeSet<&ItemPath> {
        match self {
            Self::Lookup(path, _) => BTreeSet::from([path]),
            Self::All(parts) | Self::Any(parts) => parts.iter().flat_map(Self::paths).collect(),
        }
    }

    /// The keys that a matching document can have at a single-valued path; `None` if any.
    pub fn keys_at(&self, wanted: &ItemPath) -> Option<KeySet> {
        match self {
            Self::Lookup(path, keys) => (path == wanted).then(|| keys.clone()),
            Self::All(parts) => common_keys_at(parts, wanted),
            Self::Any(parts) => parts
                .iter()
                .map(|part| part.keys_at(wanted))
                .collect::<Option<_>>()
                .map(KeySet::union),
        }
    }
}

pub(crate) fn common_keys_at<'a>(
    parts: impl IntoIterator<Item = &'a Predicate>,
    path: &ItemPath,
) -> Option<KeySet> {
    let sets: Vec<_> = parts.into_iter().filter_map(|part| part.keys_at(path)).collect();
    (!sets.is_empty()).then(|| KeySet::common(&sets))
}

fn merged(
    parts: impl Iterator<Item = Predicate>,
    mergeable: fn(&ItemPath) -> bool,
    merge: fn(Vec<KeySet>) -> KeySet,
) -> Vec<Predicate> {
    let mut by_path: BTreeMap<ItemPath, Vec<KeySet>> = BTreeMap::new();
    let mut others = Vec::new();
    for part in parts {
        match part {
            Predicate::Lookup(path, keys) if mergeable(&path) => {
                by_path.entry(path).or_default().push(keys);
            }
            other => others.push(other),
        }
    }
    let lookups = by_path.into_iter().map(|(path, sets)| Predicate::lookup(path, merge(sets)));
    lookups.chain(others).collect()
}

fn single_or(parts: Vec<Predicate>, many: fn(Vec<Predicate>) -> Predicate) -> Predicate {
    <[Predicate; 1]>::try_from(parts).map_or_else(many, |[only]| only)
}
