//! Runs the nested loops of `FROM` and `JOIN`, and the subqueries that are made of them.

use cosmolite_model::Value;
use cosmolite_model::json::Elements;

use super::Evaluator;
use super::collector::Collector;
use crate::datum::{Datum, Size};
use crate::error::Result;
use crate::program::{INPUT, Input, Loop, Select};
use crate::syntax::SubqueryKind;

/// Steps through the combinations of a select's sources that pass its conditions, putting each in
/// the slots. It works like an odometer, so joins add nothing to the call stack.
pub(crate) struct Matches<'q, 'a> {
    select: &'q Select,
    /// What is left of each loop that has begun.
    open: Vec<OpenLoop<'a>>,
    started: bool,
}

struct OpenLoop<'a> {
    values: Values<'a>,
    /// What its input takes of the budget.
    bytes: usize,
}

impl<'q, 'a> Matches<'q, 'a> {
    pub(crate) fn new(select: &'q Select) -> Self {
        Self { select, open: Vec::new(), started: false }
    }

    /// Moves to the next match, if there is one.
    pub(crate) fn advance(&mut self, evaluator: &mut Evaluator<'a>) -> Result<bool> {
        while self.next_combination(evaluator)? {
            if evaluator.passes(self.select)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn next_combination(&mut self, evaluator: &mut Evaluator<'a>) -> Result<bool> {
        let loops = &self.select.loops;
        if !std::mem::replace(&mut self.started, true) {
            let Some(outermost) = loops.first() else { return Ok(true) };
            self.open.push(evaluator.begin(outermost)?);
        }
        while let Some(innermost) = self.open.last_mut() {
            evaluator.spend(1)?;
            let (next, bytes) = (innermost.values.next(), innermost.bytes);
            let slot = &mut evaluator.slots[loops[self.open.len() - 1].slot];
            let Some(value) = next else {
                *slot = Datum::UNDEFINED;
                evaluator.budget.give_back(bytes);
                self.open.pop();
                continue;
            };
            *slot = value;
            let Some(inner) = loops.get(self.open.len()) else { return Ok(true) };
            self.open.push(evaluator.begin(inner)?);
        }
        Ok(false)
    }
}

/// The values that one loop takes.
enum Values<'a> {
    One(Option<Datum<'a>>),
    Text(Elements<'a>),
    Lazy(Box<dyn Iterator<Item = Datum<'a>> + 'a>),
}

impl<'a> Values<'a> {
    fn of(input: Datum<'a>, iterates: bool) -> Self {
        match input {
            whole if !iterates => Self::One(whole.is_defined().then_some(whole)),
            Datum::Text(array) => Self::Text(array.elements()),
            Datum::Value(array) => {
                let element =
                    move |index: usize| array.as_array()?.get(index).cloned().map(Datum::Value);
                Self::Lazy(Box::new((0..).map_while(element)))
            }
        }
    }
}

impl<'a> Iterator for Values<'a> {
    type Item = Datum<'a>;

    fn next(&mut self) -> Option<Datum<'a>> {
        match self {
            Self::One(only) => only.take(),
            Self::Text(elements) => elements.next().map(Datum::Text),
            Self::Lazy(values) => values.next(),
        }
    }
}

impl<'a> Evaluator<'a> {
    fn begin(&mut self, Loop { input, iterates, .. }: &Loop) -> Result<OpenLoop<'a>> {
        let (iterates, before) = (*iterates, self.budget);
        let values = match input {
            Input::Value(value) => Values::of(self.evaluate(value)?, iterates),
            Input::Previous => Values::of(self.slots[INPUT].clone(), iterates),
            Input::Rows(select) => {
                let rows = self.rows(select, usize::MAX)?.into_iter();
                Values::Lazy(Box::new(rows.flat_map(move |row| Values::of(row, iterates))))
            }
        };
        Ok(OpenLoop { values, bytes: self.budget.taken_since(before) })
    }

    fn passes(&mut self, select: &Select) -> Result<bool> {
        for (passed, condition) in select.conditions.iter().enumerate() {
            self.loaded |= select.indexed_conditions == Some(passed);
            if self.truth(condition)? != Some(true) {
                return Ok(false);
            }
        }
        self.loaded |= select.indexed_conditions.is_some();
        Ok(true)
    }

    /// The rows of a subquery, which stay counted. It may stop once it has `wanted` of them.
    fn rows(&mut self, select: &Select, wanted: usize) -> Result<Vec<Datum<'a>>> {
        let rows = self.scoped(|evaluator| {
            let mut collector = Collector::new(select);
            let mut matches = Matches::new(select);
            while collector.finished_rows() < wanted && matches.advance(evaluator)? {
                collector.add(evaluator)?;
            }
            collector.finish(evaluator, &[])
        })?;
        // A value that is left in a slot would take memory that nothing counts.
        for each in &select.loops {
            self.slots[each.slot] = Datum::UNDEFINED;
        }
        let rows: Vec<_> =
            rows.into_iter().map(|row| row.value).filter(Datum::is_defined).collect();
        let own_bytes = rows.capacity() * size_of::<Datum<'_>>();
        self.budget.take(own_bytes + rows.iter().map(Datum::heap_bytes).sum::<usize>())?;
        Ok(rows)
    }

    pub(super) fn subquery(&mut self, kind: SubqueryKind, select: &Select) -> Result<Datum<'a>> {
        let wants_all = matches!(kind, SubqueryKind::Array | SubqueryKind::Last);
        let value = self.scoped(|evaluator| {
            let mut rows = evaluator.rows(select, if wants_all { usize::MAX } else { 1 })?;
            Ok(match kind {
                SubqueryKind::Scalar | SubqueryKind::First => rows.into_iter().next(),
                SubqueryKind::Last => rows.pop(),
                SubqueryKind::Exists => Some(Datum::Value((!rows.is_empty()).into())),
                SubqueryKind::Array => Some(Datum::Value(evaluator.array_of(rows)?)),
            })
        })?;
        let value = value.unwrap_or(Datum::UNDEFINED);
        self.budget.take(value.heap_bytes()).map(|()| value)
    }

    fn array_of(&mut self, rows: Vec<Datum<'_>>) -> Result<Value> {
        let mut size = Size::default();
        rows.iter().try_for_each(|row| size.grow(row.size()))?;
        self.budget.take(rows.len() * size_of::<Value>())?;
        let mut elements = Vec::with_capacity(rows.len());
        for row in rows {
            elements.push(self.budget.parse(row)?);
        }
        Ok(elements.into())
    }

    /// Whether the select has a match in `input`.
    pub(crate) fn finds_match(&mut self, select: &Select, input: Datum<'a>) -> Result<bool> {
        self.slots[INPUT] = input;
        self.scoped(|evaluator| Matches::new(select).advance(evaluator))
    }
}
