//! Works out how a query can reach its documents. Index lookups, request charges, index metrics
//! and the key ranges of a query plan all come from this one analysis.

mod condition;
mod grouping;
mod search;

use std::collections::BTreeSet;

use self::condition::{Finding, Reader};
pub(crate) use self::grouping::RowOrder;
pub(crate) use self::search::Total;
use crate::Schema;
use crate::index::{KeySet, Predicate, Search, common_keys_at};
use crate::origin::Origin;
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
    search: Option<Search>,
    /// The policy lacks the indexes for the search or the totals, so the service would scan.
    pub(crate) scans_for_search: bool,
    /// The result needs only these.
    pub(crate) totals: Option<Vec<Total>>,
    /// The service would take the result from its indexes alone.
    pub(crate) loads_nothing: bool,
    pub(crate) row_order: RowOrder,
}

impl Access {
    /// What holds for every match besides the predicate.
    pub fn search(&self) -> Option<&Search> {
        self.search.as_ref()
    }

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
    let totals = reader.totals(&program.stages[0]).filter(|_| program.reads_documents);
    let (served, unserved) = split_conditions(&mut program.stages[0], &reader);
    let only_counts = counts && unserved.is_empty();
    let served = Finding::joined(Connective::And, served.into_iter());
    let unserved = Finding::joined(Connective::And, unserved.into_iter());
    let unindexed = unserved.paths.into_iter().filter(|(_, indexed)| !indexed);
    let only_counts = only_counts && served.exact;
    let texts = || totals.iter().flatten().filter_map(Total::text);
    let scans_for_totals = texts().any(|text| !schema.has_text_index(&text.path));
    // What a scan would have loaded is known without reading it only in the order of numbers.
    let scans_by_number = served.lookups == 0
        && served.predicate == Predicate::EVERYTHING
        && program.order.is_empty()
        && row_order.keys.is_empty();
    let unserved_search = unserved.search.filter(|_| scans_by_number);
    Access {
        scans_for_search: scans_for_totals || unserved_search.is_some(),
        search: served.search.or(unserved_search),
        loads_nothing: only_counts || (totals.is_some() && !scans_for_totals),
        totals,
        predicate: served.predicate,
        lookups: served.lookups,
        indexed_paths: served.paths.into_iter().map(|(path, _)| path).chain(aggregated).collect(),
        unindexed_paths: unindexed.map(|(path, _)| path).collect(),
        unserved: unserved.predicate,
        only_counts,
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
