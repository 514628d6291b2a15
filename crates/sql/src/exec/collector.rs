//! Gathers the matches of a select into rows: groups them, projects them, removes duplicates.

use std::collections::{BTreeMap, BTreeSet};

use cosmolite_model::Value;

use super::Evaluator;
use super::aggregate::Accumulator;
use crate::datum::{Datum, Size};
use crate::error::Result;
use crate::program::{Grouping, INPUT, Select, Slot};

pub(super) struct CollectedRow<'a> {
    /// The keys of its group, if it has any.
    pub keys: Vec<Value>,
    /// Undefined for a group that yields no row, which still marks a place to resume from.
    pub value: Datum<'a>,
}

pub(super) struct Collector<'q, 'a> {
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
}

impl<'q, 'a> Collector<'q, 'a> {
    pub(super) fn new(select: &'q Select) -> Self {
        Self { select, groups: BTreeMap::new(), seen: BTreeSet::new(), rows: Vec::new() }
    }

    pub(super) fn finished_rows(&self) -> usize {
        self.rows.len()
    }

    pub(super) fn rows_and_groups(&self) -> usize {
        self.rows.len() + self.groups.len()
    }

    /// Takes in the match that is in the slots.
    pub(super) fn add(&mut self, evaluator: &mut Evaluator<'a>) -> Result<()> {
        match &self.select.grouping {
            Some(grouping) => self.add_to_group(grouping, evaluator),
            None => self.project(Vec::new(), evaluator),
        }
    }

    /// Takes in so many matches at once, for a select whose aggregates only count them.
    pub(super) fn add_count(&mut self, count: u64) {
        let aggregates = self.select.grouping.iter().flat_map(|grouping| &grouping.aggregates);
        let accumulators = aggregates.map(|_| Accumulator::counted(count)).collect();
        self.groups.insert(Vec::new(), Group { sample: Vec::new(), accumulators });
    }

    fn add_to_group(&mut self, grouping: &Grouping, evaluator: &mut Evaluator<'a>) -> Result<()> {
        let mut keys = Vec::with_capacity(grouping.keys.len());
        let mut size = Size::default();
        for key in &grouping.keys {
            let key = evaluator.evaluate(key)?;
            size.grow(key.size())?;
            keys.push(key.into_value());
        }
        let known_groups = self.groups.len();
        let group = self.groups.entry(keys).or_insert_with(|| {
            let sample = own_slots(self.select).map(|slot| evaluator.slots[slot].clone());
            Group::new(grouping, sample.collect())
        });
        for (accumulator, aggregate) in group.accumulators.iter_mut().zip(&grouping.aggregates) {
            accumulator.add(evaluator.evaluate(&aggregate.argument)?, &mut evaluator.held)?;
        }
        if self.groups.len() > known_groups {
            let sample = own_slots(self.select).map(|slot| owned_size(&evaluator.slots[slot]));
            size.bytes += sample.map(|size| size.bytes).sum::<usize>();
            size.bytes += grouping.aggregates.len() * size_of::<Accumulator>();
            evaluator.held.add(size)?;
        }
        Ok(())
    }

    fn project(&mut self, keys: Vec<Value>, evaluator: &mut Evaluator<'a>) -> Result<()> {
        let mut value = evaluator.evaluate(&self.select.projection)?;
        if self.select.distinct {
            let parsed = value.into_value();
            let is_new = self.seen.insert(parsed.clone());
            value = Datum::Value(is_new.then_some(parsed).into());
        }
        if value.is_defined() || self.select.grouping.is_some() {
            evaluator.held.add(owned_size(&value))?;
            self.rows.push(CollectedRow { keys, value });
        }
        Ok(())
    }

    /// Groups come in the order of their keys, and other rows in the order they were added.
    pub(super) fn finish(mut self, evaluator: &mut Evaluator<'a>) -> Result<Vec<CollectedRow<'a>>> {
        let Some(grouping) = &self.select.grouping else { return Ok(self.rows) };
        if grouping.keys.is_empty() {
            self.groups.entry(Vec::new()).or_insert_with(|| Group::new(grouping, Vec::new()));
        }
        for (keys, group) in std::mem::take(&mut self.groups) {
            for (slot, value) in own_slots(self.select).zip(group.sample) {
                evaluator.slots[slot] = value;
            }
            for (aggregate, accumulator) in grouping.aggregates.iter().zip(group.accumulators) {
                evaluator.slots[aggregate.slot] = Datum::Value(accumulator.finish());
            }
            self.project(keys, evaluator)?;
        }
        Ok(self.rows)
    }
}

fn own_slots(select: &Select) -> impl Iterator<Item = Slot> {
    select.loops.iter().map(|each| each.slot).chain([INPUT])
}

/// Text is only borrowed.
fn owned_size(datum: &Datum<'_>) -> Size {
    if let Datum::Value(owned) = datum { Size::of(owned) } else { Size::default() }
}
