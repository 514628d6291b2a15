//! Unique keys: sets of paths whose values no two items of a logical partition may share.

use cosmolite_model::json::JsonView;
use cosmolite_model::limits::{UNIQUE_KEY_PATHS_MAX, UNIQUE_KEYS_MAX};
use cosmolite_sql::{ItemPath, Step};
use itertools::Itertools;
use serde_json::Value;

use super::{list, not_a_path, path_through_arrays};
use crate::{Error, Result};

/// Paths through several arrays multiply the values that one item has for a key.
const VALUES_PER_KEY_MAX: usize = 10_000;

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct UniqueKeys(Vec<Vec<ItemPath>>);

/// Which unique key, and an item's values for it. Stored text is canonical, so text can be compared.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct UniqueValue(usize, String);

impl UniqueKeys {
    pub(super) fn parse(policy: &Value) -> Result<Self> {
        let keys = list(&policy["uniqueKeys"], "uniqueKeys")?;
        if keys.len() > UNIQUE_KEYS_MAX {
            return Err(Error::invalid_input(format!(
                "a container has at most {UNIQUE_KEYS_MAX} unique keys"
            )));
        }
        let paths = |key: &Value| match list(&key["paths"], "paths")? {
            paths if (1..=UNIQUE_KEY_PATHS_MAX).contains(&paths.len()) => paths
                .iter()
                .map(|it| path_through_arrays(it).ok_or_else(|| not_a_path(it)))
                .collect(),
            _ => Err(Error::invalid_input(format!(
                "a unique key has 1 to {UNIQUE_KEY_PATHS_MAX} paths"
            ))),
        };
        keys.iter().map(paths).collect::<Result<_>>().map(Self)
    }

    /// Refuses an item that has too many values for a key.
    pub(crate) fn check(&self, item: JsonView<'_>) -> Result<()> {
        let mut over_arrays = self.0.iter().filter(|it| !it.iter().all(ItemPath::is_single_valued));
        if over_arrays.all(|paths| values_of_key(paths, item).is_some()) {
            return Ok(());
        }
        Err(Error::unsupported(&format!(
            "an item with more than {VALUES_PER_KEY_MAX} values for one unique key"
        )))
    }

    /// The distinct values of an item that has passed [`Self::check`]. A missing one counts as null.
    pub(crate) fn values(&self, item: JsonView<'_>) -> impl Iterator<Item = UniqueValue> {
        self.0.iter().enumerate().flat_map(move |(index, paths)| {
            let values = values_of_key(paths, item).into_iter().flatten();
            values.map(move |text| UniqueValue(index, text))
        })
    }
}

fn values_of_key(paths: &[ItemPath], item: JsonView<'_>) -> Option<Vec<String>> {
    if paths.iter().all(ItemPath::is_single_valued) {
        let texts =
            paths.iter().sorted().map(|path| path.find(item).map_or("null", JsonView::text));
        return Some(vec![texts.flat_map(|text| [text, ","]).collect()]);
    }
    let steps: Vec<_> = paths.iter().map(|path| &path.0[..]).sorted().collect();
    let mut values = combinations(&steps, Some(item))?;
    values.sort_unstable();
    values.dedup();
    Some(values)
}

/// The values at these sorted paths below `parent`, joined by commas. Paths through one array take
/// theirs from the same element.
fn combinations(paths: &[&[Step]], parent: Option<JsonView<'_>>) -> Option<Vec<String>> {
    let mut all = vec![String::new()];
    for alike in paths.chunk_by(|left, right| left.first() == right.first()) {
        let rests = || alike.iter().map(|path| &path[1..]).collect::<Vec<_>>();
        let own = match alike[0].first() {
            None => vec![format!("{},", parent.map_or("null", JsonView::text))],
            Some(Step::Member(name)) => combinations(&rests(), parent.and_then(|it| it.get(name)))?,
            Some(_) => of_elements(&rests(), parent)?,
        };
        if all.len() * own.len() > VALUES_PER_KEY_MAX {
            return None;
        }
        all = all.iter().cartesian_product(&own).map(|(start, end)| start.clone() + end).collect();
    }
    Some(all)
}

fn of_elements(paths: &[&[Step]], array: Option<JsonView<'_>>) -> Option<Vec<String>> {
    let mut all = Vec::new();
    for element in array.into_iter().flat_map(JsonView::elements) {
        all.extend(combinations(paths, Some(element))?);
        if all.len() > VALUES_PER_KEY_MAX {
            return None;
        }
    }
    if all.is_empty() { combinations(paths, None) } else { Some(all) }
}
