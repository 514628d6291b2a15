//! The effective partition keys that a filter can match.

use cosmolite_model::{Epk, EpkRange, KeyPart, KeySchema, PropertyPath};
use serde::Serialize;

use crate::datum::Size;
use crate::eval::evaluate_constant;
use crate::functions::Group;
use crate::program::Expr;

use crate::{ItemPath, Query};

/// Past this, the lower levels of a hierarchical key are left open.
const COMBINATIONS_MAX: usize = 10_000;
/// A plan has no deadline, so it tests only a few points' worth of constant shapes.
const SHAPE_BYTES_MAX: usize = 512;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct QueryRange {
    min: Epk,
    max: Epk,
    is_min_inclusive: bool,
    is_max_inclusive: bool,
}

impl QueryRange {
    fn point(key: Epk) -> Self {
        Self { min: key.clone(), max: key, is_min_inclusive: true, is_max_inclusive: true }
    }
}

impl From<EpkRange> for QueryRange {
    fn from(EpkRange { start, end }: EpkRange) -> Self {
        Self { min: start, max: end, is_min_inclusive: true, is_max_inclusive: false }
    }
}

pub(super) fn is_one_point(ranges: &[QueryRange]) -> bool {
    matches!(ranges, [only] if only.min == only.max)
}

/// Sorted, and never empty: a query that can match nothing gets the point `""`.
pub(super) fn of(query: &Query, key: &KeySchema) -> Vec<QueryRange> {
    let may_match = query.program.reads_documents && !fails_on_constant_shapes(query);
    let prefixes = if may_match { key_prefixes(query, key) } else { Vec::new() };
    let range = |parts: &Vec<KeyPart>| {
        let hash = Epk::of(parts, key.version);
        let is_whole = parts.len() == key.paths.len();
        if is_whole && !parts.is_empty() {
            QueryRange::point(hash)
        } else {
            EpkRange::prefix(hash).into()
        }
    };
    let mut ranges: Vec<_> = prefixes.iter().map(range).collect();
    ranges.sort_unstable();
    ranges.dedup();
    if ranges.is_empty() { vec![QueryRange::point(Epk::min())] } else { ranges }
}

/// The service's plans show that it folds spatial calls, which our compiler leaves for the run.
fn fails_on_constant_shapes(query: &Query) -> bool {
    let conditions = query.program.stages[0].conditions.iter();
    let mut total_bytes = 0;
    let mut constant = conditions.filter(|condition| {
        constant_bytes(condition).is_some_and(|bytes| {
            total_bytes += bytes;
            total_bytes <= SHAPE_BYTES_MAX
        })
    });
    constant.any(|it| evaluate_constant(it, &|| false).is_ok_and(|it| it.as_bool() != Some(true)))
}

/// `None` unless the expression is made of constants, operators and spatial calls.
fn constant_bytes(expr: &Expr) -> Option<usize> {
    match expr {
        Expr::Constant(value) => Some(Size::of(value).bytes),
        Expr::Unary(_, operand) => constant_bytes(operand),
        Expr::Binary(_, pair) => pair.iter().map(constant_bytes).sum(),
        Expr::Call(function, arguments) if function.0.group == Group::Spatial => {
            arguments.iter().map(constant_bytes).sum()
        }
        _ => None,
    }
}

impl Query {
    /// The one logical partition, or the one prefix of a hierarchical key, that the filter names.
    pub fn pinned_keys(&self, key: &KeySchema) -> Option<EpkRange> {
        let [parts] = <[_; 1]>::try_from(key_prefixes(self, key)).ok()?;
        (!parts.is_empty()).then(|| key.range(&parts.into_iter().collect()))
    }
}

/// Every combination of the values that the filter allows for the first levels of the key.
fn key_prefixes(query: &Query, key: &KeySchema) -> Vec<Vec<KeyPart>> {
    let mut prefixes = vec![Vec::new()];
    for parts in key.paths.iter().map_while(|path| pinned_parts(query, path)) {
        if prefixes.len() > 1 && prefixes.len() * parts.len() > COMBINATIONS_MAX {
            break;
        }
        let extend = |prefix: &Vec<KeyPart>| -> Vec<_> {
            parts.iter().map(|part| [prefix, std::slice::from_ref(part)].concat()).collect()
        };
        prefixes = prefixes.iter().flat_map(extend).collect();
    }
    prefixes
}

fn pinned_parts(query: &Query, path: &PropertyPath) -> Option<Vec<KeyPart>> {
    let keys = query.access.keys_at(&ItemPath::of_members(path.segments()))?;
    keys.intervals().iter().map(|interval| interval.as_point().map(KeyPart::from)).collect()
}
