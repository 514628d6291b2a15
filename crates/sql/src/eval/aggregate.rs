//! The running state of each aggregate function.

use std::collections::BTreeSet;

use cosmolite_model::Value;

use crate::datum::{Datum, is_container};
use crate::error::Result;
use crate::memory::{Budget, heap_bytes, list_entry_bytes, set_entry_bytes};
use crate::program::AggregateKind;

pub(super) struct Accumulator {
    kind: AggregateKind,
    count: i64,
    /// The sum, or the least or greatest value so far.
    value: Value,

    /// An input of the wrong type makes the result undefined.
    is_undefined: bool,
    list: Vec<Value>,
    seen: BTreeSet<Value>,
}

impl Accumulator {
    pub(super) fn new(kind: AggregateKind) -> Self {
        let sums = matches!(kind, AggregateKind::Sum | AggregateKind::Average);
        let value = sums.then_some(0.0).into();
        Self { kind, count: 0, value, is_undefined: false, list: Vec::new(), seen: BTreeSet::new() }
    }

    pub(super) fn counted(count: u64) -> Self {
        Self { count: count.cast_signed(), ..Self::new(AggregateKind::Count) }
    }

    pub(super) fn add(&mut self, input: Datum<'_>, budget: &mut Budget) -> Result<()> {
        if !input.is_defined() || self.is_undefined {
            return Ok(());
        }
        match self.kind {
            AggregateKind::Count => {}
            AggregateKind::CountIf if input.as_bool() == Some(true) => {}
            AggregateKind::CountIf => return Ok(()),
            AggregateKind::Sum | AggregateKind::Average => {
                let terms = self.value.as_f64().zip(input.into_key().as_f64());
                self.is_undefined = terms.is_none();
                self.value = terms.map(|(sum, term)| sum + term).into();
            }
            AggregateKind::Min | AggregateKind::Max => {
                let input = input.into_key();
                self.is_undefined = is_container(&input);
                if self.count == 0 || (input < self.value) == (self.kind == AggregateKind::Min) {
                    budget.give_back(heap_bytes(&self.value));
                    budget.take(heap_bytes(&input))?;
                    self.value = input;
                }
            }
            AggregateKind::MakeList | AggregateKind::MakeSet => {
                let input = budget.parse_uncounted(input)?;
                let is_set = self.kind == AggregateKind::MakeSet;
                if !is_set || self.seen.insert(input.clone()) {
                    let in_set = if is_set { set_entry_bytes::<Value>(self.list.len()) } else { 0 };
                    let in_list = list_entry_bytes::<Value>(self.list.len());
                    budget.take(heap_bytes(&input) + in_list + in_set)?;
                    self.list.push(input);
                }
            }
        }
        self.count += 1;
        Ok(())
    }

    pub(super) fn finish(self) -> Value {
        match self.kind {
            _ if self.is_undefined => Value::Undefined,
            AggregateKind::Count | AggregateKind::CountIf => self.count.into(),
            AggregateKind::Sum | AggregateKind::Min | AggregateKind::Max => self.value,
            AggregateKind::Average => {
                let sum = self.value.as_f64().filter(|_| self.count > 0);
                sum.map(|sum| sum / self.count as f64).into()
            }
            AggregateKind::MakeList | AggregateKind::MakeSet => self.list.into(),
        }
    }
}
