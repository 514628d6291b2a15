//! Gathers the matches of a select into rows: groups them, projects them, removes duplicates.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use cosmolite_model::Value;

use super::Evaluator;
use super::aggregate::Accumulator;
use crate::datum::{Datum, Size};
use crate::error::Result;
use crate::memory::{block_bytes, heap_bytes, list_entry_bytes, set_entry_bytes};
use crate::position::compare_rows;
use crate::program::{Grouping, INPUT, OrderKey, Select, Slot};

pub(crate) struct CollectedRow<'a> {
    /// The keys of its group, if it has any.
    pub keys: Vec<Value>,
    /// Undefined for a group that yields no row, which still marks a place to resume from.
    pub value: Datum<'a>,
}

pub(crate) struct Collector<'q, 'a> {
    select: &'q Select,
    groups: BTreeMap<Vec<Value>, Group<'a>>,
    seen: BTreeSet<Value>,
    rows: Vec<CollectedRow<'a>>,
}

struct Group<'a> {
    /// The slots of the first match. The binder has made sure that any match would do.
    sample: Vec<Datum<'a>>,
    accumulators: Vec<Accumulator>,
}

impl<'a> Group<'a> {
    fn new(grouping: &Grouping, sample: Vec<Datum<'a>>) -> Self {
        let kinds = grouping.aggregates.iter().map(|aggregate| aggregate.kind);
        Self { sample, accumulators: kinds.map(Accumulator::new).collect() }
    }

    /// The memory of a new group, apart from its place in the map.
    fn heap_bytes(&self, keys: &[Value]) -> usize {
        let lists =
            [size_of_val(keys), size_of_val(&*self.sample), size_of_val(&*self.accumulators)];
        let values = keys.iter().map(heap_bytes).chain(self.sample.iter().map(Datum::heap_bytes));
        lists.into_iter().map(block_bytes).chain(values).sum()
    }
}

impl<'q, 'a> Collector<'q, 'a> {
    pub(crate) fn new(select: &'q Select) -> Self {
        Self { select, groups: BTreeMap::new(), seen: BTreeSet::new(), rows: Vec::new() }
    }

    pub(crate) fn finished_rows(&self) -> usize {
        self.rows.len()
    }

    pub(crate) fn rows_and_groups(&self) -> usize {
        self.rows.len() + self.groups.len()
    }

    /// Takes in the match that is in the slots.
    pub(crate) fn add(&mut self, evaluator: &mut Evaluator<'a>) -> Result<()> {
        match &self.select.grouping {
            Some(grouping) => self.add_to_group(grouping, evaluator),
            None => self.project(Vec::new(), evaluator),
        }
    }

    /// Takes in all matches at once, as the whole number that each aggregate comes to.
    pub(crate) fn add_totals(&mut self, totals: impl IntoIterator<Item = u64>) {
        let aggregates = self.select.grouping.iter().flat_map(|grouping| &grouping.aggregates);
        let accumulators = aggregates.zip(totals).map(|(_, it)| Accumulator::counted(it)).collect();
        self.groups.insert(Vec::new(), Group { sample: Vec::new(), accumulators });
    }

    fn add_to_group(&mut self, grouping: &Grouping, evaluator: &mut Evaluator<'a>) -> Result<()> {
        let keys = evaluator.scoped(|evaluator| {
            let (mut keys, mut size) = (Vec::with_capacity(grouping.keys.len()), Size::default());
            for key in &grouping.keys {
                let key = evaluator.evaluate(key)?;
                size.grow(key.size())?;
                keys.push(evaluator.budget.parse(key)?);
            }
            Ok(keys)
        })?;
        let entry_bytes = set_entry_bytes::<(Vec<Value>, Group<'_>)>(self.groups.len());
        let group = match self.groups.entry(keys) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => {
                let sample = own_slots(self.select).map(|slot| evaluator.slots[slot].clone());
                let group = Group::new(grouping, sample.collect());
                evaluator.budget.take(entry_bytes + group.heap_bytes(place.key()))?;
                place.insert(group)
            }
        };
        for (accumulator, aggregate) in group.accumulators.iter_mut().zip(&grouping.aggregates) {
            let input = evaluator.scoped(|evaluator| evaluator.evaluate(&aggregate.argument))?;
            accumulator.add(input, &mut evaluator.budget)?;
        }
        Ok(())
    }

    fn project(&mut self, keys: Vec<Value>, evaluator: &mut Evaluator<'a>) -> Result<()> {
        let mut value =
            evaluator.scoped(|evaluator| evaluator.evaluate(&self.select.projection))?;
        let mut bytes = list_entry_bytes::<CollectedRow<'_>>(self.rows.len());
        if self.select.distinct {
            let parsed = evaluator.budget.parse_uncounted(value)?;
            bytes += set_entry_bytes::<Value>(self.seen.len());
            let is_new = self.seen.insert(parsed.clone());
            value = Datum::Value(is_new.then_some(parsed).into());
        }
        if value.is_defined() || self.select.grouping.is_some() {
            evaluator.budget.take(bytes + value.heap_bytes())?;
            self.rows.push(CollectedRow { keys, value });
        }
        Ok(())
    }

    /// Groups come in the order of their keys, whose first ones follow `order`. Other rows come in
    /// the order they were added.
    pub(crate) fn finish(
        mut self,
        evaluator: &mut Evaluator<'a>,
        order: &[OrderKey],
    ) -> Result<Vec<CollectedRow<'a>>> {
        let Some(grouping) = &self.select.grouping else { return Ok(self.rows) };
        if grouping.keys.is_empty() {
            self.groups.entry(Vec::new()).or_insert_with(|| Group::new(grouping, Vec::new()));
        }
        let mut groups = Vec::from_iter(std::mem::take(&mut self.groups));
        groups.sort_unstable_by(|(left, _), (right, _)| compare_rows(left, right, order));
        for (keys, group) in groups {
            for (slot, value) in own_slots(self.select).zip(group.sample) {
                evaluator.slots[slot] = value;
            }
            for (aggregate, accumulator) in grouping.aggregates.iter().zip(group.accumulators) {
                evaluator.slots[aggregate.slot] = Datum::Value(accumulator.finish());
            }
            self.project(keys, evaluator)?;
        }
        for aggregate in &grouping.aggregates {
            evaluator.slots[aggregate.slot] = Datum::UNDEFINED;
        }
        Ok(self.rows)
    }
}

fn own_slots(select: &Select) -> impl Iterator<Item = Slot> {
    select.loops.iter().map(|each| each.slot).chain([INPUT])
}
