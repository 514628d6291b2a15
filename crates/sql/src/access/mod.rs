//! Works out how a query can reach its documents. Index lookups, request charges, index metrics
//! and the key ranges of a query plan all come from this one analysis.

mod condition;
mod grouping;

use std::collections::BTreeSet;

use self::condition::{Finding, Reader};
pub(crate) use self::grouping::RowOrder;
use crate::Schema;
use crate::bind::Origin;
use crate::index::{KeySet, Predicate, common_keys_at};
use crate::path::ItemPath;
use crate::program::{Aggregate, AggregateKind, Expr, INPUT, Input, Program, Select};
use crate::syntax::Connective;

/// What a query asks of a container's indexes.
#[derive(Clone, Debug)]
pub struct Access {
    /// From the conditions that the policy's indexes serve.
    pub predicate: Predicate,
    /// Each comparison and each `IN` value in those conditions is one.
    pub lookups: usize,
    /// The paths of those conditions, and the indexed paths that aggregates read.
    pub indexed_paths: BTreeSet<ItemPath>,
    /// The paths that an index could serve, but that the policy leaves out.
    pub unindexed_paths: BTreeSet<ItemPath>,
    /// From the other conditions. They still limit the partitions that can match.
    unserved: Predicate,
    /// The result needs only the number of documents for which the predicate holds.
    pub(crate) only_counts: bool,
    pub(crate) row_order: RowOrder,
}

impl Access {
    /// The lookups that every match must pass, whether or not the policy has their indexes.
    pub fn required_lookups(&self) -> impl Iterator<Item = (&ItemPath, &KeySet)> {
        let parts = [&self.predicate, &self.unserved].into_iter().flat_map(|whole| match whole {
            Predicate::All(parts) => &parts[..],
            other => std::slice::from_ref(other),
        });
        parts.filter_map(|part| match part {
            Predicate::Lookup(path, keys) => Some((path, keys)),
            _ => None,
        })
    }

    /// The keys that a matching document can have at a path, indexed or not; `None` if any.
    pub(crate) fn keys_at(&self, path: &ItemPath) -> Option<KeySet> {
        common_keys_at([&self.predicate, &self.unserved], path)
    }
}

/// Also moves the conditions that an index serves to the front of their select.
pub(crate) fn analyze(program: &mut Program, origins: &[Origin], schema: &dyn Schema) -> Access {
    let reader = Reader { origins, schema };
    let row_order = RowOrder::arrange(program, origins);
    let aggregated = aggregated_paths(&program.stages[0], &reader);
    let counts = counts_documents(&program.stages[0]);
    let (served, unserved) = split_conditions(&mut program.stages[0], &reader);
    let only_counts = counts && unserved.is_empty();
    let served = Finding::joined(Connective::And, served.into_iter());
    let unserved = Finding::joined(Connective::And, unserved.into_iter());
    let unindexed = unserved.paths.into_iter().filter(|(_, indexed)| !indexed);
    Access {
        predicate: served.predicate,
        lookups: served.lookups,
        indexed_paths: served.paths.into_iter().map(|(path, _)| path).chain(aggregated).collect(),
        unindexed_paths: unindexed.map(|(path, _)| path).collect(),
        unserved: unserved.predicate,
        only_counts: only_counts && served.exact,
        row_order,
    }
}

/// The findings that an index serves, and the others. A select with no filter of its own matches
/// only where the subquery of its first loop does, so it takes that one's.
fn split_conditions(select: &mut Select, reader: &Reader<'_>) -> (Vec<Finding>, Vec<Finding>) {
    if select.conditions.is_empty()
        && let Some(Input::Rows(inner)) = select.loops.first_mut().map(|first| &mut first.input)
        && inner.grouping.is_none()
    {
        return split_conditions(inner, reader);
    }
    let mut conditions: Vec<_> =
        select.conditions.drain(..).map(|each| (reader.read(&each, true), each)).collect();
    conditions.sort_by_key(|(finding, _)| !finding.served);
    let (mut served, conditions): (Vec<_>, _) = conditions.into_iter().unzip();
    let unserved = served.split_off(served.partition_point(|finding| finding.served));
    select.conditions = conditions;
    select.indexed_conditions = Some(served.len());
    (served, unserved)
}

/// Whether all that the select does with its matches is to count them, one for each document.
fn counts_documents(select: &Select) -> bool {
    let counts_all = |Aggregate { kind, argument, .. }: &Aggregate| {
        let is_defined = argument.as_constant().is_some_and(|constant| constant.is_defined());
        *kind == AggregateKind::Count && (is_defined || *argument == Expr::slot(INPUT))
    };
    let grouping = select.grouping.as_ref().filter(|grouping| grouping.keys.is_empty());
    select.loops.is_empty() && grouping.is_some_and(|only| only.aggregates.iter().all(counts_all))
}

/// The service computes an aggregate of a path from that path's index.
fn aggregated_paths(select: &Select, reader: &Reader<'_>) -> Vec<ItemPath> {
    let aggregates = select.grouping.iter().flat_map(|grouping| &grouping.aggregates);
    let indexed = |aggregate: &Aggregate| match Origin::of(&aggregate.argument, reader.origins) {
        Origin::Stored(path) if !path.0.is_empty() && reader.schema.is_indexed(&path, false) => {
            Some(path)
        }
        _ => None,
    };
    aggregates.filter_map(indexed).collect()
}
