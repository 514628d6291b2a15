//! The state of an evaluation: the slots, the current document, and the work and memory so far.

use std::collections::BTreeMap;
use std::rc::Rc;

use cosmolite_model::Value;

use crate::datum::Datum;
use crate::error::{QueryError, Result};
use crate::functions::CallContext;
use crate::memory::Budget;
use crate::program::{Expr, INPUT, Program};
use crate::{Environment, Row, Source};

/// A step is about one operator, or this many bytes of text.
pub(super) const BYTES_PER_STEP: usize = 64;
pub(super) const STEPS_PER_CHECK: usize = 1024;

/// `'a` is the life of the documents.
pub(crate) struct Evaluator<'a> {
    pub(crate) slots: Vec<Datum<'a>>,
    pub(super) environment: Environment<'a>,
    pub(super) context: CallContext<'a>,
    steps_since_check: usize,
    pub(crate) budget: Budget,
    /// Set when the document passes the conditions that an index serves.
    pub(crate) loaded: bool,
    pub(crate) source: Option<&'a dyn Source>,
    /// The document that was set last.
    pub(super) row: Option<Row<'a>>,
    /// What [`Expr::Rank`] follows, if the ranking has one score.
    pub(crate) lone_score: Option<Rc<Expr>>,
    /// Its value otherwise, by the number of the document.
    pub(crate) ranks: BTreeMap<u64, f64>,
}

/// Only a function that is about to search asks `should_stop`.
pub(crate) fn evaluate_constant(expr: &Expr, should_stop: &dyn Fn() -> bool) -> Result<Value> {
    let mut evaluator = Evaluator::with(0, Budget::default(), Environment::at(0));
    evaluator.context.should_stop = should_stop;
    evaluator.value(expr)
}

impl<'a> Evaluator<'a> {
    pub(crate) fn new(program: &Program, environment: Environment<'a>) -> Self {
        Self::with(program.slot_count, Budget::holding(program.reserved_bytes), environment)
    }

    fn with(slot_count: usize, budget: Budget, environment: Environment<'a>) -> Self {
        Self {
            slots: vec![Datum::UNDEFINED; slot_count],
            environment,
            context: CallContext::new(environment.now_micros, environment.should_stop),
            steps_since_check: 0,
            budget,
            loaded: false,
            source: None,
            row: None,
            lone_score: None,
            ranks: BTreeMap::new(),
        }
    }

    pub(crate) fn set_document(&mut self, row: Row<'a>) {
        self.slots[INPUT] = Datum::Text(row.document.view());
        self.row = Some(row);
    }

    /// Counts work, and now and then asks whether to stop.
    pub(crate) fn spend(&mut self, steps: usize) -> Result<()> {
        self.steps_since_check += steps;
        if self.steps_since_check >= STEPS_PER_CHECK {
            self.steps_since_check = 0;
            if (self.environment.should_stop)() {
                return Err(QueryError::Stopped);
            }
        }
        Ok(())
    }

    /// For the little work that ends a page.
    pub(crate) fn never_stop(&mut self) {
        self.environment.should_stop = &|| false;
        self.context.should_stop = &|| false;
    }

    pub(crate) fn value(&mut self, expr: &Expr) -> Result<Value> {
        let datum = self.evaluate(expr)?;
        self.budget.parse(datum)
    }

    /// Gives back what the work took of the budget. The caller counts whatever it keeps.
    pub(crate) fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let before = self.budget;
        let outcome = work(self);
        self.budget = before;
        outcome
    }

    /// Anything but a boolean counts as undefined.
    pub(super) fn truth(&mut self, expr: &Expr) -> Result<Option<bool>> {
        self.scoped(|evaluator| evaluator.evaluate(expr).map(|datum| datum.as_bool()))
    }
}
